//! The number of loops that each benchmark ran before, from a saved run or pyperf's JSON.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroU64;
use std::path::Path;

use serde::Deserialize;

use crate::diagnostics::{Error, Result, about};
use crate::ingest::{self, Detail, ReadOptions};
use crate::limits;

/// By the benchmark's name.
pub type Loops = HashMap<String, u64>;

pub fn read(path: &Path) -> Result<Loops> {
    let loops = match read_pyperf(path)? {
        Some(results) => results.loops(),
        None => {
            let options = ReadOptions { detail: Detail::Benchmarks, ..ReadOptions::default() };
            let benchmarks = ingest::load(path, &options)?.run.benchmarks;
            benchmarks.into_iter().filter_map(|benchmark| Some((benchmark.name, benchmark.facts.loops?))).collect()
        }
    };
    Ok(loops)
}

/// Nothing if the input is no file of pyperf's.
fn read_pyperf(path: &Path) -> Result<Option<PyperfResults>> {
    if !path.is_file() {
        return Ok(None);
    }
    let file = File::open(path).map_err(about(path))?;
    // pyperf, too, goes by the name.
    let is_compressed = path.extension().is_some_and(|extension| extension == "gz");
    let reader: Box<dyn Read> =
        if is_compressed { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    reader.take(limits::JSON_BYTES as u64).read_to_end(&mut bytes).map_err(about(path))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !text.contains("\"benchmarks\"") || text.contains("\"_pystats\"") {
        return Ok(None);
    }
    let results = serde_json::from_str(&text);
    results.map(Some).map_err(|error| Error::in_file(path.display(), format!("not valid as pyperf's JSON: {error}")))
}

/// pyperf moves each field of metadata up to the highest level at which all below agree on it.
#[derive(Deserialize)]
pub struct PyperfResults {
    benchmarks: Vec<PyperfBenchmark>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct PyperfBenchmark {
    #[serde(default)]
    runs: Vec<PyperfRun>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct PyperfRun {
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    name: Option<String>,
    loops: Option<NonZeroU64>,
}

impl PyperfResults {
    pub fn loops(&self) -> Loops {
        let mut by_name = Loops::new();
        for benchmark in &self.benchmarks {
            let name = benchmark.metadata.name.as_ref().or(self.metadata.name.as_ref());
            // The first runs may be calibration.
            let of_last_run = benchmark.runs.last().and_then(|run| run.metadata.loops);
            let loops = of_last_run.or(benchmark.metadata.loops).or(self.metadata.loops);
            if let (Some(name), Some(loops)) = (name, loops) {
                by_name.insert(name.clone(), loops.get());
            }
        }
        by_name
    }
}
