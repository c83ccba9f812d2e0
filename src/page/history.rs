//! The page of a series.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::html::{Caveat, Page, Scope};
use super::plain;
use super::table::Worse;
use crate::diagnostics::counted;
use crate::metrics;
use crate::series::{self, Series};

const MOVERS_NAMED: usize = 3;
const MEASUREMENT: &str = "The mean of each step's repeats, under the name that the measuring tool gives it.";

#[derive(Serialize)]
struct Figures<'a> {
    history: History<'a>,
}

/// Steps, metrics, scopes and lines are referred to by their positions.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct History<'a> {
    steps: Vec<Step<'a>>,
    baseline: usize,
    /// The total has only the benchmarks that every run has.
    total_name: String,
    opens_on_values: bool,
    metrics: Vec<Metric<'a>>,
    lines: Vec<Line>,
    commits: Vec<Commit<'a>>,
    unstable: Vec<Unstable>,
}

#[derive(Serialize)]
struct Step<'a> {
    n: u64,
    label: String,
    commit: Option<&'a str>,
    date: Option<&'a str>,
    subject: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metric<'a> {
    name: &'a str,
    about: Cow<'static, str>,
    is_rate: bool,
    worse: Option<Worse>,
}

#[derive(Serialize)]
struct Line {
    metric: usize,
    scope: usize,
    /// One for each step.
    values: Vec<Option<f64>>,
    /// The standard deviation of each step's repeats, if any step has some.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deviations: Vec<Option<f64>>,
    /// And their range.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranges: Vec<f64>,
}

#[derive(Serialize)]
struct Move {
    line: usize,
    step: usize,
    before: f64,
    after: f64,
}

#[derive(Serialize)]
struct Commit<'a> {
    /// As `git log` takes it.
    range: String,
    changes: Vec<LastingChange<'a>>,
}

#[derive(Serialize)]
struct LastingChange<'a> {
    #[serde(flatten)]
    moved: Move,
    /// Among all changes, from the largest.
    rank: usize,
    confirmed: bool,
    /// The name of each, its count before and its count after.
    movers: Vec<(&'a str, f64, f64)>,
}

#[derive(Serialize)]
struct Unstable {
    line: usize,
    jumps: usize,
    least: f64,
    greatest: f64,
}

/// Every line of a series, each once, by its metric and benchmark.
#[derive(Default)]
struct Lines<'a> {
    metrics: IndexMap<&'a str, Metric<'a>>,
    benchmarks: IndexSet<&'a str>,
    lines: IndexMap<(&'a str, &'a str), Line>,
}

impl<'a> Lines<'a> {
    /// The lines that the command prints, and then those of every benchmark.
    fn of(series: &'a Series) -> Self {
        // The total has no name, and comes first.
        let mut all = Self { benchmarks: [""].into(), ..Self::default() };
        for line in &series.series {
            let values = line.points.iter().map(|point| point.mean).collect();
            let added = all.add(&line.metric, &line.variant, line.is_rate, values);
            if line.points.iter().any(|point| point.stddev.is_some()) {
                added.deviations = line.points.iter().map(|point| point.stddev).collect();
                added.ranges = line.points.iter().map(|point| point.range).collect();
            }
        }
        for track in &series.tracks {
            if track.values.iter().all(Option::is_none) {
                continue;
            }
            all.add(&track.metric, &track.benchmark, track.is_rate, track.values.clone());
            if let Some(origin) = &track.origin {
                all.metrics[&*track.metric].about = origin.metric.meaning();
                all.metrics[&*track.metric].worse = origin.metric.worse().map(Worse::from);
            }
        }
        all
    }

