//! What reading a file showed, apart from its sums.

use super::evidence::Evidence;
use crate::diagnostics::excerpt;

/// Some lines: how many, and the first few with their numbers.
#[derive(Default)]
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
}

impl Findings {
    /// Takes over the bulk of another piece's findings, which adds up in any order. Both must later be appended.
    pub fn take_evidence(&mut self, other: &mut Self) {
        self.evidence.absorb(&std::mem::take(&mut other.evidence));
    }

    /// Adds the findings of the next piece of the same file.
    pub fn append(&mut self, later: Self) {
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
