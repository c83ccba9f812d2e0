//! What moved between two runs, and the verdict on it.

use super::stats::Stats;
use crate::compare::{Comparison, Group};
use crate::diagnostics::{Error, ErrorKind};
use crate::verdict::{self, Limit, Outcome};

/// The rules that head must pass. The default ones are those of `pystats changes --check`.
#[derive(Debug, Clone, Default)]
pub struct Gate(pub(super) verdict::Gate);

impl Gate {
    /// The default rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Switches off `RULE` or `BENCHMARK:RULE`, as `--allow` does.
    pub fn allow(mut self, rule: &str) -> Result<Self, Error> {
        self.0.allowed.push(rule.parse().map_err(invalid)?);
        Ok(self)
    }

    /// Adds a rule on the total, such as `calls > +2%`, as `--fail-on` does.
    pub fn fail_on(mut self, rule: &str) -> Result<Self, Error> {
        self.0.limits.push(rule.parse().map_err(invalid)?);
        Ok(self)
    }

    /// Adds a rule on each benchmark, as `--fail-on-each` does.
    pub fn fail_on_each(mut self, rule: &str) -> Result<Self, Error> {
        self.0.limits.push(rule.parse().map(Limit::for_each).map_err(invalid)?);
        Ok(self)
    }
}

fn invalid(error: Error) -> Error {
    error.of_kind(ErrorKind::Invalid)
}

/// What moved from base to head, in the benchmarks that both have.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// The main metrics, such as `instructions` and `allocations`.
    pub headline: Vec<Change>,
    /// What moved beyond the spread between repeats, the largest first within each group.
    pub movers: Vec<Change>,
    /// Ways in which the two runs are unlike, a sentence each.
    pub caveats: Vec<String>,
    /// Whether head passes the gate.
    pub verdict: Verdict,
}

/// One figure in base and in head. Head's counts are scaled if the runs have different numbers of repeats.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// `headline`, or a mover's group as in the JSON of `pystats changes`, such as `family` or `hit-rate`.
    pub group: String,
    /// The metric, instruction, failure kind or counter.
    pub name: String,
    /// `None` if base has no value, as for a share of nothing.
    pub base: Option<f64>,
    /// The same for head.
    pub head: Option<f64>,
}

/// What a [`Gate`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Pass, fail or cannot judge.
    pub outcome: Outcome,
    /// The largest first.
    pub failures: Vec<Failure>,
    /// What could not be checked and why, a sentence each.
    pub unchecked: Vec<String>,
    /// A sentence on which rules were checked, and on what.
    pub covered: String,
}

/// A rule that failed.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// `None` for a rule on the total.
    pub benchmark: Option<String>,
    /// A default rule's name, or the text of your own.
    pub rule: String,
    /// The metric that it failed on.
    pub metric: String,
    /// The metric's value before.
    pub base: Option<f64>,
    /// Its value after.
    pub head: Option<f64>,
    /// All of that in a sentence.
    pub message: String,
}

impl Verdict {
    pub(super) fn of(verdict: verdict::Verdict) -> Self {
        let failure = |verdict::Failure { benchmark, rule, metric, base, head, message, .. }| Failure {
            benchmark,
            rule,
            metric,
            base,
            head,
            message: message.to_string(),
        };
        Self {
            outcome: verdict.outcome,
            failures: verdict.failures.into_iter().map(failure).collect(),
            unchecked: verdict.unchecked.iter().map(|one| one.message.to_string()).collect(),
            covered: verdict.covered.message.to_string(),
        }
    }
}

impl Stats {
    /// What `pystats changes --check` finds from this run, as base, to `head`. Both must have been read
    /// [by benchmark](super::Reader::by_benchmark).
    ///
    /// ```
    /// use pystats::{Gate, Outcome, Reader};
    ///
    /// let reader = Reader::new().by_benchmark(true);
    /// let (base, head) = (reader.read("testdata/dumps/3.14-jit")?, reader.read("testdata/dumps/3.14")?);
    /// let changes = base.changes(&head, &Gate::new().allow("counting")?)?;
    ///
    /// // The two were counted with and without tier 2, and without it the interpreter runs more instructions.
    /// let instructions = changes.headline.iter().find(|change| change.name == "instructions").unwrap();
    /// assert!(instructions.head > instructions.base);
    /// assert_eq!(changes.verdict.outcome, Outcome::Fail);
    /// for failure in &changes.verdict.failures {
    ///     println!("{}", failure.message);
    /// }
    /// # Ok::<(), pystats::Error>(())
    /// ```
    pub fn changes(&self, head: &Stats, gate: &Gate) -> Result<Changes, Error> {
        let comparison = Comparison::new(self.run_with_benchmarks()?, head.run_with_benchmarks()?);
        let change = |group: &str, name, base, head| Change { group: group.to_owned(), name, base, head };
        let headline = comparison.headline().into_iter().map(|one| change("headline", one.metric, one.base, one.head));
        let group_name = |group: Group| serde_json::to_value(group).unwrap_or_default();
        let movers = comparison.movers().into_iter().map(|one| {
            change(group_name(one.group).as_str().unwrap_or_default(), one.name, Some(one.base), Some(one.head))
        });
        Ok(Changes {
            headline: headline.collect(),
            movers: movers.collect(),
            caveats: comparison.caveats().iter().map(|caveat| caveat.message.to_string()).collect(),
            verdict: Verdict::of(gate.0.check(&comparison).map_err(invalid)?),
        })
    }
}
