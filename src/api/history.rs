//! The lasting changes in a series of runs.

use std::path::Path;

use super::changes::{Gate, Verdict};
use super::reader::{Reader, paths};
use crate::diagnostics::{Diagnostic, Error};
use crate::ingest::{Detail, ReadOptions};
use crate::series::{self, Request, Selection, Series};

/// What `pystats series --check` finds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The lasting changes, those with most at stake first.
    pub events: Vec<Event>,
    /// Whether the newest run passes the gate.
    pub verdict: Option<Verdict>,
    /// What was wrong with the inputs or left out of them.
    pub diagnostics: Vec<Diagnostic>,
}

/// A metric of one benchmark moved to another level, and stayed there.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Such as `instructions` or `time`.
    pub metric: String,
    /// Or `total`.
    pub benchmark: String,
    /// The last commit at the old level, or the name of that input if it has no commit.
    pub previous_commit: String,
    /// The first at the new level.
    pub commit: String,
    /// The old level.
    pub before: f64,
    /// The new level.
    pub after: f64,
    /// False while too few runs have followed to show that it lasts.
    pub confirmed: bool,
    /// What the benchmark's time did, as a fraction, if it was timed on both sides.
    pub time_change: Option<f64>,
}

impl Reader {
    /// Reads a bench_runner tree, a folder of runs, or several runs in order, as `pystats series` does. With a `gate`,
    /// it also judges the newest run.
    ///
    /// ```
    /// use pystats::{Gate, Outcome, Reader};
    ///
    /// let (before, after) = ("testdata/dumps/3.14-jit", "testdata/dumps/3.14");
    /// let gate = Gate::new().allow("counting")?;
    /// let history = Reader::new().history([before, before, before, before, after], Some(&gate))?;
    /// for event in &history.events {
    ///     println!("{} of {}: {} to {} at {}", event.metric, event.benchmark, event.before, event.after, event.commit);
    /// }
    /// assert!(history.events.iter().any(|event| event.metric == "instructions" && event.benchmark == "nbody"));
    /// assert_eq!(history.verdict.unwrap().outcome, Outcome::Fail);
    /// # Ok::<(), pystats::Error>(())
    /// ```
    pub fn history(&self, inputs: impl IntoIterator<Item: AsRef<Path>>, gate: Option<&Gate>) -> Result<History, Error> {
        let selection = Selection { gate: gate.map(|gate| gate.0.clone()), ..Selection::default() };
        let request = Request { inputs: &paths(inputs)?, selection, ..Request::default() };
        let series = Series::load(&request, &ReadOptions { detail: Detail::Spreads, ..self.resolve()? })?;
        let event = |event| {
            let series::Event {
                metric, benchmark, previous_commit, commit, before, after, confirmed, time_change, ..
            } = event;
            Event { metric, benchmark, previous_commit, commit, before, after, confirmed, time_change }
        };
        Ok(History {
            events: series.events.into_iter().map(event).collect(),
            verdict: series.check.map(Verdict::of),
            diagnostics: series.diagnostics,
        })
    }
}
