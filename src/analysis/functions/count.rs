//! The metrics that can be followed to functions, and the sites that bear on each.

use std::collections::BTreeSet;

use crate::diagnostics::{Error, Result};
use crate::key::{Field, Key, Kind, Table};
use crate::metrics::{Metric, general_forms};
use crate::run::Run;
use crate::run::functions::{Counts, Site};

pub const COVERED: &str = "instructions, allocations, calls, gc-visits, GC[N] object visits, and for a FAMILY: \
    opcode[FAMILY].execution_count (its generic executions), opcode[FAMILY].specialization.miss, \
    opcode[FAMILY].specialization.deferred, opcode[FAMILY].specialization.failure_kinds[KIND] \
    and of its specialized forms the specialization.miss, and for a *_GENERAL one the execution_count";

/// The watcher works by replacing this instruction.
const UNWATCHED_FAMILY: &str = "RESUME";

/// A sum of metrics that the watcher books to functions.
#[derive(Debug, Clone)]
pub struct Count {
    terms: Vec<Metric>,
}

/// A [`Count`] as one run spells it: versions number their failure kinds differently.
pub(super) struct Counters {
    keys: Vec<String>,
    /// The keys that count misses, each after its family.
    misses: Vec<(String, String)>,
}

impl Count {
    /// The sum of what a user typed. `runs` tell which instructions are families.
    pub fn of(terms: Vec<Metric>, runs: &[&Run]) -> Result<Self> {
        let is_covered = |term: &Metric| runs.iter().any(|run| counters(term, run).is_some());
        let Some(other) = terms.iter().find(|term| !is_covered(term)) else { return Ok(Self { terms }) };
        let is_unwatched = other.to_string().starts_with(&format!("opcode[{UNWATCHED_FAMILY}]"));
        let cause = if is_unwatched { ", since watching replaces that instruction" } else { "" };
        Err(Error::new(format!("{other} is not counted by function{cause}. These are: {COVERED}")))
    }

    /// What explains a metric: itself, or for a rate the executions that make it worse.
    pub fn behind(metric: &Metric, runs: &[&Run]) -> Option<Self> {
        let non_hits = |family: &str| [Kind::Executions, Kind::Miss].map(|kind| of_opcode(family, kind));
        let terms = match metric {
            Metric::HitRate(family) => non_hits(family).into(),
            Metric::SpecializedShare => {
                let families: BTreeSet<&str> = runs.iter().flat_map(|run| run.family_names()).collect();
                families.into_iter().filter(|family| *family != UNWATCHED_FAMILY).flat_map(non_hits).collect()
            }
            Metric::GeneralShare(family) => {
                let forms: BTreeSet<&str> = runs.iter().flat_map(|run| general_forms(family, run)).collect();
                forms.into_iter().map(|form| of_opcode(form, Kind::Executions)).collect()
            }
            other => vec![other.clone()],
        };
        Self::of(terms, runs).ok()
    }

    /// One of an opcode's counters, if that is covered.
    pub fn of_opcode(name: &str, kind: Kind, runs: &[&Run]) -> Option<Self> {
        Self::behind(&of_opcode(name, kind), runs)
    }

    /// What the run's own, unwatched launches counted.
    pub(super) fn total(&self, run: &Run) -> f64 {
        self.terms.iter().flat_map(|term| term.counts(run)).sum::<u128>() as f64
    }

    pub(super) fn counters(&self, run: &Run) -> Counters {
        let keys: Vec<String> = self.terms.iter().filter_map(|term| counters(term, run)).flatten().collect();
        let misses = keys.iter().filter_map(|key| match Key::parse(key) {
            Key::Instruction { name, field: Field::Kind(Kind::Miss), .. } => Some((family_of(name, run), key.clone())),
            _ => None,
        });
        Counters { misses: misses.collect(), keys }
    }
}

fn of_opcode(name: &str, kind: Kind) -> Metric {
    Metric::Counter(format!("opcode[{name}].{}", kind.spelling()))
}

fn family_of(instruction: &str, run: &Run) -> String {
    run.family_of_members().get(instruction).copied().unwrap_or(instruction).to_owned()
}

/// `None` if the watcher does not count the metric.
fn counters(metric: &Metric, run: &Run) -> Option<Vec<String>> {
    let is_family = |name: &str| name != UNWATCHED_FAMILY && run.family_names().any(|family| family == name);
    let gc_visits = || (0..3).map(|generation| format!("GC[{generation}] object visits"));
    match metric {
        Metric::Instructions | Metric::Allocations | Metric::Calls => Some(vec![metric.to_string()]),
        Metric::GcVisits => metric.is_counted_in(run).then(|| gc_visits().collect()),
        Metric::FailureKind { family, kind } if is_family(family) => {
            let numbers = run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds());
            let named = numbers.filter(|(number, _)| run.failure_kind_label(family, *number) == *kind);
            Some(named.map(|(number, _)| format!("opcode[{family}].specialization.failure_kinds[{number}]")).collect())
        }
        Metric::Counter(text) => {
            let is_covered = match Key::parse(text) {
                Key::Instruction { table: Table::Opcode, name, field } => match field {
                    Field::Kind(Kind::Executions) => is_family(name) || name.ends_with("_GENERAL"),
                    Field::Kind(Kind::Miss) => is_family(&family_of(name, run)),
                    Field::Kind(Kind::Deferred) | Field::FailureKind(_) => is_family(name),
                    _ => false,
                },
                _ => gc_visits().any(|key| key == *text),
            };
            is_covered.then(|| vec![text.clone()])
        }
        _ => None,
    }
}

impl Counters {
    pub fn sum(&self, counts: &Counts) -> f64 {
        self.keys.iter().map(|counter| counts.get(counter) as f64).sum()
    }

    fn fields(&self) -> impl Iterator<Item = (&str, Field<'_>)> {
        self.keys.iter().filter_map(|counter| match Key::parse(counter) {
            Key::Instruction { name, field, .. } => Some((name, field)),
            _ => None,
        })
    }

    /// Whether the site may have added to a function's `counts`.
    pub fn may_come_from(&self, site: &Site, counts: &Counts) -> bool {
        self.misses.iter().any(|(family, key)| *site.family == **family && counts.get(key) > 0)
            || self.fields().any(|(name, field)| field != Field::Kind(Kind::Miss) && *site.instruction == *name)
    }

    /// Whether each execution of such a site is one of the count. A site does not show its misses or its failure kind.
    pub fn counts_executions(&self) -> bool {
        self.fields().all(|(_, field)| matches!(field, Field::Kind(Kind::Executions | Kind::Deferred)))
    }
}
