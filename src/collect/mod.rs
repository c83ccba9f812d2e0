//! Runs benchmarks under an interpreter, and hands their dumps to `ingest`.
//!
//! A launch is one start of a benchmark, with all the processes that this leads to. [`launch`] keeps its dumps apart
//! from all others, and the hook in `python/startup/` makes each process dump its own work once. The dumps gather in
//! a temporary folder, which is read like any other input.

mod benchmark;
mod bytecode;
pub mod cache;
mod compiler;
mod count;
mod dump_folder;
pub mod functions;
mod interpreter;
pub mod interrupt;
mod launch;
pub mod loops;
mod pyperformance;
mod schedule;
mod scripts;
mod shard;
#[cfg(unix)]
mod unix;
mod variables;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::diagnostics::{Error, Result, about, counted};
use crate::ingest::{Loaded, ReadOptions};
use crate::run::Facts;
use benchmark::{Benchmark, Runner, Work};
use bytecode::Bytecode;
use dump_folder::DumpFolder;
pub use functions::Watch;
use interpreter::Interpreter;
use launch::Launcher;
pub use launch::{Isolation, Isolator, descendants};
use loops::Loops;
use pyperformance::{Script, Suite};
use schedule::Schedule;
pub use scripts::{Program, programs};
pub use shard::Shard;

/// What to collect, and how.
#[derive(Clone)]
pub struct Plan {
    pub interpreter: PathBuf,
    pub programs: Vec<Program>,
    pub pyperformance: Vec<String>,
    pub pyperformance_package: Option<String>,
    /// Takes the place of pyperformance's own.
    pub manifest: Option<PathBuf>,
    /// More variables for pyperformance's workers.
    pub inherit_environ: Vec<String>,
    pub loops: Option<Loops>,
    pub processes: usize,
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub shard: Option<Shard>,
    pub isolation: Option<Isolation>,
    pub keep_dumps: Option<PathBuf>,
    pub functions: Watch,
    /// Leaves out the selected benchmarks for whose names this is false.
    pub wanted: Option<Filter>,
}

pub type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// Is told what happens, as it happens, from any thread.
pub trait Observer: Sync {
    fn start_stage(&self, name: &str, steps: usize);
    fn finish_step(&self);
    /// A sign of life, for whoever cannot see the steps.
    fn progress(&self, message: &str);
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    fn failure(&self, message: &str, output: &str);
    /// The end of what a command printed, ahead of the error that it led to.
    fn output(&self, output: &str);
}

pub struct Collected {
    /// Benchmarks that failed are in the run's `failures`.
    pub loaded: Loaded,
    pub dumps: DumpFolder,
}

pub fn collect(plan: &Plan, mut options: ReadOptions, observer: &dyn Observer) -> Result<Collected> {
    let started = Instant::now();
    with_runner(plan, observer, |runner, schedule| {
        let interpreter = runner.interpreter;
        // The source tree may change while the benchmarks run, so it is read first.
        interpreter.choose_labels(&mut options.labels, observer);
        let mut metadata = interpreter.metadata(observer);
        let watcher = functions::prepare(plan.functions, runner)?;
        let suite = Suite::open(plan, runner)?;
        let mut benchmarks = choose_benchmarks(plan, suite.as_ref(), observer, schedule)?;
        let dumps = DumpFolder::new(&benchmarks, plan.keep_dumps.as_deref())?;
        if let Some(suite) = &suite {
            metadata.insert("pyperformance_version".into(), suite.version().into());
            suite.prepare(&mut benchmarks, schedule)?;
        }
        count::all(&benchmarks, plan.processes, &dumps, runner, schedule)?;
        let functions = functions::of_all(&benchmarks, watcher.as_ref(), runner, schedule)?;

        let facts = Facts {
            metadata: serde_json::Value::from(metadata).into(),
            counting: [("configure".to_owned(), interpreter.build.configure_flags.clone())].into(),
            shards: plan.shard.into_iter().collect(),
            ..Facts::default()
        };
        let describe = |benchmark: &Benchmark| {
            let facts = Facts {
                counting: runner.counting(benchmark)?,
                loops: benchmark.loops(),
                functions: functions.get(&benchmark.name).cloned(),
                ..Facts::default()
            };
            Ok((benchmark.name.clone(), facts))
        };
        let described = benchmarks.iter().map(describe).collect::<Result<_>>()?;
        let loaded = dumps.read(facts, described, interpreter, &options, schedule)?;
        interrupt::check()?;
        observer.note(&summary(&loaded, plan.processes, started.elapsed()));
        Ok(Collected { loaded, dumps })
    })
}

