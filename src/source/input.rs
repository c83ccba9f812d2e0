//! What the user gave to read.

use std::path::{Path, PathBuf};

/// The input that stands for standard input.
pub const STDIN: &str = "-";

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// A folder, a file, or [`STDIN`].
    Path(&'a Path),
    /// Read as if they were all that one folder holds.
    Files(&'a [PathBuf]),
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    if path == Path::new(STDIN) { "<stdin>".to_owned() } else { path.display().to_string() }
}
