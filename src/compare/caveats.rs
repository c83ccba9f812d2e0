//! What stands in the way of comparing the runs of a line-up.

use serde::Serialize;

use super::difference::Difference;
use super::lineup::Lineup;
use super::neighbours::Neighbours;
use super::processes::Uniformity;
use super::summary::RunSummary;
use crate::diagnostics::counted;
use crate::document::Cell;

const NAMED_IN_CAVEAT: usize = 6;

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CaveatKind {
    Version,
    Tier2,
    Counting,
    Suite,
    Benchmarks,
    Processes,
    Loops,
    OddProcess,
    Failures,
    Damaged,
    Tables,
    Spread,
    Machine,
}

#[derive(Debug, Clone, Serialize)]
pub struct Caveat {
    pub kind: CaveatKind,
    /// The position of the run at which it arises.
    #[serde(skip)]
    pub run: usize,
    pub message: Cell,
    /// The benchmarks that it is about. Empty if it is about all of them.
    #[serde(skip)]
    pub benchmarks: Vec<String>,
}

impl Lineup {
    /// Each run is held against the one before it. `label` gives a run's name in a sentence, such as `base`.
    pub fn caveats(&self, label: impl Fn(usize) -> String) -> Vec<Caveat> {
        let labels: Vec<String> = (0..self.summaries.len()).map(label).collect();
        let mut caveats = Vec::new();
        let mut add = |kind, run, message: Option<Cell>, benchmarks| {
            caveats.extend(message.map(|message| Caveat { kind, run, message, benchmarks }));
        };
        for (run, summary) in self.summaries.iter().enumerate() {
            add(CaveatKind::Failures, run, failures(summary, &labels[run]), Vec::new());
            add(CaveatKind::Damaged, run, damage(summary, &labels[run]), Vec::new());
            let shards = summary.missing_shards.as_ref().map(|shards| format!("{} lacks shard {shards}.", labels[run]));
            add(CaveatKind::Benchmarks, run, shards.map(Cell::text), Vec::new());
            let Some(before) = run.checked_sub(1) else { continue };
            let neighbours = self.neighbours([before, run], [&labels[before], &labels[run]]);
            let reference = labels.get(self.reference).unwrap_or(&labels[0]);
            add(CaveatKind::Version, run, neighbours.version(), Vec::new());
            add(CaveatKind::Benchmarks, run, neighbours.benchmarks(), Vec::new());
            add(CaveatKind::Processes, run, neighbours.scaled_processes(reference), Vec::new());
            // Each run has its own caveats on these.
            let is_news = |one: &Difference| !matches!(one.kind, CaveatKind::OddProcess | CaveatKind::Damaged);
            for difference in neighbours.differences().into_iter().filter(is_news) {
                add(difference.kind, run, Some(difference.message), difference.benchmarks);
            }
        }
        for (kind, describe) in LASTING {
            // What several runs in a row have in common is said once.
            let mut first = 0;
            for stretch in self.summaries.chunk_by(|one, next| describe(self, one, "") == describe(self, next, "")) {
                let runs = match &labels[first..first + stretch.len()] {
                    [one, other] => format!("{one} and {other}"),
                    [one, .., other] => format!("{one} to {other}"),
                    alone => alone.concat(),
                };
                add(kind, first, describe(self, &stretch[0], &runs), Vec::new());
                first += stretch.len();
            }
        }
        caveats.sort_by_key(|caveat| (caveat.kind, caveat.run));
        caveats
    }
}

type Describe = fn(&Lineup, &RunSummary, &str) -> Option<Cell>;

const LASTING: [(CaveatKind, Describe); 3] =
    [(CaveatKind::OddProcess, odd_process), (CaveatKind::Tables, misfit), (CaveatKind::Spread, no_spread)];

/// `before`, the first few of `items`, and `after`; or nothing if there are no items.
pub(super) fn listing(before: &str, items: impl IntoIterator<Item = Cell>, after: &str) -> Option<Cell> {
    let mut items = items.into_iter().peekable();
    items.peek()?;
    Some(Cell::phrase([Cell::text(before), Cell::first_few(items, NAMED_IN_CAVEAT), Cell::text(after)]))
}

pub(super) fn with_detail(benchmark: &str, detail: String) -> Cell {
    Cell::phrase([Cell::name(benchmark), Cell::text(format!(" ({detail})"))])
}

