//! What reading a file showed, apart from its sums.

use super::damage::Damage;
use super::evidence::Evidence;
use crate::diagnostics::excerpt;
use crate::version::detect::Clues;

/// Some lines: how many, and the first few with their numbers.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Quotes {
    pub count: u64,
    pub first: Vec<(u64, String)>,
}

impl Quotes {
    const KEPT: usize = 5;

    pub(super) fn push(&mut self, number: u64, text: &[u8]) {
        self.count += 1;
        if self.first.len() < Self::KEPT {
            self.first.push((number, excerpt(text)));
        }
    }

    fn append(&mut self, later: Self, lines_before: u64) {
        self.count += later.count;
        self.first.extend(later.first.into_iter().map(|(number, text)| (lines_before + number, text)));
        self.first.truncate(Self::KEPT);
    }
}

/// What the checks make of one file.
#[derive(Debug, Clone)]
pub struct Assessment {
    pub clues: Clues,
    pub mixes_versions: bool,
    /// A capture of stderr, or a concatenation, holds the dumps of several processes.
    pub dumps: u64,
    /// Whether all counts are zero, as when a process never turned stats on.
    pub is_idle: bool,
    pub has_novel_keys: bool,
    pub has_uops: bool,
    pub markers_per_dump: u64,
    pub damage: Option<Damage>,
}

#[derive(Default)]
pub struct Findings {
    pub(super) evidence: Evidence,
    pub lines: u64,
    pub(super) counted: u64,
    /// Counted lines whose keys no CPython that we know of writes.
    pub(super) novel: u64,
    pub bad_lines: Quotes,
    pub program_output: Quotes,
    /// A last line that has no newline and was not counted.
    pub(super) unfinished: Option<String>,
    /// Whether the last dump of each writer reached its closing line.
    pub(super) closed: bool,
    /// Set while the evidence is that of a model: what the checks make of it, if it is closed and has no bad line.
    pub(super) models_assessment: Option<Assessment>,
}

impl Findings {
    /// Takes over the bulk of another piece's findings, which adds up in any order. Both must later be appended.
    pub fn take_evidence(&mut self, other: &mut Self) {
        self.evidence.absorb(&std::mem::take(&mut other.evidence));
    }

    /// Adds the findings of the next piece of the same file.
    pub fn append(&mut self, later: Self) {
        self.models_assessment = None;
        self.evidence.absorb(&later.evidence);
        self.bad_lines.append(later.bad_lines, self.lines);
        self.program_output.append(later.program_output, self.lines);
        self.lines += later.lines;
        self.counted += later.counted;
        self.novel += later.novel;
        self.unfinished = self.unfinished.take().or(later.unfinished);
        self.closed = later.closed;
    }
}
