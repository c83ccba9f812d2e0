//! The counters behind a metric, each with its range over the processes.

use super::{ALLOCATIONS, FROM_FREELIST, GC_VISITS, INLINED_CALLS, Metric, counter, is_general};
use crate::counters::Spread;
use crate::key::{Field, Key, Kind, without_register_suffix};
use crate::run::{Instruction, Run};
use crate::version::always_written;

/// Each counter's sum and range.
type Counters = Vec<(u128, Spread)>;

impl Metric {
    /// The counters that can move a count or a rate's part, and those that can move the rest of a rate's whole.
    /// A miss moves both. Nothing for a formula, and for a run that kept only sums.
    pub fn spreads(&self, run: &Run) -> [Counters; 2] {
        let keys = |keys: &[&str]| keys.iter().filter_map(|key| of_key(key, run)).collect::<Counters>();
        let executions = |instruction: Instruction| of_kind(instruction, Kind::Executions);
        let count = |counters: Counters| [counters, Vec::new()];
        let opcodes = || run.opcodes().executed().map(|(opcode, _)| opcode);
        let forms = |family| {
            let forms = run.family_forms(family);
            forms.filter_map(|(form, is_specialized)| Some((run.opcodes().get(form)?, is_specialized)))
        };
        match self {
            Metric::Instructions => count(opcodes().filter_map(executions).collect()),
            Metric::Uops if run.uops().total() < run.counters().count(always_written::UOPS_EXECUTED) => {
                count(keys(&[always_written::UOPS_EXECUTED]))
            }
            Metric::Uops => count(run.uops().iter().filter_map(executions).collect()),
            Metric::SpecializedShare => of_share(opcodes().map(|opcode| (opcode, opcode.is_specialized())), true),
            Metric::Allocations => count(keys(&[ALLOCATIONS, FROM_FREELIST])),
            Metric::FreelistShare => [keys(&[FROM_FREELIST]), keys(&[ALLOCATIONS])],
            Metric::Calls => count(keys(&[always_written::FIRST_KEY, INLINED_CALLS])),
            Metric::InlinedShare => [keys(&[INLINED_CALLS]), keys(&[always_written::FIRST_KEY])],
            Metric::GcVisits => count(keys(&GC_VISITS)),
            Metric::HitRate(family) => of_share(forms(family), true),
            Metric::GeneralShare(family) => {
                of_share(forms(family).map(|(form, _)| (form, is_general(&form.name().text))), false)
            }
            Metric::Counter(key) => count(of_counter(key, run)),
            Metric::FailureKind { family, kind } => {
                let kinds = run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds());
                let named = kinds.filter(|(number, _)| run.failure_kind_label(family, *number) == *kind);
                let keys = named.map(|(number, _)| format!("opcode[{family}].specialization.failure_kinds[{number}]"));
                count(keys.flat_map(|key| of_counter(&key, run)).collect())
            }
            Metric::Formula(_) => count(Vec::new()),
        }
    }
}

/// Takes the instructions of a share's whole, each with whether it is in the part.
fn of_share<'a>(whole: impl Iterator<Item = (Instruction<'a>, bool)>, is_less_misses: bool) -> [Counters; 2] {
    let [mut part, mut rest] = [Vec::new(), Vec::new()];
    for (instruction, is_in_part) in whole {
        if is_in_part { &mut part } else { &mut rest }.extend(of_kind(instruction, Kind::Executions));
        if let Some(misses) = of_kind(instruction, Kind::Miss).filter(|_| is_in_part && is_less_misses) {
            part.push(misses);
            rest.push(misses);
        }
    }
    [part, rest]
}

fn of_kind(instruction: Instruction, kind: Kind) -> Option<(u128, Spread)> {
    Some((instruction.get(kind)?, instruction.spread(kind)?))
}

fn of_key(key: &str, run: &Run) -> Option<(u128, Spread)> {
    let counters = run.counters();
    let at = counters.position(counters.interner().get(key.as_bytes())?)?;
    Some((counters.tally().sum(at), counters.tally().spread(at)?))
}

/// A key as a user writes it: an opcode by name, and a uop for all its register variants.
fn of_counter(key: &str, run: &Run) -> Counters {
    let (table, name, field) = match Key::parse(key) {
        Key::Instruction { table, name, field } if counter::is_about_uops(table) => (table, name, field),
        _ => return Vec::from_iter(of_key(key, run).or_else(|| of_key(&counter::with_opcode_numbers(key, run)?, run))),
    };
    let is = |typed: &str, spelled: &str| typed == spelled || typed == without_register_suffix(spelled);
    let mut keys = Vec::new();
    for (uop, spelled) in run.instructions_as_spelled(table).iter().map(|uop| (uop, &*uop.name().text)) {
        match field {
            _ if !is(name, spelled) => {}
            Field::Pair(second) => {
                let successors = uop.successors().filter(|(successor, _)| is(second, &successor.text));
                keys.extend(successors.map(|(successor, _)| format!("uop[{spelled}].pair_count[{}]", successor.text)));
            }
            _ => keys.push(key.replacen(name, spelled, 1)),
        }
    }
    keys.iter().filter_map(|key| of_key(key, run)).collect()
}
