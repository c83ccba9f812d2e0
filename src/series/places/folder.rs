//! A directory whose entries are steps: numbered, dated, or saved runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::names::{PartName, StepName, file_name};
use super::{Place, Plan, Source, entries};
use crate::diagnostics::{Diagnostic, Severity, counted, first_few};
use crate::layout::names::{self, BenchRunnerName};
use crate::series::files::is_saved_run;

/// Entries named `<n>-<commit>`. Those that share an `n` are one step.
pub fn numbered(directory: &Path, entries: &[PathBuf]) -> Option<Plan> {
    let (mut places, mut others) = (BTreeMap::<u64, Vec<Source>>::new(), Vec::new());
    for entry in entries {
        match StepName::of(entry).n {
            Some(n) if !is_report(entry) => places.entry(n).or_default().push(Source::whole(entry)),
            _ => others.push(entry),
        }
    }
    let places: Vec<Place> = places.into_iter().map(|(n, sources)| Place { n, sources }).collect();
    let diagnostics = skipped(directory, &others, "not named <n>-<commit>");
    (!places.is_empty()).then(|| Plan { places, diagnostics, ..Plan::default() })
}

/// Saved runs, and entries named by a date or a commit.
pub fn dated(directory: &Path, entries: &[PathBuf]) -> Option<Plan> {
    let (mut sources, mut others) = (Vec::new(), Vec::new());
    let mut split_runs = BTreeMap::<String, Vec<PathBuf>>::new();
    for entry in entries.iter().filter(|entry| !is_report(entry)) {
        let name = StepName::of(entry);
        if names::is_shard(file_name(entry).as_bytes()) {
            others.push(entry);
        } else if let Some(run) = run_of_part(entry) {
            split_runs.entry(run).or_default().push(entry.clone());
        } else if name.day.is_some() || (name.commit.is_some() && entry.is_dir()) || holds_saved_run(entry) {
            sources.push(Source::whole(entry));
        } else {
            others.push(entry);
        }
    }
    for files in split_runs.into_values() {
        // The total's name is the shortest.
        let total = files.iter().min_by_key(|file| file.as_os_str().len())?.clone();
        let is_split =
            PartName::of(&total)?.benchmark.is_none() || BenchRunnerName::parse(&file_name(&total)).is_some();
        if is_split {
            sources.push(Source { files, ..Source::whole(&total) });
        } else {
            sources.extend(files.iter().map(|file| Source::whole(file)));
        }
    }
    // Saved files may also lie among the dumps of one run.
    if sources.len() < 2 || sources.len() < others.iter().filter(|entry| may_hold_dumps(entry)).count() {
        return None;
    }
    sources.sort_by_cached_key(|source| with_numbers_padded(&file_name(&source.path)));
    let diagnostics = skipped(directory, &others, "with no date, commit or saved run");
    Some(Plan { is_dated: true, diagnostics, ..Plan::in_turn(sources) })
}

fn may_hold_dumps(entry: &Path) -> bool {
    entry.is_dir() || entry.extension().is_some_and(|extension| extension == "txt")
}

/// Whether `entry` is a saved run, or a folder with one and no dumps, as a downloaded artifact is.
fn holds_saved_run(entry: &Path) -> bool {
    match entries(entry) {
        Ok(inside) => !inside.iter().any(|path| may_hold_dumps(path)) && inside.iter().any(|path| is_saved_run(path)),
        Err(_) => is_saved_run(entry),
    }
}

/// The run that a file belongs to, if it is one of `<run>pystats.json` and `<run>pystats-<benchmark>.json`.
fn run_of_part(entry: &Path) -> Option<String> {
    let PartName { run, benchmark } = PartName::of(entry)?;
    // `pystats-99b6418.json` and `pystats-41.json` are whole runs.
    let suffix = benchmark.unwrap_or_default();
    let named = StepName::of(Path::new(&suffix));
    (named.commit.is_none() && named.day.is_none() && suffix.parse::<u64>().is_err()).then_some(run)
}

/// Reports and plots often lie beside the runs, under the same names.
fn is_report(entry: &Path) -> bool {
    names::is_report(file_name(entry).as_bytes()) && entry.is_file()
}

/// Sorts `run-9` before `run-10`.
fn with_numbers_padded(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let words = letters.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).map(String::from_iter);
    words.map(|word| word.parse::<u64>().map_or(word, |number| format!("{number:020}"))).collect()
}

fn skipped(directory: &Path, entries: &[&PathBuf], why: &str) -> Vec<Diagnostic> {
    if entries.is_empty() {
        return Vec::new();
    }
    let names = first_few(entries.iter().map(|entry| file_name(entry)), 5);
    let note = format!("skipped {} {why}: {names}", counted(entries.len(), "name"));
    vec![Diagnostic::new(Severity::Note, directory.display(), note)]
}
