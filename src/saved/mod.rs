//! Saved JSON: the scripts' flat object of sums, with our own additions beside them. `docs/formats.md` describes it.

mod entries;
mod manifest;
mod parts;
mod read;
mod tables;
mod write;

use serde::{Deserialize, Serialize};

use crate::run::{Facts, is_default};
use crate::version::Tables;
pub use manifest::Manifest;
pub use read::{File, Parser, Problem, Wanted};
pub use tables::StatedLabels;
pub use write::{benchmark_to_json, to_json, totals_to_json};

/// Raise this when a change would make an older reader wrong. `testdata/saved/` has a sample of each.
const FORMAT_VERSION: u64 = 2;
/// A file without [`PARTS`] says no more than this format did, and older releases can read it.
const TOTALS_FORMAT_VERSION: u64 = 1;

const HEADER: &str = "_pystats";
const PARTS: &str = "_pystats_parts";

/// The object under [`HEADER`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    format_version: u64,
    python: Option<String>,
    /// The script's three tables in this file are only copies of the built-in ones.
    #[serde(skip_serializing_if = "is_default")]
    built_in_tables: bool,
    /// Those of the whole run.
    #[serde(flatten)]
    facts: Facts,
    /// How many the parts hold.
    #[serde(skip_serializing_if = "is_default")]
    benchmarks: usize,
    /// The file holds this one benchmark of a suite, whatever it is named.
    #[serde(skip_serializing_if = "is_default")]
    benchmark: Option<String>,
    /// A checkout's tables.
    #[serde(skip_serializing_if = "is_default")]
    tables: Option<Tables>,
}
