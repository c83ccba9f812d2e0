//! The changes in time as events, and the slow nights as caveats.

use super::detect::{self, Change};
use super::slow_nights::{Row, SlowNights, Time};
use super::{Counted, TimedLines};
use crate::compare::{self, CaveatKind, Timed};
use crate::diagnostics::counted;
use crate::document::Cell;
use crate::measurements::pyperf;
use crate::number::median;
use crate::series::columns::{Caveat, Columns};
use crate::series::detect::Shift;
use crate::series::events::{Event, Mover};
use crate::series::{Line, Point, Series, Track};

const MOVERS: usize = 3;

/// The lines of one machine and one variant.
struct Suite<'a> {
    lines: Vec<(&'a Line, &'a Timed)>,
    rows: Vec<Row>,
    counted: &'a Counted<'a>,
}

/// Also adds a track for each suite's geometric mean, which a change that most benchmarks share is an event of.
pub fn add_events(events: &mut Vec<Event>, columns: &mut Columns, timed: &TimedLines, counted: &Counted, least: f64) {
    let Columns { lines, tracks, caveats, .. } = columns;
    let mut suites = indexmap::IndexMap::<String, Vec<(&Line, &Timed)>>::new();
    for line in lines.iter().filter(|line| line.is_timing()) {
        let Some(of) = timed.by_variant.get(&line.variant) else { continue };
        let whole = timed.variant(&Timed { benchmark: String::new(), ..of.clone() });
        suites.entry(whole).or_default().push((line, of));
    }
    for track in tracks.iter_mut().filter(|track| track.is_timing()) {
        let of = timed.by_variant.get(&track.benchmark).filter(|of| timed.is_usual(of));
        track.counted_as = of.and_then(|of| counted.variant_of(of));
    }
    for (name, lines) in suites {
        let suite = Suite { rows: lines.iter().map(|(line, _)| row(line)).collect(), lines, counted };
        let whole = tracks.len();
        if suite.lines.len() > 1 {
            let counted_as = counted.variants.contains_key(&*name).then(|| name.clone());
            tracks.push(Track { counted_as, ..suite.geometric_mean(name).track(None) });
        }
        let (changes, slow_nights) = detect::find(&suite.rows, least);
        for change in changes {
            let variant = change.row.map(|row| &suite.lines[row].0.variant);
            let track = tracks.iter().position(|track| track.is_timing() && Some(&track.benchmark) == variant);
            let track = track.unwrap_or(whole);
            events.extend(suite.event(&change, track, &tracks[track]));
        }
        caveats.extend(slow_nights.iter().filter_map(|slow| suite.caveat(slow)));
    }
}

fn row(line: &Line) -> Row {
    let error = |point: &Point| point.spread().unwrap_or(0.0) / (point.samples as f64).sqrt();
    line.points.iter().map(|point| Some(Time { height: point.mean?.ln(), error: error(point) })).collect()
}

