//! From what a user typed to the metrics that it names.

use std::sync::Arc;

use indexmap::IndexSet;
use wildmatch::WildMatchPattern;

use super::{Expression, HEADLINE, Metric, counter, general_forms, is_arithmetic};
use crate::diagnostics::{Error, Result, excerpt, first_few, suggestion};
use crate::key::{self, Field, Key, Kind, Table};
use crate::limits;
use crate::run::Run;

/// A name in which `*` stands for any text. Brackets are literal, as keys are full of them.
#[derive(Debug, Clone)]
pub struct Pattern(WildMatchPattern<'*', '\0'>);

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        Self(WildMatchPattern::new(pattern.trim()))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(name.trim())
    }
}

/// The metrics of any of `runs` that a name, a pattern or a formula stands for. Naming none is an error.
///
/// Arithmetic is tried last, so that `Object * hits` stays a pattern.
pub fn select(text: &str, runs: &[&Run]) -> Result<Vec<Metric>> {
    let text = text.trim();
    let found = if text.contains('*') { matching(text, runs) } else { Vec::from_iter(named(text, runs)) };
    if !found.is_empty() {
        return Ok(found);
    }
    if !is_arithmetic(text) {
        return Err(unknown(text, runs));
    }
    let formula = Expression::parse(text, |name| {
        if name.contains('*') && !matching(name, runs).is_empty() {
            return Err(Error::new(format!("'{name}' is a pattern, and arithmetic takes single metrics")));
        }
        named(name, runs).ok_or_else(|| unknown(name, runs))
    })?;
    Ok(vec![Metric::Formula(Arc::new(formula))])
}

/// Other spellings of a counter are tried only if the usual ones give nothing, so that none is listed twice.
fn matching(pattern: &str, runs: &[&Run]) -> Vec<Metric> {
    let pattern = Pattern::new(pattern);
    let among = |list: fn(&Run) -> Vec<Metric>| -> IndexSet<Metric> {
        runs.iter().flat_map(|run| list(run)).filter(|metric| pattern.matches(&metric.to_string())).collect()
    };
    let usual = among(present);
    Vec::from_iter(if usual.is_empty() { among(other_spellings) } else { usual })
}

fn present(run: &Run) -> Vec<Metric> {
    let mut metrics: Vec<Metric> = HEADLINE.into_iter().filter(|metric| metric.is_counted_in(run)).collect();
    metrics.extend(run.family_names().map(|family| Metric::HitRate(family.to_owned())));
    let with_general_forms = run.family_names().filter(|family| general_forms(family, run).next().is_some());
    metrics.extend(with_general_forms.map(|family| Metric::GeneralShare(family.to_owned())));
    for one in run.counters().parsed() {
        let joined = counter::with_variants_joined(one.text, one.key);
        metrics.push(Metric::Counter(joined.unwrap_or_else(|| counter::with_opcode_names(one.text, one.key, run))));
    }
    metrics
}

/// Failure kinds by name, and each register variant of a uop.
fn other_spellings(run: &Run) -> Vec<Metric> {
    let mut metrics = Vec::new();
    for one in run.counters().parsed() {
        match one.key {
            Key::Instruction { table: Table::Opcode, name, field: Field::FailureKind(number) } => {
                let family = run.name_of(name).text.to_string();
                metrics.push(Metric::FailureKind { kind: run.failure_kind_label(&family, number), family });
            }
            Key::Instruction { table, .. } if counter::is_about_uops(table) => {
                metrics.push(Metric::Counter(one.text.to_owned()));
            }
            _ => {}
        }
    }
    metrics
}

fn named(name: &str, runs: &[&Run]) -> Option<Metric> {
    runs.iter().find_map(|run| named_in(name, run))
}

fn named_in(name: &str, run: &Run) -> Option<Metric> {
    if let Some(("hit-rate", family)) = key::subscripted(name) {
        return run.specializable_names().contains(&family).then(|| Metric::HitRate(family.to_owned()));
    }
    if let Some(("general-share", family)) = key::subscripted(name) {
        return general_forms(family, run).next().map(|_| Metric::GeneralShare(family.to_owned()));
    }
    if let Some(metric) = HEADLINE.into_iter().find(|metric| metric.to_string() == name) {
        return Some(metric);
    }
    let key = counter::with_opcode_names(name, Key::parse(name), run);
    if counter::get(&key, run).is_some() || counter::could_fire(&key, run) {
        return Some(Metric::Counter(key));
    }
    let (family, kind) = failure_kind(name, run)?;
    counter::failure_kind_names(&family, run).contains(&kind).then_some(Metric::FailureKind { family, kind })
}

