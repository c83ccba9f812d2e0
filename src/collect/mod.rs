//! Runs benchmarks under an interpreter, and hands their dumps to `ingest`.
//!
//! Each process is started by [`launcher`], which keeps its dumps apart from all others. The dumps of those that count
//! gather in a temporary folder, with a sub-folder for each benchmark, and that is read like any other input.

mod benchmark;
mod bytecode;
pub mod cache;
pub mod descendants;
mod environment;
mod folders;
mod interpreter;
pub mod interrupt;
mod launcher;
pub mod loops;
mod process;
mod pyperformance;
mod schedule;
mod scripts;
mod selection;
mod shared_folder;
#[cfg(unix)]
mod unix;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::counters::Counters;
use crate::diagnostics::{Error, Result};
use crate::ingest::{self, Loaded, ReadOptions};
use crate::run::{Labels, Run};
use benchmark::{Benchmark, Runner, Work};
use environment::Environment;
use interpreter::Interpreter;
pub use launcher::Isolation;
use launcher::Launcher;
use loops::Loops;
use pyperformance::Suite;
use schedule::Schedule;
pub use scripts::{Program, programs};
use selection::Selection;
pub use selection::Shard;

/// What to collect, and how.
#[derive(Clone)]
pub struct Plan {
    pub interpreter: PathBuf,
    pub programs: Vec<Program>,
    pub pyperformance: Vec<String>,
    pub pyperformance_package: Option<String>,
    pub loops: Option<Loops>,
    pub processes: usize,
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub shard: Option<Shard>,
    pub isolation: Option<Isolation>,
    pub keep_dumps: Option<PathBuf>,
    /// Leaves out the selected benchmarks for whose names this is false.
    pub wanted: Option<Filter>,
}

pub type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// Is told what happens, as it happens, from any thread.
pub trait Observer: Sync {
    fn start_stage(&self, name: &str, steps: usize);
    fn finish_step(&self);
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    fn failure(&self, message: &str, output: &str);
    /// The end of what a command printed, ahead of the error that it led to.
    fn output(&self, output: &str);
}

/// Benchmarks that fail are listed in the run's `failures`.
pub fn collect(plan: &Plan, mut options: ReadOptions, observer: &dyn Observer) -> Result<Loaded> {
    interrupt::catch()?;
    let launcher = Launcher::new(plan.isolation, observer)?;
    let interpreter = Interpreter::check(&plan.interpreter, &launcher, observer)?;
    // The source tree may change while the benchmarks run, so it is read first.
    interpreter.choose_labels(&mut options.labels, observer);
    let mut metadata = interpreter.metadata(observer);
    let runner = Runner { interpreter: &interpreter, launcher: &launcher, timeout: plan.timeout, observer };
    let schedule = Schedule::new(if launcher.isolation == Isolation::Private { plan.jobs } else { 1 }, observer)?;

    let suite = open_suite(plan, &runner)?;
    if let Some(suite) = &suite {
        metadata.insert("pyperformance_version".into(), suite.catalog.version.as_str().into());
    }
    let mut benchmarks = choose_benchmarks(plan, suite.as_ref(), &runner, &schedule)?;
    folders::check_names(&benchmarks)?;
    benchmarks.retain(|benchmark| plan.wanted.as_ref().is_none_or(|wanted| wanted(&benchmark.name)));
    if let Some(destination) = &plan.keep_dumps {
        folders::prepare_to_keep(destination, &benchmarks)?;
    }
    pyperformance::calibrate(&mut benchmarks, &runner, &schedule)?;
    let dumps = launcher.scratch().join("dumps");
    count(&benchmarks, plan.processes, &dumps, &runner, &schedule)?;
    benchmarks.retain(|benchmark| !schedule.has_failed(&benchmark.name));

    let mut loaded = if benchmarks.is_empty() { without_counts(&interpreter) } else { ingest::load(&dumps, &options)? };
    loaded.run.facts.metadata = serde_json::Value::from(metadata).into();
    loaded.run.facts.failures = schedule.take_failures().into_iter().collect();
    for run in &mut loaded.run.benchmarks {
        run.facts.loops = benchmarks.iter().find(|benchmark| benchmark.name == run.name).and_then(Benchmark::loops);
    }
    interrupt::check()?;
    if let Some(destination) = &plan.keep_dumps {
        for benchmark in &benchmarks {
            folders::copy(&dumps.join(&benchmark.name), &destination.join(&benchmark.name))?;
        }
    }
    Ok(loaded)
}

