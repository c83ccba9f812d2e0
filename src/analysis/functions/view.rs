//! Functions as one screen, and as a phrase in other commands.

use super::{Breakdown, ChangedFunction, Difference, FunctionRow, Located, SourceTexts};
use crate::compare::contribution::fraction;
use crate::diagnostics::counted;
use crate::document::{Block, Cell, Column, Document, Row, left, right, section, table, text};

const SITES_OF_A_FUNCTION: usize = 5;
const SITES_ON_SCREEN: usize = 15;
const SOURCE_LETTERS: usize = 80;

impl Located {
    fn location(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// `Parser.parse (re/_parser.py:120)`.
    pub(super) fn phrase(&self) -> Cell {
        Cell::phrase([Cell::name(&self.function), Cell::text(" ("), Cell::name(&self.location()), Cell::text(")")])
    }
}

/// `Parser.parse (re/_parser.py:120) 61.0%, …`, or a blank.
pub fn leading(functions: &[FunctionRow]) -> Cell {
    let with_share = |row: &FunctionRow| Cell::phrase([row.at.phrase(), Cell::text(" "), Cell::share(row.share)]);
    Cell::first_few(functions.iter().map(with_share), functions.len())
}

/// `Parser.parse (re/_parser.py:120) +1,500, …`, or a blank.
pub fn leading_changes(functions: &[ChangedFunction]) -> Cell {
    let with_effect =
        |row: &ChangedFunction| Cell::phrase([row.at.phrase(), Cell::text(" "), Cell::difference(row.effect as f64)]);
    Cell::first_few(functions.iter().map(with_effect), functions.len())
}

impl Breakdown {
    /// Shows the first `shown` functions.
    pub fn document(&self, metric: &str, input: &str, shown: usize, sources: &mut SourceTexts) -> Document {
        let (total, functions) = (self.total as f64, &self.functions[..shown.min(self.functions.len())]);
        let amount = |count: f64| format!("{} ({})", Cell::rounded(count), Cell::share(fraction(count, total)));
        let mut summary = format!("The run counted {}", Cell::count(self.total));
        if self.total > 0 {
            let listed = functions.iter().map(|row| row.share).sum();
            let (all, unaccounted) = (counted(self.functions.len(), "function"), self.unaccounted as f64);
            if !functions.is_empty() {
                summary += &format!(" in {all}; those below have {}", Cell::share(listed));
            }
            summary += &format!(". Unaccounted for: {}", amount(unaccounted));
            if self.outside_functions > 0 {
                summary += &format!(
                    "; the watched launch spent {} on start-up and exit",
                    amount(self.outside_functions as f64)
                );
            }
        }
        let figures = functions.iter().map(|row| (&row.at, vec![Cell::count(row.value), Cell::share(row.share)]));
        let blocks = blocks(summary + ".", &self.caveats, &["Count", "Share"], figures.collect(), sources);
        Document { title: format!("{metric} by function in {input}"), blocks }
    }
}

impl Difference {
    /// Shows the first `shown` functions.
    pub fn document(&self, metric: &str, inputs: [&str; 2], shown: usize, sources: &mut SourceTexts) -> Document {
        let (base, head) = (self.base_total as f64, self.head_total as f64);
        let summary = format!(
            "The count went from {} to {}: {} ({}). It changed in {}. Unaccounted for: {}.",
            Cell::rounded(base),
            Cell::rounded(head),
            Cell::difference(head - base),
            Cell::change_between(base, head),
            counted(self.functions.len(), "function"),
            Cell::difference(self.unaccounted as f64),
        );
        let side = |count: Option<u128>| count.map_or(Cell::text("small"), Cell::count);
        let functions = self.functions.iter().take(shown);
        let figures =
            functions.map(|row| (&row.at, vec![side(row.base), side(row.head), Cell::difference(row.effect as f64)]));
        let blocks = blocks(summary, &self.caveats, &["Base", "Head", "Difference"], figures.collect(), sources);
        Document { title: format!("{metric} by function, from {} to {}", inputs[0], inputs[1]), blocks }
    }
}

fn blocks(
    summary: String,
    caveats: &[String],
    titles: &[&'static str],
    functions: Vec<(&Located, Row)>,
    sources: &mut SourceTexts,
) -> Vec<Block> {
    let mut blocks = vec![text(summary)];
    if !caveats.is_empty() {
        blocks.push(Block::List(caveats.iter().map(|caveat| Cell::text(&**caveat)).collect()));
    }
    let rows = Vec::from_iter(functions.iter().map(|(at, figures)| {
        let source = source_cell(sources, at, at.line);
        [&[Cell::name(&at.function), Cell::name(&at.location())], &figures[..], &[Cell::name(&at.benchmark), source]]
            .concat()
    }));
    let columns = [left("Function"), left("Defined at")].into_iter().chain(titles.iter().map(|title| right(*title)));
    blocks.push(with_optional_column("Source", columns.chain([left("Benchmark")]).collect(), rows));

    for (are_candidates, title, meaning) in [
        (false, "Sites", "These instructions kept this form to the end, and ran this often."),
        (true, "Candidate sites", "The count comes from some of these, but the interpreter does not tell from which."),
    ] {
        let functions = functions.iter().map(|(at, _)| *at).filter(|at| at.sites_are_candidates == are_candidates);
        let rows = site_rows(functions, sources);
        if !rows.is_empty() {
            let columns = vec![left("Site"), left("Instruction"), right("Executions")];
            blocks.push(section(
                title,
                "",
                vec![Block::Explanation(meaning), with_optional_column("Source", columns, rows)],
            ));
        }
    }
    blocks
}

fn site_rows<'a>(functions: impl Iterator<Item = &'a Located>, sources: &mut SourceTexts) -> Vec<Row> {
    let sites = functions.flat_map(|at| at.sites.iter().take(SITES_OF_A_FUNCTION).map(move |site| (at, site)));
    let mut hottest = 0;
    // Sites that hardly ran would only hide those that matter.
    let sites = sites.filter(|(_, site)| {
        hottest = site.executions.max(hottest);
        site.executions >= hottest / 1000
    });
    let rows = sites.take(SITES_ON_SCREEN).map(|(at, site)| {
        vec![
            Cell::name(&format!("{}:{}:{}", at.file, site.line, site.column)),
            Cell::text(site.instruction.clone()),
            Cell::count(site.executions),
            source_cell(sources, at, site.line),
        ]
    });
    rows.collect()
}

/// A table whose rows end in one more cell than it has columns, for [`leading`] functions.
pub fn table_with_functions(columns: impl Into<Vec<Column>>, rows: impl IntoIterator<Item = Row>) -> Block {
    with_optional_column("Top functions", columns.into(), rows.into_iter().collect())
}

/// Adds a column for each row's last cell, unless all of those are empty.
fn with_optional_column(title: &'static str, mut columns: Vec<Column>, rows: Vec<Row>) -> Block {
    if rows.iter().filter_map(|row| row.last()?.words()).any(|words| !words.is_empty()) {
        columns.push(left(title));
    }
    table(columns, rows)
}

fn source_cell(sources: &mut SourceTexts, at: &Located, line: u32) -> Cell {
    sources.line(at, line).filter(|line| !line.is_empty()).map_or(Cell::Blank, |line| {
        let start: String = line.chars().take(SOURCE_LETTERS).collect();
        Cell::name(&if start.len() < line.len() { start + "…" } else { start })
    })
}
