//! Reads one step, and keeps only the numbers that the series needs.

use super::repeats::{self, Name, Repeats, Values};
use super::selection::{Matches, Selection};
use super::steps::Step;
use super::time::Timings;
use crate::compare::{Readings, RunSummary};
use crate::diagnostics::{Diagnostic, Result, Severity, counted, first_few};
use crate::ingest::{self, Loaded, ReadOptions, Samples, Sampling};
use crate::layout::steps::{PlannedStep, StepInput, same_commit};
use crate::measurements::pyperf;
use crate::metrics::{self, Metric};
use crate::run::Run;
use crate::source::{input_name, peek};
use crate::verdict::Wanted;

/// Has a value wherever a run has the benchmark.
pub const ALWAYS_READ: Metric = Metric::Instructions;
/// Always read too, to tell whether a change in time had a change in counts beside it. Instructions come first.
pub const WORK: [Metric; 4] = [ALWAYS_READ, Metric::Uops, Metric::Allocations, Metric::GcVisits];

#[derive(Default)]
pub struct Measured<'a> {
    pub repeats: Repeats,
    pub runs: Vec<KeptRun<'a>>,
    pub timings: Timings<'a>,
    /// One for each run, and one for all the measurement files but timings.
    pub matches: Vec<Matches>,
    pub diagnostics: Vec<Diagnostic>,
    /// The metrics that may be misspelt, as this step lacks them, and a note for each.
    pub doubts: Vec<(Metric, String)>,
    /// Whether damaged dumps or rows were left out.
    pub is_damaged: bool,
    /// How many of them this reading left out, or a saved run says were.
    pub left_out: u64,
    /// What was left out of each damaged measurement file, and of a run of which nothing is left.
    pub omissions: Vec<String>,
    commits: Vec<String>,
    date: Option<String>,
    has_more_than_timings: bool,
}

/// What is left of a pystats run once its counters are dropped.
pub struct KeptRun<'a> {
    pub source: &'a StepInput,
    pub metrics: Vec<Metric>,
    pub summary: RunSummary,
    pub readings: Readings,
    /// What the gate needs, if there is one. It is among the readings.
    pub wanted: Wanted,
}

pub fn measure<'a>(
    place: &'a PlannedStep,
    selection: &Selection,
    options: &ReadOptions,
) -> Result<(Step, Measured<'a>)> {
    let mut measured = Measured::default();
    for source in &place.sources {
        measured.add_source(source, selection, options)?;
    }
    if !measured.repeats.is_empty() {
        let (chosen, matches) = repeats::choose(std::mem::take(&mut measured.repeats), &selection.metrics);
        measured.repeats = chosen;
        measured.matches.push(matches);
    }

    let input = place.sources.first().map(|source| input_name(&source.path)).unwrap_or_default();
    if measured.commits.len() > 1 {
        let commits = first_few(&measured.commits, 3);
        let message = format!("step {} averages measurements of several commits: {commits}", place.n);
        measured.diagnostics.push(Diagnostic::new(Severity::Warning, &input, message));
    }
    let named_commit = || place.sources.iter().find_map(|source| source.commit.clone());
    let named_day = || place.sources.iter().find_map(|source| Some(source.day?.to_string()));
    let commit = measured.commits.first().cloned().or_else(named_commit);
    let date = measured.date.take().or_else(named_day);
    let has_only_timings = !measured.has_more_than_timings;
    Ok((
        Step { n: place.n, commit, subject: None, date, input, name: String::new(), left_out: 0, has_only_timings },
        measured,
    ))
}

impl<'a> Measured<'a> {
    /// Whether it has no counts, and no measurements but timings.
    pub fn is_gap(&self) -> bool {
        self.matches.is_empty()
    }

