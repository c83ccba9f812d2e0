//! Decides whether a change should fail the build.

use serde::Serialize;

use super::caveats::CaveatKind;
use super::comparison::{Comparison, Pair, SIDES};
use super::outline::Loops;
use super::rule::Rule;
use crate::diagnostics::{Error, Result, counted, first_few};
use crate::document::{Block, Cell, section};
use crate::metrics::Metric;
use crate::run::{Family, Run};

/// A hit rate has collapsed only if all three hold.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// It fell by more than this many points.
    pub drop: f64,
    /// The family ran at least this often per process, on both sides.
    pub executions: f64,
    /// Non-hits grew by at least this percentage of the benchmark's instructions.
    pub impact: f64,
}

pub struct Gate<'a> {
    pub thresholds: Thresholds,
    pub rules: &'a [Rule],
    /// Whether a benchmark that ran on one side only is a failure.
    pub needs_same_benchmarks: bool,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    /// `None` for a rule, which is about the total.
    pub benchmark: Option<String>,
    pub metric: String,
    pub rule: Option<String>,
    pub base: Option<f64>,
    pub head: Option<f64>,
    pub message: Cell,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub passed: bool,
    pub failures: Vec<Failure>,
    /// Doubts about the rules, for the console.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Gate<'_> {
    /// A comparison that cannot be trusted is an error, never a pass.
    pub fn check(&self, comparison: &Comparison) -> Result<Verdict> {
        if let Some(cause) = self.distrust(comparison) {
            let (base, head) = (&comparison.base.name, &comparison.head.name);
            return Err(Error::new(format!("cannot check {base} against {head}: {cause}")));
        }
        let mut failures = if self.needs_same_benchmarks { lone_benchmarks(comparison) } else { Vec::new() };
        let mut notes = Vec::new();
        for rule in self.rules {
            for breach in rule.breaches(comparison, &mut notes)? {
                failures.push(Failure {
                    benchmark: None,
                    message: Cell::text(format!("{breach}, which trips the rule '{rule}'.")),
                    metric: breach.metric.to_string(),
                    rule: Some(rule.to_string()),
                    base: breach.base,
                    head: Some(breach.head),
                });
            }
        }
        let mut collapses: Vec<(f64, Failure)> =
            comparison.pairs().iter().flat_map(|pair| self.thresholds.collapses(comparison, pair)).collect();
        collapses.sort_by(|one, other| other.0.total_cmp(&one.0));
        failures.extend(collapses.into_iter().map(|(_, failure)| failure));
        Ok(Verdict { passed: failures.is_empty(), failures, notes })
    }

    fn distrust(&self, comparison: &Comparison) -> Option<String> {
        let sides = SIDES.into_iter().zip([comparison.base, comparison.head]);
        for (side, run) in sides.clone() {
            if !run.facts.failures.is_empty() {
                let names = first_few(run.facts.failures.iter().map(|failure| &failure.benchmark), 6);
                return Some(format!("some benchmarks failed while {side} was collected: {names}"));
            }
            if self.needs_same_benchmarks && run.benchmarks.is_empty() {
                return Some(format!("--same-benchmarks needs runs that are split into benchmarks, and {side} is not"));
            }
        }
        if comparison.pairs().is_empty() {
            return Some("they have no benchmark in common".to_owned());
        }
        if comparison.caveats().iter().any(|caveat| caveat.kind == CaveatKind::Tier2) {
            let (side, _) = sides.into_iter().find(|(_, run)| run.runs_tier2())?;
            return Some(format!("tier 2 runs on one side only ({side}), so their hit rates measure different code"));
        }
        if comparison.values(&Metric::Instructions).contains(&Some(0.0)) {
            return Some("one side executed no instructions; were stats turned on?".to_owned());
        }
        None
    }
}

