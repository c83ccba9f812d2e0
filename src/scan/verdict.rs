//! Judges a file by what reading it showed: is it a dump, of which version, and is it whole?

use std::fmt;
use std::ops::Range;

use super::Findings;
use super::evidence::Class;
use crate::version::Version;
use crate::version::always_written::{self, CHECKED, KEYS};
use crate::version::detect::{Signs, Versions};

/// The shortest whole dump has more standard lines than this.
const CERTAINLY_A_DUMP: u64 = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Damage {
    CutMidLine(String),
    CutAtLineEnd,
    Unbalanced {
        executions: u64,
        pairs: u64,
    },
    UopsMissing,
    /// Fewer `specializable` lines than usual: this many for each dump.
    MarkersMissing(u64),
    /// Positions in [`KEYS`].
    KeysMissing(Vec<usize>),
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Damage::CutMidLine(text) => write!(f, "cut off in mid-line; the unfinished '{text}' is not counted"),
            Damage::CutAtLineEnd => write!(f, "cut off: it stops before the closing line of a dump"),
            Damage::Unbalanced { executions, pairs } => {
                write!(f, "has a hole: its executions add up to {executions}, but its pairs to {pairs}")
            }
            Damage::UopsMissing => write!(f, "has a hole: its uop lines add up to less than its own total"),
            Damage::MarkersMissing(_) => {
                write!(
                    f,
                    "has a hole: it lacks some 'specializable' lines (or it is from a development build: see --cpython)"
                )
            }
            Damage::KeysMissing(missing) => {
                let keys = missing.iter().filter_map(|&index| KEYS.get_index(index)).map(|(key, _)| format!("'{key}'"));
                write!(f, "has a hole: it lacks {}, which every dump has", crate::diagnostics::first_few(keys, 1))
            }
        }
    }
}

pub struct Verdict {
    pub signs: Signs,
    /// Empty if the file itself mixes versions.
    pub versions: Versions,
    /// A capture of stderr, or a concatenation, holds the dumps of several processes.
    pub dumps: u64,
    pub markers_per_dump: u64,
    pub damage: Option<Damage>,
}

impl Findings {
    /// A README may quote a counter line, and a program's output may outnumber the dump that follows it.
    pub fn is_dump(&self) -> bool {
        let standard = self.counted - self.novel;
        standard >= CERTAINLY_A_DUMP || standard > self.program_output.count
    }

    /// Whether all there is of the file is the start of a dump's first line.
    pub fn is_stub(&self) -> bool {
        self.lines == 1 && self.unfinished.is_some()
    }

    pub fn verdict(&self) -> Verdict {
        let signs = self.evidence.signs;
        let dumps = self.evidence.always_written()[CHECKED.first_key].lines;
        let mixes_numbered = signs.marks_like_both_numbered_versions()
            && self.evidence.always_written()[CHECKED.first_call_kind].lines < dumps;
        let versions = if mixes_numbered { Versions::default() } else { signs.candidates() };
        Verdict {
            signs,
            versions,
            dumps: self.dumps(),
            markers_per_dump: self.markers_per_dump(),
            damage: signs.version().and_then(|version| self.damage(version)),
        }
    }

    fn damage(&self, version: Version) -> Option<Damage> {
        if let Some(text) = &self.unfinished {
            return Some(Damage::CutMidLine(text.clone()));
        }
        if !self.closed {
            return Some(Damage::CutAtLineEnd);
        }
        let [executions, pairs] = [Class::Executions, Class::Pairs].map(|class| self.evidence.sum(class));
        if executions != pairs {
            return Some(Damage::Unbalanced { executions, pairs });
        }
        if self.lacks_uops(version) {
            return Some(Damage::UopsMissing);
        }
        let missing = Some(self.missing_keys(version)).filter(|missing| !missing.is_empty()).map(Damage::KeysMissing);
        // An opcode's executions and pairs often balance, so a hole that takes whole opcodes shows only here.
        let markers = Some(self.markers_per_dump()).filter(|markers| *markers < version.marker_lines());
        missing.or(markers.map(Damage::MarkersMissing))
    }

    fn dumps(&self) -> u64 {
        self.evidence.always_written()[CHECKED.first_key].lines.max(1)
    }

    fn markers_per_dump(&self) -> u64 {
        self.evidence.sum(Class::Markers) / self.dumps()
    }

    /// Each uop is counted once by name, and is the second of a pair unless it starts a trace.
    /// Machine-code JIT builds write no pairs, and how 3.15 counts them is unconfirmed.
    fn lacks_uops(&self, version: Version) -> bool {
        let total = self.evidence.always_written()[CHECKED.uops_executed].sum;
        let traces = self.evidence.always_written()[CHECKED.traces_executed].sum;
        let pairs = self.evidence.sum(Class::UopPairs);
        self.evidence.sum(Class::UopExecutions) < total
            || version <= Version::V3_14 && pairs > 0 && pairs.wrapping_add(traces) < total
    }

    fn missing_keys(&self, version: Version) -> Vec<usize> {
        let dumps = self.dumps();
        let bins = self.evidence.always_written();
        let [core, tier2] = always_written::positions(version);
        let lines_in = |span: &Range<usize>| bins[span.clone()].iter().map(|bin| bin.lines);
        // A build either writes all of the tier 2 keys or none.
        let tier2_dumps = tier2.iter().flat_map(lines_in).fold(0, u64::max).min(dumps);
        let mut missing = Vec::new();
        for (spans, due) in [(core, dumps), (tier2, tier2_dumps)] {
            // Nearly every span is whole, which its minimum shows without a branch for each key.
            for span in spans.iter().filter(|span| lines_in(span).fold(due, u64::min) < due) {
                missing.extend(span.clone().filter(|&at| bins[at].lines < due));
            }
        }
        missing
    }
}
