//! Reads the steps of a series, and puts them in order.

use rayon::prelude::*;

use super::measure::{self, Measured};
use super::steps::{self, Step};
use super::time::{self, TimedLines};
use super::{Request, git};
use crate::diagnostics::{Diagnostic, Error, Result, Severity, first_few};
use crate::ingest::{ReadOptions, Steps};
use crate::layout::steps::{Plan, PlannedStep, same_commit};
use crate::measurements::pyperf;
use crate::source::{input_name, peek};

const NOTHING_FOUND: &str = "no pystats dumps found, and no saved runs or measurements with any counts";
/// Each thread that reads runs takes several megabytes, and keeps them.
const RUNS_AT_ONCE: usize = 8;

/// What was read, in order.
pub struct History<'a> {
    pub steps: Vec<Step>,
    /// One for each step.
    pub measured: Vec<Measured<'a>>,
    /// The position of the step that values are relative to.
    pub baseline: usize,
    pub timed: TimedLines,
    pub diagnostics: Vec<Diagnostic>,
}

/// A few steps are read in turn, each by all threads. Of many, each is read by one thread.
pub fn with_workers<T: Send>(
    plan: &Plan,
    options: &ReadOptions,
    work: impl FnOnce(&ReadOptions) -> Result<T> + Send,
) -> Result<T> {
    let threads = rayon::current_num_threads().min(RUNS_AT_ONCE);
    if plan.places.len() < threads {
        return work(options);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::new(format!("cannot start {threads} workers: {error}")))?;
    pool.install(|| work(&ReadOptions { jobs: Some(1), ..options.clone() }))
}

pub fn history<'a>(found: &'a Steps, request: &Request, options: &ReadOptions) -> Result<History<'a>> {
    let (plan, selection, first_input) = (&found.plan, &request.selection, &input_name(&request.inputs[0]));
    let measure = |place: &'a PlannedStep| measure::measure(place, selection, options);
    let read: Vec<Result<_>> = if options.jobs == Some(1) {
        plan.places.par_iter().with_max_len(1).map(measure).collect()
    } else {
        plan.places.iter().map(measure).collect()
    };
    let mut read = read.into_iter().collect::<Result<Vec<(Step, Measured)>>>()?;
    selection.benchmarks.check()?;
    read.iter_mut().for_each(|(step, _)| step.input = found.in_users_terms(&step.input));
    steps::name_after_inputs(&mut read);
    if plan.is_dated && plan.config.is_none() {
        join_timings_to_counts(&mut read);
    }
    if !measure::wants_timings(selection) {
        read.retain(|(step, _)| !step.has_only_timings);
        if read.is_empty() {
            let cause = format!("holds only pyperf's results, whose metrics are {}", pyperf::METRICS.join(", "));
            return Err(Error::in_file(first_input, cause));
        }
    }
    let mut diagnostics = plan.diagnostics.clone();
    diagnostics.extend(put_in_order(&mut read, plan, request)?);
    let (mut steps, mut measured): (Vec<Step>, Vec<Measured>) = read.into_iter().unzip();
    diagnostics.extend(measured.iter_mut().flat_map(|step| std::mem::take(&mut step.diagnostics)));
    let timed = time::add_repeats(&mut measured, selection);

    // Counts are divided by the first that there are, however many nights were only timed before that.
    let first_timed = || measured.iter().position(|step| step.timings.matches.is_some());
    let Some(first) = measured.iter().position(|step| !step.is_gap()).or_else(first_timed) else {
        let error = Error::in_file(first_input, NOTHING_FOUND);
        return Err(if measured.iter().any(|step| step.is_damaged) { error.damaged(diagnostics) } else { error });
    };
    let matches = measured.iter().flat_map(|step| step.matches.iter().chain(&step.timings.matches));
    selection.check_metrics(&Vec::from_iter(matches))?;
    let baseline = request.baseline.map_or(Ok(first), |wanted| steps::find_step("--baseline", wanted, &steps))?;
    if let Some(repo) = request.repo {
        let subjects = git::subjects(repo, &steps.iter().map(|step| step.commit.as_deref()).collect::<Vec<_>>())?;
        steps.iter_mut().zip(subjects).for_each(|(step, subject)| step.subject = subject);
    }
    for (metric, note) in &measured[first].doubts {
        if measured.iter().all(|step| step.runs.is_empty() || step.doubts.iter().any(|theirs| theirs.0 == *metric)) {
            diagnostics.push(Diagnostic::new(Severity::Note, first_input, note));
        }
    }
    Ok(History { steps, measured, baseline, timed, diagnostics })
}

/// In a folder of files, the timings of a commit, or else of a day, go with its counts if it has just one run.
fn join_timings_to_counts(read: &mut Vec<(Step, Measured)>) {
    for at in (0..read.len()).rev() {
        let timed = &read[at].0;
        let is_same = |counted: &Step| match (&counted.commit, &timed.commit) {
            (Some(one), Some(other)) => same_commit(one, other),
            _ => timed.day().is_some() && counted.day() == timed.day(),
        };
        let mut runs = (0..read.len()).filter(|&other| !read[other].0.has_only_timings && is_same(&read[other].0));
        if timed.has_only_timings
            && let (Some(run), None) = (runs.next(), runs.next())
        {
            let (_, timings) = read.remove(at);
            read[run - usize::from(run > at)].1.absorb_timings(timings);
        }
    }
}

/// Returns a note or a warning if some steps' places are in doubt.
fn put_in_order(read: &mut [(Step, Measured)], plan: &Plan, request: &Request) -> Result<Option<Diagnostic>> {
    let undated = if plan.is_dated { steps::sort_by_date(read) } else { Vec::new() };
    let say =
        |severity, file: &std::path::Path, message| Ok(Some(Diagnostic::new(severity, input_name(file), message)));
    if let Some(path) = request.commits {
        let list = peek::read_text(path)?;
        let unlisted = steps::follow_list(read, &steps::listed_commits(&list, path)?);
        return match unlisted.is_empty() {
            false => say(
                Severity::Warning,
                path,
                format!("these steps are not listed, and go last: {}", first_few(unlisted, 5)),
            ),
            true if steps::run_backwards(read) => say(
                Severity::Warning,
                path,
                "by their dates these commits are newest first; `git log --reverse` lists the oldest first".into(),
            ),
            true => Ok(None),
        };
    }
    if undated.len() == read.len() {
        let were_all_timed = read.iter().all(|(_, measured)| measured.timings.measured_at.is_some());
        if were_all_timed {
            read.sort_by(|one, other| one.1.timings.measured_at.cmp(&other.1.timings.measured_at));
            (0..).zip(read).for_each(|(n, (step, _))| step.n = n);
        }
        let order = if were_all_timed { "when they were measured" } else { "name" };
        let note = format!("no step has a date, so they are ordered by {order}; --commits can order them");
        return say(Severity::Note, &request.inputs[0], note);
    }
    if undated.is_empty() {
        return Ok(None);
    }
    let warning = "these steps have no date, so they go first, by name; --commits can order them";
    say(Severity::Warning, &request.inputs[0], format!("{warning}: {}", first_few(&undated, 5)))
}
