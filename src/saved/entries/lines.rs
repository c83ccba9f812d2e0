//! Reads JSON that has a counter on each line, as bench_runner writes it. That is much like a dump, and goes through
//! the scanner's fast path.

use super::{Receiver, after_space, other_entry, split_counter};
use crate::counters::Slot;
use crate::scan::{Ending, FastPath, PlainPath, Taken, Vectors, line_head};

/// It keeps one receiver's slots from one file to the next.
pub struct LineReader {
    fast_path: Box<dyn FastPath>,
    /// How much followed the last file's counters. The fast path would be slow to find that it is tables.
    tail_bytes: usize,
}

impl LineReader {
    pub fn new(vectors: Vectors) -> Self {
        Self { fast_path: vectors.fast_path(), tail_bytes: 0 }
    }

    /// Reads the lines that `text` opens with, for as long as each is `"key": count,`. Returns their length.
    pub(super) fn read(&mut self, text: &[u8], receiver: &mut impl Receiver) -> Option<usize> {
        let (mut lines, mut read) = (CounterLines { receiver, has_failed: false }, 0);
        let likely_end = text.len().saturating_sub(self.tail_bytes);
        while counter_line(&text[read..]).is_some() {
            let is_before_tail = text.get(read..likely_end).is_some_and(|rest| rest.contains(&b'\n'));
            let text = if is_before_tail { &text[..likely_end] } else { text };
            match self.fast_path.read_window(text, read, &mut lines).ok().filter(|_| !lines.has_failed)? {
                0 => break,
                length => read += length,
            }
        }
        self.tail_bytes = text.len() - read;
        Some(read)
    }
}

/// `"key": count,`, and whatever follows.
struct CounterLine<'a> {
    /// All that follows the opening quote.
    entry: &'a [u8],
    key: &'a [u8],
    count: u64,
    rest: &'a [u8],
}

fn counter_line(text: &[u8]) -> Option<CounterLine<'_>> {
    let entry = after_space(text).strip_prefix(b"\"")?;
    let (key, count, after) = split_counter(entry)?;
    Some(CounterLine { entry, key, count, rest: after.strip_prefix(b",")? })
}

struct CounterLines<'a, R> {
    receiver: &'a mut R,
    has_failed: bool,
}

impl<R: Receiver> PlainPath for CounterLines<'_, R> {
    fn ending(&self) -> Ending {
        Ending::Json
    }

    fn takes_known_lines(&self) -> bool {
        true
    }

    fn known_lines(&mut self, slots: &[Slot], counts: &[u64]) {
        self.has_failed |= !self.receiver.counts(slots, counts);
    }

    fn line<'a>(&'a mut self, line: &'a [u8]) -> Result<Taken<'a>, String> {
        let Some(CounterLine { entry, key, count, rest: [] }) = counter_line(line) else { return Ok(Taken::No) };
        let slot = self.receiver.known_counter(key);
        match slot {
            Some(slot) => self.known_lines(&[slot], &[count]),
            None => self.has_failed |= other_entry(entry, self.receiver).is_none(),
        }
        let (head, slot) =
            (line.strip_suffix(b",").and_then(line_head), slot.or_else(|| self.receiver.known_counter(key)));
        Ok(head.zip(slot).map_or(Taken::Once, |(head, slot)| Taken::WithHead(head, slot)))
    }
}
