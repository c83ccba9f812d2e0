//! What is known of a run, or of one benchmark, besides its counts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::functions::Functions;
use super::metadata::Metadata;
use crate::diagnostics::{counted, first_few};
use crate::layout::DumpName;

/// A benchmark that was to be collected, and is missing from the run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    pub benchmark: String,
    pub cause: String,
}

/// Shard `number` of `of`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub of: u32,
    pub number: u32,
}

/// Runs, parts and saved files all hold this, so a field that is added here survives every form.
/// `docs/formats.md` lists the fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Saved beside the totals, where bench_runner keeps it.
    #[serde(skip)]
    pub metadata: Metadata,
    /// How the counts were taken, such as `"start-up": "counted"`.
    #[serde(skip_serializing_if = "is_default")]
    pub counting: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub failures: BTreeSet<Failure>,
    /// The shards that were added up, if `collect` dealt the benchmarks out.
    #[serde(skip_serializing_if = "is_default")]
    pub shards: BTreeSet<Shard>,
    /// How many loops each process of this benchmark ran.
    #[serde(skip_serializing_if = "is_default")]
    pub loops: Option<u64>,
    /// The loops of each benchmark, in a run that has kept only its total.
    #[serde(skip_serializing_if = "is_default")]
    pub benchmark_loops: BTreeMap<String, u64>,
    /// Damaged dumps that were left out whole.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped_dumps: u64,
    /// Dumps that were counted, though they failed a check that a development build may fail too.
    #[serde(skip_serializing_if = "is_default")]
    pub suspect_dumps: u64,
    /// Damaged dumps whose remaining lines were summed, as pystats 0.1 did.
    #[serde(skip_serializing_if = "is_default")]
    pub damaged_files: u64,
    /// Dumps beyond one a file, from files that hold several.
    #[serde(skip_serializing_if = "is_default")]
    pub extra_dumps: u64,
    /// Dumps beyond one a launch, as its child processes write them.
    #[serde(skip_serializing_if = "is_default")]
    pub child_dumps: u64,
    /// Sorted. They tell whether two shards overlap. A run with benchmarks leaves them to those.
    #[serde(skip_serializing_if = "is_default")]
    pub dumps: Vec<DumpName>,
    /// This benchmark's counts by Python function.
    #[serde(skip_serializing_if = "is_default")]
    pub functions: Option<Arc<Functions>>,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Two sets of facts that cannot be of one run.
#[derive(Debug)]
pub struct Conflict {
    what: String,
    values: [String; 2],
}

impl Conflict {
    fn new(what: impl Into<String>, one: impl ToString, other: impl ToString) -> Self {
        Self { what: what.into(), values: [one.to_string(), other.to_string()] }
    }

    /// `one` and `other` name where the two values came from.
    pub fn between(&self, one: &str, other: &str) -> String {
        let Self { what, values: [first, second] } = self;
        format!("different {what} cannot be added up: {first} in {one}, and {second} in {other}")
    }
}

