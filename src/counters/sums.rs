//! A worker's flat array of sums.

use std::cmp::Ordering;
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

/// Set in the sum of each key that has occurred, which tells a zero from an absent counter.
const SEEN: u128 = 1 << 127;

#[derive(Default)]
pub struct Sums {
    sums: Vec<u128>,
    first_seen: Vec<Option<FirstSeen>>,
    /// Empty unless ranges are wanted.
    ranges: Vec<Range>,
    keeps_ranges: bool,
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
        if slot_count > self.sums.len() {
            self.sums.resize(slot_count, 0);
            self.first_seen.resize(slot_count, None);
            self.ranges.resize(if self.keeps_ranges { slot_count } else { 0 }, Range::default());
        }
    }

    /// Adds the lines that follow the first `position` counted lines of `origin`.
    /// `also` sees each one on the way, which is cheaper than a loop of its own.
    #[inline(always)]
    pub fn add(&mut self, records: &[Record], origin: &Arc<Origin>, position: u64, mut also: impl FnMut(Record)) {
        let (sums, mut all_seen) = (&mut self.sums[..], u64::MAX);
        for &record in records {
            let sum = &mut sums[record.slot as usize];
            *sum += u128::from(record.count);
            all_seen &= (*sum >> 64) as u64;
            also(record);
        }
        if u128::from(all_seen) << 64 & SEEN == 0 || self.latest.as_ref().is_some_and(|latest| latest > origin) {
            for (position, record) in (position..).zip(records) {
                self.note_occurrence(record.slot, origin, position);
            }
        }
        if self.keeps_ranges {
            for &Record { slot, count } in records {
                self.ranges[slot as usize].widen(Range { samples: u64::from(count > 0), least: count, most: count });
            }
        }
    }

    fn note_occurrence(&mut self, slot: Slot, origin: &Arc<Origin>, position: u64) {
        match &self.first_seen[slot as usize] {
            Some((first, earlier)) if (first, *earlier) <= (origin, position) => return,
            Some(_) => {}
            None => self.seen.push(slot),
        }
        self.sums[slot as usize] |= SEEN;
        self.first_seen[slot as usize] = Some((origin.clone(), position));
        if self.latest.as_ref().is_none_or(|latest| latest < origin) {
            self.latest = Some(origin.clone());
        }
    }

    pub fn absorb(&mut self, entry: &Entry) {
        let slot = entry.slot as usize;
        self.grow(slot + 1);
        self.sums[slot] += entry.sum;
        self.note_occurrence(entry.slot, &entry.first_seen.0, entry.first_seen.1);
        if let Some(range) = self.ranges.get_mut(slot) {
            range.widen(entry.range);
        }
    }

    /// Empties the array, in time proportional to the keys it holds.
    pub fn drain(&mut self) -> Vec<Entry> {
        self.latest = None;
        let entries = self.seen.drain(..).filter_map(|slot| {
            let at = slot as usize;
            Some(Entry {
                slot,
                sum: std::mem::take(&mut self.sums[at]) & !SEEN,
                first_seen: self.first_seen[at].take()?,
                range: self.ranges.get_mut(at).map(std::mem::take).unwrap_or_default(),
            })
        });
        entries.collect()
    }
}
