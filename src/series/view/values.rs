//! The tables of steps and their values.

use super::{View, exact, filled_columns};
use crate::document::{Block, Cell, Column, SHOWS_AS_NONZERO, left, right, section, table, text};
use crate::series::events::change_cell;
use crate::series::{Jump, Line, Point, Step};

const JUMPS_SHOWN: usize = 10;
const TIMES_SHOWN: usize = 10;
/// Between two columns in a terminal.
const GAP: usize = 2;

impl View<'_> {
    pub(super) fn largest_steps(self) -> Block {
        let is_visible = |jump: &&Jump| {
            let change = if jump.is_rate { Some(jump.after - jump.before) } else { jump.change };
            change.is_none_or(|change| change.abs() >= SHOWS_AS_NONZERO)
        };
        let jumps: Vec<&Jump> = self.series.largest_steps.iter().filter(is_visible).take(JUMPS_SHOWN).collect();
        let rows = jumps.iter().map(|jump| {
            let step = self.series.steps.iter().find(|step| step.n == jump.n);
            let spread = Some(jump.spread / jump.before.abs()).filter(|spread| jump.has_repeats && spread.is_finite());
            vec![
                Cell::text(&*jump.metric),
                variant(&jump.variant),
                change_cell(jump.before, jump.after, jump.is_rate),
                exact(jump.before, jump.is_rate),
                exact(jump.after, jump.is_rate),
                Cell::percent(spread),
                Cell::count(jump.n.into()),
                Cell::text(step.map(Step::label).unwrap_or_default()),
                // A terminal has room for it only in the table of commits.
                optional(jump.subject.as_deref().filter(|_| self.width.is_none())),
            ]
        });
        let names = [left("Metric"), left("Variant")];
        let figures = ["Change", "Before", "After", "Range", "n"].map(right);
        let columns = names.into_iter().chain(figures).chain([left("Commit"), left("Subject")]).collect();
        let jumps =
            if jumps.is_empty() { Block::Explanation("None.") } else { filled_columns(columns, rows.collect()) };
        section("Largest steps beyond the spread of the repeats", "", vec![jumps])
    }

    /// The values of each line, and the commits of the steps that they are shown for.
    pub(super) fn values(self) -> [Block; 2] {
        let steps = &self.series.steps;
        let baseline = steps.iter().position(|step| step.n == self.series.baseline).unwrap_or(0);
        let shown = self.steps_that_fit(baseline);
        let lines = self.lines();
        let rows = lines.iter().map(|line| {
            let values = shown.iter().map(|&at| self.value(line, at));
            let spread = Cell::percent(line.points.iter().filter_map(Point::spread).reduce(f64::max));
            [Cell::text(&*line.metric), variant(&line.variant)].into_iter().chain(values).chain([spread]).collect()
        });
        let labels = shown.iter().map(|&at| right(steps[at].label()));
        let columns = [left("Metric"), left("Variant")].into_iter().chain(labels).chain([right("Spread")]);
        let has_spread = lines.iter().flat_map(|line| &line.points).any(|point| point.spread().is_some());
        let columns: Vec<Column> = columns.take(2 + shown.len() + usize::from(has_spread)).collect();

        let mut blocks = vec![table(columns, rows)];
        if has_spread {
            blocks.push(Block::Explanation(
                "Spread is the largest standard deviation of a step's repeats, as a share of their mean.",
            ));
        }
        if !self.absolute && lines.iter().copied().any(lacks_ratios) {
            blocks
                .push(Block::Explanation("A value after `=` is the mean itself, as the baseline is zero or missing."));
        }
        if lines.len() < self.series.series.len() {
            blocks.push(Block::Explanation("`--metric time` shows the time of each benchmark."));
        }
        if shown.len() < steps.len() {
            blocks.push(text(format!(
                "{} of {} steps are shown; the other formats have all.",
                shown.len(),
                steps.len()
            )));
        }
        let title =
            if self.absolute { "Means".to_owned() } else { format!("Means relative to {}", steps[baseline].label()) };
        [section(title, "", blocks), section("Commits", "", vec![self.commit_table(&shown)])]
    }

    /// On a screen, the times of a whole suite would crowd out the other lines.
    fn lines(&self) -> Vec<&Line> {
        let (times, others): (Vec<&Line>, Vec<&Line>) = self.series.series.iter().partition(|line| line.is_timing());
        let crowds = self.width.is_some() && !others.is_empty() && times.len() > TIMES_SHOWN;
        if crowds { others } else { [others, times].concat() }
    }

    fn value(self, line: &Line, at: usize) -> Cell {
        let point = &line.points[at];
        match point.mean {
            None => Cell::Blank,
            Some(mean) if self.absolute => exact(mean, line.is_rate),
            Some(mean) if point.relative.is_none() => Cell::text(format!("={}", exact(mean, line.is_rate))),
            Some(_) => Cell::decimal(point.relative, 4),
        }
    }

    /// The positions of the baseline and the newest step, and of as many steps before that as there is room for.
    fn steps_that_fit(self, baseline: usize) -> Vec<usize> {
        let (steps, lines) = (&self.series.steps, self.lines());
        let Some(width) = self.width else { return (0..steps.len()).collect() };
        let column = |title: &str, cell: &dyn Fn(&Line) -> String| {
            GAP + lines.iter().map(|line| cell(line).chars().count()).fold(title.chars().count(), usize::max)
        };
        let step_column = |at: usize| column(&steps[at].label(), &|line| self.value(line, at).to_string());

        let names = column("Metric", &|line| line.metric.clone()) + column("Variant", &|line| line.variant.clone());
        let mut used = names + "Spread".len() + step_column(baseline);
        let mut shown = vec![baseline];
        for at in (0..steps.len()).rev().filter(|&at| at != baseline) {
            used += step_column(at);
            if used > width && shown.len() > 1 {
                break;
            }
            shown.push(at);
        }
        shown.sort_unstable();
        shown
    }

    fn commit_table(self, shown: &[usize]) -> Block {
        let rows = shown.iter().map(|&at| {
            let step = &self.series.steps[at];
            let (day, subject) = (optional(step.day()), optional(step.subject.as_deref()));
            vec![Cell::count(step.n.into()), Cell::text(step.commit_or_name()), day, subject]
        });
        filled_columns(vec![right("n"), left("Commit"), left("Date"), left("Subject")], rows.collect())
    }
}

fn lacks_ratios(line: &Line) -> bool {
    line.points.iter().any(|point| point.mean.is_some() && point.relative.is_none())
}

fn optional(words: Option<&str>) -> Cell {
    words.map_or(Cell::Blank, Cell::text)
}

fn variant(name: &str) -> Cell {
    if name.is_empty() { Cell::Blank } else { Cell::name(name) }
}
