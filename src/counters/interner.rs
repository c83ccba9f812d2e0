//! Gives each key a slot in a flat array.
//!
//! All text lies in one string, so a new key seldom takes an allocation, and a copy of the interner takes only a few.

use hashbrown::HashTable;

use crate::key::{self, Field, Key, Kind, ParsedKey, Shape, Table};
use crate::limits;

/// An index into the array of sums.
pub type Slot = u32;

/// The number of an opcode's or a uop's name, as keys spell it. They count from 0.
pub type Token = u32;

/// The array opens with a grid of opcode × counter kind. Pairs and failure kinds would leave a grid
/// 96% empty, so they follow it with all other keys, in the order they turn up.
///
/// The first row stays empty, so that slot 0 can stand for no key.
const GRID_OPCODES: usize = 256;
const GRID: usize = GRID_OPCODES * Kind::ALL.len();
/// About as many as a real run has.
const USUAL_KEYS: usize = 7000;

#[derive(Debug, Clone, Default)]
pub struct Interner {
    text: String,
    hasher: ahash::RandomState,
    /// By slot.
    keys: Vec<Option<StoredKey>>,
    slots: HashTable<Slot>,
    /// By token.
    names: Vec<StoredName>,
    tokens: HashTable<Token>,
    grid_rows: u8,
    usage: Usage,
}

/// A part of [`Interner::text`].
#[derive(Debug, Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    fn bytes_of(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start as usize..self.end as usize]
    }
}

#[derive(Debug, Clone, Copy)]
struct StoredKey {
    span: Span,
    shape: Shape,
    tokens: [Token; 2],
}

#[derive(Debug, Clone, Copy)]
struct StoredName {
    span: Span,
    /// 0 if it has none.
    grid_row: u8,
}

/// What counts towards the limits.
#[derive(Debug, Clone, Default)]
struct Usage {
    keys: usize,
    bytes: usize,
}

impl Usage {
    /// Counts one more key, of this length.
    fn add(&mut self, bytes: usize) -> Result<(), String> {
        self.keys += 1;
        self.bytes += bytes;
        if self.keys > limits::DISTINCT_KEYS || self.bytes > limits::ALL_KEYS_BYTES {
            return Err(key::too_many());
        }
        Ok(())
    }
}

impl Interner {
    /// Unless [its limits are renewed](Self::renew_limits).
    pub const MAX_SLOTS: usize = GRID + limits::DISTINCT_KEYS;

    /// Takes bytes, so that a line need not be checked for UTF-8 first.
    pub fn get(&self, key: &[u8]) -> Option<Slot> {
        let is_key =
            |slot: &Slot| self.keys[*slot as usize].is_some_and(|known| known.span.bytes_of(&self.text) == key);
        self.slots.find(self.hasher.hash_one(key), is_key).copied()
    }

    /// Gives a slot to a key that [`Self::get`] does not know.
    pub fn add(&mut self, key: ParsedKey) -> Result<Slot, String> {
        self.usage.add(key.text.len())?;
        if self.keys.is_empty() {
            (self.keys, self.slots) = (Vec::with_capacity(GRID + USUAL_KEYS), HashTable::with_capacity(USUAL_KEYS));
            self.keys.resize(GRID, None);
        }
        let span = self.keep(key.text);
        let (tokens, grid_cell) = self.place(key.key());
        let slot = grid_cell.unwrap_or_else(|| {
            self.keys.push(None);
            self.keys.len() - 1
        });
        self.keys[slot] = Some(StoredKey { span, shape: key.shape, tokens });
        let Self { text, hasher, keys, slots, .. } = self;
        let hash = |slot: &Slot| keys[*slot as usize].map_or(0, |key| hasher.hash_one(key.span.bytes_of(text)));
        slots.insert_unique(hash(&(slot as Slot)), slot as Slot, hash);
        Ok(slot as Slot)
    }

