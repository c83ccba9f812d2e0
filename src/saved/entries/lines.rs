//! Reads JSON that has a counter on each line as the scanner reads a dump.

use super::syntax::{Receiver, after_space, other_entry, split_counter};
use crate::counters::Slot;
use crate::scan::{Ending, FastPath, Found, Model, Models, PlainPath, Search, Taken, Vectors, line_head};

pub struct LineReader {
    fast_path: Box<dyn FastPath>,
    /// The benchmarks of one run are not alike, so there are none until a second run.
    models: Option<Models<()>>,
    search: Search,
    /// Those of the latest near-copy.
    counts: Vec<u64>,
    /// How many more files of this run were near-copies than were not.
    pub(super) balance: i64,
}

impl LineReader {
    pub fn new(vectors: Vectors) -> Self {
        Self { fast_path: vectors.fast_path(), models: None, search: Search::default(), counts: Vec::new(), balance: 0 }
    }

    /// A history drifts away from its models, and new ones are made once most files have none.
    pub fn end_run(&mut self) {
        let is_outdated = |models: &Models<()>| self.balance < 0 && models.is_full();
        if self.models.as_ref().is_none_or(is_outdated) {
            self.models = Some(Models::new(0));
        }
        self.balance = 0;
    }

    /// Reads the lines that `text` opens with, for as long as each is `"key": count,`.
    pub(super) fn after_counter_lines<'a>(&mut self, text: &'a [u8], receiver: &mut impl Receiver) -> Option<&'a [u8]> {
        let found = self.models.as_ref().map(|models| models.find(text, &*self.fast_path, &mut self.search));
        let mut read = 0;
        self.balance += if matches!(found, Some(Found::NearCopy(..))) { 1 } else { -1 };
        if let Some(Found::NearCopy(model, length)) = &found {
            self.counts.clear();
            self.counts.extend_from_slice(&model.counts.counts);
            self.search.changes.iter().for_each(|change| self.counts[change.line] = change.count);
            read = receiver.counts(&model.counts.slots, &self.counts).then_some(*length)?;
        }

        let is_over = split_counter(after_opening_quote(&text[read..])).is_none();
        let mut lines = CounterLines { receiver, lines: 0, is_over, has_failed: false };
        while !lines.is_over {
            let length = self.fast_path.read_window(text, read, &mut lines).ok().filter(|_| !lines.has_failed)?;
            lines.is_over |= length == 0;
            read += length;
        }

        let (slots, sums) = lines.receiver.counted();
        if let (Some(models), Some(Found::Wanted)) = (&self.models, found)
            && slots.len() == lines.lines
        {
            // The lines hold no count past 64 bits.
            let counts = sums.iter().map(|sum| *sum as u64).collect();
            models.add(Model::new(text[..read].to_vec(), Ending::Json, slots.to_vec(), counts, ()));
        }
        Some(&text[read..])
    }
}

fn after_opening_quote(line: &[u8]) -> &[u8] {
    after_space(line).strip_prefix(b"\"").unwrap_or_default()
}

struct CounterLines<'a, R> {
    receiver: &'a mut R,
    lines: usize,
    is_over: bool,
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
        self.lines += slots.len();
        self.has_failed |= !self.receiver.counts(slots, counts);
    }

    fn line<'a>(&'a mut self, line: &'a [u8]) -> Result<Taken<'a>, String> {
        let text = after_opening_quote(line);
        let Some((key, count, b",")) = split_counter(text) else {
            self.is_over = true;
            return Ok(Taken::No);
        };
        let Some(slot) = self.receiver.known_counter(key) else {
            self.lines += 1;
            self.has_failed |= other_entry(text, self.receiver).is_none();
            return Ok(Taken::Once);
        };
        self.known_lines(&[slot], &[count]);
        Ok(line.strip_suffix(b",").and_then(line_head).map_or(Taken::Once, |head| Taken::WithHead(head, slot)))
    }
}
