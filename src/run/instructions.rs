//! The counters of each opcode or uop, read in place through the grid.

use std::hash::Hash;
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::grid::{Column, Grid, Name, Row};
use crate::counters::{Counters, Slot, Spread};
use crate::key::{Field, Key, Kind};

/// The instructions that one table of keys has counters for.
#[derive(Debug, Clone, Copy)]
pub struct Instructions<'a> {
    pub(super) counters: &'a Counters,
    pub(super) grid: &'a Grid,
    pub(super) executed: &'a Executed,
}

/// The rows that have a count of executions, with it. Most metrics start from these, so they are found only once.
pub(super) type Executed = OnceLock<Box<[(usize, u128)]>>;

#[derive(Debug, Clone, Copy)]
pub struct Instruction<'a> {
    all: Instructions<'a>,
    row: &'a Row,
    /// That of the row.
    number: usize,
}

impl<'a> Instructions<'a> {
    fn at(self, number: usize) -> Instruction<'a> {
        Instruction { all: self, row: &self.grid.rows[number], number }
    }

    pub fn get(self, name: &str) -> Option<Instruction<'a>> {
        let found = self.at(self.grid.rows.get_index_of(name)?);
        Column::all().any(|column| found.positions(column).next().is_some()).then_some(found)
    }

    pub fn count(self, name: &str, kind: Kind) -> u128 {
        self.grid.rows.get_index_of(name).map_or(0, |number| self.at(number).count(kind))
    }

    /// In first-seen order.
    pub fn iter(self) -> impl Iterator<Item = Instruction<'a>> {
        let mut seen = vec![false; self.grid.rows.len()];
        self.counters.tally().slots().iter().filter_map(move |slot| {
            let row = self.grid.rows_by_slot[*slot as usize]? as usize;
            let is_new = !std::mem::replace(&mut seen[row], true);
            is_new.then(|| self.at(row))
        })
    }

    /// Those that have a count of executions, with it. Quicker than [`Self::iter`], and in no particular order.
    pub fn executed(self) -> impl Iterator<Item = (Instruction<'a>, u128)> {
        let find = || {
            let rows = 0..self.grid.rows.len();
            let cells =
                rows.flat_map(|row| self.at(row).positions(Column::Kind(Kind::Executions)).map(move |at| (row, at)));
            // With no branch between them, the sums are fetched from memory together.
            let sum = |(row, at)| (row, self.counters.tally().sum(at));
            let found = Vec::from_iter(Vec::from_iter(cells).into_iter().map(sum));
            let rows = found.chunk_by(|one, next| one.0 == next.0);
            rows.map(|variants| (variants[0].0, variants.iter().map(|(_, sum)| sum).sum())).collect()
        };
        self.executed.get_or_init(find).iter().map(move |(row, executions)| (self.at(*row), *executions))
    }

    /// The executions of all of them.
    pub fn total(self) -> u128 {
        self.executed().map(|(_, executions)| executions).sum()
    }

    /// Each `(first, second, count)` that is not zero.
    pub fn pairs(self) -> impl Iterator<Item = (&'a Name, &'a Name, u128)> {
        self.iter().flat_map(|first| first.successors().map(move |(second, count)| (first.name(), second, count)))
    }
}