/// The names of the benchmarks that [`collect`] would run.
pub fn list(plan: &Plan, observer: &dyn Observer) -> Result<BTreeSet<String>> {
    with_runner(plan, observer, |runner, schedule| {
        let suite = Suite::open(plan, runner)?;
        let (programs, scripts) = choose_scripts(plan, suite.as_ref(), observer)?;
        let mut names: BTreeSet<String> = programs.iter().map(|program| program.name.clone()).collect();
        if let Some(suite) = &suite {
            names.extend(suite.names(&scripts, schedule)?);
            observer.note(&format!("the groups are {}", Vec::from_iter(suite.groups()).join(", ")));
        }
        match schedule.failures().first() {
            Some(failure) => Err(Error::new(format!("cannot list the benchmarks of {}", failure.benchmark))),
            None => Ok(names),
        }
    })
}

fn with_runner<T>(
    plan: &Plan,
    observer: &dyn Observer,
    work: impl FnOnce(&Runner, &Schedule) -> Result<T>,
) -> Result<T> {
    if cfg!(not(unix)) {
        return Err(Error::new("on Windows a benchmark's dumps cannot be told from others'; collect under WSL"));
    }
    interrupt::catch()?;
    let scratch = scratch_folder()?;
    let interpreter = Interpreter::check(&plan.interpreter, scratch.path(), observer)?;
    let launcher = Launcher::new(plan.isolation, &interpreter.build.c_compiler, scratch)?;
    let bytecode = Bytecode::open(&interpreter.build, launcher.scratch())?;
    let timeout = plan.timeout;
    let runner = Runner { interpreter: &interpreter, launcher: &launcher, bytecode: &bytecode, timeout, observer };
    runner.try_out()?;
    work(&runner, &Schedule::new(plan.jobs, observer)?)
}

/// Whole scripts are dealt out to shards, so that each installs only what it runs.
fn choose_scripts<'a>(
    plan: &'a Plan,
    suite: Option<&'a Suite>,
    observer: &dyn Observer,
) -> Result<(Vec<&'a Program>, Vec<&'a Script>)> {
    let mut programs: Vec<&Program> = plan.programs.iter().collect();
    let mut scripts = suite.map(Suite::scripts).transpose()?.unwrap_or_default();
    if programs.is_empty() && scripts.is_empty() {
        return Err(Error::new(SELECTS_NOTHING));
    }
    if let Some(shard) = plan.shard {
        let names = programs.iter().map(|program| &program.name).chain(scripts.iter().map(|script| &script.name));
        let share = shard.share(names.cloned().collect());
        if share.is_empty() {
            observer.note("there are more shards than scripts, and this one has none");
        }
        programs.retain(|program| share.contains(&program.name));
        scripts.retain(|script| share.contains(&script.name));
    }
    Ok((programs, scripts))
}

const SELECTS_NOTHING: &str = "--pyperformance selects no benchmark";

fn choose_benchmarks<'a>(
    plan: &'a Plan,
    suite: Option<&'a Suite>,
    observer: &dyn Observer,
    schedule: &Schedule,
) -> Result<Vec<Benchmark<'a>>> {
    let (programs, scripts) = choose_scripts(plan, suite, observer)?;
    let mut benchmarks = suite.map(|suite| suite.benchmarks(&scripts, schedule)).transpose()?.unwrap_or_default();
    for program in programs {
        benchmarks.push(Benchmark { name: program.name.clone(), work: Work::Program(program) });
    }
    if benchmarks.is_empty() && plan.shard.is_none() && schedule.failures().is_empty() {
        return Err(Error::new(SELECTS_NOTHING));
    }
    benchmarks.retain(|benchmark| plan.wanted.as_ref().is_none_or(|wanted| wanted(&benchmark.name)));
    Ok(benchmarks)
}

fn summary(loaded: &Loaded, launches: usize, time: Duration) -> String {
    let (benchmarks, launches) = (counted(loaded.run.benchmarks.len(), "benchmark"), counted(launches, "repeat"));
    let failed = loaded.run.facts.failures.len();
    let failed = if failed > 0 { format!("; {failed} failed") } else { String::new() };
    format!("counted {benchmarks}, {launches} each, in {:.1} s{failed}", time.as_secs_f64())
}

fn scratch_folder() -> Result<TempDir> {
    let temporary = std::path::absolute(std::env::temp_dir()).map_err(Error::new)?;
    TempDir::with_prefix_in("pystats-collect-", &temporary).map_err(about(&temporary))
}