fn failures(summary: &RunSummary, run: &str) -> Option<Cell> {
    let names = summary.failed_benchmarks.iter().map(|name| Cell::name(name));
    listing(&format!("Some benchmarks failed while {run} was collected: "), names, ".")
}

fn damage(summary: &RunSummary, run: &str) -> Option<Cell> {
    let (damaged, skipped) = (summary.damaged_files, summary.skipped_dumps);
    let sentences = [
        (damaged > 0).then(|| format!("Some counts are too low: {run} has {}.", counted(damaged, "damaged file"))),
        (skipped > 0).then(|| format!("In {run}, {} left out.", counted(skipped, "damaged dump"))),
    ];
    sentences.into_iter().flatten().reduce(|one, other| format!("{one} {other}")).map(Cell::text)
}

fn misfit(_: &Lineup, summary: &RunSummary, runs: &str) -> Option<Cell> {
    let message = format!("Opcode names may be wrong, as the counters do not fit their tables ({runs}).");
    (!summary.fits_tables).then(|| Cell::text(message))
}

fn odd_process(lineup: &Lineup, summary: &RunSummary, runs: &str) -> Option<Cell> {
    let odd =
        summary.compared(lineup.has_benchmarks()).into_iter().filter(|(_, part)| part.uniformity.has_odd_process());
    let before = format!("In {runs}, one process is unlike the rest, as pyperf's calibration process is, in each of: ");
    listing(&before, odd.map(|(name, _)| Cell::name(name)), ". It counts in the totals, but not in the spread.")
}

fn no_spread(lineup: &Lineup, summary: &RunSummary, runs: &str) -> Option<Cell> {
    let cause = summary.compared(lineup.has_benchmarks()).into_iter().find_map(|(_, part)| match part.uniformity {
        Uniformity::Unknown => Some("only sums were saved"),
        Uniformity::Mixed => Some("the processes are too unlike to be one benchmark's"),
        _ => None,
    })?;
    Some(Cell::text(format!(
        "There is no spread between processes for {runs} ({cause}), so small changes may be noise."
    )))
}

impl Neighbours<'_> {
    fn version(&self) -> Option<Cell> {
        let ([before, after], [one, other]) = (self.labels, self.runs.map(|run| run.version.to_string()));
        // Inputs are often named after their versions.
        let place =
            if [before, after] == [&one, &other] { String::new() } else { format!(", between {before} and {after}") };
        (one != other).then(|| {
            Cell::text(format!(
                "The CPython version changes from {one} to {other}{place}. \
                 Known renames are joined, but an instruction may not do the same work in both."
            ))
        })
    }

    fn benchmarks(&self) -> Option<Cell> {
        let [before, after] = self.runs.map(|run| &run.benchmarks);
        if before.is_empty() != after.is_empty() {
            let side = self.labels[usize::from(before.is_empty())];
            let message =
                format!("Only one side ({side}) is split into benchmarks, so the totals are compared as they are.");
            return Some(Cell::text(message));
        }
        let mut sides = Vec::new();
        for (label, ours, theirs) in [(self.labels[0], before, after), (self.labels[1], after, before)] {
            let alone = ours.keys().filter(|name| !theirs.contains_key(*name)).map(|name| Cell::name(name));
            let separator = if sides.is_empty() { "" } else { "; " };
            sides.extend(listing(&format!("{separator}only in {label}: "), alone, ""));
        }
        if sides.is_empty() {
            return None;
        }
        let opening = if !self.has_benchmarks {
            "The totals cover different benchmarks ("
        } else if self.shared().next().is_none() {
            "There is no benchmark in common, so nothing to compare ("
        } else {
            "Benchmarks on one side only are left out of the totals ("
        };
        Some(Cell::phrase([Cell::text(opening), Cell::phrase(sides), Cell::text(").")]))
    }

    fn scaled_processes(&self, reference: &str) -> Option<Cell> {
        let [before, after] = self.labels;
        let differing = self.shared().filter(|_| self.has_benchmarks).filter_map(|(name, [earlier, later])| {
            earlier.differing_processes(later).map(|(one, other)| with_detail(name, format!("{one} to {other}")))
        });
        let scaled = if before == reference {
            format!("{after} is")
        } else if after == reference {
            format!("{before} is")
        } else {
            format!("{before} and {after} are")
        };
        let opening = format!("Process counts differ, so {scaled} scaled to {reference}'s count within each of: ");
        listing(&opening, differing, ".")
    }
}
