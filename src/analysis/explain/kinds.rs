//! The explanation of a failure kind, in each family that has it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Explanation, FailureKind, failure_kinds};
use crate::analysis::functions::{FunctionRow, NAMED};
use crate::analysis::opportunities;
use crate::compare::contribution::{contributions, fraction};
use crate::run::Run;
use crate::version::sites::MACRO_PREFIX;

/// The names of all kinds that the run's version has, or that it has counts for.
pub fn names(run: &Run) -> BTreeSet<String> {
    let families = run.specializable_names();
    let counted =
        run.opcodes().iter().flat_map(|head| head.failure_kinds().map(move |(kind, _)| (&*head.name().text, kind)));
    let known = families.iter().flat_map(|family| run.tables().failure_kinds.keys().map(move |kind| (*family, *kind)));
    counted.chain(known).map(|(family, kind)| run.failure_kind_label(family, kind)).collect()
}

fn as_label(name: &str) -> String {
    name.strip_prefix(MACRO_PREFIX).unwrap_or(name).replace('_', " ").to_lowercase()
}

impl Explanation {
    /// `typed` is a kind as the report names it, or its macro.
    pub(super) fn of_failure_kind(run: &Run, typed: &str) -> Option<Self> {
        let name = as_label(typed);
        let failing = run.opcodes().iter().filter(|head| head.failure_kinds().next().is_some());
        let mut kinds: Vec<FailureKind> = failing.flat_map(|head| failure_kinds(run, &head.name().text)).collect();
        // A macro has a prefix that its label lacks, as SPEC_FAIL_ATTR_METHOD has for `method`.
        let has_macro = |kind: &FailureKind| {
            let macros = kind.number.and_then(|number| run.tables().failure_kinds.get(&number)).into_iter().flatten();
            name.ends_with(&kind.row.kind) && macros.map(|known| as_label(known)).any(|known| known == name)
        };
        kinds.retain(|kind| kind.number.is_some() && (kind.row.kind == name || has_macro(kind)));
        let is_macro = || run.tables().failure_kinds.values().flatten().any(|known| as_label(known) == name);
        if kinds.is_empty() && !names(run).contains(&name) && !is_macro() {
            return None;
        }
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.row.executions));

        let executions = kinds.iter().map(|kind| kind.row.executions).sum();
        let mut amounts = BTreeMap::<&str, f64>::new();
        for part in kinds.iter().flat_map(|kind| &kind.row.benchmarks) {
            *amounts.entry(&part.benchmark).or_default() += part.amount;
        }
        Some(Self {
            input: run.name.clone(),
            name: kinds.first().map_or(name, |kind| kind.row.kind.clone()),
            family: if let [only] = &kinds[..] { Some(only.row.family.clone()) } else { None },
            is_uop: false,
            is_failure_kind: true,
            executions,
            share_of_instructions: fraction(executions as f64, run.opcodes().total() as f64),
            hit_rate: None,
            caveats: opportunities::caveats(run),
            benchmarks: contributions(amounts),
            functions: top_functions(&kinds, executions),
            members: Vec::new(),
            failure_kinds: kinds,
            predecessors: Vec::new(),
            successors: Vec::new(),
        })
    }
}

/// Those of all the families together.
fn top_functions(kinds: &[FailureKind], executions: u128) -> Vec<FunctionRow> {
    let rows = kinds.iter().flat_map(|kind| {
        let weight = fraction(kind.row.executions as f64, executions as f64).unwrap_or(0.0);
        kind.row
            .functions
            .iter()
            .map(move |row| FunctionRow { share: row.share.map(|share| share * weight), ..row.clone() })
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| std::cmp::Reverse(row.value));
    rows.truncate(NAMED);
    rows
}
