//! Keeps a copy of a piped archive, which may have to be read again or out of order.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, OnceLock};

use super::failure::unsupported;
use super::region::Region;
use super::sniff::read_up_to;
use crate::limits;

/// Set once the input has been read as a pipe: to the copy, or to why there is none.
pub type Spool = OnceLock<Result<Region, String>>;

/// All of `reader`, in memory.
pub fn buffered(reader: &mut dyn Read, what: &str) -> io::Result<Region> {
    let bytes = read_up_to(reader, limits::BUFFERED_BYTES + 1)?;
    if bytes.len() > limits::BUFFERED_BYTES {
        return Err(unsupported(format!(
            "{what} is past the limit of {} MiB; give it as a file",
            limits::BUFFERED_BYTES >> 20
        )));
    }
    Ok(Region::of_bytes(bytes))
}

/// Copies what is read through it into a temporary file.
pub struct Tee<R> {
    reader: R,
    copy: io::Result<(File, u64)>,
}

impl<R> Tee<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, copy: tempfile::tempfile().map(|file| (file, 0)) }
    }

    pub fn into_copy(self) -> Result<Region, String> {
        self.copy.map(|(file, length)| Region::of_file(Arc::new(file), length)).map_err(|error| {
            format!(
                "this input has hard links, or repeated or damaged files, so it must be read twice; give it as a file \
                 (no copy of the pipe could be kept: {error})"
            )
        })
    }
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        if let Ok((file, copied)) = &mut self.copy {
            *copied += length as u64;
            if *copied > limits::BUFFERED_BYTES as u64 {
                self.copy =
                    Err(io::Error::other(format!("it is past the limit of {} MiB", limits::BUFFERED_BYTES >> 20)));
            } else if let Err(error) = file.write_all(&buffer[..length]) {
                self.copy = Err(error);
            }
        }
        Ok(length)
    }
}
