//! A worker's flat array of sums.

use std::sync::Arc;

use super::first_seen::FirstSeen;
use super::near_copies::NearCopies;
use super::{Change, ModelCounts, Origin, Range, Slot, Tally};

/// Counted lines that follow each other in a file.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub slots: &'a [Slot],
    /// As many as there are slots.
    pub counts: &'a [u64],
    pub origin: &'a Arc<Origin>,
    /// How many of the file's counted lines come before them.
    pub position: u64,
}

#[derive(Default)]
pub struct Sums {
    /// By slot, the low half of its sum plus one. So the cell of a key that has not occurred is zero.
    cells: Vec<u64>,
    /// The high halves of the sums that have one.
    carries: ahash::HashMap<Slot, u64>,
    first_seen: FirstSeen,
    /// Empty unless ranges are wanted.
    ranges: Vec<Range>,
    keeps_ranges: bool,
    busy_processes: u64,
    /// By [`NearCopies::id`].
    near_copies: ahash::HashMap<usize, NearCopies>,
}

impl Sums {
    pub fn new(keeps_ranges: bool) -> Self {
        Self { keeps_ranges, ..Self::default() }
    }

    /// Makes room for `slot_count` slots.
    pub fn grow(&mut self, slot_count: usize) {
        if slot_count > self.cells.len() {
            self.cells.resize(slot_count, 0);
            self.first_seen.grow(slot_count);
            self.ranges.resize(if self.keeps_ranges { slot_count } else { 0 }, Range::default());
        }
    }

    pub fn add(&mut self, Lines { slots, counts, origin, position }: Lines) {
        if self.first_seen.has_later_than(origin) {
            self.note_occurrences(slots, origin, position);
        }
        let mut next = 0;
        loop {
            next += add_while_usual(&mut self.cells, &slots[next..], &counts[next..]);
            let Some(&slot) = slots.get(next) else { break };
            self.note_occurrences(&[slot], origin, position + next as u64);
            self.add_to_cell(slot, counts[next].into());
            next += 1;
        }
        if self.keeps_ranges {
            slots.iter().zip(counts).for_each(|(slot, count)| self.widen_range(*slot, *count, 1));
        }
    }

    /// Adds a file's first lines, which are those of `model` but for `changes`.
    pub fn add_near_copy(&mut self, model: &Arc<ModelCounts>, changes: &[Change], origin: &Arc<Origin>) {
        let id = NearCopies::id(model);
        let (mut is_new, mut is_first) = (false, false);
        let copies = self.near_copies.entry(id).or_insert_with(|| {
            is_new = true;
            NearCopies::new(model, origin)
        });
        if self.first_seen.has_later_than(origin) && *origin < copies.first {
            (copies.first, is_first) = (origin.clone(), true);
        }
        copies.push(changes);
        let is_full = copies.is_full();

        // A later near-copy has the same keys, so it cannot be the first to have any.
        if is_new || is_first {
            self.note_occurrences(&model.slots, origin, 0);
        }
        for change in changes {
            self.add_repeatedly(model.slots[change.line], change.count, 1);
        }
        if is_new || is_full {
            self.add_repeated_lines(|copies| copies.is_full() || copies.is_retired());
        }
    }

    /// Adds the lines that some models' near-copies repeated, and lets go of those models.
    fn add_repeated_lines(&mut self, is_due: impl Fn(&NearCopies) -> bool) {
        for (_, copies) in Vec::from_iter(self.near_copies.extract_if(|_, copies| is_due(copies))) {
            copies.repeated_lines().for_each(|(slot, count, times)| self.add_repeatedly(slot, count, times));
        }
    }

    fn note_occurrences(&mut self, slots: &[Slot], origin: &Arc<Origin>, position: u64) {
        self.first_seen.note(slots, origin, position, |new_slot| self.cells[new_slot as usize] = 1);
    }

    /// The slot's occurrence has been noted.
    #[inline(always)]
    fn add_repeatedly(&mut self, slot: Slot, count: u64, times: u64) {
        self.add_to_cell(slot, u128::from(count) * u128::from(times));
        if self.keeps_ranges {
            self.widen_range(slot, count, times);
        }
    }

    #[inline(always)]
    fn add_to_cell(&mut self, slot: Slot, amount: u128) {
        let cell = &mut self.cells[slot as usize];
        let sum = u128::from(*cell) + amount;
        *cell = sum as u64;
        if sum > u64::MAX.into() {
            self.carry(slot, (sum >> 64) as u64);
        }
    }

    #[cold]
    fn carry(&mut self, slot: Slot, high: u64) {
        *self.carries.entry(slot).or_default() += high;
    }

    #[inline(always)]
    fn widen_range(&mut self, slot: Slot, count: u64, times: u64) {
        let samples = if count > 0 { times } else { 0 };
        self.ranges[slot as usize].widen(Range { samples, least: count, greatest: count });
    }

    /// Notes processes that counted anything, and so are samples of the spread.
    pub fn add_busy_processes(&mut self, count: u64) {
        self.busy_processes += count;
    }

    /// Empties the array, in time proportional to the keys it holds.
    pub fn drain(&mut self) -> Tally {
        self.add_repeated_lines(|_| true);
        let (slots, first_files) = self.first_seen.drain();
        let high = |slot| if self.carries.is_empty() { 0 } else { self.carries.get(slot).copied().unwrap_or(0) };
        let sums = slots.iter().map(|slot| (u128::from(high(slot)) << 64 | u128::from(self.cells[*slot as usize])) - 1);
        let ranges = slots.iter().map(|slot| self.ranges[*slot as usize]);
        let busy_processes = self.keeps_ranges.then_some(self.busy_processes);
        let tally = Tally::of_columns(slots[..].into(), sums, ranges, first_files, busy_processes);
        for slot in slots {
            self.cells[slot as usize] = 0;
            self.ranges.get_mut(slot as usize).map(std::mem::take);
        }
        self.carries.clear();
        self.busy_processes = 0;
        tally
    }
}

/// Stops at a key's first line, or at one that would carry. Calling nothing keeps this loop in registers.
#[inline(never)]
fn add_while_usual(cells: &mut [u64], slots: &[Slot], counts: &[u64]) -> usize {
    let mut add = |slot: Slot, count| {
        let cell = &mut cells[slot as usize];
        *cell = cell.checked_add(count).filter(|_| *cell != 0)?;
        Some(())
    };
    let mut added = 0;
    for (slots, counts) in slots.as_chunks::<4>().0.iter().zip(counts.as_chunks::<4>().0) {
        for at in 0..4 {
            if add(slots[at], counts[at]).is_none() {
                return added + at;
            }
        }
        added += 4;
    }
    while added < slots.len() && add(slots[added], counts[added]).is_some() {
        added += 1;
    }
    added
}
