//! bench_runner's `results` tree: folders named `bm-<date>-<version>-<hash>[-<flags>]`.
//! One folder can hold the runs of several machines and forks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::configs::{self, Config};
use super::names::{PartName, file_name};
use super::{Plan, Source, entries};
use crate::diagnostics::{Diagnostic, Result, Severity, counted, first_few};
use crate::layout::names::BenchRunnerName;

struct FolderName {
    day: NaiveDate,
    commit: String,
    flags: String,
}

impl FolderName {
    fn of(path: &Path) -> Option<Self> {
        let name = file_name(path);
        let parts: Vec<&str> = name.splitn(5, '-').collect();
        let ["bm", date, _version, commit, flags @ ..] = &parts[..] else { return None };
        let day = NaiveDate::parse_from_str(date, "%Y%m%d").ok()?;
        Some(Self { day, commit: (*commit).to_owned(), flags: flags.concat() })
    }
}

pub fn is_run_folder(path: &Path) -> bool {
    FolderName::of(path).is_some() && path.is_dir()
}

/// One line of history from the run folders among `paths`. `None` if they hold no runs.
pub fn plan(paths: &[PathBuf], wanted: Option<&str>) -> Result<Option<Plan>> {
    let folders: Vec<Result<_>> = paths.par_iter().map(|path| runs_in(path)).collect();
    let mut lines = IndexMap::<Config, Vec<Source>>::new();
    for runs in folders {
        for (config, source) in runs? {
            lines.entry(config).or_default().push(source);
        }
    }
    if lines.is_empty() {
        return Ok(None);
    }
    let choice = configs::choose(lines, wanted)?;
    let mut plan = Plan { is_dated: true, ..Plan::in_turn(choice.runs) };
    if !choice.others.is_empty() {
        let others = choice.others.iter().map(|(name, runs)| format!("{name} ({})", counted(runs, "run")));
        let (name, others) = (&choice.name, first_few(others, 12));
        let note = format!("following the {name} runs; --config picks another line of history: {others}");
        let tree = paths[0].parent().filter(|tree| *tree != Path::new("")).unwrap_or(Path::new("."));
        plan.diagnostics.push(Diagnostic::new(Severity::Note, tree.display(), note));
    }
    plan.config = Some(choice.name);
    plan.other_configs = choice.others.into_iter().map(|(name, _)| name).collect();
    Ok(Some(plan))
}

/// Many folders hold only timings, and so no run.
fn runs_in(folder: &Path) -> Result<Vec<(Config, Source)>> {
    let Some(name) = FolderName::of(folder).filter(|_| folder.is_dir()) else { return Ok(Vec::new()) };
    let mut files_by_run = BTreeMap::<String, Vec<PathBuf>>::new();
    for file in entries(folder)? {
        if let Some(PartName { run, .. }) = PartName::of(&file) {
            files_by_run.entry(run).or_default().push(file);
        }
    }
    let runs = files_by_run.into_values().map(|files| {
        let (day, commit) = (Some(name.day), Some(name.commit.clone()));
        (config(&files[0], &name.flags), Source { path: folder.to_owned(), files, day, commit, variant: String::new() })
    });
    Ok(runs.collect())
}

fn config(file: &Path, flags: &str) -> Config {
    let (file, flags) = (file_name(file), flags.to_owned());
    let Some(name) = BenchRunnerName::parse(&file) else { return Config { flags, ..Config::default() } };
    let is_maintenance = name.reference.strip_prefix("3.").is_some_and(|minor| minor.parse::<u8>().is_ok());
    Config {
        flags,
        fork: percent_decode_str(name.fork).decode_utf8_lossy().into_owned(),
        branch: if is_maintenance { name.reference.to_owned() } else { String::new() },
        nickname: name.runner.to_owned(),
        architecture: name.machine.to_owned(),
    }
}
