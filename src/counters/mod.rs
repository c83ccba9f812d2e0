//! Exact sums by key.
//!
//! An [`Interner`] gives each key a slot. A worker adds lines into the flat array of [`Sums`], and drains that
//! into a compact [`Tally`]. An [`Adder`] adds tallies up, and [`Counters`] is a tally that is read by key.

mod adder;
mod column;
mod first_seen;
mod interner;
mod near_copies;
mod positions;
mod sums;
mod tally;

use std::sync::{Arc, OnceLock};

use crate::key::{self, Key, Shape};
pub use crate::origin::Origin;
pub use adder::{Adder, Order};
pub use interner::{Interner, Slot};
pub use near_copies::{Change, ModelCounts};
use positions::Positions;
pub use sums::{Lines, Sums};
pub use tally::{Entry, FirstFile, Range, Spread, Tally};

/// Each key with its sum, in the order in which the keys were first seen.
#[derive(Debug, Clone)]
pub struct Counters {
    /// Shared by a run and its benchmarks, so it may hold keys that this tally lacks.
    keys: Arc<Interner>,
    tally: Tally,
    /// Many benchmarks are only added up or saved. In others, this is still in the cache when it is first read.
    positions: OnceLock<Positions>,
}

/// One of the [`Counters`].
#[derive(Debug, Clone, Copy)]
pub struct Counter<'a> {
    /// The same for this key in a run and in all of its benchmarks.
    pub slot: Slot,
    pub text: &'a str,
    pub key: Key<'a>,
    pub sum: u128,
    /// `None` if the counts of single processes are not known.
    pub spread: Option<Spread>,
}

impl Counters {
    pub fn new(keys: Arc<Interner>, tally: Tally) -> Self {
        Self { positions: OnceLock::new(), keys, tally }
    }

    pub fn interner(&self) -> &Arc<Interner> {
        &self.keys
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn into_tally(self) -> Tally {
        self.tally
    }

    /// Where a slot is in [`Self::tally`].
    #[inline]
    pub fn position(&self, slot: Slot) -> Option<usize> {
        self.positions.get_or_init(|| Positions::of(self.tally.slots())).get(slot)
    }

    fn position_of(&self, key: &str) -> Option<usize> {
        self.position(self.keys.get(key.as_bytes())?)
    }

    /// An absent counter is not the same as a zero one.
    pub fn get(&self, key: &str) -> Option<u128> {
        self.position_of(key).map(|at| self.tally.sum(at))
    }

    pub fn count(&self, key: &str) -> u128 {
        self.get(key).unwrap_or(0)
    }

    /// How many processes the spreads are over. `None` if the counts of single processes are not known.
    pub fn busy_processes(&self) -> Option<u64> {
        self.tally.busy_processes()
    }

    /// Every counter, without the file count.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u128)> {
        self.iter_with_file_count().filter(|(key, _)| *key != key::FILE_COUNT)
    }

    pub fn iter_with_file_count(&self) -> impl Iterator<Item = (&str, u128)> {
        let slots = self.tally.slots().iter().enumerate();
        slots.filter_map(|(at, slot)| Some((self.keys.key(*slot)?, self.tally.sum(at))))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    /// Like [`Self::iter`], with all that is known of each counter.
    pub fn parsed(&self) -> impl Iterator<Item = Counter<'_>> {
        self.parsed_if(|_| true)
    }

    /// Those of [`Self::parsed`] that have a wanted shape. The others cost little.
    pub fn parsed_if(&self, is_wanted: impl Fn(Shape) -> bool) -> impl Iterator<Item = Counter<'_>> {
        let slots = self.tally.slots().iter().enumerate();
        slots.filter(move |(_, slot)| self.keys.shape(**slot).is_some_and(&is_wanted)).filter_map(|(at, &slot)| {
            let parsed = self.keys.parsed(slot).filter(|parsed| parsed.text != key::FILE_COUNT)?;
            let (sum, spread) = (self.tally.sum(at), self.tally.spread(at));
            Some(Counter { slot, text: parsed.text, key: parsed.key(), sum, spread })
        })
    }
}
