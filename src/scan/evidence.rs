//! What the damage checks need to know about a file, gathered without a branch.

use crate::counters::Slot;
use crate::key::{Field, Key, Kind, Table};
use crate::version::detect::Signs;
use crate::version::{Version, always_written};

/// Lines that are added up together. Each always-written key has a bin of its own instead.
#[derive(Clone, Copy)]
pub enum Class {
    Executions,
    Pairs,
    Markers,
    UopExecutions,
    UopPairs,
    Rest,
}

/// A class takes several bins, so that neighbouring lines do not queue for the same one.
const LANES: usize = 8;
const CLASS_BINS: usize = (Class::Rest as usize + 1) * LANES;
const BINS: usize = 256 + CLASS_BINS;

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
    /// Adds one line to its bin, and returns what it says of the version.
    #[inline]
    pub fn tally(self, count: u64, bins: &mut [Bin; BINS]) -> Signs {
        let bin = &mut bins[usize::from(self.bin)];
        bin.sum = bin.sum.wrapping_add(count);
        bin.lines = bin.lines.wrapping_add(1);
        self.signs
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
        let shared_bin = class as usize * LANES + slot as usize % LANES;
        let own_bin = if parsed == Key::Plain { always_written::KEYS.get_index_of(key) } else { None };
        let bin = own_bin.map_or(shared_bin, |index| CLASS_BINS + index);
        Self { signs: Signs::of(key), bin: bin as u16, role: Role::of(key) }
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
    pub bins: Box<[Bin; BINS]>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { signs: Signs::default(), bins: Box::new([Bin::default(); BINS]) }
    }
}

impl Evidence {
    pub fn absorb(&mut self, other: &Self) {
        self.signs |= other.signs;
        for (bin, other) in self.bins.iter_mut().zip(other.bins.iter()) {
            *bin = bin.plus(*other);
        }
    }

    pub fn class(&self, class: Class) -> Bin {
        self.bins[class as usize * LANES..][..LANES].iter().copied().fold(Bin::default(), Bin::plus)
    }

    /// One bin for each of [`always_written::KEYS`], in order.
    pub fn always_written(&self) -> &[Bin] {
        &self.bins[CLASS_BINS..][..always_written::KEYS.len()]
    }
}
