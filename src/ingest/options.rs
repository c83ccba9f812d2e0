//! How to read an input.

use std::sync::Arc;

use super::spare_parsers::SpareParsers;
use crate::run::LabelChoice;
use crate::source::{self, Io, Progress};

/// How much to keep beyond the total. Each level includes the one before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Total,
    /// The dumps' names and the benchmarks' loops, which a saved total keeps.
    Facts,
    Benchmarks,
    /// Each counter's least and greatest value in a repeat: all that a saved run holds.
    Spreads,
}

/// What becomes of damaged dumps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnDamage {
    #[default]
    Refuse,
    /// Each is left out whole, and the run says how many were.
    Skip,
    /// Also refuses suspect dumps, and runs that were saved with damaged ones.
    Strict,
}

/// Which of the measurement files beside the counts to read.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sampling {
    /// pyperf's.
    pub timings: bool,
    /// Those of all other tools.
    pub measurements: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub io: Io,
    /// At most this many workers; by default, one for each thread of the rayon pool.
    pub jobs: Option<usize>,
    pub detail: Detail,
    pub labels: LabelChoice,
    pub on_damage: OnDamage,
    pub sampling: Sampling,
    /// How many levels below the input the benchmarks' folders lie, if the user said.
    pub benchmark_depth: Option<usize>,
    /// An input without any counts gives an empty run, with whatever metadata it has, instead of an error.
    pub allows_empty: bool,
    pub progress: Arc<Progress>,
    /// For reading many saved runs.
    pub spare_parsers: Option<Arc<SpareParsers>>,
}

impl ReadOptions {
    pub fn source(&self) -> source::Options {
        let (progress, may_read_again) = (self.progress.clone(), self.on_damage == OnDamage::Skip);
        source::Options { io: self.io, jobs: self.jobs, progress, may_read_again, keeps_files_whole: false }
    }
}
