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
    /// The command that finds its commit, for one event of each range in which a count got worse.
    #[serde(serialize_with = "as_one_line")]
    pub bisect: Vec<String>,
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
    /// For the start of an episode: the positions of its last step, and of the first that is back.
    #[serde(skip)]
    pub(super) undone_in: Option<[usize; 2]>,
    /// What a change of 1 in the metric amounts to, as a share of all that the benchmark executes.
    #[serde(skip)]
    pub(super) weight: Option<f64>,
}

fn as_one_line<S: serde::Serializer>(parts: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    (!parts.is_empty()).then(|| parts.join(" ")).serialize(serializer)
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
            bisect: Vec::new(),
            confirmed_at: None,
            is_rate: track.is_rate,
            track: at,
            steps: [shift.previous, shift.at],
            undone_in: None,
            weight: None,
        }
    }

    /// Ranks it: as it is shown, but never above what is at stake, or a family that hardly runs would come first.
    /// What is new ranks as a doubling.
    pub fn size(&self) -> f64 {
        let difference = (self.after - self.before).abs();
        let shown = if self.is_rate { difference } else { self.change.map_or(1.0, f64::abs) };
        self.weight.map_or(shown, |weight| shown.min(weight * difference))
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

pub fn detector(track: &Track, least_change: f64) -> Detector {
    Detector { is_rate: track.is_rate, least_change, repeats: track.repeats }
}

/// Each stretch between two of the track's breaks is examined by itself.
fn examine(track: &Track, least_change: f64) -> Findings {
    let mut all = Findings::default();
    if track.is_timing() {
        return all;
    }
    let bounds: Vec<usize> = [0].into_iter().chain(track.breaks.iter().copied()).chain([track.values.len()]).collect();
    for stretch in bounds.windows(2) {
        let mut line = track.values[..stretch[1]].to_vec();
        line[..stretch[0]].fill(None);
        let Findings { shifts, blips, flips } = detector(track, least_change).examine(&line);
        all.shifts.extend(shifts);
        all.blips.extend(blips);
        all.flips += flips;
    }
    all
}

/// The events include those that begin an episode.
pub fn find(steps: &[Step], tracks: &[Track], least_change: f64) -> (Vec<Event>, Vec<Unstable>) {
    let all_findings: Vec<_> = tracks.par_iter().map(|track| examine(track, least_change)).collect();
    let (mut events, mut unstable) = (Vec::new(), Vec::new());
    for (at, (track, findings)) in tracks.iter().zip(all_findings).enumerate() {
        let Track { metric, benchmark, is_rate, .. } = track;
        events.extend(findings.shifts.iter().map(|shift| Event::new(steps, at, track, shift)));
        let undone = |(shift, end): &(Shift, _)| Event { undone_in: Some(*end), ..Event::new(steps, at, track, shift) };
        events.extend(findings.blips.iter().map(undone));
        if findings.flips > 0 {
            let (least, greatest) = extremes(&track.values.iter().flatten().copied().collect::<Vec<_>>());
            let (metric, benchmark) = (metric.clone(), benchmark.clone());
            unstable.push(Unstable { metric, benchmark, jumps: findings.flips, least, greatest, is_rate: *is_rate });
        }
    }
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
