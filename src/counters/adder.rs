//! Adds tallies up. Any grouping gives the same sums, spreads and order of keys.

use super::{FirstFile, Interner, Range, Slot, Tally};
use crate::limits;

/// Which of the tallies' keys count as seen first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The tallies share one folder's files among them.
    ByPath,
    /// The tallies are whole folders, in order.
    AsGiven,
}

/// Holds only room to work in, which is worth reusing.
#[derive(Default)]
pub struct Adder {
    /// In first-seen order.
    slots: Vec<Slot>,
    /// By slot, one more than its sum. So it is zero for a key that has not occurred.
    cells: Vec<u128>,
    /// By slot. Empty unless spreads are added up.
    ranges: Vec<Range>,
}

impl Adder {
    /// The result has a spread only if all of `tallies` have one.
    pub fn add_up(&mut self, keys: &Interner, tallies: &[&Tally], order: Order) -> Result<Tally, String> {
        let mut stretches = Vec::new();
        for tally in tallies {
            let mut start = 0;
            for first_file in &tally.first_files {
                stretches.push((first_file, tally, start));
                start += first_file.new_keys;
            }
        }
        if order == Order::ByPath {
            stretches.sort_by_key(|(first_file, ..)| &first_file.origin);
        }

        let busy_processes =
            tallies.iter().try_fold(0u64, |sum, tally| Some(sum.saturating_add(tally.busy_processes()?)));
        let Self { slots, cells, ranges } = self;
        for slot in slots.drain(..) {
            cells[slot as usize] = 0;
            ranges.get_mut(slot as usize).map(std::mem::take);
        }
        cells.resize(keys.slot_count(), 0);
        ranges.resize(if busy_processes.is_some() { keys.slot_count() } else { 0 }, Range::default());

        let mut first_files = Vec::new();
        for (first_file, tally, start) in stretches {
            let (known, stretch) = (slots.len(), start..start + first_file.new_keys);
            tally.for_each_sum(stretch.clone(), |slot, sum| {
                let cell = &mut cells[slot as usize];
                if *cell == 0 {
                    slots.push(slot);
                    *cell = 1;
                }
                *cell = cell.saturating_add(sum);
            });
            if let Some(theirs) = busy_processes.and_then(|_| tally.ranges(stretch.clone())) {
                tally.slots()[stretch].iter().zip(theirs).for_each(|(slot, range)| ranges[*slot as usize].widen(range));
            }
            if slots.len() > known {
                first_files.push(FirstFile { origin: first_file.origin.clone(), new_keys: slots.len() - known });
            }
        }

        let sum = |slot: &Slot| cells[*slot as usize] - 1;
        if let Some(key) = slots.iter().find(|slot| sum(slot) > limits::SUM).and_then(|slot| keys.key(*slot)) {
            return Err(crate::key::sum_too_large(key));
        }
        let ranges = slots.iter().map(|slot| ranges[*slot as usize]);
        Ok(Tally::of_columns(slots[..].into(), slots.iter().map(sum), ranges, first_files, busy_processes))
    }
}
