//! The lasting changes, commit by commit, and the unstable benchmarks.

use indexmap::{IndexMap, IndexSet};

use super::{SHORT, View, WHOLE_FORMATS, filled_columns, short, span, time_span};
use crate::diagnostics::{counted, first_few};
use crate::document::{Block, Cell, Notation, Row, left, right, section, text};
use crate::run::TOTAL;
use crate::series::{Event, Unstable};

/// What a terminal shows, so that the changes fit on one screen.
const LASTING_LINES: usize = 24;
const UNCONFIRMED_LINES: usize = 14;
const ROWS_FOR_A_COMMIT: usize = 4;
const UNSTABLE_ROWS: usize = 8;
/// A row has room for a second mover only within this many characters.
const MOVERS_WIDTH: usize = 38;
/// What the time takes from that.
const TIME_WIDTH: usize = 13;
const FAR_MORE: f64 = 4.0;

impl View<'_> {
    pub(super) fn changes(self) -> Vec<Block> {
        let (lasting, unconfirmed): (Vec<_>, Vec<_>) = self.series.commits().partition(|events| events[0].confirmed);
        let mut blocks = Vec::new();
        if !lasting.is_empty() {
            blocks.push(section("Lasting changes, largest first", "", self.commits(&lasting, LASTING_LINES)));
        } else if self.series.steps.len() > SHORT && self.series.episodes.is_empty() {
            blocks.push(section("Lasting changes", "", vec![Block::Explanation("None.")]));
        }
        if !unconfirmed.is_empty() {
            blocks.push(section("Not yet confirmed", "", self.commits(&unconfirmed, UNCONFIRMED_LINES)));
        }
        blocks
    }

    fn commits(self, groups: &[&[Event]], most_lines: usize) -> Vec<Block> {
        let mut groups: Vec<_> = groups.iter().map(|events| self.rows_of(events)).collect();
        let size = |shown: &[&Event]| shown.iter().map(|event| event.size()).fold(0.0, f64::max);
        groups.sort_by(|(one, _), (other, _)| size(other).total_cmp(&size(one)));
        let (mut blocks, mut lines) = (Vec::new(), 0);
        for (at, (shown, left_out)) in groups.iter().enumerate() {
            lines +=
                shown.len() + usize::from(!left_out.is_empty()) + usize::from(bisect(shown, left_out).is_some()) + 2;
            if self.width.is_some() && lines > most_lines {
                let ranges = first_few(groups[at..].iter().map(|(shown, _)| self.series.range(shown[0])), 2);
                blocks.push(text(format!("Smaller changes at {ranges}; {WHOLE_FORMATS}.")));
                break;
            }
            blocks.push(self.commit(shown, left_out));
        }
        blocks
    }

    /// On a screen, a pystats benchmark's first metric stands for the others, unless one of them moved far more.
    fn rows_of(self, events: &[Event]) -> (Vec<&Event>, Vec<&Event>) {
        if self.width.is_none() {
            return (events.iter().collect(), Vec::new());
        }
        // For each benchmark, the size of its largest event and the track that stands for it.
        let mut leaders = IndexMap::<&str, (f64, usize)>::new();
        for event in events.iter().filter(|event| self.series.tracks[event.track].origin.is_some()) {
            let (largest, track) = leaders.entry(&event.benchmark).or_insert((event.size(), event.track));
            if event.size() * FAR_MORE >= *largest {
                *track = event.track.min(*track);
            }
        }
        // The row of a change in counts says what the time did.
        let is_told = |event: &&Event| {
            let counted_as = self.series.tracks[event.track].counted_as.as_deref();
            events.iter().any(|other| !self.is_timing(other) && Some(&*other.benchmark) == counted_as)
        };
        // A change that most benchmarks share comes before those that stand out from it.
        let mut events: Vec<&Event> = events.iter().filter(|event| !is_told(event)).collect();
        events.sort_by_key(|event| !self.is_timing(event) || event.movers.is_empty());
        let (mut shown, mut left_out) = (Vec::new(), Vec::new());
        for event in events {
            let leads = leaders.get(&*event.benchmark).is_none_or(|(_, track)| *track == event.track);
            if leads && shown.len() < ROWS_FOR_A_COMMIT {
                shown.push(event);
            } else {
                left_out.push(event);
            }
        }
        (shown, left_out)
    }

    fn commit(self, shown: &[&Event], left_out: &[&Event]) -> Block {
        let (range, step) = (self.series.range(shown[0]), &self.series.steps[shown[0].steps[1]]);
        let title: Vec<&str> = [Some(&*range), step.day(), step.subject.as_deref()].into_iter().flatten().collect();
        let columns = [
            left("Benchmark"),
            left("Metric"),
            right("Change"),
            right("Values"),
            left("Time"),
            left("Moved most with it"),
        ];
        let mut blocks = vec![filled_columns(columns.into(), shown.iter().map(|event| self.row(event)).collect())];
        if !left_out.is_empty() {
            let metrics: IndexSet<&str> = left_out.iter().map(|event| &*event.metric).collect();
            let benchmarks: IndexSet<&str> = left_out.iter().map(|event| &*event.benchmark).collect();
            let (count, benchmarks) = (left_out.len(), counted(benchmarks.len(), "benchmark"));
            blocks.push(text(format!("and {count} more in {benchmarks}: {}", first_few(metrics, 3))));
        }
        blocks.extend(bisect(shown, left_out));
        section(title.join("  "), "", blocks)
    }

    fn is_timing(self, event: &Event) -> bool {
        self.series.tracks[event.track].is_timing()
    }

    fn row(self, event: &Event) -> Row {
        let is_timing = self.is_timing(event);
        let time = match (event.counts_flat, event.time_change) {
            (Some(true), _) => Cell::text("counts flat"),
            (_, Some(change)) if !is_timing => Cell::text(format!("time {}", Cell::change(Some(change)))),
            _ => Cell::Blank,
        };
        let mut movers = Vec::new();
        for mover in event.movers.iter().take(3) {
            let (difference, notation) = short(mover.after - mover.before, 2);
            let difference = Cell::Real(difference, Notation { signed: true, ..notation });
            let change = if is_timing { Cell::change_between(mover.before, mover.after) } else { difference };
            movers.push(format!("{} {change}", mover.name));
        }
        let room = if event.time_change.is_some() { MOVERS_WIDTH - TIME_WIDTH } else { MOVERS_WIDTH };
        while self.width.is_some() && movers.len() > 1 && movers.join(", ").len() > room {
            movers.pop();
        }
        let is_shared = is_timing && !event.movers.is_empty();
        vec![
            if is_shared && event.benchmark.is_empty() {
                Cell::text("most benchmarks")
            } else {
                benchmark(&event.benchmark)
            },
            Cell::text(&*event.metric),
            event.change_cell(),
            if is_timing {
                time_span(event.before, event.after)
            } else {
                span(event.before, event.after, event.is_rate)
            },
            time,
            Cell::text(movers.join(", ")),
        ]
    }

    pub(super) fn unstable(self) -> Option<Block> {
        let mut by_benchmark = IndexMap::<&str, Vec<&Unstable>>::new();
        for unstable in &self.series.unstable {
            by_benchmark.entry(&unstable.benchmark).or_default().push(unstable);
        }
        let shown = if self.width.is_some() { UNSTABLE_ROWS } else { usize::MAX };
        let rows = by_benchmark.iter().take(shown).map(|(name, metrics)| {
            let (first, others) = (metrics[0], metrics[1..].iter().map(|other| &other.metric));
            vec![
                benchmark(name),
                Cell::text(&*first.metric),
                Cell::count(first.jumps as u128),
                span(first.least, first.greatest, first.is_rate),
                if metrics.len() > 1 { Cell::text(first_few(others, shown / 4)) } else { Cell::Blank },
            ]
        });
        let columns = [left("Benchmark"), left("Metric"), right("Jumps"), right("Values"), left("Also in")];
        let mut blocks = vec![filled_columns(columns.into(), rows.collect())];
        if by_benchmark.len() > shown {
            blocks.push(text(format!("Also {}.", first_few(by_benchmark.keys().skip(shown), UNSTABLE_ROWS))));
        }
        (!by_benchmark.is_empty()).then(|| section("Unstable: back and forth, and no commit's doing", "", blocks))
    }
}

/// A screen has the command only beside a benchmark that it runs.
fn bisect(shown: &[&Event], left_out: &[&Event]) -> Option<Block> {
    let event = shown.iter().chain(left_out).find(|event| !event.bisect.is_empty())?;
    shown.iter().any(|row| row.benchmark == event.benchmark).then(|| Block::Command(event.bisect.clone()))
}

pub(super) fn benchmark(name: &str) -> Cell {
    if name.is_empty() { Cell::text(TOTAL) } else { Cell::name(name) }
}
