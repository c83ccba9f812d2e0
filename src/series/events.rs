//! The lasting changes of a series, and the benchmarks that are too unstable to have any.

use rayon::prelude::*;
use serde::Serialize;

use super::detect::{Detector, Findings, Shift, extremes};
use super::jumps::relative_change;
use super::lines::Track;
use super::steps::Step;
use crate::document::Cell;

#[derive(Serialize)]
pub struct Event {
    pub metric: String,
    pub benchmark: String,
    pub n: u64,
    pub commit: String,
    /// The last step at the old level.
    pub previous_n: u64,
    pub previous_commit: String,
    pub before: f64,
    pub after: f64,
    /// Relative to `before`, unless that is zero.
    pub change: Option<f64>,
    pub confirmed: bool,
    pub movers: Vec<Mover>,
    /// What the benchmark's time did, as a fraction, if it was timed on both sides.
    pub time_change: Option<f64>,
    /// For a change in time with counts on both sides: whether those stayed as they were.
    pub counts_flat: Option<bool>,
    /// For a change in time: the position of the step that confirmed it.
    #[serde(skip)]
    pub(super) confirmed_at: Option<usize>,
    #[serde(skip)]
    pub is_rate: bool,
    /// The positions of its track, and of its two steps.
    #[serde(skip)]
    pub(super) track: usize,
    #[serde(skip)]
    pub(super) steps: [usize; 2],
    /// For the hit rate of a family that hardly runs, or one that fell only because hits went away.
    #[serde(skip)]
    pub(super) is_harmless: bool,
    /// For a count from two runs that were collected with different loop counts.
    #[serde(skip)]
    pub(super) is_other_loops: bool,
}

/// An instruction, counter or other metric that moved along with an event.
#[derive(Serialize)]
pub struct Mover {
    pub name: String,
    pub before: f64,
    pub after: f64,
}

#[derive(Serialize)]
pub struct Unstable {
    pub metric: String,
    pub benchmark: String,
    pub jumps: usize,
    pub least: f64,
    pub greatest: f64,
    #[serde(skip)]
    pub is_rate: bool,
    /// Whether it still was at the newest run.
    #[serde(skip)]
    pub(super) is_current: bool,
}

impl Event {
    /// `at` is the position of `track`.
    pub(super) fn new(steps: &[Step], at: usize, track: &Track, shift: &Shift) -> Self {
        Self {
            metric: track.metric.clone(),
            benchmark: track.benchmark.clone(),
            n: steps[shift.at].n,
            commit: steps[shift.at].commit_or_name(),
            previous_n: steps[shift.previous].n,
            previous_commit: steps[shift.previous].commit_or_name(),
            before: shift.before,
            after: shift.after,
            change: relative_change(shift.before, shift.after),
            confirmed: shift.confirmed,
            movers: Vec::new(),
            time_change: None,
            counts_flat: None,
            confirmed_at: None,
            is_rate: track.is_rate,
            track: at,
            steps: [shift.previous, shift.at],
            is_harmless: false,
            is_other_loops: false,
        }
    }

    /// As it is shown: points for a rate, and otherwise a share. What is new ranks as a doubling.
    pub(super) fn size(&self) -> f64 {
        if self.is_rate { (self.after - self.before).abs() } else { self.change.map_or(1.0, f64::abs) }
    }

    pub fn change_cell(&self) -> Cell {
        change_cell(self.before, self.after, self.is_rate)
    }
}

/// `+21.1%`, or `-3.0 pt` for a rate.
pub fn change_cell(before: f64, after: f64, is_rate: bool) -> Cell {
    match relative_change(before, after) {
        _ if is_rate => Cell::points(Some(after - before)),
        Some(change) => Cell::change(Some(change)),
        None => Cell::text("new"),
    }
}

pub fn find(steps: &[Step], tracks: &[Track], least_change: f64) -> (Vec<Event>, Vec<Unstable>) {
    let examine = |track: &Track| {
        let detector = Detector { is_rate: track.is_rate, least_change, repeats: track.repeats };
        if track.is_timing() { Findings::default() } else { detector.examine(&track.values) }
    };
    let all_findings: Vec<_> = tracks.par_iter().map(examine).collect();
    let (mut events, mut unstable) = (Vec::new(), Vec::new());
    for (at, (track, findings)) in tracks.iter().zip(all_findings).enumerate() {
        let Track { metric, benchmark, is_rate, .. } = track;
        events.extend(findings.shifts.iter().map(|shift| Event::new(steps, at, track, shift)));
        if findings.flips > 0 {
            let (least, greatest) = extremes(&track.values.iter().flatten().copied().collect::<Vec<_>>());
            let (metric, benchmark) = (metric.clone(), benchmark.clone());
            let (jumps, is_current) = (findings.flips, findings.has_flipped_lately);
            unstable.push(Unstable { metric, benchmark, jumps, least, greatest, is_rate: *is_rate, is_current });
        }
    }
    sort(&mut events);
    (events, unstable)
}

/// Groups events by their range of commits. The group with the largest event is first, and so is that event.
pub fn sort(events: &mut [Event]) {
    events.sort_by(|one, other| other.size().total_cmp(&one.size()));
    let groups: indexmap::IndexSet<_> = events.iter().map(|event| (event.steps, event.confirmed)).collect();
    events.sort_by_cached_key(|event| groups.get_index_of(&(event.steps, event.confirmed)));
}

pub fn is_same_group(one: &Event, other: &Event) -> bool {
    (one.steps, one.confirmed) == (other.steps, other.confirmed)
}
