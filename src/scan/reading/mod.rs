//! Reads one file's text, in pieces of any size.

mod meaning;
mod near_copies;

use std::sync::Arc;

use super::arch::{Ending, PlainPath, Taken};
use super::findings::Findings;
use super::models::MOST_DIGITS;
use super::role::Role;
use super::writers::Writers;
use super::{Scanner, line, log};
use crate::counters::{Lines, Origin, Slot, Sums};
use crate::diagnostics::excerpt;
pub use near_copies::Noted;
use near_copies::Recording;

pub struct Reading<'a> {
    scanner: &'a mut Scanner,
    sums: &'a mut Sums,
    origin: &'a Arc<Origin>,
    findings: Findings,
    writers: Writers,
    /// How many `specializable` lines had other text in front.
    glued_markers: u64,
    /// The end of a line that the next piece completes.
    partial: Vec<u8>,
    /// Set while the lines so far may become a model.
    recording: Option<Recording>,
}

/// The error is why the input must be refused.
type Outcome<T = ()> = Result<T, String>;

impl<'a> Reading<'a> {
    pub fn new(scanner: &'a mut Scanner, sums: &'a mut Sums, origin: &'a Arc<Origin>) -> Self {
        let (findings, writers) = Default::default();
        Self { scanner, sums, origin, findings, writers, glued_markers: 0, partial: Vec::new(), recording: None }
    }

    /// `bytes` may be a mapped file that changes meanwhile. Only copies of them are ever taken for text.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Outcome {
        if !self.partial.is_empty() {
            let Some(end) = memchr::memchr(b'\n', bytes) else {
                self.hold_partial(bytes);
                return Ok(());
            };
            self.hold_partial(&bytes[..end]);
            let whole = std::mem::take(&mut self.partial);
            self.read_line(&whole)?;
            bytes = &bytes[end + 1..];
        }
        let (lines, rest) = line::split_whole_lines(bytes);
        let read = if self.findings.lines == 0 { self.read_first_lines(lines)? } else { 0 };
        self.read_lines(lines, read)?;
        self.hold_partial(rest);
        Ok(())
    }

    fn read_lines(&mut self, lines: &[u8], mut from: usize) -> Outcome {
        while from < lines.len() {
            from += self.window(lines, from)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Outcome<Findings> {
        let last = std::mem::take(&mut self.partial);
        if !last.is_empty() {
            self.read_unfinished_line(&last)?;
        }
        let (mut closed, mut open) = (0, 0);
        loop {
            self.leave_writer();
            self.close_gap()?;
            if self.is_closed() {
                closed += 1;
            } else if self.writers.current.has_standard_lines {
                open += 1;
            }
            if !self.writers.move_on() {
                break;
            }
        }
        self.findings.closed = closed > 0 && open == 0;
        Ok(self.findings)
    }

    fn hold_partial(&mut self, bytes: &[u8]) {
        self.partial.extend_from_slice(line::end_of(bytes));
        self.partial.drain(..self.partial.len() - line::end_of(&self.partial).len());
    }

    /// Reads the lines that end in the window after `from`, or else one long line. Returns their length.
    fn window(&mut self, lines: &[u8], from: usize) -> Outcome<usize> {
        let mut fast_path = self.scanner.fast_path.take().expect("it is put back below");
        let read = fast_path.read_window(lines, from, self);
        self.scanner.fast_path = Some(fast_path);
        if read != Ok(0) {
            return read;
        }
        let rest = &lines[from..];
        // A mapped file may have changed since its last newline was seen.
        let Some(end) = memchr::memchr(b'\n', rest) else { return Ok(rest.len()) };
        self.line(&rest[..end])?;
        Ok(end + 1)
    }

    /// Adds each count to its slot.
    fn count(&mut self, slots: &[Slot], counts: &[u64]) {
        let keys = self.scanner.keys();
        self.sums.grow(keys.slot_count());
        self.sums.add(Lines { slots, counts, origin: self.origin, position: self.findings.counted });
        let roles = self.findings.evidence.add(slots, counts, keys);
        self.findings.models_assessment = None;
        self.findings.counted += slots.len() as u64;
        let writer = &mut self.writers.current;
        writer.has_standard_lines |= roles.contains(Role::Standard) || roles.contains(Role::OpensOrCloses);
        if roles.contains(Role::OpensOrCloses) {
            writer.opened_or_closed_by =
                slots.iter().map(|slot| keys.tag(*slot)).rfind(|tag| tag.role() == Role::OpensOrCloses);
        }
        if let Some(recording) = &mut self.recording {
            recording.slots.extend_from_slice(slots);
            recording.counts.extend_from_slice(counts);
        }
    }

    /// Returns the line's slot if any line with the same head would be a count for it.
    fn read_line(&mut self, line: &[u8]) -> Outcome<Option<Slot>> {
        self.findings.lines += 1;
        let is_long = line.len() > line::LONG;
        let plain = log::without_colours(line);
        let entry = log::split(line::trim(&plain));
        let has_prefix = plain.len() != line.len() || entry.text.len() != line::trim(line).len();
        // With a longer count, a near-copy of a nearly long line would be read as a long one.
        if has_prefix || line.len() + MOST_DIGITS > line::LONG {
            self.recording = None;
        }
        self.switch_writer(entry.writer)?;
        if !is_long && let Some(slot) = self.standard_line(entry.text)? {
            return Ok((!has_prefix).then_some(slot));
        }
        self.unusual_line(entry.text, is_long)?;
        Ok(None)
    }

    fn read_unfinished_line(&mut self, line: &[u8]) -> Outcome {
        let plain = log::without_colours(line);
        let log::Entry { writer, text } = log::split(line::trim(&plain));
        if text.is_empty() {
            return Ok(());
        }
        self.switch_writer(writer)?;
        if self.may_lack_newline(text) {
            self.read_line(line)?;
        } else {
            self.findings.lines += 1;
            self.findings.unfinished = Some(excerpt(text));
        }
        Ok(())
    }

    fn switch_writer(&mut self, name: Vec<u8>) -> Outcome {
        // Names are nearly always empty, and glibc's `memcmp` is very slow on an empty vector's dangling address.
        if name.iter().eq(&self.writers.current.name) {
            return Ok(());
        }
        self.leave_writer();
        self.writers.switch_to(name)
    }

    /// Whatever comes from a writer that has no dump is a program's output.
    fn leave_writer(&mut self) {
        if !self.writers.current.has_standard_lines {
            self.mark_program_output();
        }
    }
}

impl PlainPath for Reading<'_> {
    fn ending(&self) -> Ending {
        Ending::Dump
    }

    fn takes_known_lines(&self) -> bool {
        self.writers.current.gap.is_none() && self.writers.current.name.is_empty()
    }

    fn known_lines(&mut self, slots: &[Slot], counts: &[u64]) {
        if !slots.is_empty() {
            self.findings.lines += slots.len() as u64;
            self.count(slots, counts);
        }
    }

    fn line<'a>(&'a mut self, line: &'a [u8]) -> Outcome<Taken<'a>> {
        self.scanner.usage.plain_lines += 1;
        // What is parsed, checked for UTF-8 and learned must be the same bytes, and a mapping may change.
        let mut copy = std::mem::take(&mut self.scanner.line);
        copy.clear();
        copy.extend_from_slice(line::end_of(line));
        let slot = self.read_line(&copy);
        self.scanner.line = copy;
        Ok(line::head(&self.scanner.line).zip(slot?).map_or(Taken::Once, |(head, slot)| Taken::WithHead(head, slot)))
    }
}
