//! The little that a line-up needs to know of a run.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::counting;
use super::processes::Uniformity;
use super::workload::Workload;
use crate::metrics::general_forms;
use crate::run::{Run, TOTAL};
use crate::version::Version;

#[derive(Debug, Clone)]
pub struct RunSummary {
    pub(super) version: Version,
    pub(super) is_free_threaded: Option<bool>,
    pub(super) counts_misses_twice: Option<bool>,
    /// bench_runner's `benchmark_hash`, which changes with the suite.
    pub(super) suite: Option<String>,
    pub(super) damaged_files: u64,
    pub(super) skipped_dumps: u64,
    pub(super) missing_shards: Option<String>,
    /// Of each benchmark, also in a run that kept only its total.
    pub(super) loops: BTreeMap<Box<str>, u64>,
    pub has_functions: bool,
    pub(super) fits_tables: bool,
    pub(super) failed_benchmarks: Vec<String>,
    /// The instructions that have specialized forms, each with whether one of those is a `*_GENERAL` form.
    pub(super) families: Vec<(Box<str>, bool)>,
    /// The families, and the instructions that are only marked as specializable.
    pub(super) specializable: Vec<Box<str>>,
    pub(super) whole: BenchmarkSummary,
    /// In the run's order.
    pub(super) benchmarks: IndexMap<Box<str>, BenchmarkSummary, ahash::RandomState>,
}

/// A benchmark, or a whole run taken as one.
#[derive(Debug, Clone)]
pub(super) struct BenchmarkSummary {
    /// Never zero.
    pub processes: Option<u64>,
    pub uniformity: Uniformity,
    pub runs_tier2: bool,
    pub classes_per_process: f32,
    /// How it was counted, as `collect` recorded that.
    pub settings: BTreeMap<String, String>,
    /// Whether dumps were left out that scaling cannot make up for: part of a suite, or of a launch.
    pub lacks_work: bool,
    is_idle: bool,
    pub loops: Option<u64>,
    pub workload: Workload,
}

/// What became of a benchmark in one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Ran,
    Missing,
    /// `collect` recorded a failure.
    Failed,
    /// It left dumps in which nothing was counted.
    Idle,
}

impl RunSummary {
    pub fn of(run: &Run) -> Self {
        let family = |name: &str| (name.into(), general_forms(name, run).next().is_some());
        let benchmark = |one: &Run| (one.name.as_str().into(), BenchmarkSummary::of(one, true));
        Self {
            version: run.version(),
            is_free_threaded: counting::is_free_threaded(run),
            counts_misses_twice: counting::counts_misses_twice(run),
            suite: run.facts.metadata.text("benchmark_hash").map(str::to_owned),
            damaged_files: run.facts.damaged_files,
            skipped_dumps: run.facts.skipped_dumps,
            missing_shards: run.facts.missing_shards(),
            loops: run.benchmark_loops().into_iter().map(|(name, loops)| (name.into(), loops)).collect(),
            has_functions: run.parts().iter().any(|part| part.facts.functions.is_some()),
            fits_tables: run.misfits().is_empty(),
            failed_benchmarks: run.facts.failures.iter().map(|failure| failure.benchmark.clone()).collect(),
            families: run.family_names().map(family).collect(),
            specializable: run.specializable_names().into_iter().map(Box::from).collect(),
            whole: BenchmarkSummary::of(run, false),
            benchmarks: run.benchmarks.iter().map(benchmark).collect(),
        }
    }

    pub fn has_benchmarks(&self) -> bool {
        !self.benchmarks.is_empty()
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged_files > 0
    }

    pub fn skipped_dumps(&self) -> u64 {
        self.skipped_dumps
    }

    pub fn runs_tier2(&self) -> bool {
        self.whole.runs_tier2
    }

    /// Of a benchmark, or else of the whole run.
    pub fn presence(&self, benchmark: Option<&str>) -> Presence {
        if self.failed_benchmarks.iter().any(|failed| Some(&**failed) == benchmark) {
            return Presence::Failed;
        }
        match benchmark.map_or(Some(&self.whole), |name| self.benchmarks.get(name)) {
            None => Presence::Missing,
            Some(summary) if summary.is_idle => Presence::Idle,
            Some(_) => Presence::Ran,
        }
    }

    /// The benchmarks, or else the whole run as one.
    pub(super) fn compared(&self, by_benchmark: bool) -> Vec<(&str, &BenchmarkSummary)> {
        if !by_benchmark {
            return vec![(TOTAL, &self.whole)];
        }
        self.benchmarks.iter().map(|(name, summary)| (&**name, summary)).collect()
    }
}

impl BenchmarkSummary {
    fn of(run: &Run, is_benchmark: bool) -> Self {
        let (workload, runs_tier2) = (Workload::of(run), run.runs_tier2());
        Self {
            processes: run.repeats().and_then(|processes| processes.try_into().ok()).filter(|count| *count > 0),
            uniformity: Uniformity::of(run, is_benchmark),
            runs_tier2,
            classes_per_process: counting::classes_per_process(run),
            settings: if is_benchmark { run.facts.counting.clone() } else { run.facts_of_total().counting },
            lacks_work: run.facts.skipped_dumps > 0 && (!is_benchmark || run.facts.child_dumps > 0),
            is_idle: workload.is_empty(),
            loops: run.facts.loops,
            workload,
        }
    }

    pub fn differing_processes(&self, later: &Self) -> Option<(u64, u64)> {
        self.processes.zip(later.processes).filter(|(before, after)| before != after)
    }
}
