//! A benchmark, or all of a run without benchmarks, as it is saved: columns of numbers, an entry for each counter.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::counters::{Entry, FirstFile, Interner, Range, Slot, Tally};
use crate::limits;
use crate::origin::Origin;
use crate::run::{Facts, Part, Run, is_default};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedPart {
    #[serde(skip_serializing_if = "is_default")]
    pub benchmark: Option<String>,
    #[serde(flatten)]
    facts: Facts,
    /// Positions in [`sorted_slots`], in first-seen order.
    counters: Vec<usize>,
    sums: Vec<u128>,
    /// Without this, there is no `least` or `greatest`.
    #[serde(skip_serializing_if = "is_default")]
    busy_processes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    least: Vec<u64>,
    #[serde(skip_serializing_if = "is_default")]
    greatest: Vec<u64>,
    /// Each file in which some of the counters were first seen, and how many.
    first_seen: Vec<(String, usize)>,
}

/// The total's slots, by their keys. Parts number counters so, which still holds if a tool reorders the object.
pub fn sorted_slots(keys: &Interner, total: &Tally) -> Vec<Slot> {
    let mut slots = total.slots().to_vec();
    slots.sort_unstable_by_key(|slot| keys.key(*slot));
    slots
}

impl SavedPart {
    /// `numbers` has, by slot, its position in [`sorted_slots`].
    pub fn of(run: &Run, benchmark: Option<&str>, facts: Facts, numbers: &[usize]) -> Self {
        let tally = run.counters().tally();
        let spreads = tally.spreads();
        Self {
            benchmark: benchmark.map(str::to_owned),
            facts,
            counters: tally.slots().iter().map(|slot| numbers[*slot as usize]).collect(),
            sums: (0..tally.slots().len()).map(|at| tally.sum(at)).collect(),
            busy_processes: tally.busy_processes(),
            least: spreads.iter().map(|spread| spread.least).collect(),
            greatest: spreads.iter().map(|spread| spread.greatest).collect(),
            first_seen: tally.first_files.iter().map(|seen| (seen.origin.relative_path(), seen.new_keys)).collect(),
        }
    }

    pub fn into_part(self, sorted_slots: &[Slot], keeps_spread: bool) -> Result<Part, String> {
        self.check_columns()?;
        let busy_processes = self.busy_processes.filter(|_| keeps_spread);
        let mut entries = Vec::with_capacity(self.counters.len());
        for (at, (&number, &sum)) in self.counters.iter().zip(&self.sums).enumerate() {
            let slot = *sorted_slots.get(number).ok_or("it numbers a counter that the totals lack")?;
            // How many processes had a count matters only in whether all did, and a least of zero says that not all did.
            let range =
                busy_processes.map(|samples| Range { samples, least: self.least[at], greatest: self.greatest[at] });
            entries.push(Entry { slot, sum, range: range.unwrap_or_default() });
        }
        let first_files = self.first_seen.into_iter().map(|(path, new_keys)| FirstFile {
            origin: Arc::new(Origin { path: path.replace('/', "\0").into_bytes(), ..Origin::default() }),
            new_keys,
        });
        Ok(Part { tally: Tally::new(&entries, first_files.collect(), busy_processes), facts: self.facts })
    }

    fn check_columns(&self) -> Result<(), &'static str> {
        let length = self.counters.len();
        let spread_length = if self.busy_processes.is_some() { length } else { 0 };
        let attributed = self.first_seen.iter().fold(0usize, |sum, (_, new_keys)| sum.saturating_add(*new_keys));
        if [self.sums.len(), attributed] != [length; 2] || [self.least.len(), self.greatest.len()] != [spread_length; 2]
        {
            return Err("its columns differ in length");
        }
        if self.least.iter().zip(&self.greatest).any(|(least, greatest)| least > greatest) {
            return Err("a least count is above its greatest");
        }
        if self.sums.iter().any(|sum| *sum > limits::SUM) {
            return Err("a sum is past the limit of 2^100");
        }
        let mut numbers = self.counters.clone();
        numbers.sort_unstable();
        if numbers.windows(2).any(|pair| pair[0] == pair[1]) { Err("a counter occurs twice") } else { Ok(()) }
    }
}
