//! What the damage checks need to know about a file, gathered as its lines are added.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::counters::{Origin, Record, Sums};
use crate::key::{Field, Key, Kind, Table};
use crate::version::detect::Signs;
use crate::version::{Version, always_written};

/// Lines that are added up together.
#[derive(Clone, Copy, Default)]
pub enum Class {
    Executions,
    Pairs,
    Markers,
    UopExecutions,
    UopPairs,
    #[default]
    Rest,
}

const CLASSES: usize = Class::Rest as usize + 1;

/// For each class, a mask that lets a count through to that class's sum alone. Masking keeps the
/// sums in registers, where indexing would make each line wait for the store of the one before.
static ONLY: [[u64; CLASSES]; 8] = {
    let (mut masks, mut class) = ([[0; CLASSES]; 8], 0);
    while class < CLASSES {
        masks[class][class] = u64::MAX;
        class += 1;
    }
    masks
};

/// One for each always-written key. `Traits::tag` has a byte for it.
const BINS: usize = 256;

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
    class: Class,
    /// The position among the always-written keys.
    bin: Option<u8>,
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
    /// From the lowest byte up: the class, the bin, whether there is a bin, a one, and the signs.
    fn tag(self) -> NonZeroU64 {
        let low = u32::from_le_bytes([self.class as u8, self.bin.unwrap_or(0), u8::from(self.bin.is_some()), 0]);
        NonZeroU64::MIN.saturating_add((1 << 24) - 1) | u64::from(low) | u64::from(self.signs.bits()) << 32
    }

    pub fn of(key: &str) -> Self {
        let parsed = Key::parse(key);
        let class = match parsed {
            Key::Instruction { table: Table::Opcode, field: Field::Kind(Kind::Executions), .. } => Class::Executions,
            Key::Instruction { table: Table::Opcode, field: Field::Kind(Kind::Specializable), .. } => Class::Markers,
            Key::Instruction { table: Table::Opcode, field: Field::Pair(_), .. } => Class::Pairs,
            Key::Instruction { table: Table::Uops, field: Field::Kind(Kind::Executions), .. } => Class::UopExecutions,
            Key::Instruction { table: Table::UopPairs, field: Field::Pair(_), .. } => Class::UopPairs,
            _ => Class::Rest,
        };
        let bin = if parsed == Key::Plain { always_written::KEYS.get_index_of(key) } else { None };
        Self { signs: Signs::of(key), class, bin: bin.and_then(|bin| bin.try_into().ok()), role: Role::of(key) }
    }
}

/// Sums wrap, as the interpreter's own counters do.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub lines: u32,
    pub sum: u64,
}

impl Bin {
    fn plus(self, other: Self) -> Self {
        Self { lines: self.lines.wrapping_add(other.lines), sum: self.sum.wrapping_add(other.sum) }
    }
}

pub struct Evidence {
    pub signs: Signs,
    classes: [u64; CLASSES],
    bins: Box<[Bin; BINS]>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { signs: Signs::default(), classes: [0; CLASSES], bins: Box::new([Bin::default(); BINS]) }
    }
}

impl Evidence {
    /// Adds `records` to `sums`, and to the evidence on the way.
    #[inline(never)]
    pub fn tally(&mut self, records: &[Record], traits: &[Traits], sums: &mut Sums, place: (&Arc<Origin>, u64)) {
        let (bins, mut classes, mut all_tags) = (&mut *self.bins, self.classes, 0);
        let tag_of = |slot| traits[slot as usize].tag();
        sums.add(records, place, tag_of, |tag, count| {
            let [class, bin, has_bin, ..] = tag.get().to_le_bytes();
            all_tags |= tag.get();
            for (sum, mask) in classes.iter_mut().zip(ONLY[usize::from(class) % ONLY.len()]) {
                *sum = sum.wrapping_add(count & mask);
            }
            if has_bin != 0 {
                bins[usize::from(bin)] = bins[usize::from(bin)].plus(Bin { lines: 1, sum: count });
            }
        });
        self.classes = classes;
        self.signs |= Signs::from_bits((all_tags >> 32) as u32);
    }

    pub fn absorb(&mut self, other: &Self) {
        self.signs |= other.signs;
        self.classes = std::array::from_fn(|class| self.classes[class].wrapping_add(other.classes[class]));
        for (bin, other) in self.bins.iter_mut().zip(other.bins.iter()) {
            *bin = bin.plus(*other);
        }
    }

    pub fn sum(&self, class: Class) -> u64 {
        self.classes[class as usize]
    }

    /// One bin for each of [`always_written::KEYS`], in order.
    pub fn always_written(&self) -> &[Bin] {
        &self.bins[..always_written::KEYS.len()]
    }
}
