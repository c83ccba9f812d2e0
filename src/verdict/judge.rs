//! Applies a gate's checks to two runs.

use indexmap::IndexSet;

use super::checks::{Check, Rule, Work};
use super::findings::{Findings, Remark};
use super::gate::{Gate, Wanted};
use super::outcome::Failure;
use crate::compare::contribution::{contributions, leading};
use crate::compare::{Difference, Matchup};
use crate::diagnostics::{Error, Result};
use crate::document::Cell;
use crate::metrics::Metric;
use crate::run::TOTAL;

/// These run Python in a child process, so their counts are those of pyperf's own wrapper.
const WRAPPERS: [&str; 3] = ["2to3", "python_startup", "python_startup_no_site"];

/// The part of two runs to judge.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub has_benchmark: &'a dyn Fn(&str) -> bool,
    pub has_total: bool,
}

impl Scope<'_> {
    pub const ALL: Scope<'static> = Scope { has_benchmark: &|_| true, has_total: true };
}

pub(super) struct Judge<'a> {
    pub gate: &'a Gate,
    pub matchup: &'a Matchup<'a>,
    pub differences: Vec<Difference>,
    pub findings: &'a mut Findings,
}

impl Gate {
    /// Adds to `findings`. `wanted` is what [`Gate::wanted`] gave for base and for head.
    pub fn judge(&self, matchup: &Matchup, wanted: [&Wanted; 2], scope: Scope, findings: &mut Findings) -> Result<()> {
        let mut checks = self.checks(matchup, wanted, findings)?;
        checks.retain(|check| scope.has_total || !is_on_total(check));
        if let Some(side) = matchup.runs().iter().position(|run| self.needs_same_benchmarks && !run.has_benchmarks()) {
            let side = &matchup.labels[side];
            return Err(Error::new(format!(
                "--same-benchmarks needs runs that are split into benchmarks, and {side} is not"
            )));
        }
        let mut judge = Judge { gate: self, matchup, differences: matchup.differences(), findings };
        if !judge.are_runs_sound() {
            return Ok(());
        }
        let names = matchup.benchmarks().into_iter().filter(|name| (scope.has_benchmark)(name));
        let ran: Vec<&str> = names.filter(|name| judge.ran_on_both_sides(name, &checks)).collect();
        if matchup.has_benchmarks() && ran.is_empty() {
            judge.findings.if_nothing_is_checked("The runs have no benchmark in common that ran on both sides.");
            return Ok(());
        }

        let mut with_values = IndexSet::new();
        for check in &checks {
            if !judge.has_counters(check, &ran) {
                continue;
            }
            let has_value = if !matchup.has_benchmarks() {
                judge.apply(check, (!is_on_total(check)).then_some(TOTAL), None)
            } else if is_on_total(check) {
                judge.apply(check, None, Some(&ran))
            } else {
                ran.iter().fold(false, |has_value, name| judge.apply(check, Some(name), Some(&[name])) | has_value)
            };
            if !has_value && matches!(check.rule, Rule::Worsening(..)) {
                judge.lacks_value(&check.metric);
            }
            with_values.extend(has_value.then(|| check.rule_name()));
        }
        match self.limits.iter().find(|limit| scope.has_total && !with_values.contains(&limit.to_string())) {
            Some(limit) => Err(limit.error("it matches nothing that has a value on both sides")),
            None => Ok(()),
        }
    }
}

pub(super) fn is_on_total(check: &Check) -> bool {
    matches!(check.rule, Rule::Limit(limit) if !limit.is_for_each)
}

pub(super) fn is_wrapper_for(check: &Check, benchmark: &str) -> bool {
    matches!(check.rule, Rule::Default(_)) && WRAPPERS.contains(&benchmark)
}

