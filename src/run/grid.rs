//! Where each instruction's counters lie in the flat array: a row for each instruction, a column for each kind.
//!
//! This depends only on the keys and the tables, so a run and all of its benchmarks share it.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use crate::counters::{Interner, Slot};
use crate::key::{self, FieldShape, Kind, Shape, Table};
use crate::version::Tables;

#[derive(Debug, Clone)]
pub struct Name {
    /// `<169>` for a number that the tables do not name.
    pub text: Arc<str>,
    pub number: Option<u32>,
}

/// Whether a uop's register variants share a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variants {
    Joined,
    Apart,
}

#[derive(Debug)]
pub struct Row {
    pub name: Name,
    pub heads_family: bool,
    /// The family that it is a member of, superinstructions included.
    pub member_of: Option<Arc<str>>,
    pub is_specialized: bool,
    pub is_adaptive: bool,
    /// Of its family's name, or else its own. The same on every machine.
    pub family_hash: u16,
}

/// A kind's cell has several slots only where variants are joined.
#[derive(Clone, Copy)]
pub enum Column {
    Kind(Kind),
    FailureKinds,
    Pairs,
    Other,
}

impl Column {
    const COUNT: usize = Kind::ALL.len() + 3;

    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.map(Self::Kind).into_iter().chain([Self::FailureKinds, Self::Pairs, Self::Other])
    }

    fn of(field: FieldShape) -> Self {
        match field {
            FieldShape::Kind(kind) => Self::Kind(kind),
            FieldShape::FailureKind(_) => Self::FailureKinds,
            FieldShape::Pair => Self::Pairs,
            FieldShape::Other => Self::Other,
        }
    }

    fn number(self) -> usize {
        match self {
            Self::Kind(kind) => kind as usize,
            Self::FailureKinds => Kind::ALL.len(),
            Self::Pairs => Kind::ALL.len() + 1,
            Self::Other => Kind::ALL.len() + 2,
        }
    }
}

/// The rows of one table of keys. A name that occurs only as a successor has a row without slots.
#[derive(Debug, Default)]
pub struct Grid {
    pub rows: IndexMap<Arc<str>, Row, ahash::RandomState>,
    pub rows_by_slot: Vec<Option<u32>>,
    pub rows_by_token: Vec<Option<u32>>,
    /// The slots of the cells, column by column.
    cell_slots: Vec<Slot>,
    /// Where each cell's slots start in those, and then their end.
    cell_starts: Vec<u32>,
}

/// By [`Table`] and [`Variants`].
pub type ForEachGrid<T> = [[T; 2]; Table::ErrorIn as usize + 1];

/// Each grid is made when it is first needed.
#[derive(Debug, Default)]
pub struct Grids {
    grids: ForEachGrid<OnceLock<Grid>>,
    names_by_number: OnceLock<ahash::HashMap<u32, Arc<str>>>,
    tables_with_new_forms: OnceLock<Option<Tables>>,
}

impl Grids {
    pub fn with_new_forms<'a>(&'a self, keys: &Interner, tables: &'a Tables) -> &'a Tables {
        let extend = || tables.with_new_forms(keys.iter().map(|(_, parsed)| parsed.key()));
        self.tables_with_new_forms.get_or_init(extend).as_ref().unwrap_or(tables)
    }

    pub fn get(&self, keys: &Interner, tables: &Tables, table: Table, variants: Variants) -> &Grid {
        self.grids[table as usize][variants as usize].get_or_init(|| self.lay_out(keys, tables, table, variants))
    }

    /// The instruction that a key spells as `token`.
    pub fn name(&self, token: &str, tables: &Tables) -> Name {
        let Some(number) = key::number(token) else {
            return Name { text: token.into(), number: tables.opcodes.get(token).copied() };
        };
        let names = self.names_by_number.get_or_init(|| {
            // The scripts that read numbers call 0 `<0>`: it never runs, and stands for the start of a frame.
            let named = tables.opcodes.iter().filter(|(_, number)| **number != 0);
            named.map(|(name, number)| (*number, name.as_str().into())).collect()
        });
        let text = names.get(&number).cloned().unwrap_or_else(|| format!("<{number}>").into());
        Name { text, number: Some(number) }
    }

    fn lay_out(&self, keys: &Interner, tables: &Tables, wanted: Table, variants: Variants) -> Grid {
        let (rows_by_slot, rows_by_token) = (vec![None; keys.slot_count()], vec![None; keys.names().len()]);
        let (mut grid, mut cells) = (Grid { rows_by_slot, rows_by_token, ..Grid::default() }, Vec::new());
        for slot in 0..keys.slot_count() as Slot {
            let Some(Shape::Instruction { table, field, .. }) = keys.shape(slot) else { continue };
            if table != wanted {
                continue;
            }
            let [row, _] = keys.tokens(slot).map(|token| {
                grid.rows_by_token[token as usize].unwrap_or_else(|| {
                    let name = keys.name(token);
                    let name = if variants == Variants::Joined { key::without_register_suffix(name) } else { name };
                    let row = grid.row_for(self.name(name, tables), tables);
                    *grid.rows_by_token[token as usize].insert(row)
                })
            });
            cells.push((Column::of(field), row, slot));
            grid.rows_by_slot[slot as usize] = Some(row);
        }
        grid.fill_cells(&cells);
        for (family, members) in &tables.families {
            let shared = Arc::<str>::from(&**family);
            for member in members {
                if let Some(row) = grid.rows.get_mut(&**member) {
                    (row.member_of, row.family_hash) = (Some(shared.clone()), name_hash(family));
                }
            }
        }
        grid
    }
}

impl Grid {
    #[inline]
    pub fn cell(&self, row: usize, column: Column) -> &[Slot] {
        let at = self.cell_number(row, column);
        &self.cell_slots[self.cell_starts[at] as usize..self.cell_starts[at + 1] as usize]
    }

    fn cell_number(&self, row: usize, column: Column) -> usize {
        column.number() * self.rows.len() + row
    }

    /// A counting sort, for when all rows are known.
    fn fill_cells(&mut self, cells: &[(Column, u32, Slot)]) {
        let mut ends = vec![0; Column::COUNT * self.rows.len() + 1];
        cells.iter().for_each(|(column, row, _)| ends[self.cell_number(*row as usize, *column)] += 1);
        (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
        self.cell_slots = vec![0; cells.len()];
        for (column, row, slot) in cells {
            let end = &mut ends[self.cell_number(*row as usize, *column)];
            *end -= 1;
            self.cell_slots[*end as usize] = *slot;
        }
        self.cell_starts = ends;
    }

    fn row_for(&mut self, name: Name, tables: &Tables) -> u32 {
        let entry = self.rows.entry(name.text.clone());
        let index = entry.index() as u32;
        entry.or_insert_with(|| Row {
            heads_family: tables.families.contains_key(&*name.text),
            member_of: None,
            is_specialized: tables.is_specialized(&name.text),
            is_adaptive: tables.is_adaptive(&name.text),
            family_hash: name_hash(&name.text),
            name,
        });
        index
    }
}

/// Eight bytes cannot overflow the hash, so it is reduced only that often.
fn name_hash(name: &str) -> u16 {
    let extend = |hash: u64, bytes: &[u8]| bytes.iter().fold(hash, |hash, byte| hash * 37 + u64::from(*byte)) % 65_521;
    name.as_bytes().chunks(8).fold(0, extend) as u16
}
