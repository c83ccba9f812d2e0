//! Finds the files of an input, unpacks them, and tells text from JSON. Knows nothing of counters.
//!
//! The input is the first [`Member`](member::Member) in a queue. A worker that takes a folder, an archive or a very
//! large file puts its members in the queue for any worker to take. What is left in the end goes to a [`Visitor`].

mod decompress;
mod failure;
mod input;
mod mapped;
mod member;
mod notes;
mod opener;
mod options;
mod pass;
mod pipe;
mod place;
mod prefetch;
mod queue;
mod region;
mod repeats;
pub mod sniff;
mod tar;
mod text;
mod unpack;
mod visit;
mod visitor;
mod walk;
mod zip;

use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Error, Result};
pub use failure::{Failure, Outcome, refused};
pub use input::{Input, STDIN, input_name};
pub use notes::Notes;
pub use options::{Io, Options, Progress, max_workers};
pub use sniff::read_up_to;
pub use unpack::Unpacked;
pub use visit::{Source, Visited};
pub use visitor::{Sink, Use, Visitor};

/// The files below a folder as [`Source`] finds them, and a warning for each place where it could not look.
pub fn list_files(root: &Path) -> Result<(Vec<PathBuf>, Vec<Diagnostic>)> {
    let (mut files, mut notes) = (Vec::new(), Notes::default());
    let mut found = |listed: Vec<walk::Listed>| files.extend(listed.iter().map(walk::Listed::path));
    walk::walk(root, usize::MAX, &mut notes, &mut found).map_err(|error| Error::in_file(root.display(), error))?;
    Ok((files, notes.losses()))
}
