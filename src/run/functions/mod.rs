//! A benchmark's counts by Python function, from launches that `collect --functions` watched.

pub mod rows;
mod saved;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The frames of the deepest call stack. The watcher has the same bound.
pub const DEEPEST_STACK: usize = 128;

/// Sums over the watched launches. They are not part of the run's own counts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "saved::SavedFunctions", try_from = "saved::SavedFunctions")]
pub struct Functions {
    /// At least 1.
    pub launches: u64,
    pub functions: BTreeMap<Arc<Definition>, Function>,
    /// The outermost caller comes first, and the counts are the last function's. Small stacks are left out.
    pub stacks: BTreeMap<Vec<Arc<Definition>>, Counts>,
    /// The CRC-32 of each source file, by which it is recognized later.
    pub checksums: BTreeMap<Arc<str>, u32>,
    /// What was counted while no Python function was being watched: start-up and exit.
    pub outside: Counts,
    /// The sum of the functions that were too small to save.
    pub omitted: Counts,
    /// No function that was too small to save counted more than this.
    pub largest_omitted: Counts,
}

/// Where a function is defined.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Definition {
    /// Relative to the standard library, site-packages or the script's folder.
    pub file: Arc<str>,
    /// Qualified, as in `Parser.parse`.
    pub name: Arc<str>,
    pub line: u32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Function {
    /// Without those of the Python functions that it calls.
    pub counts: Counts,
    /// With how often each ran, in any form.
    pub sites: BTreeMap<Site, u64>,
}

/// One instruction in a function's bytecode.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Site {
    pub line: u32,
    /// In bytes from 0, as in Python's own positions.
    pub column: u32,
    /// Tells apart sites that begin in one column, as those of `a.b.c` do.
    pub offset: u32,
    pub family: Arc<str>,
    /// The form that it had when the process ended.
    pub instruction: Arc<str>,
}

/// By counter: `instructions`, `allocations`, `calls`, or a key of a dump with the opcode by name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counts(pub BTreeMap<Arc<str>, u64>);

impl Counts {
    pub fn get(&self, counter: &str) -> u64 {
        self.0.get(counter).copied().unwrap_or(0)
    }

    pub fn add(&mut self, other: &Self) {
        add_all(&mut self.0, &other.0);
    }
}

impl Function {
    pub fn add(&mut self, other: &Self) {
        self.counts.add(&other.counts);
        add_all(&mut self.sites, &other.sites);
    }
}

impl Functions {
    /// Adds more launches of the same benchmark.
    pub fn add(&mut self, other: &Self) {
        self.launches = self.launches.saturating_add(other.launches);
        for (definition, function) in &other.functions {
            self.functions.entry(definition.clone()).or_default().add(function);
        }
        for (stack, counts) in &other.stacks {
            self.stacks.entry(stack.clone()).or_default().add(counts);
        }
        for (file, checksum) in &other.checksums {
            // Of two versions of a file the same one wins, whatever the order of adding.
            let kept = self.checksums.entry(file.clone()).or_insert(*checksum);
            *kept = (*kept).min(*checksum);
        }
        self.outside.add(&other.outside);
        self.omitted.add(&other.omitted);
        self.largest_omitted.add(&other.largest_omitted);
    }
}

fn add_all<Key: Ord + Clone>(sums: &mut BTreeMap<Key, u64>, terms: &BTreeMap<Key, u64>) {
    for (key, term) in terms {
        let sum = sums.entry(key.clone()).or_default();
        *sum = sum.saturating_add(*term);
    }
}

/// Of a source file's contents.
pub fn checksum(source: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(source);
    crc.sum()
}
