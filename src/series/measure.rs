//! Reads one step, and keeps only the numbers that the series needs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::files::{self, Kind};
use super::formats::Measurements;
use super::places::{self, Place, Source};
use super::repeats::{self, Name, Repeats};
use super::selection::{Matches, Selection};
use super::steps::{Step, same_commit};
use crate::compare::{Outline, Readings};
use crate::diagnostics::{Diagnostic, Error, Result, Severity, counted, first_few};
use crate::ingest::{self, Loaded, ReadOptions};
use crate::metrics::{self, Metric};
use crate::source::{Unpacked, input_name, list_files};

/// Has a value wherever a run has the benchmark.
pub const ALWAYS_READ: Metric = Metric::Instructions;

#[derive(Default)]
pub struct Measured<'a> {
    pub repeats: Repeats,
    pub runs: Vec<KeptRun<'a>>,
    /// One for each run, and one for all the measurement files. None if the step recorded nothing.
    pub matches: Vec<Matches>,
    pub diagnostics: Vec<Diagnostic>,
    /// The metrics that may be misspelt, as this step lacks them, and a note for each.
    pub doubts: Vec<(Metric, String)>,
    pub is_damaged: bool,
    commits: Vec<String>,
    date: Option<String>,
}

/// What is left of a pystats run once its counters are dropped.
pub struct KeptRun<'a> {
    pub source: &'a Source,
    pub metrics: Vec<Metric>,
    pub outline: Outline,
    pub readings: Readings,
}

pub fn measure<'a>(place: &'a Place, selection: &Selection, options: &ReadOptions) -> Result<(Step, Measured<'a>)> {
    let mut measured = Measured::default();
    for source in &place.sources {
        if !source.files.is_empty() || !measured.add_measurement_files(&source.path, &source.variant)? {
            measured.add_run(source, selection, options)?;
        }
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
    Ok((Step { n: place.n, commit, subject: None, date, input }, measured))
}

/// The run at `source`, or the part of it that `files` hold.
pub fn load(source: &Source, files: &[PathBuf], options: &ReadOptions) -> Result<Loaded> {
    if files.is_empty() {
        ingest::load(&source.path, options)
    } else {
        ingest::load_files(&source.path.display().to_string(), files, options)
    }
}

/// Names the archive where the diagnostics name its temporary folder.
pub fn in_users_terms(unpacked: &Unpacked, diagnostics: &mut [Diagnostic]) {
    for diagnostic in diagnostics {
        *diagnostic = diagnostic.clone().reworded(|text| unpacked.in_users_terms(text));
    }
}

impl<'a> Measured<'a> {
    pub fn is_gap(&self) -> bool {
        self.matches.is_empty()
    }

    /// Returns whether they are all that `root` holds. If not, it is a pystats run, or has one as well.
    fn add_measurement_files(&mut self, root: &Path, variant: &str) -> Result<bool> {
        let (paths, lost) = if root.is_dir() {
            list_files(root)?
        } else {
            (Vec::from_iter(root.is_file().then(|| root.to_owned())), Vec::new())
        };
        let (mut has_measurements, mut has_dumps, mut others) = (false, false, Vec::new());
        for path in &paths {
            let below = path.strip_prefix(root).unwrap_or(path);
            match files::read(path)? {
                Kind::Measurements(measurements) => {
                    let folders: Vec<_> = below.parent().into_iter().flatten().map(OsStr::to_string_lossy).collect();
                    let variant = if folders.is_empty() { variant.to_owned() } else { folders.join("/") };
                    self.add_measurements(path, measurements, &variant)?;
                    has_measurements = true;
                }
                Kind::Dump => has_dumps = true,
                Kind::Other => others.push(below.display()),
            }
        }
        if has_dumps || !has_measurements {
            return Ok(false);
        }
        self.is_damaged |= !lost.is_empty();
        self.diagnostics.extend(lost);
        if !others.is_empty() {
            let (count, names) = (counted(others.len(), "file"), first_few(&others, 5));
            self.say(Severity::Note, root, format!("skipped {count} without measurements: {names}"));
        }
        Ok(true)
    }

    /// Returns whether the source is an archive of measurement files.
    fn add_archived_measurements(&mut self, source: &Source, options: &ReadOptions) -> Result<bool> {
        if !files::is_archive(&source.path) {
            return Ok(false);
        }
        let unpacked = Unpacked::new(&source.path, &options.source())?;
        let found = self.add_measurement_files(&places::innermost(unpacked.path()), &source.variant);
        in_users_terms(&unpacked, &mut self.diagnostics);
        found.map_err(|error| Error::new(unpacked.in_users_terms(&error.to_string())))
    }

    fn add_measurements(&mut self, file: &Path, found: Measurements, variant: &str) -> Result<()> {
        if found.samples.is_empty() {
            let (line, cause) =
                found.malformed.into_iter().next().unwrap_or((1, "it holds no measurements".to_owned()));
            return Err(Error::in_file(format!("{}:{line}", file.display()), cause));
        }
        if found.malformed.is_empty() && found.samples.iter().all(|sample| sample.value.is_none()) {
            self.say(Severity::Warning, file, "every event is <not counted> or <not supported>");
        }
        for (line, cause) in found.malformed {
            let warning = Diagnostic::new(Severity::Damage, file.display(), format!("malformed row: {cause}"));
            self.diagnostics.push(warning.at_line(line));
            self.is_damaged = true;
        }
        for note in found.notes {
            self.say(Severity::Note, file, note);
        }
        for sample in found.samples {
            let (variant, context) = match sample.label {
                Some(label) => {
                    self.saw_commit(&label.commit);
                    (label.variant, label.context)
                }
                None => (variant.to_owned(), String::new()),
            };
            self.repeats.entry(Name { metric: sample.metric, variant, context }).or_default().extend(sample.value);
        }
        Ok(())
    }

    fn add_run(&mut self, source: &'a Source, selection: &Selection, options: &ReadOptions) -> Result<()> {
        let Loaded { run, diagnostics, .. } = load(source, &source.files, options)?;
        self.is_damaged |= run.facts.damaged_files > 0;
        self.diagnostics.extend(diagnostics);
        if let Some(commit) = run.commit() {
            self.saw_commit(commit);
        }
        if let Some(date) = run.facts.metadata.text("commit_date") {
            self.date.get_or_insert_with(|| date.to_owned());
        }
        if run.is_empty() {
            if !self.add_archived_measurements(source, options)? {
                self.say(Severity::Note, &source.path, "this run recorded nothing, and is a gap in the series");
            }
            return Ok(());
        }

        let (metrics, matches) = selection.metrics_of(&run);
        self.doubts.extend(metrics.iter().filter_map(|metric| Some((metric.clone(), metrics::doubt(metric, &run)?))));
        self.matches.push(matches);
        let readings = Readings::of(&run, &[&metrics[..], &[ALWAYS_READ]].concat());
        self.runs.push(KeptRun { source, metrics, outline: Outline::of(&run), readings });
        Ok(())
    }

    fn saw_commit(&mut self, commit: &str) {
        // Two are enough to warn of, and a third to show that there are more.
        if self.commits.len() < 4 && !self.commits.iter().any(|known| same_commit(known, commit)) {
            self.commits.push(commit.to_owned());
        }
    }

    fn say(&mut self, severity: Severity, file: &Path, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(severity, file.display(), message));
    }
}
