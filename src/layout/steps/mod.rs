//! Where the steps of a series lie. These functions see the files only through a [`Tree`].

mod bench_runner;
mod folder;
mod lines;
mod names;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use crate::diagnostics::{Diagnostic, Error, Result};
use names::StepName;
pub use names::{is_hash, same_commit};

/// A tree of files.
pub trait Tree: Sync {
    /// In name order, without hidden ones and second names for the same thing.
    fn entries(&self, folder: &Path) -> Result<Vec<Entry>>;

    /// Asked only where names do not settle the layout.
    fn holds(&self, file: &Path) -> Holds;
}

#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Dump,
    SavedRun,
    /// pyperf's.
    Timings,
    /// Those of any other tool.
    Measurements,
    Archive,
    Nothing,
}

/// The steps of a series, not yet read.
#[derive(Default)]
pub struct Plan {
    pub places: Vec<PlannedStep>,
    /// Whether dates order the steps. If not, they are in order already.
    pub is_dated: bool,
    /// The line of history that was taken from a bench_runner tree, and those that were not.
    pub config: Option<String>,
    pub other_configs: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Where one step's measurements lie.
pub struct PlannedStep {
    pub n: u64,
    pub sources: Vec<StepInput>,
}

/// A folder or a single file, and what its name says.
#[derive(Clone, Default)]
pub struct StepInput {
    pub path: PathBuf,
    /// The files to read, each with its benchmark if it is one benchmark's. Empty for all that `path` holds.
    pub files: Vec<(PathBuf, Option<String>)>,
    pub day: Option<NaiveDate>,
    pub commit: Option<String>,
    pub variant: String,
    /// Whether it is known to hold pyperf's timings and nothing else.
    pub is_timings: bool,
}

impl StepInput {
    fn named(path: &Path, StepName { day, commit, variant, .. }: StepName) -> Self {
        Self { path: path.to_owned(), day, commit, variant, ..Self::default() }
    }
}

impl Plan {
    fn of(steps: impl IntoIterator<Item = Vec<StepInput>>) -> Self {
        let places = (0..).zip(steps).map(|(n, sources)| PlannedStep { n, sources });
        Self { places: places.collect(), ..Self::default() }
    }

    /// Each input is one step.
    pub fn in_turn(inputs: &[PathBuf]) -> Self {
        let names: Vec<StepName> = inputs.iter().map(|input| StepName::of(input)).collect();
        // `0-base 1-head` name their commits, but `base/3-body head/3-body` name a benchmark.
        let are_numbered = names.len() > 1 && names.is_sorted_by(|one, next| one.n.is_some() && one.n < next.n);
        let sources = inputs.iter().zip(names).map(|(input, name)| {
            StepInput::named(input, if name.may_be_benchmark() && !are_numbered { StepName::default() } else { name })
        });
        Self::of(sources.map(|source| vec![source]))
    }
}

/// The steps that the inputs hold. `None` if each input is one step.
pub fn find(tree: &dyn Tree, inputs: &[Entry], config: Option<&str>) -> Result<Option<Plan>> {
    let plan = match inputs {
        _ if inputs.iter().all(bench_runner::is_run_folder) => bench_runner::plan(tree, inputs, config)?,
        [only] if only.is_folder => steps_in(tree, &only.path, config, 0)?,
        _ => None,
    };
    if config.is_some() && plan.as_ref().is_none_or(|plan| plan.config.is_none()) {
        return Err(Error::new("--config picks a line of history from bench_runner's results, and the input has none"));
    }
    Ok(plan)
}

/// Links can make a tree endless, and no real layout is deeper.
const DEEPEST: usize = 8;

fn steps_in(tree: &dyn Tree, folder: &Path, config: Option<&str>, depth: usize) -> Result<Option<Plan>> {
    let entries = tree.entries(folder)?;
    if let Some(plan) = bench_runner::plan(tree, &entries, config)? {
        return Ok(Some(plan));
    }
    // bench_runner's repository keeps its runs in `results`, and an archive often holds one folder.
    let inner = entries.iter().find(|entry| entry.is_folder && (entries.len() == 1 || entry.path.ends_with("results")));
    let within =
        || inner.filter(|_| depth < DEEPEST).map_or(Ok(None), |inner| steps_in(tree, &inner.path, config, depth + 1));
    match folder::plan(tree, folder, &entries) {
        Ok(None) => within(),
        Err(ambiguous) => within()?.map(Some).ok_or(ambiguous),
        plan => plan,
    }
}
