//! Bytes of one dump into counters. No I/O.
//!
//! Lines whose key has been seen before go through a vector kernel where the processor has one.
//! Anything else takes the plain path in [`reading`], which alone decides what a line means.

mod evidence;
mod findings;
#[cfg(target_arch = "x86_64")]
mod kernel;
mod line;
mod plain_path;
mod reading;
#[cfg(test)]
mod tests;
mod verdict;

use crate::counters::{Interner, Record, Slot};
use evidence::Traits;
pub use findings::{Findings, Quotes};
use kernel::Kernel;
pub use reading::Reading;
pub use verdict::Damage;

/// Elsewhere no kernel can be made, so the plain path takes every line.
#[cfg(not(target_arch = "x86_64"))]
mod kernel {
    pub enum Kernel {}

    impl Kernel {
        pub fn detect(_: bool) -> Option<Self> {
            None
        }

        pub fn read_window(&mut self, _: &[u8], _: &mut impl super::plain_path::PlainPath) -> Result<usize, String> {
            match *self {}
        }
    }
}

/// The most that a scanner may use, if the processor has it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Vectors {
    /// Only what memchr picks for itself.
    None,
    /// The kernel.
    Avx2,
    /// The kernel, with vectors twice as wide.
    #[default]
    Avx512,
}

/// What a worker keeps from one file to the next: its keys, and buffers to reuse.
pub struct Scanner {
    keys: Interner,
    /// By slot.
    traits: Vec<Traits>,
    kernel: Option<Kernel>,
    records: Vec<Record>,
}

impl Scanner {
    pub fn new(vectors: Vectors) -> Self {
        let kernel = if vectors == Vectors::None { None } else { Kernel::detect(vectors == Vectors::Avx512) };
        Self { keys: Interner::default(), traits: Vec::new(), kernel, records: Vec::new() }
    }

    pub fn intern(&mut self, key: &str) -> Result<Slot, String> {
        if let Some(slot) = self.keys.get(key.as_bytes()) {
            return Ok(slot);
        }
        let slot = self.keys.add(key)?;
        self.traits.resize(self.keys.slot_count(), Traits::default());
        self.traits[slot as usize] = Traits::of(key, slot);
        Ok(slot)
    }

    pub fn keys(&self) -> &Interner {
        &self.keys
    }
}
