//! One family, instruction or failure kind, down to the source line.

mod kinds;
mod neighbours;
mod view;

use std::collections::HashMap;

use serde::Serialize;

use super::functions::{self, Count, FunctionRow, NAMED};
use super::opportunities::{self, Opportunity, by_benchmark};
use crate::compare::contribution::{Contribution, fraction};
use crate::diagnostics::{Error, Result, excerpt, suggestion};
use crate::key::{Kind, Table, without_register_suffix};
use crate::limits;
use crate::metrics::Metric;
use crate::run::Run;
use crate::version::checkout::Checkout;
use crate::version::sites::{self, Site};
pub use neighbours::Neighbour;

#[derive(Serialize)]
pub struct Explanation {
    pub input: String,
    pub name: String,
    /// The family that this is, or is a member of.
    pub family: Option<String>,
    pub is_uop: bool,
    pub is_failure_kind: bool,
    /// For a family, those of all its members. For a failure kind, an estimate of the generic ones behind it.
    pub executions: u128,
    /// For a uop, the share of uops.
    pub share_of_instructions: Option<f64>,
    /// The family's.
    pub hit_rate: Option<f64>,
    pub caveats: Vec<String>,
    pub benchmarks: Vec<Contribution>,
    /// If the run has functions, those with the most non-hits of a family, or the most misses of a member.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FunctionRow>,
    pub members: Vec<Member>,
    pub failure_kinds: Vec<FailureKind>,
    pub predecessors: Vec<Neighbour>,
    pub successors: Vec<Neighbour>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Generic,
    /// 3.11's stage between generic and specialized.
    Adaptive,
    Specialized,
    /// Has no part in specialization, as a superinstruction or a uop.
    Basic,
}

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub role: Role,
    pub executions: u128,
    pub hits: u128,
    pub misses: u128,
    pub miss_ratio: Option<f64>,
    pub benchmarks: Vec<Contribution>,
    pub miss_benchmarks: Vec<Contribution>,
}

/// A row of the opportunities, with what is known of its cause.
#[derive(Serialize)]
pub struct FailureKind {
    #[serde(flatten)]
    pub row: Opportunity,
    pub number: Option<u32>,
    /// The attempts that recorded this kind.
    pub failures: u128,
    #[serde(rename = "macro", skip_serializing_if = "Option::is_none")]
    pub macro_name: Option<String>,
    /// `None` without a checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sites: Option<Vec<Site>>,
}

impl Explanation {
    /// A member has its own executions and neighbours, and its family's members and failure kinds.
    pub fn of(run: &Run, typed: &str) -> Result<Self> {
        let typed = typed.trim();
        if typed.len() > limits::KEY_BYTES {
            return Err(Error::new(format!("unknown family or instruction '{}'", excerpt(typed.as_bytes()))));
        }
        let Some((name, table)) = resolve(run, typed) else {
            return Self::of_failure_kind(run, typed).ok_or_else(|| unknown(run, typed));
        };
        let is_uop = table == Table::Uops;
        let head = run.family_of_members().get(&*name).map_or(name.clone(), |head| (*head).to_owned());
        let forms = run.tables().families.get(&head).into_iter().flatten();
        let all: Vec<&str> = std::iter::once(&head).chain(forms).map(String::as_str).collect();
        let has_forms = run.family_names().any(|family| family == head);
        let own = if name == head && has_forms { all.clone() } else { vec![&*name] };

        let executions_in =
            |run: &Run| own.iter().map(|name| run.instructions(table).count(name, Kind::Executions)).sum();
        let executions: u128 = executions_in(run);
        let mut members: Vec<Member> = all.iter().map(|name| member(run, table, name, has_forms)).collect();
        members.sort_by(|one, other| other.executions.cmp(&one.executions).then(one.name.cmp(&other.name)));
        let pair_table = if is_uop { Table::UopPairs } else { Table::Opcode };
        let [predecessors, successors] = neighbours::of(run.instructions(pair_table), &own);
        Ok(Self {
            input: run.name.clone(),
            family: (all.len() > 1).then(|| head.clone()),
            is_uop,
            is_failure_kind: false,
            executions,
            share_of_instructions: fraction(executions as f64, run.instructions(table).total() as f64),
            hit_rate: run.family(&head).hit_rate().filter(|_| has_forms),
            caveats: if is_uop { Vec::new() } else { opportunities::caveats(run) },
            benchmarks: by_benchmark(run, executions_in),
            functions: match name == head {
                true => functions::top(run, Count::behind(&Metric::HitRate(head.clone()), &[run]), NAMED),
                false => functions::top(run, Count::of_opcode(&name, Kind::Miss, &[run]), NAMED),
            },
            members,
            failure_kinds: failure_kinds(run, &head),
            predecessors,
            successors,
            name,
        })
    }

