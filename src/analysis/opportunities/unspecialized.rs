//! The executions that no specialized form served, by family and failure kind.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::backoff::{self, FamilyCounts, Portion};
use crate::analysis::functions::{self, FunctionRow};
use crate::analysis::weights::Weights;
use crate::compare::contribution::{Contribution, contributions, fraction};
use crate::key::Kind;
use crate::run::Run;
use crate::version::Version;

const NO_KIND: &str = "(no kind recorded)";
const NO_FORM: &str = "(no specialized form)";

/// Instructions that look at their operands' types, or look a name up, on every execution. A specialized
/// form could skip that, whereas the likes of `LOAD_FAST` have nothing to skip.
const COULD_BE_SPECIALIZED: [&str; 35] = [
    "BEFORE_ASYNC_WITH",
    "BEFORE_WITH",
    "BINARY_SLICE",
    "CALL_FUNCTION_EX",
    "CALL_KW",
    "CONTAINS_OP",
    "CONVERT_VALUE",
    "DELETE_ATTR",
    "DELETE_SUBSCR",
    "DICT_MERGE",
    "DICT_UPDATE",
    "FORMAT_SIMPLE",
    "FORMAT_VALUE",
    "FORMAT_WITH_SPEC",
    "FOR_ITER",
    "GET_AITER",
    "GET_ANEXT",
    "GET_AWAITABLE",
    "GET_ITER",
    "GET_LEN",
    "GET_YIELD_FROM_ITER",
    "LIST_EXTEND",
    "LOAD_NAME",
    "LOAD_SPECIAL",
    "MATCH_CLASS",
    "MATCH_KEYS",
    "SEND",
    "SET_UPDATE",
    "STORE_GLOBAL",
    "STORE_NAME",
    "STORE_SLICE",
    "UNARY_INVERT",
    "UNARY_NEGATIVE",
    "UNARY_POSITIVE",
    "UNPACK_EX",
];

#[derive(Serialize)]
pub struct Opportunity {
    pub family: String,
    pub kind: String,
    #[serde(skip)]
    pub kind_number: Option<u32>,
    /// An estimate.
    pub executions: u128,
    pub share_of_instructions: Option<f64>,
    pub benchmarks: Vec<Contribution>,
    /// The top ones, if the run has functions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FunctionRow>,
    pub at_least: u128,
    pub at_most: u128,
    /// Whether the bounds alone put this row below all earlier ones, and above all later ones.
    pub order_is_certain: bool,
}

/// Those with the most executions first.
pub fn unspecialized(run: &Run) -> Vec<Opportunity> {
    weighted_unspecialized(&Weights::by_size(run))
}

pub fn weighted_unspecialized(weights: &Weights) -> Vec<Opportunity> {
    let run = weights.run;
    let mut families: IndexSet<&str> = run.specializable_names().into_iter().chain(COULD_BE_SPECIALIZED).collect();
    for opcode in run.opcodes().iter() {
        if opcode.count(Kind::Deferred) > 0 || opcode.failure_kinds().next().is_some() {
            families.insert(&opcode.name().text);
        }
    }
    let mut rows = rows_of(weights, families);
    rows.retain(|row| row.executions > 0);
    ranked(rows)
}

/// The same rows for one family, and those of its kinds that stand for no executions.
pub fn of_family(run: &Run, family: &str) -> Vec<Opportunity> {
    let is_candidate = COULD_BE_SPECIALIZED.contains(&family) || run.specializable_names().contains(&family);
    let mut rows = rows_of(&Weights::by_size(run), [family]);
    rows.retain(|row| row.kind_number.is_some() || row.executions > 0 && (is_candidate || row.kind != NO_FORM));
    ranked(rows)
}

/// Each benchmark is divided by itself, since a failure stands for far more in one than in another.
fn rows_of<'a>(weights: &Weights, families: impl IntoIterator<Item = &'a str>) -> Vec<Opportunity> {
    let run = weights.run;
    let with_forms: IndexSet<&str> = run.family_names().collect();
    let instructions = weights.total(|run| run.opcodes().total()) as f64;
    let mut rows = Vec::new();
    for family in families {
        let Some(head) = run.opcodes().get(family) else { continue };
        let records_nothing = !with_forms.contains(family) && head.failure_kinds().next().is_none();
        let mut by_kind = IndexMap::<Option<u32>, Vec<(&str, Portion)>>::new();
        for (at, part) in run.parts().iter().enumerate() {
            let counts = counts_of(part, family);
            let portions = if records_nothing {
                vec![Portion::exactly(counts.executions)]
            } else {
                backoff::divide(&counts, run.version())
            };
            for mut portion in portions {
                for figure in [&mut portion.executions, &mut portion.at_least, &mut portion.at_most] {
                    *figure = weights.weigh(at, *figure);
                }
                by_kind.entry(portion.kind).or_default().push((&part.name, portion));
            }
        }
        for (kind_number, parts) in by_kind {
            let sum = |figure: fn(&Portion) -> u128| parts.iter().map(|(_, portion)| figure(portion)).sum();
            let executions = sum(|portion| portion.executions);
            let amounts = parts.iter().map(|(name, portion)| (*name, portion.executions as f64));
            rows.push(Opportunity {
                family: family.to_owned(),
                kind: match kind_number {
                    Some(number) => run.failure_kind_label(family, number),
                    None if records_nothing => NO_FORM.to_owned(),
                    None => NO_KIND.to_owned(),
                },
                kind_number,
                executions,
                share_of_instructions: fraction(executions as f64, instructions),
                benchmarks: if run.benchmarks.is_empty() { Vec::new() } else { contributions(amounts) },
                functions: functions::behind_failure_kind(weights, family, kind_number, executions),
                at_least: sum(|portion| portion.at_least),
                at_most: sum(|portion| portion.at_most),
                order_is_certain: false,
            });
        }
    }
    rows
}

fn counts_of(run: &Run, family: &str) -> FamilyCounts {
    let count = |kind| run.opcodes().count(family, kind);
    let mut counts = FamilyCounts {
        executions: count(Kind::Executions),
        unquickened: 0,
        deferred: count(Kind::Deferred),
        successes: count(Kind::Success),
        failures: count(Kind::Failure),
        misses: count(Kind::Miss),
        deopts: count(Kind::Deopt),
        failure_kinds: run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds()).collect(),
        processes: run.processes().unwrap_or(1),
    };
    if run.version() == Version::V3_11 {
        let adaptive = format!("{family}_ADAPTIVE");
        if run.tables().is_adaptive(&adaptive) {
            // Here alone, a miss also counts as an execution of the generic instruction.
            counts.unquickened = counts.executions.saturating_sub(counts.misses);
            counts.executions = run.opcodes().count(&adaptive, Kind::Executions);
        }
    }
    counts
}

fn ranked(mut rows: Vec<Opportunity>) -> Vec<Opportunity> {
    rows.sort_by(|one, other| {
        other.executions.cmp(&one.executions).then((&one.family, &one.kind).cmp(&(&other.family, &other.kind)))
    });
    let mut least_above = u128::MAX;
    for row in &mut rows {
        row.order_is_certain = row.at_most <= least_above;
        least_above = least_above.min(row.at_least);
    }
    let mut most_below = 0;
    for row in rows.iter_mut().rev() {
        row.order_is_certain &= row.at_least >= most_below;
        most_below = most_below.max(row.at_most);
    }
    rows
}
