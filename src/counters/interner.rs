//! Gives each key a slot in a worker's flat array.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::key::{self, Field, Key, Kind, Table};
use crate::limits;

/// An index into the array of sums.
pub type Slot = u32;

/// The array opens with a grid of opcode × counter kind. Pairs and failure kinds would leave a grid
/// 96% empty, so they follow it with all other keys, in the order they turn up.
const GRID_OPCODES: usize = 256;
const GRID: usize = GRID_OPCODES * Kind::ALL.len();

/// A key that is looked up by its bytes, so that a line need not be checked for UTF-8 first.
#[derive(PartialEq, Eq)]
struct Bytes(Arc<str>);

impl Borrow<[u8]> for Bytes {
    fn borrow(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Hash for Bytes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_bytes().hash(state);
    }
}

pub struct Interner {
    slots: ahash::HashMap<Bytes, Slot>,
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

    /// Gives a slot to a key that [`Self::get`] does not know.
    pub fn add(&mut self, key: &str) -> Result<Slot, String> {
        key::check_limits(key)?;
        self.key_bytes += key.len();
        if self.slots.len() >= limits::DISTINCT_KEYS || self.key_bytes > limits::ALL_KEYS_BYTES {
            return Err(key::too_many());
        }
        let slot = self.grid_cell(key).unwrap_or_else(|| {
            self.keys.push(None);
            self.keys.len() - 1
        });
        let key = self.keys[slot].insert(key.into());
        self.slots.insert(Bytes(key.clone()), slot as Slot);
        Ok(slot as Slot)
    }

    fn grid_cell(&mut self, key: &str) -> Option<usize> {
        let Key::Instruction { table: Table::Opcode, name, field: Field::Kind(kind) } = Key::parse(key) else {
            return None;
        };
        let next_row = self.grid_rows.len();
        let row =
            self.grid_rows.get(name).copied().unwrap_or_else(|| *self.grid_rows.entry(name.into()).or_insert(next_row));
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
