//! Sections, tables, charts and typed cells, ready for any renderer. Knows nothing of Python.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::number;

/// The smallest fraction that is not printed as 0.0%.
pub const SHOWS_AS_NONZERO: f64 = 0.0005;

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Section(Section),
    Heading(&'static str),
    Table(Table),
    /// Our own words, in which backticks mark code.
    Explanation(&'static str),
    /// A line that may hold text from the input.
    Line(Vec<Cell>),
    List(Vec<Cell>),
    /// A command to paste into a shell, in quoted parts that a line may break between.
    Command(Vec<String>),
}

pub struct Section {
    pub title: String,
    pub caption: String,
    pub blocks: Vec<Block>,
}

pub fn section(title: impl Into<String>, caption: impl Into<String>, blocks: Vec<Block>) -> Block {
    Block::Section(Section { title: title.into(), caption: caption.into(), blocks })
}

pub fn text(text: impl Into<Arc<str>>) -> Block {
    Block::Line(vec![Cell::text(text)])
}

pub type Row = Vec<Cell>;

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

/// Cells beyond the last column are dropped, so a caller leaves columns out without touching its rows.
pub fn table(columns: impl Into<Vec<Column>>, rows: impl IntoIterator<Item = Row>) -> Block {
    let (columns, mut rows): (Vec<Column>, Vec<Row>) = (columns.into(), rows.into_iter().collect());
    rows.iter_mut().for_each(|row| row.truncate(columns.len()));
    Block::Table(Table { columns, rows })
}

#[derive(Clone)]
pub struct Column {
    pub title: Cow<'static, str>,
    pub aligns_right: bool,
}

pub fn left(title: impl Into<Cow<'static, str>>) -> Column {
    Column { title: title.into(), aligns_right: false }
}

pub fn right(title: impl Into<Cow<'static, str>>) -> Column {
    Column { title: title.into(), aligns_right: true }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Notation {
    pub grouped: bool,
    /// Whether a positive number shows its plus.
    pub signed: bool,
    pub places: usize,
    pub unit: &'static str,
    pub width: usize,
}

impl Notation {
    pub const PLAIN: Self = Self { grouped: false, signed: false, places: 0, unit: "", width: 0 };
    pub const GROUPED: Self = Self { grouped: true, ..Self::PLAIN };
    pub const PERCENT: Self = Self { places: 1, unit: "%", ..Self::GROUPED };
}

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Blank,
    Text(Arc<str>),
    /// Text, and the parts of it that are names which a user chose.
    Phrase(Arc<str>, Vec<Range<usize>>),
    /// A label, and our own words on what it means.
    Explained(Arc<str>, &'static str),
    /// Text, and the file beside this one that it leads to.
    Link(Arc<str>, String),
    Integer(i128, Notation),
    Real(f64, Notation),
    /// The upper end of a histogram's bucket.
    AtMost(u64),
    /// A ratio with this numerator and a denominator of zero.
    OverZero(i128),
}

impl Cell {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Cell::Text(text.into())
    }

    /// A name that a user chose, such as a benchmark's.
    pub fn name(name: &str) -> Self {
        Cell::Phrase(name.into(), std::iter::once(0..name.len()).collect())
    }

    /// The cells one after another, with their names still marked.
    pub fn phrase(cells: impl IntoIterator<Item = Cell>) -> Self {
        let (mut text, mut names) = (String::new(), Vec::new());
        for cell in cells {
            if let Cell::Phrase(_, inner) = &cell {
                names.extend(inner.iter().map(|name| text.len() + name.start..text.len() + name.end));
            }
            cell.push_to(&mut text);
        }
        Cell::Phrase(text.into(), names)
    }

    /// `a, b, c and 4 more`.
    pub fn first_few(cells: impl IntoIterator<Item = Cell>, shown: usize) -> Self {
        let (mut cells, mut parts) = (cells.into_iter(), Vec::new());
        for cell in cells.by_ref().take(shown) {
            if !parts.is_empty() {
                parts.push(Cell::text(", "));
            }
            parts.push(cell);
        }
        if let rest @ 1.. = cells.count() {
            parts.push(Cell::text(format!(" and {rest} more")));
        }
        Cell::phrase(parts)
    }

    pub fn count(count: u128) -> Self {
        Cell::Integer(count as i128, Notation::GROUPED)
    }

    /// A count that is an estimate, or has been scaled.
    pub fn rounded(count: f64) -> Self {
        Cell::Real(count, Notation::GROUPED)
    }

    pub fn decimal(value: Option<f64>, places: usize) -> Self {
        value.map_or(Cell::Blank, |value| Cell::Real(value, Notation { places, ..Notation::GROUPED }))
    }

    pub fn percent(fraction: Option<f64>) -> Self {
        fraction.map_or(Cell::Blank, |fraction| Cell::Real(fraction * 100.0, Notation::PERCENT))
    }

    /// Like [`Cell::percent`], but a small share keeps two digits, as in `0.0031%`, and so never reads as nothing.
    pub fn share(fraction: Option<f64>) -> Self {
        const MOST_PLACES: f64 = 10.0;
        match fraction.map(|fraction| fraction * 100.0) {
            Some(percent) if percent != 0.0 && percent.abs() < 0.1 => {
                let places = (1.0 - percent.abs().log10().floor()).min(MOST_PLACES) as usize;
                Cell::Real(percent, Notation { places, ..Notation::PERCENT })
            }
            _ => Cell::percent(fraction),
        }
    }

    /// `+1.5%`. Only a fall to zero shows as `-100.0%`.
    pub fn change(fraction: Option<f64>) -> Self {
        Self::signed(fraction.map(|fraction| if fraction > -1.0 { fraction.max(-0.999) } else { fraction }), "%")
    }

    /// `new`, `vanished`, or the relative change.
    pub fn change_between(base: f64, head: f64) -> Self {
        if base == head {
            Cell::change(Some(0.0))
        } else if base == 0.0 {
            Cell::text("new")
        } else if head == 0.0 {
            Cell::text("vanished")
        } else {
            Cell::change(Some((head - base) / base.abs()))
        }
    }

    /// `+1,500`.
    pub fn difference(difference: f64) -> Self {
        // Adding zero turns -0 into 0.
        Cell::Real(difference.round() + 0.0, Notation { signed: true, ..Notation::GROUPED })
    }

    /// `+1.5 pt`, for the difference between two rates.
    pub fn points(difference: Option<f64>) -> Self {
        Self::signed(difference, " pt")
    }

    fn signed(fraction: Option<f64>, unit: &'static str) -> Self {
        fraction.map_or(Cell::Blank, |fraction| {
            // What rounds to zero has no sign.
            let percent = if fraction.abs() < SHOWS_AS_NONZERO { 0.0 } else { fraction * 100.0 };
            Cell::Real(percent, Notation { signed: true, unit, ..Notation::PERCENT })
        })
    }

    /// The cell's words, which may come from the input and so need escaping.
    pub fn words(&self) -> Option<&Arc<str>> {
        match self {
            Cell::Text(text) | Cell::Phrase(text, _) | Cell::Explained(text, _) | Cell::Link(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<f64> {
        match *self {
            Cell::Integer(value, _) => Some(value as f64),
            Cell::Real(value, _) => Some(value),
            Cell::AtMost(bound) => Some(bound as f64),
            _ => None,
        }
    }

    /// Appends the cell as plain text.
    pub fn push_to(&self, out: &mut String) {
        let start = out.len();
        if let Cell::Integer(_, notation) | Cell::Real(_, notation) = self
            && notation.signed
            && self.value().is_some_and(|value| value > 0.0)
        {
            out.push('+');
        }
        let notation = match *self {
            Cell::Integer(value, notation) => {
                number::push_integer(out, value, notation.grouped);
                notation
            }
            Cell::Real(value, notation) => {
                number::push_real(out, value, notation.places, notation.grouped);
                notation
            }
            Cell::AtMost(bound) => {
                out.push_str("<= ");
                return number::push_integer(out, bound.into(), true);
            }
            Cell::OverZero(numerator) => {
                number::push_integer(out, numerator, true);
                return out.push_str(" / 0 !!");
            }
            _ => return out.push_str(self.words().map_or("", |words| words)),
        };
        out.push_str(notation.unit);
        if let padding @ 1.. = notation.width.saturating_sub(out.len() - start) {
            out.insert_str(start, &" ".repeat(padding));
        }
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut out = String::new();
        self.push_to(&mut out);
        f.write_str(&out)
    }
}

impl serde::Serialize for Cell {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A line chart.
pub struct Lines {
    pub title: String,
    pub y_label: &'static str,
    pub x_labels: Vec<String>,
    /// A name, and a value or a gap for each x label.
    pub lines: Vec<(String, Vec<Option<f64>>)>,
}
