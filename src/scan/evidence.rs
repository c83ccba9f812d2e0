//! What the damage checks need to know about a file, gathered as its lines are added.
//!
//! Each key belongs to one bin, which counts its lines and adds them up.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use super::keys::Keys;
use super::role::Role;
use crate::counters::Slot;
use crate::key::{self, Field, Key, Kind, Table};
use crate::version::always_written::CHECKED;
use crate::version::detect::{Clues, MARKER_OF_3_15};
use crate::version::{Version, always_written};

/// Lines that are added up together.
#[derive(Clone, Copy)]
pub enum Class {
    /// The `specializable` lines, except the one that only 3.15 and later write.
    Markers,
    /// That one line.
    MarkerOf3_15,
    UopExecutions,
    UopPairs,
    Rest,
}

impl Class {
    const fn first_bin(self) -> usize {
        CLASSES + self as usize * LANES
    }
}

/// Each class is spread over this many bins, so that a line seldom waits for the store of the one before.
const LANES: usize = 8;
const OPCODES: usize = 256;

/// Where the bins begin for each opcode's executions, the pairs that end in each opcode, the classes,
/// and the always-written keys.
const EXECUTIONS: usize = 0;
const PAIRS: usize = EXECUTIONS + OPCODES;
const CLASSES: usize = PAIRS + OPCODES;
const ALWAYS_WRITTEN: usize = Class::Rest.first_bin() + LANES;
const MARKERS: Range<usize> = Class::Markers.first_bin()..Class::MarkerOf3_15.first_bin() + LANES;
/// Enough for all of those, and a power of two.
const BINS: usize = 1024;

/// All that adding a line needs to know of its key. From the lowest bit up: its bin in 16 bits,
/// a bit for each role, and in the high half its clues.
#[derive(Clone, Copy)]
pub struct Tag(u64);

impl Tag {
    /// `key` is `text`, parsed.
    pub fn of(text: &str, key: Key) -> Self {
        let clues = u64::from(Clues::of(text, key).bits());
        Self(Self::bit(Role::of(text, key)) | bin_of(text, key) as u64 | clues << 32)
    }

    /// Moves from a class's first bin to one that depends on the slot, so that neighbouring lines differ.
    pub fn in_lane_of(self, slot: Slot) -> Self {
        // The slots of one kind of counter are a grid's row apart.
        let lane = (slot as usize + slot as usize / Kind::ALL.len()) % LANES;
        if (CLASSES..ALWAYS_WRITTEN).contains(&self.bin()) { Self(self.0 + lane as u64) } else { self }
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    fn bin(self) -> usize {
        self.0 as usize % BINS
    }

    pub fn always_written_key(self) -> Option<&'static str> {
        Some(always_written::KEYS.get_index(self.bin().checked_sub(ALWAYS_WRITTEN)?)?.0)
    }

    /// Whether the checks look at this key's count, other than to see if the process was idle.
    fn is_count_checked(self) -> bool {
        self.bin() < Class::Rest.first_bin()
            || [CHECKED.uops_executed, CHECKED.traces_executed].contains(&self.bin().wrapping_sub(ALWAYS_WRITTEN))
    }

    fn bit(role: Role) -> u64 {
        1 << (16 + role as u32)
    }

    pub fn role(self) -> Role {
        let roles = Roles(self.0);
        [Role::OpensOrCloses, Role::Standard].into_iter().find(|role| roles.contains(*role)).unwrap_or(Role::Novel)
    }
}

/// The roles of some lines.
#[derive(Clone, Copy)]
pub struct Roles(u64);

impl Roles {
    pub fn contains(self, role: Role) -> bool {
        self.0 & Tag::bit(role) != 0
    }
}

fn bin_of(text: &str, key: Key) -> usize {
    let Key::Instruction { table, name, field } = key else {
        let rest = Class::Rest.first_bin();
        return always_written::KEYS.get_index_of(text).map_or(rest, |position| ALWAYS_WRITTEN + position);
    };
    let class = match (table, field) {
        (Table::Opcode, Field::Kind(Kind::Executions)) => return EXECUTIONS + opcode_number(name),
        (Table::Opcode, Field::Pair(successor)) => return PAIRS + opcode_number(successor),
        (Table::Opcode, Field::Kind(Kind::Specializable)) if text == MARKER_OF_3_15 => Class::MarkerOf3_15,
        (Table::Opcode, Field::Kind(Kind::Specializable)) => Class::Markers,
        (Table::Uops, Field::Kind(Kind::Executions)) => Class::UopExecutions,
        (Table::UopPairs, Field::Pair(_)) => Class::UopPairs,
        _ => Class::Rest,
    };
    class.first_bin()
}

/// Any number will do that is the same for every worker, and that few opcodes share.
fn opcode_number(name: &str) -> usize {
    let in_tables = || {
        let mut named = Version::known().filter(|version| !version.numbers_opcodes());
        named.find_map(|version| version.built_in_tables().opcodes.get(name).copied())
    };
    key::number(name).or_else(in_tables).unwrap_or(0) as usize % OPCODES
}

/// The total of some bins.
#[derive(Clone, Copy)]
pub struct Total {
    pub lines: u64,
    pub sum: u64,
}

/// Sums wrap, as the interpreter's own counters do.
fn wrapping_sum(counts: &[u64]) -> u64 {
    counts.iter().fold(0, |sum, count| sum.wrapping_add(*count))
}

