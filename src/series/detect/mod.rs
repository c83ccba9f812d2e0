//! Tells the lasting changes of one line of numbers from its noise. `docs/history.md` explains the method.

mod excursions;
mod levels;
mod noise;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::number::median;
pub use noise::Noise;

/// A level has lasted once this many runs have had it.
pub const CONFIRMING_RUNS: usize = 3;
/// For this many runs, going back and forth casts doubt on a line.
const MEMORY: usize = 40;
/// A change of this many deviations is stated from the two runs around it, as their noise hardly matters.
const SHARP: f64 = 20.0;
/// A value that lies this many deviations beyond all recent ones is on new ground.
const BEYOND: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Detector {
    /// A rate moves by points, and anything else by a share of its size.
    pub is_rate: bool,
    /// The least change worth reporting, as a fraction.
    pub least_change: f64,
    /// The standard error of a run's mean, as a share of it, where runs have repeats.
    pub repeats: Noise,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub shifts: Vec<Shift>,
    /// The start of each blip, with its last run and the first run that is back.
    pub blips: Vec<(Shift, [usize; 2])>,
    /// How often the line jumped back and forth. Any such jump makes it unstable.
    pub flips: usize,
}

#[derive(Debug, PartialEq)]
pub struct Shift {
    /// The last run at the old level, and the first at the new one.
    pub previous: usize,
    pub at: usize,
    pub before: f64,
    pub after: f64,
    pub confirmed: bool,
}

impl Detector {
    /// `line` has a value or a gap for each run.
    pub fn examine(&self, line: &[Option<f64>]) -> Findings {
        let (runs, values): (Vec<usize>, Vec<f64>) =
            line.iter().enumerate().filter_map(|(run, value)| Some((run, (*value)?))).unzip();
        let (least, greatest) = extremes(&values);
        if values.is_empty() || !self.matters(least, greatest) {
            return Findings::default();
        }
        let heights = self.heights(&values);
        let noise = Noise::between_jumps(&heights, self.least_change).with_repeats(self.repeats);
        let flips = excursions::flips(&heights, noise.threshold(heights.len()).max(self.least_change));
        let steady = excursions::without_blips(&self.smoothed(&heights), self.resolution());

        let mut shifts = self.shifts(&values, &heights, &steady, &flips);
        let mut blips = self.blips(&values, &steady, &flips);
        for shift in shifts.iter_mut().chain(blips.iter_mut().map(|(shift, _)| shift)) {
            (shift.previous, shift.at) = (runs[shift.previous], runs[shift.at]);
        }
        blips.iter_mut().for_each(|(_, end)| *end = end.map(|at| runs[at]));
        Findings { shifts, blips, flips: flips.len() }
    }

    /// The run to hold the newest against, if the newest is news: the last run of the level that it left.
    ///
    /// A line that is unstable or short shows no levels. The newest is then news if it lies beyond all recent runs,
    /// and is held against the nearest of them. `rose` is the way in which it moved.
    pub fn last_before_newest(&self, line: &[Option<f64>], rose: bool) -> Option<usize> {
        let shifts = self.examine(line).shifts;
        if let Some(shift) = shifts.last().filter(|shift| shift.at + 1 == line.len()) {
            return Some(shift.previous);
        }
        let level_began = shifts.iter().rfind(|shift| shift.confirmed).map_or(0, |shift| shift.at);
        let (runs, values): (Vec<usize>, Vec<f64>) =
            line.iter().enumerate().skip(level_began).filter_map(|(run, value)| Some((run, (*value)?))).unzip();
        let heights: Vec<f64> =
            self.heights(&values).into_iter().map(|height| if rose { height } else { -height }).collect();
        let (newest, earlier) = heights.split_last()?;
        let recent = earlier.len().saturating_sub(MEMORY)..earlier.len();
        let nearest = recent.max_by(|one, other| earlier[*one].total_cmp(&earlier[*other]))?;
        // So few differences may all be steps.
        let noise = if earlier.len() > CONFIRMING_RUNS {
            Noise::between_jumps(earlier, self.least_change).deviation
        } else {
            0.0
        };
        (newest - earlier[nearest] > BEYOND * noise).then_some(runs[nearest])
    }

    /// What lies between the `steady` values, unless the line goes back and forth anyway.
    fn blips(&self, values: &[f64], steady: &[usize], flips: &[usize]) -> Vec<(Shift, [usize; 2])> {
        let blips = steady.windows(2).filter(|around| around[1] > around[0] + 1).filter_map(|around| {
            let (previous, at, back) = (around[0], around[0] + 1, around[1]);
            let (before, after) = (values[previous], values[at]);
            let is_news = self.matters(before, after) && flips.iter().all(|flip| flip.abs_diff(at) >= MEMORY);
            is_news.then_some((Shift { previous, at, before, after, confirmed: false }, [back - 1, back]))
        });
        blips.collect()
    }