/// A benchmark that crashed leaves no dump, or one in which nothing was counted.
fn lone_benchmarks(comparison: &Comparison) -> Vec<Failure> {
    let mut instructions = std::collections::BTreeMap::<&str, [Option<f64>; 2]>::new();
    for (side, run) in [comparison.base, comparison.head].into_iter().enumerate() {
        for benchmark in &run.benchmarks {
            instructions.entry(&benchmark.name).or_default()[side] = Metric::Instructions.value(benchmark).as_f64();
        }
    }
    let mut failures = Vec::new();
    for (name, [base, head]) in instructions {
        let problem = match (base, head) {
            (_, None) => "it is missing from head",
            (None, _) => "it is missing from base",
            _ if base == head => continue,
            (_, Some(0.0)) => "it executed nothing in head",
            (Some(0.0), _) => "it executed nothing in base",
            _ => continue,
        };
        failures.push(Failure {
            benchmark: Some(name.to_owned()),
            metric: Metric::Instructions.to_string(),
            rule: None,
            base,
            head,
            message: Cell::phrase([
                Cell::name(name),
                Cell::text(format!(": {problem}, which trips --same-benchmarks.")),
            ]),
        });
    }
    failures
}

impl Thresholds {
    /// Each with its impact.
    fn collapses(self, comparison: &Comparison, pair: &Pair) -> Vec<(f64, Failure)> {
        let is_busy = |run: &Run, family: Family| {
            family.executions() as f64 >= self.executions * run.processes().unwrap_or(1) as f64
        };
        let instructions = pair.base.opcodes().total() as f64;
        // A head with fewer processes or loops must not pass just because it ran less.
        let mut shortfall = 1.0;
        if ran_less(comparison, pair) {
            shortfall = (instructions / pair.scaled(pair.head.opcodes().total() as f64)).max(1.0);
        }
        let mut collapses = Vec::new();
        for name in comparison.family_names() {
            let [base, head] = pair.runs().map(|run| comparison.family(run, name));
            let (Some(before), Some(after)) = (base.hit_rate(), head.hit_rate()) else { continue };
            let extra = pair.scaled(head.non_hits() as f64) * shortfall - base.non_hits() as f64;
            // The margin keeps a fall of exactly the threshold from failing by a rounding error.
            let fell = 100.0 * (before - after) > self.drop + 1e-9;
            let matters = 100.0 * extra >= self.impact * instructions;
            if !(fell && matters && is_busy(pair.base, base) && is_busy(pair.head, head)) {
                continue;
            }
            let [from, to, impact] = [before, after, extra / instructions].map(|share| Cell::percent(Some(share)));
            let problem = format!(
                ": the hit rate of {name} fell from {from} to {to}, with {} more non-hits ({impact} of its instructions).",
                Cell::rounded(extra)
            );
            let failure = Failure {
                benchmark: Some(pair.name.to_owned()),
                metric: Metric::HitRate(name.to_owned()).to_string(),
                rule: None,
                base: Some(before),
                head: Some(after),
                message: Cell::phrase([Cell::name(pair.name), Cell::text(problem)]),
            };
            collapses.push((extra / instructions, failure));
        }
        collapses
    }
}

fn ran_less(comparison: &Comparison, pair: &Pair) -> bool {
    let has_fewer_loops = match pair.loops {
        Loops::Same => false,
        Loops::Recorded(base, head) => head < base,
        Loops::Inferred(factor) => factor < 1.0,
    };
    has_fewer_loops || comparison.unscaled_processes().is_some_and(|(base, head)| head < base)
}

impl Verdict {
    /// Names the first `shown` failures, and counts the rest on one more line.
    pub fn lines(&self, shown: usize) -> Vec<Cell> {
        let mut lines: Vec<Cell> = self.failures.iter().take(shown).map(|failure| failure.message.clone()).collect();
        if let more @ 1.. = self.failures.len() - lines.len() {
            lines.push(Cell::text(format!("{}; --format json lists them all.", counted(more, "more failure"))));
        }
        lines
    }

    pub fn section(&self, shown: usize) -> Block {
        if self.passed {
            section("Check passed", "", vec![Block::Explanation("No hit rate collapsed, and no rule was tripped.")])
        } else {
            section("Check failed", "", vec![Block::List(self.lines(shown))])
        }
    }
}