    fn add_source(&mut self, source: &'a StepInput, selection: &Selection, options: &ReadOptions) -> Result<()> {
        // Only the file itself may tell which commit's counts it goes with.
        let is_needed_now = source.is_timings && source.commit.is_none() || !peek::can_be_read_again(&source.path);
        let timings = wants_timings(selection) || is_needed_now;
        if source.is_timings && !timings {
            self.timings.unread.push(source);
            return Ok(());
        }
        let options = ReadOptions { sampling: Sampling { measurements: true, timings }, ..options.clone() };
        let mut loaded = ingest::load_source(source, &options)?;
        selection.benchmarks.apply(&mut loaded)?;
        self.diagnostics.extend(loaded.diagnostics_with_omissions());
        let Loaded { run, samples, was_saved, .. } = loaded;
        self.is_damaged |= run.facts.damaged_files > 0 || run.facts.skipped_dumps > 0;
        self.left_out = self.left_out.saturating_add(run.facts.skipped_dumps);
        if run.is_empty() && run.facts.skipped_dumps > 0 {
            self.omissions.push(counted(run.facts.skipped_dumps, "dump"));
        }
        if let Some(commit) = run.commit() {
            self.saw_commit(commit);
        }
        self.date = self.date.take().or_else(|| run.facts.metadata.text("commit_date").map(str::to_owned));

        let has_samples = samples.has_unread_timings || samples.files.iter().any(|file| !file.found.samples.is_empty());
        let has_files = samples.has_unread_timings || !samples.files.is_empty();
        self.has_more_than_timings |= was_saved || !run.is_empty() || !has_files && !source.is_timings;
        self.add_samples(source, samples);
        if !run.is_empty() {
            self.add_run(source, &run, selection);
        } else if was_saved || !has_samples {
            let note = "this run recorded nothing, and is a gap in the series";
            self.diagnostics.push(Diagnostic::new(Severity::Note, input_name(&source.path), note));
        }
        Ok(())
    }

    /// Takes in a step that has nothing but timings.
    pub fn absorb_timings(&mut self, other: Self) {
        self.timings.absorb(other.timings);
        self.diagnostics.extend(other.diagnostics);
        self.omissions.extend(other.omissions);
        self.is_damaged |= other.is_damaged;
        self.left_out += other.left_out;
    }

    pub fn note_damage(&mut self, samples: &Samples) {
        for file in samples.damaged() {
            let left_out =
                if file.found.samples.is_empty() { "all".into() } else { counted(file.found.damage.len(), "row") };
            self.omissions.push(format!("{left_out} of {}", file.origin.last_name()));
            self.left_out += file.found.damage.len() as u64;
            self.is_damaged = true;
        }
    }

    fn add_samples(&mut self, source: &'a StepInput, samples: Samples) {
        self.note_damage(&samples);
        self.timings.unread.extend(samples.has_unread_timings.then_some(source));
        let mut timings = Vec::new();
        for file in samples.files {
            file.found.commits.iter().for_each(|commit| self.saw_commit(commit));
            self.date = self.date.take().or_else(|| file.found.commit_date.clone());
            if file.tool == pyperf::TOOL {
                timings.push(file);
                continue;
            }
            self.has_more_than_timings = true;
            let folder = if file.folder.is_empty() { &source.variant } else { &file.folder };
            for sample in &file.found.samples {
                let variant = below(sample.variant.as_ref().unwrap_or(folder), &sample.part);
                let name = Name { metric: sample.metric.clone(), variant, context: sample.context.clone() };
                self.repeats.entry(name).or_insert_with(|| Values::new(sample.quantity)).add(sample);
            }
        }
        self.timings.add(&source.variant, &timings);
    }

    fn add_run(&mut self, source: &'a StepInput, run: &Run, selection: &Selection) {
        let (metrics, matches) = selection.metrics_of(run);
        self.doubts.extend(metrics.iter().filter_map(|metric| Some((metric.clone(), metrics::doubt(metric, run)?))));
        self.matches.push(matches);
        let wanted = selection.gate.as_ref().map(|gate| gate.wanted(run)).unwrap_or_default();
        let all = [&metrics[..], &WORK, &wanted.metrics].concat();
        let readings = if selection.gate.is_some() { Readings::with_noise(run, &all) } else { Readings::of(run, &all) };
        self.runs.push(KeptRun { source, metrics, summary: RunSummary::of(run), readings, wanted });
    }

    fn saw_commit(&mut self, commit: &str) {
        // Two are enough to warn of, and a third to show that there are more.
        if self.commits.len() < 4 && !self.commits.iter().any(|known| same_commit(known, commit)) {
            self.commits.push(commit.to_owned());
        }
    }
}

/// `variant/part`, or whichever of them there is.
pub fn below(variant: &str, part: &str) -> String {
    if variant.is_empty() || part.is_empty() { [variant, part].concat() } else { format!("{variant}/{part}") }
}

/// Whether a chosen metric is one of pyperf's, or arithmetic on one.
pub fn wants_timings(selection: &Selection) -> bool {
    let is_meant = |text: &str, metric: &str| {
        let mut words = text.split([' ', '(', ')']).map(|word| word.trim_start_matches("pyperf:"));
        words.any(|word| metrics::Pattern::new(word).matches(metric) && (word != "*" || text.trim() == word))
    };
    let mut chosen = selection.metrics.iter();
    selection.metrics.is_empty() || chosen.any(|text| pyperf::METRICS.iter().any(|metric| is_meant(text, metric)))
}
