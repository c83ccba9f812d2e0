//! Finds counts that two inputs of a sum both hold.

use std::hash::BuildHasher;

use super::Run;
use crate::diagnostics::{Error, Result};
use crate::layout::DumpName;
use crate::layout::benchmarks::UNGROUPED;

#[derive(Default)]
pub struct Overlaps {
    inputs: Vec<String>,
    by_dump: ahash::HashMap<DumpName, Vec<Holder>>,
    /// By a hash of all the sums.
    by_sums: ahash::HashMap<u64, Vec<Holder>>,
}

/// A benchmark of one input, or its total.
#[derive(Clone)]
struct Holder {
    input: usize,
    benchmark: Option<String>,
    /// Saved without the names of its dumps, so that only its sums can show a copy.
    is_anonymous: bool,
}

impl Holder {
    /// Two benchmarks may have equal sums, but a total may hold either.
    fn could_be(&self, other: &Self) -> bool {
        let same_work = self.benchmark.is_none() || other.benchmark.is_none() || self.benchmark == other.benchmark;
        self.input != other.input && same_work
    }
}

impl Overlaps {
    /// Refuses a run that holds what an earlier one does. One without benchmarks may be known to be `benchmark`.
    pub fn add(&mut self, run: &Run, benchmark: Option<&str>, was_saved: bool) -> Result<()> {
        self.inputs.push(run.name.clone());
        let lacks_names = |part: &Run| was_saved && part.facts.dumps.is_empty();
        if run.benchmarks.len() != 1 && !run.is_empty() {
            self.add_part(run, benchmark, run.parts().iter().any(lacks_names))?;
        }
        for part in &run.benchmarks {
            self.add_part(part, Some(&*part.name).filter(|name| *name != UNGROUPED), lacks_names(part))?;
        }
        Ok(())
    }

    fn add_part(&mut self, part: &Run, benchmark: Option<&str>, is_anonymous: bool) -> Result<()> {
        let new = Holder { input: self.inputs.len() - 1, benchmark: benchmark.map(str::to_owned), is_anonymous };
        let refusal = |other: &Holder, evidence: String| {
            let [one, other] = [other.input, new.input].map(|input| &self.inputs[input]);
            Err(Error::new(format!("{one} and {other} overlap: {evidence}, which would be counted twice")))
        };
        for name in &part.facts.dumps {
            let holders = self.by_dump.entry(*name).or_default();
            if let Some(other) = holders.iter().find(|other| other.could_be(&new)) {
                return refusal(other, format!("both hold the dump {name}.txt"));
            }
            holders.push(new.clone());
        }
        // Repeats do give equal sums, and then their dumps' names tell them apart.
        let holders = self.by_sums.entry(hash_of_sums(part)).or_default();
        if let Some(other) = holders.iter().find(|other| other.could_be(&new) && (other.is_anonymous || is_anonymous)) {
            let of = benchmark.map(|name| format!(" for {name}")).unwrap_or_default();
            return refusal(other, format!("they have exactly the same sums{of}, so one seems to be a copy"));
        }
        holders.push(new);
        Ok(())
    }
}

/// The same in any order of keys.
fn hash_of_sums(run: &Run) -> u64 {
    let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
    run.counters().iter().filter(|(_, sum)| *sum > 0).fold(0, |all, counter| all.wrapping_add(hasher.hash_one(counter)))
}
