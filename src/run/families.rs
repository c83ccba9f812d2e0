//! How well specialization worked, computed from executions.
//!
//! The interpreter's own `hit` counters are not used: 3.14 counts some hits twice and others never.

use super::{Instruction, Run};
use crate::key::Kind;

/// The executions of a generic instruction and its specialized forms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Family {
    pub hits: u128,
    pub misses: u128,
    pub generic: u128,
}

impl Family {
    pub fn executions(self) -> u128 {
        self.hits + self.misses + self.generic
    }

    pub fn hit_rate(self) -> Option<f64> {
        (self.executions() > 0).then(|| self.hits as f64 / self.executions() as f64)
    }
}

impl std::ops::AddAssign for Family {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            hits: self.hits + other.hits,
            misses: self.misses + other.misses,
            generic: self.generic + other.generic,
        };
    }
}

/// All tier 1 executions, by how specialization served them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mix {
    pub basic: u128,
    pub not_specialized: u128,
    /// Negative only if the input has more misses than executions.
    pub hits: i128,
    pub misses: u128,
}

impl Mix {
    pub fn total(self) -> u128 {
        (self.basic + self.not_specialized + self.misses).saturating_add_signed(self.hits)
    }
}

impl Run {
    /// The instructions that have specialized forms, in the tables' order.
    pub fn family_names(&self) -> impl Iterator<Item = &str> {
        let tables = self.tables();
        let families =
            tables.families.iter().filter(|(_, members)| members.iter().any(|name| tables.is_specialized(name)));
        families.map(|(family, _)| family.as_str())
    }

    /// [`Run::family_names`], then the instructions that are marked specializable but have no forms yet.
    pub fn specializable_names(&self) -> Vec<&str> {
        let mut names: indexmap::IndexSet<&str> = self.family_names().collect();
        names.extend(self.opcodes().iter().filter(|opcode| can_specialize(*opcode)).map(|opcode| &*opcode.name().text));
        names.into_iter().collect()
    }

    /// Each member of a family, superinstructions included, with the family's name.
    pub fn family_of_members(&self) -> ahash::HashMap<&str, &str> {
        let families = self.tables().families.iter();
        families.flat_map(|(family, members)| members.iter().map(move |member| (&**member, &**family))).collect()
    }

    /// The instructions that a family's hit rate is over, each with whether it is a specialized form.
    pub fn family_forms<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
        let tables = self.tables();
        let members = tables.families.get(name).into_iter().flatten();
        let members = members.map(|member| (member.as_str(), tables.is_specialized(member)));
        let forms = members.filter(|(member, is_specialized)| *is_specialized || tables.is_adaptive(member));
        std::iter::once((name, false)).chain(forms)
    }

    pub fn family(&self, name: &str) -> Family {
        let (opcodes, mut family) = (self.opcodes(), Family::default());
        for (form, is_specialized) in self.family_forms(name) {
            let executions = opcodes.count(form, Kind::Executions);
            if is_specialized {
                let misses = opcodes.count(form, Kind::Miss).min(executions);
                family += Family { hits: executions - misses, misses, generic: 0 };
            } else {
                family.generic += executions;
            }
        }
        family
    }

    pub fn mix(&self) -> Mix {
        self.mix_where(can_specialize)
    }

    /// The mix as CPython's script has it, which trusts every `specializable` mark.
    pub fn mix_as_marked(&self) -> Mix {
        self.mix_where(|opcode| opcode.is_specializable())
    }

    fn mix_where(&self, specializable: impl Fn(Instruction) -> bool) -> Mix {
        let mut mix = Mix::default();
        for (opcode, executions) in self.opcodes().executed() {
            if specializable(opcode) || opcode.is_adaptive() {
                mix.not_specialized += executions;
            } else if opcode.is_specialized() {
                let misses = opcode.count(Kind::Miss);
                mix.hits += executions as i128 - misses as i128;
                mix.misses += misses;
            } else {
                mix.basic += executions;
            }
        }
        mix
    }
}

/// 3.13 marks the conditional jumps because they have an inline cache, but never specializes them.
fn can_specialize(opcode: Instruction) -> bool {
    opcode.is_specializable() && !opcode.name().text.starts_with("POP_JUMP_IF_")
}
