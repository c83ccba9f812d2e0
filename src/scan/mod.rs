//! Bytes of one dump into counters. No I/O.
//!
//! Lines whose key has been seen before take the fast path in [`arch`]. Any other takes the plain path in
//! [`reading`], which alone decides what a line means.

mod arch;
mod damage;
mod evidence;
mod findings;
mod line;
mod log;
mod reading;
mod role;
mod verdict;
mod writers;

use crate::counters::{Interner, Slot};
use crate::key::ParsedKey;
pub use arch::{Ending, FastPath, PlainPath, Taken, Vectors};
pub use damage::{Damage, Imbalance, Missing};
use evidence::Tag;
pub use findings::{Findings, Quotes};
pub use line::head as line_head;
pub use reading::Reading;
use role::Role;
pub use verdict::Verdict;

/// What a worker keeps from one file to the next: its keys, and buffers to reuse.
pub struct Scanner {
    keys: Interner,
    /// By slot.
    tags: Vec<Tag>,
    /// Taken out while it runs.
    fast_path: Option<Box<dyn FastPath>>,
    /// The line that the plain path is reading.
    line: Vec<u8>,
    plain_lines: u64,
}

impl Scanner {
    /// # Panics
    /// If the processor lacks `vectors`.
    pub fn new(vectors: Vectors) -> Self {
        let (keys, fast_path) = (Interner::default(), Some(vectors.fast_path()));
        Self { keys, tags: Vec::new(), fast_path, line: Vec::new(), plain_lines: 0 }
    }

    pub fn intern(&mut self, key: &str) -> Result<Slot, String> {
        match self.keys.get(key.as_bytes()) {
            Some(slot) => Ok(slot),
            None => self.add_key(ParsedKey::new(key)?),
        }
    }

    /// The slot of a key that CPython writes.
    fn standard_slot(&mut self, key: &[u8]) -> Result<Option<Slot>, String> {
        if let Some(slot) = self.keys.get(key) {
            return Ok((self.role(slot) != Role::Novel).then_some(slot));
        }
        let Some(text) = line::key_text(key) else { return Ok(None) };
        let text = crate::key::with_uop_underscore(text);
        if text.len() != key.len() {
            return self.standard_slot(text.as_bytes());
        }
        match ParsedKey::new(&text) {
            Ok(key) if Role::of(&text, key.key()) != Role::Novel => self.add_key(key).map(Some),
            Err(limit) if Role::of_text(key) != Role::Novel => Err(limit),
            _ => Ok(None),
        }
    }

    fn add_key(&mut self, key: ParsedKey) -> Result<Slot, String> {
        let tag = Tag::of(key.text(), key.key(), self.tags.len());
        let slot = self.keys.add_parsed(key)?;
        self.tags.resize(self.keys.slot_count(), tag);
        self.tags[slot as usize] = tag;
        Ok(slot)
    }

    fn role(&self, slot: Slot) -> Role {
        self.tags[slot as usize].role()
    }

    pub fn keys(&self) -> &Interner {
        &self.keys
    }

    /// How many lines the fast path has left to the plain one.
    pub fn plain_lines(&self) -> u64 {
        self.plain_lines
    }
}
