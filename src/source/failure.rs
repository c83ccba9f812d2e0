//! Why a file could not be read to its end.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use crate::diagnostics::{self, Error};
use crate::origin::Origin;

pub enum Failure {
    /// The whole input is refused.
    Refused(Error),
    /// One file among others is damage, and no reason to stop.
    Io(io::Error),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Failure {
    /// For a failure of the whole input.
    pub fn into_error(self, input: &str) -> Error {
        match self {
            Failure::Refused(error) => error,
            Failure::Io(error) => Error::in_file(input, error).of_kind(diagnostics::ErrorKind::Unreadable),
        }
    }
}

pub fn refused(origin: &Origin, cause: impl Display) -> Failure {
    Failure::Refused(Error::in_file(&origin.name, cause))
}

/// For an archive that may be sound, but that we cannot read.
pub(super) fn unsupported(cause: impl Display) -> io::Error {
    io::Error::new(ErrorKind::Unsupported, cause.to_string())
}

/// Unlike a cut dump, a cut archive gives no hint of how much is missing, so it is refused.
pub(super) fn corrupt(failure: Failure, origin: &Origin, format: &str) -> Failure {
    match failure {
        Failure::Io(error) if error.kind() != ErrorKind::Unsupported && error.raw_os_error().is_none() => {
            let error = Error::in_file(&origin.name, format!("corrupt or cut {format} archive: {error}"));
            Failure::Refused(error.of_kind(diagnostics::ErrorKind::Damaged))
        }
        other => other,
    }
}

pub(super) fn shrank() -> io::Error {
    io::Error::other("the file shrank, or its disk failed, while it was being read")
}
