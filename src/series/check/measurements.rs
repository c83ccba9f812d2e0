//! Checks what perf, GHC and pyperf measured. These are noisy, so only a break from a stable history fails.

use super::Check;
use crate::document::Cell;
use crate::measurements::Direction;
use crate::measurements::pyperf;
use crate::run::TOTAL;
use crate::series::detect::CONFIRMING_RUNS;
use crate::series::events::change_cell;
use crate::series::{Track, events};
use crate::verdict::{Failure, MISSING, Remark};

pub const NO_HISTORY: &str = "Nothing could be checked: a measurement needs three earlier runs.";

/// pyperf need not run on the nights on which anything else does, nor the other way round.
pub fn is_of_pyperf(track: &Track) -> bool {
    track.quantity.is_some_and(|quantity| quantity.tool == pyperf::TOOL)
}

impl Check<'_> {
    pub(super) fn measurements(&mut self, at: usize) {
        let Self { series, gate, request, .. } = *self;
        let tracks = || series.tracks.iter().filter(|track| track.origin.is_none());
        let has_values = |step: usize, of_pyperf| {
            tracks().any(|track| is_of_pyperf(track) == of_pyperf && track.values[step].is_some())
        };
        let is_expected = [!series.steps[at].has_only_timings, has_values(at, true)];
        let previous = [false, true].map(|of_pyperf| (0..at).rfind(|&step| has_values(step, of_pyperf)));

        for track in tracks() {
            let (kind, variant) = (usize::from(is_of_pyperf(track)), &*track.benchmark);
            if !is_expected[kind]
                || gate.allowed.iter().any(|allowed| allowed.covers_measurement(variant, &track.metric))
            {
                continue;
            }
            let name = if variant.is_empty() { track.metric.clone() } else { format!("{} ({variant})", track.metric) };
            let (earlier, label) = (track.values[..at].iter().flatten().count(), series.steps[at].label());
            if track.values[at].is_none() {
                let was_there = previous[kind].is_some_and(|step| track.values[step].is_some());
                if was_there && !gate.allows(variant, MISSING, false) {
                    let advice = ". Measure it again under that name, or go on without it by --allow missing.";
                    self.findings.cannot_judge(
                        Remark::listing(format!("Measured before, but not at {label}: "), advice),
                        Some(&name),
                    );
                } else if earlier > 0 {
                    self.findings
                        .remark(Remark::listing(format!("Not checked, as not measured at {label}: "), "."), &name);
                }
                self.findings.if_nothing_is_checked(NO_HISTORY);
            } else if let Some(worse) = track.worse {
                if earlier >= CONFIRMING_RUNS {
                    self.measurement(track, worse, at);
                    continue;
                }
                let opening = format!("Not checked, as that takes {CONFIRMING_RUNS} runs before {label}: ");
                // A time fails only once later runs confirm it, so a young one has missed nothing yet.
                if track.is_timing() || gate.allows(variant, MISSING, false) {
                    self.findings.remark(Remark::listing(opening, "."), &name);
                    self.findings.if_nothing_is_checked(NO_HISTORY);
                } else {
                    self.findings
                        .cannot_judge(Remark::listing(opening, ". --allow missing goes on without them."), Some(&name));
                }
            } else if request.selection.metrics.is_empty() {
                self.findings
                    .remark(Remark::listing("Not checked, as neither more nor less is worse: ", "."), &track.metric);
                self.findings.if_nothing_is_checked("No metric has a worse side. Give one by --higher-is-worse.");
            } else {
                self.findings.lacks_direction(&track.metric);
            }
        }
    }

    fn measurement(&mut self, track: &Track, worse: Direction, at: usize) {
        self.findings.cover(track.metric.clone(), (!track.benchmark.is_empty()).then_some(&[&*track.benchmark]));
        if track.is_timing() {
            return;
        }
        let findings = events::detector(track, self.request.least_change()).examine(&track.values[..=at]);
        let newest = findings.shifts.last().filter(|shift| shift.at == at);
        if let Some(shift) = newest.filter(|shift| (shift.after > shift.before) == (worse == Direction::Higher)) {
            self.fail(failure(track, shift.before, shift.after), [shift.previous, at]);
        }
    }

    /// The slowdowns that a step from `first` on confirmed.
    pub(super) fn times(&mut self, first: usize) {
        let Self { series, gate, .. } = *self;
        let is_checked = |track: &Track| {
            !gate.allowed.iter().any(|allowed| allowed.covers_measurement(&track.benchmark, &track.metric))
        };
        for event in series.time_alarms(first, is_checked) {
            self.fail(failure(&series.tracks[event.track], event.before, event.after), event.steps);
        }
    }
}

fn failure(track: &Track, before: f64, after: f64) -> Failure {
    let benchmark = if track.benchmark.is_empty() { TOTAL } else { &track.benchmark };
    let problem = Cell::text(format!("{} {}", track.metric, change_cell(before, after, track.is_rate)));
    let impact = ((after - before) / before).abs();
    Failure {
        base: Some(before),
        head: Some(after),
        impact,
        ..Failure::new(Some(benchmark), &track.metric, &track.metric, problem)
    }
}
