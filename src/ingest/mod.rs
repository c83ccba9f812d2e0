//! Reads an input into a [`Run`](crate::run::Run) and its [`Samples`], on rayon workers. The one way in, for the library
//! and every command.

mod checks;
mod classify;
mod dumps;
mod folders;
mod left_out;
mod load;
mod loaded;
mod manifests;
mod options;
mod samples;
mod saved_files;
mod saved_run;
mod shards;
mod shared_scan;
mod spare_parsers;
mod steps;
mod survey;
mod worker;

pub use classify::holds;
pub use load::load;
pub use loaded::Loaded;
pub use options::{Detail, OnDamage, ReadOptions, Sampling};
pub use samples::{MeasurementFile, Samples};
pub use shards::load_sum;
pub use steps::{Steps, load_source, load_source_for};
