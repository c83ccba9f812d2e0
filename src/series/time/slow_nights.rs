//! Finds the nights on which the machine was slow: many benchmarks took longer, and were as fast as ever soon after.

use std::ops::Range;

use crate::number::median;

/// On a slow night, at least a quarter of the benchmarks take this much longer than both before and after.
const SLOW: f64 = 0.1;
/// Fewer benchmarks than this say nothing of the suite or of the machine.
pub const LEAST_BENCHMARKS: usize = 3;
/// How many earlier runs show a benchmark's usual time.
pub const RUNS_BEFORE: usize = 3;

/// One benchmark in one run: the logarithm of its mean time, and the standard error of that.
#[derive(Clone, Copy)]
pub struct Time {
    pub height: f64,
    pub error: f64,
}

/// A time or a gap for each run.
pub type Row = Vec<Option<Time>>;

/// One or two runs in a row.
pub struct SlowNights {
    /// Up to the run that showed that the times came back.
    pub runs: Range<usize>,
    /// The rows that were slow, each with how many times as long it took at worst.
    pub factors: Vec<(usize, f64)>,
}

/// The runs in which anything was timed.
pub fn timed_runs(rows: &[Row]) -> Vec<usize> {
    (0..rows.first().map_or(0, Vec::len)).filter(|&run| rows.iter().any(|row| row[run].is_some())).collect()
}

pub fn find(rows: &[Row]) -> Vec<SlowNights> {
    let (mut usual, mut found) = (Vec::new(), Vec::new());
    for next in timed_runs(rows) {
        for nights in [2, 1] {
            let (before, during) = usual.split_at(usual.len().saturating_sub(nights));
            let is_free = |first: &usize| found.last().is_none_or(|last: &SlowNights| last.runs.end <= *first);
            let before = &before[before.len().saturating_sub(RUNS_BEFORE)..];
            if let Some(&first) = during.first().filter(|first| is_free(first))
                && let Some(factors) = factors(rows, before, during, next)
            {
                found.push(SlowNights { runs: first..next, factors });
                usual.truncate(usual.len() - during.len());
                break;
            }
        }
        usual.push(next);
    }
    found
}

fn factors(rows: &[Row], before: &[usize], during: &[usize], next: usize) -> Option<Vec<(usize, f64)>> {
    let (mut factors, mut compared) = (Vec::new(), 0);
    for (at, row) in rows.iter().enumerate() {
        let heights = |runs: &[usize]| Vec::from_iter(runs.iter().filter_map(|&run| Some(row[run]?.height)));
        let (before, slow) = (heights(before), heights(during));
        let (Some(&previous), Some(next), true) = (before.last(), row[next], slow.len() == during.len()) else {
            continue;
        };
        compared += 1;
        let usual = previous.max(median(before));
        let is_slow =
            |height: &f64| height - usual.max(next.height) > SLOW.ln_1p() && next.height < usual.midpoint(*height);
        if slow.iter().all(is_slow) {
            factors.push((at, (slow.into_iter().fold(f64::MIN, f64::max) - usual).exp()));
        }
    }
    (factors.len() >= LEAST_BENCHMARKS && 4 * factors.len() >= compared).then_some(factors)
}
