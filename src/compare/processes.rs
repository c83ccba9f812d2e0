//! How alike a benchmark's processes are, and so how much of a change is noise.

use crate::counters::Spread;
use crate::key::Kind;
use crate::run::Run;

/// A process is odd if it ran this many times as much as the rest, or they as much as it.
/// pyperf's calibration process runs 1.5 to 3 times as much.
const ODD_RATIO: f64 = 1.3;
/// The rest must lie this close together, as a part of their distance from the odd one.
const REST_WITHIN: f64 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Uniformity {
    /// The input kept only sums.
    Unknown,
    Alike,
    OneLarger,
    OneSmaller,
    /// Too unlike to be repeats. A flat folder may hold a whole suite, whose differences are not noise.
    Mixed,
}

impl Uniformity {
    /// `is_benchmark` says that the processes are known to be those of one benchmark.
    pub fn of(run: &Run, is_benchmark: bool) -> Self {
        let Some(processes) = run.counters().busy_processes() else { return Self::Unknown };
        if processes < 2 {
            return Self::Alike;
        }
        let (mut sum, mut least, mut greatest) = (0.0, 0.0, 0.0);
        for instruction in run.opcodes().iter().chain(run.uops().iter()) {
            let spread = instruction.spread(Kind::Executions).unwrap_or_default();
            sum += instruction.count(Kind::Executions) as f64;
            least += spread.least as f64;
            greatest += spread.greatest as f64;
        }
        let others = (processes - 1) as f64;
        let (below_greatest, above_least) = ((sum - greatest) / others, (sum - least) / others);
        let tolerance = REST_WITHIN * (greatest - least) / others;
        if greatest > ODD_RATIO * below_greatest && below_greatest - least <= tolerance {
            Self::OneLarger
        } else if above_least > ODD_RATIO * least && greatest - above_least <= tolerance {
            Self::OneSmaller
        } else if !is_benchmark && (greatest - least) * processes as f64 > sum {
            Self::Mixed
        } else {
            Self::Alike
        }
    }

    pub fn is_known(self) -> bool {
        !matches!(self, Self::Unknown | Self::Mixed)
    }

    pub fn has_odd_process(self) -> bool {
        matches!(self, Self::OneLarger | Self::OneSmaller)
    }

    /// How far a counter's sum over `processes` could move by chance: the range of one process, for each of them.
    /// An odd process is left out of the range, or it would hide every change smaller than itself.
    pub fn noise(self, sum: f64, spread: Spread, processes: f64) -> f64 {
        let (least, greatest) = (spread.least as f64, spread.greatest as f64);
        // The rest can lie no further from one end of the range than they do all together.
        let range = match self {
            Self::Unknown | Self::Mixed => 0.0,
            Self::Alike => greatest - least,
            Self::OneLarger => sum - greatest - (processes - 1.0) * least,
            Self::OneSmaller => (processes - 1.0) * greatest - (sum - least),
        };
        range.min(greatest - least).max(0.0) * processes
    }
}
