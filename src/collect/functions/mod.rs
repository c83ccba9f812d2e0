//! Counts by Python function, in two more launches of each benchmark whose dumps are thrown away.

mod file_names;
mod prune;
mod record;
pub mod source_folders;
mod watcher;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::benchmark::{Benchmark, Runner, Work};
use super::launch::Outcome;
use super::schedule::Schedule;
use super::scripts::Program;
use crate::diagnostics::{Error, Result, about};
use crate::run::functions::Functions;
use file_names::FileNames;
use record::{Launch, Record};
use watcher::Pass;
pub(super) use watcher::Watcher;

/// A watched launch may take this many times the timeout.
const SLOWDOWN: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Never,
    /// An interpreter that cannot be watched gets a note.
    IfPossible,
    /// An interpreter that cannot be watched is an error, before any benchmark runs.
    Always,
}

pub(super) fn prepare(watch: Watch, runner: &Runner) -> Result<Option<Watcher>> {
    if watch == Watch::Never {
        return Ok(None);
    }
    let error = match Watcher::build(runner).and_then(|watcher| try_out(watcher, runner)) {
        Ok(watcher) => return Ok(Some(watcher)),
        Err(error) => error,
    };
    super::interrupt::check()?;
    let refusal = format!("cannot count by function: {error}");
    if watch == Watch::Always {
        return Err(Error::in_file(runner.interpreter.path.display(), refusal));
    }
    runner.observer.note(&refusal);
    Ok(None)
}

fn try_out(watcher: Watcher, runner: &Runner) -> Result<Watcher> {
    let program = Program { name: String::new(), arguments: vec!["-c".into(), "pass".into()] };
    let trial = Benchmark { name: String::new(), work: Work::Program(&program) };
    launch(&trial, Pass::Counts, &watcher, runner)?.map_err(|fault| fault.fatal("a trial run", runner.observer))?;
    Ok(watcher)
}

/// By benchmark. One that cannot be watched keeps its own counts, and gets a warning.
pub(super) fn of_all(
    benchmarks: &[Benchmark],
    watcher: Option<&Watcher>,
    runner: &Runner,
    schedule: &Schedule,
) -> Result<BTreeMap<String, Arc<Functions>>> {
    let Some(watcher) = watcher else { return Ok(BTreeMap::new()) };
    let runner = &Runner { timeout: runner.timeout.map(|timeout| timeout.saturating_mul(SLOWDOWN)), ..*runner };
    let counted = Vec::from_iter(benchmarks.iter().filter(|benchmark| !schedule.has_failed(&benchmark.name)));
    let watched = schedule.run("watching", &counted, |benchmark| {
        let (name, outcome) = (&benchmark.name, of_one(benchmark, watcher, runner)?);
        match &outcome {
            Ok(_) => runner.observer.progress(&format!("{name}: watched")),
            Err(fault) => {
                let last_line = fault.output.lines().last().map(|line| format!(" ({})", line.trim()));
                let cause = format!("{}{}", fault.reason, last_line.unwrap_or_default());
                runner.observer.warn(&format!("{name} has no functions: its watched launch {cause}"));
            }
        }
        Ok(outcome.ok().map(|(functions, names)| ((name.clone(), Arc::new(functions)), names.used_roots)))
    })?;
    let (functions, roots): (_, Vec<_>) = watched.into_iter().flatten().unzip();
    source_folders::remember(roots.into_iter().flatten());
    Ok(functions)
}

fn of_one(benchmark: &Benchmark, watcher: &Watcher, runner: &Runner) -> Result<Outcome<(Functions, FileNames)>> {
    let mut passes = Vec::new();
    for pass in [Pass::Counts, Pass::Sites] {
        match launch(benchmark, pass, watcher, runner)? {
            Ok(records) => passes.push(records),
            Err(fault) => return Ok(Err(fault)),
        }
    }
    let script_folder = script_folder(&runner.command(benchmark)?);
    let mut names = FileNames::new(&watcher.standard_library, &script_folder, dirs::home_dir().as_deref());
    let launch = Launch::join(&passes[0], &passes[1], &mut names);
    Ok(Ok((prune::prune(&launch, &names), names)))
}

/// Runs as the first repeat did.
fn launch(benchmark: &Benchmark, pass: Pass, watcher: &Watcher, runner: &Runner) -> Result<Outcome<Vec<Record>>> {
    let scratch = runner.launcher.scratch();
    // A launch that had to compile modules is repeated, and only the last one's records count.
    let last_folder = RefCell::new(Err(Error::new("nothing was launched")));
    let watch = |command: &mut Command| {
        let folder = TempDir::new_in(scratch).map_err(about(scratch));
        *last_folder.borrow_mut() =
            folder.and_then(|folder| watcher.apply(command, pass, folder.path()).map(|()| folder));
    };
    let outcome = runner.count(benchmark, 1, &watch)?;
    let folder = last_folder.into_inner()?;
    Ok(outcome.and_then(|finished| match record::read_all(folder.path()) {
        Ok(records) if records.is_empty() => Err(finished.ending.fault("did not load the watcher")),
        read => read.map_err(|cause| finished.ending.fault(cause)),
    }))
}

/// The folder that Python puts first on its import path.
fn script_folder(command: &Command) -> PathBuf {
    let arguments = command.get_args().take_while(|argument| *argument != "-m" && *argument != "-c");
    let script = arguments.map(Path::new).find_map(|path| path.canonicalize().ok());
    script.and_then(|script| script.ancestors().find(|path| path.is_dir()).map(Path::to_owned)).unwrap_or(".".into())
}
