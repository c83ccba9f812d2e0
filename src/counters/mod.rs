//! Exact sums by key: per-worker arrays while scanning, and one ordered table afterwards.

mod interner;
mod reduce;
mod sums;

use std::sync::Arc;

use indexmap::IndexMap;

use crate::{key, limits};
pub use interner::{Interner, Slot};
pub use reduce::{Part, reduce};
pub use sums::{Entry, Origin, Record, Sums};

/// Each key with its sum, in the order in which the keys were first seen.
#[derive(Debug, Clone, Default)]
pub struct Counters {
    sums: IndexMap<Arc<str>, u128, ahash::RandomState>,
    /// How far apart the processes' counts lie, for the keys where that is known and not zero.
    spreads: ahash::HashMap<Arc<str>, u64>,
}

impl Counters {
    /// An absent counter is not the same as a zero one.
    pub fn get(&self, key: &str) -> Option<u128> {
        self.sums.get(key).copied()
    }

    pub fn count(&self, key: &str) -> u128 {
        self.get(key).unwrap_or(0)
    }

    pub fn spread(&self, key: &str) -> u64 {
        self.spreads.get(key).copied().unwrap_or(0)
    }

    /// Every counter, without the file count.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u128)> {
        self.iter_with_file_count().filter(|(key, _)| *key != key::FILE_COUNT)
    }

    pub fn iter_with_file_count(&self) -> impl Iterator<Item = (&str, u128)> {
        self.sums.iter().map(|(key, sum)| (&**key, *sum))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn add(&mut self, key: Arc<str>, count: u128) -> Result<(), String> {
        if self.sums.len() >= limits::DISTINCT_KEYS && !self.sums.contains_key(&key) {
            return Err(key::too_many());
        }
        let entry = self.sums.entry(key);
        let so_far = if let indexmap::map::Entry::Occupied(entry) = &entry { *entry.get() } else { 0 };
        match so_far.checked_add(count).filter(|sum| *sum <= limits::SUM) {
            Some(sum) => {
                *entry.or_default() = sum;
                Ok(())
            }
            None => Err(format!("the sum of '{}' is past the limit of 2^100", entry.key())),
        }
    }

    /// Adds another run's counts. The file count survives only if both know theirs.
    pub fn merge(&mut self, other: &Self) -> Result<(), String> {
        let files_known = [&*self, other].iter().all(|side| side.get(key::FILE_COUNT).is_some());
        other.sums.iter().try_for_each(|(key, sum)| self.add(key.clone(), *sum))?;
        if !files_known {
            self.sums.shift_remove(key::FILE_COUNT);
        }
        self.spreads.clear();
        Ok(())
    }

    /// Equal sums, in any order.
    pub fn same_sums(&self, other: &Self) -> bool {
        self.sums == other.sums
    }
}
