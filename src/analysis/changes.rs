//! What changed between two runs, on one screen.

use serde::Serialize;

use super::functions::{Behind, name_functions};
use super::times::TimeChanges;
use crate::compare::contribution::leading;
use crate::compare::{Caveat, Comparison, Group, Headline, Mover, shortest_ends};
use crate::document::{Block, Cell, Column, Document, Row, SHOWS_AS_NONZERO, left, right, section, table};
use crate::metrics::Metric;
use crate::run::{Run, is_default};
use crate::verdict::Verdict;

/// Fits a pull request comment, and a tall terminal.
const SCREEN_LINES: usize = 80;
const MOST_ROWS_ON_SCREEN: usize = 6;
const FAILURES_ON_SCREEN: usize = 6;
const FUNCTION_ROWS: usize = 9;
/// The families whose hit rates are followed to functions.
const FAMILIES_FOLLOWED: usize = 3;
const ROWS_ON_PAGE: usize = 15;

/// The lines of markdown that a heading takes, and that a table takes beside its rows.
const HEADING_LINES: usize = 2;
const TABLE_LINES: usize = 3;

#[derive(Serialize)]
pub struct Side {
    pub input: String,
    pub python: String,
    pub processes: Option<u128>,
    #[serde(skip_serializing_if = "is_default")]
    pub skipped_dumps: u64,
}

#[derive(Serialize)]
pub struct Changes {
    pub base: Side,
    pub head: Side,
    pub caveats: Vec<Caveat>,
    /// The benchmarks that both sides have.
    pub benchmarks: Vec<String>,
    pub headline: Vec<Headline>,
    pub movers: Vec<Mover>,
    /// Empty unless both runs were collected with functions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Behind>,
    #[serde(flatten)]
    pub times: TimeChanges,
    pub check: Option<Verdict>,
}

impl Changes {
    pub fn new(comparison: &Comparison, mut check: Option<Verdict>) -> Self {
        let names = shortest_ends(&[&comparison.base.name, &comparison.head.name]);
        let side = |run: &Run, name: &str| Side {
            input: name.to_owned(),
            python: run.version().to_string(),
            processes: run.processes(),
            skipped_dumps: run.facts.skipped_dumps,
        };
        let benchmarks = if comparison.has_benchmarks() { comparison.pairs() } else { &[] };
        let (headline, movers) = (comparison.headline(), comparison.movers());
        for failure in check.iter_mut().flat_map(|verdict| &mut verdict.failures) {
            name_functions(failure, comparison);
        }
        Self {
            base: side(comparison.base, &names[0]),
            head: side(comparison.head, &names[1]),
            caveats: comparison.caveats(),
            benchmarks: benchmarks.iter().map(|pair| pair.name.to_owned()).collect(),
            times: TimeChanges::default(),
            functions: Behind::each(comparison, moved_metrics(&headline, &movers)),
            headline,
            movers,
            check,
        }
    }

    /// At most [`SCREEN_LINES`] lines of markdown.
    pub fn screen(&self) -> Document {
        let list = |items: usize| if items == 0 { 0 } else { HEADING_LINES + items + 1 };
        let verdict = self.check.as_ref().map_or(0, |check| check.lines(FAILURES_ON_SCREEN).len());
        let headline = HEADING_LINES + TABLE_LINES + self.headline_rows().len();
        let function_rows =
            self.functions.iter().map(|behind| behind.functions.len()).sum::<usize>().min(FUNCTION_ROWS);
        let functions = if function_rows == 0 { 0 } else { HEADING_LINES + TABLE_LINES + function_rows };
        let times = self.times.lines(MOST_ROWS_ON_SCREEN);
        let above_movers =
            HEADING_LINES + list(self.caveats.len()) + list(verdict) + headline + times + functions + HEADING_LINES;
        let mut groups = self.groups(MOST_ROWS_ON_SCREEN);
        let lines = |groups: &[Vec<&Mover>]| -> usize {
            groups.iter().map(|movers| HEADING_LINES + TABLE_LINES + movers.len()).sum()
        };
        // Shortens the last of the longest tables, until it is gone if it must.
        while above_movers + lines(&groups) > SCREEN_LINES
            && let Some(longest) = groups.iter_mut().max_by_key(|movers| movers.len())
        {
            longest.pop();
            groups.retain(|movers| !movers.is_empty());
        }
        self.document(&groups, FAILURES_ON_SCREEN)
    }

    pub fn page(&self) -> Document {
        self.document(&self.groups(ROWS_ON_PAGE), usize::MAX)
    }

    /// The first `rows` movers of each group that has any to show.
    fn groups(&self, rows: usize) -> Vec<Vec<&Mover>> {
        let shown: Vec<&Mover> = self.movers.iter().filter(|mover| mover.is_worth_a_row()).collect();
        let groups = shown.chunk_by(|one, other| one.group == other.group);
        groups.map(|movers| movers[..rows.min(movers.len())].to_vec()).collect()
    }

