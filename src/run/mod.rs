//! Counters together with the tables that name them, and typed views of both.

mod families;
mod fit;
mod instructions;
mod labels;

use std::sync::OnceLock;

use serde_json::Value;

use crate::counters::Counters;
use crate::diagnostics::{Error, Result};
use crate::key;
use crate::version::detect::Signs;
use crate::version::{Tables, Version};
pub use families::Family;
pub use instructions::{Instruction, Instructions, Name, Views};
pub use labels::{LabelChoice, Labels, Source};

/// What was read from one input, or from one benchmark of it.
#[derive(Debug, Clone)]
pub struct Run {
    /// The input as it was given, or the benchmark's name.
    pub name: String,
    pub labels: Labels,
    /// bench_runner's `metadata` object.
    pub metadata: Option<Value>,
    pub damaged_files: u64,
    /// Dumps beyond one a file, from files that hold several.
    pub extra_dumps: u64,
    /// In name order. Empty for an input without benchmarks, and where they were not asked for.
    pub benchmarks: Vec<Run>,
    counters: Counters,
    views: OnceLock<Views>,
}

impl Run {
    pub fn new(name: String, counters: Counters, labels: Labels) -> Self {
        let views = OnceLock::new();
        Self { name, labels, metadata: None, damaged_files: 0, extra_dumps: 0, benchmarks: Vec::new(), counters, views }
    }

    pub fn relabel(&mut self, labels: Labels) {
        self.labels = labels;
        self.views = OnceLock::new();
    }

    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    pub fn version(&self) -> Version {
        self.labels.version
    }

    pub fn tables(&self) -> &Tables {
        &self.labels.tables
    }

    pub fn views(&self) -> &Views {
        self.views.get_or_init(|| Views::new(&self.counters, &self.labels.tables))
    }

    pub fn opcodes(&self) -> &Instructions {
        &self.views().opcodes
    }

    /// Unknown for JSON saved before December 2022.
    pub fn files(&self) -> Option<u128> {
        self.counters.get(key::FILE_COUNT)
    }

    pub fn processes(&self) -> Option<u128> {
        self.files().map(|files| files + u128::from(self.extra_dumps))
    }

    /// The benchmarks, or the whole run if it has none.
    pub fn parts(&self) -> &[Run] {
        if self.benchmarks.is_empty() { std::slice::from_ref(self) } else { &self.benchmarks }
    }

    /// A build with tier 2 compiled in writes its counters even when it is switched off.
    pub fn runs_tier2(&self) -> bool {
        self.views().uops.total() > 0 || self.counters.count(crate::version::always_written::UOPS_EXECUTED) > 0
    }

    pub fn failure_kind_label(&self, family: &str, kind: u32) -> String {
        self.tables().failure_kind_label(self.version(), family, kind)
    }

    pub fn commit(&self) -> Option<&str> {
        self.metadata.as_ref()?.get("commit_id")?.as_str()
    }

    /// Adds another run of the same build. Metadata keeps what the two agree on.
    pub fn absorb(&mut self, other: &Run) -> Result<()> {
        self.relabel(self.common_labels(other)?);
        self.counters.merge(&other.counters).map_err(|cause| Error::in_file(&other.name, cause))?;
        self.benchmarks.clear();
        self.damaged_files = self.damaged_files.saturating_add(other.damaged_files);
        self.extra_dumps = self.extra_dumps.saturating_add(other.extra_dumps);
        match (&mut self.metadata, &other.metadata) {
            (Some(Value::Object(ours)), Some(theirs)) => {
                ours.retain(|key, value| theirs.get(key).is_none_or(|v| v == value))
            }
            (ours @ None, theirs) => ours.clone_from(theirs),
            _ => {}
        }
        Ok(())
    }

    fn common_labels(&self, other: &Run) -> Result<Labels> {
        let (ours, theirs) = (&self.labels, &other.labels);
        if ours.version == theirs.version {
            if !ours.tables.labels_like(&theirs.tables) {
                let cause =
                    format!("its opcode or kind tables differ from those of {}; they cannot be added up", self.name);
                return Err(Error::in_file(&other.name, cause));
            }
            return Ok(if ours.source >= theirs.source { ours } else { theirs }.clone());
        }
        // A shard may lack the keys that tell two versions apart.
        let could_be = |run: &Run, version| {
            run.labels.source == Source::BuiltIn && Signs::of_all(run.counters.keys()).candidates().contains(version)
        };
        match () {
            _ if could_be(self, theirs.version) => Ok(theirs.clone()),
            _ if could_be(other, ours.version) => Ok(ours.clone()),
            _ => Err(Error::new(format!(
                "different CPython versions cannot be added up: {} is from {}, and {} from {}",
                self.name, ours.version, other.name, theirs.version
            ))),
        }
    }
}
