//! The page of a comparison.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::functions::{self, FunctionTopic};
use super::html::{Caveat, Page, Scope, Verdict};
use super::subject::Subject;
use super::table::{self, Worse};
use super::times::Times;
use super::{plain, tables};
use crate::analysis::changes::Changes;
use crate::compare::{self, Comparison, Group, Pair};
use crate::diagnostics::counted;

const BENCHMARKS_NAMED: usize = 3;

#[derive(Serialize)]
struct Figures<'a> {
    sections: Vec<table::Section>,
    functions: Vec<FunctionTopic>,
    changes: Findings<'a>,
}

/// What `changes` says, besides the counts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Findings<'a> {
    groups: Vec<MoverGroup>,
    /// For each scope.
    movers: Vec<IndexMap<Group, Vec<Mover>>>,
    geometric_means: IndexMap<&'a str, Option<f64>>,
    times: Option<Times<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MoverGroup {
    id: Group,
    title: &'static str,
    effect_title: &'static str,
    about: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mover {
    name: String,
    base: f64,
    head: f64,
    effect: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worse: Option<Worse>,
    /// For an instruction's shift, whether it sums several instructions or one of another name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_joined: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterpart: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate_and_mix: Option<(f64, f64)>,
    /// The first few of those that moved a count the same way, each with its part of the effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    benchmarks: Vec<(String, f64)>,
}

pub fn comparison(comparison: &Comparison, changes: &Changes) -> String {
    let benchmarks = if comparison.has_benchmarks() { comparison.pairs() } else { &[] };
    let mut movers = vec![by_group(&changes.movers)];
    movers.par_extend(benchmarks.par_iter().map(|pair| by_group(&comparison.only(pair).movers())));
    let mut groups: Vec<Group> = movers.iter().flat_map(IndexMap::keys).copied().collect();
    groups.sort_unstable();
    groups.dedup();
    let findings = Findings {
        groups: groups.into_iter().map(mover_group).collect(),
        movers,
        geometric_means: changes.headline.iter().map(|one| (&*one.metric, one.geometric_mean)).collect(),
        times: Times::of(&changes.times),
    };

    let mut scopes = vec![scope(total_name(comparison), comparison, comparison.pairs())];
    scopes.extend(benchmarks.iter().map(|pair| scope(pair.name.to_owned(), comparison, &[*pair])));

    let (document, sections) = (changes.page(), tables::sections(&Subject::of_comparison(comparison)));
    let title = document.title.clone();
    let mut plain = plain::from_document(document);
    plain.extend(sections.iter().filter(|section| section.id != "overview").map(plain::from_counts));
    let caveats = changes.caveats.iter().map(Caveat::from).collect();
    let figures = Figures { sections, functions: functions::of_comparison(comparison), changes: findings };
    let verdict = changes.check.as_ref().map(Verdict::from);
    Page { title, scopes, verdict, figures, caveats, plain }.render()
}

fn total_name(comparison: &Comparison) -> String {
    let common = comparison.pairs().len();
    if comparison.has_benchmarks() && [comparison.base, comparison.head].iter().any(|run| run.benchmarks.len() > common)
    {
        return counted(common, "common benchmark");
    }
    super::total_name(common)
}

/// Describes the sum of some pairs.
fn scope(name: String, comparison: &Comparison, pairs: &[Pair]) -> Scope {
    let processes = [0, 1].map(|side| pairs.iter().map(|pair| pair.runs()[side].processes()).sum::<Option<u128>>());
    let [base, head] = [(comparison.base, processes[0]), (comparison.head, processes[1])].map(|(run, processes)| {
        let processes = processes.map(|processes| format!(", {}", counted(processes, "process")));
        format!("CPython {}{}", run.version(), processes.unwrap_or_default())
    });
    let scaled = if pairs.iter().any(|pair| pair.scaled(1.0) != 1.0) { ", scaled to base's" } else { "" };
    Scope { name, summary: format!("base is {base}; head is {head}{scaled}"), processes: processes.into() }
}

fn mover_group(id: Group) -> MoverGroup {
    MoverGroup { id, title: id.title(), effect_title: id.effect_heading(), about: id.meaning() }
}

fn worse(mover: &compare::Mover) -> Option<Worse> {
    match mover.group {
        Group::Family | Group::FailureKind => Some(Worse::Higher),
        Group::HitRate => Some(Worse::Lower),
        Group::Instruction | Group::Uop => None,
        Group::Allocation | Group::Counter => Worse::of_metric(&mover.name),
    }
}

/// The movers that `changes` would show, given the room.
fn by_group(movers: &[compare::Mover]) -> IndexMap<Group, Vec<Mover>> {
    let mut groups = IndexMap::<Group, Vec<Mover>>::new();
    for mover in movers.iter().filter(|mover| mover.is_worth_a_row()) {
        // A hit rate lists only the benchmarks whose own rate moved, so the script finds those behind its whole effect.
        let leading =
            mover.benchmarks.iter().filter(|one| mover.split.is_none() && one.share > 0.0).take(BENCHMARKS_NAMED);
        groups.entry(mover.group).or_default().push(Mover {
            name: mover.name.clone(),
            base: mover.base,
            head: mover.head,
            effect: mover.effect,
            family: mover.family.clone(),
            worse: worse(mover),
            is_joined: mover.group == Group::Instruction && mover.instructions != [&*mover.name],
            counterpart: mover.counterpart.clone(),
            rate_and_mix: mover.split.map(|split| (split.rate_change, split.mix_change)),
            benchmarks: leading.map(|one| (one.benchmark.clone(), one.amount)).collect(),
        });
    }
    groups
}
