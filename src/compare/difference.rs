//! A way in which two runs were not made alike, and what that keeps from being compared.

use super::caveats::CaveatKind;
use crate::document::Cell;

/// What would differ between two runs even if they were of one build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spoils {
    Nothing,
    Counts,
    CountsAndRates,
}

#[derive(Debug, Clone)]
pub struct Difference {
    pub kind: CaveatKind,
    pub spoils: Spoils,
    /// Whether the runs say so themselves. Otherwise it is read from their counts.
    pub is_recorded: bool,
    /// The benchmarks that it is about. Empty if it is about all of them.
    pub benchmarks: Vec<String>,
    pub message: Cell,
}

impl Difference {
    pub(super) fn new(kind: CaveatKind, spoils: Spoils, message: String) -> Self {
        Self { kind, spoils, is_recorded: false, benchmarks: Vec::new(), message: Cell::text(message) }
    }

    pub(super) fn recorded(self) -> Self {
        Self { is_recorded: true, ..self }
    }

    /// Whether it keeps a count, or else a rate, of this benchmark from being compared.
    pub fn affects(&self, benchmark: &str, is_count: bool) -> bool {
        // Tier 2 changes how tier 1 runs even where it finds nothing to take over.
        let is_everywhere = self.benchmarks.is_empty() || self.kind == CaveatKind::Tier2;
        let is_spoilt = self.spoils == Spoils::CountsAndRates || self.spoils == Spoils::Counts && is_count;
        is_spoilt && (is_everywhere || self.benchmarks.iter().any(|name| name == benchmark))
    }
}
