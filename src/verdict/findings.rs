//! What a gate has found so far, and the verdict that follows from it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::outcome::{Covered, Failure, Outcome, Unchecked, Verdict};
use crate::diagnostics::{counted, first_few};
use crate::document::Cell;

const BENCHMARKS_NAMED: usize = 8;

/// A sentence that is said once, however many benchmarks it is about.
#[derive(Debug, Clone, PartialEq)]
pub enum Remark {
    Plain(Cell),
    /// The words before and after a list of names.
    Listing(String, String),
}

impl Remark {
    pub fn plain(text: String) -> Self {
        Self::Plain(Cell::text(text))
    }

    pub fn listing(before: impl Into<String>, after: impl Into<String>) -> Self {
        Self::Listing(before.into(), after.into())
    }

    fn about(self, names: &BTreeSet<String>) -> Cell {
        match self {
            Self::Plain(message) => message,
            Self::Listing(before, after) => {
                let names = Cell::first_few(names.iter().map(|name| Cell::name(name)), BENCHMARKS_NAMED);
                Cell::phrase([Cell::text(before), names, Cell::text(after)])
            }
        }
    }
}

type Remarks = Vec<(Remark, BTreeSet<String>)>;

fn add(remarks: &mut Remarks, remark: Remark, name: Option<&str>) {
    let at = remarks.iter().position(|(known, _)| *known == remark).unwrap_or_else(|| {
        remarks.push((remark, BTreeSet::new()));
        remarks.len() - 1
    });
    remarks[at].1.extend(name.map(str::to_owned));
}

/// A series adds the findings of several pairs of runs.
#[derive(Default)]
pub struct Findings {
    pub failures: Vec<Failure>,
    unchecked: Remarks,
    undirected: IndexSet<String>,
    notes: Remarks,
    rules: IndexSet<String>,
    benchmarks: BTreeSet<String>,
    cause_if_empty: Option<&'static str>,
}

impl Findings {
    pub fn cannot_judge(&mut self, cause: Remark, benchmark: Option<&str>) {
        add(&mut self.unchecked, cause, benchmark);
    }

    pub fn lacked_before_too(&mut self, benchmark: &str) {
        self.remark(Remark::listing("Not checked, as missing or failing before too: ", "."), benchmark);
    }

    pub fn lacks_direction(&mut self, metric: &str) {
        self.undirected.insert(metric.to_owned());
    }

    /// Keeps a check that ends up covering nothing from passing.
    pub fn if_nothing_is_checked(&mut self, cause: &'static str) {
        self.cause_if_empty.get_or_insert(cause);
    }

    pub fn note(&mut self, note: Cell) {
        add(&mut self.notes, Remark::Plain(note), None);
    }

    pub fn remark(&mut self, note: Remark, benchmark: &str) {
        add(&mut self.notes, note, Some(benchmark));
    }

    /// Records that a rule was checked on some benchmarks, or else on one total.
    pub fn cover(&mut self, rule: String, benchmarks: Option<&[&str]>) {
        self.rules.insert(rule);
        self.benchmarks.extend(benchmarks.into_iter().flatten().map(|name| (*name).to_owned()));
    }

    pub fn into_verdict(mut self) -> Verdict {
        if !self.undirected.is_empty() {
            let cause = format!(
                "Neither more nor less is known to be worse for {}. Say which with --higher-is-worse or --lower-is-worse.",
                first_few(&self.undirected, 5)
            );
            self.cannot_judge(Remark::plain(cause), None);
        }
        if let Some(cause) = self.cause_if_empty.filter(|_| self.rules.is_empty()) {
            self.unchecked.insert(0, (Remark::plain(cause.to_owned()), BTreeSet::new()));
        }
        self.failures.sort_by(|one, other| other.impact.total_cmp(&one.impact));
        let outcome = match (self.failures.is_empty(), self.unchecked.is_empty()) {
            (false, _) => Outcome::Fail,
            (true, false) => Outcome::CannotJudge,
            (true, true) => Outcome::Pass,
        };
        let rules = first_few(&self.rules, 7);
        let message = Cell::text(match self.benchmarks.len() {
            _ if self.rules.is_empty() && outcome == Outcome::Pass => "There was nothing to check.".to_owned(),
            _ if self.rules.is_empty() => "Nothing was checked.".to_owned(),
            0 => format!("Checked as one total, in which a change in one benchmark can hide: {rules}."),
            count => format!("Checked in {}: {rules}.", counted(count, "benchmark")),
        });
        let unchecked =
            |(cause, names): (Remark, _)| Unchecked { message: cause.about(&names), benchmarks: Vec::from_iter(names) };
        Verdict {
            outcome,
            passed: outcome == Outcome::Pass,
            failures: self.failures,
            unchecked: self.unchecked.into_iter().map(unchecked).collect(),
            covered: Covered {
                rules: Vec::from_iter(self.rules),
                benchmarks: Vec::from_iter(self.benchmarks),
                message,
            },
            notes: self.notes.into_iter().map(|(note, names)| note.about(&names)).collect(),
        }
    }
}
