//! The file in which `collect` describes a folder of dumps, so that the folder is as whole a run as the saved JSON.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::layout::names;
use crate::limits;
use crate::run::{Facts, Labels, Source};
use crate::version::{Tables, Version};

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// Random. A copy of the file is no second shard.
    pub id: u64,
    python: String,
    /// A checkout's tables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tables: Option<Tables>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    metadata: Option<Value>,
    #[serde(flatten)]
    pub facts: Facts,
    /// By the name of its folder.
    pub benchmarks: BTreeMap<String, Benchmark>,
}

#[derive(Serialize, Deserialize)]
pub struct Benchmark {
    pub name: String,
    #[serde(flatten)]
    pub facts: Facts,
}

impl Manifest {
    /// `facts` are the run's. Each of `benchmarks` is its folder's name, its own name, and its facts.
    pub fn new(labels: &Labels, facts: Facts, benchmarks: impl IntoIterator<Item = (String, String, Facts)>) -> Self {
        Self {
            // JSON tools round larger numbers.
            id: ahash::RandomState::new().hash_one((std::time::SystemTime::now(), std::process::id())) >> 12,
            python: labels.version.to_string(),
            tables: (labels.source == Source::Checkout).then(|| Tables::clone(&labels.tables)),
            metadata: facts.metadata.to_value(),
            facts,
            benchmarks: benchmarks
                .into_iter()
                .map(|(folder, name, facts)| (folder, Benchmark { name, facts }))
                .collect(),
        }
    }

    /// The file lies beside the benchmarks' folders.
    pub fn file_name(&self) -> String {
        names::manifest(self.id)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data serializes into memory") + "\n"
    }

    pub fn read(file: impl Read) -> Result<Self, String> {
        let file = encoding_rs_io::DecodeReaderBytes::new(file.take(limits::JSON_BYTES as u64));
        let mut manifest: Self =
            serde_json::from_reader(std::io::BufReader::new(file)).map_err(|error| format!("bad JSON: {error}"))?;
        Version::parse_any(&manifest.python).ok_or_else(|| format!("unknown CPython version '{}'", manifest.python))?;
        manifest.facts.metadata = manifest.metadata.take().map(Into::into).unwrap_or_default();
        Ok(manifest)
    }

    pub fn labels(&self) -> Labels {
        let built_in = Labels::built_in(Version::parse_any(&self.python).unwrap_or(Version::NEWEST));
        let Some(mut tables) = self.tables.clone() else { return built_in };
        tables.reconcile_families();
        Labels { tables: Arc::new(tables), source: Source::Checkout, ..built_in }
    }
}