impl Facts {
    /// Adds the facts of another share of the same run, or of the same benchmark. Any grouping gives the same result.
    pub fn merge(&mut self, other: Self) -> Result<(), Conflict> {
        self.check_against(&other)?;
        self.add_dump_counts(&other);
        self.metadata.merge(other.metadata);
        self.counting.extend(other.counting);
        self.failures.extend(other.failures);
        self.shards.extend(other.shards);
        self.loops = self.loops.or(other.loops);
        self.benchmark_loops.extend(other.benchmark_loops);
        match (&mut self.functions, other.functions) {
            (Some(ours), Some(theirs)) => Arc::make_mut(ours).add(&theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        self.dumps.extend(other.dumps);
        self.dumps.sort();
        Ok(())
    }

    /// Whether the two could be merged.
    pub fn check_against(&self, other: &Self) -> Result<(), Conflict> {
        if let Some((ours, theirs)) = self.metadata.other_commits(&other.metadata) {
            return Err(Conflict::new("commits", ours, theirs));
        }
        if let Some((ours, theirs)) = self.loops.zip(other.loops).filter(|(ours, theirs)| ours != theirs) {
            return Err(Conflict::new("numbers of loops", ours, theirs));
        }
        if let Some((name, ours, theirs)) = first_difference(&self.benchmark_loops, &other.benchmark_loops) {
            return Err(Conflict::new(format!("numbers of loops of {name}"), ours, theirs));
        }
        match first_difference(&self.counting, &other.counting) {
            Some((name, ours, theirs)) => Err(Conflict::new(format!("ways of counting ({name})"), ours, theirs)),
            None => Ok(()),
        }
    }

    /// These are the facts of a benchmark that its run has too.
    pub fn add_dump_counts(&mut self, other: &Self) {
        for (ours, theirs) in [
            (&mut self.skipped_dumps, other.skipped_dumps),
            (&mut self.suspect_dumps, other.suspect_dumps),
            (&mut self.damaged_files, other.damaged_files),
            (&mut self.extra_dumps, other.extra_dumps),
            (&mut self.child_dumps, other.child_dumps),
        ] {
            *ours = ours.saturating_add(theirs);
        }
    }

    /// Moves out what is true of the whole run, and leaves what belongs to these counts.
    pub fn take_run_facts(&mut self) -> Self {
        let mut run = Self { counting: self.counting.clone(), ..Self::default() };
        run.add_dump_counts(self);
        std::mem::swap(&mut run.metadata, &mut self.metadata);
        std::mem::swap(&mut run.failures, &mut self.failures);
        std::mem::swap(&mut run.shards, &mut self.shards);
        std::mem::swap(&mut run.benchmark_loops, &mut self.benchmark_loops);
        run
    }

    /// The reverse of [`Self::take_run_facts`].
    pub fn with_run_facts(self, run: Self) -> Self {
        let Self { metadata, mut counting, failures, shards, benchmark_loops, .. } = run;
        counting.extend(self.counting.clone());
        let mut joined = Self { metadata, counting, failures, shards, benchmark_loops, ..self };
        joined.skipped_dumps = joined.skipped_dumps.max(run.skipped_dumps);
        joined.damaged_files = joined.damaged_files.max(run.damaged_files);
        joined
    }

    /// A run's facts, with what must be kept of its benchmarks' when only their total is.
    pub fn with_benchmarks<'a>(mut self, benchmarks: impl Iterator<Item = (&'a str, &'a Self)>) -> Self {
        let mut counting = BTreeMap::<&String, Option<&String>>::new();
        for (name, facts) in benchmarks {
            self.dumps.extend(&facts.dumps);
            self.benchmark_loops.extend(facts.loops.map(|loops| (name.to_owned(), loops)));
            for (setting, value) in &facts.counting {
                counting.entry(setting).or_insert(Some(value)).take_if(|agreed| *agreed != value);
            }
        }
        self.dumps.sort_unstable();
        self.counting.extend(counting.into_iter().filter_map(|(name, value)| Some((name.clone(), value?.clone()))));
        self
    }

    /// Such as `2/3`, for a run that has some shards and lacks others.
    pub fn missing_shards(&self) -> Option<String> {
        let totals: BTreeSet<u32> = self.shards.iter().map(|shard| shard.of).collect();
        let all = totals.into_iter().flat_map(|of| (1..=of).map(move |number| Shard { of, number }));
        // A saved file may state any number of shards.
        let missing = all.filter(|shard| !self.shards.contains(shard)).take(10_000);
        Some(first_few(missing.map(|shard| format!("{}/{}", shard.number, shard.of)), 5)).filter(|all| !all.is_empty())
    }

    /// What the counts lack, a phrase for each cause.
    pub fn omissions(&self) -> Vec<String> {
        let Self { skipped_dumps, damaged_files, failures, .. } = self;
        let failed = first_few(failures.iter().map(|failure| &failure.benchmark), 5);
        let omissions = [
            (*skipped_dumps > 0).then(|| format!("{} left out", counted(skipped_dumps, "damaged dump"))),
            (*damaged_files > 0)
                .then(|| format!("saved from {}, so counts may be missing", counted(damaged_files, "damaged file"))),
            (!failures.is_empty()).then(|| format!("{} failed: {failed}", counted(failures.len(), "benchmark"))),
            self.missing_shards().map(|missing| format!("lacks shard {missing}")),
        ];
        omissions.into_iter().flatten().collect()
    }
}

fn first_difference<'a, V: PartialEq>(
    one: &'a BTreeMap<String, V>,
    other: &'a BTreeMap<String, V>,
) -> Option<(&'a str, &'a V, &'a V)> {
    other.iter().find_map(|(name, theirs)| Some((&**name, one.get(name).filter(|ours| *ours != theirs)?, theirs)))
}
