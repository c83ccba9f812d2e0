//! Holds times against counts: what the time did at a change in counts, and whether counts moved at a change in time.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::slow_nights::{self, Row, Time};
use crate::compare::{Timed, Times};
use crate::diagnostics::{Diagnostic, Result};
use crate::ingest::{self, ReadOptions, Sampling};
use crate::measurements::pyperf;
use crate::series::columns::LinedUp;
use crate::series::measure::{Measured, WORK, below};
use crate::series::{Event, Step, Track};

/// How many runs on each side of a change show what the time was.
const RUNS_A_SIDE: usize = 3;
/// Enough to find those beyond two slow nights, and to tell that they were slow.
const RUNS_READ: usize = RUNS_A_SIDE + 2;
/// Counts are flat if none of the work that they show changed by this share.
const FLAT: f64 = 0.01;

/// Gives each change in counts its `time_change`. Timings that no chosen metric needed are read now, and only those
/// of the runs around a change.
pub fn add_time_changes(
    events: &mut [Event],
    tracks: &[Track],
    counted: &Counted,
    measured: &mut [Measured],
    options: &ReadOptions,
) -> Result<Vec<Diagnostic>> {
    let is_counted = |at: &usize| !counted.steps[*at].has_only_timings;
    let mut needed = BTreeSet::new();
    for Event { steps: [previous, at], .. } in events.iter().filter(|event| tracks[event.track].origin.is_some()) {
        needed.extend((0..=*previous).rev().filter(is_counted).take(RUNS_READ));
        needed.extend((*at..measured.len()).filter(is_counted).take(RUNS_READ));
    }
    let options = &ReadOptions { sampling: Sampling { measurements: true, timings: true }, ..options.clone() };
    let steps = measured.par_iter_mut().enumerate().filter(|(at, _)| needed.contains(at));
    let said: Vec<Result<_>> = steps.map(|(_, step)| read_unread(step, options)).collect();
    let said = said.into_iter().collect::<Result<Vec<_>>>()?.concat();

    let usable = without_slow_nights(needed, measured);
    let sides: Vec<_> = events.iter().map(|event| runs_around(event, events, &usable)).collect();
    for (event, sides) in events.iter_mut().zip(sides) {
        let Some(origin) = &tracks[event.track].origin else { continue };
        let [before, after] = sides.map(|runs| Vec::from_iter(runs.iter().map(|&at| &measured[at].timings.means)));
        let is_wanted = |timed: &Timed| {
            timed.variant == origin.variant
                && (origin.benchmark.is_none() || counted.benchmark_of(timed) == origin.benchmark.as_deref())
        };
        event.time_change = Times::change([&before, &after], is_wanted);
    }
    Ok(said)
}

fn without_slow_nights(mut steps: BTreeSet<usize>, measured: &[Measured]) -> BTreeSet<usize> {
    let mut rows = IndexMap::<&Timed, Row>::new();
    for &at in &steps {
        for (timed, mean) in &measured[at].timings.means.0 {
            rows.entry(timed).or_insert_with(|| vec![None; measured.len()])[at] =
                Some(Time { height: mean.ln(), error: 0.0 });
        }
    }
    let slow_nights = slow_nights::find(&Vec::from_iter(rows.into_values()));
    steps.retain(|at| slow_nights.iter().all(|slow| !slow.runs.contains(at)));
    steps
}

/// The `usable` steps before a change and from it on, nearest first, up to the neighbouring changes of its metric.
fn runs_around(event: &Event, all: &[Event], usable: &BTreeSet<usize>) -> [Vec<usize>; 2] {
    let [previous, at] = event.steps;
    let of_track = || all.iter().filter(|other| other.track == event.track);
    let starts = || of_track().flat_map(|other| [Some(other.steps), other.undone_in]).flatten().map(|steps| steps[1]);
    let first = starts().filter(|start| *start < at).max().unwrap_or(0);
    let end = starts().filter(|start| *start > at).min().unwrap_or(usize::MAX);
    let before = usable.range(..=previous).rev().take_while(|step| **step >= first);
    [before.take(RUNS_A_SIDE).copied().collect(), usable.range(at..end).take(RUNS_A_SIDE).copied().collect()]
}

/// Returns what there is to say of the timing files.
fn read_unread(step: &mut Measured, options: &ReadOptions) -> Result<Vec<Diagnostic>> {
    let mut said = Vec::new();
    for source in std::mem::take(&mut step.timings.unread) {
        let mut loaded = ingest::load_source(source, options)?;
        loaded.samples.files.retain(|file| file.tool == pyperf::TOOL);
        step.note_damage(&loaded.samples);
        let is_of_timings = |said: &Diagnostic| loaded.samples.files.iter().any(|file| file.origin.name == said.file());
        said.extend(loaded.diagnostics.into_iter().filter(is_of_timings));
        step.timings.add(&source.variant, &loaded.samples.files);
    }
    Ok(said)
}

/// The counts of a series, as far as its times need them.
pub struct Counted<'a> {
    pub steps: &'a [Step],
    pub variants: &'a IndexMap<&'a str, LinedUp<'a>>,
}

impl Counted<'_> {
    fn benchmark_of<'t>(&self, timed: &'t Timed) -> Option<&'t str> {
        let lined_up = self.variants.get(&*timed.variant)?;
        timed.counted_as(|name| lined_up.has_benchmark(name))
    }

    /// The variant of the lines of counts that a time goes with.
    pub fn variant_of(&self, timed: &Timed) -> Option<String> {
        Some(below(&timed.variant, self.benchmark_of(timed)?))
    }

    /// Whether a benchmark's counts stayed as they were from one step to another. A step without counts takes the
    /// nearest further out. `None` if either side has none.
    pub(super) fn are_flat(&self, timed: &Timed, [previous, at]: [usize; 2]) -> Option<bool> {
        let (lined_up, benchmark) = (self.variants.get(&*timed.variant)?, self.benchmark_of(timed)?);
        let mut sides = WORK.iter().map(|metric| {
            let points = lined_up.points(self.steps, metric, Some(benchmark));
            let before = points[..=previous].iter().rev().find_map(|point| point.mean)?;
            Some((before, points[at..].iter().find_map(|point| point.mean)?))
        });
        let (before, after) = sides.next()??;
        // A count that is tiny beside the instructions cannot take much time, however it moves.
        let least = before * FLAT / 10.0;
        let is_flat = |(before, after): (f64, f64)| (after - before).abs() <= (FLAT * before).max(least);
        Some(is_flat((before, after)) && sides.flatten().all(is_flat))
    }
}
