//! A folder whose entries are steps: numbered, dated, or saved runs. No reading of it may leave out data in silence.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::names::{StepName, file_name, json_stem, run_and_benchmark};
use super::{DEEPEST, Entry, Holds, Plan, PlannedStep, StepInput, Tree};
use crate::diagnostics::{Diagnostic, Error, Result, Severity, counted, first_few};
use crate::layout::names::{self, BenchRunnerName};

/// An entry, or the saved files of one run.
struct Item {
    entry: Entry,
    files: Vec<(PathBuf, Option<String>)>,
    name: StepName,
    /// `None` where the name says that it is a step.
    holds: Option<Holds>,
}

#[derive(PartialEq)]
enum Role {
    Numbered,
    Dated,
    /// Data that is no step, such as a benchmark's dumps.
    PartOfRun,
    Other,
}

/// `None` if the folder is one step.
pub fn plan(tree: &dyn Tree, folder: &Path, entries: &[Entry]) -> Result<Option<Plan>> {
    if entries.iter().any(|entry| names::is_manifest(file_name(&entry.path).as_bytes())) {
        return Ok(None);
    }
    let items = items(tree, entries);
    let [numbered, dated, parts, others] = [Role::Numbered, Role::Dated, Role::PartOfRun, Role::Other]
        .map(|role| items.iter().filter(|item| item.role() == role).collect::<Vec<_>>());
    let steps = [&numbered[..], &dated].concat();
    let refuse = |doubt: String| {
        let remedy = "give the steps one by one, in order, or save one run with `pystats merge` and give that";
        Err(Error::in_file(folder.display(), format!("cannot tell the steps, as {doubt}; {remedy}")))
    };

    // A run's counts and its timings may lie side by side.
    let unnamed = |holds| steps.iter().filter(|item| item.name.is_plain() && item.holds == Some(holds)).count();
    let step_count = steps.len() - unnamed(Holds::SavedRun).min(unnamed(Holds::Timings));
    if !parts.is_empty() {
        let is_one_run = step_count <= parts.len() && steps.iter().filter(|item| item.holds.is_none()).count() < 2;
        let doubt = || format!("{} may be steps, and {} may be parts of one run", list(&steps), list(&parts));
        return if is_one_run { Ok(None) } else { refuse(doubt()) };
    }
    let mut plan = match (&numbered[..], &dated[..]) {
        ([], _) if step_count < 2 => return Ok(None),
        ([only], []) if only.holds == Some(Holds::Dump) => return Ok(None),
        (_, []) if may_be_benchmarks(&numbered) => return refuse(format!("{} may be benchmarks", list(&numbered))),
        (_, []) => by_number(&numbered),
        ([], _) => by_date(&steps),
        ([stray], [_, _, ..]) if stray.name.may_be_benchmark() => by_date(&steps),
        _ => return refuse(format!("{} go by number, and {} do not", list(&numbered), list(&dated))),
    };
    if !others.is_empty() {
        let note =
            format!("skipped {} with no number, date, commit or run: {}", counted(others.len(), "name"), list(&others));
        plan.diagnostics.push(Diagnostic::new(Severity::Note, folder.display(), note));
    }
    Ok(Some(plan))
}

/// `0-base` and `1-head` count up. `3-body` and `8-queens` do not, and `2-body` and `3-body` repeat their word.
fn may_be_benchmarks(numbered: &[&Item]) -> bool {
    let numbers: BTreeSet<u64> = numbered.iter().filter_map(|item| item.name.n).collect();
    let words: BTreeSet<_> = numbered.iter().map(|item| &item.name.commit).collect();
    let counts_up = numbers.last().is_some_and(|last| *last <= numbers.len() as u64) && words.len() >= numbers.len();
    !counts_up && numbered.iter().all(|item| item.holds == Some(Holds::Dump))
}

/// Entries that share a number are one step.
fn by_number(items: &[&Item]) -> Plan {
    let mut places = BTreeMap::<u64, Vec<StepInput>>::new();
    for item in items {
        places.entry(item.name.n.unwrap_or_default()).or_default().push(item.source(item.name.clone()));
    }
    Plan { places: places.into_iter().map(|(n, sources)| PlannedStep { n, sources }).collect(), ..Plan::default() }
}

/// In the order of the names, until the dates have been read.
fn by_date(items: &[&Item]) -> Plan {
    let name = |item: &Item| if item.name.n.is_some() { StepName::default() } else { item.name.clone() };
    let mut sources: Vec<StepInput> = items.iter().map(|item| item.source(name(item))).collect();
    sources.sort_by_cached_key(|source| with_numbers_padded(&file_name(&source.path)));
    Plan { is_dated: true, ..Plan::of(sources.into_iter().map(|source| vec![source])) }
}

