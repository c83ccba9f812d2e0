//! `--check`: the verdict on the newest run, or on every run after a given one.

mod measurements;
mod runs;

use std::ops::Range;

use indexmap::IndexMap;

use super::columns::LinedUp;
use super::measure::Measured;
use super::{Request, Series, steps};
use crate::diagnostics::Result;
use crate::document::Cell;
use crate::ingest::ReadOptions;
use crate::metrics::Metric;
use crate::verdict::{Allowance, Failure, Findings, Gate, Remark, Verdict};

struct Check<'a> {
    series: &'a Series,
    request: &'a Request<'a>,
    gate: &'a Gate,
    options: &'a ReadOptions,
    findings: Findings,
}

pub fn verdict(
    series: &Series,
    request: &Request,
    gate: &Gate,
    variants: &IndexMap<&str, LinedUp>,
    measured: &[Measured],
    options: &ReadOptions,
) -> Result<Verdict> {
    let mut check = Check { series, request, gate, options, findings: Findings::default() };
    check.refuse_unknown_allowances(variants)?;
    let checked = check.steps()?;
    let wants_counts = variants.values().flat_map(|lined_up| &lined_up.runs).any(|run| !run.wanted.is_empty());
    for at in checked.clone() {
        let step = &series.steps[at];
        // Timings beside a run do not make up for its counts.
        let has_run = variants.values().any(|lined_up| lined_up.runs.iter().any(|run| run.step == at));
        let has_samples =
            series.tracks.iter().any(|track| !measurements::is_of_pyperf(track) && track.values[at].is_some());
        if !step.has_only_timings && !has_run && !has_samples && (wants_counts || measured[at].is_gap()) {
            let what = if measured[at].is_damaged { "is damaged" } else { "recorded nothing" };
            let cause = format!("The run {} {what}. Collect it again, or remove it from the series.", step.label());
            check.findings.cannot_judge(Remark::plain(cause), None);
            continue;
        }
        for (variant, lined_up) in variants {
            check.runs(variant, lined_up, at)?;
        }
        check.measurements(at);
    }
    if checked.is_empty() {
        check.findings.note(Cell::text("There is no run after the one that --since names."));
    } else {
        check.times(checked.start);
    }
    Ok(check.findings.into_verdict())
}

impl Check<'_> {
    fn steps(&self) -> Result<Range<usize>> {
        let all = &self.series.steps;
        let after = |wanted| steps::find_step("--since", wanted, all).map(|at| at + 1);
        Ok(self.request.since.map_or(Ok(all.len().saturating_sub(1)), after)?..all.len())
    }

    fn refuse_unknown_allowances(&mut self, variants: &IndexMap<&str, LinedUp>) -> Result<()> {
        let newest = variants.values().filter_map(|lined_up| lined_up.runs.last());
        let metrics: Vec<Metric> = newest.flat_map(|run| run.wanted.metrics.iter().cloned()).collect();
        let tracks = &self.series.tracks;
        let measurements = || tracks.iter().filter(|track| track.origin.is_none());
        let is_for_measurements = |allowance: &Allowance| {
            measurements().any(|track| allowance.covers_measurement(&track.benchmark, &track.metric))
        };
        self.gate.refuse_unknown_allowances(&metrics, is_for_measurements)?;
        let benchmarks = variants.values().flat_map(|lined_up| lined_up.lineup.benchmarks());
        let names: Vec<&str> = benchmarks.chain(measurements().map(|track| &*track.benchmark)).collect();
        self.gate.note_idle_allowances(&names, is_for_measurements, &mut self.findings);
        Ok(())
    }

    /// Adds a failure that arose between two steps.
    fn fail(&mut self, mut failure: Failure, steps: [usize; 2]) {
        let range = steps.map(|at| self.series.steps[at].label()).join("..");
        failure.message = Cell::phrase([Cell::text(format!("In {range}, ")), failure.message]);
        self.findings.failures.push(Failure { commits: Some(range), ..failure });
    }
}
