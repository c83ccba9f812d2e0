//! Reads the dumps of a CPython built with `--enable-pystats`, and reports on them.
//!
//! ```
//! use pystats::{Reader, Value};
//!
//! // One folder of dumps for each benchmark. Archives and saved JSON are read the same way.
//! let stats = Reader::new().by_benchmark(true).read("testdata/dumps/3.14")?;
//! for diagnostic in stats.diagnostics() {
//!     eprintln!("{diagnostic}");
//! }
//! assert_eq!(stats.python().to_string(), "3.14");
//!
//! for benchmark in stats.benchmarks() {
//!     if let Value::Rate(rate) = benchmark.metric("hit-rate[LOAD_ATTR]")? {
//!         println!("{}: {:.1}% of attribute loads hit", benchmark.name(), 100.0 * rate);
//!     }
//! }
//! assert!(stats.report().starts_with("## Execution counts"));
//! # Ok::<(), pystats::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Add up shards | [`Reader::merge`] |
//! | Save a run with its benchmarks | [`Stats::to_json_with_benchmarks`] |
//! | Find what moved between two runs, and judge it | [`Stats::changes`] |
//! | Find the lasting changes in nightly results | [`Reader::history`] |
//! | Tell errors apart | [`Error::kind`] |

// Imports run one way; `docs/architecture.md` has the order.
mod analysis;
mod api;
mod cli;
mod collect;
mod compare;
mod counters;
mod diagnostics;
mod document;
mod ingest;
mod key;
mod layout;
mod limits;
mod measurements;
mod metrics;
mod number;
mod origin;
mod page;
mod render;
mod report;
mod revisions;
mod run;
mod saved;
mod scan;
mod script_report;
mod series;
mod source;
mod verdict;
mod version;

pub use api::{Change, Changes, Event, Failure, Gate, History, Reader, Stats, Verdict};
pub use diagnostics::{Diagnostic, Error, ErrorKind, Severity};
pub use metrics::Value;
pub use source::Io;
pub use verdict::Outcome;
pub use version::Version;

#[doc(hidden)]
#[allow(missing_docs)]
pub mod unstable;
