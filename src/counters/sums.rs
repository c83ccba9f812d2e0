//! A worker's flat array of sums.

use std::cmp::Ordering;
use std::num::NonZeroU64;
use std::sync::Arc;

use super::Slot;

/// One counted line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Record {
    pub slot: Slot,
    pub count: u64,
}

/// A file, or a piece of one. Origins compare in path order, whatever order they were read in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    /// The path within the input, with a zero byte between its components.
    pub path: Vec<u8>,
    /// The file as messages name it.
    pub name: String,
    pub offset: u64,
}

impl Ord for Origin {
    fn cmp(&self, other: &Self) -> Ordering {
        // Most comparisons are between two keys of one file.
        if std::ptr::eq(self, other) {
            return Ordering::Equal;
        }
        (&self.path, &self.name, self.offset).cmp(&(&other.path, &other.name, other.offset))
    }
}

impl PartialOrd for Origin {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Where a key first occurs: in which file, and after how many counted lines.
pub type FirstSeen = (Arc<Origin>, u64);

/// The range of a key's non-zero counts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Range {
    pub samples: u64,
    pub least: u64,
    pub most: u64,
}

impl Range {
    pub fn widen(&mut self, other: Range) {
        if other.samples > 0 {
            self.least = if self.samples == 0 { other.least } else { self.least.min(other.least) };
            self.most = self.most.max(other.most);
            self.samples += other.samples;
        }
    }
}

/// What a [`Sums`] holds for one key.
#[derive(Debug, Clone)]
pub struct Entry {
    pub slot: Slot,
    pub sum: u128,
    pub first_seen: FirstSeen,
    pub range: Range,
}

/// The low half of a sum, beside a word of the caller's so that one cache line serves both.
#[derive(Clone, Copy, Default)]
struct Cell {
    sum: u64,
    /// `None` until a line adds to the cell.
    tag: Option<NonZeroU64>,
}

#[derive(Default)]
pub struct Sums {
    cells: Vec<Cell>,
    history: History,
    /// Empty unless ranges are wanted.
    ranges: Vec<Range>,
    keeps_ranges: bool,
}

/// What is seldom touched, kept out of the cells' way.
#[derive(Default)]
struct History {
    first_seen: Vec<Option<FirstSeen>>,
    /// The high halves of the sums that have one.
    carries: ahash::HashMap<Slot, u64>,
    seen: Vec<Slot>,
    /// No key was first seen later than this.
    latest: Option<Arc<Origin>>,
}

impl Sums {
    pub fn new(keeps_ranges: bool) -> Self {
        Self { keeps_ranges, ..Self::default() }
    }

    /// Makes room for `slot_count` slots.
    pub fn grow(&mut self, slot_count: usize) {
        if slot_count > self.cells.len() {
            self.cells.resize(slot_count, Cell::default());
            self.history.first_seen.resize(slot_count, None);
            self.ranges.resize(if self.keeps_ranges { slot_count } else { 0 }, Range::default());
        }
    }

    /// Adds the lines that follow the first `position` counted lines of `origin`.
    /// `also` sees each count with the tag of its slot, which is cheaper than a loop of its own.
    #[inline(always)]
    pub fn add(
        &mut self,
        records: &[Record],
        (origin, position): (&Arc<Origin>, u64),
        tag_of: impl Fn(Slot) -> NonZeroU64,
        mut also: impl FnMut(NonZeroU64, u64),
    ) {
        let (cells, history) = (&mut self.cells[..], &mut self.history);
        let is_out_of_order = history.latest.as_ref().is_some_and(|latest| latest > origin);
        for (at, &Record { slot, count }) in records.iter().enumerate() {
            let cell = &mut cells[slot as usize];
            let (sum, carried) = cell.sum.overflowing_add(count);
            cell.sum = sum;
            if carried {
                history.carry(slot, 1);
            }
            let tag = cell.tag.unwrap_or_else(|| {
                std::hint::cold_path();
                history.note_occurrence(slot, origin, position + at as u64);
                *cell.tag.insert(tag_of(slot))
            });
            also(tag, count);
        }
        if is_out_of_order {
            for (position, record) in (position..).zip(records) {
                history.note_occurrence(record.slot, origin, position);
            }
        }
        if self.keeps_ranges {
            for &Record { slot, count } in records {
                self.ranges[slot as usize].widen(Range { samples: u64::from(count > 0), least: count, most: count });
            }
        }
    }

    pub fn absorb(&mut self, entry: &Entry) {
        let at = entry.slot as usize;
        self.grow(at + 1);
        let sum = entry.sum + u128::from(self.cells[at].sum);
        self.cells[at].sum = sum as u64;
        if let high @ 1.. = (sum >> 64) as u64 {
            self.history.carry(entry.slot, high);
        }
        self.history.note_occurrence(entry.slot, &entry.first_seen.0, entry.first_seen.1);
        if let Some(range) = self.ranges.get_mut(at) {
            range.widen(entry.range);
        }
    }

    /// Empties the array, in time proportional to the keys it holds.
    pub fn drain(&mut self) -> Vec<Entry> {
        let History { first_seen, carries, seen, latest } = &mut self.history;
        *latest = None;
        let mut entries = Vec::with_capacity(seen.len());
        entries.extend(seen.drain(..).filter_map(|slot| {
            let (at, high) = (slot as usize, carries.remove(&slot).unwrap_or(0));
            Some(Entry {
                slot,
                sum: u128::from(high) << 64 | u128::from(std::mem::take(&mut self.cells[at]).sum),
                first_seen: first_seen[at].take()?,
                range: self.ranges.get_mut(at).map(std::mem::take).unwrap_or_default(),
            })
        }));
        entries
    }
}

impl History {
    #[cold]
    fn carry(&mut self, slot: Slot, high: u64) {
        *self.carries.entry(slot).or_default() += high;
    }

    fn note_occurrence(&mut self, slot: Slot, origin: &Arc<Origin>, position: u64) {
        match &self.first_seen[slot as usize] {
            Some((first, earlier)) if (first, *earlier) <= (origin, position) => return,
            Some(_) => {}
            None => self.seen.push(slot),
        }
        self.first_seen[slot as usize] = Some((origin.clone(), position));
        if self.latest.as_ref().is_none_or(|latest| latest < origin) {
            self.latest = Some(origin.clone());
        }
    }
}
