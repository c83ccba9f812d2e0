//! Turns a selection from pyperformance into benchmarks that are ready to count.

mod catalog;
mod environment;
mod fingerprints;
mod known;
mod selection;
mod task;

use std::collections::BTreeSet;

use super::Plan;
use super::benchmark::{Benchmark, Runner, Work};
use super::schedule::Schedule;
use crate::diagnostics::{Result, first_few};
pub use catalog::Script;
use catalog::{Catalog, ListedTask};
use environment::{Environment, PINNED_VERSION};
use selection::Selection;
pub use task::Task;

pub struct Suite<'a> {
    plan: &'a Plan,
    runner: &'a Runner<'a>,
    environment: Environment<'a>,
    catalog: Catalog,
    selection: Selection,
}

impl<'a> Suite<'a> {
    /// Nothing if the plan has no use for pyperformance.
    pub fn open(plan: &'a Plan, runner: &'a Runner<'a>) -> Result<Option<Self>> {
        if plan.pyperformance.is_empty() {
            return Ok(None);
        }
        if !runner.interpreter.build.can_switch_counting {
            runner.observer.note("this Python cannot switch counting off, so start-up and imports are counted too");
        }
        let environment = Environment::open(plan, runner)?;
        let catalog = environment.catalog()?;
        let selection = Selection::new(&plan.pyperformance, &catalog)?;
        Ok(Some(Self { plan, runner, environment, catalog, selection }))
    }

    pub fn version(&self) -> &str {
        &self.catalog.version
    }

    pub fn groups(&self) -> BTreeSet<&str> {
        self.catalog.scripts.iter().flat_map(|script| &script.groups).map(String::as_str).collect()
    }

    pub fn scripts(&self) -> Result<Vec<&Script>> {
        let minor = self.runner.interpreter.build.version.split('.').nth(1).and_then(|minor| minor.parse().ok());
        self.selection.scripts(&self.catalog, minor.unwrap_or_default(), self.runner.observer)
    }

    /// The names of the scripts' selected benchmarks. Of the pinned pyperformance, nothing more is installed for this.
    pub fn names(&self, scripts: &[&Script], schedule: &Schedule) -> Result<Vec<String>> {
        let is_pinned = self.plan.pyperformance_package.is_none() && self.version() == PINNED_VERSION;
        let (known, others): (Vec<&Script>, _) =
            scripts.iter().partition(|script| is_pinned && !script.known_tasks().is_empty());
        let mut names = Vec::new();
        for script in known {
            names.extend(self.selected(script, &script.known_tasks()).map(|(_, name)| name));
        }
        names.extend(self.benchmarks(&others, schedule)?.into_iter().map(|benchmark| benchmark.name));
        Ok(names)
    }

    /// Installs what the scripts require, and asks each for its benchmarks.
    pub fn benchmarks(&'a self, scripts: &[&'a Script], schedule: &Schedule) -> Result<Vec<Benchmark<'a>>> {
        let listed = schedule.run("preparing", scripts, |script| {
            Ok(schedule.unless_failed(&script.name, self.environment.tasks(script)?))
        })?;
        let (mut benchmarks, mut every_name) = (Vec::new(), Vec::new());
        for (&script, tasks) in scripts.iter().zip(listed) {
            let Some(tasks) = tasks else { continue };
            let pyperf_names: Vec<&str> = tasks.iter().map(|task| task.pyperf_name.as_str()).collect();
            for (index, name) in self.selected(script, &pyperf_names) {
                benchmarks.push(Benchmark { work: Work::Task(self.task(script, index, &tasks[index], &name)), name });
            }
            let both_names = |name: &&str| [name.to_string(), script.benchmark_name(name, tasks.len())];
            every_name.push((script, pyperf_names.iter().flat_map(both_names).collect()));
        }
        self.selection.check_tasks(&every_name, &self.catalog)?;
        Ok(benchmarks)
    }

    /// The index and the name of each selected benchmark of a script.
    fn selected(&self, script: &Script, pyperf_names: &[&str]) -> impl Iterator<Item = (usize, String)> {
        let names = pyperf_names.iter().map(|name| script.benchmark_name(name, pyperf_names.len())).enumerate();
        names.filter(|(index, name)| self.selection.has_task(script, [name, pyperf_names[*index]]))
    }

    fn task(&'a self, script: &'a Script, index: usize, listed: &ListedTask, name: &str) -> Task<'a> {
        // bench_runner's loops.json has one number for each script.
        let names = [name, &listed.pyperf_name, &script.name];
        Task {
            environment: &self.environment,
            script,
            packages: self.environment.packages(script),
            pyperf_name: listed.pyperf_name.clone(),
            index,
            values: listed.values,
            loops: names.into_iter().find_map(|name| self.plan.loops.as_ref()?.get(name).copied()),
        }
    }

    /// Gives each task its loops, and fills the cache of bytecode for it.
    pub fn prepare(&self, benchmarks: &mut [Benchmark], schedule: &Schedule) -> Result<()> {
        let mut tasks = Vec::new();
        for benchmark in benchmarks {
            if let Work::Task(task) = &mut benchmark.work {
                tasks.push((&benchmark.name, task));
            }
        }
        let not_given = first_few(tasks.iter().filter(|(_, task)| task.loops.is_none()).map(|(name, _)| name), 5);
        if self.plan.loops.is_some() && !not_given.is_empty() {
            self.runner.observer.warn(&format!("--loops-from has no loops for {not_given}, so the default is used"));
        }
        for (_, task) in tasks.iter_mut().filter(|(_, task)| task.script.is_built_in) {
            task.loops = task.loops.or_else(|| known::loops(&task.script.name, &task.pyperf_name));
        }
        let prepare =
            |(name, task): &(&String, &mut Task)| Ok(schedule.unless_failed(name, task.prepare(self.runner)?));
        let chosen = schedule.run("warming up", &tasks, prepare)?;
        for ((_, task), loops) in tasks.into_iter().zip(chosen) {
            task.loops = loops;
        }
        Ok(())
    }
}
