//! A series as a document and a chart.

use super::{Line, Point, Series, Step};
use crate::document::{Block, Cell, Column, Document, Lines, Notation, Row, left, right, section, table};

const JUMPS_SHOWN: usize = 10;
/// More lines than this cannot be told apart.
const LINES_DRAWN: usize = 10;

impl Series {
    pub fn document(&self, absolute: bool) -> Document {
        let baseline = self.steps.iter().find(|step| step.n == self.baseline).map(Step::label).unwrap_or_default();
        let values = if absolute { "Means".to_owned() } else { format!("Means relative to {baseline}") };
        let spread = "Spread is the largest standard deviation of a step's repeats, as a share of their mean.";
        let commits = self.steps.iter().map(|step| {
            vec![Cell::count(step.n.into()), Cell::text(step.commit_or_name()), subject(step.subject.as_deref())]
        });
        let blocks = vec![
            section(
                "Largest steps beyond the spread of the repeats",
                "",
                vec![self.jump_table(), Block::Lines(self.chart(absolute))],
            ),
            section(values, "", vec![self.value_table(absolute), Block::Explanation(spread)]),
            section("Commits", "", vec![self.with_subjects(vec![right("n"), left("Commit")], commits)]),
        ];
        Document { title: format!("A series of {}", crate::diagnostics::counted(self.steps.len(), "step")), blocks }
    }

    fn jump_table(&self) -> Block {
        if self.largest_steps.is_empty() {
            return Block::Explanation("None.");
        }
        let rows = self.largest_steps.iter().take(JUMPS_SHOWN).map(|jump| {
            let step = self.steps.iter().find(|step| step.n == jump.n);
            let change = jump.change.map_or_else(|| Cell::text("new"), |change| Cell::change(Some(change)));
            let spread = Cell::percent(Some(jump.spread / jump.before.abs()).filter(|spread| spread.is_finite()));
            let commit = Cell::text(step.map(Step::label).unwrap_or_default());
            vec![
                Cell::text(&*jump.metric),
                Cell::text(&*jump.variant),
                change,
                spread,
                Cell::count(jump.n.into()),
                commit,
                subject(jump.subject.as_deref()),
            ]
        });
        self.with_subjects(
            vec![
                left("Metric"),
                left("Variant"),
                right("Change"),
                right("Range of repeats"),
                right("n"),
                left("Commit"),
            ],
            rows,
        )
    }

    /// A table whose rows end in a subject, which is shown if any step has one.
    fn with_subjects(&self, mut columns: Vec<Column>, rows: impl Iterator<Item = Row>) -> Block {
        columns.extend(self.steps.iter().any(|step| step.subject.is_some()).then(|| left("Subject")));
        table(columns, rows)
    }

    fn value_table(&self, absolute: bool) -> Block {
        let steps = self.steps.iter().map(|step| right(step.label()));
        let columns: Vec<_> =
            [left("Metric"), left("Variant")].into_iter().chain(steps).chain([right("Spread")]).collect();
        let rows = self.series.iter().map(|line| {
            let values = line
                .points
                .iter()
                .map(|point| if absolute { significant(point.mean) } else { Cell::decimal(point.relative, 4) });
            let spreads = line
                .points
                .iter()
                .filter_map(|point| Some(point.stddev? / point.mean?.abs()))
                .filter(|spread| spread.is_finite());
            let names = [Cell::text(&*line.metric), Cell::text(&*line.variant)];
            names.into_iter().chain(values).chain([Cell::percent(spreads.reduce(f64::max))]).collect()
        });
        table(columns, rows)
    }

    /// If there are too many lines, those with the largest steps.
    pub fn chart(&self, absolute: bool) -> Lines {
        let value = |point: &Point| if absolute { point.mean } else { point.relative };
        let mut lines: Vec<&Line> =
            self.series.iter().filter(|line| line.points.iter().any(|point| value(point).is_some())).collect();
        let mut title = if absolute { "Mean by commit" } else { "Mean by commit, relative to the baseline" }.to_owned();
        if lines.len() > LINES_DRAWN {
            title += &format!(" (the {LINES_DRAWN} of {} lines with the largest steps)", lines.len());
            let rank = |line: &Line| {
                self.largest_steps
                    .iter()
                    .position(|jump| (&jump.metric, &jump.variant) == (&line.metric, &line.variant))
            };
            lines.sort_by_cached_key(|line| rank(line).unwrap_or(usize::MAX));
            lines.truncate(LINES_DRAWN);
        }
        let name = |line: &Line| {
            if line.variant.is_empty() { line.metric.clone() } else { format!("{} ({})", line.metric, line.variant) }
        };
        let x_label = |step: &Step| {
            format!("{} {}", step.label(), step.subject.as_deref().unwrap_or_default()).trim_end().to_owned()
        };
        Lines {
            title,
            y_label: if absolute { "mean" } else { "relative to baseline" },
            x_labels: self.steps.iter().map(x_label).collect(),
            lines: lines.into_iter().map(|line| (name(line), line.points.iter().map(value).collect())).collect(),
        }
    }
}

fn subject(subject: Option<&str>) -> Cell {
    subject.map_or(Cell::Blank, Cell::text)
}

/// Five significant digits, and never fewer than the whole part has.
fn significant(value: Option<f64>) -> Cell {
    value.map_or(Cell::Blank, |value| {
        let places = if value.fract() == 0.0 { 0.0 } else { (4.0 - value.abs().log10().floor()).clamp(0.0, 12.0) };
        Cell::Real(value, Notation { places: places as usize, ..Notation::GROUPED })
    })
}