    /// The changes of level among the `steady` values, by their positions in `values`.
    fn shifts(&self, values: &[f64], heights: &[f64], steady: &[usize], flips: &[usize]) -> Vec<Shift> {
        let steady_heights: Vec<f64> = steady.iter().map(|&at| heights[at]).collect();
        let noise = self.noise(&steady_heights);
        let stretches = self.stretches(&steady_heights, noise);
        let level = |of: &[f64], stretch: &Range<usize>| median(steady[stretch.clone()].iter().map(|&at| of[at]));
        let has_blips = steady.len() < values.len();
        let is_noisy = noise.threshold(steady.len()) > self.least_change && self.repeats.degrees_of_freedom == 0;

        let mut shifts = Vec::new();
        for (index, pair) in stretches.windows(2).enumerate() {
            let (old, new) = (&pair[0], &pair[1]);
            let (previous, at) = (steady[old.end - 1], steady[new.start]);
            let (from, to) = (level(heights, old), level(heights, new));
            let confirmed = steady.len() - new.start >= CONFIRMING_RUNS;

            let next = stretches.get(index + 2).filter(|_| new.len() < CONFIRMING_RUNS);
            let is_soon_undone = next.is_some_and(|next| (level(heights, next) - from) / (to - from) < 0.5);
            // No earlier run can show that the first ones were a blip, so they count only on a quiet line.
            let may_end_a_blip = (has_blips && old.end < CONFIRMING_RUNS) || (is_noisy && old.end == 1);
            let is_unstable = flips.iter().any(|flip| flip.abs_diff(at) < MEMORY);
            let may_be_a_flip = is_unstable && !(confirmed && is_one_way(heights, previous, at, from, to));
            if is_soon_undone || may_end_a_blip || may_be_a_flip {
                continue;
            }

            let is_sharp = !is_unstable && (to - from).abs() >= SHARP * noise.deviation;
            let (before, after) =
                if is_sharp { (values[previous], values[at]) } else { (level(values, old), level(values, new)) };
            if self.matters(before, after) {
                shifts.push(Shift { previous, at, before, after, confirmed });
            }
        }
        shifts
    }

    fn stretches(&self, heights: &[f64], noise: Noise) -> Vec<Range<usize>> {
        levels::fit(heights, noise.threshold(heights.len()).max(self.resolution()).powi(2))
    }

    /// Each height replaced by the level of its stretch.
    fn smoothed(&self, heights: &[f64]) -> Vec<f64> {
        let mut smoothed = heights.to_vec();
        for stretch in self.stretches(heights, self.noise(heights)) {
            smoothed[stretch.clone()].fill(median(heights[stretch].iter().copied()));
        }
        smoothed
    }

    /// The values on a scale where 0.01 is one percent, or one point of a rate.
    fn heights(&self, values: &[f64]) -> Vec<f64> {
        let (least, greatest) = extremes(values);
        if self.is_rate {
            values.to_vec()
        } else if least > 0.0 {
            values.iter().map(|value| value.ln()).collect()
        } else {
            values.iter().map(|value| value / greatest.max(-least)).collect()
        }
    }

    /// Of the two estimates, the one that can tell the smaller step.
    fn noise(&self, heights: &[f64]) -> Noise {
        let between_runs = Noise::between_runs(heights, self.least_change).with_repeats(self.repeats);
        let around_one_step = Noise::around_one_step(heights).map(|noise| noise.with_repeats(self.repeats));
        let is_sharper = |noise: &Noise| noise.threshold(heights.len()) < between_runs.threshold(heights.len());
        around_one_step.filter(is_sharper).unwrap_or(between_runs)
    }

    /// On a line without noise, smaller moves than this are not followed.
    fn resolution(&self) -> f64 {
        (self.least_change / 4.0).max(1e-6)
    }

    fn matters(&self, before: f64, after: f64) -> bool {
        let scale = if self.is_rate { 1.0 } else { before.abs() };
        before != after && (after - before).abs() >= self.least_change * scale
    }
}

/// Whether the new level was not seen before the change, nor the old one after it, but for one stray run.
fn is_one_way(heights: &[f64], previous: usize, at: usize, from: f64, to: f64) -> bool {
    let is_near = |height: f64, level: f64| (height - level).abs() < (to - from).abs() / 4.0;
    let came_early = heights[..=previous].iter().rev().take(MEMORY).filter(|height| is_near(**height, to));
    let went_back = heights[at..].iter().take(MEMORY).filter(|height| is_near(**height, from));
    came_early.count() + went_back.count() <= 1
}

pub fn extremes(values: &[f64]) -> (f64, f64) {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    (least, values.iter().copied().fold(f64::NEG_INFINITY, f64::max))
}
