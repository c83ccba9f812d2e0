//! What keeps a check from being made. Each cause goes into the findings, with the option that settles it.

use super::allowance::{COUNTING, MISSING};
use super::checks::{Check, Rule};
use super::findings::Remark;
use super::judge::{Judge, is_on_total, is_wrapper_for};
use super::outcome::Failure;
use crate::compare::{CaveatKind, Presence};
use crate::diagnostics::counted;
use crate::document::Cell;
use crate::metrics::Metric;
use crate::run::TOTAL;

impl Judge<'_> {
    pub(super) fn are_runs_sound(&mut self) -> bool {
        let mut are_sound = true;
        for (run, side) in self.matchup.runs().into_iter().zip(&self.matchup.labels) {
            if let skipped @ 1.. = run.skipped_dumps() {
                self.findings
                    .note(Cell::text(format!("Judged without {} of {side}.", counted(skipped, "damaged dump"))));
            }
            let cause = if run.is_damaged() {
                format!("Some counts are too low, as {side} was summed from damaged files. Collect it again.")
            } else if run.presence(None) == Presence::Idle {
                format!("There are no instructions in {side}; were stats turned on?")
            } else {
                continue;
            };
            self.findings.cannot_judge(Remark::plain(cause), None);
            are_sound = false;
        }
        are_sound
    }

    /// If not, says what that means for the verdict.
    pub(super) fn ran_on_both_sides(&mut self, name: &str, checks: &[Check]) -> bool {
        let mut presence = self.matchup.runs().map(|run| run.presence(Some(name)));
        if !self.matchup.has_benchmarks() {
            // A total holds whatever did not fail.
            presence = presence.map(|side| if side == Presence::Failed { side } else { Presence::Ran });
        }
        let Some(side) = presence.iter().rposition(|side| *side != Presence::Ran) else { return true };
        let label = &self.matchup.labels[side];
        let what = match presence[side] {
            Presence::Failed => format!("failed while {label} was collected"),
            Presence::Idle => format!("executed nothing in {label}"),
            _ => format!("is missing from {label}"),
        };
        let is_checked = |check: &Check| {
            let is_whole = is_on_total(check) || !self.matchup.has_benchmarks();
            is_whole || self.gate.is_on(check, Some(name)) && !is_wrapper_for(check, name)
        };
        if !presence.contains(&Presence::Ran) {
            self.findings.lacked_before_too(name);
        } else if self.gate.needs_same_benchmarks && presence[side] != Presence::Failed {
            let [base, head] = [0, 1].map(|side| self.matchup.own_value(side, &Metric::Instructions, Some(name)));
            let problem = Cell::text(format!("it {what}, which trips --same-benchmarks"));
            self.findings.failures.push(Failure {
                base,
                head,
                ..Failure::new(Some(name), "same-benchmarks", "instructions", problem)
            });
        } else if self.gate.allows(name, MISSING, false) || !checks.iter().any(is_checked) {
            self.findings.remark(Remark::listing(format!("Left out, as it {what}: "), "."), name);
        } else {
            let advice = ". Collect it again, or go on without it by --allow missing or --allow BENCHMARK:missing.";
            self.findings.cannot_judge(Remark::listing(format!("A benchmark {what}: "), advice), Some(name));
        }
        false
    }

    /// A default rule on what neither side counts has nothing to check.
    pub(super) fn has_counters(&mut self, check: &Check, ran: &[&str]) -> bool {
        let (metric, has) = (&check.metric, self.matchup.has_counters(&check.metric));
        let is_lacking = match (check.rule, metric) {
            (Rule::Default(_), Metric::GcVisits) if has == [false; 2] => return false,
            (Rule::Default(_), Metric::GcVisits) => has != [true; 2],
            (Rule::Default(_), Metric::HitRate(_)) => has == [true, false],
            _ => false,
        };
        if is_lacking
            && ran.iter().chain(ran.is_empty().then_some(&TOTAL)).any(|name| self.gate.is_on(check, Some(name)))
        {
            let side = &self.matchup.labels[usize::from(has[0])];
            let cause = format!("There are no counters for {metric} in {side}. --allow '{metric}' goes on without it.");
            self.findings.cannot_judge(Remark::plain(cause), None);
        }
        !is_lacking
    }

    /// For a metric that the user picked, and that no benchmark has on both sides.
    pub(super) fn lacks_value(&mut self, metric: &Metric) {
        self.findings.if_nothing_is_checked("None of the chosen metrics has a value on both sides.");
        if self.matchup.own_value(0, metric, None).is_some() {
            let head = &self.matchup.labels[1];
            let cause = format!("There is no value for {metric} in {head}. --allow '{metric}' goes on without it.");
            self.findings.cannot_judge(Remark::plain(cause), None);
        }
    }

    pub(super) fn has_other_loops(&self, names: &[&str]) -> bool {
        let mut loops =
            self.differences.iter().filter(|one| matches!(one.kind, CaveatKind::Loops | CaveatKind::Counting));
        loops.any(|difference| names.iter().any(|name| difference.affects(name, true)))
    }

    /// Whether the runs were made so differently that the metric would differ even for one build.
    pub(super) fn is_obstructed(&mut self, check: &Check, names: &[&str]) -> bool {
        let mut is_obstructed = false;
        for difference in &self.differences {
            let affected = names.iter().filter(|name| difference.affects(name, check.metric.grows_with_processes()));
            for name in affected.filter(|name| !self.gate.allows(name, COUNTING, false)) {
                let advice = match difference.kind {
                    CaveatKind::Loops | CaveatKind::OddProcess => {
                        "Rules on counts cannot be trusted then: collect both with the same loops (--loops-from), or \
                         check rates alone with --allow instructions,allocations,gc."
                    }
                    CaveatKind::Processes | CaveatKind::Damaged => {
                        "Rules on counts cannot be trusted then: use whole runs that are split into benchmarks, or check rates alone with \
                         --allow instructions,allocations,gc."
                    }
                    _ => "Count both alike, or judge them as they are with --allow counting.",
                };
                let cause = Cell::phrase([difference.message.clone(), Cell::text(" "), Cell::text(advice)]);
                self.findings.cannot_judge(Remark::Plain(cause), Some(name));
                is_obstructed = true;
            }
        }
        is_obstructed
    }
}
