//! pyperf's timings in a series: their lines, their lasting changes, and what they say of the changes in counts.

mod beside_counts;
mod detect;
mod events;
mod slow_nights;

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::measure::{Measured, below};
use super::repeats::{self, Name, Repeats, Values};
use super::selection::{Matches, Selection};
use crate::compare::{Timed, Times};
use crate::ingest::MeasurementFile;
use crate::layout::steps::Source;
use crate::measurements::pyperf;
pub use beside_counts::{Counted, add_time_changes};
pub use events::add_events;

/// pyperf's results at one step.
#[derive(Default)]
pub struct Timings<'a> {
    /// Each with the variant that its source's name gives. They wait here until all steps' machines are known.
    pub files: Vec<(&'a str, MeasurementFile)>,
    /// Those that no chosen metric needed. They are read if there is a change to explain.
    pub unread: Vec<&'a Source>,
    /// `None` if nothing was timed.
    pub matches: Option<Matches>,
    means: Times,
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

/// Turns each step's files into repeats of the chosen metrics.
pub fn add_repeats(measured: &mut [Measured], selection: &Selection) -> TimedLines {
    // For each machine: how many files it timed, and the last step.
    let mut machines = IndexMap::<String, (usize, usize)>::new();
    for (at, step) in measured.iter().enumerate() {
        for machine in
            step.timings.files.iter().map(|(_, file)| Timed::machine_of(file)).filter(|name| !name.is_empty())
        {
            let (files, last) = machines.entry(machine).or_default();
            (*files, *last) = (*files + 1, at);
        }
    }
    let usual_machine = machines.into_iter().min_by_key(|(_, seen)| Reverse(*seen)).unwrap_or_default().0;
    let mut lines = TimedLines { usual_machine, ..TimedLines::default() };

    for step in measured {
        let files = std::mem::take(&mut step.timings.files);
        let files: Vec<(&str, &MeasurementFile)> = files.iter().map(|(variant, file)| (*variant, file)).collect();
        step.timings.means = Times::of(&files);
        let mut all = Repeats::new();
        for (timed, samples) in Timed::samples(&files) {
            let variant = lines.variant(&timed);
            for samples in samples.chunk_by(|one, next| one.metric == next.metric) {
                let name = Name { metric: samples[0].metric.clone(), variant: variant.clone(), context: String::new() };
                let values = all.entry(name).or_insert_with(|| Values::new(samples[0].quantity));
                samples.iter().for_each(|sample| values.add(sample));
            }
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
