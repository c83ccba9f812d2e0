//! Finds the first commit that fails the gate, and how much of the change it explains.

use std::collections::HashMap;

use serde::Serialize;

use super::measure::{Measurer, Request, failed_benchmarks};
use super::runs::{self, Names};
use super::search::{Mark, Search};
use super::{Revision, Role};
use crate::analysis::changes::Changes;
use crate::compare::Comparison;
use crate::diagnostics::{Error, Result, counted, first_few};
use crate::metrics;
use crate::run::Run;
use crate::verdict::{Failure, Gate, Outcome, Verdict};

#[derive(Serialize)]
pub struct Bisection {
    pub good: String,
    pub bad: String,
    /// Nothing if skipped commits leave several candidates.
    pub first_bad_commit: Option<String>,
    pub subject: Option<String>,
    /// Oldest first.
    pub candidates: Vec<String>,
    /// In the order in which they were tried, the two ends first.
    pub steps: Vec<Trial>,
    pub followed: Vec<Followed>,
    /// Across the candidates, in the benchmarks that were followed.
    pub changes: Changes,
}

#[derive(Serialize)]
pub struct Trial {
    pub commit: String,
    #[serde(skip)]
    pub name: String,
    pub subject: String,
    pub result: Mark,
    /// Why it is bad, or was skipped.
    pub cause: Option<String>,
}

/// A failure of the bad end.
#[derive(Serialize)]
pub struct Followed {
    pub benchmark: Option<String>,
    pub rule: String,
    pub metric: String,
    #[serde(skip)]
    pub is_rate: bool,
    /// The metric at the good end, just before and after the candidates, and at the bad end.
    pub good: Option<f64>,
    pub before: Option<f64>,
    pub after: Option<f64>,
    pub bad: Option<f64>,
    /// The candidates' share of the change between the ends.
    pub explained: Option<f64>,
}

pub fn bisect(measurer: &Measurer, gate: &Gate, good: &Revision, bad: &Revision) -> Result<Bisection> {
    let mut search = Search::start(measurer.repository, good, bad)?;
    let ends = measurer.pair(good, bad, Role::Search)?;
    let verdict = gate.check(&Comparison::new(&ends[0], &ends[1]))?;
    require_failure(&verdict, good, bad)?;
    let gate = gate.following(&verdict.failures);
    // A rule such as `calls > 1000000` is not about a change.
    if let Some(failure) = gate.check(&Comparison::new(&ends[0], &ends[0]))?.failures.first() {
        return Err(Error::new(format!("the good end, {}, fails too: {}", good.name, failure.message)));
    }
    for line in verdict.failure_lines(5) {
        measurer.observer.note(&format!("following {line}"));
    }
    let only = failed_benchmarks(&verdict.failures);
    let [good_run, bad_run] = ends.map(|run| narrowed(run, only.as_ref()));
    let mut trials = Trials {
        measurer,
        gate,
        only,
        good: good_run?,
        runs: HashMap::from([(bad.commit.clone(), bad_run?)]),
        steps: vec![Trial::new(good, Mark::Good, None), Trial::new(bad, Mark::Bad, cause_of(&verdict))],
    };
    trials.runs.insert(good.commit.clone(), trials.good.clone());

    while let Some(revision) = search.next()? {
        let left = search.candidates()?.len();
        let steps = counted(left.next_power_of_two().ilog2(), "step");
        measurer.observer.note(&format!("{left} candidates are left, for about {steps}"));
        search.mark(&revision, trials.judge(&revision)?)?;
    }

    let candidates = search.candidates()?;
    let last = measurer.repository.revision(candidates.last().unwrap_or(&bad.commit))?;
    let before = trials.last_good_before(candidates.first().unwrap_or(&bad.commit))?;
    let (after, is_alone) = (&trials.runs[&last.commit], candidates.len() == 1);
    let stages = [&trials.good, &before, after, &trials.runs[&bad.commit]];
    Ok(Bisection {
        good: good.commit.clone(),
        bad: bad.commit.clone(),
        first_bad_commit: is_alone.then(|| last.commit.clone()),
        subject: is_alone.then_some(last.subject),
        candidates,
        followed: verdict.failures.iter().map(|failure| Followed::new(failure, stages)).collect(),
        changes: Changes::new(&Comparison::new(&before, after), None),
        steps: trials.steps,
    })
}