#[derive(Clone, Default)]
pub struct Evidence {
    pub clues: Clues,
    /// `None` before the first line. A near-copy mostly shares its model's.
    bins: Option<Arc<Bins>>,
}

#[derive(Clone)]
#[repr(C)]
struct Bins {
    /// Of all executions and of all pairs. Added up once for a model and all near-copies that share its bins.
    opcode_totals: OnceLock<[u64; 2]>,
    /// Longer than it need be: a load waits for a store that is a whole number of pages away.
    lines: [u64; BINS + 32],
    sums: [u64; BINS],
}

impl Default for Bins {
    #[inline(always)]
    fn default() -> Self {
        Self { lines: [0; BINS + 32], sums: [0; BINS], opcode_totals: OnceLock::new() }
    }
}

static EMPTY_BINS: LazyLock<Box<Bins>> = LazyLock::new(Box::default);

impl Evidence {
    /// About how much memory it takes.
    pub const BYTES: usize = size_of::<Bins>();

    fn bins(&self) -> &Bins {
        self.bins.as_deref().unwrap_or_else(|| &EMPTY_BINS)
    }

    fn bins_mut(&mut self) -> &mut Bins {
        let bins = Arc::make_mut(self.bins.get_or_insert_with(|| {
            assert!(ALWAYS_WRITTEN + always_written::KEYS.len() <= BINS);
            Arc::default()
        }));
        bins.opcode_totals.take();
        bins
    }

    pub fn add(&mut self, slots: &[Slot], counts: &[u64], keys: &Keys) -> Roles {
        let all_tags = self.bins_mut().add(slots, counts, keys);
        self.clues |= Clues::from_bits((all_tags >> 32) as u32);
        Roles(all_tags)
    }

    /// The evidence of the same lines, had some of their counts been greater by these amounts, which wrap.
    pub fn with_differences(&self, differences: impl Iterator<Item = (Tag, u64)> + Clone) -> Self {
        let mut evidence = self.clone();
        let is_busy_regardless = self.opcode_totals()[0] != 0;
        if !is_busy_regardless || differences.clone().any(|(tag, _)| tag.is_count_checked()) {
            let sums = &mut evidence.bins_mut().sums;
            differences.for_each(|(tag, difference)| sums[tag.bin()] = sums[tag.bin()].wrapping_add(difference));
        }
        evidence
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.bins(), other.bins())
    }

    pub fn absorb(&mut self, other: &Self) {
        self.clues |= other.clues;
        let (ours, theirs) = (self.bins_mut(), other.bins());
        for bin in 0..BINS {
            ours.sums[bin] = ours.sums[bin].wrapping_add(theirs.sums[bin]);
            ours.lines[bin] += theirs.lines[bin];
        }
    }

    fn total(&self, bins: Range<usize>) -> Total {
        let Bins { lines, sums, .. } = self.bins();
        Total { lines: lines[bins.clone()].iter().sum(), sum: wrapping_sum(&sums[bins]) }
    }

    pub fn class(&self, class: Class) -> Total {
        self.total(class.first_bin()..class.first_bin() + LANES)
    }

    pub fn markers(&self) -> Total {
        self.total(MARKERS)
    }

    /// Of all executions, and of all pairs.
    pub fn opcode_totals(&self) -> [u64; 2] {
        *self.bins().opcode_totals.get_or_init(|| [self.executions(), self.pairs()].map(wrapping_sum))
    }

    /// For each opcode.
    pub fn executions(&self) -> &[u64] {
        &self.bins().sums[EXECUTIONS..][..OPCODES]
    }

    /// For each opcode, the pairs that end in it.
    pub fn pairs(&self) -> &[u64] {
        &self.bins().sums[PAIRS..][..OPCODES]
    }

    /// How many lines each of [`always_written::KEYS`] has, in order.
    pub fn always_written_lines(&self) -> &[u64] {
        &self.bins().lines[ALWAYS_WRITTEN..]
    }

    /// The dump's own totals of the uops and of the traces that were executed.
    pub fn uops_and_traces(&self) -> [u64; 2] {
        [CHECKED.uops_executed, CHECKED.traces_executed].map(|key| self.bins().sums[ALWAYS_WRITTEN + key])
    }

    /// Whether every count but the markers is zero.
    pub fn is_idle(&self) -> bool {
        self.opcode_totals()[0] == 0
            && self.bins().sums[..MARKERS.start].iter().chain(&self.bins().sums[MARKERS.end..]).all(|sum| *sum == 0)
    }
}

impl Bins {
    /// Returns the bits that any of the lines' tags has. On its own, the loop keeps its state in registers.
    #[inline(never)]
    fn add(&mut self, slots: &[Slot], counts: &[u64], keys: &Keys) -> u64 {
        let (mut all_tags, tag_of) = (0, keys.tags());
        let mut add = |slot: Slot, count| {
            let tag = tag_of(slot);
            let bin = tag.bin();
            self.sums[bin] = self.sums[bin].wrapping_add(count);
            self.lines[bin] += 1;
            all_tags |= tag.0;
        };
        let ((slot_groups, last_slots), (count_groups, last_counts)) =
            (slots.as_chunks::<4>(), counts.as_chunks::<4>());
        for (slots, counts) in slot_groups.iter().zip(count_groups) {
            for at in 0..4 {
                add(slots[at], counts[at]);
            }
        }
        for (slot, count) in last_slots.iter().zip(last_counts) {
            add(*slot, *count);
        }
        all_tags
    }
}
