//! How the kernel and a reading share a window of lines.

use crate::counters::{Record, Slot};

/// Small enough that a window's text, line ends and records stay in the fastest cache.
pub const WINDOW: usize = 16 << 10;

/// What the kernel needs of a reading.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub trait PlainPath {
    /// Where to record recognized lines, unless the next line needs the plain path regardless.
    fn records(&mut self) -> Option<&mut Vec<Record>>;
    fn took(&mut self, lines: usize);
    /// Reads one line. Returns its slot if any line with the same head would be a count for it.
    fn line(&mut self, line: &[u8]) -> Result<Option<Slot>, String>;
}