fn open_suite<'a>(plan: &Plan, runner: &Runner<'a>) -> Result<Option<Suite<'a>>> {
    if plan.pyperformance.is_empty() {
        return Ok(None);
    }
    if !runner.interpreter.build.can_switch_counting {
        runner.observer.note("this Python cannot switch counting off, so start-up and imports are counted too");
    }
    let (environment, catalog) =
        Environment::open(runner.interpreter, plan.pyperformance_package.as_deref(), runner.launcher, runner.observer)?;
    let selection = Selection::new(&plan.pyperformance, &catalog)?;
    Ok(Some(Suite { environment, catalog, selection }))
}

fn choose_benchmarks<'a>(
    plan: &'a Plan,
    suite: Option<&'a Suite>,
    runner: &Runner,
    schedule: &Schedule,
) -> Result<Vec<Benchmark<'a>>> {
    let mut programs: Vec<&Program> = plan.programs.iter().collect();
    let mut scripts = match suite {
        Some(suite) => suite.selection.scripts(&suite.catalog)?,
        None => Vec::new(),
    };
    if programs.is_empty() && scripts.is_empty() {
        return Err(Error::new("--pyperformance selects no benchmark"));
    }
    // Whole scripts are dealt out, so that a shard installs only what it runs.
    if let Some(shard) = plan.shard {
        let names = programs.iter().map(|program| &program.name).chain(scripts.iter().map(|script| &script.name));
        let share = shard.share(names.cloned().collect());
        if share.is_empty() {
            runner.observer.note("there are more shards than scripts, and this one has none");
        }
        programs.retain(|program| share.contains(&program.name));
        scripts.retain(|script| share.contains(&script.name));
    }
    let mut benchmarks = match suite {
        Some(suite) => suite.benchmarks(&scripts, plan.loops.as_ref(), runner, schedule)?,
        None => Vec::new(),
    };
    for program in programs {
        benchmarks.push(Benchmark { name: program.name.clone(), work: Work::Program(program) });
    }
    Ok(benchmarks)
}

/// Leaves a folder in `dumps` for each benchmark that did not fail.
fn count(benchmarks: &[Benchmark], processes: usize, dumps: &Path, runner: &Runner, schedule: &Schedule) -> Result<()> {
    // A batch is some processes of one benchmark, to run one after another. The smaller, the better cores are filled.
    let mut batches = Vec::new();
    for benchmark in benchmarks {
        if benchmark.can_run_beside_itself() {
            batches.extend(std::iter::repeat_n((benchmark, 1), processes));
        } else {
            batches.push((benchmark, processes));
        }
    }
    schedule.run("counting", &batches, |&(benchmark, processes)| {
        for _ in 0..processes {
            if !schedule.has_failed(&benchmark.name) {
                schedule.unless_failed(&benchmark.name, runner.count(benchmark, &dumps.join(&benchmark.name))?);
            }
        }
        Ok(())
    })?;
    for benchmark in benchmarks {
        let folder = dumps.join(&benchmark.name);
        if schedule.has_failed(&benchmark.name) && folder.exists() {
            fs::remove_dir_all(&folder).map_err(about(&folder))?;
        }
    }
    Ok(())
}

/// Even this is saved: an older file, left in its place, would pass for the result.
fn without_counts(interpreter: &Interpreter) -> Loaded {
    let counters = Counters::new(Default::default(), Default::default());
    let run = Run::new(interpreter.path.display().to_string(), counters, Labels::built_in(interpreter.version));
    Loaded::new(run, Vec::new())
}

/// Names the path in an I/O error.
fn about(path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> Error {
    move |error| Error::in_file(path.as_ref().display(), error)
}
