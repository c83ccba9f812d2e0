//! Finds the lasting changes in the times of a suite. `docs/timings.md` explains the method.
//!
//! It goes through the runs in order, and never revises a finding. So a change is confirmed at one run, whichever
//! runs follow, and a nightly check reports it once.

use std::ops::Range;

use super::slow_nights::{self, LEAST_BENCHMARKS, Row, SlowNights, timed_runs};
use crate::number::median;

/// How many runs in a row confirm a change, and how many it takes if they are doubtful: disturbed, or of a benchmark
/// that has strayed that way before.
const CONFIRMING_RUNS: [usize; 2] = [3, 6];
const STRAYS: usize = 2;
/// How many earlier runs show a benchmark's noise, and how many of them its recent level.
const MEMORY: usize = 40;
const RECENT: usize = 8;
/// Each run of a new level lies this many standard deviations from the old one.
const DEVIATIONS: f64 = 4.0;
/// Where a run's processes disagree this many times more than usual, something else may have run on the machine.
/// The change must then be as many times clearer.
const DISTURBED: f64 = 3.0;
/// The least change of one benchmark, and of most at once. Another build of the same code moves one by a few percent.
const LEAST_CHANGE: f64 = 0.05;
const LEAST_SHARED_CHANGE: f64 = 0.02;
/// The median of the absolute values of normal noise, in standard deviations.
const MEDIAN_DEVIATION: f64 = 0.6745;

pub struct Change {
    /// The position of the benchmark's row. `None` for a change that most benchmarks share.
    pub row: Option<usize>,
    /// The last runs at the old level, and those that showed the new one.
    pub old: Vec<usize>,
    pub new: Vec<usize>,
    pub is_confirmed: bool,
}

/// `least_change` is a fraction, and counts where it is above the least for times.
pub fn find(rows: &[Row], least_change: f64) -> (Vec<Change>, Vec<SlowNights>) {
    let (timed, slow_nights) = (timed_runs(rows), slow_nights::find(rows));
    let mut suite =
        Suite { rows, levels: vec![Vec::new(); rows.len()], earlier: vec![Vec::new(); rows.len()], least_change };
    let mut changes = Vec::new();
    for &run in &timed {
        // Only the next run shows that a night was slow, so until then it counts like any other.
        slow_nights.iter().filter(|slow| slow.runs.end == run).for_each(|slow| suite.forget(&slow.runs));
        suite.add(run);
        changes.extend(suite.take_changes(run, &CONFIRMING_RUNS));
    }
    if let Some(&newest) = timed.last() {
        changes.extend(suite.take_changes(newest, &[2, 1]));
    }
    (changes, slow_nights)
}

struct Suite<'a> {
    rows: &'a [Row],
    /// For each row, its latest runs since it last changed, and its latest runs of all. Slow nights are in neither.
    levels: Vec<Vec<usize>>,
    earlier: Vec<Vec<usize>>,
    least_change: f64,
}

/// How the newest runs of one row lie against the level before them.
struct Move {
    size: f64,
    /// Whether all of them lie on one side, beyond the noise.
    is_clear: bool,
    /// Whether that is enough to report by itself.
    is_change: bool,
    old: Vec<usize>,
    new: Vec<usize>,
}

