//! Finds counts that two inputs of a sum both hold.

use std::collections::BTreeMap;

use super::Run;
use crate::diagnostics::{Error, Result};
use crate::layout::DumpName;
use crate::layout::benchmarks::UNGROUPED;

#[derive(Default)]
pub struct Overlaps {
    inputs: Vec<String>,
    by_dump: ahash::HashMap<DumpName, Holders>,
    /// By a hash of all the sums.
    by_sums: ahash::HashMap<u64, Holders>,
    /// The same for counts that were saved without the names of their dumps, so that only their sums can show a copy.
    anonymous: ahash::HashMap<u64, Holders>,
    hasher: ahash::RandomState,
}

/// The first input that has something: in each benchmark, or under `None` in a total.
#[derive(Default)]
struct Holders(BTreeMap<Option<String>, usize>);

impl Holders {
    /// An earlier input than `input` that may have done the same work. Two benchmarks may have equal sums, but a total
    /// may hold either.
    fn rival(&self, input: usize, benchmark: &Option<String>) -> Option<usize> {
        let first = match benchmark {
            None => self.0.values().min(),
            Some(_) => self.0.get(&None).into_iter().chain(self.0.get(benchmark)).min(),
        };
        first.copied().filter(|first| *first < input)
    }

    fn add(&mut self, input: usize, benchmark: &Option<String>) {
        self.0.entry(benchmark.clone()).or_insert(input);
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
        let (input, benchmark) = (self.inputs.len() - 1, &benchmark.map(str::to_owned));
        let refusal = |rival: usize, evidence: String| {
            let [one, other] = [rival, input].map(|input| &self.inputs[input]);
            Err(Error::new(format!("{one} and {other} overlap: {evidence}, which would be counted twice")))
        };
        for name in &part.facts.dumps {
            let holders = self.by_dump.entry(*name).or_default();
            if let Some(rival) = holders.rival(input, benchmark) {
                return refusal(rival, format!("both hold the dump {name}.txt"));
            }
            holders.add(input, benchmark);
        }
        // The same in any order of keys.
        let counters = part.counters().iter().filter(|(_, sum)| *sum > 0);
        let sums = counters.fold(0u64, |all, counter| all.wrapping_add(self.hasher.hash_one(counter)));
        // Repeats do give equal sums, and then their dumps' names tell them apart.
        let comparable = if is_anonymous { &self.by_sums } else { &self.anonymous };
        if let Some(rival) = comparable.get(&sums).and_then(|holders| holders.rival(input, benchmark)) {
            let of = benchmark.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
            return refusal(rival, format!("they have exactly the same sums{of}, so one seems to be a copy"));
        }
        self.by_sums.entry(sums).or_default().add(input, benchmark);
        if is_anonymous {
            self.anonymous.entry(sums).or_default().add(input, benchmark);
        }
        Ok(())
    }
}