    /// Adds each failure kind's macro, and the places in `checkout` that raise it.
    pub fn locate(&mut self, run: &Run, checkout: &Checkout) {
        let mut by_family = HashMap::new();
        for kind in &mut self.failure_kinds {
            let Some(number) = kind.number else { continue };
            let family = &kind.row.family;
            let sites =
                by_family.entry(family.clone()).or_insert_with(|| sites::of_family(&checkout.specialize_c, family));
            // By the run's names and not by number, since the checkout may number its kinds otherwise.
            let names = run.tables().failure_kinds.get(&number).into_iter().flatten();
            let macros: Vec<String> = names.map(|name| format!("{}{name}", sites::MACRO_PREFIX)).collect();
            let places: Vec<Site> = sites.iter().filter(|site| macros.contains(&site.macro_name)).cloned().collect();
            // Each family gives the number its own meaning, and a shared helper may use another family's macro.
            let ending = kind.row.kind.replace(' ', "_").to_uppercase();
            let used = || places.iter().map(|site| &site.macro_name);
            let labelled = used().chain(&macros).find(|name| name.ends_with(&ending));
            kind.macro_name = labelled.or(used().next()).cloned();
            kind.sites = Some(places);
        }
        if checkout.version != run.version() {
            let (theirs, ours) = (checkout.version, run.version());
            self.caveats
                .push(format!("The source lines are from a {theirs} checkout, but the counters are from {ours}."));
        }
    }
}

/// The name as the run spells it, and whether it is an opcode or a uop.
fn resolve(run: &Run, typed: &str) -> Option<(String, Table)> {
    for spelling in [typed, &typed.to_uppercase()] {
        let (opcode, uop) = (run.name_of(spelling).text, without_register_suffix(spelling));
        if run.tables().knows(&opcode) || run.opcodes().get(&opcode).is_some() {
            return Some((opcode.to_string(), Table::Opcode));
        }
        if run.uops().get(uop).is_some() {
            return Some((uop.to_owned(), Table::Uops));
        }
    }
    None
}

fn unknown(run: &Run, typed: &str) -> Error {
    let ran = run.opcodes().iter().chain(run.uops().iter()).map(|one| &*one.name().text);
    let kinds = kinds::names(run);
    let hint = suggestion(typed, ran.chain(run.tables().opcodes.keys().chain(&kinds).map(String::as_str)));
    let cause = format!("this {} run has no family, instruction or failure kind '{typed}'{hint}", run.version());
    Error::in_file(&run.name, cause)
}

fn member(run: &Run, table: Table, name: &str, has_forms: bool) -> Member {
    let role = if run.tables().is_specialized(name) {
        Role::Specialized
    } else if run.tables().is_adaptive(name) {
        Role::Adaptive
    } else if has_forms && run.tables().families.contains_key(name) {
        Role::Generic
    } else {
        Role::Basic
    };
    let executions_in = |run: &Run| run.instructions(table).count(name, Kind::Executions);
    let misses_in = |run: &Run| run.instructions(table).get(name).map_or(0, |one| one.own_misses());
    let (executions, misses) = (executions_in(run), misses_in(run));
    Member {
        name: name.to_owned(),
        role,
        executions,
        hits: if role == Role::Specialized { executions.saturating_sub(misses) } else { 0 },
        misses,
        miss_ratio: fraction(misses as f64, executions as f64).filter(|_| role == Role::Specialized || misses > 0),
        benchmarks: by_benchmark(run, executions_in),
        miss_benchmarks: by_benchmark(run, misses_in),
    }
}

fn failure_kinds(run: &Run, family: &str) -> Vec<FailureKind> {
    let failures: ahash::HashMap<u32, u128> =
        run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds()).collect();
    let rows = opportunities::of_family(run, family).into_iter().map(|row| FailureKind {
        number: row.kind_number,
        failures: row.kind_number.and_then(|number| failures.get(&number).copied()).unwrap_or(0),
        macro_name: None,
        sites: None,
        row,
    });
    rows.collect()
}
