//! Adds up the shards of one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Facts, Labels, Part, Run};
use crate::counters::{Adder, Interner, Order};
use crate::diagnostics::{Error, Result};
use crate::layout::benchmarks::UNGROUPED;
use crate::limits;

/// Takes shards one at a time, and keeps only their counts.
#[derive(Default)]
pub struct Sum {
    keys: Interner,
    /// The total of the shard whose labels the sum has.
    labelled: Option<Run>,
    /// By benchmark, or under `None` for shards that have no benchmarks; each with its position in `shards`.
    parts: BTreeMap<Option<String>, Vec<(usize, Part)>>,
    /// Each shard's name, and the facts of its whole run.
    shards: Vec<(String, Facts)>,
}

impl Sum {
    /// A shard without benchmarks may be known to be one `benchmark`.
    pub fn add(&mut self, mut shard: Run, benchmark: Option<String>) -> Result<()> {
        let position = self.shards.len();
        self.shards.push((shard.name.clone(), shard.facts.take_run_facts()));
        let benchmarks = std::mem::take(&mut shard.benchmarks);
        if self.takes_labels_of(&shard)? {
            self.labelled = Some(shard.clone());
        }
        if shard.is_empty() {
            return Ok(());
        }

        let slots = self.keys.adopt(shard.counters.interner()).map_err(|cause| Error::in_file(&shard.name, cause))?;
        let runs: Vec<(Option<String>, Run)> = if benchmarks.is_empty() {
            // How one benchmark was counted says nothing of the others.
            let counting = if benchmark.is_some() { &mut self.shards[position].1 } else { &mut shard.facts };
            counting.counting.clear();
            vec![(benchmark, shard)]
        } else {
            benchmarks.into_iter().map(|run| (Some(run.name.clone()).filter(|name| name != UNGROUPED), run)).collect()
        };
        for (benchmark, run) in runs {
            let mut part = run.into_part();
            part.tally.renumber(&slots);
            self.parts.entry(benchmark).or_default().push((position, part));
        }
        limits::check_benchmarks(self.parts.len()).map_err(|cause| Error::in_file(&self.shards[position].0, cause))
    }

    /// Refuses a shard of another build.
    fn takes_labels_of(&self, shard: &Run) -> Result<bool> {
        let Some(known) = self.labelled.as_ref().filter(|known| !known.is_empty()) else { return Ok(true) };
        if shard.is_empty() {
            return Ok(false);
        }
        if known.version() == shard.version() {
            return shard.labels.outrank(&known.labels).ok_or_else(|| Labels::differ(&shard.name, &known.name));
        }
        // A shard may lack the keys that tell two versions apart.
        if known.could_share_labels_of(shard) {
            return Ok(true);
        }
        if shard.could_share_labels_of(known) {
            return Ok(false);
        }
        Err(Error::new(format!(
            "different CPython versions cannot be added up: {} is from {}, and {} from {}",
            known.name,
            known.version(),
            shard.name,
            shard.version()
        )))
    }

    /// The names of the shards without benchmarks, if other shards have some.
    pub fn ungrouped_shards(&self) -> impl Iterator<Item = &str> {
        let ungrouped = self.parts.get(&None).filter(|_| self.parts.len() > 1);
        ungrouped.into_iter().flatten().map(|(shard, _)| &*self.shards[*shard].0)
    }

    pub fn finish(self, name: &str) -> Result<Run> {
        let Self { keys, labelled, parts, shards, .. } = self;
        let labels = labelled.ok_or_else(|| Error::new("nothing to merge"))?.labels;
        let mut facts = merge_facts(shards.iter().map(|(name, facts)| (&**name, facts))).map_err(Error::new)?;
        let (mut adder, failed) = (Adder::default(), |cause| Error::in_file(name, cause));
        let is_flat = parts.keys().all(Option::is_none);
        let mut benchmarks = Vec::new();
        for (benchmark, mut shares) in parts {
            let benchmark = benchmark.unwrap_or_else(|| UNGROUPED.to_owned());
            let facts = merge_facts(shares.iter().map(|(shard, part)| (&*shards[*shard].0, &part.facts)));
            let facts = facts.map_err(|cause| Error::in_file(&benchmark, cause))?;
            let tally = match &mut shares[..] {
                [(_, only)] if only.tally.is_in_path_order() => Ok(std::mem::take(&mut only.tally)),
                _ => Part::add_tallies(&mut adder, &keys, shares.iter().map(|(_, part)| part), Order::ByPath),
            };
            benchmarks.push((benchmark, Part { tally: tally.map_err(failed)?, facts }));
        }
        benchmarks.sort_by(|(one, _), (other, _)| one.cmp(other));
        let tally = if is_flat {
            let (_, only) = benchmarks.pop().unwrap_or_default();
            facts = only.facts.with_run_facts(facts);
            only.tally
        } else {
            Part::total(&keys, benchmarks.iter().map(|(_, part)| part)).map_err(failed)?.tally
        };
        Ok(Run::from_parts(name, labels, Arc::new(keys), Part { tally, facts }, benchmarks))
    }
}

/// Each comes with the name of its file. A conflict names both.
pub fn merge_facts<'a>(all: impl Iterator<Item = (&'a str, &'a Facts)> + Clone) -> std::result::Result<Facts, String> {
    let mut sum = Facts::default();
    for (name, facts) in all.clone() {
        sum.merge(facts.clone()).map_err(|conflict| {
            let earlier = all.clone().find_map(|(name, other)| Some((name, other.check_against(facts).err()?)));
            let (earlier, conflict) = earlier.unwrap_or(("another input", conflict));
            conflict.between(earlier, name)
        })?;
    }
    Ok(sum)
}
