//! Reads one file's text, in pieces of any size, and decides what each line is.

use std::sync::Arc;

use super::evidence::Role;
use super::findings::Findings;
use super::plain_path::{PlainPath, WINDOW};
use super::{Scanner, line};
use crate::counters::{Origin, Record, Slot, Sums};
use crate::diagnostics::excerpt;
use crate::key::{self, Key};
use crate::limits;

/// More unknown `name: 3` lines in a row than this are taken for counters without waiting.
const MAX_HELD: usize = 4096;

/// The unknown lines before, between or after dumps. `retries: 3` there is a new counter if it
/// stands alone, and a program's output if it stands among lines that cannot be counters.
#[derive(Default)]
struct Gap {
    held: Vec<(u64, String, u64)>,
    is_program_output: bool,
}

pub struct Reading<'a> {
    scanner: &'a mut Scanner,
    sums: &'a mut Sums,
    origin: &'a Arc<Origin>,
    findings: Findings,
    landmark: Option<Slot>,
    gap: Option<Gap>,
    /// The end of a line that the next piece completes.
    partial: Vec<u8>,
}

/// The error is a limit that the input passed.
type Outcome = Result<(), String>;

impl<'a> Reading<'a> {
    pub fn new(scanner: &'a mut Scanner, sums: &'a mut Sums, origin: &'a Arc<Origin>) -> Self {
        scanner.records.clear();
        Self { scanner, sums, origin, findings: Findings::default(), landmark: None, gap: None, partial: Vec::new() }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) -> Outcome {
        if !self.partial.is_empty() {
            let Some(end) = memchr::memchr(b'\n', bytes) else {
                self.hold_partial(bytes);
                return Ok(());
            };
            self.hold_partial(&bytes[..end]);
            let whole = std::mem::take(&mut self.partial);
            self.line(&whole)?;
            self.flush();
            bytes = &bytes[end + 1..];
        }
        let (mut lines, rest) = line::split_whole_lines(bytes);
        while !lines.is_empty() {
            lines = &lines[self.window(lines)?..];
            self.flush();
        }
        self.hold_partial(rest);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Findings, String> {
        let last = std::mem::take(&mut self.partial);
        let text = line::trim(&last);
        if !text.is_empty() && self.may_lack_newline(text) {
            self.line(&last)?;
        } else if !text.is_empty() {
            self.findings.lines += 1;
            self.findings.unfinished = Some(excerpt(text));
        }
        self.close_gap()?;
        self.flush();
        self.findings.closed = self.is_closed();
        Ok(self.findings)
    }

    /// The count in an unfinished line may have lost digits. Only at the end of a dump is it
    /// likelier that an editor dropped the newline.
    fn may_lack_newline(&self, text: &[u8]) -> bool {
        let starts_a_dump = key::starts_like_instruction(text) || b"opcode[".starts_with(text);
        let is_novel = str::from_utf8(line::before_colon(text)).map_or(true, |key| Role::of(key) == Role::Novel);
        self.is_closing_line(text) || self.is_outside_dump() && is_novel && !starts_a_dump
    }

    fn is_closing_line(&self, text: &[u8]) -> bool {
        line::split(text).is_some_and(|(key, _)| self.landmark.is_some() && self.closes(key))
    }

    fn closes(&self, key: &[u8]) -> bool {
        self.findings.evidence.signs.candidates().iter().any(|version| version.closing_key().as_bytes() == key)
    }

    fn is_closed(&self) -> bool {
        self.landmark.and_then(|slot| self.scanner.keys.key(slot)).is_some_and(|key| self.closes(key.as_bytes()))
    }

    fn is_outside_dump(&self) -> bool {
        self.findings.counted == self.findings.novel || self.is_closed()
    }

    fn hold_partial(&mut self, bytes: &[u8]) {
        let kept = line::LONG + 1;
        self.partial.extend_from_slice(&bytes[bytes.len().saturating_sub(kept)..]);
        self.partial.drain(..self.partial.len().saturating_sub(kept));
    }

    /// Reads the lines that end in the first window of `lines`, or else one long line. Returns their length.
    fn window(&mut self, lines: &[u8]) -> Result<usize, String> {
        let mut start = 0;
        if let Some(mut kernel) = self.scanner.kernel.take() {
            let read = kernel.read_window(lines, self);
            self.scanner.kernel = Some(kernel);
            start = read?;
        }
        if start == 0 {
            for end in memchr::memchr_iter(b'\n', lines) {
                self.line(&lines[start..end])?;
                start = end + 1;
                if start >= WINDOW {
                    break;
                }
            }
        }
        // A mapped file may have changed since its last newline was seen.
        Ok(if start == 0 { lines.len() } else { start })
    }

    fn flush(&mut self) {
        let Scanner { records, traits, keys, .. } = &mut *self.scanner;
        self.sums.grow(keys.slot_count());
        self.findings.evidence.tally(records, traits, self.sums, (self.origin, self.findings.counted));
        self.findings.counted += records.len() as u64;
        let mut slots = records.iter().rev().map(|record| record.slot);
        self.landmark = slots.find(|&slot| traits[slot as usize].role == Role::Landmark).or(self.landmark);
        records.clear();
    }

    /// A line that is not a count for a key that CPython writes. A long one has lost its start.
    fn unusual_line(&mut self, text: &[u8], is_long: bool) -> Outcome {
        if text.is_empty() && !is_long {
            return Ok(());
        }
        self.flush();
        if let Some((before, first_line)) = line::split_glued(text) {
            if self.is_closing_line(before) {
                self.standard_line(before)?;
            }
            self.mark_program_output();
            if self.standard_line(first_line)?.is_some() {
                return Ok(());
            }
        }
        match line::split(text).and_then(|(key, count)| Some((line::key_text(key)?, count))) {
            // Only the end of the key is at hand; padded, it is refused as the whole would be.
            Some((key, count)) if is_long => self.novel_line(&format!("{key:.<0$}", limits::KEY_BYTES + 1), count),
            Some((key, count)) if Key::parse(key) != Key::Garbled && !key::RESERVED.contains(&key) => {
                self.novel_line(key, count)
            }
            _ => {
                self.odd_line(text);
                Ok(())
            }
        }
    }

    /// Counts `text` if it is a line that CPython writes.
    fn standard_line(&mut self, text: &[u8]) -> Result<Option<Slot>, String> {
        let Some((key, count)) = line::split(text) else { return Ok(None) };
        let slot = match self.scanner.keys.get(key) {
            Some(slot) if self.scanner.traits[slot as usize].role != Role::Novel => slot,
            Some(_) => return Ok(None),
            None => match line::key_text(key).filter(|key| Role::of(key) != Role::Novel) {
                Some(key) => self.scanner.intern(&key::with_uop_underscore(key))?,
                None => return Ok(None),
            },
        };
        self.close_gap()?;
        self.scanner.records.push(Record { slot, count });
        Ok(Some(slot))
    }

    fn novel_line(&mut self, key: &str, count: u64) -> Outcome {
        if !self.is_outside_dump() {
            return self.count_novel(key, count);
        }
        let gap = self.gap.get_or_insert_default();
        if gap.is_program_output {
            self.findings.program_output.push(self.findings.lines, format!("{key}: {count}").as_bytes());
            return Ok(());
        }
        gap.held.push((self.findings.lines, key.to_owned(), count));
        if gap.held.len() > MAX_HELD { self.close_gap() } else { Ok(()) }
    }

    fn count_novel(&mut self, key: &str, count: u64) -> Outcome {
        let slot = self.scanner.intern(key)?;
        self.scanner.records.push(Record { slot, count });
        self.findings.novel += 1;
        Ok(())
    }

    /// A line that holds no count.
    fn odd_line(&mut self, text: &[u8]) {
        let was_a_counter = key::starts_like_instruction(text)
            || str::from_utf8(line::before_colon(text)).is_ok_and(|key| Role::of(key) != Role::Novel);
        let may_be_output = self.is_outside_dump() && !was_a_counter;
        let is_title = text.ends_with(b"Specialization stats:") || may_be_output && text.ends_with(b":");
        if is_title {
            return;
        }
        if may_be_output {
            self.mark_program_output();
            self.findings.program_output.push(self.findings.lines, text);
        } else {
            self.findings.bad_lines.push(self.findings.lines, text);
        }
    }

    fn mark_program_output(&mut self) {
        let gap = self.gap.get_or_insert_default();
        gap.is_program_output = true;
        for (number, key, count) in gap.held.drain(..) {
            self.findings.program_output.push(number, format!("{key}: {count}").as_bytes());
        }
    }

    fn close_gap(&mut self) -> Outcome {
        let Some(gap) = self.gap.take() else { return Ok(()) };
        gap.held.iter().try_for_each(|(_, key, count)| self.count_novel(key, *count))
    }
}

impl PlainPath for Reading<'_> {
    fn records(&mut self) -> Option<&mut Vec<Record>> {
        self.gap.is_none().then_some(&mut self.scanner.records)
    }

    fn took(&mut self, lines: usize) {
        self.findings.lines += lines as u64;
    }

    fn line(&mut self, line: &[u8]) -> Result<Option<Slot>, String> {
        self.findings.lines += 1;
        let is_long = line.len() > line::LONG;
        let text = line::trim(&line[line.len().saturating_sub(line::LONG)..]);
        match if is_long { None } else { self.standard_line(text)? } {
            None => self.unusual_line(text, is_long).map(|()| None),
            slot => Ok(slot),
        }
    }
}
