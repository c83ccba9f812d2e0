//! The scripts that a manifest lists, and the names of their benchmarks.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::known;

/// What `list_scripts.py` writes.
#[derive(Serialize, Deserialize)]
pub struct Catalog {
    pub version: String,
    pub scripts: Vec<Script>,
}

/// One entry of a manifest. It may hold several benchmarks, which pyperf calls tasks.
#[derive(Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub groups: Vec<String>,
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub requirements: Option<PathBuf>,
    /// Whether its metadata allows this version of Python.
    pub is_supported: bool,
    /// Whether it came with pyperformance, and not with the user's manifest.
    pub is_built_in: bool,
}

/// What `list_tasks.py` writes for each of a script's benchmarks.
#[derive(Serialize, Deserialize)]
pub struct ListedTask {
    pub pyperf_name: String,
    /// How many pyperf would measure without a JIT.
    pub values: u32,
}

impl Script {
    /// Its own name and its groups'.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.groups.iter().chain([&self.name])
    }

    /// pyperf's names for its benchmarks in the pinned pyperformance, or none.
    pub fn known_tasks(&self) -> Vec<&'static str> {
        if self.is_built_in { known::tasks(&self.name) } else { Vec::new() }
    }

    /// The name under which one of its `tasks` benchmarks is saved. As in bench_runner's results, a script's name
    /// always means the whole script: pyperf's `create_gc_cycles` is `gc_collect`, and its `deepcopy` is `deepcopy_main`.
    pub fn benchmark_name(&self, pyperf_name: &str, tasks: usize) -> String {
        match tasks {
            1 => self.name.clone(),
            _ if pyperf_name == self.name => format!("{pyperf_name}_main"),
            _ => pyperf_name.to_owned(),
        }
    }
}