impl Suite<'_> {
    /// A benchmark that a run lacks is taken to have moved as the others did.
    fn geometric_mean(&self, variant: String) -> Line {
        let mean = |values: Vec<f64>| (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
        let (mut points, mut latest) = (Vec::new(), None::<(usize, f64)>);
        for (at, step) in self.counted.steps.iter().enumerate() {
            let height = |row: &Row, at: usize| Some(row[at]?.height);
            let since = |(earlier, level): (usize, f64)| {
                Some(
                    level
                        + mean(
                            self.rows.iter().filter_map(|row| Some(height(row, at)? - height(row, earlier)?)).collect(),
                        )?,
                )
            };
            let level =
                latest.and_then(since).or_else(|| mean(self.rows.iter().filter_map(|row| height(row, at)).collect()));
            latest = level.map(|level| (at, level)).or(latest);
            points.push(Point::of(step.n, &Vec::from_iter(level.map(f64::exp))));
        }
        Line::measured(pyperf::TIME.to_owned(), variant, self.lines[0].0.quantity, points)
    }

    fn event(&self, change: &Change, at: usize, track: &Track) -> Option<Event> {
        let levels = |value: &dyn Fn(usize) -> Option<f64>| {
            let level = |runs: &[usize]| {
                Some(Vec::from_iter(runs.iter().filter_map(|&run| value(run)))).filter(|all| !all.is_empty())
            };
            Some((median(level(&change.old)?), median(level(&change.new)?)))
        };
        let (before, after) = levels(&|run| track.values[run])?;
        let shift =
            Shift { previous: *change.old.last()?, at: change.new[0], before, after, confirmed: change.is_confirmed };
        let mut event = Event::new(self.counted.steps, at, track, &shift);
        event.time_change = event.change;
        event.confirmed_at = change.new.last().copied().filter(|_| change.is_confirmed);
        event.counts_flat = match change.row {
            Some(row) => self.counted.are_flat(self.lines[row].1, event.steps),
            None => self.are_most_flat(0..self.lines.len(), event.steps),
        };
        if change.row.is_none() {
            let moved = self.lines.iter().filter_map(|(line, _)| {
                let (before, after) = levels(&|run| line.points[run].mean)?;
                Some(Mover { name: line.variant.clone(), before, after })
            });
            event.movers = moved.collect();
            let size = |mover: &Mover| (mover.after / mover.before).ln().abs();
            event.movers.sort_by(|one, other| size(other).total_cmp(&size(one)));
            event.movers.truncate(MOVERS);
        }
        Some(event)
    }

    fn are_most_flat(&self, rows: impl Iterator<Item = usize>, steps: [usize; 2]) -> Option<bool> {
        let known: Vec<bool> = rows.filter_map(|row| self.counted.are_flat(self.lines[row].1, steps)).collect();
        (!known.is_empty()).then(|| 2 * known.iter().filter(|is_flat| **is_flat).count() > known.len())
    }

    /// `None` where the counts moved too, as they do for a commit that was soon reverted.
    fn caveat(&self, SlowNights { runs, factors }: &SlowNights) -> Option<Caveat> {
        let steps = self.counted.steps;
        let cause = match self.are_most_flat(factors.iter().map(|(row, _)| *row), [runs.start - 1, runs.start]) {
            Some(true) => "The counts stayed flat, so that was the machine, and no commit's doing",
            Some(false) => return None,
            None => "That points at the machine, and not at a commit",
        };
        let timed = runs.clone().filter(|&run| self.rows.iter().any(|row| row[run].is_some()));
        let nights = Vec::from_iter(timed.map(|run| steps[run].label())).join(" and ");
        let (many, factor) = (counted(factors.len(), "benchmark"), median(factors.iter().map(|(_, factor)| *factor)));
        let message = format!("At {nights}, {many} took about {factor:.1} times as long as before and after. {cause}.");
        let caveat = compare::Caveat {
            kind: CaveatKind::Machine,
            run: runs.start,
            message: Cell::text(message),
            benchmarks: Default::default(),
        };
        Some(Caveat { n: steps[runs.start].n, caveat })
    }
}

impl Series {
    /// The slowdowns that `is_checked` keeps and that a step from `first` on confirmed. A commit fails one check: if
    /// its slowdown of another benchmark is confirmed only later, that is no news.
    pub fn time_alarms(&self, first: usize, is_checked: impl Fn(&Track) -> bool) -> Vec<&Event> {
        let slowdowns = self.events.iter().filter(|event| event.confirmed_at.is_some() && event.after > event.before);
        let mut slowdowns: Vec<&Event> = slowdowns.filter(|event| is_checked(&self.tracks[event.track])).collect();
        let is_old = |event: &&&Event| event.confirmed_at < Some(first);
        let reported: Vec<usize> = slowdowns.iter().filter(is_old).map(|event| event.steps[1]).collect();
        slowdowns.retain(|event| !reported.contains(&event.steps[1]));
        slowdowns
    }
}
