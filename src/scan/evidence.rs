//! What the damage checks need to know about a file, gathered as its lines are added.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::counters::{Origin, Record, Slot, Sums};
use crate::key::{Field, Key, Kind, Table};
use crate::version::detect::Signs;
use crate::version::{Version, always_written};

/// Lines that are added up together.
#[derive(Clone, Copy)]
pub enum Class {
    Executions,
    Pairs,
    Markers,
    UopExecutions,
    UopPairs,
    Rest,
}

const CLASSES: usize = Class::Rest as usize + 1;

/// Each class is spread over this many bins, so that a line seldom waits for the store of the one before.
const LANES: usize = 8;
/// The classes' bins are followed by one for each always-written key.
const CLASS_BINS: usize = CLASSES * LANES;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// Nothing that a released CPython writes: a new counter, or a program's own output.
    #[default]
    Novel,
    Standard,
    /// An opcode line or some version's closing line. The latest one tells whether a dump is over.
    Landmark,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    signs: Signs,
    bin: u16,
    pub role: Role,
}

impl Role {
    pub fn of(key: &str) -> Self {
        match Key::parse(key) {
            Key::Instruction { table: Table::Opcode, .. } => Role::Landmark,
            Key::Instruction { .. } => Role::Standard,
            _ if Version::known().any(|version| version.closing_key() == key) => Role::Landmark,
            _ if always_written::KEYS.contains_key(key) || always_written::OPTIONAL.contains(&key) => Role::Standard,
            _ => Role::Novel,
        }
    }
}

impl Traits {
    /// From the lowest bit up: the bin, a one, and in the high half the signs.
    fn tag(self) -> NonZeroU64 {
        const ONE: NonZeroU64 = NonZeroU64::new(1 << u16::BITS).unwrap();
        ONE | u64::from(self.bin) | u64::from(self.signs.bits()) << 32
    }

    pub fn of(key: &str, slot: Slot) -> Self {
        let parsed = Key::parse(key);
        let class = match parsed {
            Key::Instruction { table: Table::Opcode, field: Field::Kind(Kind::Executions), .. } => Class::Executions,
            Key::Instruction { table: Table::Opcode, field: Field::Kind(Kind::Specializable), .. } => Class::Markers,
            Key::Instruction { table: Table::Opcode, field: Field::Pair(_), .. } => Class::Pairs,
            Key::Instruction { table: Table::Uops, field: Field::Kind(Kind::Executions), .. } => Class::UopExecutions,
            Key::Instruction { table: Table::UopPairs, field: Field::Pair(_), .. } => Class::UopPairs,
            _ => Class::Rest,
        };
        let position = if parsed == Key::Plain { always_written::KEYS.get_index_of(key) } else { None };
        let bin = position.map_or(class as usize * LANES + slot as usize % LANES, |position| CLASS_BINS + position);
        Self { signs: Signs::of(key), bin: bin as u16, role: Role::of(key) }
    }
}

/// Sums wrap, as the interpreter's own counters do. Two equal, aligned words are added and cleared as one vector.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub struct Bin {
    pub lines: u64,
    pub sum: u64,
}

impl Bin {
    fn plus(self, other: Self) -> Self {
        Self { lines: self.lines.wrapping_add(other.lines), sum: self.sum.wrapping_add(other.sum) }
    }
}

pub struct Evidence {
    pub signs: Signs,
    bins: Vec<Bin>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { signs: Signs::default(), bins: vec![Bin::default(); CLASS_BINS + always_written::KEYS.len()] }
    }
}

impl Evidence {
    /// Adds `records` to `sums`, and to the evidence on the way.
    #[inline(never)]
    pub fn tally(&mut self, records: &[Record], traits: &[Traits], sums: &mut Sums, place: (&Arc<Origin>, u64)) {
        let (bins, mut all_tags) = (&mut self.bins[..], 0);
        let tag_of = |slot| traits[slot as usize].tag();
        sums.add(records, place, tag_of, |tag, count| {
            all_tags |= tag.get();
            let bin = &mut bins[usize::from(tag.get() as u16)];
            *bin = bin.plus(Bin { lines: 1, sum: count });
        });
        self.signs |= Signs::from_bits((all_tags >> 32) as u32);
    }

    pub fn absorb(&mut self, other: &Self) {
        self.signs |= other.signs;
        for (bin, other) in self.bins.iter_mut().zip(&other.bins) {
            *bin = bin.plus(*other);
        }
    }

    pub fn sum(&self, class: Class) -> u64 {
        self.bins[class as usize * LANES..][..LANES].iter().fold(0, |sum, bin| sum.wrapping_add(bin.sum))
    }

    /// One bin for each of [`always_written::KEYS`], in order.
    pub fn always_written(&self) -> &[Bin] {
        &self.bins[CLASS_BINS..]
    }
}
