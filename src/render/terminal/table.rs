//! Fits a table to a width without cutting a name or a number.
//!
//! Headings wrap first, and then long text. If that is not enough, the last columns move to lines beneath their row.

use textwrap::core::display_width;

use super::{at_spaces, text, words};
use crate::diagnostics::printable;
use crate::document::Table;

const GAP: &str = "  ";
const BENEATH: &str = "    ";
/// Text that needs more lines than this reads better beneath its row.
const MOST_LINES: usize = 2;

pub fn render(table: &Table, width: usize, has_headings: bool) -> String {
    let table = &without_blank_text(table);
    let titles =
        table.columns.iter().map(|column| if has_headings { printable(&column.title).into() } else { "".into() });
    let titles: Vec<String> = titles.collect();
    let rows: Vec<Vec<String>> = table.rows.iter().map(|row| row.iter().map(text).collect()).collect();
    let needs: Vec<Needs> = (0..titles.len()).map(|at| Needs::of(table, at, &titles[at], &rows)).collect();
    let widths = (1..=needs.len()).rev().find_map(|kept| fit(&needs[..kept], width)).unwrap_or(vec![width]);

    let mut lines = Vec::new();
    if has_headings {
        lines.extend(side_by_side(&titles, &widths, table, true));
        lines.push("-".repeat(total(&widths)));
    }
    for row in &rows {
        lines.extend(side_by_side(row, &widths, table, false));
        let moved = row.iter().zip(&titles).skip(widths.len()).filter(|(cell, _)| !cell.is_empty());
        let moved = moved.map(|(cell, title)| if title.is_empty() { cell.clone() } else { format!("{title}: {cell}") });
        lines.extend(beneath(moved, width));
    }
    lines.join("\n")
}

/// A blank among numbers is a missing value, but a column of text that is all blank says nothing.
fn without_blank_text(table: &Table) -> Table {
    let is_filled = |at: usize| table.rows.iter().any(|row| row.get(at).is_some_and(|cell| !text(cell).is_empty()));
    let kept = Vec::from_iter((0..table.columns.len()).filter(|at| table.columns[*at].aligns_right || is_filled(*at)));
    Table {
        columns: kept.iter().map(|at| table.columns[*at].clone()).collect(),
        rows: table.rows.iter().map(|row| kept.iter().filter_map(|at| row.get(*at).cloned()).collect()).collect(),
    }
}

/// The widths that a column can have.
struct Needs {
    whole: usize,
    with_heading_wrapped: usize,
    with_text_wrapped: usize,
}

impl Needs {
    fn of(table: &Table, at: usize, title: &str, rows: &[Vec<String>]) -> Self {
        let cells = || rows.iter().filter_map(|row| row.get(at));
        let widest = cells().map(|cell| display_width(cell)).max().unwrap_or(0);
        let wrapped = if table.columns[at].aligns_right { None } else { cells().map(|cell| narrowest(cell)).max() };
        Self {
            whole: widest.max(display_width(title)),
            with_heading_wrapped: widest.max(narrowest(title)),
            with_text_wrapped: wrapped.unwrap_or(widest).max(narrowest(title)),
        }
    }
}

/// The least width at which `text` takes at most [`MOST_LINES`], with its words whole.
fn narrowest(text: &str) -> usize {
    let longest_word = words(text).map(|word| display_width(word.trim_end())).max().unwrap_or(0);
    let widths = Vec::from_iter(longest_word..=display_width(text));
    longest_word + widths.partition_point(|width| textwrap::wrap(text, at_spaces(*width)).len() > MOST_LINES)
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * widths.len().saturating_sub(1)
}

/// Narrows the columns from the right, no more than it must.
fn fit(needs: &[Needs], width: usize) -> Option<Vec<usize>> {
    let mut widths: Vec<usize> = needs.iter().map(|column| column.whole).collect();
    let stages: [fn(&Needs) -> usize; 2] = [|column| column.with_heading_wrapped, |column| column.with_text_wrapped];
    for least in stages {
        for (at, column) in needs.iter().enumerate().rev() {
            let excess = total(&widths).saturating_sub(width);
            widths[at] = widths[at].saturating_sub(excess).max(least(column));
        }
    }
    (total(&widths) <= width).then_some(widths)
}

/// The cells that have a width. Headings stand on the last line, and other cells on the first.
fn side_by_side(cells: &[String], widths: &[usize], table: &Table, are_headings: bool) -> Vec<String> {
    let wrapped = Vec::from_iter(cells.iter().zip(widths).map(|(cell, width)| textwrap::wrap(cell, at_spaces(*width))));
    let height = wrapped.iter().map(Vec::len).max().unwrap_or(0);
    let line = |line: usize| {
        let parts = wrapped.iter().zip(widths).zip(&table.columns).map(|((lines, width), column)| {
            let above = if are_headings { height - lines.len() } else { 0 };
            let text = line.checked_sub(above).and_then(|line| lines.get(line)).map_or("", |text| text);
            let padding = " ".repeat(width.saturating_sub(display_width(text)));
            if column.aligns_right { padding + text } else { format!("{text}{padding}") }
        });
        parts.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    (0..height).map(line).collect()
}

/// Short cells share a line.
fn beneath(cells: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for cell in cells {
        match lines.last_mut().filter(|line| display_width(line) + BENEATH.len() + display_width(&cell) <= width) {
            Some(line) => line.extend([BENEATH, &cell]),
            None => {
                let hanging = [BENEATH, GAP].concat();
                let options = at_spaces(width).initial_indent(BENEATH).subsequent_indent(&hanging);
                lines.extend(textwrap::wrap(&cell, options).into_iter().map(String::from));
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Cell, left, right};

    fn at_width(width: usize) -> String {
        let row = vec![Cell::text("LOAD_ATTR_SLOT"), Cell::count(1_234_567), Cell::text("richards 90%, go 10%")];
        let columns = vec![left("Instruction"), right("Dispatches saved"), left("Mostly in")];
        render(&Table { columns, rows: vec![row] }, width, true)
    }

    #[test]
    fn headings_wrap_and_then_text_and_then_columns_move_beneath() {
        let lines = |width| at_width(width).lines().filter(|line| !line.starts_with('-')).collect::<Vec<_>>().join("|");
        assert_eq!(
            lines(54),
            "Instruction     Dispatches saved  Mostly in|LOAD_ATTR_SLOT         1,234,567  richards 90%, go 10%"
        );
        assert_eq!(
            lines(48),
            "                Dispatches|Instruction          saved  Mostly in|LOAD_ATTR_SLOT   1,234,567  richards 90%, go 10%"
        );
        assert!(lines(41).ends_with("|LOAD_ATTR_SLOT   1,234,567  richards 90%,|                            go 10%"));
        assert!(lines(36).ends_with("|LOAD_ATTR_SLOT         1,234,567|    Mostly in: richards 90%, go 10%"));
    }

    #[test]
    fn at_any_width_every_line_fits_and_every_word_is_whole() {
        for width in 18..60 {
            let text = at_width(width);
            assert!(text.lines().all(|line| line.len() <= width), "{text}");
            assert!(
                ["LOAD_ATTR_SLOT", "1,234,567", "richards", "10%"].iter().all(|word| text.contains(word)),
                "{text}"
            );
        }
    }
}
