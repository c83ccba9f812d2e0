//! The folder for each benchmark's dumps.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::benchmark::Benchmark;
use super::{about, shared_folder};
use crate::diagnostics::{Error, Result};
use crate::layout::names::is_shard;

const LONGEST_NAME: usize = 255;

pub fn check_names(benchmarks: &[Benchmark]) -> Result<()> {
    let mut seen = HashSet::new();
    for Benchmark { name, .. } in benchmarks {
        if name.is_empty() || name.len() > LONGEST_NAME || name.starts_with('.') || name.contains(['/', '\\']) {
            return Err(Error::new(format!(
                "\"{name}\" cannot name a benchmark: it must be a folder's name, with no slash and no leading dot"
            )));
        }
        if is_shard(name.as_bytes()) {
            return Err(Error::new(format!(
                "\"{name}\" cannot name a benchmark, as its dumps would be read as a shard's; rename it, or use --name"
            )));
        }
        if !seen.insert(name) {
            return Err(Error::new(format!("two benchmarks would be named {name}")));
        }
    }
    Ok(())
}

/// Finds out before the run whether its dumps can be kept. Other benchmarks' folders, as of other shards, may be there.
pub fn prepare_to_keep(destination: &Path, benchmarks: &[Benchmark]) -> Result<()> {
    fs::create_dir_all(destination).map_err(about(destination))?;
    tempfile::tempfile_in(destination).map_err(about(destination))?;
    if destination.canonicalize().ok() == Path::new(shared_folder::PATH).canonicalize().ok() {
        return Err(Error::in_file(destination.display(), "every interpreter writes here; keep the dumps elsewhere"));
    }
    for benchmark in benchmarks {
        let folder = destination.join(&benchmark.name);
        if folder.exists() && fs::read_dir(&folder).map_err(about(&folder))?.next().is_some() {
            return Err(Error::in_file(folder.display(), "is not empty, and the dumps of two runs must not mix"));
        }
    }
    Ok(())
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(about(to))?;
    for entry in fs::read_dir(from).map_err(about(from))? {
        let entry = entry.map_err(about(from))?;
        let copy = to.join(entry.file_name());
        // Unlike `fs::copy`, this leaves behind the mode that marked the dump as ours.
        fs::write(&copy, fs::read(entry.path()).map_err(about(entry.path()))?).map_err(about(&copy))?;
    }
    Ok(())
}
