//! One benchmark's counters, scaled and gathered under the names that movers go by.

use std::borrow::Cow;

use ahash::HashMapExt;

use super::Group;
use crate::compare::comparison::{Comparison, Pair};
use crate::counters::Spread;
use crate::key::{self, Field, FieldShape, Key, Kind, Shape, Table};
use crate::run::{Instruction, Run};
use crate::version::renames::Renames;

/// About as many as one benchmark has.
pub const USUAL_SUBJECTS: usize = 400;

/// A sum of counters on one side.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub total: f64,
    /// How far the total could move by chance.
    pub noise: f64,
    is_in_every_process: bool,
}

impl Amount {
    fn new(pair: &Pair, side: usize, sum: u128, spread: Option<Spread>) -> Self {
        let (spread, scale) = (spread.unwrap_or_default(), pair.scales[side]);
        let processes = pair.runs()[side].counters().busy_processes().unwrap_or(0) as f64;
        let noise = pair.uniformity[side].noise(sum as f64, spread, processes);
        Self { total: scale.apply(sum as f64), noise: scale.apply(noise), is_in_every_process: spread.least > 0 }
    }

    pub fn of(pair: &Pair, side: usize, instruction: Instruction, kind: Kind) -> Self {
        Self::new(pair, side, instruction.count(kind), instruction.spread(kind))
    }

    fn add(&mut self, other: Self) {
        self.total += other.total;
        self.noise += other.noise;
        self.is_in_every_process |= other.is_in_every_process;
    }
}

/// Head less base, or zero if that is within the noise. What one side has in every process and the other in none
/// is never noise.
pub fn clear_change([base, head]: [Amount; 2]) -> f64 {
    let change = head.total - base.total;
    let is_one_sided = base.total == 0.0 && head.is_in_every_process || head.total == 0.0 && base.is_in_every_process;
    if is_one_sided || change.abs() > base.noise.max(head.noise) { change } else { 0.0 }
}

/// What a mover is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject<'a> {
    pub group: Group,
    pub family: Option<Cow<'a, str>>,
    pub name: Cow<'a, str>,
}

/// Gives each counter its subjects, under the names that both sides share.
pub struct Subjects<'a> {
    renames: Renames,
    family_of_members: [ahash::HashMap<&'a str, &'a str>; 2],
}

impl<'a> Subjects<'a> {
    pub fn new(comparison: &Comparison<'a>) -> Self {
        let family_of_members = [comparison.base, comparison.head].map(Run::family_of_members);
        Self { renames: comparison.renames(), family_of_members }
    }

    /// An opcode's executions count for its family, and for itself.
    pub fn of_opcode(&self, side: usize, opcode: &'a str) -> [Subject<'a>; 2] {
        let family = self.renames.common_name(self.family_of_members[side].get(opcode).unwrap_or(&opcode));
        [(Group::Family, family.into()), (Group::Instruction, self.renames.instruction(opcode))]
            .map(|(group, name)| Subject { group, family: Some(family.into()), name })
    }

    /// The subject of a key other than an execution count, if it has one.
    fn of_key(&self, run: &Run, key: Key, text: &'a str) -> Option<Subject<'a>> {
        if let Key::Instruction { table, name, field } = key {
            let (Table::Opcode, Field::FailureKind(kind)) = (table, field) else { return None };
            let opcode = run.name_of(name).text;
            let name = self.renames.failure_kind(&opcode, &run.failure_kind_label(&opcode, kind));
            let family = self.renames.common_name(&opcode).to_owned();
            return Some(Subject { group: Group::FailureKind, family: Some(family.into()), name: name.into() });
        }
        let (group, name) = if text.starts_with("Object allocations") || text.starts_with("Object frees") {
            (Group::Allocation, text.into())
        } else if let Some((stem, kind)) = key::call_kind(text) {
            (Group::Counter, format!("{stem} ({})", run.tables().call_kind_label(kind)).into())
        } else if key::subscripted(text).is_some() {
            return None;
        } else {
            (Group::Counter, self.renames.common_name(text).into())
        };
        Some(Subject { group, family: None, name })
    }

    /// Base's and head's amounts. Sorted, so that the instructions of a family stand together.
    pub fn amounts(&self, pair: &Pair<'a>) -> Vec<(Subject<'a>, [Amount; 2])> {
        let mut amounts = ahash::HashMap::<Subject, [Amount; 2]>::with_capacity(USUAL_SUBJECTS);
        for (side, run) in pair.runs().into_iter().enumerate() {
            let mut add = |subject, amount| amounts.entry(subject).or_default()[side].add(amount);
            for opcode in run.opcodes().iter() {
                for subject in self.of_opcode(side, &opcode.name().text) {
                    add(subject, Amount::of(pair, side, opcode, Kind::Executions));
                }
            }
            for uop in run.uops().iter() {
                let name = self.renames.instruction(&uop.name().text);
                add(Subject { group: Group::Uop, family: None, name }, Amount::of(pair, side, uop, Kind::Executions));
            }
            let has_subject = |shape| match shape {
                Shape::Instruction { field, .. } => matches!(field, FieldShape::FailureKind(_)),
                _ => true,
            };
            for counter in run.counters().parsed_if(has_subject).filter(|counter| counter.sum > 0) {
                if let Some(subject) = self.of_key(run, counter.key, counter.text) {
                    add(subject, Amount::new(pair, side, counter.sum, counter.spread));
                }
            }
        }
        let mut amounts: Vec<_> = amounts.into_iter().collect();
        amounts.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        amounts
    }
}