/// The family and kind in `opcode[FAMILY].specialization.failure_kinds[kind]`, spelt as the report spells them.
fn failure_kind(name: &str, run: &Run) -> Option<(String, String)> {
    let (family, kind) =
        name.strip_prefix("opcode[")?.strip_suffix(']')?.split_once("].specialization.failure_kinds[")?;
    let family = run.name_of(family).text.to_string();
    counter::is_opcode(&family, run).then(|| (family, kind.trim().replace('_', " ").to_lowercase()))
}

fn unknown(typed: &str, runs: &[&Run]) -> Error {
    let problem = if typed.contains('*') { "no metric matches" } else { "unknown metric" };
    if typed.len() > limits::KEY_BYTES {
        return Error::new(format!("{problem} '{}'", excerpt(typed.as_bytes())));
    }
    let hint = runs.first().map_or_else(String::new, |run| hint(typed, run));
    Error::new(format!("{problem} '{typed}'{hint}"))
}

fn hint(typed: &str, run: &Run) -> String {
    if run.tables().knows(typed) {
        return format!("; did you mean opcode[{typed}].execution_count?");
    }
    for (at, _) in typed.match_indices(['+', '-', '*', '/']) {
        let is_operand = |text: &str| {
            let name = text.trim().trim_start_matches('(');
            name.parse::<f64>().is_ok()
                || [name, name.trim_end_matches(')')].iter().any(|name| named_in(name, run).is_some())
        };
        if is_operand(&typed[..at]) {
            return "; operators need a space on each side".to_owned();
        }
    }
    let Some((family, kind)) = failure_kind(typed, run) else { return suggestion(typed, near_misses(typed, run)) };
    let mut hint = suggestion(&kind, counter::failure_kind_names(&family, run));
    let counted = run.opcodes().get(&family).into_iter().flat_map(|head| head.failure_kinds());
    let counted = first_few(counted.map(|(number, _)| run.failure_kind_label(&family, number)), 8);
    if hint.is_empty() && !counted.is_empty() {
        hint = format!("; {family} failed with {counted}");
    }
    hint
}

/// Everything present, and `typed` with each of its parts replaced by a valid one.
fn near_misses(typed: &str, run: &Run) -> Vec<String> {
    let mut candidates: Vec<String> = present(run).iter().chain(&other_spellings(run)).map(Metric::to_string).collect();
    if let Key::Instruction { table: Table::Opcode, name, .. } = Key::parse(typed) {
        let respelt =
            run.tables().opcodes.keys().map(|opcode| typed.replace(&format!("[{name}]"), &format!("[{opcode}]")));
        let other_kinds = Kind::ALL.iter().map(|kind| format!("opcode[{name}].{}", kind.spelling()));
        candidates.extend(respelt.chain(other_kinds).filter(|key| counter::could_fire(key, run)));
    }
    candidates
}

/// A warning if the metric names a uop that is absent, since a misspelt uop looks like one that never ran.
pub fn doubt(metric: &Metric, run: &Run) -> Option<String> {
    let mut named = Vec::new();
    for operand in metric.operands() {
        if let Metric::Counter(key) = operand
            && let Key::Instruction { table, name, field } = Key::parse(key)
            && counter::is_about_uops(table)
        {
            named.push(name);
            if let Field::Pair(second) = field {
                named.push(second);
            }
        }
    }
    let ran = |uop: &str| run.uops().get(uop).is_some() || run.instructions_as_spelled(Table::Uops).get(uop).is_some();
    let absent = named.into_iter().find(|uop| !ran(uop))?;
    let hint = suggestion(absent, run.uops().iter().map(|uop| &uop.name().text));
    Some(format!("the uop {absent} never ran, or is misspelt{hint}"))
}
