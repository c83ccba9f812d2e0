//! Runs into documents, in the layouts of CPython's own scripts.
//!
//! People diff these against old reports, so the scripts' flaws and cut-offs are kept here, and nowhere else.
//! Each table is defined once, as a function from a run to rows, and serves one run or two.

mod executions;
mod join;
mod other;
mod runtime;
mod specialization;
mod tier2;

use rayon::prelude::*;

use crate::diagnostics::counted;
use crate::document::{Block, Cell, Column, Document, Notation, Row, Table, text};
use crate::number::divide;
use crate::run::Run;
use crate::version::Version;
use join::Join;

#[derive(Clone, Copy)]
pub struct Report<'a> {
    base: &'a Run,
    head: Option<&'a Run>,
    /// The newer side's version.
    version: Version,
}

impl<'a> Report<'a> {
    pub fn new(base: &'a Run, head: Option<&'a Run>) -> Self {
        Self { base, head, version: head.map_or(base.version(), Run::version).max(base.version()) }
    }

    pub fn document(&self) -> Document {
        let (is_single, is_modern) = (self.head.is_none(), !self.is_classic());
        let has_3_13_sections = self.version >= Version::V3_13;
        let sections: [&(dyn Fn() -> Option<Block> + Sync); 13] = [
            &|| Some(self.execution_counts()),
            &|| (is_single || is_modern).then(|| self.opcode_pairs()),
            &|| (is_single || is_modern).then(|| self.neighbours()),
            &|| Some(self.families()),
            &|| Some(self.effectiveness()),
            &|| Some(self.calls()),
            &|| Some(self.objects()),
            &|| has_3_13_sections.then(|| self.garbage_collection()),
            &|| has_3_13_sections.then(|| self.tier2()),
            &|| has_3_13_sections.then(|| self.rare_events()),
            &|| (is_modern || is_single && !self.is_3_11()).then(|| self.meta()),
            &|| self.other_counters(),
            &|| self.skipped_dumps(),
        ];
        let title = match self.head {
            Some(head) => format!("{} against {}", self.base.name, head.name),
            None => self.base.name.clone(),
        };
        Document { title, blocks: sections.into_par_iter().filter_map(|section| section()).collect() }
    }

    /// No script has this line: they sum what is left of a damaged dump.
    fn skipped_dumps(&self) -> Option<Block> {
        let sides = self.sides().zip(if self.head.is_some() { [" of base", " of head"] } else { [""; 2] });
        let skipped = sides.filter(|(run, _)| run.facts.skipped_dumps > 0);
        let counts = Vec::from_iter(skipped.map(|(run, side)| counted(run.facts.skipped_dumps, "damaged dump") + side));
        (!counts.is_empty()).then(|| text(format!("Incomplete: {} left out.", counts.join(" and "))))
    }

    /// The layout of 3.11 and 3.12, with pipe tables and no explanations.
    pub fn is_classic(&self) -> bool {
        self.version < Version::V3_13
    }

    fn is_3_11(&self) -> bool {
        self.version == Version::V3_11
    }

    /// Whether rows that only one side has are kept even where a script would drop them or call them zero.
    fn keeps_one_sided(&self) -> bool {
        self.head.is_some_and(|head| head.version() != self.base.version())
    }

    fn sides(&self) -> impl Iterator<Item = &'a Run> + use<'a> {
        std::iter::once(self.base).chain(self.head)
    }

    fn by_layout<T>(&self, classic: T, modern: T) -> T {
        if self.is_classic() { classic } else { modern }
    }

    fn table(&self, columns: &[Column], join: Join, rows: impl Fn(&Run) -> Vec<Row>) -> Block {
        Block::Table(match self.head {
            Some(head) => self.join(columns, join, rows(self.base), rows(head)),
            None => Table { columns: columns.to_vec(), rows: rows(self.base) },
        })
    }

    /// The explanation, in the layouts that have them, and then the blocks.
    fn explained(&self, explanation: &'static str, blocks: impl IntoIterator<Item = Block>) -> Vec<Block> {
        self.by_layout(None, Some(Block::Explanation(explanation))).into_iter().chain(blocks).collect()
    }

    fn label(&self, label: &str, explanation: &'static str) -> Cell {
        if self.is_classic() { Cell::text(label) } else { Cell::Explained(label.into(), explanation) }
    }

    fn integer(&self, value: i128) -> Cell {
        Cell::Integer(value, if self.is_3_11() { Notation::PLAIN } else { Notation::GROUPED })
    }

    fn count(&self, count: u128) -> Cell {
        self.integer(count as i128)
    }

    fn ratio(&self, part: u128, whole: u128) -> Cell {
        self.signed_ratio(part as i128, whole)
    }

    fn signed_ratio(&self, part: i128, whole: u128) -> Cell {
        match whole {
            0 if part == 0 || self.is_classic() => Cell::Blank,
            0 => Cell::OverZero(part),
            // 3.11 scales before it divides, which rounds some ties the other way.
            _ if self.is_3_11() => self.percentage(divide(100 * part, whole)),
            _ => self.percentage(divide(part, whole) * 100.0),
        }
    }

    fn percentage(&self, percent: f64) -> Cell {
        Cell::Real(percent, Notation { grouped: !self.is_classic(), ..Notation::PERCENT })
    }

    fn share_row(&self, label: Cell, count: u128, whole: u128) -> Row {
        vec![label, self.count(count), self.ratio(count, whole)]
    }
}