impl Judge<'_> {
    /// Checks one benchmark, or else the total. `over` are the benchmarks to add up, if the runs have any.
    /// Returns false if the metric has no value there.
    fn apply(&mut self, check: &Check, benchmark: Option<&str>, over: Option<&[&str]>) -> bool {
        if !self.gate.is_on(check, benchmark) {
            return true;
        }
        if let Some(name) = benchmark.filter(|name| is_wrapper_for(check, name)) {
            let opening = "Left out of the default rules, as only pyperf's wrapper is counted in: ";
            self.findings.remark(Remark::listing(opening, "."), name);
            self.findings
                .if_nothing_is_checked("No benchmark is left for the default rules. --fail-on-each checks any.");
            return true;
        }
        let (metric, names) = (&check.metric, over.unwrap_or(&[TOTAL]));
        let only = benchmark.filter(|_| over.is_some());
        if let Rule::Limit(limit) = check.rule
            && !limit.is_about_change(metric)
        {
            let Some(head) = self.matchup.own_value(1, metric, only) else { return false };
            self.findings.cover(check.rule_name(), over);
            if limit.is_tripped(metric, None, head) {
                let problem = format!("{metric} is {}, which trips the rule '{limit}'", metric.cell(Some(head)));
                let amount = |name: &str| {
                    self.matchup.own_value(1, metric, Some(name)).filter(|_| metric.grows_with_processes())
                };
                let behind = if benchmark.is_none() { amounts(over, amount) } else { Vec::new() };
                let failure = Failure::new(benchmark, &check.rule_name(), &metric.to_string(), Cell::text(problem));
                let base = self.matchup.own_value(0, metric, only);
                self.findings.failures.push(with_benchmarks(Failure { base, head: Some(head), ..failure }, behind));
            }
            return true;
        }
        if self.is_obstructed(check, names) {
            return true;
        }

        let (Some(change), Some(instructions)) =
            (self.matchup.change(metric, over), self.matchup.change(&Metric::Instructions, over))
        else {
            return false;
        };
        self.findings.cover(check.rule_name(), over);
        // A head with fewer processes or loops must not pass just because it ran less.
        let is_uneven =
            self.differences.iter().any(|difference| names.iter().any(|name| difference.affects(name, true)));
        let correction = if is_uneven && metric.is_rate() { instructions.base / instructions.head } else { 1.0 };
        let work = Work { instructions: instructions.base, processes: self.matchup.processes(only), correction };
        let Some(breach) = check.breach(&change, work, self.gate.thresholds) else { return true };
        if !change.is_beyond_spread {
            let opening =
                format!("Inside the spread between repeats, and so no failure, is the change of {metric} in: ");
            self.findings.remark(Remark::listing(opening, "."), benchmark.unwrap_or(TOTAL));
            return true;
        }
        if check.may_be_warm_up(&change, work, self.gate.thresholds) && self.has_other_loops(names) {
            let opening = format!("With fewer loops, warm-up alone may explain the fall of {metric} in: ");
            let advice = format!(". Collect both with the same loops (--loops-from), or --allow '{metric}'.");
            self.findings.cannot_judge(Remark::listing(opening, advice), Some(benchmark.unwrap_or(TOTAL)));
            return true;
        }
        let behind =
            if benchmark.is_none() { amounts(over, |name| self.part_in_change(metric, name)) } else { Vec::new() };
        let failure = Failure::new(benchmark, &check.rule_name(), &metric.to_string(), Cell::text(breach.problem));
        let failure = Failure {
            base: Some(change.base),
            head: Some(change.head),
            impact: breach.impact,
            changed: Some(metric.clone()),
            ..failure
        };
        self.findings.failures.push(with_benchmarks(failure, behind));
        true
    }

    /// For a count its own change, for a rate that times the whole, and for a ratio that times the instructions.
    fn part_in_change(&self, metric: &Metric, name: &str) -> Option<f64> {
        let change = self.matchup.change(metric, Some(&[name]))?;
        let weight = match metric {
            _ if metric.grows_with_processes() => 1.0,
            Metric::Formula(_) => self.matchup.change(&Metric::Instructions, Some(&[name]))?.head,
            _ => change.counts[1][1],
        };
        Some((change.head - change.base) * weight)
    }
}

fn amounts<'a>(benchmarks: Option<&[&'a str]>, amount: impl Fn(&str) -> Option<f64>) -> Vec<(&'a str, f64)> {
    benchmarks.into_iter().flatten().filter_map(|name| Some((*name, amount(name)?))).collect()
}

/// Names the benchmarks behind a failure on a total.
fn with_benchmarks(mut failure: Failure, amounts: Vec<(&str, f64)>) -> Failure {
    failure.benchmarks = contributions(amounts);
    if !failure.benchmarks.is_empty() {
        let behind = [failure.message, Cell::text(" It comes from "), leading(&failure.benchmarks), Cell::text(".")];
        failure.message = Cell::phrase(behind);
    }
    failure
}
