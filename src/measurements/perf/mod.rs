//! `perf stat -x` with any separator, and `perf stat -j`.

mod row;

use indexmap::{IndexMap, IndexSet};

use super::{Format, Measurements, Quantity, Refusal, Sample, Unit, line_with, numbered_lines};
use crate::diagnostics::first_few;
use row::{Count, Row, is_clock, row};

const RUN_HEADER: &str = "# started on";
const SUMMARY_FOR_PEOPLE: &str = "Performance counter stats for";
const REPEATED: &str = "perf stat -r gives one figure for all its runs (in some perf versions, only the last run's), so it counts as one repeat";
/// A count that ran for no more than this percentage of the time gets a note.
const BRIEFLY: f64 = 50.0;

pub struct Perf;

impl Format for Perf {
    fn tool(&self) -> &'static str {
        "perf"
    }

    fn claims_name(&self, file_name: &str) -> bool {
        let parts: Vec<&str> = file_name.split('.').collect();
        matches!(parts[..], [.., "perf", "csv" | "json"] | [_, .., "perf"] | [_, .., "perf", "txt"])
    }

    fn recognizes_text(&self, text: &str) -> bool {
        let is_count = |(line, text)| !matches!(row(line, text), Ok(None | Some(Row::Ignored)));
        text.starts_with(RUN_HEADER)
            || text.contains(SUMMARY_FOR_PEOPLE)
            || numbered_lines(text).take(1000).any(is_count)
    }

    fn recognizes_json(&self, start: &str) -> bool {
        start.contains("\"counter-value\"")
    }

    fn read(&self, text: &str) -> Result<Measurements, Refusal> {
        match line_with(text, SUMMARY_FOR_PEOPLE) {
            Some(line) => Err((line, "this is perf's summary for people; run perf stat with -x, or -j".to_owned())),
            None => read_runs(text),
        }
    }
}

/// Every event is a cost.
pub(super) fn quantity(event: &str) -> Quantity {
    let unit = match event.split(':').next() {
        _ if is_clock(event) => Unit::Milliseconds,
        Some("duration_time" | "user_time" | "system_time") => Unit::Nanoseconds,
        _ => Unit::Number,
    };
    Quantity::cost(Perf.tool(), unit)
}

/// Each run of perf is one repeat.
fn read_runs(text: &str) -> Result<Measurements, Refusal> {
    let mut found = Measurements::default();
    // The counts between one header and the next.
    let mut blocks = vec![Vec::new()];
    for (line, text) in numbered_lines(text) {
        if text.starts_with(RUN_HEADER) {
            blocks.push(Vec::new());
        }
        if text.trim_start().starts_with('#') {
            continue;
        }
        match row(line, text)? {
            Some(Row::Count(count)) => blocks.last_mut().expect("starts with one block").push(count),
            Some(Row::Ignored) => {}
            None => found.skip(line, "a row of perf stat -x or -j", text),
        }
    }

    let mut brief = IndexSet::new();
    for run in blocks.iter().flat_map(|block| runs(block)) {
        for ((event, cgroup), counts) in by_event(run) {
            let total = Total::of(&counts);
            // A row that was left out may have been one of the intervals of this sum.
            let value = total.value.filter(|_| found.damage.is_empty() || counts[0].interval.is_none());
            found.samples.push(Sample { part: cgroup.to_owned(), ..Sample::new(event, quantity(event), value) });
            if total.value.is_some() && total.running <= BRIEFLY {
                brief.insert(format!("{event} ({:.0}%)", total.running));
            }
        }
    }
    if blocks.iter().flatten().any(|count| count.is_repeated) {
        found.notes.push(REPEATED.to_owned());
    }
    if !brief.is_empty() {
        let events = first_few(&brief, 5);
        found
            .notes
            .push(format!("these events ran for only part of the time, so their counts are estimates: {events}"));
    }
    Ok(found)
}

/// perf writes no header to standard error, so the runs that were appended from there are told apart by their rows.
fn runs(block: &[Count]) -> Vec<&[Count]> {
    if block.iter().all(|count| count.interval.is_none()) {
        let events: Vec<_> = block.iter().map(Count::subject).collect();
        let period = period(&events);
        // An event that comes again without all the others is in two groups of one run.
        let run_length = if 2 * period <= block.len() { period } else { block.len() };
        return block.chunks(run_length.max(1)).collect();
    }
    // A run's clock only goes forward, and its summary comes last.
    let time = |count: &Count| count.interval.unwrap_or(f64::INFINITY);
    block.chunk_by(|one, next| time(one) <= time(next)).collect()
}

/// The length of the shortest start of `events` that the rest repeats, by Knuth, Morris and Pratt's table.
fn period(events: &[(&str, &str)]) -> usize {
    let mut overlaps = vec![0; events.len()];
    for at in 1..events.len() {
        let mut overlap = overlaps[at - 1];
        while overlap > 0 && events[at] != events[overlap] {
            overlap = overlaps[overlap - 1];
        }
        overlaps[at] = overlap + usize::from(events[at] == events[overlap]);
    }
    events.len() - overlaps.last().unwrap_or(&0)
}

/// Leaves out the summary that follows an event's intervals.
fn by_event(run: &[Count]) -> IndexMap<(&str, &str), Vec<&Count>> {
    let mut events = IndexMap::<_, Vec<&Count>>::new();
    for count in run {
        let counts = events.entry(count.subject()).or_default();
        if counts.first().is_none_or(|first| first.interval.is_some() == count.interval.is_some()) {
            counts.push(count);
        }
    }
    events
}

/// One event over a whole run.
struct Total {
    value: Option<f64>,
    /// The mean over its intervals, in percent.
    running: f64,
}

impl Total {
    /// Intervals add up. Within one, each group's count estimates the same thing, the better the longer it ran.
    fn of(counts: &[&Count]) -> Self {
        let (mut value, mut running, mut intervals) = (None, 0.0, 0.0);
        for groups in counts.chunk_by(|one, next| one.interval == next.interval) {
            let (mut mean, mut weight) = (None, 0.0);
            for count in groups {
                let Some(estimate) = count.value else { continue };
                weight += count.running;
                mean = Some(match mean {
                    Some(mean) if weight > 0.0 => mean + (estimate - mean) * count.running / weight,
                    _ => estimate,
                });
            }
            if let Some(mean) = mean {
                value = Some(value.unwrap_or(0.0) + mean);
                running += weight;
                intervals += 1.0;
            }
        }
        Self { value, running: running / intervals }
    }
}
