//! Sums an input's files into a [`Run`](crate::run::Run), on rayon workers. The one way in, for the library and the command.

mod checks;
mod dumps;
mod folders;
mod left_out;
mod load;
mod loaded;
mod manifests;
mod options;
mod saved_files;
mod saved_run;
mod shards;
mod spare_parsers;
mod survey;
mod worker;

pub use load::{load, load_files};
pub use loaded::Loaded;
pub use options::{Detail, OnDamage, ReadOptions};
pub use shards::load_sum;
