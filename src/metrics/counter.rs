//! Keys as people write them: opcodes and failure kinds by name, and uops without a register suffix.

use crate::key::{self, Field, Key, Kind, Table, without_register_suffix};
use crate::run::Run;
use crate::version::always_written;

pub fn count(key: &str, run: &Run) -> u128 {
    get(key, run).unwrap_or(0)
}

/// `None` if the run has no such counter.
pub fn get(key: &str, run: &Run) -> Option<u128> {
    let Key::Instruction { table, name, field } = Key::parse(key) else { return run.counters().get(key) };
    if !is_about_uops(table) {
        return run.counters().get(key).or_else(|| run.counters().get(&with_opcode_numbers(key, run)?));
    }
    let is_variant = |uop: &str| without_register_suffix(uop) != uop;
    let uop = run.instructions(table).get(name);
    match field {
        Field::Pair(second) if is_variant(name) != is_variant(second) => {
            let is = |typed: &str, spelled: &str| typed == spelled || typed == without_register_suffix(spelled);
            let pairs = run.instructions_as_spelled(table).pairs();
            let named = pairs.filter(|pair| is(name, &pair.0.text) && is(second, &pair.1.text));
            named.map(|(_, _, count)| count).reduce(|sum, count| sum + count)
        }
        _ if is_variant(name) => run.counters().get(key),
        Field::Kind(kind) => uop?.get(kind),
        Field::Pair(second) => uop?.successors().find(|(name, _)| *name.text == *second).map(|(_, count)| count),
        Field::FailureKind(kind) => uop?.failure_kinds().find(|(number, _)| *number == kind).map(|(_, count)| count),
        Field::Other(field) => uop?.other().find(|(name, _)| *name == field).map(|(_, count)| count),
    }
}

/// How often `family` failed with the kind that the report calls `kind`.
pub fn failures(family: &str, kind: &str, run: &Run) -> u128 {
    let kinds = run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds());
    kinds.filter(|(number, _)| run.failure_kind_label(family, *number) == kind).map(|(_, count)| count).sum()
}

/// The names of the kinds that `family` has in the run's tables, or has counts for.
pub fn failure_kind_names(family: &str, run: &Run) -> Vec<String> {
    let counted = run.opcodes().get(family).into_iter().flat_map(|head| head.failure_kinds());
    let numbers = run.tables().failure_kinds.keys().copied().chain(counted.map(|(number, _)| number));
    numbers.map(|number| run.failure_kind_label(family, number)).collect()
}

pub fn is_about_uops(table: Table) -> bool {
    matches!(table, Table::Uops | Table::UopPairs | Table::ErrorIn)
}

pub fn is_opcode(name: &str, run: &Run) -> bool {
    run.tables().knows(name) || run.opcodes().get(name).is_some()
}

/// Whether some build of the run's version writes this key. There is no table of uop names to check.
pub fn could_fire(key: &str, run: &Run) -> bool {
    match Key::parse(key) {
        Key::Instruction { table, name, field } => match (table, field) {
            (Table::Opcode, Field::Kind(_) | Field::FailureKind(_)) | (Table::Unsupported, Field::Other("count")) => {
                is_opcode(name, run)
            }
            (Table::Opcode, Field::Pair(successor)) => is_opcode(name, run) && is_opcode(successor, run),
            (Table::Uops, Field::Kind(Kind::Executions | Kind::Miss))
            | (Table::UopPairs, Field::Pair(_))
            | (Table::ErrorIn, Field::Other("count")) => name.starts_with('_'),
            _ => false,
        },
        _ => {
            always_written::KEYS.get(key).is_some_and(|written| written.by(run.version()))
                || always_written::OPTIONAL.contains(&key)
        }
    }
}

/// Rewrites the instructions in a key. `None` if `rename` gives up on one.
fn respell(text: &str, name: &str, field: Field, rename: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (table, _) = text.split_once('[')?;
    match field {
        Field::Pair(successor) => Some(format!("{table}[{}].pair_count[{}]", rename(name)?, rename(successor)?)),
        _ => Some(format!("{table}[{}]{}", rename(name)?, text.split_once(']')?.1)),
    }
}

pub fn with_opcode_names(text: &str, key: Key, run: &Run) -> String {
    let Key::Instruction { table: Table::Opcode, name, field } = key else { return text.to_owned() };
    respell(text, name, field, |token| Some(run.name_of(token).text.to_string())).unwrap_or_else(|| text.to_owned())
}

/// `None` for a key that is not about uops.
pub fn with_variants_joined(text: &str, key: Key) -> Option<String> {
    match key {
        Key::Instruction { table, name, field } if is_about_uops(table) => {
            respell(text, name, field, |uop| Some(without_register_suffix(uop).to_owned()))
        }
        _ => None,
    }
}

pub fn with_opcode_numbers(text: &str, run: &Run) -> Option<String> {
    let Key::Instruction { table: Table::Opcode, name, field } = Key::parse(text) else { return None };
    let unnamed = |name: &str| key::number(name.strip_prefix('<')?.strip_suffix('>')?);
    respell(text, name, field, |name| {
        Some(run.tables().opcodes.get(name).copied().or_else(|| unnamed(name))?.to_string())
    })
}
