//! Reads a file's first lines by comparing them with a model, or makes a model of them.

use super::{Outcome, Reading};
use crate::counters::Slot;
use crate::scan::evidence::{Evidence, Tag};
use crate::scan::findings::{Assessment, Findings};
use crate::scan::models::{Found, Model};

/// Where reading a model's lines left off. What a line means never depends on its count, so a near-copy would leave
/// off at the same point, but for the sums in the evidence.
pub struct Noted {
    evidence: Evidence,
    assessment: Assessment,
    novel: u64,
    has_standard_lines: bool,
    opened_or_closed_by: Option<Tag>,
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
            Found::NearCopy(model, length) => {
                self.count_near_copy(&model);
                Ok(length)
            }
            Found::Wanted => {
                // A mapped file could change between being scanned and being remembered.
                let mut copy = std::mem::take(&mut scanner.text);
                lines.clone_into(&mut copy);
                let outcome = self.read_into_model(&copy);
                self.scanner.text = copy;
                outcome.map(|()| lines.len())
            }
            Found::Nothing => Ok(0),
        }
    }

    fn count_near_copy(&mut self, model: &Model<Noted>) {
        let Model { counts, noted, .. } = model;
        let (keys, changes) = (&self.scanner.shared.keys, &self.scanner.search.changes);
        self.sums.grow(keys.slot_count());
        self.sums.add_near_copy(counts, changes, self.origin);

        let differences = changes
            .iter()
            .map(|change| (keys.tag(counts.slots[change.line]), change.count.wrapping_sub(counts.counts[change.line])));
        let (findings, writer) = (&mut self.findings, &mut self.writers.current);
        findings.evidence = noted.evidence.with_differences(differences);
        findings.models_assessment =
            findings.evidence.is_shared_with(&noted.evidence).then(|| noted.assessment.clone());
        findings.lines = counts.slots.len() as u64;
        findings.counted = findings.lines;
        findings.novel = noted.novel;
        writer.has_standard_lines = noted.has_standard_lines;
        writer.opened_or_closed_by = noted.opened_or_closed_by;
        self.scanner.usage.near_copies += 1;
    }

    fn read_into_model(&mut self, lines: &[u8]) -> Outcome {
        // Growing step by step would leave holes between the models.
        let line_count = memchr::memchr_iter(b'\n', lines).count();
        self.recording =
            Some(Recording { slots: Vec::with_capacity(line_count), counts: Vec::with_capacity(line_count) });
        self.read_lines(lines, 0)?;
        let (findings, writer) = (&self.findings, &self.writers.current);
        // Unknown counters after a dump's closing line wait for what follows, and stay out of the model.
        let waiting = writer.gap.as_ref().map_or(0, |gap| gap.held.len() as u64);
        let is_one_count_a_line = findings.lines == findings.counted + waiting && self.glued_markers == 0;
        if let Some(Recording { slots, counts }) = self.recording.take().filter(|_| is_one_count_a_line)
            && let Some(last_newline) = memchr::memchr_iter(b'\n', lines).nth_back(waiting as usize)
            && let Some(text) = self.scanner.shared.models.keep(&lines[..=last_newline])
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
            self.scanner.shared.models.add(Model::new(text, slots, counts, noted));
        }
        Ok(())
    }
}
