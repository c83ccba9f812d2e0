//! A verdict, and how it reads.

use serde::Serialize;

use crate::compare::contribution::Contribution;
use crate::diagnostics::counted;
use crate::document::{Block, Cell, section};
use crate::metrics::Metric;
use crate::run::functions::rows::ChangedFunction;

/// The answer of a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Every rule was checked on every benchmark, and none failed.
    Pass,
    /// Some rule failed, whatever else was left unchecked.
    Fail,
    /// No rule failed, but something could not be checked.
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
