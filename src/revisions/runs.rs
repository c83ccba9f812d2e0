//! The cached counts of one revision, in a saved run for each benchmark.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::cache::{self, Cache};
use super::recipe::Recipe;
use super::{Revision, digest};
use crate::collect::{Plan, Program, Watch};
use crate::diagnostics::{Error, Result, about};
use crate::ingest::{self, Detail, ReadOptions};
use crate::run::{Run, Sum};
use crate::saved;

/// Repeats whose counts differ by more than this share could hide a change in a script's work.
const STEADY_WITHIN: f64 = 0.001;

pub type Names = BTreeSet<String>;

pub struct Runs<'a> {
    /// Its name stands for all that decides the counts, but for which benchmark it is.
    folder: PathBuf,
    plan: &'a Plan,
}

impl<'a> Runs<'a> {
    pub fn new(cache: &Cache, recipe: &Recipe, revision: &Revision, plan: &'a Plan) -> Self {
        // Another pystats may count in another way.
        let program =
            std::env::current_exe().and_then(fs::metadata).ok().map(|file| (file.len(), file.modified().ok()));
        let key = digest((env!("CARGO_PKG_VERSION"), program, &recipe.key, &revision.tree, settings(plan)));
        let folder = cache.runs().join(key);
        cache::mark_as_used(&folder);
        Self { folder, plan }
    }

    pub fn script(&self, name: &str) -> Option<&Program> {
        self.plan.programs.iter().find(|program| program.name == name)
    }

    /// The cached runs of these benchmarks, or of all. One that can no longer be read is left out.
    pub fn load(&self, names: Option<&Names>) -> BTreeMap<String, Run> {
        if self.plan.keep_dumps.is_some() {
            return BTreeMap::new();
        }
        let load = |name: String| {
            let run = ingest::load(&self.file(&name)?, &read_options()).ok()?.run;
            Some((name, run))
        };
        names.cloned().unwrap_or_else(|| self.stored_names()).into_iter().filter_map(load).collect()
    }

    fn stored_names(&self) -> Names {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let stems = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        stems.chain(self.scripts()).collect()
    }

    fn scripts(&self) -> Names {
        self.plan.programs.iter().map(|program| program.name.clone()).collect()
    }

    pub fn store(&self, run: &Run) -> Result<()> {
        for Run { name, facts, .. } in &run.benchmarks {
            // What kept a benchmark from being watched may be mended by the next time.
            let is_whole = self.plan.functions == Watch::Never || facts.functions.is_some();
            if let Some(file) = self.file(name).filter(|_| is_whole) {
                write(&file, &saved::to_json(&restricted(run, &Names::from([name.clone()]))?))?;
            }
        }
        Ok(())
    }

    /// The benchmarks that the plan selects. Groups are known only if the plan has run under this revision.
    pub fn selection(&self) -> Option<Names> {
        if self.plan.pyperformance.is_empty() && self.plan.shard.is_none() {
            return Some(self.scripts());
        }
        serde_json::from_slice(&fs::read(self.selection_file()).ok()?).ok()
    }

    pub fn store_selection(&self, names: &Names) -> Result<()> {
        write(&self.selection_file(), &serde_json::to_string(names).map_err(Error::new)?)
    }

    fn selection_file(&self) -> PathBuf {
        self.folder.join(format!("{}.selection", digest((&self.plan.pyperformance, self.scripts()))))
    }

    /// Nothing for a benchmark that is not to be cached.
    fn file(&self, name: &str) -> Option<PathBuf> {
        if let Some(Program { arguments, .. }) = self.script(name) {
            let source = arguments.first().map(Path::new).filter(|path| path.is_file()).map(|path| fs::read(path).ok());
            let script = digest((name, arguments, source, std::env::current_dir().ok()));
            return Some(self.folder.join(format!("{script}.script")));
        }
        // A folder, a URL, a manifest or the import path may hold other code the next time.
        let is_released = self.plan.pyperformance_package.as_ref().is_none_or(|package| package.contains("=="));
        let has_path = std::env::var_os("PYTHONPATH").is_some_and(|path| !path.is_empty());
        (is_released && self.plan.manifest.is_none() && !has_path).then(|| self.folder.join(format!("{name}.json")))
    }
}

