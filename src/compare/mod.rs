//! Runs lined up, with caveats, and what moved between them.
//!
//! A [`Lineup`] settles common benchmarks, scaling, renames and caveats for any number of runs. It needs only a
//! [`RunSummary`] of each, and reads metrics from [`Readings`], so a long history never holds its runs.
//! A [`Matchup`] is two runs of a line-up, for the gate. A [`Comparison`] is two runs that are still at hand.

mod benchmark_filter;
mod caveats;
mod comparison;
pub mod contribution;
mod counting;
mod difference;
mod headline;
mod input_names;
mod lineup;
mod matchup;
pub mod movers;
mod neighbours;
mod processes;
mod readings;
mod summary;
mod times;
mod workload;

pub use benchmark_filter::BenchmarkFilter;
pub use caveats::{Caveat, CaveatKind};
pub use comparison::{Comparison, Pair};
pub use difference::Difference;
pub use headline::Headline;
pub use input_names::shortest_ends;
pub use lineup::Lineup;
pub use matchup::{Change, Matchup};
pub use movers::{Group, Mover};
pub use readings::Readings;
pub use summary::{Presence, RunSummary};
pub use times::{Timed, Times};
