//! What takes the files of an input.

use std::io::Read;
use std::sync::Arc;

use super::failure::Outcome;
use super::sniff::Opening;
use crate::origin::Origin;

/// Takes the bytes of a file, part by part.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Outcome;

/// What a visitor made of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Whole,
    Damaged,
    Skipped,
}

/// One worker's way of dealing with files.
pub trait Visitor: Send {
    /// A file that is not JSON, whose every byte `read` passes on.
    fn text(&mut self, origin: &Arc<Origin>, opening: Opening, read: impl FnOnce(Sink) -> Outcome) -> Outcome<Use>;

    /// The whole lines from `offset` on, of a large file that opens like a dump. Other workers get the rest.
    fn piece(&mut self, file: &Arc<Origin>, offset: u64, read: impl FnOnce(Sink) -> Outcome) -> Outcome;

    /// A file that opens as one JSON object.
    fn json(&mut self, origin: &Arc<Origin>, start: &[u8], rest: &mut dyn Read) -> Outcome<Use>;

    /// There are no more files for this worker.
    fn finish(&mut self) -> Outcome {
        Ok(())
    }
}
