//! Gives each key a slot in a flat array.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::key::{self, Field, Key, Kind, ParsedKey, Table};
use crate::limits;

/// An index into the array of sums.
pub type Slot = u32;

/// The array opens with a grid of opcode × counter kind. Pairs and failure kinds would leave a grid
/// 96% empty, so they follow it with all other keys, in the order they turn up.
///
/// The first row stays empty, so that slot 0 can stand for no key.
const GRID_OPCODES: usize = 256;
const GRID: usize = GRID_OPCODES * Kind::ALL.len();

/// A key that is looked up by its bytes, so that a line need not be checked for UTF-8 first.
#[derive(Debug, Clone, PartialEq, Eq)]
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

#[derive(Debug, Clone)]
pub struct Interner {
    slots: ahash::HashMap<Bytes, Slot>,
    keys: Vec<Option<ParsedKey>>,
    grid_rows: ahash::HashMap<Box<str>, usize>,
    usage: Usage,
}

/// What counts towards the limits.
#[derive(Debug, Clone, Default)]
struct Usage {
    keys: usize,
    bytes: usize,
}

impl Default for Interner {
    fn default() -> Self {
        let slots = ahash::HashMap::with_capacity_and_hasher(4096, ahash::RandomState::new());
        Self { slots, keys: vec![None; GRID], grid_rows: ahash::HashMap::default(), usage: Usage::default() }
    }
}

impl Interner {
    /// Unless [its limits are renewed](Self::renew_limits).
    pub const MAX_SLOTS: usize = GRID + limits::DISTINCT_KEYS;

    pub fn get(&self, key: &[u8]) -> Option<Slot> {
        self.slots.get(key).copied()
    }

    /// Gives a slot to a key that [`Self::get`] does not know.
    pub fn add(&mut self, key: &str) -> Result<Slot, String> {
        self.add_parsed(ParsedKey::new(key)?)
    }

    /// Takes in the keys of `other`, and returns the slot here for each of its slots.
    pub fn adopt(&mut self, other: &Self) -> Result<Vec<Slot>, String> {
        self.adopt_if(other, |_| true)
    }

    /// Like [`Self::adopt`], for some of the slots.
    pub fn adopt_if(&mut self, other: &Self, is_wanted: impl Fn(Slot) -> bool) -> Result<Vec<Slot>, String> {
        let mut slots = vec![0; other.keys.len()];
        let has_keys = !self.slots.is_empty();
        if !has_keys {
            self.slots.reserve(other.slots.len());
            self.keys.reserve(other.slots.len());
        }
        for (slot, key) in other.iter().filter(|(slot, _)| is_wanted(*slot)) {
            let known = has_keys.then(|| self.get(key.text().as_bytes())).flatten();
            slots[slot as usize] = known.map_or_else(|| self.add_parsed(key.clone()), Ok)?;
        }
        Ok(slots)
    }

    /// The keys so far no longer count towards the limits, which are for one run.
    pub fn renew_limits(&mut self) {
        self.usage = Usage::default();
    }

    pub fn add_parsed(&mut self, key: ParsedKey) -> Result<Slot, String> {
        self.usage.keys += 1;
        self.usage.bytes += key.text().len();
        if self.usage.keys > limits::DISTINCT_KEYS || self.usage.bytes > limits::ALL_KEYS_BYTES {
            return Err(key::too_many());
        }
        let slot = self.grid_cell(key.key()).unwrap_or_else(|| {
            self.keys.push(None);
            self.keys.len() - 1
        });
        self.slots.insert(Bytes(key.text().clone()), slot as Slot);
        self.keys[slot] = Some(key);
        Ok(slot as Slot)
    }

    fn grid_cell(&mut self, key: Key) -> Option<usize> {
        let Key::Instruction { table: Table::Opcode, name, field: Field::Kind(kind) } = key else {
            return None;
        };
        let next_row = 1 + self.grid_rows.len();
        let row =
            self.grid_rows.get(name).copied().unwrap_or_else(|| *self.grid_rows.entry(name.into()).or_insert(next_row));
        (row < GRID_OPCODES).then(|| row * Kind::ALL.len() + kind as usize)
    }

    /// One more than the highest slot.
    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    pub fn key(&self, slot: Slot) -> Option<&Arc<str>> {
        self.parsed(slot).map(ParsedKey::text)
    }

    pub fn parsed(&self, slot: Slot) -> Option<&ParsedKey> {
        self.keys.get(slot as usize)?.as_ref()
    }

    /// Each slot that has a key.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &ParsedKey)> + Clone {
        (0..).zip(&self.keys).filter_map(|(slot, key)| Some((slot, key.as_ref()?)))
    }
}
