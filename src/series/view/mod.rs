//! A series as a document and a chart.

mod changes;
mod chart;
mod episodes;
mod values;

use super::Series;
use crate::diagnostics::counted;
use crate::document::{Block, Cell, Column, Document, Notation, Row, section, table};

/// Up to this many steps are too few to tell much from noise, so each step is worth a look.
const SHORT: usize = 10;
const FAILURES_ON_A_SCREEN: usize = 6;

/// How much of a series to show.
#[derive(Clone, Copy)]
struct View<'a> {
    series: &'a Series,
    absolute: bool,
    /// The width of a terminal. `None` leaves nothing out.
    width: Option<usize>,
}

impl Series {
    pub fn document(&self, absolute: bool) -> Document {
        View { series: self, absolute, width: None }.document()
    }

    /// The part of the document that suits a terminal of `width` columns.
    pub fn screen(&self, absolute: bool, width: usize) -> Document {
        View { series: self, absolute, width: Some(width) }.document()
    }
}

impl View<'_> {
    fn document(self) -> Document {
        let steps = self.series.steps.len();
        let failures = if self.width.is_some() { FAILURES_ON_A_SCREEN } else { usize::MAX };
        let mut blocks = Vec::from_iter(self.series.check.as_ref().map(|check| check.section(failures)));
        blocks.extend(self.changes());
        blocks.extend(self.episodes());
        blocks.extend(self.unstable());
        blocks.extend(self.caveats());
        if steps <= SHORT {
            blocks.push(self.largest_steps());
        }
        blocks.extend(self.values());
        Document { title: format!("A series of {}", counted(steps, "step")), blocks }
    }

    fn caveats(self) -> Option<Block> {
        const ON_A_SCREEN: usize = 8;
        let caveats = &self.series.caveats;
        // The newest matter most.
        let left_out = if self.width.is_some() { caveats.len().saturating_sub(ON_A_SCREEN) } else { 0 };
        let mut items: Vec<Cell> = caveats[left_out..].iter().map(|one| one.caveat.message.clone()).collect();
        if left_out > 0 {
            items.insert(0, Cell::text(format!("{}; {WHOLE_FORMATS}.", counted(left_out, "earlier caveat"))));
        }
        (!items.is_empty()).then(|| section("Caveats", "", vec![Block::List(items)]))
    }
}

const WHOLE_FORMATS: &str = "markdown and JSON have all";

/// A percentage for a rate. Otherwise five significant digits, and never fewer than the whole part has.
fn exact(value: f64, is_rate: bool) -> Cell {
    if is_rate {
        return Cell::Real(100.0 * value, Notation { places: 2, ..Notation::PERCENT });
    }
    let places = if value.fract() == 0.0 { 0.0 } else { (4.0 - value.abs().log10().floor()).clamp(0.0, 12.0) };
    Cell::Real(value, Notation { places: places as usize, ..Notation::GROUPED })
}

/// About `digits` significant digits, as in `1.163G`.
fn short(value: f64, digits: u8) -> (f64, Notation) {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| value.abs() >= *scale).unwrap_or((1.0, ""));
    let value = value / scale;
    let wanted = f64::from(digits) - 1.0 - value.abs().log10().floor();
    let places = if unit.is_empty() && value.fract() == 0.0 { 0.0 } else { wanted.clamp(0.0, 12.0) };
    (value, Notation { places: places as usize, unit, ..Notation::GROUPED })
}

/// `1.163G to 1.409G`.
fn span(from: f64, to: f64, is_rate: bool) -> Cell {
    let end = |value| {
        let (scaled, notation) = short(value, 4);
        if is_rate { Cell::percent(Some(value)) } else { Cell::Real(scaled, notation) }
    };
    Cell::text(format!("{} to {}", end(from), end(to)))
}

/// `12.30 to 14.76 ms`, given seconds.
fn time_span(from: f64, to: f64) -> Cell {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| from.min(to) >= *scale).unwrap_or((1e-9, "ns"));
    let places = (3.0 - (from.max(to) / scale).log10().floor()).clamp(0.0, 3.0) as usize;
    Cell::text(format!("{:.places$} to {:.places$} {unit}", from / scale, to / scale))
}

/// A table without the columns that are blank in every row.
fn filled_columns(columns: Vec<Column>, rows: Vec<Row>) -> Block {
    let filled: Vec<usize> = (0..columns.len()).filter(|&at| rows.iter().any(|row| row[at] != Cell::Blank)).collect();
    let rows = rows.iter().map(|row| filled.iter().map(|&at| row[at].clone()).collect());
    table(filled.iter().map(|&at| columns[at].clone()).collect::<Vec<_>>(), rows)
}