fn require_failure(verdict: &Verdict, good: &Revision, bad: &Revision) -> Result<()> {
    let (good, bad) = (&good.name, &bad.name);
    match verdict.outcome {
        Outcome::Fail => Ok(()),
        Outcome::Pass => Err(Error::new(format!(
            "the bad end does not fail: {bad} passes the gate against {good}, so there is nothing to search for. {} \
             Name other benchmarks, or add a rule with --fail-on-each",
            verdict.covered.message
        ))),
        Outcome::CannotJudge => {
            let causes = first_few(verdict.unchecked.iter().map(|unchecked| &unchecked.message), 3);
            Err(Error::new(format!("cannot judge {bad} against {good}: {causes}")))
        }
    }
}

fn cause_of(verdict: &Verdict) -> Option<String> {
    let failure = verdict.failures.first().map(|failure| &failure.message);
    failure.or(verdict.unchecked.first().map(|unchecked| &unchecked.message)).map(ToString::to_string)
}

fn narrowed(run: Run, only: Option<&Names>) -> Result<Run> {
    match only {
        Some(names) if run.benchmarks.iter().any(|benchmark| names.contains(&benchmark.name)) => {
            runs::restricted(&run, names)
        }
        _ => Ok(run),
    }
}

/// The commits that have been tried.
struct Trials<'a> {
    measurer: &'a Measurer<'a>,
    gate: Gate,
    only: Option<Names>,
    good: Run,
    /// By commit.
    runs: HashMap<String, Run>,
    steps: Vec<Trial>,
}

impl Trials<'_> {
    /// Always against the good end, so that a change that comes in small steps is found where it passes the limit.
    fn judge(&mut self, revision: &Revision) -> Result<Mark> {
        let request = Request { revision, role: Role::Search, only: self.only.as_ref(), witness: Some(&self.good) };
        let (mark, cause) = match self.measurer.measure(request)? {
            Err(setback) => (Mark::Skipped, Some(setback.cause)),
            Ok(run) => {
                let verdict = self.gate.check(&Comparison::new(&self.good, &run));
                self.runs.insert(revision.commit.clone(), run);
                match verdict {
                    Ok(verdict) if verdict.outcome == Outcome::Pass => (Mark::Good, None),
                    Ok(verdict) if verdict.outcome == Outcome::Fail => (Mark::Bad, cause_of(&verdict)),
                    Ok(verdict) => (Mark::Skipped, cause_of(&verdict)),
                    Err(error) => (Mark::Skipped, Some(error.to_string())),
                }
            }
        };
        let why = cause.as_ref().map_or(String::new(), |cause| format!(": {cause}"));
        self.measurer.observer.note(&format!("{} is {mark}{why}", revision.name));
        self.steps.push(Trial::new(revision, mark, cause));
        Ok(mark)
    }

    /// The run of a commit's parent, or the good end's if the parent cannot be judged.
    fn last_good_before(&mut self, commit: &str) -> Result<Run> {
        let repository = self.measurer.repository;
        let Some(parent) = repository.find(&format!("{commit}^")) else { return Ok(self.good.clone()) };
        // Git needs no trial of an ancestor of a good commit, such as the one that a merged branch began at.
        let mark = match self.steps.iter().find(|step| step.commit == parent) {
            Some(step) => step.result,
            None => self.judge(&repository.revision(&parent)?)?,
        };
        Ok(self.runs.get(&parent).filter(|_| mark != Mark::Skipped).unwrap_or(&self.good).clone())
    }
}

impl Trial {
    fn new(revision: &Revision, result: Mark, cause: Option<String>) -> Self {
        let Revision { commit, name, subject, .. } = revision.clone();
        Self { commit, name, subject, result, cause }
    }
}

impl Followed {
    fn new(failure: &Failure, stages: [&Run; 4]) -> Self {
        let metric = metrics::select(&failure.metric, &stages).ok().and_then(|metrics| metrics.into_iter().next());
        let [good, before, after, bad] = stages.map(|run| -> Option<f64> {
            let named = |name: &String| run.benchmarks.iter().find(|benchmark| benchmark.name == *name);
            metric.as_ref()?.value(failure.benchmark.as_ref().map_or(Some(run), named)?).as_f64()
        });
        let explained =
            || -> Option<f64> { Some((after? - before?) / (bad? - good?)).filter(|share| share.is_finite()) };
        Self {
            benchmark: failure.benchmark.clone(),
            rule: failure.rule.clone(),
            metric: failure.metric.clone(),
            is_rate: metric.as_ref().is_some_and(metrics::Metric::is_rate),
            good,
            before,
            after,
            bad,
            explained: explained(),
        }
    }
}
