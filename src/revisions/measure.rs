//! The counts of a revision: from the cache where that has them, and else from a build.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::build::Builder;
use super::cache::{Cache, Lock};
use super::recipe::Recipe;
use super::repository::Repository;
use super::runs::{self, Names, Runs};
use super::{Attempt, Revision, Role, Setback};
use crate::collect::{self, Observer, Plan, Watch, interrupt};
use crate::diagnostics::{Error, Result, Severity, first_few};
use crate::run::Run;
use crate::verdict::Failure;

/// Watching a benchmark takes several times as long as counting it, and a screen shows only so many failures.
const MOST_WATCHED: usize = 6;

/// By benchmark.
type Cached = BTreeMap<String, Run>;

pub struct Measurer<'a> {
    pub repository: &'a Repository,
    pub cache: &'a Cache,
    pub recipe: Recipe,
    /// Its interpreter is replaced by each build's, and dumps are kept in a folder for each revision.
    pub plan: Plan,
    pub observer: &'a dyn Observer,
}

/// What to count.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub revision: &'a Revision,
    pub role: Role,
    /// These of the plan's benchmarks, or else all.
    pub only: Option<&'a Names>,
    /// A run of another revision, made just now.
    pub witness: Option<&'a Run>,
}

impl<'a> Request<'a> {
    pub fn all(revision: &'a Revision, role: Role) -> Self {
        Self { revision, role, only: None, witness: None }
    }
}

