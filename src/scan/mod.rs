//! Bytes of one dump into counters. No I/O.
//!
//! Lines whose key has been seen before go through a vector kernel where the processor has one.
//! Anything else takes the plain path in [`reading`], which alone decides what a line means.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod evidence;
mod line;
mod reading;
#[cfg(test)]
mod tests;
mod verdict;

use crate::counters::{Interner, Record, Slot};
use evidence::Traits;
pub use reading::{Findings, Quotes, Reading};
pub use verdict::Damage;

/// Stands in where there is no vector kernel: it cannot be made, so the plain path takes every line.
#[cfg(not(target_arch = "x86_64"))]
enum Kernel {}
#[cfg(target_arch = "x86_64")]
use avx2::Kernel;

#[cfg(not(target_arch = "x86_64"))]
impl Kernel {
    fn detect() -> Option<Self> {
        None
    }

    fn find_line_ends(&self, _: &[u8], _: &mut Vec<u32>) {
        match *self {}
    }

    fn scan(&self, _: &[u8], _: usize, _: &[u32], _: &mut Vec<Record>) -> usize {
        match *self {}
    }

    fn learn(&mut self, _: &[u8], _: Slot) {
        match *self {}
    }
}

/// What a worker keeps from one file to the next: its keys, and buffers to reuse.
pub struct Scanner {
    keys: Interner,
    /// By slot.
    traits: Vec<Traits>,
    kernel: Option<Kernel>,
    line_ends: Vec<u32>,
    records: Vec<Record>,
}

impl Default for Scanner {
    fn default() -> Self {
        Self { kernel: Kernel::detect(), ..Self::portable() }
    }
}

impl Scanner {
    /// A scanner that uses no vector kernel of ours.
    pub fn portable() -> Self {
        Self { keys: Interner::default(), traits: Vec::new(), kernel: None, line_ends: Vec::new(), records: Vec::new() }
    }

    pub fn intern(&mut self, key: &str) -> Result<Slot, String> {
        if let Some(slot) = self.keys.get(key.as_bytes()) {
            return Ok(slot);
        }
        let slot = self.keys.intern(key)?;
        self.traits.resize(self.keys.slot_count(), Traits::default());
        self.traits[slot as usize] = Traits::of(key, slot);
        Ok(slot)
    }

    pub fn keys(&self) -> &Interner {
        &self.keys
    }

    pub fn into_keys(self) -> Interner {
        self.keys
    }
}
