//! Finished sums, stored compactly: those of one worker, one benchmark or one run.

use std::sync::Arc;

use super::column::Column;
use super::positions::Positions;
use super::{Origin, Slot};

/// The range of a key's counts, over the processes in which it was not zero.
#[derive(Debug, Clone, Copy, Default)]
pub struct Range {
    pub samples: u64,
    pub least: u64,
    pub greatest: u64,
}

impl Range {
    /// A process that never turned stats on is no sample; one that ran and lacks the key counted zero.
    fn over(self, busy_processes: u64) -> Spread {
        Spread { least: if self.samples < busy_processes { 0 } else { self.least }, greatest: self.greatest }
    }

    #[inline]
    pub fn widen(&mut self, other: Range) {
        if other.samples > 0 {
            self.least = if self.samples == 0 { other.least } else { self.least.min(other.least) };
            self.greatest = self.greatest.max(other.greatest);
            self.samples = self.samples.saturating_add(other.samples);
        }
    }
}

/// The least and the greatest count of a key in one process.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Spread {
    pub least: u64,
    pub greatest: u64,
}

/// What a [`Tally`] holds for one key.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub slot: Slot,
    pub sum: u128,
    pub range: Range,
}

/// A file in which some keys were seen for the first time.
///
/// Reports break ties by first-seen order. With these, tallies add up to that order however the files were shared out.
#[derive(Debug, Clone)]
pub struct FirstFile {
    pub origin: Arc<Origin>,
    pub new_keys: usize,
}

/// Entries in first-seen order. An [`Interner`](super::Interner) says what their slots stand for.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    slots: Box<[Slot]>,
    sums: Column,
    ranges: Option<Box<Ranges>>,
    /// Each accounts for the next `new_keys` entries.
    pub first_files: Vec<FirstFile>,
}

#[derive(Debug, Clone)]
struct Ranges {
    busy_processes: u64,
    samples: Column,
    least: Column,
    greatest: Column,
}

impl Tally {
    /// The entries' ranges are kept only with a number of `busy_processes`: those that counted anything.
    pub fn new(entries: &[Entry], first_files: Vec<FirstFile>, busy_processes: Option<u64>) -> Self {
        let slots = entries.iter().map(|entry| entry.slot).collect();
        let (sums, ranges) = (entries.iter().map(|entry| entry.sum), entries.iter().map(|entry| entry.range));
        Self::of_columns(slots, sums, ranges, first_files, busy_processes)
    }

    /// Like [`Self::new`], without the room that whole entries take.
    pub(super) fn of_columns(
        slots: Box<[Slot]>,
        sums: impl Iterator<Item = u128> + Clone,
        ranges: impl Iterator<Item = Range> + Clone,
        first_files: Vec<FirstFile>,
        busy_processes: Option<u64>,
    ) -> Self {
        let ranges = busy_processes.map(|busy_processes| Ranges {
            busy_processes,
            samples: Column::new(ranges.clone().map(|range| range.samples.into())),
            least: Column::new(ranges.clone().map(|range| range.least.into())),
            greatest: Column::new(ranges.map(|range| range.greatest.into())),
        });
        Self { slots, sums: Column::new(sums), ranges: ranges.map(Box::new), first_files }
    }

    /// Like [`Self::of_one_file`], with a sum for each slot and no ranges.
    pub fn of_sums(slots: &[Slot], sums: impl Iterator<Item = u128> + Clone) -> Self {
        let first_files = vec![FirstFile { origin: Arc::default(), new_keys: slots.len() }];
        Self::of_columns(slots.into(), sums, std::iter::empty(), first_files, None)
    }

    /// All first seen in one file without a name, which goes before any dump.
    pub fn of_one_file(entries: &[Entry], busy_processes: Option<u64>) -> Self {
        Self::new(entries, vec![FirstFile { origin: Arc::default(), new_keys: entries.len() }], busy_processes)
    }

