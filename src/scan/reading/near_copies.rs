//! Reads a file's first lines by comparing them with a model, or makes a model of them.

use super::{Outcome, Reading};
use crate::counters::{Change, Slot};
use crate::scan::evidence::{Evidence, Tag};
use crate::scan::findings::{Assessment, Findings};
use crate::scan::models::{Found, Model};
use crate::scan::writers::Writer;

/// Where reading a model's lines left off. What a line means never depends on its count, so a near-copy would leave
/// off at the same point, but for the sums in the evidence.
pub struct Noted {
    evidence: Evidence,
    assessment: Assessment,
    novel: u64,
    has_standard_lines: bool,
    opened_or_closed_by: Option<Tag>,
}

impl Noted {
    /// Leaves off after the `lines` of a near-copy, some of whose counts are greater by these amounts, which wrap.
    fn resume(
        &self,
        lines: u64,
        differences: impl Iterator<Item = (Tag, u64)> + Clone,
        findings: &mut Findings,
        writer: &mut Writer,
    ) {
        findings.evidence = self.evidence.with_differences(differences);
        findings.models_assessment = findings.evidence.is_shared_with(&self.evidence).then(|| self.assessment.clone());
        (findings.lines, findings.counted, findings.novel) = (lines, lines, self.novel);
        writer.has_standard_lines = self.has_standard_lines;
        writer.opened_or_closed_by = self.opened_or_closed_by;
    }
}

/// The counts so far of a file that is to become a model.
pub struct Recording {
    pub slots: Vec<Slot>,
    pub counts: Vec<u64>,
}

impl Reading<'_> {
    /// `lines` are whole, and the first of the file. Returns the length of those that it read, which may be none.
    pub(super) fn read_first_lines(&mut self, lines: &[u8]) -> Outcome<usize> {
        let scanner = &mut *self.scanner;
        let fast_path = scanner.fast_path.as_deref().expect("it is not running");
        match scanner.shared.models.find(lines, fast_path, &mut scanner.search) {
            Found::NearCopy { model: Model { counts, noted, .. }, changes, length } => {
                let keys = &scanner.shared.keys;
                self.sums.grow(keys.slot_count());
                self.sums.add_near_copy(counts, changes, self.origin);
                let differences = changes.iter().map(|Change { line, count }| {
                    (keys.tag(counts.slots[*line]), count.wrapping_sub(counts.counts[*line]))
                });
                noted.resume(counts.slots.len() as u64, differences, &mut self.findings, &mut self.writers.current);
                scanner.usage.near_copies += 1;
                Ok(length)
            }
            Found::Wanted => self.read_into_model(lines.to_vec()).map(|()| lines.len()),
            Found::Nothing => Ok(0),
        }
    }

    /// It takes a copy, because a mapped file could change between being scanned and being remembered.
    fn read_into_model(&mut self, mut lines: Vec<u8>) -> Outcome {
        // Growing step by step would leave holes between the models.
        let line_count = memchr::memchr_iter(b'\n', &lines).count();
        self.recording =
            Some(Recording { slots: Vec::with_capacity(line_count), counts: Vec::with_capacity(line_count) });
        self.read_lines(&lines, 0)?;
        let (findings, writer) = (&self.findings, &self.writers.current);
        // Unknown counters after a dump's closing line wait for what follows, and stay out of the model.
        let waiting = writer.gap.as_ref().map_or(0, |gap| gap.held.len() as u64);
        let is_one_count_a_line = findings.lines == findings.counted + waiting && self.glued_markers == 0;
        if let Some(Recording { slots, counts }) = self.recording.take().filter(|_| is_one_count_a_line)
            && let Some(last_newline) = memchr::memchr_iter(b'\n', &lines).nth_back(waiting as usize)
        {
            let (evidence, novel) = (findings.evidence.clone(), findings.novel);
            let whole = Findings { evidence, novel, closed: true, ..Findings::default() };
            let noted = Noted {
                assessment: whole.assess(),
                evidence: whole.evidence,
                novel,
                has_standard_lines: writer.has_standard_lines,
                opened_or_closed_by: writer.opened_or_closed_by,
            };
            lines.truncate(last_newline + 1);
            self.scanner.shared.models.add(lines, slots, counts, noted, &mut self.scanner.search);
        }
        Ok(())
    }
}
