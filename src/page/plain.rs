//! The main tables as text, for readers without scripts. They show the total.
//!
//! The script works the same figures out for every benchmark. A browser test holds each cell here against its cell there.

use super::strip::Amount;
use super::table::{self, Figure, Row};
use crate::compare::contribution::fraction;
use crate::diagnostics::counted;
use crate::document::{self, Block, Cell, Column, Document, left, right};

/// Enough for every instruction and every failure kind, though not for every pair.
const MOST_ROWS: usize = 300;

pub struct Section {
    pub id: String,
    pub title: String,
    pub parts: Vec<Piece>,
}

pub enum Piece {
    Heading(String),
    /// Our own words, in which backticks mark code.
    Explanation(String),
    Line(String),
    List(Vec<Cell>),
    Table(document::Table),
}

/// The sections of what a command prints. The page has the caveats already.
pub fn from_document(document: Document) -> Vec<Section> {
    let sections = document.blocks.into_iter().enumerate().filter_map(|(at, block)| match block {
        Block::Section(section) if section.title != "Caveats" => {
            Some(Section { id: format!("part-{at}"), title: section.title, parts: parts(section.blocks) })
        }
        _ => None,
    });
    sections.collect()
}

pub fn parts(blocks: Vec<Block>) -> Vec<Piece> {
    let mut found = Vec::new();
    for block in blocks {
        match block {
            Block::Section(section) => {
                found.push(Piece::Heading(section.title));
                found.extend(parts(section.blocks));
            }
            Block::Heading(title) => found.push(Piece::Heading(title.to_string())),
            Block::Explanation(text) => found.push(Piece::Explanation(text.to_string())),
            Block::Line(cells) => found.push(Piece::Line(cells.iter().map(Cell::to_string).collect())),
            Block::Command(parts) => found.push(Piece::Line(command(&parts))),
            Block::List(items) => found.push(Piece::List(items)),
            Block::Table(table) => found.push(Piece::Table(table)),
        }
    }
    found
}

/// A page gets shared, so its commands name no repository's path.
pub fn command(parts: &[String]) -> String {
    Vec::from_iter(parts.iter().map(String::as_str).filter(|part| !part.starts_with("--repo "))).join(" ")
}

pub fn from_counts(section: &table::Section) -> Section {
    let mut parts = Vec::new();
    for table in &section.tables {
        parts.push(Piece::Heading(table.title.to_owned()));
        parts.extend((!table.about.is_empty()).then(|| Piece::Explanation(table.about.to_string())));
        parts.extend(table.left_out.clone().map(Piece::Line));
        parts.push(Piece::Table(total_of(table)));
        if table.rows.len() > MOST_ROWS {
            parts.push(Piece::Line(format!("The first {MOST_ROWS} of {}.", counted(table.rows.len(), "row"))));
        }
    }
    Section { id: section.id.to_owned(), title: section.title.to_owned(), parts }
}

/// One run's columns, or a comparison's first column on both sides.
fn total_of(table: &table::Table) -> document::Table {
    let sides = table.rows.first().map_or(1, |row| row.counts.len());
    let mut rows: Vec<&Row> = table.rows.iter().collect();
    if !table.is_fixed_list {
        let size = |row: &Row| row.counts.iter().map(|counts| counts[0].total.as_f64()).fold(0.0, f64::max);
        rows.sort_by(|one, other| size(other).total_cmp(&size(one)));
    }
    rows.truncate(MOST_ROWS);

    let mut columns: Vec<Column> = vec![left(table.rows_are)];
    let mut cells: Vec<document::Row> = rows.iter().map(|row| vec![Cell::text(&*row.name)]).collect();
    let mut add = |title: String, cell: &dyn Fn(&Row) -> Cell| {
        columns.push(right(title));
        cells.iter_mut().zip(&rows).for_each(|(cells, row)| cells.push(cell(row)));
    };
    let whole = match &table.whole {
        Some(sides) => sides[0].total.as_f64(),
        None => table.rows.iter().map(|row| row.counts[0][0].total.as_f64()).sum(),
    };
    if sides == 1 {
        let needs_script = |figure| matches!(figure, Figure::Cumulative { .. } | Figure::Mostly { .. });
        for column in table.columns.iter().filter(|column| !needs_script(column.figure)) {
            add(column.title.to_owned(), &|row| cell(column.figure, row, 0, whole));
        }
    } else {
        let table::Column { title, figure, .. } = table.columns[0];
        add(format!("{title} in base"), &|row| cell(figure, row, 0, whole));
        add(format!("{title} in head"), &|row| cell(figure, row, 1, whole));
        add("Change".to_owned(), &|row| change(figure, row));
    }
    document::Table { columns, rows: cells }
}

fn cell(figure: Figure, row: &Row, side: usize, whole: f64) -> Cell {
    let count = |at: usize| row.counts[side][at].total.as_f64();
    match figure {
        Figure::Count { of } => match row.counts[side][of].total {
            Amount::Exact(count) => Cell::count(count),
            Amount::Scaled(count) => Cell::rounded(count),
        },
        Figure::Share { of } => Cell::percent(fraction(count(of), whole)),
        Figure::Rate { of, over } => Cell::percent(fraction(count(of), count(over))),
        Figure::Quotient { of, over } => Cell::decimal(fraction(count(of), count(over)), 1),
        Figure::Doubt { of } => Cell::text(if count(of) > 0.0 { "uncertain" } else { "certain" }),
        Figure::Cumulative { .. } | Figure::Mostly { .. } => Cell::Blank,
    }
}

fn change(figure: Figure, row: &Row) -> Cell {
    let count = |side: usize, at: usize| row.counts[side][at].total.as_f64();
    let Figure::Rate { of, over } = figure else { return Cell::change_between(count(0, 0), count(1, 0)) };
    match [0, 1].map(|side| fraction(count(side, of), count(side, over))) {
        [Some(base), Some(head)] => Cell::points(Some(head - base)),
        [None, None] => Cell::Blank,
        _ => Cell::change_between(count(0, over), count(1, over)),
    }
}
