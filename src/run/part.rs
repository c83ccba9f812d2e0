//! The counts of some processes and their facts, apart from the names that label them.

use std::sync::Arc;

use super::{Facts, Labels, Run};
use crate::counters::{Adder, Counters, Interner, Order, Tally};
use crate::key;

/// A benchmark, a whole run, or a shard of either.
#[derive(Debug, Clone, Default)]
pub struct Part {
    pub tally: Tally,
    pub facts: Facts,
}

impl Part {
    /// The total of whole benchmarks, which keep their own loops and dumps' names.
    pub fn total<'a>(keys: &Interner, benchmarks: impl Iterator<Item = &'a Part> + Clone) -> Result<Self, String> {
        let mut facts = Facts::default();
        benchmarks.clone().for_each(|benchmark| facts.add_dump_counts(&benchmark.facts));
        Ok(Self { tally: Self::add_tallies(&mut Adder::default(), keys, benchmarks, Order::AsGiven)?, facts })
    }

    /// The file count survives only if all of `parts` know theirs.
    pub fn add_tallies<'a>(
        adder: &mut Adder,
        keys: &Interner,
        parts: impl Iterator<Item = &'a Part>,
        order: Order,
    ) -> Result<Tally, String> {
        let tallies: Vec<&Tally> = parts.map(|part| &part.tally).collect();
        let mut sum = adder.add_up(keys, &tallies, order)?;
        if let Some(file_count) = keys.get(key::FILE_COUNT.as_bytes())
            && tallies.iter().any(|tally| !tally.slots().contains(&file_count))
        {
            sum.remove(file_count);
        }
        Ok(sum)
    }
}

impl Run {
    /// `benchmarks` are in name order.
    pub fn from_parts(
        name: &str,
        labels: Labels,
        keys: Arc<Interner>,
        total: Part,
        benchmarks: Vec<(String, Part)>,
    ) -> Self {
        let run_of = |name: String, Part { tally, facts }| Run {
            facts,
            ..Run::new(name, Counters::new(keys.clone(), tally), labels.clone())
        };
        let mut run = run_of(name.to_owned(), total);
        run.benchmarks = benchmarks.into_iter().map(|(name, part)| run_of(name, part)).collect();
        run.relabel(labels);
        run
    }

    pub(super) fn into_part(self) -> Part {
        Part { tally: self.counters.into_tally(), facts: self.facts }
    }
}
