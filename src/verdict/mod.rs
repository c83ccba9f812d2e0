//! The rules, and whether head passes them, fails them, or cannot be judged.
//!
//! A [`Gate`] says what to check. It judges a [`Matchup`](crate::compare::Matchup), which `changes` makes of two runs
//! and `series` of a run and the one before it, so both give the same [`Verdict`].

mod allowance;
mod checks;
mod findings;
mod gate;
mod judge;
mod limit;
mod obstacles;
mod outcome;

pub use allowance::{Allowance, MISSING};
pub use checks::Thresholds;
pub use findings::{Findings, Remark};
pub use gate::{Gate, Wanted};
pub use judge::Scope;
pub use limit::Limit;
pub use outcome::{Failure, Outcome, Verdict};
