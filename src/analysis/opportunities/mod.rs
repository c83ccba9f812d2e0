//! What to specialize or fuse next.

mod backoff;
mod estimate;
mod unspecialized;
mod view;

use serde::Serialize;

use super::functions::{self, FunctionRow};
use super::pairs::{self, Pair};
use super::weights::Weights;
use crate::compare::contribution::{Contribution, contributions, fraction};
use crate::key::Kind;
use crate::run::Run;
use unspecialized::weighted_unspecialized;
pub use unspecialized::{Opportunity, of_family, unspecialized};

pub const METHOD: &str =
    "Executions are an estimate: the interpreter counts failed attempts, not the executions behind them.";

const EQUAL_WEIGHTS: &str = "Benchmarks weigh equally: the counts of each are scaled to their mean size.";

#[derive(Serialize)]
pub struct Miss {
    pub family: String,
    pub instruction: String,
    pub misses: u128,
    pub miss_ratio: Option<f64>,
    pub share_of_instructions: Option<f64>,
    pub benchmarks: Vec<Contribution>,
    /// The top ones, if the run has functions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FunctionRow>,
}

#[derive(Serialize)]
pub struct Opportunities {
    pub input: String,
    pub method: &'static str,
    pub caveats: Vec<String>,
    pub opportunities: Vec<Opportunity>,
    pub misses: Vec<Miss>,
    pub pairs: Vec<Pair>,
    pub uop_pairs: Vec<Pair>,
}

impl Opportunities {
    /// The first `rows` of each table.
    pub fn top(weights: &Weights, rows: usize) -> Self {
        let run = weights.run;
        let (mut opportunities, mut misses) = (weighted_unspecialized(weights), weighted_misses(weights));
        opportunities.truncate(rows);
        misses.truncate(rows);
        Self {
            input: run.name.clone(),
            method: METHOD,
            caveats: caveats(run).into_iter().chain(weights.are_equal().then(|| EQUAL_WEIGHTS.to_owned())).collect(),
            opportunities,
            misses,
            pairs: pairs::weighted_instructions(weights, rows),
            uop_pairs: pairs::weighted_uops(weights, rows),
        }
    }
}

/// What qualifies every figure about the run's instructions.
pub fn caveats(run: &Run) -> Vec<String> {
    let mut caveats = Vec::new();
    if run.runs_tier2() {
        caveats
            .push("Tier 2 ran, and the figures for instructions cover tier 1 only: hot loops ran as uops.".to_owned());
    }
    caveats
}

/// Each benchmark's part of an amount. Nothing for an input without benchmarks.
pub fn by_benchmark(run: &Run, amount: impl Fn(&Run) -> u128) -> Vec<Contribution> {
    contributions(Weights::by_size(run).each(amount))
}

/// The specialized instructions that miss, those with the most misses first.
pub fn misses(run: &Run) -> Vec<Miss> {
    weighted_misses(&Weights::by_size(run))
}

fn weighted_misses(weights: &Weights) -> Vec<Miss> {
    let run = weights.run;
    let (families, instructions) = (run.family_of_members(), weights.total(|run| run.opcodes().total()) as f64);
    let mut rows = Vec::new();
    for opcode in run.opcodes().iter().filter(|opcode| opcode.own_misses() > 0) {
        let name = &*opcode.name().text;
        let [misses, executions] =
            [Kind::Miss, Kind::Executions].map(|kind| weights.total(|run| run.opcodes().count(name, kind)));
        rows.push(Miss {
            family: families.get(name).copied().unwrap_or(name).to_owned(),
            instruction: name.to_owned(),
            misses,
            miss_ratio: fraction(misses as f64, executions as f64),
            share_of_instructions: fraction(misses as f64, instructions),
            benchmarks: contributions(weights.each(|benchmark| benchmark.opcodes().count(name, Kind::Miss))),
            functions: functions::behind_misses(weights, name, misses),
        });
    }
    rows.sort_by(|one, other| other.misses.cmp(&one.misses).then(one.instruction.cmp(&other.instruction)));
    rows
}