impl Suite<'_> {
    fn add(&mut self, run: usize) {
        for row in (0..self.rows.len()).filter(|&row| self.rows[row][run].is_some()) {
            for runs in [&mut self.levels[row], &mut self.earlier[row]] {
                runs.push(run);
                runs.drain(..runs.len().saturating_sub(MEMORY));
            }
        }
    }

    fn forget(&mut self, slow: &Range<usize>) {
        self.levels.iter_mut().chain(&mut self.earlier).for_each(|runs| runs.retain(|run| !slow.contains(run)));
    }

    fn heights(&self, row: usize, runs: &[usize]) -> Vec<f64> {
        runs.iter().filter_map(|&run| Some(self.rows[row][run]?.height)).collect()
    }

    /// The changes that the newest runs show, up to `run`. Each row takes the first of `windows` that shows one.
    fn take_changes(&mut self, run: usize, windows: &[usize]) -> Vec<Change> {
        let is_confirmed = windows[0] >= CONFIRMING_RUNS[0];
        let timed = || (0..self.rows.len()).filter(|&row| self.rows[row][run].is_some());
        let moves_in = |window| Vec::from_iter(timed().filter_map(|row| Some((row, self.newest_move(row, window)?))));
        let mut moves: Vec<Vec<(usize, Move)>> = windows.iter().map(|&window| moves_in(window)).collect();

        let mut changes = Vec::new();
        let shared = moves.iter().enumerate().find_map(|(at, moves)| Some((at, self.shared(moves)?)));
        if let Some((at, (typical, spread))) = shared {
            let moves = moves.swap_remove(at);
            let mut alike: Vec<&Move> =
                moves.iter().map(|(_, one)| one).filter(|one| one.is_clear && one.size * typical > 0.0).collect();
            alike.sort_by_key(|one| one.new[0]);
            let Move { old, new, .. } = alike[alike.len() / 2];
            changes.push(Change { row: None, old: old.clone(), new: new.clone(), is_confirmed });
            let stands_out = |one: &Move| (one.size - typical).abs() > LEAST_CHANGE.max(DEVIATIONS * spread);
            let first = new[0];
            self.levels.iter_mut().for_each(|runs| runs.retain(|run| *run >= first));
            let own = moves.into_iter().filter(|(_, one)| is_confirmed && one.is_change && stands_out(one));
            changes.extend(own.map(|(row, Move { old, new, .. })| Change { row: Some(row), old, new, is_confirmed }));
            return changes;
        }
        for (row, Move { old, new, .. }) in moves.into_iter().flatten().filter(|(_, one)| one.is_change) {
            if changes.iter().all(|change: &Change| change.row != Some(row)) {
                self.levels[row].clone_from(&new);
                changes.push(Change { row: Some(row), old, new, is_confirmed });
            }
        }
        changes
    }

    /// If most benchmarks moved one way: their typical move, and the standard deviation around it.
    fn shared(&self, moves: &[(usize, Move)]) -> Option<(f64, f64)> {
        let sizes = || moves.iter().map(|(_, one)| one.size);
        let typical = (moves.len() >= LEAST_BENCHMARKS).then(|| median(sizes()))?;
        let alike = moves.iter().filter(|(_, one)| one.is_clear && one.size * typical > 0.0).count();
        let is_large = typical.exp_m1().abs() >= LEAST_SHARED_CHANGE.max(self.least_change);
        let is_shared = is_large && alike >= LEAST_BENCHMARKS && 2 * alike > moves.len();
        is_shared.then(|| (typical, median(sizes().map(|size| (size - typical).abs())) / MEDIAN_DEVIATION))
    }

    /// `None` unless at least two runs at one level come before the newest `window`.
    fn newest_move(&self, row: usize, window: usize) -> Option<Move> {
        let runs = &self.levels[row];
        let mut first = runs.len().checked_sub(window).filter(|first| *first >= 2)?;
        let heights = self.heights(row, runs);
        let (old, new) = heights.split_at(first);
        let to = median(new.iter().copied());
        // A few bad nights can move the recent level, and a slow drift the long one. A change stands out from both.
        let sizes = [last(old, RECENT), old].map(|level| to - median(level.iter().copied()));
        let size = if sizes[0].abs() < sizes[1].abs() { sizes[0] } else { sizes[1] };
        // How far a height lies along the way from the old level to the new one.
        let share = |height: &f64| 1.0 - (to - height) / size;

        while first > 2 && share(&heights[first - 1]) > 0.5 {
            first -= 1;
        }
        let strays = heights[..first].iter().filter(|height| share(height) > 0.5).count();
        let nearest = new.iter().map(share).fold(f64::MAX, f64::min);
        let is_level =
            nearest > 0.6 && new.iter().all(|height| share(height) < 2.0) && share(&heights[first - 1]) <= 0.5;
        let deviations = if is_level { nearest * size.abs() / self.noise(row, window) } else { 0.0 };
        // What is reported is the step from the last few runs.
        let reported = to - median(last(&heights[..first], CONFIRMING_RUNS[0]).iter().copied());
        let matters = |size: f64| size.abs() >= LEAST_CHANGE.ln_1p() && size.exp_m1().abs() >= self.least_change;
        let is_large = matters(size) && matters(reported);
        let is_disturbed = self.error(row, last(runs, window)) > DISTURBED * self.error(row, &runs[..first]);
        let is_doubtful = strays >= if window < CONFIRMING_RUNS[0] { 1 } else { STRAYS }
            || is_disturbed && deviations < DISTURBED * DEVIATIONS;
        Some(Move {
            size,
            is_clear: deviations > 1.0,
            is_change: is_large && deviations > DEVIATIONS && (!is_doubtful || window == CONFIRMING_RUNS[1]),
            old: last(&runs[..first], CONFIRMING_RUNS[0]).to_vec(),
            new: runs[first..].to_vec(),
        })
    }

    /// From the differences between earlier runs, but no less than the newest `window` runs' own standard error.
    fn noise(&self, row: usize, window: usize) -> f64 {
        let (before, newest) = self.earlier[row].split_at(self.earlier[row].len() - window);
        let heights = self.heights(row, before);
        let difference = median(heights.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
        // A difference holds the noise of two runs.
        (difference / MEDIAN_DEVIATION / std::f64::consts::SQRT_2).max(self.error(row, newest))
    }

    fn error(&self, row: usize, runs: &[usize]) -> f64 {
        median(runs.iter().filter_map(|&run| Some(self.rows[row][run]?.error)))
    }
}

fn last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}
