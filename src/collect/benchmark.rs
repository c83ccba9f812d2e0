//! One benchmark, and how to count one launch of it.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::bytecode::{Bytecode, Counts};
use super::interpreter::Interpreter;
use super::launch::{Finished, Launcher, Outcome};
use super::pyperformance::Task;
use super::scripts::Program;
use super::{Observer, variables};
use crate::diagnostics::{Error, Result};

/// A program that compiles new modules every time has made them itself, and that is part of its work.
const MOST_ATTEMPTS: usize = 3;

pub struct Benchmark<'a> {
    pub name: String,
    pub work: Work<'a>,
}

pub enum Work<'a> {
    Program(&'a Program),
    Task(Task<'a>),
}

impl Benchmark<'_> {
    pub fn loops(&self) -> Option<u64> {
        match &self.work {
            Work::Program(_) => None,
            Work::Task(task) => task.loops,
        }
    }

    /// A user's script may well write to a fixed file, or listen on a fixed port.
    pub fn can_run_beside_itself(&self) -> bool {
        matches!(&self.work, Work::Task(task) if task.can_run_beside_itself())
    }
}

/// What all benchmarks of a run are run with.
pub struct Runner<'a> {
    pub interpreter: &'a Interpreter,
    pub launcher: &'a Launcher,
    pub bytecode: &'a Bytecode,
    pub timeout: Option<Duration>,
    pub observer: &'a dyn Observer,
}

impl Runner<'_> {
    /// Makes sure that dumps arrive. This also caches what Python imports before the hook can watch.
    pub fn try_out(&self) -> Result<()> {
        let mut command = self.program_command(&["-c".into(), "pass".into()]);
        self.bytecode.apply_with_hook(&mut command, Counts::Everything)?;
        let path = self.interpreter.path.display();
        let finished = self.launcher.run(command, None)?;
        finished.ending.success().map_err(|fault| fault.fatal(&format!("{path}: a trial run"), self.observer))?;
        if finished.dumps.is_empty() {
            self.observer.output(&finished.ending.fault("").output);
            return Err(Error::in_file(path, "a trial run left no dump; a static build needs --isolation private"));
        }
        Ok(())
    }

    /// Launches the benchmark, and again if that launch compiled modules. Repeats count from 1.
    pub fn count(
        &self,
        benchmark: &Benchmark,
        repeat: usize,
        adjust: &dyn Fn(&mut Command),
    ) -> Result<Outcome<Finished>> {
        let (mut compiled, mut attempt) = (HashSet::new(), 1);
        loop {
            let start = SystemTime::now();
            let finished = self.launch(benchmark, repeat, adjust)?;
            if let Err(fault) = finished.fully_counted(self.counts(benchmark)) {
                return Ok(Err(fault));
            }
            let known = compiled.len();
            compiled.extend(finished.log.compiled.iter().filter(|source| source.exists()).cloned());
            // The hook misses what pytest compiles, and all under `python -I`. The cache shows that, but not who did it.
            let is_first_launch = matches!(benchmark.work, Work::Program(_)) && (repeat, attempt) == (1, 1);
            let has_compiled = compiled.len() > known || is_first_launch && self.bytecode.has_grown_since(start);
            if !has_compiled || attempt == MOST_ATTEMPTS {
                return Ok(Ok(finished));
            }
            attempt += 1;
        }
    }

    /// How the benchmark is counted. Two runs compare only as far as they agree on this.
    pub fn counting(&self, benchmark: &Benchmark) -> Result<BTreeMap<String, String>> {
        let mut counting = variables::recorded(&self.command(benchmark)?);
        let start_up = match self.counts(benchmark) {
            Counts::Everything => "counted",
            Counts::Measured => "not counted",
        };
        counting.insert("start-up".to_owned(), start_up.to_owned());
        if let Work::Task(task) = &benchmark.work {
            counting.insert("values".to_owned(), task.values.to_string());
        }
        Ok(counting)
    }

    fn launch(&self, benchmark: &Benchmark, repeat: usize, adjust: &dyn Fn(&mut Command)) -> Result<Finished> {
        let _turn = match &benchmark.work {
            Work::Program(_) => None,
            Work::Task(task) => task.wait_for_turn()?,
        };
        let mut command = self.command(benchmark)?;
        variables::seed(&mut command, repeat);
        self.bytecode.apply_with_hook(&mut command, self.counts(benchmark))?;
        self.launcher.run_adjusted(command, self.timeout, adjust)
    }

    fn counts(&self, benchmark: &Benchmark) -> Counts {
        match benchmark.work {
            Work::Task(_) if self.interpreter.build.can_switch_counting => Counts::Measured,
            _ => Counts::Everything,
        }
    }

    pub fn command(&self, benchmark: &Benchmark) -> Result<Command> {
        match &benchmark.work {
            Work::Program(program) => Ok(self.program_command(&program.arguments)),
            Work::Task(task) => task.counting_worker(self.interpreter.build.can_switch_counting),
        }
    }

    fn program_command(&self, arguments: &[OsString]) -> Command {
        let mut command = variables::for_program(&self.interpreter.path);
        // Unlike their variables, these options also work with -I and -E. 3.12 has no PYTHONSTATS.
        let mut prefix = OsString::from("-Xpycache_prefix=");
        prefix.push(self.bytecode.prefix());
        command.args(self.interpreter.build.can_switch_counting.then_some("-Xpystats"));
        command.arg(prefix).args(arguments);
        command
    }
}