    fn keep(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, end: self.text.len() as u32 }
    }

    /// A key's [tokens](Self::tokens), and its cell if it belongs in the grid.
    fn place(&mut self, key: Key) -> ([Token; 2], Option<usize>) {
        let Key::Instruction { table, name, field } = key else { return ([0; 2], None) };
        let token = self.token(name);
        match (table, field) {
            (_, Field::Pair(successor)) => ([token, self.token(successor)], None),
            (Table::Opcode, Field::Kind(kind)) => {
                let row = &mut self.names[token as usize].grid_row;
                if *row == 0 && usize::from(self.grid_rows) + 1 < GRID_OPCODES {
                    self.grid_rows += 1;
                    *row = self.grid_rows;
                }
                ([token; 2], (*row > 0).then(|| usize::from(*row) * Kind::ALL.len() + kind as usize))
            }
            _ => ([token; 2], None),
        }
    }

    fn token(&mut self, name: &str) -> Token {
        let hash = self.hasher.hash_one(name);
        if let Some(token) = self.tokens.find(hash, |token| self.name(*token) == name) {
            return *token;
        }
        let (token, span) = (self.names.len() as Token, self.keep(name));
        let Self { text, hasher, names, tokens, .. } = self;
        names.push(StoredName { span, grid_row: 0 });
        tokens.insert_unique(hash, token, |token| hasher.hash_one(names[*token as usize].span.of(text)));
        token
    }

    /// Takes in the keys of `other`, and returns the slot here for each of its slots.
    pub fn adopt(&mut self, other: &Self) -> Result<Vec<Slot>, String> {
        if self.keys.is_empty() {
            self.clone_from(other);
            return Ok(Vec::from_iter(0..other.keys.len() as Slot));
        }
        let mut slots = vec![0; other.keys.len()];
        for (slot, key) in other.iter() {
            slots[slot as usize] = self.get(key.text.as_bytes()).map_or_else(|| self.add(key), Ok)?;
        }
        Ok(slots)
    }

    /// A copy with only some of the keys, each in the slot that it has here.
    pub fn only(&self, is_wanted: impl Fn(Slot) -> bool) -> Result<Self, String> {
        let mut copy = Self { usage: Usage::default(), ..self.clone() };
        for (slot, key) in (0..).zip(&mut copy.keys) {
            key.take_if(|_| !is_wanted(slot));
            if let Some(StoredKey { span, .. }) = key {
                copy.usage.add((span.end - span.start) as usize)?;
            }
        }
        Ok(copy)
    }

    /// The keys so far no longer count towards the limits, which are for one run.
    pub fn renew_limits(&mut self) {
        self.usage = Usage::default();
    }

    /// One more than the highest slot.
    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    pub fn key(&self, slot: Slot) -> Option<&str> {
        self.parsed(slot).map(|key| key.text)
    }

    #[inline]
    pub fn parsed(&self, slot: Slot) -> Option<ParsedKey<'_>> {
        self.keys.get(slot as usize)?.as_ref().map(|key| ParsedKey { text: key.span.of(&self.text), shape: key.shape })
    }

    #[inline]
    pub fn shape(&self, slot: Slot) -> Option<Shape> {
        self.keys.get(slot as usize)?.as_ref().map(|key| key.shape)
    }

    /// Each slot that has a key.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, ParsedKey<'_>)> + Clone {
        (0..self.keys.len() as Slot).filter_map(|slot| Some((slot, self.parsed(slot)?)))
    }

    /// Of the key in `slot`, which is about an instruction: its token, and its successor's or else its own again.
    #[inline]
    pub fn tokens(&self, slot: Slot) -> [Token; 2] {
        self.keys[slot as usize].map_or([0; 2], |key| key.tokens)
    }

    /// By token.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| name.span.of(&self.text))
    }

    pub fn name(&self, token: Token) -> &str {
        self.names[token as usize].span.of(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(keys: &mut Interner, text: &str) -> Slot {
        keys.add(ParsedKey::new(text).unwrap()).unwrap()
    }

    #[test]
    fn opcodes_beyond_the_grid_get_slots_of_their_own() {
        let mut keys = Interner::default();
        let texts = Vec::from_iter((0..2 * USUAL_KEYS).map(|number| format!("opcode[Ä{number}].execution_count")));
        let slots = Vec::from_iter(texts.iter().map(|text| add(&mut keys, text)));
        assert_eq!(slots.iter().filter(|slot| (**slot as usize) < GRID).count(), GRID_OPCODES - 1);
        for (number, (text, slot)) in texts.iter().zip(slots).enumerate() {
            assert_eq!((keys.get(text.as_bytes()), keys.key(slot)), (Some(slot), Some(&**text)));
            assert_eq!(keys.name(keys.tokens(slot)[0]), format!("Ä{number}"));
        }
    }

    #[test]
    fn a_key_that_a_copy_lacks_can_be_added_again() {
        let mut keys = Interner::default();
        let texts = ["opcode[A].pair_count[B]", "opcode[A].specializable", "Frames pushed"];
        let [pair, ..] = texts.map(|text| add(&mut keys, text));
        let mut copy = keys.only(|slot| slot == pair).unwrap();
        assert_eq!(texts.map(|text| copy.get(text.as_bytes())), [Some(pair), None, None]);
        assert_eq!(copy.tokens(pair).map(|token| copy.name(token)), ["A", "B"]);

        let slots = copy.adopt(&keys).unwrap();
        assert!(keys.iter().all(|(slot, key)| copy.get(key.text.as_bytes()) == Some(slots[slot as usize])));
        assert_eq!(copy.iter().count(), texts.len());
    }
}