impl<'a> Instruction<'a> {
    pub fn name(self) -> &'a Name {
        &self.row.name
    }

    /// Its own name, if it is a member of none.
    pub fn family_name(self) -> &'a str {
        self.row.member_of.as_ref().unwrap_or(&self.row.name.text)
    }

    pub fn is_specialized(self) -> bool {
        self.row.is_specialized
    }

    pub fn is_adaptive(self) -> bool {
        self.row.is_adaptive
    }

    /// See [`Row::family_hash`].
    pub fn family_hash(self) -> u16 {
        self.row.family_hash
    }

    #[inline]
    fn positions(self, column: Column) -> impl Iterator<Item = usize> {
        self.all.grid.cell(self.number, column).iter().filter_map(move |slot| self.all.counters.position(*slot))
    }

    /// An absent counter is not the same as a zero one.
    #[inline]
    pub fn get(self, kind: Kind) -> Option<u128> {
        self.positions(Column::Kind(kind)).map(|at| self.all.counters.tally().sum(at)).reduce(|sum, count| sum + count)
    }

    pub fn count(self, kind: Kind) -> u128 {
        self.get(kind).unwrap_or(0)
    }

    /// For a uop with several variants, these are bounds that no process passes.
    pub fn spread(self, kind: Kind) -> Option<Spread> {
        self.all.counters.busy_processes()?;
        let spreads = self.positions(Column::Kind(kind)).filter_map(|at| self.all.counters.tally().spread(at));
        Some(spreads.fold(Spread::default(), |sum, spread| Spread {
            least: sum.least.saturating_add(spread.least),
            greatest: sum.greatest.saturating_add(spread.greatest),
        }))
    }

    pub fn is_specializable(self) -> bool {
        self.positions(Column::Kind(Kind::Specializable)).next().is_some()
    }

    /// A family's head repeats its members' misses, so it has none of its own.
    pub fn own_misses(self) -> u128 {
        if self.row.heads_family { 0 } else { self.misses_as_marked() }
    }

    /// As CPython's scripts have it, which take an unmarked head such as `RESUME` for a specialized form.
    pub fn misses_as_marked(self) -> u128 {
        if self.is_specializable() { 0 } else { self.count(Kind::Miss) }
    }

    /// Those that are not zero, in first-seen order.
    pub fn failure_kinds(self) -> impl Iterator<Item = (u32, u128)> {
        let kind = move |slot| if let Field::FailureKind(kind) = self.field(slot)? { Some(kind) } else { None };
        self.present(Column::FailureKinds, kind).filter(|(_, count)| *count > 0)
    }

    /// Those that are not zero, in first-seen order.
    pub fn successors(self) -> impl Iterator<Item = (&'a Name, u128)> {
        let counted = self.present(Column::Pairs, move |slot| self.successor(slot)).filter(|(_, count)| *count > 0);
        counted.map(move |(row, count)| (&self.all.grid.rows[row].name, count))
    }

    /// How often the instruction with this name came next.
    pub fn followed_by(self, name: &str) -> u128 {
        let Instructions { counters, grid, .. } = self.all;
        let row = grid.rows.get_index_of(name);
        let slots = grid.cell(self.number, Column::Pairs).iter().filter(|slot| self.successor(**slot) == row);
        slots.filter_map(|slot| counters.position(*slot)).map(|at| counters.tally().sum(at)).sum()
    }

    /// Counters that no release writes, and the `count` of the unsupported and failing opcodes.
    pub fn other(self) -> impl Iterator<Item = (&'a str, u128)> {
        self.present(
            Column::Other,
            move |slot| if let Field::Other(name) = self.field(slot)? { Some(name) } else { None },
        )
    }

    fn field(self, slot: Slot) -> Option<Field<'a>> {
        let Key::Instruction { field, .. } = self.all.counters.interner().parsed(slot)?.key() else { return None };
        Some(field)
    }

    /// The row of a pair's second instruction.
    fn successor(self, pair: Slot) -> Option<usize> {
        let [_, token] = self.all.counters.interner().tokens(pair);
        self.all.grid.rows_by_token[token as usize].map(|row| row as usize)
    }

    /// The sum for each label that has a counter here.
    fn present<Label: Hash + Eq>(
        self,
        column: Column,
        label: impl Fn(Slot) -> Option<Label>,
    ) -> impl Iterator<Item = (Label, u128)> {
        let Instructions { counters, grid, .. } = self.all;
        let slots = grid.cell(self.number, column).iter();
        let mut found = Vec::from_iter(slots.filter_map(|slot| Some((counters.position(*slot)?, label(*slot)?))));
        found.sort_unstable_by_key(|(at, _)| *at);
        let mut sums = IndexMap::with_capacity_and_hasher(found.len(), ahash::RandomState::new());
        for (at, label) in found {
            *sums.entry(label).or_default() += counters.tally().sum(at);
        }
        sums.into_iter()
    }
}
