//! Gives each key a slot in a worker's flat array.

use std::sync::Arc;

use crate::key::{self, Field, Key, Kind, Table};
use crate::limits;

/// An index into the array of sums.
pub type Slot = u32;

/// The array opens with a grid of opcode × counter kind. Pairs and failure kinds would leave a grid
/// 96% empty, so they follow it with all other keys, in the order they turn up.
const GRID_OPCODES: usize = 256;
const GRID: usize = GRID_OPCODES * Kind::ALL.len();

pub struct Interner {
    slots: ahash::HashMap<Box<[u8]>, Slot>,
    keys: Vec<Option<Arc<str>>>,
    grid_rows: ahash::HashMap<Box<str>, usize>,
    key_bytes: usize,
}

impl Default for Interner {
    fn default() -> Self {
        let slots = ahash::HashMap::with_capacity_and_hasher(4096, ahash::RandomState::new());
        Self { slots, keys: vec![None; GRID], grid_rows: ahash::HashMap::default(), key_bytes: 0 }
    }
}

impl Interner {
    pub fn get(&self, key: &[u8]) -> Option<Slot> {
        self.slots.get(key).copied()
    }

    pub fn intern(&mut self, key: &str) -> Result<Slot, String> {
        if let Some(slot) = self.get(key.as_bytes()) {
            return Ok(slot);
        }
        key::check_limits(key)?;
        self.key_bytes += key.len();
        if self.slots.len() >= limits::DISTINCT_KEYS || self.key_bytes > limits::ALL_KEYS_BYTES {
            return Err(key::too_many());
        }
        let slot = self.grid_cell(key).unwrap_or_else(|| {
            self.keys.push(None);
            self.keys.len() - 1
        });
        self.keys[slot] = Some(key.into());
        self.slots.insert(key.as_bytes().into(), slot as Slot);
        Ok(slot as Slot)
    }

    fn grid_cell(&mut self, key: &str) -> Option<usize> {
        let Key::Instruction { table: Table::Opcode, name, field: Field::Kind(kind) } = Key::parse(key) else {
            return None;
        };
        let next_row = self.grid_rows.len();
        let row = *self.grid_rows.entry(name.into()).or_insert(next_row);
        (row < GRID_OPCODES).then(|| row * Kind::ALL.len() + kind as usize)
    }

    /// One more than the highest slot.
    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    pub fn key(&self, slot: Slot) -> Option<&Arc<str>> {
        self.keys.get(slot as usize)?.as_ref()
    }
}
