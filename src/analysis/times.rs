//! What the time did between two runs that have pyperf's timings beside their counts.

use indexmap::IndexSet;
use serde::Serialize;

use crate::compare::{Comparison, Timed, Times};
use crate::diagnostics::{counted, first_few};
use crate::document::{Block, Cell, left, right, section, table, text};
use crate::ingest::Samples;
use crate::metrics::Metric;
use crate::run::is_default;

/// A benchmark gets a row if its instructions, or its time, changed by this share.
const LEAST_CHANGE: [f64; 2] = [0.01, 0.05];

#[derive(Default, Serialize)]
pub struct TimeChanges {
    /// The geometric mean of all benchmarks' changes, as a fraction, if one machine timed both sides.
    pub time_change: Option<f64>,
    /// The largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<TimeChange>,
    /// How many of the timing files `--skip-damaged` left out, in whole or in part.
    #[serde(skip_serializing_if = "is_default")]
    damaged_timings: usize,
    #[serde(skip)]
    machines: Vec<String>,
    /// The machines of each side, if they have none in common.
    #[serde(skip)]
    unlike_machines: Option<[String; 2]>,
}

#[derive(Serialize)]
pub struct TimeChange {
    /// The name that its counts have, or else pyperf's.
    pub benchmark: String,
    pub machine: String,
    pub time_change: f64,
    /// `None` for a benchmark without counts.
    pub instructions_change: Option<f64>,
}

impl TimeChanges {
    pub fn new(comparison: &Comparison, samples: [&Samples; 2]) -> Self {
        let [base, head] = &samples.map(|side| Times::of(&side.files));
        let pair = |name: &str| comparison.pairs().iter().find(|pair| comparison.has_benchmarks() && pair.name == name);
        let name = |timed: &Timed| timed.counted_as(|name| pair(name).is_some()).unwrap_or(&timed.benchmark).to_owned();
        let common = head.0.keys().filter(|timed| base.0.contains_key(*timed));
        let groups: IndexSet<(String, &String)> = common.map(|timed| (name(timed), &timed.machine)).collect();
        let change = |wanted: &dyn Fn(&Timed) -> bool| Times::change([&[base], &[head]], wanted);

        let mut times = Vec::from_iter(groups.iter().filter_map(|(benchmark, machine)| {
            let instructions = pair(benchmark).map(|pair| comparison.only(pair).values(&Metric::Instructions));
            Some(TimeChange {
                benchmark: benchmark.clone(),
                machine: (*machine).clone(),
                time_change: change(&|timed| timed.machine == **machine && name(timed) == *benchmark)?,
                instructions_change: instructions.and_then(|[base, head]| Some(head? / base? - 1.0)),
            })
        }));
        times.sort_by(|one, other| other.size().total_cmp(&one.size()));

        let machines = |times: &Times| IndexSet::<String>::from_iter(times.0.keys().map(|timed| timed.machine.clone()));
        let sides = [machines(base), machines(head)];
        let machines: Vec<String> = sides[0].intersection(&sides[1]).cloned().collect();
        let are_unlike = machines.is_empty() && sides.iter().all(|side| !side.is_empty());
        let list = |side: IndexSet<String>| {
            first_few(side.iter().map(|name| if name.is_empty() { "an unnamed machine" } else { name }), 3)
        };
        Self {
            time_change: change(&|_| true).filter(|_| machines.len() == 1),
            times,
            damaged_timings: samples.iter().flat_map(|side| side.damaged()).count(),
            machines,
            unlike_machines: are_unlike.then(|| sides.map(list)),
        }
    }

    /// How many lines of markdown [`Self::section`] takes, at most.
    pub fn lines(&self, rows: usize) -> usize {
        self.section(rows).map_or(0, |_| 7 + self.notable().count().min(rows))
    }

    fn notable(&self) -> impl Iterator<Item = &TimeChange> {
        self.times.iter().filter(|one| one.has_other_counts() || one.time_change.abs() >= LEAST_CHANGE[1])
    }

    /// `None` unless both sides were timed.
    pub fn section(&self, rows: usize) -> Option<Block> {
        if let Some([base, head]) = &self.unlike_machines {
            let cause = format!("Base was timed on {base} and head on {head}, so their times do not compare.");
            return Some(section("Time", "", vec![text(cause)]));
        }
        let has_machines = self.machines.len() > 1;
        let shown = self.notable().take(rows).map(|one| {
            let name = if has_machines { format!("{}@{}", one.benchmark, one.machine) } else { one.benchmark.clone() };
            vec![Cell::name(&name), Cell::change(Some(one.time_change)), Cell::change(one.instructions_change)]
        });
        let mut summary =
            format!("{} of {} moved", self.notable().count(), counted(self.times.len(), "timed benchmark"));
        if let Some(change) = self.time_change {
            summary += &format!("; the geometric mean is {}", Cell::change(Some(change)));
        }
        if self.damaged_timings > 0 {
            summary += &format!("; what was damaged in {} is left out", counted(self.damaged_timings, "file"));
        }
        let mut blocks = vec![text(summary + ". One run's time can be off by several percent.")];
        if self.notable().next().is_some() {
            blocks.push(table([left("Benchmark"), right("Time"), right("Instructions")], shown));
        }
        (!self.times.is_empty() || self.damaged_timings > 0).then(|| section("Time", "", blocks))
    }
}

impl TimeChange {
    fn has_other_counts(&self) -> bool {
        self.instructions_change.is_some_and(|change| change.abs() >= LEAST_CHANGE[0])
    }

    /// A change in counts is surer than one in time alone, so it ranks as both together.
    fn size(&self) -> f64 {
        self.time_change.abs() + self.instructions_change.map_or(0.0, f64::abs)
    }
}
