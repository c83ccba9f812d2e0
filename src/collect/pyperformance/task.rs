//! One of the benchmarks in a pyperformance script, and the workers that run it.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use super::catalog::Script;
use super::environment::Environment;
use super::known;
use crate::collect::benchmark::Runner;
use crate::collect::cache;
use crate::collect::launch::{Fault, Outcome};
use crate::collect::loops::PyperfResults;
use crate::diagnostics::Result;

pub struct Task<'a> {
    pub(super) environment: &'a Environment<'a>,
    pub(super) script: &'a Script,
    /// The folder of the script's requirements.
    pub(super) packages: Option<PathBuf>,
    pub(super) pyperf_name: String,
    pub(super) index: usize,
    pub values: u32,
    /// Unknown until the task has been calibrated, unless they were given or are in the table.
    pub loops: Option<u64>,
}

impl Task<'_> {
    pub fn can_run_beside_itself(&self) -> bool {
        self.shared_resource().is_none()
    }

    /// Keeps out other users of the task's port or folder, in any `collect` with the same cache.
    pub fn wait_for_turn(&self) -> Result<Option<File>> {
        self.shared_resource().map(|name| cache::lock(&cache::folder()?.join("locks").join(name))).transpose()
    }

    /// A script that we do not know may have any.
    fn shared_resource(&self) -> Option<String> {
        if self.script.known_tasks().is_empty() {
            return Some(cache::key(&self.script.path));
        }
        known::shared_resource(&self.script.name).map(str::to_owned)
    }

    pub fn counting_worker(&self, can_switch_counting: bool) -> Result<Command> {
        let mut command = self.worker(self.values)?;
        command.args(self.loops.map(|loops| format!("--loops={loops}")));
        command.args(can_switch_counting.then_some("--hook=pystats"));
        Ok(command)
    }

    /// Finds its loops, and caches its modules by the cheapest run that there is. Neither is done twice.
    pub(super) fn prepare(&self, runner: &Runner) -> Result<Outcome<u64>> {
        let loops = match self.loops {
            Some(loops) => loops,
            None => match self.calibrated_loops(runner)? {
                Ok(loops) => loops,
                fault => return Ok(fault),
            },
        };
        let warm_up = || {
            let _turn = self.wait_for_turn()?;
            let mut command = self.worker(1)?;
            runner.bytecode.apply(command.arg("--loops=1"));
            runner.launcher.set_up(command, runner.timeout)
        };
        let is_warm = runner.bytecode.note_file(&cache::key((&self.script.path, &self.packages)));
        Ok(cache::remembered(&is_warm, |()| true, warm_up)?.map(|()| loops))
    }

    /// They are remembered for every interpreter and version of the script, so that all their runs compare.
    fn calibrated_loops(&self, runner: &Runner) -> Result<Outcome<u64>> {
        let script = self.script;
        let key = cache::key((&script.name, &self.pyperf_name, (!script.is_built_in).then_some(&script.path)));
        let calibrate = || {
            let _turn = self.wait_for_turn()?;
            let mut command = self.worker(1)?;
            runner.bytecode.apply(command.args(["--calibrate-loops", "--output"]));
            let none = || Fault { reason: "chose no loops".to_owned(), output: String::new() };
            let results = runner.launcher.ask::<PyperfResults>(command, runner.timeout)?;
            Ok(results.and_then(|results| results.loops().into_values().next().ok_or_else(none)))
        };
        let loops = cache::remembered(&cache::folder()?.join("loops").join(key), |&loops| loops > 0, calibrate)?;
        Ok(loops.map_err(|fault| fault.during("its calibration")))
    }

    /// The process that pyperf itself would start, without the manager that only gathers timings.
    fn worker(&self, values: u32) -> Result<Command> {
        let mut command = self.environment.worker(self.packages.as_deref())?;
        command.arg(&self.script.path).args(&self.script.arguments);
        command.args(["--worker", &format!("--worker-task={}", self.index), "--warmups=0"]);
        command.arg(format!("--values={values}"));
        Ok(command)
    }
}
