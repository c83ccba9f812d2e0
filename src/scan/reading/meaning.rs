//! Decides what a line is: a known counter, a new one, a program's output, or damage.

use super::{Outcome, Reading};
use crate::counters::Slot;
use crate::diagnostics::excerpt;
use crate::key::{self, Key};
use crate::limits;
use crate::scan::evidence::Tag;
use crate::scan::line;
use crate::scan::role::Role;
use crate::scan::writers::HeldLine;

/// More unknown `name: 3` lines in a row than this are taken for counters without waiting.
const MAX_HELD: usize = 4096;
/// Every dump has more `specializable` lines than this, and only its first can follow a program's output.
const MAX_GLUED_MARKERS: u64 = 10;

impl Reading<'_> {
    /// Counts `text` if it is a line that CPython writes.
    pub(super) fn standard_line(&mut self, text: &[u8]) -> Outcome<Option<Slot>> {
        let Some((key, count)) = line::split(text) else { return Ok(None) };
        let Some(slot) = self.scanner.keys().standard_slot(key)? else { return Ok(None) };
        self.close_gap()?;
        self.count(&[slot], &[count]);
        Ok(Some(slot))
    }

    /// A line that is not a count for a key that CPython writes. A long one has lost its start.
    pub(super) fn unusual_line(&mut self, text: &[u8], is_long: bool) -> Outcome {
        if text.is_empty() && !is_long {
            return Ok(());
        }
        if let Some((before, marker)) = line::split_glued(text)
            && self.glued_line(before, marker)?
        {
            return Ok(());
        }
        let Some((key, count)) = line::split(text).and_then(|(key, count)| Some((line::key_text(key)?, count))) else {
            self.odd_line(text);
            return Ok(());
        };
        if is_long {
            // Only the end of the key is at hand; padded, it is refused as the whole would be.
            return self.novel_line(&format!("{key:.<0$}", limits::KEY_BYTES + 1), count);
        }
        if key.contains("opcode[") || Key::parse(key) == Key::Garbled || key::RESERVED.contains(&key) {
            self.odd_line(text);
            return Ok(());
        }
        self.novel_line(key, count)
    }

    /// A dump's first line may follow other text. If its later lines do too, that text is a log's prefix,
    /// and nothing says whether it names a writer, or marks lines that were removed or repeated.
    fn glued_line(&mut self, before: &[u8], marker: &[u8]) -> Outcome<bool> {
        self.glued_markers += 1;
        if self.glued_markers > MAX_GLUED_MARKERS + self.findings.dumps_begun() {
            let prefix = excerpt(before);
            return Err(format!(
                "the lines of its dump start with '{prefix}', which is not a log prefix that pystats knows; remove it"
            ));
        }
        if self.is_closing_line(before) {
            self.standard_line(before)?;
        }
        self.mark_program_output();
        Ok(self.standard_line(marker)?.is_some())
    }

    fn novel_line(&mut self, key: &str, count: u64) -> Outcome {
        if !self.is_outside_dump() {
            return self.count_novel(key, count);
        }
        let gap = self.writers.current.gap.get_or_insert_default();
        if gap.is_program_output {
            self.findings.program_output.push(self.findings.lines, format!("{key}: {count}").as_bytes());
            return Ok(());
        }
        gap.held.push(HeldLine { number: self.findings.lines, key: key.to_owned(), count });
        if gap.held.len() > MAX_HELD { self.close_gap() } else { Ok(()) }
    }

    fn count_novel(&mut self, key: &str, count: u64) -> Outcome {
        let slot = self.scanner.keys().intern(key)?;
        self.count(&[slot], &[count]);
        self.findings.novel += 1;
        Ok(())
    }

    /// A line that holds no count.
    fn odd_line(&mut self, text: &[u8]) {
        let may_be_output = self.is_outside_dump() && !starts_like_counter(text);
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

    pub(super) fn mark_program_output(&mut self) {
        let gap = self.writers.current.gap.get_or_insert_default();
        gap.is_program_output = true;
        for HeldLine { number, key, count } in gap.held.drain(..) {
            self.findings.program_output.push(number, format!("{key}: {count}").as_bytes());
        }
    }

    pub(super) fn close_gap(&mut self) -> Outcome {
        let Some(gap) = self.writers.current.gap.take() else { return Ok(()) };
        for line in gap.held {
            self.count_novel(&line.key, line.count)?;
        }
        Ok(())
    }

    /// The count in an unfinished line may have lost digits. Only at the end of a dump is it
    /// likelier that an editor dropped the newline.
    pub(super) fn may_lack_newline(&self, text: &[u8]) -> bool {
        let may_be_counter = starts_like_counter(text) || b"opcode[".starts_with(text);
        self.is_closing_line(text) || self.is_outside_dump() && !may_be_counter
    }

    fn is_closing_line(&self, text: &[u8]) -> bool {
        self.writers.current.opened_or_closed_by.is_some() && line::split(text).is_some_and(|(key, _)| self.closes(key))
    }

    fn closes(&self, key: &[u8]) -> bool {
        self.findings.evidence.clues.candidates().iter().any(|version| version.closing_key().as_bytes() == key)
    }

    pub(super) fn is_closed(&self) -> bool {
        let key = self.writers.current.opened_or_closed_by.and_then(Tag::always_written_key);
        key.is_some_and(|key| self.closes(key.as_bytes()))
    }

    fn is_outside_dump(&self) -> bool {
        !self.writers.current.has_standard_lines || self.is_closed()
    }
}

fn starts_like_counter(text: &[u8]) -> bool {
    key::starts_like_instruction(text) || Role::of_text(line::before_colon(text)) != Role::Novel
}