/// What decides a benchmark's counts, of the plan and the environment.
fn settings(plan: &Plan) -> String {
    // Every field is named, so that a new one cannot be left out of the key unnoticed.
    let Plan {
        pyperformance_package,
        loops,
        processes,
        shard,
        inherit_environ,
        functions,
        interpreter: _,
        programs: _,
        pyperformance: _,
        manifest: _,
        jobs: _,
        timeout: _,
        isolation: _,
        keep_dumps: _,
        wanted: _,
    } = plan;
    let loops: Option<BTreeMap<_, _>> = loops.as_ref().map(|loops| loops.iter().collect());
    let reaches_workers = |name: &str| {
        ["PYTHON", "LANG", "LC_"].iter().any(|prefix| name.starts_with(prefix))
            || inherit_environ.iter().any(|one| one == name)
    };
    let variables: BTreeMap<_, _> =
        std::env::vars_os().filter(|(name, _)| reaches_workers(&name.to_string_lossy())).collect();
    digest((
        pyperformance_package,
        loops,
        processes,
        shard.map(|shard| (shard.number, shard.of)),
        inherit_environ,
        *functions == Watch::Never,
        variables,
    ))
}

fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let written = fs::create_dir_all(folder).and_then(|()| {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(path)?)
    });
    written.map(drop).map_err(about(path))
}

/// Each build's own source tree names its opcodes, so no checkout is chosen.
pub fn read_options() -> ReadOptions {
    ReadOptions { detail: Detail::Spreads, ..ReadOptions::default() }
}

/// The run with just these of its benchmarks, of which it has at least one.
pub fn restricted(run: &Run, names: &Names) -> Result<Run> {
    let mut part = run.clone();
    part.benchmarks.retain(|benchmark| names.contains(&benchmark.name));
    part.facts.failures.retain(|failure| names.contains(&failure.benchmark));
    joined(&run.name, [part])
}

pub fn joined(name: &str, parts: impl IntoIterator<Item = Run>) -> Result<Run> {
    let mut sum = Sum::default();
    for part in parts {
        sum.add(part, None)?;
    }
    sum.finish(name)
}

/// Whether a benchmark executed each instruction as often in two runs, and allocated as much.
pub fn did_the_same_work(one: &Run, other: &Run, name: &str) -> bool {
    let (Some(one), Some(other)) = (work(one, name), work(other, name)) else { return false };
    let range = |ranges: &BTreeMap<String, (u128, u128)>, key| ranges.get(key).copied().unwrap_or_default();
    one.keys().chain(other.keys()).all(|key| {
        let (one, other) = (range(&one, key), range(&other, key));
        one.0 <= other.1 && other.0 <= one.1
    })
}

/// The least and the greatest of each of those counts in a repeat. Nothing if the repeats are not steady.
fn work(run: &Run, name: &str) -> Option<BTreeMap<String, (u128, u128)>> {
    let counters = run.benchmarks.iter().find(|benchmark| benchmark.name == name)?.counters();
    let mut ranges = BTreeMap::new();
    for (at, (key, _)) in counters.iter().enumerate() {
        if key.ends_with(".execution_count") || key.starts_with("Object allocations") {
            let spread = counters.tally().spread(at)?;
            ranges.insert(key.to_owned(), (u128::from(spread.least), u128::from(spread.greatest)));
        }
    }
    let (least, greatest) = ranges.values().fold((0, 0), |sums, range| (sums.0 + range.0, sums.1 + range.1));
    (greatest.abs_diff(least) as f64 <= STEADY_WITHIN * greatest as f64).then_some(ranges)
}
