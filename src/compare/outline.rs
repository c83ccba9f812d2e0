//! The little that a line-up needs to know of a run.

use indexmap::IndexMap;

use super::processes::Likeness;
use super::workload::Workload;
use crate::run::Run;
use crate::version::Version;

#[derive(Debug, Clone)]
pub struct Outline {
    pub(super) version: Version,
    pub(super) runs_tier2: bool,
    pub(super) damaged_files: u64,
    pub(super) fits_tables: bool,
    pub(super) failed_benchmarks: Vec<String>,
    pub(super) whole: Part,
    /// In the run's order.
    pub(super) benchmarks: IndexMap<Box<str>, Part, ahash::RandomState>,
}

/// A benchmark, or a whole run.
#[derive(Debug, Clone)]
pub(super) struct Part {
    /// Never zero.
    pub processes: Option<u64>,
    pub likeness: Likeness,
    loops: Option<u64>,
    workload: Workload,
}

/// How the work of one process differs between two runs of a benchmark.
#[derive(Debug, Clone, Copy)]
pub(super) enum Loops {
    Same,
    Recorded(u64, u64),
    /// All counts changed by about this factor.
    Inferred(f64),
}

impl Outline {
    pub fn of(run: &Run) -> Self {
        let part = |run: &Run, is_benchmark| Part {
            processes: run.repeats().and_then(|processes| processes.try_into().ok()).filter(|count| *count > 0),
            likeness: Likeness::of(run, is_benchmark),
            loops: run.facts.loops,
            workload: Workload::of(run),
        };
        Self {
            version: run.version(),
            runs_tier2: run.runs_tier2(),
            damaged_files: run.facts.damaged_files,
            fits_tables: run.misfits().is_empty(),
            failed_benchmarks: run.facts.failures.iter().map(|failure| failure.benchmark.clone()).collect(),
            whole: part(run, false),
            benchmarks: run.benchmarks.iter().map(|one| (one.name.as_str().into(), part(one, true))).collect(),
        }
    }
}

impl Part {
    pub fn differing_processes(&self, later: &Part) -> Option<(u64, u64)> {
        self.processes.zip(later.processes).filter(|(before, after)| before != after)
    }

    pub fn loops_against(&self, later: &Part) -> Loops {
        match (self.loops, later.loops) {
            (Some(before), Some(after)) if before == after => Loops::Same,
            (Some(before), Some(after)) => Loops::Recorded(before, after),
            _ => self.workload.common_factor(&later.workload).map_or(Loops::Same, Loops::Inferred),
        }
    }
}