impl Measurer<'_> {
    /// Head is made first: it is the side that may not build, and its counts can vouch for cached ones of base.
    pub fn pair(&self, base: &Revision, head: &Revision, role_of_head: Role) -> Result<[Run; 2]> {
        let head = self.required(self.measure(Request::all(head, role_of_head))?)?;
        let base = self.required(self.measure(Request { witness: Some(&head), ..Request::all(base, Role::Base) })?)?;
        Ok([base, head])
    }

    /// Watches the benchmarks behind the largest failures on each side, if the interpreter allows that.
    pub fn add_functions(&self, revisions: [&Revision; 2], runs: &mut [Run; 2], failures: &[Failure]) -> Result<()> {
        let behind = failures.iter().flat_map(|failure| {
            failure.benchmark.iter().chain(failure.benchmarks.first().map(|largest| &largest.benchmark))
        });
        let lacks_functions = |name: &&String| {
            let named =
                |run: &Run| run.benchmarks.iter().any(|one| one.name == **name && one.facts.functions.is_none());
            runs.iter().all(named)
        };
        let names = IndexSet::<&String>::from_iter(behind.filter(lacks_functions));
        let names = Names::from_iter(names.into_iter().take(MOST_WATCHED).cloned());
        if names.is_empty() {
            return Ok(());
        }
        self.observer.note(&format!("looking for the functions behind the failures of {}", first_few(&names, 5)));
        let plan = Plan { functions: Watch::IfPossible, processes: 1, keep_dumps: None, ..self.plan.clone() };
        for (side, role) in [(1, Role::Head), (0, Role::Base)] {
            let request = Request { only: Some(&names), ..Request::all(revisions[side], role) };
            let watched = match self.measure_by(&plan, request)? {
                Ok(watched) if watched.benchmarks.iter().any(|one| one.facts.functions.is_some()) => watched,
                // `collect` has said why.
                Ok(_) => break,
                Err(Setback { cause, .. }) => {
                    self.observer.warn(&cause);
                    break;
                }
            };
            for Run { name, facts, .. } in watched.benchmarks {
                if let Some(benchmark) = runs[side].benchmarks.iter_mut().find(|benchmark| benchmark.name == name) {
                    benchmark.facts.functions = facts.functions;
                }
            }
        }
        Ok(())
    }

    fn required(&self, attempt: Attempt<Run>) -> Result<Run> {
        attempt.map_err(|Setback { cause, output }| {
            self.observer.output(&output);
            Error::new(cause)
        })
    }

    pub(super) fn measure(&self, request: Request) -> Result<Attempt<Run>> {
        let folder = match request.role {
            Role::Search => request.revision.name.clone(),
            side => side.to_string(),
        };
        let keep_dumps = self.plan.keep_dumps.as_ref().map(|dumps| dumps.join(folder));
        self.measure_by(&Plan { keep_dumps, ..self.plan.clone() }, request)
    }

    fn measure_by(&self, plan: &Plan, request: Request) -> Result<Attempt<Run>> {
        let lock = self.cache.lock(self.observer)?;
        let parts = self.gather(plan, request, &lock);
        lock.trim()?;
        let parts = match parts? {
            Ok(parts) => parts,
            Err(setback) => return Ok(Err(setback)),
        };
        let mut run = runs::joined(&request.revision.name, parts)?;
        if run.is_empty() {
            let failed = first_few(run.facts.failures.iter().map(|failure| &failure.benchmark), 5);
            let why = if failed.is_empty() { "no benchmark ran".to_owned() } else { format!("{failed} failed") };
            return Ok(Err(Setback::new(format!("{} has no counts: {why}", run.name))));
        }
        describe(&mut run, request.revision);
        Ok(Ok(run))
    }

    /// Runs that hold the requested benchmarks between them.
    fn gather(&self, plan: &Plan, request: Request, lock: &Lock) -> Result<Attempt<Vec<Run>>> {
        let Request { revision, role, only, witness } = request;
        let runs = Runs::new(self.cache, &self.recipe, revision, plan);
        let is_picked = |name: &String| plan.wanted.as_ref().is_none_or(|wanted| wanted(name));
        let names = only.cloned().or_else(|| Some(runs.selection()?.into_iter().filter(is_picked).collect()));
        // A script may read any file, so its cached counts are in doubt until a new launch has done the same work.
        let (mut trusted, in_doubt): (Cached, Cached) =
            runs.load(names.as_ref()).into_iter().partition(|(name, run)| {
                runs.script(name).is_none()
                    || witness.is_some_and(|witness| runs::did_the_same_work(run, witness, name))
            });
        let is_all = |trusted: &Cached| !trusted.is_empty() && names.iter().flatten().eq(trusted.keys());
        if is_all(&trusted) {
            self.observer.note(&format!("the counts of {} are in the cache", revision.title()));
            return Ok(Ok(trusted.into_values().collect()));
        }

        let builder = Builder { repository: self.repository, recipe: &self.recipe, lock, observer: self.observer };
        let build = match builder.build(revision, role)? {
            Ok(build) => build,
            Err(setback) => return Ok(Err(setback)),
        };
        let plan = Plan { interpreter: build.interpreter(), ..plan.clone() };
        trusted.extend(self.confirmed(in_doubt, &plan, revision)?);
        if is_all(&trusted) {
            return Ok(Ok(trusted.into_values().collect()));
        }

        self.observer.note(&format!("counting under {}", revision.name));
        let (only, cached) = (only.cloned(), Names::from_iter(trusted.keys().cloned()));
        let is_needed =
            move |name: &str| only.as_ref().is_none_or(|only| only.contains(name)) && !cached.contains(name);
        let (counted, selection) = match self.collect(plan, revision, is_needed)? {
            Ok(collected) => collected,
            Err(setback) => return Ok(Err(setback)),
        };
        runs.store(&counted)?;
        if counted.facts.failures.is_empty() {
            runs.store_selection(&selection)?;
        }
        trusted.retain(|name, _| selection.contains(name) && is_picked(name));
        Ok(Ok(trusted.into_values().chain([counted]).collect()))
    }

    /// Those of some scripts' cached runs that one new launch agrees with.
    fn confirmed(&self, mut cached: Cached, plan: &Plan, revision: &Revision) -> Result<Cached> {
        // Where that launch would be all the work, it may as well be the new run.
        if cached.is_empty() || plan.processes == 1 && plan.functions == Watch::Never {
            return Ok(Cached::new());
        }
        self.observer.note(&format!("checking the cached counts of {} with one launch", revision.name));
        let programs = plan.programs.iter().filter(|program| cached.contains_key(&program.name)).cloned().collect();
        let once = Plan {
            programs,
            processes: 1,
            functions: Watch::Never,
            pyperformance: Vec::new(),
            shard: None,
            ..plan.clone()
        };
        let launch = self.collect(once, revision, |_| true)?.ok();
        cached
            .retain(|name, run| launch.as_ref().is_some_and(|(launch, _)| runs::did_the_same_work(run, launch, name)));
        Ok(cached)
    }

    /// Also returns all that the plan selects, needed or not.
    fn collect(
        &self,
        plan: Plan,
        revision: &Revision,
        is_needed: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Attempt<(Run, Names)>> {
        let (sender, selection) = mpsc::channel();
        let picked = plan.wanted.clone();
        let wanted = move |name: &str| {
            sender.send(name.to_owned()).is_ok() && picked.as_ref().is_none_or(|picked| picked(name)) && is_needed(name)
        };
        let collected =
            collect::collect(&Plan { wanted: Some(Arc::new(wanted)), ..plan }, runs::read_options(), self.observer);
        interrupt::check()?;
        match collected {
            Ok(collected) => {
                collected.dumps.keep()?;
                let warnings = collected.loaded.diagnostics.iter().filter(|one| one.severity() != Severity::Note);
                warnings.for_each(|warning| self.observer.warn(&warning.to_string()));
                Ok(Ok((collected.loaded.run, selection.try_iter().collect())))
            }
            Err(error) => Ok(Err(Setback::new(format!("cannot count under {}: {error}", revision.name)))),
        }
    }
}

/// Two commits may have the same files, so the cache does not say which it was. The names are bench_runner's.
fn describe(run: &mut Run, revision: &Revision) {
    let mut metadata = run.facts.metadata.to_value().filter(Value::is_object).unwrap_or_else(|| json!({}));
    metadata["commit_id"] = revision.commit.as_str().into();
    metadata["commit_date"] = revision.date.as_str().into();
    metadata["commit_dirty"] = revision.has_edits.into();
    run.facts.metadata = metadata.into();
}

/// The benchmarks that failed, or nothing if a rule on the total of them all did.
pub fn failed_benchmarks(failures: &[Failure]) -> Option<Names> {
    failures.iter().map(|failure| failure.benchmark.clone()).collect()
}
