//! Reduces the workers' arrays into one table of counters.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Counters, Entry, Interner};
use crate::{key, limits};

/// Some of one worker's sums, with the keys that their slots stand for.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub keys: &'a Interner,
    pub entries: &'a [Entry],
}

/// The result does not depend on how files were shared out among the parts.
pub fn reduce<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> Result<Counters, String> {
    let mut merged: IndexMap<&Arc<str>, Entry, ahash::RandomState> = IndexMap::default();
    for Part { keys, entries } in parts {
        merged.reserve(entries.len().saturating_sub(merged.len()));
        for (key, entry) in entries.iter().filter_map(|entry| Some((keys.key(entry.slot)?, entry))) {
            let absorb = |total: &mut Entry| {
                total.sum += entry.sum;
                total.range.widen(entry.range);
                if entry.first_seen < total.first_seen {
                    total.first_seen = entry.first_seen.clone();
                }
            };
            merged.entry(key).and_modify(absorb).or_insert_with(|| entry.clone());
        }
        if merged.len() > limits::DISTINCT_KEYS {
            return Err(key::too_many());
        }
    }
    let mut merged: Vec<_> = merged.iter().collect();
    merged.sort_by(|(_, one), (_, other)| one.first_seen.cmp(&other.first_seen));

    // A process that never turned stats on is no sample of the benchmark; one that ran and lacks a key counted zero.
    let executed = merged.iter().filter(|(key, entry)| entry.range.samples > 0 && key.ends_with(".execution_count"));
    let busy_processes = executed.map(|(_, entry)| entry.range.samples).max().unwrap_or(0);
    let spreads = merged.iter().filter_map(|(key, Entry { range, .. })| {
        let spread = range.most - if range.samples < busy_processes { 0 } else { range.least };
        (spread > 0).then(|| (Arc::clone(key), spread))
    });
    Ok(Counters {
        spreads: spreads.collect(),
        sums: merged.iter().map(|(key, entry)| (Arc::clone(key), entry.sum)).collect(),
    })
}