    /// The entries in the order of `other`, if that has the same sums.
    pub fn in_order_of(&self, other: &Self) -> Option<Vec<Entry>> {
        let positions = (self.slots.len() == other.slots.len()).then(|| Positions::of(&self.slots))?;
        let entry_like = |(at, slot): (usize, &Slot)| {
            Some(self.entry(positions.get(*slot)?)).filter(|entry| entry.sum == other.sum(at))
        };
        other.slots.iter().enumerate().map(entry_like).collect()
    }

    /// Whether adding it to nothing would leave it as it is.
    pub fn is_in_path_order(&self) -> bool {
        self.first_files.is_sorted_by_key(|file| &file.origin) && self.first_files.iter().all(|file| file.new_keys > 0)
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    pub fn sum(&self, at: usize) -> u128 {
        self.sums.get(at)
    }

    pub fn entry(&self, at: usize) -> Entry {
        let range = self.ranges.as_ref().map_or_else(Range::default, |ranges| Range {
            samples: ranges.samples.get(at) as u64,
            least: ranges.least.get(at) as u64,
            greatest: ranges.greatest.get(at) as u64,
        });
        Entry { slot: self.slots[at], sum: self.sum(at), range }
    }

    pub(super) fn for_each_sum(&self, stretch: std::ops::Range<usize>, take: impl FnMut(Slot, u128)) {
        self.sums.for_each(stretch.start, &self.slots[stretch], take);
    }

    /// The ranges of some entries, if they are known. Quicker than [`Self::entry`] for each.
    pub(super) fn ranges(&self, stretch: std::ops::Range<usize>) -> Option<impl Iterator<Item = Range>> {
        let Ranges { samples, least, greatest, .. } = self.ranges.as_deref()?;
        let [samples, least, greatest] = [samples, least, greatest].map(|column| column.to_vec(stretch.clone()));
        let all = samples.into_iter().zip(least).zip(greatest);
        Some(all.map(|((samples, least), greatest)| Range { samples, least, greatest }))
    }

    /// `None` if the counts of single processes are not known.
    pub fn busy_processes(&self) -> Option<u64> {
        self.ranges.as_ref().map(|ranges| ranges.busy_processes)
    }

    pub fn spread(&self, at: usize) -> Option<Spread> {
        let busy_processes = self.busy_processes()?;
        Some(self.entry(at).range.over(busy_processes))
    }

    /// That of each entry, or of none.
    pub fn spreads(&self) -> Vec<Spread> {
        let known = self.ranges(0..self.slots.len()).zip(self.busy_processes());
        known.map_or_else(Vec::new, |(ranges, processes)| ranges.map(|range| range.over(processes)).collect())
    }

    /// The same sums as those of one process, as when a benchmark shared its work among children.
    pub fn as_one_sample(&self) -> Self {
        let sample = |at| {
            let count = u64::try_from(self.sum(at)).unwrap_or(u64::MAX);
            let range = Range { samples: u64::from(count > 0), least: count, greatest: count };
            Entry { range, ..self.entry(at) }
        };
        let entries: Vec<Entry> = (0..self.slots.len()).map(sample).collect();
        Self::new(&entries, self.first_files.clone(), self.busy_processes().map(|busy| busy.min(1)))
    }

    /// Moves to the slots of another interner, as [`Interner::adopt`](super::Interner::adopt) gave them.
    pub fn renumber(&mut self, new_slots: &[Slot]) {
        self.slots.iter_mut().for_each(|slot| *slot = new_slots[*slot as usize]);
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(removed) = self.slots.iter().position(|other| *other == slot) else { return };
        let entries: Vec<Entry> = (0..self.slots.len()).filter(|at| *at != removed).map(|at| self.entry(at)).collect();
        let (mut first_files, mut end) = (std::mem::take(&mut self.first_files), 0);
        for first_file in &mut first_files {
            end += first_file.new_keys;
            if removed < end {
                first_file.new_keys -= 1;
                break;
            }
        }
        *self = Self::new(&entries, first_files, self.busy_processes());
    }
}
