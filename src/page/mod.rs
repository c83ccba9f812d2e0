//! The HTML page of a run, a comparison or a history: an explorer that a script draws from embedded counts.
//!
//! `tables` says what is counted, `subject` fills that in for each benchmark, and `html` wraps it with the script
//! from `assets/`. `plain` writes the main tables out for readers without scripts.

mod comparison;
mod functions;
mod history;
mod history_lines;
mod html;
mod plain;
mod run;
mod strip;
mod subject;
mod table;
mod tables;
mod times;

pub use comparison::comparison;
pub use history::history;
pub use run::{benchmark_table, run};

/// What the page calls the total of some benchmarks.
fn total_name(benchmarks: usize) -> String {
    if benchmarks > 1 { format!("All {benchmarks} benchmarks") } else { "The whole input".to_owned() }
}
