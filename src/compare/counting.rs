//! What the counts themselves show of how a run was counted.

use crate::key::Kind;
use crate::run::Run;

/// The names that `collect` gives to the settings which change the amount of work.
pub const START_UP: &str = "start-up";
pub const VALUES: &str = "values";

/// Starting the interpreter defines more classes than this, and the measured part of most benchmarks none.
pub const CLASSES_AT_START_UP: f32 = 20.0;
/// Fewer misses do not show how they are counted, and hardly matter.
const TELLING_MISSES: u128 = 1000;

/// From 3.15, only a free-threaded build writes this key.
pub fn is_free_threaded(run: &Run) -> Option<bool> {
    (run.version().minor() >= 15).then(|| run.counters().get("QSBR polls (qsbr_polls)").is_some())
}

pub fn classes_per_process(run: &Run) -> f32 {
    run.opcodes().count("LOAD_BUILD_CLASS", Kind::Executions) as f32 / run.repeats().unwrap_or(1).max(1) as f32
}

/// After a miss, a tail-calling build (3.14 and later) enters the generic instruction at its top, where executions
/// are counted. Every miss then also shows as a pair of the specialized form and the generic one.
/// `None` if there are too few misses to tell.
pub fn counts_misses_twice(run: &Run) -> Option<bool> {
    let (mut misses, mut repeated) = (0, 0);
    for (opcode, _) in run.opcodes().executed().filter(|(opcode, _)| opcode.is_specialized()) {
        if let own @ 1.. = opcode.count(Kind::Miss) {
            misses += own;
            repeated += opcode.followed_by(opcode.family_name()).min(own);
        }
    }
    (run.version().minor() >= 14 && misses >= TELLING_MISSES).then_some(repeated >= misses - misses / 100)
}
