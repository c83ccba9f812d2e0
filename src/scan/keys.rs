//! The keys that all workers share, so that a slot means the same to each of them.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::evidence::Tag;
use super::line;
use super::role::Role;
use crate::counters::{Interner, Slot};
use crate::key::{self, ParsedKey};

/// Only the plain path takes the lock. A worker gets each slot through that lock, or through a head or a model that
/// was published after it, so it needs no further ordering to see the slot's tag.
pub struct Keys {
    interner: RwLock<Interner>,
    slot_count: AtomicUsize,
    /// By slot.
    tags: Box<[AtomicU64]>,
}

impl Default for Keys {
    fn default() -> Self {
        let tags = super::arch::zeroed_atomics(Interner::MAX_SLOTS);
        Self { interner: RwLock::default(), slot_count: AtomicUsize::new(0), tags }
    }
}

impl Keys {
    /// No key can be added while this is held.
    pub fn interner(&self) -> RwLockReadGuard<'_, Interner> {
        self.interner.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// For when all scanning is over.
    pub fn take_interner(&self) -> Interner {
        std::mem::take(&mut self.interner.write().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn slot_count(&self) -> usize {
        self.slot_count.load(Relaxed)
    }

    pub fn tag(&self, slot: Slot) -> Tag {
        self.tags()(slot)
    }

    /// [`Self::tag`] for a loop, which then need not fetch the array's address for each slot.
    #[inline(always)]
    pub fn tags(&self) -> impl Fn(Slot) -> Tag {
        let tags = &*self.tags;
        move |slot| Tag::from_bits(tags[slot as usize].load(Relaxed))
    }

    pub fn intern(&self, key: &str) -> Result<Slot, String> {
        if let Some(slot) = self.get(key.as_bytes()) {
            return Ok(slot);
        }
        let key = ParsedKey::new(key)?;
        self.add(Tag::of(key.text, key.key()), key)
    }

    /// The slot of a key that CPython writes.
    pub fn standard_slot(&self, key: &[u8]) -> Result<Option<Slot>, String> {
        if let Some(slot) = self.get(key) {
            return Ok((self.tag(slot).role() != Role::Novel).then_some(slot));
        }
        let Some(text) = line::key_text(key) else { return Ok(None) };
        let text = key::with_uop_underscore(text);
        if text.len() != key.len() {
            return self.standard_slot(text.as_bytes());
        }
        match ParsedKey::new(&text) {
            Ok(key) => match Tag::of(&text, key.key()) {
                tag if tag.role() == Role::Novel => Ok(None),
                tag => self.add(tag, key).map(Some),
            },
            Err(limit) if Role::of_text(key) != Role::Novel => Err(limit),
            Err(_) => Ok(None),
        }
    }

    fn get(&self, key: &[u8]) -> Option<Slot> {
        self.interner().get(key)
    }

    fn add(&self, tag: Tag, key: ParsedKey) -> Result<Slot, String> {
        let mut interner = self.interner.write().unwrap_or_else(PoisonError::into_inner);
        // Another worker may have added it meanwhile.
        if let Some(slot) = interner.get(key.text.as_bytes()) {
            return Ok(slot);
        }
        let slot = interner.add(key)?;
        self.tags[slot as usize].store(tag.in_lane_of(slot).bits(), Relaxed);
        self.slot_count.store(interner.slot_count(), Relaxed);
        Ok(slot)
    }
}