    fn document(&self, groups: &[Vec<&Mover>], failures: usize) -> Document {
        let mut blocks = Vec::from_iter(self.check.as_ref().map(|check| check.section(failures)));
        if !self.caveats.is_empty() {
            let caveats = self.caveats.iter().map(|caveat| caveat.message.clone()).collect();
            blocks.push(section("Caveats", "", vec![Block::List(caveats)]));
        }
        blocks.push(section("Headline", "", vec![self.headline_table()]));
        blocks.extend(self.times.section(MOST_ROWS_ON_SCREEN));
        blocks.extend(Behind::section(&self.functions, FUNCTION_ROWS));
        let mut movers: Vec<Block> = groups.iter().map(|movers| self.mover_section(movers)).collect();
        if movers.is_empty() {
            movers.push(Block::Explanation("Nothing moved noticeably beyond the spread between processes."));
        }
        blocks.push(section("Largest movers", "", movers));
        Document { title: format!("Changes from {} to {}", self.base.input, self.head.input), blocks }
    }

    fn headline_rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for one in &self.headline {
            let (base, head) = (one.base.unwrap_or(0.0), one.head.unwrap_or(0.0));
            // A count that one version lacks is neither new nor gone.
            if base == 0.0 && head == 0.0 || !one.is_rate && one.base.zip(one.head).is_none() {
                continue;
            }
            let mut row = vec![Cell::text(&*one.metric)];
            row.extend(if one.is_rate { rate_cells(one.base, one.head) } else { count_cells(base, head) });
            row.push(Cell::change(one.geometric_mean));
            row.push(if has_moved(one) { leading(&one.benchmarks) } else { Cell::Blank });
            rows.push(row);
        }
        rows
    }

    fn headline_table(&self) -> Block {
        let mut columns = vec![left("Metric"), right("Base"), right("Head"), right("Change")];
        if !self.benchmarks.is_empty() {
            columns.extend([right("Geometric mean"), left("Share of the change")]);
        }
        table(columns, self.headline_rows())
    }

    /// For movers of one group, at least one.
    fn mover_section(&self, movers: &[&Mover]) -> Block {
        let group = movers[0].group;
        section(group.title(), "", vec![table(self.mover_columns(group), movers.iter().map(|mover| mover_row(mover)))])
    }

    fn mover_columns(&self, group: Group) -> Vec<Column> {
        let subject = match group {
            Group::Family | Group::HitRate => "Family",
            Group::Instruction => "Instruction",
            Group::FailureKind => "Failure kind",
            Group::Uop => "Uop",
            Group::Allocation | Group::Counter => "Counter",
        };
        let mut columns =
            vec![left(subject), right("Base"), right("Head"), right("Change"), right(group.effect_heading())];
        if group == Group::Instruction {
            columns.push(left("Shifted"));
        }
        if self.benchmarks.is_empty() {
            return columns;
        }
        if group == Group::HitRate {
            columns.extend([right("From rate"), right("From mix"), left("Share of the change of rate")]);
        } else {
            columns.push(left("Share of the change"));
        }
        columns
    }
}

fn has_moved(headline: &Headline) -> bool {
    headline.change.is_none_or(|change| change.abs() >= SHOWS_AS_NONZERO)
}

/// The headline counts that moved, and the hit rates that moved most.
fn moved_metrics(headline: &[Headline], movers: &[Mover]) -> Vec<Metric> {
    let moved = |metric: &Metric| headline.iter().any(|one| one.metric == metric.to_string() && has_moved(one));
    let counts = [Metric::Instructions, Metric::Allocations, Metric::Calls, Metric::GcVisits].into_iter().filter(moved);
    let rates = movers.iter().filter(|mover| mover.group == Group::HitRate && mover.is_worth_a_row());
    counts.chain(rates.take(FAMILIES_FOLLOWED).map(|mover| Metric::HitRate(mover.name.clone()))).collect()
}

fn mover_row(mover: &Mover) -> Row {
    let mut row = vec![Cell::text(&*mover.name)];
    if mover.group == Group::HitRate {
        row.extend(rate_cells(Some(mover.base), Some(mover.head)));
    } else {
        row.extend(count_cells(mover.base, mover.head));
    }
    row.push(Cell::difference(mover.effect));
    if mover.group == Group::Instruction {
        let direction = if mover.effect > 0.0 { "from" } else { "to" };
        row.push(mover.counterpart.as_ref().map_or(Cell::Blank, |other| Cell::text(format!("{direction} {other}"))));
    }
    if let Some(split) = mover.split {
        row.extend([Cell::points(Some(split.rate_change)), Cell::points(Some(split.mix_change))]);
    }
    let is_all_mix = mover.split.is_some_and(|split| split.rate_change.abs() < SHOWS_AS_NONZERO);
    row.push(if is_all_mix { Cell::Blank } else { leading(&mover.benchmarks) });
    row
}

fn count_cells(base: f64, head: f64) -> [Cell; 3] {
    [Cell::rounded(base), Cell::rounded(head), Cell::change_between(base, head)]
}

fn rate_cells(base: Option<f64>, head: Option<f64>) -> [Cell; 3] {
    [Cell::percent(base), Cell::percent(head), Cell::points(head.zip(base).map(|(head, base)| head - base))]
}
