//! A verdict, and the findings that it is drawn from.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use crate::compare::contribution::Contribution;
use crate::diagnostics::{counted, first_few};
use crate::document::{Block, Cell, section};
use crate::metrics::Metric;
use crate::run::functions::rows::ChangedFunction;

const BENCHMARKS_NAMED: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Every rule was checked on every benchmark, and none failed.
    Pass,
    /// Some rule failed, whatever else was left unchecked.
    Fail,
    CannotJudge,
}

#[derive(Debug, Clone, Serialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub passed: bool,
    /// The largest first.
    pub failures: Vec<Failure>,
    pub unchecked: Vec<Unchecked>,
    pub covered: Covered,
    pub notes: Vec<Cell>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    /// `None` for a rule on the total. Runs without benchmarks are one benchmark, `total`.
    pub benchmark: Option<String>,
    pub metric: String,
    /// A default rule's name, or the text of the user's own.
    pub rule: String,
    pub base: Option<f64>,
    pub head: Option<f64>,
    /// Those behind a failure on the total.
    pub benchmarks: Vec<Contribution>,
    /// Those behind it, if both runs have functions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<ChangedFunction>,
    /// In a series, the range of commits, as `git log` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commits: Option<String>,
    pub message: Cell,
    /// Ranks it: what was added, as a share of the benchmark's instructions.
    #[serde(skip)]
    pub impact: f64,
    /// The metric, if it is its change that fails, and not head's value or a missing benchmark.
    #[serde(skip)]
    pub changed: Option<Metric>,
}

/// Something that could not be checked.
#[derive(Debug, Clone, Serialize)]
pub struct Unchecked {
    /// Empty if it is about the whole run.
    pub benchmarks: Vec<String>,
    /// The cause, and what settles it.
    pub message: Cell,
}

#[derive(Debug, Clone, Serialize)]
pub struct Covered {
    pub rules: Vec<String>,
    /// Empty if the runs were checked as one total.
    pub benchmarks: Vec<String>,
    pub message: Cell,
}

impl Failure {
    pub fn new(benchmark: Option<&str>, rule: &str, metric: &str, problem: Cell) -> Self {
        let subject = benchmark.into_iter().flat_map(|name| [Cell::name(name), Cell::text(": ")]);
        Self {
            benchmark: benchmark.map(str::to_owned),
            metric: metric.to_owned(),
            rule: rule.to_owned(),
            base: None,
            head: None,
            benchmarks: Vec::new(),
            functions: Vec::new(),
            commits: None,
            message: Cell::phrase(subject.chain([problem, Cell::text(".")])),
            impact: f64::INFINITY,
            changed: None,
        }
    }
}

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

/// What has been found so far. A series adds the findings of several pairs of runs.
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

impl Verdict {
    pub fn title(&self) -> &'static str {
        match self.outcome {
            Outcome::Pass => "Check passed",
            Outcome::Fail => "Check failed",
            Outcome::CannotJudge => "Cannot judge",
        }
    }

    pub fn failure_lines(&self, shown: usize) -> Vec<Cell> {
        at_most(self.failures.iter().map(|failure| &failure.message), shown, "more failure")
    }

    /// All that there is to say below the title, with at most `shown` failures and half as many of the rest.
    pub fn lines(&self, shown: usize) -> Vec<Cell> {
        let unchecked = at_most(self.unchecked.iter().map(|one| &one.message), shown / 2, "more cause");
        let notes = at_most(self.notes.iter(), shown / 2, "more note");
        [self.failure_lines(shown), unchecked, vec![self.covered.message.clone()], notes].concat()
    }

    pub fn section(&self, shown: usize) -> Block {
        section(self.title(), "", vec![Block::List(self.lines(shown))])
    }
}

/// The first `shown`, and a line that counts the rest.
fn at_most<'a>(mut all: impl Iterator<Item = &'a Cell>, shown: usize, noun: &str) -> Vec<Cell> {
    let mut lines: Vec<Cell> = all.by_ref().take(shown).cloned().collect();
    if let more @ 1.. = all.count() {
        lines.push(Cell::text(format!("{}; --format json lists them all.", counted(more, noun))));
    }
    lines
}
