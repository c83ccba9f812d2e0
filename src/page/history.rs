//! The page of a series.

use indexmap::IndexSet;
use serde::Serialize;

use super::history_lines::{Line, Lines, Metric};
use super::html::{Caveat, Page, Scope, Verdict};
use super::plain;
use crate::diagnostics::counted;
use crate::series::{self, Event, Series};

const MOVERS_NAMED: usize = 3;

#[derive(Serialize)]
struct Figures<'a> {
    history: History<'a>,
}

/// Steps, metrics, scopes and lines are referred to by their positions.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct History<'a> {
    steps: Vec<StepData<'a>>,
    baseline: usize,
    opens_on_values: bool,
    metrics: Vec<Metric<'a>>,
    lines: Vec<Line<'a>>,
    commits: Vec<Commit<'a>>,
    episodes: Vec<Episode<'a>>,
    unstable: Vec<Unstable>,
}

#[derive(Serialize)]
struct StepData<'a> {
    n: u64,
    label: String,
    commit: Option<&'a str>,
    date: Option<&'a str>,
    subject: Option<&'a str>,
}

#[derive(Serialize)]
struct Commit<'a> {
    /// As `git log` takes it.
    range: String,
    changes: Vec<LastingChange<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LastingChange<'a> {
    line: usize,
    step: usize,
    before: f64,
    after: f64,
    /// What the command ranks it by.
    size: f64,
    confirmed: bool,
    time_change: Option<f64>,
    counts_flat: Option<bool>,
    /// The command that finds its commit.
    #[serde(skip_serializing_if = "String::is_empty")]
    bisect: String,
    /// The name of each, its count before and its count after.
    movers: Vec<(&'a str, f64, f64)>,
}

#[derive(Serialize)]
struct Episode<'a> {
    #[serde(flatten)]
    start: LastingChange<'a>,
    /// The first step that is back.
    end: usize,
    /// Of the commits among which it began, and of those among which it ended.
    ranges: [String; 2],
}

#[derive(Serialize)]
struct Unstable {
    line: usize,
    jumps: usize,
    least: f64,
    greatest: f64,
}

pub fn history<'a>(series: &'a Series, absolute: bool) -> String {
    let lines = Lines::of(series);
    let positions: ahash::HashMap<u64, usize> = series.steps.iter().map(|step| step.n).zip(0..).collect();
    let change = |event: &'a Event| {
        let movers = event.movers.iter().take(MOVERS_NAMED);
        Some(LastingChange {
            line: lines.position(&event.metric, &event.benchmark)?,
            step: *positions.get(&event.n)?,
            before: event.before,
            after: event.after,
            size: event.size(),
            confirmed: event.confirmed,
            time_change: event.time_change,
            counts_flat: event.counts_flat,
            bisect: plain::command(&event.bisect),
            movers: movers.map(|mover| (&*mover.name, mover.before, mover.after)).collect(),
        })
    };
    let commit = |events: &'a [Event]| Commit {
        range: series.range(&events[0]),
        changes: events.iter().filter_map(change).collect(),
    };
    let commits = series.commits().map(commit).filter(|commit| !commit.changes.is_empty()).collect();
    let episodes = Vec::from_iter(series.episodes.iter().filter_map(|episode| {
        Some(Episode {
            start: change(&episode.start)?,
            end: *positions.get(&episode.ended_n)?,
            ranges: series.ranges(episode),
        })
    }));
    let unstable = series.unstable.iter().filter_map(|one| {
        let line = lines.position(&one.metric, &one.benchmark)?;
        Some(Unstable { line, jumps: one.jumps, least: one.least, greatest: one.greatest })
    });

    let document = series.document(absolute);
    let history = History {
        steps: series.steps.iter().map(step).collect(),
        baseline: positions.get(&series.baseline).copied().unwrap_or(0),
        opens_on_values: absolute,
        commits,
        episodes,
        unstable: unstable.collect(),
        metrics: lines.metrics.into_values().collect(),
        lines: lines.lines.into_values().collect(),
    };
    let page = Page {
        title: document.title.clone(),
        scopes: scopes(series, &lines.scopes),
        verdict: series.check.as_ref().map(Verdict::from),
        figures: Figures { history },
        caveats: series.caveats.iter().map(|one| Caveat::from(&one.caveat)).collect(),
        plain: plain::from_document(document),
    };
    page.render()
}

fn step(step: &series::Step) -> StepData<'_> {
    let (commit, subject) = (step.commit.as_deref(), step.subject.as_deref());
    StepData { n: step.n, label: step.label(), commit, date: step.day(), subject }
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
    names.map(|name| Scope { name, summary: summary.clone(), processes: Vec::new() }).collect()
}
