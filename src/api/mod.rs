//! The library's public face: a thin layer, so that the modules behind it can change.

mod changes;
mod history;
mod reader;
mod stats;

pub use changes::{Change, Changes, Failure, Gate, Verdict};
pub use history::{Event, History};
pub use reader::Reader;
pub use stats::Stats;