impl Item {
    fn new(tree: &dyn Tree, entry: &Entry, files: Vec<(PathBuf, Option<String>)>) -> Self {
        let mut name = StepName::of(&entry.path);
        let holds = || if files.is_empty() { holds(tree, entry, 0) } else { Holds::SavedRun };
        let is_only_hash = !entry.is_folder && name.n.is_none() && name.day.is_none();
        let holds = if names::is_shard(file_name(&entry.path).as_bytes()) {
            name = StepName::default();
            Some(if holds() == Holds::Nothing { Holds::Nothing } else { Holds::Dump })
        } else if is_only_hash && file_name(&entry.path).contains(".txt") && name.commit.is_some() {
            // A dump's name is a hash too.
            name = StepName::default();
            Some(Holds::Dump)
        } else {
            (name.is_plain() || name.may_be_benchmark()).then(holds)
        };
        Self { entry: entry.clone(), files, name, holds }
    }

    fn role(&self) -> Role {
        match self.holds {
            Some(Holds::Nothing) if !self.entry.is_folder => Role::Other,
            _ if self.name.n.is_some() => Role::Numbered,
            None | Some(Holds::SavedRun | Holds::Timings) => Role::Dated,
            Some(Holds::Dump) => Role::PartOfRun,
            Some(Holds::Measurements | Holds::Archive) if self.entry.is_folder => Role::PartOfRun,
            Some(_) => Role::Other,
        }
    }

    fn source(&self, name: StepName) -> StepInput {
        let is_timings = self.holds == Some(Holds::Timings) && !self.entry.is_folder;
        StepInput { files: self.files.clone(), is_timings, ..StepInput::named(&self.entry.path, name) }
    }
}

/// What a file holds, or the first file in a folder that holds anything. Dumps count before what lies beside them.
fn holds(tree: &dyn Tree, entry: &Entry, depth: usize) -> Holds {
    if !entry.is_folder {
        return tree.holds(&entry.path);
    }
    let mut inside = if depth < DEEPEST { tree.entries(&entry.path).unwrap_or_default() } else { Vec::new() };
    inside.sort_by_key(|entry| (entry.is_folder, !file_name(&entry.path).contains(".txt")));
    let mut found = inside.iter().map(|entry| holds(tree, entry, depth + 1));
    found.find(|holds| *holds != Holds::Nothing).unwrap_or(Holds::Nothing)
}

/// The entries, with each `<run>pystats-<benchmark>.json` joined to its `<run>pystats.json`, and without reports.
fn items(tree: &dyn Tree, entries: &[Entry]) -> Vec<Item> {
    let stems: BTreeSet<String> = entries.iter().map(json_stem).collect();
    let (mut alone, mut runs) = (Vec::new(), IndexMap::<String, Vec<(&Entry, Option<String>)>>::new());
    for entry in entries.iter().filter(|entry| entry.is_folder || !names::is_report(file_name(&entry.path).as_bytes()))
    {
        let stem = json_stem(entry);
        // bench_runner's names say where the run's ends, even without its total.
        let is_run = |run: &str| stems.contains(run) || BenchRunnerName::parse(run).is_some();
        match run_and_benchmark(&stem, is_run) {
            Some((run, benchmark)) => runs.entry(run.into()).or_default().push((entry, benchmark.map(str::to_owned))),
            None => alone.push(entry),
        }
    }
    let mut items = Vec::new();
    for (run, mut files) in runs {
        files.sort_by(|one, other| one.1.cmp(&other.1));
        // `pystats-99b6418.json` and `pystats-41.json` are whole runs, even beside a `pystats.json`.
        let names_step = |name: &str| {
            let read = StepName::of(Path::new(name));
            name.parse::<u64>().is_ok() || !read.is_plain() && !read.may_be_benchmark()
        };
        if run == "pystats" && files.iter().filter_map(|(_, benchmark)| benchmark.as_deref()).all(names_step) {
            alone.extend(files.iter().map(|(entry, _)| *entry));
        } else {
            let paths = files.iter().map(|(entry, benchmark)| (entry.path.clone(), benchmark.clone()));
            items.push(Item::new(tree, files[0].0, paths.collect()));
        }
    }
    items.extend(alone.into_iter().map(|entry| Item::new(tree, entry, Vec::new())));
    items
}

/// Sorts `run-9` before `run-10`.
fn with_numbers_padded(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let words = letters.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).map(String::from_iter);
    words.map(|word| word.parse::<u64>().map_or(word, |number| format!("{number:020}"))).collect()
}

fn list(items: &[&Item]) -> String {
    first_few(items.iter().map(|item| file_name(&item.entry.path)), 5)
}
