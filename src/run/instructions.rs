//! The counters of each opcode or uop, gathered under its name.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::counters::Counters;
use crate::key::{self, Field, Key, Kind, Table};
use crate::version::Tables;

#[derive(Debug, Clone)]
pub struct Name {
    /// `<169>` for a number that the tables do not name.
    pub text: Arc<str>,
    pub number: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Instruction {
    pub name: Name,
    kinds: [Option<u128>; Kind::ALL.len()],
    /// Only those that are not zero, as also for successors.
    pub failure_kinds: Vec<(u32, u128)>,
    pub successors: Vec<(Name, u128)>,
    /// Counters that no release writes, and the `count` of the unsupported and failing opcodes.
    pub other: Vec<(String, u128)>,
}

impl Instruction {
    pub fn get(&self, kind: Kind) -> Option<u128> {
        self.kinds[kind as usize]
    }

    pub fn count(&self, kind: Kind) -> u128 {
        self.get(kind).unwrap_or(0)
    }

    pub fn is_specializable(&self) -> bool {
        self.get(Kind::Specializable).is_some()
    }

    /// A family's head repeats its members' misses, so it has none of its own.
    pub fn own_misses(&self) -> u128 {
        if self.is_specializable() { 0 } else { self.count(Kind::Miss) }
    }
}

/// In first-seen order.
#[derive(Debug, Clone, Default)]
pub struct Instructions(IndexMap<Arc<str>, Instruction, ahash::RandomState>);

impl Instructions {
    pub fn get(&self, name: &str) -> Option<&Instruction> {
        self.0.get(name)
    }

    pub fn count(&self, name: &str, kind: Kind) -> u128 {
        self.get(name).map_or(0, |instruction| instruction.count(kind))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Instruction> {
        self.0.values()
    }

    pub fn total(&self) -> u128 {
        self.iter().map(|instruction| instruction.count(Kind::Executions)).sum()
    }

    /// Each `(first, second, count)`.
    pub fn pairs(&self) -> impl Iterator<Item = (&Name, &Name, u128)> {
        self.iter().flat_map(|first| first.successors.iter().map(|(second, count)| (&first.name, second, *count)))
    }

    fn entry(&mut self, name: Name) -> &mut Instruction {
        self.0.entry(name.text.clone()).or_insert_with(|| Instruction {
            name,
            kinds: Default::default(),
            failure_kinds: Vec::new(),
            successors: Vec::new(),
            other: Vec::new(),
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Views {
    pub opcodes: Instructions,
    pub uops: Instructions,
    pub uop_pairs: Instructions,
    pub unsupported: Instructions,
    pub errors: Instructions,
    /// Whether keys give opcodes as numbers.
    pub is_numbered: bool,
    names_by_number: ahash::HashMap<u32, Arc<str>>,
}

impl Views {
    pub fn new(counters: &Counters, tables: &Tables) -> Self {
        // The scripts that read numbers call 0 `<0>`: it never runs, and stands for the start of a frame.
        let named = tables.opcodes.iter().filter(|(_, number)| **number != 0);
        let names_by_number = named.map(|(name, number)| (*number, name.as_str().into())).collect();
        let mut views = Self { names_by_number, ..Self::default() };
        let mut names: ahash::HashMap<&str, Name> = ahash::HashMap::default();
        for (key, count) in counters.iter() {
            let Key::Instruction { table, name, field } = Key::parse(key) else { continue };
            let mut resolve = |token| names.entry(token).or_insert_with(|| views.name(token, tables)).clone();
            let is_numbered = table == Table::Opcode && name.starts_with(|letter: char| letter.is_ascii_digit());
            let name = resolve(name);
            let successor = if let Field::Pair(token) = field { Some(resolve(token)) } else { None };
            views.is_numbered |= is_numbered;
            let instruction = views.table_mut(table).entry(name);
            match field {
                Field::Kind(kind) => *instruction.kinds[kind as usize].get_or_insert(0) += count,
                Field::Other(field) => instruction.other.push((field.to_owned(), count)),
                _ if count == 0 => {}
                Field::FailureKind(kind) => instruction.failure_kinds.push((kind, count)),
                Field::Pair(_) => instruction.successors.extend(successor.map(|successor| (successor, count))),
            }
        }
        views
    }

    /// The instruction that a key spells as `token`.
    pub fn name(&self, token: &str, tables: &Tables) -> Name {
        let Some(number) = key::number(token) else {
            return Name { text: token.into(), number: tables.opcodes.get(token).copied() };
        };
        let text = self.names_by_number.get(&number).cloned().unwrap_or_else(|| format!("<{number}>").into());
        Name { text, number: Some(number) }
    }

    fn table_mut(&mut self, table: Table) -> &mut Instructions {
        match table {
            Table::Opcode => &mut self.opcodes,
            Table::Uops => &mut self.uops,
            Table::UopPairs => &mut self.uop_pairs,
            Table::Unsupported => &mut self.unsupported,
            Table::ErrorIn => &mut self.errors,
        }
    }
}
