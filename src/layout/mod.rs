//! What paths mean: dumps, shards, benchmarks, saved files, steps and lines of history. Pure functions that open nothing.

pub mod benchmarks;
mod dumps;
pub mod names;
pub mod saved_files;
pub mod steps;

pub use dumps::{ActionsLog, DumpName, Launch, actions_log};