    fn add(&mut self, name: &'a str, benchmark: &'a str, is_rate: bool, values: Vec<Option<f64>>) -> &mut Line {
        let entry = self.metrics.entry(name);
        let (metric, scope) = (entry.index(), self.benchmarks.insert_full(benchmark).0);
        entry.or_insert(Metric { name, about: MEASUREMENT.into(), is_rate, worse: None });
        self.lines.entry((name, benchmark)).or_insert(Line {
            metric,
            scope,
            values,
            deviations: Vec::new(),
            ranges: Vec::new(),
        })
    }

    fn position(&self, metric: &'a str, benchmark: &'a str) -> Option<usize> {
        self.lines.get_index_of(&(metric, benchmark))
    }
}

pub fn history(series: &Series, absolute: bool) -> String {
    let lines = Lines::of(series);
    let positions: ahash::HashMap<u64, usize> = series.steps.iter().map(|step| step.n).zip(0..).collect();
    let moved = |metric, benchmark, n, before, after| {
        Some(Move { line: lines.position(metric, benchmark)?, step: *positions.get(&n)?, before, after })
    };
    let mut groups: Vec<_> = series.commits().collect();
    groups.sort_by_key(|events| !events[0].confirmed);
    let mut commits = Vec::new();
    for events in groups {
        let changes = events.iter().filter_map(|event| {
            let movers = event.movers.iter().take(MOVERS_NAMED);
            Some(LastingChange {
                moved: moved(&event.metric, &event.benchmark, event.n, event.before, event.after)?,
                rank: 0,
                confirmed: event.confirmed,
                movers: movers.map(|mover| (&*mover.name, mover.before, mover.after)).collect(),
            })
        });
        commits.push(Commit { range: series.range(&events[0]), changes: changes.collect() });
    }
    let unstable = series.unstable.iter().filter_map(|one| {
        let line = lines.position(&one.metric, &one.benchmark)?;
        Some(Unstable { line, jumps: one.jumps, least: one.least, greatest: one.greatest })
    });

    let document = series.document(absolute);
    let history = History {
        steps: series.steps.iter().map(step).collect(),
        baseline: positions.get(&series.baseline).copied().unwrap_or(0),
        total_name: "Total".to_owned(),
        opens_on_values: absolute,
        commits,
        unstable: unstable.collect(),
        metrics: lines.metrics.into_values().collect(),
        lines: lines.lines.into_values().collect(),
    };
    let page = Page {
        title: document.title.clone(),
        scopes: scopes(series, &lines.benchmarks),
        verdict: None,
        figures: Figures { history },
        caveats: series.caveats.iter().map(|one| Caveat::from(&one.caveat)).collect(),
        plain: plain::from_document(document),
    };
    page.render()
}

fn step(step: &series::Step) -> Step<'_> {
    let (commit, subject) = (step.commit.as_deref(), step.subject.as_deref());
    Step { n: step.n, label: step.label(), commit, date: step.day(), subject }
}

fn scopes(series: &Series, benchmarks: &IndexSet<&str>) -> Vec<Scope> {
    let mut summary = counted(series.steps.len(), "step");
    let mut days = series.steps.iter().filter_map(series::Step::day);
    if let (Some(first), Some(last)) = (days.next(), days.next_back()) {
        summary += &format!(" from {first} to {last}");
    }
    if let Some(config) = &series.config {
        summary += &format!(", configuration {config}");
    }
    let names = [super::total_name(benchmarks.len() - 1)].into_iter();
    let names = names.chain(benchmarks.iter().skip(1).map(|name| (*name).to_owned()));
    let counts_uops =
        |track: &&series::Track| track.origin.as_ref().is_some_and(|origin| origin.metric == metrics::Metric::Uops);
    let idle =
        series.tracks.iter().filter(counts_uops).filter(|track| track.values.iter().flatten().all(|uops| *uops == 0.0));
    let idle: IndexSet<&str> = idle.map(|track| &*track.benchmark).collect();
    let scope = |name: String| Scope {
        ran_no_uops: idle.contains(&*name),
        name,
        summary: summary.clone(),
        processes: Vec::new(),
    };
    names.map(scope).collect()
}
