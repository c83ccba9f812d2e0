//! pyperf's timings in a series: their lines, their lasting changes, and what they say of the changes in counts.

mod beside_counts;
mod detect;
mod events;
mod slow_nights;

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::measure::{Measured, below};
use super::repeats::{self, Name, Repeats, Values};
use super::selection::{Matches, Selection};
use crate::compare::{Timed, Times};
use crate::ingest::MeasurementFile;
use crate::layout::steps::StepInput;
use crate::measurements::pyperf;
pub use beside_counts::{Counted, add_time_changes};
pub use events::add_events;

/// pyperf's results at one step.
#[derive(Default)]
pub struct Timings<'a> {
    /// By benchmark and metric. They wait here until the machines of all steps are known.
    repeats: IndexMap<(Timed, String), Values>,
    /// When pyperf began to measure.
    pub measured_at: Option<String>,
    /// Those that no chosen metric needed. They are read if there is a change to explain.
    pub unread: Vec<&'a StepInput>,
    /// `None` if nothing was timed.
    pub matches: Option<Matches>,
    means: Times,
}

impl Timings<'_> {
    /// Keeps the little that is needed of one source's files. `variant` is from the source's name.
    pub fn add(&mut self, variant: &str, files: &[MeasurementFile]) {
        self.measured_at = self.measured_at.take().or_else(|| files.first()?.found.measured_at.clone());
        for (timed, samples) in Timed::samples(variant, files) {
            let key = (timed, samples[0].metric.clone());
            let values = self.repeats.entry(key).or_insert_with(|| Values::new(samples[0].quantity));
            samples.iter().for_each(|sample| values.add(sample));
        }
        let times = self.repeats.iter().filter(|((_, metric), _)| metric == pyperf::TIME);
        self.means.0.extend(times.filter_map(|((timed, _), values)| Some((timed.clone(), values.point(0).mean?))));
    }

    pub fn absorb(&mut self, other: Self) {
        self.repeats.extend(other.repeats);
        self.means.0.extend(other.means.0);
        self.unread.extend(other.unread);
    }
}

/// What each line of pyperf's is of, by the line's variant.
#[derive(Default)]
pub struct TimedLines {
    by_variant: IndexMap<String, Timed>,
    /// The machine that timed the most steps. The lines of any other have its name after `@`.
    usual_machine: String,
}

impl TimedLines {
    /// The script of pyperformance that the line of this variant is part of, if it has another name.
    pub fn script_of(&self, variant: &str) -> Option<&'static str> {
        pyperf::script_of(&self.by_variant.get(variant)?.benchmark)
    }

    fn variant(&self, timed: &Timed) -> String {
        let variant = below(&timed.variant, &timed.benchmark);
        if self.is_usual(timed) { variant } else { format!("{variant}@{}", timed.machine) }
    }

    fn is_usual(&self, timed: &Timed) -> bool {
        timed.machine.is_empty() || timed.machine == self.usual_machine
    }
}

/// Turns each step's timings into repeats of the chosen metrics.
pub fn add_repeats(measured: &mut [Measured], selection: &Selection) -> TimedLines {
    // For each machine: how many steps it timed, and the last step.
    let mut machines = IndexMap::<String, (usize, usize)>::new();
    for (at, step) in measured.iter().enumerate() {
        let theirs: IndexSet<&String> = step.timings.repeats.keys().map(|(timed, _)| &timed.machine).collect();
        for machine in theirs.into_iter().filter(|name| !name.is_empty()) {
            let (steps, last) = machines.entry(machine.clone()).or_default();
            (*steps, *last) = (*steps + 1, at);
        }
    }
    let usual_machine = machines.into_iter().min_by_key(|(_, seen)| Reverse(*seen)).unwrap_or_default().0;
    let mut lines = TimedLines { usual_machine, ..TimedLines::default() };

    for step in measured {
        let mut all = Repeats::new();
        for ((timed, metric), values) in std::mem::take(&mut step.timings.repeats) {
            let variant = lines.variant(&timed);
            all.insert(Name { metric, variant: variant.clone(), context: String::new() }, values);
            lines.by_variant.entry(variant).or_insert(timed);
        }
        if !all.is_empty() {
            let (chosen, matches) = repeats::choose(all, &selection.metrics);
            step.repeats.extend(chosen);
            step.timings.matches = Some(matches);
        }
    }
    lines
}
