//! Metrics across commits, and their lasting changes.

mod bisect_commands;
mod check;
mod columns;
mod detect;
mod episodes;
mod events;
mod git;
mod jumps;
mod lines;
mod measure;
mod movers;
mod read;
mod repeats;
mod selection;
mod steps;
mod time;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;

use crate::diagnostics::{Diagnostic, Error, Result, Severity, first_few};
use crate::ingest::{ReadOptions, Steps};
use crate::source::input_name;
use crate::verdict::Verdict;
use columns::{Caveat, Columns};
pub use episodes::Episode;
pub use events::{Event, Unstable};
use jumps::Jump;
pub use lines::{Line, Point, Track};
use read::History;
pub use selection::Selection;
pub use steps::Step;

/// In percent, or in points for a rate.
pub const DEFAULT_MIN_CHANGE: f64 = 1.0;

#[derive(Default)]
pub struct Request<'a> {
    pub inputs: &'a [PathBuf],
    pub selection: Selection,
    /// A line of history in a bench_runner tree.
    pub config: Option<&'a str>,
    /// A step's number or commit.
    pub baseline: Option<&'a str>,
    pub commits: Option<&'a Path>,
    pub repo: Option<&'a Path>,
    /// In place of [`DEFAULT_MIN_CHANGE`].
    pub min_change: Option<f64>,
    /// The gate checks every run after this step, and not just the newest.
    pub since: Option<&'a str>,
}

impl Request<'_> {
    /// As a fraction.
    fn least_change(&self) -> f64 {
        self.min_change.unwrap_or(DEFAULT_MIN_CHANGE) / 100.0
    }
}

#[derive(Serialize)]
pub struct Series {
    /// The number of the step that values are relative to.
    pub baseline: u64,
    pub config: Option<String>,
    pub other_configs: Vec<String>,
    pub steps: Vec<Step>,
    pub events: Vec<Event>,
    pub episodes: Vec<Episode>,
    pub unstable: Vec<Unstable>,
    pub caveats: Vec<Caveat>,
    pub largest_steps: Vec<Jump>,
    pub series: Vec<Line>,
    pub check: Option<Verdict>,
    #[serde(skip)]
    pub tracks: Vec<Track>,
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
}

impl Series {
    pub fn load(request: &Request, options: &ReadOptions) -> Result<Self> {
        let options = &ReadOptions { allows_empty: true, spare_parsers: Some(Arc::default()), ..options.clone() };
        let found = Steps::find(request.inputs, request.config, options)?;
        let series = read::with_workers(&found.plan, options, |options| Self::of(&found, request, options));
        let mut series = series.map_err(|error| error.reworded(|text| found.in_users_terms(text)))?;
        series.diagnostics = found.reword(series.diagnostics);
        Ok(series)
    }

    fn of(found: &Steps, request: &Request, options: &ReadOptions) -> Result<Self> {
        let (first_input, selection) = (&input_name(&request.inputs[0]), &request.selection);
        let History { mut steps, mut measured, baseline, timed, mut diagnostics } =
            read::history(found, request, options)?;

        let mut columns = Columns::default();
        columns.add_repeats(&steps, &mut measured, selection, &timed);
        let variants = columns::line_up(&mut measured, baseline);
        for (variant, lined_up) in &variants {
            columns.add_runs(&steps, variant, lined_up, selection);
        }
        selection.check_variants(&columns.variants)?;
        selection.check_directions(columns.lines.iter().map(|line| &*line.metric))?;
        columns.sort();
        drop_unmeasured(&mut columns.lines, &columns.tracks, first_input, &mut diagnostics)?;
        columns.lines.iter_mut().for_each(|line| line.divide_by(baseline));

        let least_change = request.least_change();
        let (mut events, unstable) = events::find(&steps, &columns.tracks, least_change);
        for event in &mut events {
            event.weight = columns.tracks[event.track].origin.as_ref().and_then(|origin| {
                variants[&*origin.variant].weight(event.steps[0], &origin.metric, origin.benchmark.as_deref())
            });
        }
        events::sort(&mut events);
        movers::add(&mut events, &columns.tracks, &variants, options);
        let counted = time::Counted { steps: &steps, variants: &variants };
        diagnostics.extend(time::add_time_changes(&mut events, &columns.tracks, &counted, &mut measured, options)?);
        let episodes = episodes::split_off(&mut events, &steps);
        time::add_events(&mut events, &mut columns, &timed, &counted, least_change);
        events::sort(&mut events);
        let known =
            bisect_commands::Known { steps: &steps, tracks: &columns.tracks, variants: &variants, repo: request.repo };
        bisect_commands::add(&mut events, &known);
        columns.add_omissions(&mut steps, &measured);
        diagnostics.sort_by_key(Diagnostic::severity);
        let Columns { lines, tracks, caveats, .. } = columns;
        let mut series = Self {
            baseline: steps[baseline].n,
            config: found.plan.config.clone(),
            other_configs: found.plan.other_configs.clone(),
            largest_steps: jumps::largest(&steps, &lines),
            steps,
            events,
            episodes,
            unstable,
            caveats,
            series: lines,
            check: None,
            tracks,
            diagnostics,
        };
        let verdict =
            selection.gate.as_ref().map(|gate| check::verdict(&series, request, gate, &variants, &measured, options));
        series.check = verdict.transpose()?;
        Ok(series)
    }

    /// The events of each range of commits.
    pub fn commits(&self) -> impl Iterator<Item = &[Event]> {
        self.events.chunk_by(events::is_same_group)
    }

    /// `cc5cf14..c6fd7de`, as `git log` takes it.
    pub fn range(&self, event: &Event) -> String {
        event.steps.map(|at| self.steps[at].label()).join("..")
    }
}

/// Leaves out, with a note, the lines that have no value at any step. Fails if nothing has one.
fn drop_unmeasured(
    lines: &mut Vec<Line>,
    tracks: &[Track],
    input: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<()> {
    if lines.is_empty() {
        return Err(Error::new("no measurement has both a chosen metric and a chosen variant"));
    }
    let unmeasured: IndexSet<String> =
        lines.extract_if(.., |line| !line.is_measured()).map(|line| line.metric).collect();
    let names = first_few(&unmeasured, 5);
    let cause = format!("no step has a value for {names} (not counted, not supported, or a share of nothing)");
    if tracks.iter().all(|track| track.values.iter().all(Option::is_none)) && lines.is_empty() {
        let damage = diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Damage);
        return Err(damage.map_or_else(|| Error::in_file(input, cause), Error::new));
    }
    if !unmeasured.is_empty() {
        diagnostics.push(Diagnostic::new(Severity::Note, input, cause));
    }
    Ok(())
}
