//! Reads what the watcher wrote, and joins the processes of a launch.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::file_names::FileNames;
use crate::run::functions::{Counts, Definition, Function, Site};

/// Each is a position in `counters`, and a count.
type RecordedCounts = Vec<(usize, u64)>;

/// What `watcher/output.h` writes beside one dump.
#[derive(Deserialize)]
pub struct Record {
    counters: Vec<Arc<str>>,
    /// Those outside any function.
    counts: RecordedCounts,
    functions: Vec<RecordedFunction>,
    stacks: Vec<RecordedStack>,
}

/// One code object. Code that is compiled again and again has many with the same definition.
#[derive(Deserialize)]
struct RecordedFunction {
    file: String,
    name: Arc<str>,
    line: i64,
    /// Those that have no call stack.
    counts: RecordedCounts,
    sites: Vec<RecordedSite>,
}

#[derive(Deserialize)]
struct RecordedSite {
    #[serde(flatten)]
    site: Site,
    executions: u64,
}

/// Both numbers count from 1. A caller of 0 is none.
#[derive(Deserialize)]
struct RecordedStack {
    caller: usize,
    function: usize,
    counts: RecordedCounts,
}

/// A call stack: the position of its caller's among all stacks, and its last function.
pub type Call = (Option<usize>, Arc<Definition>);

/// All processes of a benchmark's launch, with nothing left out yet.
#[derive(Default)]
pub struct Launch {
    pub functions: BTreeMap<Arc<Definition>, Function>,
    pub stacks: IndexMap<Call, Counts>,
    pub outside: Counts,
}

pub fn read_all(folder: &Path) -> Result<Vec<Record>, String> {
    let read = |path: &Path| serde_json::from_slice(&fs::read(path)?).map_err(std::io::Error::other);
    let records = fs::read_dir(folder).and_then(|files| files.map(|file| read(&file?.path())).collect());
    records.map_err(|error| format!("left a record that cannot be read ({error})"))
}

impl Record {
    fn named(&self, counts: &RecordedCounts) -> Counts {
        Counts(
            counts.iter().filter_map(|&(counter, count)| Some((self.counters.get(counter)?.clone(), count))).collect(),
        )
    }

    fn definitions(&self, names: &mut FileNames) -> Vec<Arc<Definition>> {
        let define = |one: &RecordedFunction| {
            let line = one.line.try_into().unwrap_or(0);
            Arc::new(Definition { file: names.relative(&one.file), name: one.name.clone(), line })
        };
        self.functions.iter().map(define).collect()
    }
}

/// A site apart from its form, which differs between launches and between processes.
type Position = (Arc<Definition>, u32, u32, u32, Arc<str>);

fn position(definition: &Arc<Definition>, site: &Site) -> Position {
    (definition.clone(), site.line, site.column, site.offset, site.family.clone())
}

impl Launch {
    /// `counted` has the counts and the form of each site, and `with_sites` the executions of each site.
    pub fn join(counted: &[Record], with_sites: &[Record], names: &mut FileNames) -> Self {
        let mut launch = Self::default();
        // A site has the form that it had in the process where its function ran most.
        let mut forms = HashMap::<Position, (u64, &Site)>::new();
        for record in counted {
            let definitions = record.definitions(names);
            let own_counts = launch.add(record, &definitions);
            for ((function, definition), counts) in record.functions.iter().zip(&definitions).zip(own_counts) {
                for RecordedSite { site, .. } in &function.sites {
                    let form = (counts.get("instructions"), site);
                    forms
                        .entry(position(definition, site))
                        .and_modify(|known| *known = form.max(*known))
                        .or_insert(form);
                }
                if !counts.0.is_empty() {
                    launch.functions.entry(definition.clone()).or_default().counts.add(&counts);
                }
            }
        }
        for record in with_sites {
            for (recorded, definition) in record.functions.iter().zip(record.definitions(names)) {
                let Some(function) = launch.functions.get_mut(&definition) else { continue };
                for RecordedSite { site, executions } in recorded.sites.iter().filter(|site| site.executions > 0) {
                    if let Some((_, form)) = forms.get(&position(&definition, site)) {
                        *function.sites.entry((*form).clone()).or_default() += executions;
                    }
                }
            }
        }
        launch
    }

    /// Adds a record's stacks, and returns the counts of each of its functions.
    fn add(&mut self, record: &Record, definitions: &[Arc<Definition>]) -> Vec<Counts> {
        self.outside.add(&record.named(&record.counts));
        let mut own_counts: Vec<Counts> =
            record.functions.iter().map(|function| record.named(&function.counts)).collect();
        // Where each of the record's stacks is among ours, by its number.
        let mut positions = vec![None];
        for stack in &record.stacks {
            let function = stack.function.wrapping_sub(1);
            let Some((caller, definition)) = positions.get(stack.caller).zip(definitions.get(function)) else { break };
            let (entry, counts) = (self.stacks.entry((*caller, definition.clone())), record.named(&stack.counts));
            positions.push(Some(entry.index()));
            entry.or_default().add(&counts);
            own_counts[function].add(&counts);
        }
        own_counts
    }

    /// The functions of a stack, outermost first.
    pub fn frames(&self, stack: usize) -> Vec<Arc<Definition>> {
        let call_at = |position: usize| self.stacks.get_index(position).map(|(call, _)| call);
        let calls = std::iter::successors(call_at(stack), |(caller, _)| call_at((*caller)?));
        let mut frames: Vec<_> = calls.map(|(_, definition)| definition.clone()).collect();
        frames.reverse();
        frames
    }
}
