//! The result of a search, as a document.

use super::bisection::{Bisection, Followed, Trial};
use crate::diagnostics::counted;
use crate::document::{Block, Cell, Document, Row, left, right, section, table, text};
use crate::run::TOTAL;

/// A share within this of the whole is the whole: the commits around it move most counts a little.
const ALL_WITHIN: f64 = 0.05;
const MOST_ROWS: usize = 10;

impl Bisection {
    pub fn document(&self) -> Document {
        let candidates: Vec<&Trial> = self.candidates.iter().filter_map(|commit| self.step(commit)).collect();
        let (title, mut blocks) = match candidates[..] {
            [only] => (format!("The first bad commit is {}", only.name), vec![line(only)]),
            _ => (
                format!("The first bad commit is one of {}", candidates.len()),
                vec![
                    Block::Explanation("Commits that do not build, or cannot be judged, were skipped."),
                    table(
                        [left("Commit"), left("Subject"), left("Result")],
                        candidates.iter().map(|step| step_row(step)),
                    ),
                ],
            ),
        };
        blocks.push(self.shares());
        let changes = self.changes.screen();
        blocks.push(section(changes.title, "", changes.blocks));
        Document { title, blocks }
    }

    fn step(&self, commit: &str) -> Option<&Trial> {
        self.steps.iter().find(|step| step.commit == commit)
    }

    fn shares(&self) -> Block {
        let (subject, column) =
            if self.candidates.len() == 1 { ("it explains", "This commit") } else { ("they explain", "These commits") };
        let columns = [left("Benchmark"), left("Metric"), right("Good to bad"), right(column), right("Share")];
        let mut blocks = vec![table(columns, self.followed.iter().take(MOST_ROWS).map(share_row))];
        if let more @ 1.. = self.followed.len().saturating_sub(MOST_ROWS) {
            blocks.push(text(format!("{}; --format json lists them all.", counted(more, "more failure"))));
        }
        let name = |commit: &String| self.step(commit).map_or("", |step| &step.name);
        let (good, bad, last) = (name(&self.good), name(&self.bad), self.candidates.last().map_or("", name));
        let before = &self.changes.base.input;
        let some_came = |part: fn(&Followed) -> Option<f64>| {
            self.followed.iter().any(|one| part(one).is_some_and(|share| share.abs() > ALL_WITHIN))
        };
        let rest = [
            some_came(|one| Some((one.before? - one.good?) / (one.bad? - one.good?)))
                .then(|| format!(" Some came between {good} and {before}, too little to fail the gate.")),
            some_came(|one| Some((one.bad? - one.after?) / (one.bad? - one.good?)))
                .then(|| format!(" More changed between {last} and {bad}; bisect those two to find it.")),
        ];
        if rest.iter().any(Option::is_some) {
            blocks.push(text(format!(
                "The change came in several steps.{}",
                String::from_iter(rest.into_iter().flatten())
            )));
        }
        section(format!("How much of the change {subject}"), "", blocks)
    }
}

fn line(step: &Trial) -> Block {
    Block::Line(vec![Cell::phrase([Cell::text(format!("{} ", step.commit)), Cell::name(&step.subject)])])
}

fn step_row(step: &Trial) -> Row {
    vec![Cell::text(&*step.name), Cell::name(&step.subject), Cell::text(step.result.to_string())]
}

fn share_row(one: &Followed) -> Row {
    let change = |from: Option<f64>, to: Option<f64>| match from.zip(to) {
        Some((from, to)) if one.is_rate => Cell::points(Some(to - from)),
        Some((from, to)) => Cell::change_between(from, to),
        None => Cell::Blank,
    };
    vec![
        Cell::name(one.benchmark.as_deref().unwrap_or(TOTAL)),
        Cell::text(&*one.metric),
        change(one.good, one.bad),
        change(one.before, one.after),
        Cell::percent(one.explained),
    ]
}
