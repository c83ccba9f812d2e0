//! bench_runner's `results` tree: folders named `bm-<date>-<version>-<hash>[-<flags>]`.
//! One folder can hold the counts and the timings of several machines and forks.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDate;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::lines::{self, Build, Machine, Night};
use super::names::{file_name, json_stem, run_and_benchmark};
use super::{Entry, Plan, StepInput, Tree};
use crate::diagnostics::{Diagnostic, Result, Severity, counted, first_few};
use crate::layout::names::{BenchRunnerName, is_timings};

struct FolderName {
    day: NaiveDate,
    /// As in `3.15.0a8+`.
    version: String,
    commit: String,
    flags: String,
}

impl FolderName {
    fn of(entry: &Entry) -> Option<Self> {
        let name = file_name(&entry.path);
        let parts: Vec<&str> = name.splitn(5, '-').collect();
        let ["bm", date, version, commit, flags @ ..] = &parts[..] else { return None };
        let day = NaiveDate::parse_from_str(date, "%Y%m%d").ok().filter(|_| entry.is_folder)?;
        Some(Self { day, version: (*version).to_owned(), commit: (*commit).to_owned(), flags: flags.concat() })
    }

    /// The 15 of `3.15.0a8+`, and whether main could have that version. It never has a second beta or anything later.
    fn release(&self) -> Option<(u32, bool)> {
        let (minor, rest) = self.version.strip_prefix("3.")?.split_once('.')?;
        Some((minor.parse().ok()?, rest.starts_with("0a") || rest == "0b1"))
    }
}

pub fn is_run_folder(entry: &Entry) -> bool {
    FolderName::of(entry).is_some()
}

/// One line of history from the run folders among `entries`. `None` if they hold no runs.
pub fn plan(tree: &dyn Tree, entries: &[Entry], wanted: Option<&str>) -> Result<Option<Plan>> {
    let folders: Vec<_> = entries.iter().filter_map(|entry| Some((&*entry.path, FolderName::of(entry)?))).collect();
    let listed: Vec<Result<_>> = folders.par_iter().map(|(path, name)| runs_in(tree, path, name)).collect();
    let mut runs: Vec<Found> = listed.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if runs.is_empty() {
        return Ok(None);
    }
    find_maintenance_branches(&mut runs);
    let choice = lines::choose(runs.into_iter().map(|run| run.night).collect(), wanted)?;
    let mut plan = Plan { is_dated: true, ..Plan::of(choice.steps) };
    if !choice.others.is_empty() {
        let others = choice.others.iter().map(|(name, runs)| format!("{name} ({})", counted(runs, "run")));
        let (name, others) = (&choice.name, first_few(others, 12));
        let note = format!("following the {name} runs; --config picks another line of history: {others}");
        let root = entries[0].path.parent().filter(|root| *root != Path::new("")).unwrap_or(Path::new("."));
        plan.diagnostics.push(Diagnostic::new(Severity::Note, root.display(), note));
    }
    plan.config = Some(choice.name);
    plan.other_configs = choice.others.into_iter().map(|(name, _)| name).collect();
    Ok(Some(plan))
}

struct Found<'a> {
    night: Night,
    folder: &'a FolderName,
    /// The branch or the hash that was asked for.
    reference: String,
}

fn runs_in<'a>(tree: &dyn Tree, path: &Path, folder: &'a FolderName) -> Result<Vec<Found<'a>>> {
    let mut sources = BTreeMap::<String, StepInput>::new();
    for file in tree.entries(path)? {
        let stem = json_stem(&file);
        let is_timings = is_timings(file_name(&file.path).as_bytes());
        // The fork's or the branch's name may end in "pystats" too.
        let is_whole = |run: &str| BenchRunnerName::parse(&stem).is_none() || BenchRunnerName::parse(run).is_some();
        let saved = || run_and_benchmark(&stem, is_whole);
        let Some((run, benchmark)) = (if is_timings { Some((&*stem, None)) } else { saved() }) else { continue };
        let source = sources.entry(run.to_owned()).or_insert_with(|| {
            let (day, commit) = (Some(folder.day), Some(folder.commit.clone()));
            StepInput { path: path.to_owned(), day, commit, is_timings, ..StepInput::default() }
        });
        source.files.push((file.path, benchmark.map(str::to_owned)));
    }
    let found = sources.into_iter().map(|(run, source)| {
        let name = BenchRunnerName::parse(&run);
        let [fork, reference, nickname, architecture] =
            name.map_or([""; 4], |name| [name.fork, name.reference, name.runner, name.machine]).map(str::to_owned);
        let fork = percent_decode_str(&fork).decode_utf8_lossy().into_owned();
        let build = Build { flags: folder.flags.clone(), fork, branch: String::new() };
        Found { night: Night { build, machine: Machine { nickname, architecture }, source }, folder, reference }
    });
    Ok(found.collect())
}

/// A run is often asked for by its hash, and then only its version tells its branch: main's never goes back.
fn find_maintenance_branches(runs: &mut [Found]) {
    let mut first_days = BTreeMap::<(String, u32), NaiveDate>::new();
    for run in &*runs {
        if let Some((minor, _)) = run.folder.release() {
            let first = first_days.entry((run.night.build.fork.clone(), minor)).or_insert(run.folder.day);
            *first = run.folder.day.min(*first);
        }
    }
    for Found { night, folder, reference } in runs {
        if reference.strip_prefix("3.").is_some_and(|minor| minor.parse::<u8>().is_ok()) {
            night.build.branch = reference.clone();
        } else if let Some((minor, may_be_main)) = folder.release().filter(|_| reference != "main") {
            let mut later = first_days.iter().filter(|((fork, other), _)| *fork == night.build.fork && *other > minor);
            if later.any(|(_, first_day)| !may_be_main || *first_day < folder.day) {
                night.build.branch = format!("3.{minor}");
            }
        }
    }
}
