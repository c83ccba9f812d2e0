//! Puts a pystats run through the gate against the run before it, and excuses what the history explains.

use super::Check;
use crate::analysis::functions::name_functions;
use crate::compare::{Comparison, Matchup, Presence};
use crate::diagnostics::Result;
use crate::document::Cell;
use crate::run::TOTAL;
use crate::series::columns::LinedUp;
use crate::series::detect::{Detector, Noise};
use crate::series::measure::below;
use crate::series::{DEFAULT_MIN_CHANGE, movers};
use crate::verdict::{Failure, Findings, Gate, MISSING, Remark, Scope};

impl Check<'_> {
    /// Checks the run of one variant at the step `at`.
    pub(super) fn runs(&mut self, variant: &str, lined_up: &LinedUp, at: usize) -> Result<()> {
        let (LinedUp { lineup, runs, .. }, step) = (lined_up, &self.series.steps[at]);
        let is_chosen = self.request.selection.variant_filter();
        let has_benchmark = |name: &str| is_chosen(name) || is_chosen(&below(variant, name));
        let is_wanted =
            if lineup.has_benchmarks() { lineup.benchmarks().any(has_benchmark) } else { is_chosen(variant) };
        if !is_wanted || runs.iter().all(|run| run.wanted.is_empty()) {
            return Ok(());
        }
        let before = runs.partition_point(|run| run.step < at);
        let Some(head) = (before..runs.len()).take_while(|&run| runs[run].step == at).last() else {
            let previous = (0..at).rfind(|&earlier| !self.series.steps[earlier].has_only_timings);
            let was_there = before.checked_sub(1).is_some_and(|last| Some(runs[last].step) == previous);
            let whose = if variant.is_empty() { String::new() } else { format!(" for {variant}") };
            let lack = format!("There are no counts{whose} at {}", step.label());
            if was_there && !step.has_only_timings && !self.gate.allows(variant, MISSING, false) {
                self.findings
                    .cannot_judge(Remark::plain(format!("{lack}. --allow missing goes on without them.")), None);
            } else {
                self.findings.note(Cell::text(format!("{lack}.")));
                self.findings.if_nothing_is_checked(super::measurements::NO_HISTORY);
            }
            return Ok(());
        };
        let ran = |run: usize, benchmark| {
            lineup.summary(run).presence(benchmark) == Presence::Ran && !lineup.summary(run).is_damaged()
        };
        let Some(base) = (0..before).rfind(|&run| ran(run, None)) else {
            let cause = format!("There is no sound run before {} to hold it against.", step.label());
            self.findings.cannot_judge(Remark::plain(cause), None);
            return Ok(());
        };

        // A benchmark that is back after some nights is held against the last run that had it.
        let mut returned = Vec::new();
        for name in lineup.benchmarks().filter(|name| has_benchmark(name) && !ran(base, Some(name))) {
            let Some(last) = (0..base).rfind(|&run| ran(run, Some(name))) else { continue };
            if ran(head, Some(name)) {
                returned.push((last, name));
            } else if lineup.summary(head).has_benchmarks() {
                self.findings.lacked_before_too(name);
            }
        }
        returned.sort_unstable();
        let is_in_base = |name: &str| has_benchmark(name) && returned.iter().all(|(_, other)| *other != name);
        self.pair(variant, lined_up, [base, head], Scope { has_benchmark: &is_in_base, has_total: true })?;
        for together in returned.chunk_by(|one, next| one.0 == next.0) {
            let has_benchmark = &|name: &str| together.iter().any(|(_, other)| *other == name);
            self.pair(variant, lined_up, [together[0].0, head], Scope { has_benchmark, has_total: false })?;
        }
        Ok(())
    }

    fn pair(&mut self, variant: &str, lined_up: &LinedUp, runs: [usize; 2], scope: Scope) -> Result<()> {
        let earlier_failures = self.findings.failures.len();
        let (matchup, wanted) = (self.matchup(lined_up, runs), runs.map(|run| &lined_up.runs[run].wanted));
        self.gate.judge(&matchup, wanted, scope, &mut self.findings)?;
        let mut failures = Vec::new();
        for failure in self.findings.failures.split_off(earlier_failures) {
            if let Some(excuse) = self.excuse(&failure, lined_up, runs)? {
                self.findings.remark(Remark::listing(excuse, "."), failure.benchmark.as_deref().unwrap_or(TOTAL));
            } else {
                failures.push(failure);
            }
        }
        self.add_functions(&mut failures, lined_up, runs);
        for mut failure in failures {
            if !variant.is_empty() {
                failure.benchmark = failure.benchmark.map(|name| below(variant, &name));
                failure.message = Cell::phrase([Cell::name(variant), Cell::text(": "), failure.message]);
            }
            self.fail(failure, runs.map(|run| lined_up.runs[run].step));
        }
        Ok(())
    }

    /// The verdict stands on the first reading. The second only adds names.
    fn add_functions(&self, failures: &mut [Failure], lined_up: &LinedUp, runs: [usize; 2]) {
        if failures.is_empty() || !lined_up.lineup.summary(runs[1]).has_functions {
            return;
        }
        let read =
            |run: usize| movers::read_again(lined_up, lined_up.runs[run].step, &Default::default(), self.options);
        if let [Some(base), Some(head)] = runs.map(read) {
            let comparison = Comparison::new(&base, &head);
            failures.iter_mut().for_each(|failure| name_functions(failure, &comparison));
        }
    }

    fn matchup<'a>(&self, lined_up: &'a LinedUp, runs: [usize; 2]) -> Matchup<'a> {
        let placed = runs.map(|run| &lined_up.runs[run]);
        let labels = placed.map(|run| self.series.steps[run.step].label());
        Matchup::new(&lined_up.lineup, runs, placed.map(|run| &run.readings), labels)
    }

    /// Why a failure against the run before is no regression, if the history shows that.
    fn excuse(&self, failure: &Failure, lined_up: &LinedUp, [base, head]: [usize; 2]) -> Result<Option<&'static str>> {
        let (Some(metric), Some(before), Some(after)) = (&failure.changed, failure.base, failure.head) else {
            return Ok(None);
        };
        let size = (after - before).abs() / if metric.is_rate() { 1.0 } else { before.abs() };
        if self.request.min_change.is_some_and(|least| 100.0 * size < least) {
            return Ok(Some("Less than --min-change, and so no failure, is a change in: "));
        }
        let is_split = lined_up.lineup.summary(head).has_benchmarks() && lined_up.lineup.summary(base).has_benchmarks();
        let benchmark = failure.benchmark.as_deref().filter(|_| is_split);
        let first = (1..=base).rfind(|&run| lined_up.breaks_at(run, metric, benchmark, |_| true)).unwrap_or(0);
        let is_history = |run| (first..=base).contains(&run) || run == head;
        let line: Vec<_> =
            (0..=head).map(|run| is_history(run).then(|| lined_up.value(run, metric, benchmark))?).collect();

        let least_change = (DEFAULT_MIN_CHANGE / 100.0).min(size / 2.0);
        let detector = Detector { is_rate: metric.is_rate(), least_change, repeats: Noise::default() };
        let is_news = match detector.last_before_newest(&line, after > before) {
            Some(run) => {
                run == base
                    || self.fails(
                        &self.gate.following(std::slice::from_ref(failure)),
                        failure,
                        lined_up,
                        [run, head],
                    )?
            }
            None => false,
        };
        Ok((!is_news)
            .then_some("No failure, as it is a return to an earlier level or within the usual back and forth: "))
    }

    fn fails(&self, gate: &Gate, failure: &Failure, lined_up: &LinedUp, runs: [usize; 2]) -> Result<bool> {
        let has_benchmark = &|name: &str| failure.benchmark.as_deref().is_none_or(|own| own == name);
        let (scope, mut findings) =
            (Scope { has_benchmark, has_total: failure.benchmark.is_none() }, Findings::default());
        gate.judge(&self.matchup(lined_up, runs), runs.map(|run| &lined_up.runs[run].wanted), scope, &mut findings)?;
        Ok(findings.failures.iter().any(|again| again.rule == failure.rule))
    }
}
