//! Counters together with the tables that name them, and typed views of both.

mod facts;
mod families;
mod fit;
pub mod functions;
mod grid;
mod instructions;
mod labels;
mod metadata;
mod overlap;
mod part;
mod sum;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::counters::Counters;
use crate::key::{self, Table};
use crate::version::{Tables, Version};
pub use facts::{Facts, Failure, Shard, is_default};
pub use families::Family;
pub use grid::Name;
use grid::{ForEachGrid, Grids, Variants};
use instructions::Executed;
pub use instructions::{Instruction, Instructions};
pub use labels::{LabelChoice, Labels, Source};
pub use metadata::Metadata;
pub use overlap::Overlaps;
pub use part::Part;
pub use sum::{Sum, merge_facts};

/// Stands in a column of benchmarks for the whole input.
pub const TOTAL: &str = "total";

/// What was read from one input, or from one benchmark of it.
#[derive(Debug, Clone)]
pub struct Run {
    /// The input as it was given, or the benchmark's name.
    pub name: String,
    pub labels: Labels,
    pub facts: Facts,
    /// In name order. Empty for an input without benchmarks, and where they were not asked for.
    pub benchmarks: Vec<Run>,
    counters: Counters,
    grids: Arc<Grids>,
    executed: ForEachGrid<Executed>,
}

impl Run {
    pub fn new(name: String, counters: Counters, labels: Labels) -> Self {
        let (facts, benchmarks, grids, executed) = Default::default();
        Self { name, labels, facts, benchmarks, counters, grids, executed }
    }

    /// Relabels the benchmarks too.
    pub fn relabel(&mut self, labels: Labels) {
        (self.grids, self.executed) = Default::default();
        for benchmark in &mut self.benchmarks {
            let shares_keys = Arc::ptr_eq(benchmark.counters.interner(), self.counters.interner());
            benchmark.grids = if shares_keys { self.grids.clone() } else { Arc::default() };
            (benchmark.labels, benchmark.executed) = (labels.clone(), Default::default());
        }
        self.labels = labels;
    }

    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    pub fn version(&self) -> Version {
        self.labels.version
    }

    /// Built-in tables cannot foresee the next CPython, so they gain the specialized forms that the keys show.
    pub fn tables(&self) -> &Tables {
        if self.labels.source == Source::BuiltIn {
            return self.grids.with_new_forms(self.counters.interner(), &self.labels.tables);
        }
        &self.labels.tables
    }

    /// The instructions of a table of keys. A uop's register variants are one uop.
    pub fn instructions(&self, table: Table) -> Instructions<'_> {
        let has_uops = matches!(table, Table::Uops | Table::UopPairs | Table::ErrorIn);
        self.through_grid(table, if has_uops { Variants::Joined } else { Variants::Apart })
    }

    /// Like [`Run::instructions`], with each register variant under its own name.
    pub fn instructions_as_spelled(&self, table: Table) -> Instructions<'_> {
        self.through_grid(table, Variants::Apart)
    }

    fn through_grid(&self, table: Table, variants: Variants) -> Instructions<'_> {
        let grid = self.grids.get(self.counters.interner(), self.tables(), table, variants);
        Instructions { counters: &self.counters, grid, executed: &self.executed[table as usize][variants as usize] }
    }

    pub fn opcodes(&self) -> Instructions<'_> {
        self.instructions(Table::Opcode)
    }

    pub fn uops(&self) -> Instructions<'_> {
        self.instructions(Table::Uops)
    }

    /// The opcode that a key spells as `token`: a name, or up to 3.12 a number.
    pub fn name_of(&self, token: &str) -> Name {
        self.grids.name(token, self.tables())
    }

    /// Whether keys give opcodes as numbers.
    pub fn is_numbered(&self) -> bool {
        let first_opcode = self.counters.parsed().find_map(|counter| match counter.key {
            key::Key::Instruction { table: Table::Opcode, name, .. } => Some(name),
            _ => None,
        });
        first_opcode.and_then(key::number).is_some()
    }

    /// Unknown for JSON saved before December 2022.
    pub fn files(&self) -> Option<u128> {
        self.counters.get(key::FILE_COUNT)
    }

    pub fn processes(&self) -> Option<u128> {
        self.files().map(|files| files + u128::from(self.facts.extra_dumps))
    }

    /// How often the work was done. A launch is one repeat, however many child processes it had.
    pub fn repeats(&self) -> Option<u128> {
        self.processes().map(|processes| processes.saturating_sub(self.facts.child_dumps.into()))
    }

    /// The loops of each benchmark for which they were recorded, also if only the total was kept.
    pub fn benchmark_loops(&self) -> BTreeMap<&str, u64> {
        let kept = self.facts.benchmark_loops.iter().map(|(name, loops)| (&**name, *loops));
        kept.chain(self.benchmarks.iter().filter_map(|run| Some((&*run.name, run.facts.loops?)))).collect()
    }

    /// The facts that go with the total, where the benchmarks are not kept.
    pub fn facts_of_total(&self) -> Facts {
        self.facts.clone().with_benchmarks(self.benchmarks.iter().map(|run| (&*run.name, &run.facts)))
    }

    pub fn without_counts(self) -> Self {
        Self::new(self.name, Counters::new(Arc::default(), Default::default()), self.labels)
    }

    /// The benchmarks, or the whole run if it has none.
    pub fn parts(&self) -> &[Run] {
        if self.benchmarks.is_empty() { std::slice::from_ref(self) } else { &self.benchmarks }
    }

    /// A build with tier 2 compiled in writes its counters even when it is switched off.
    pub fn runs_tier2(&self) -> bool {
        self.uops().total() > 0 || self.counters.count(crate::version::always_written::UOPS_EXECUTED) > 0
    }

    pub fn failure_kind_label(&self, family: &str, kind: u32) -> String {
        self.tables().failure_kind_label(self.version(), family, kind)
    }

    pub fn commit(&self) -> Option<&str> {
        self.facts.metadata.commit()
    }

    /// Whether nothing at all was recorded.
    pub fn is_empty(&self) -> bool {
        self.counters.iter().next().is_none()
    }
}
