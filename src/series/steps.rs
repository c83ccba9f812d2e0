//! A step's commit and date, and the order of the steps.

use std::ffi::OsStr;
use std::path::Path;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use indexmap::IndexMap;
use serde::Serialize;

use crate::compare::shortest_ends;
use crate::diagnostics::{Error, Result, excerpt};
use crate::layout::steps::{is_hash, same_commit};
use crate::run::is_default;

#[derive(Debug, Serialize)]
pub struct Step {
    pub n: u64,
    pub commit: Option<String>,
    pub subject: Option<String>,
    /// The commit's time in RFC 3339, or else the day in the input's name.
    pub date: Option<String>,
    pub input: String,
    /// The end of `input`, which [`name_after_inputs`] fills in.
    #[serde(skip)]
    pub name: String,
    /// How many damaged dumps, rows or files `--skip-damaged` left out.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: u64,
    /// For a night on which benchmarks were timed, and nothing was meant to be counted.
    #[serde(skip)]
    pub has_only_timings: bool,
}

impl Step {
    /// A short hash, or else the input's name.
    pub fn label(&self) -> String {
        match &self.commit {
            Some(commit) if is_hash(commit) => commit[..7].to_owned(),
            Some(commit) => commit.clone(),
            None => self.commit_or_name(),
        }
    }

    /// `2026-01-09`.
    pub fn day(&self) -> Option<&str> {
        self.date.as_ref()?.get(..10)
    }

    /// A time without a zone is taken as UTC, and a day as its start.
    fn time(&self) -> Option<DateTime<Utc>> {
        let date = self.date.as_ref()?;
        let without_zone = || date.parse().ok().or_else(|| Some(self.day()?.parse::<NaiveDate>().ok()?.into()));
        date.parse().ok().or_else(|| without_zone().as_ref().map(NaiveDateTime::and_utc))
    }

    pub fn commit_or_name(&self) -> String {
        self.commit.as_ref().unwrap_or(&self.name).clone()
    }
}

/// Names each step after its input's file or folder, with the folders above where that alone would fit several.
pub fn name_after_inputs<T>(steps: &mut [(Step, T)]) {
    let mut namesakes = IndexMap::<_, Vec<&mut Step>>::new();
    for (step, _) in steps {
        namesakes.entry(Path::new(&step.input).file_name().map(OsStr::to_owned)).or_default().push(step);
    }
    for steps in namesakes.into_values() {
        let names = shortest_ends(&Vec::from_iter(steps.iter().map(|step| &*step.input)));
        steps.into_iter().zip(names).for_each(|(step, name)| step.name = name);
    }
}

/// Numbers the steps by date. Returns those without one, which go first, so that none passes for the newest.
pub fn sort_by_date<T>(steps: &mut [(Step, T)]) -> Vec<String> {
    steps.sort_by_cached_key(|(step, _)| step.time());
    let mut undated = Vec::new();
    for (n, (step, _)) in (0..).zip(steps) {
        step.n = n;
        if step.time().is_none() {
            undated.push(step.label());
        }
    }
    undated
}

/// Whether the steps have dates, and each is later than the next.
pub fn run_backwards<T>(steps: &[(Step, T)]) -> bool {
    steps.len() > 1 && steps.windows(2).all(|pair| pair[1].0.time().is_some_and(|next| pair[0].0.time() > Some(next)))
}

/// The commits of a `--commits` file: one a line, where a hash may have its subject after it, as in `git log --oneline`.
/// A file of one line may hold many hashes.
pub fn listed_commits<'a>(list: &'a str, file: &Path) -> Result<Vec<&'a str>> {
    let is_hex = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if list.trim().lines().count() == 1 && list.split_whitespace().all(is_hex) {
        return Ok(list.split_whitespace().collect());
    }
    let mut commits = Vec::new();
    for (number, line) in (1..).zip(list.lines()) {
        // `git log --graph` draws with these.
        let mut words = line.trim_start_matches(['*', '|', '/', '\\', '_', ' ']).split_whitespace();
        let Some(first) = words.next().filter(|first| !first.starts_with('#')) else { continue };
        if words.next().is_some() && !is_hex(first) {
            let found = excerpt(line.trim().as_bytes());
            let cause = format!("expected a commit, as `git log --reverse --oneline` lists them, found '{found}'");
            return Err(Error::in_file(format!("{}:{number}", file.display()), cause));
        }
        commits.push(first);
    }
    Ok(commits)
}

/// Orders steps by a list, whose n-th commit is that of step n. Returns the steps that it lacks, which go last.
pub fn follow_list<T>(steps: &mut [(Step, T)], listed: &[&str]) -> Vec<String> {
    let mut taken = vec![false; listed.len()];
    let mut positions: Vec<Option<usize>> = Vec::new();
    for (step, _) in &*steps {
        let at = (0..listed.len())
            .find(|&at| !taken[at] && step.commit.as_ref().is_some_and(|commit| same_commit(commit, listed[at])));
        if let Some(at) = at {
            taken[at] = true;
        }
        positions.push(at);
    }
    let mut unlisted = Vec::new();
    for ((step, _), position) in steps.iter_mut().zip(positions) {
        let lacks_hash = !step.commit.as_deref().is_some_and(is_hash);
        let by_number = usize::try_from(step.n).ok().filter(|&n| lacks_hash && taken.get(n) == Some(&false));
        match position.or(by_number) {
            Some(at) => (step.n, step.commit) = (at as u64, Some(listed[at].to_owned())),
            None => {
                step.n = (listed.len() + unlisted.len()) as u64;
                unlisted.push(step.label());
            }
        }
    }
    steps.sort_by_key(|(step, _)| step.n);
    unlisted
}

/// The position of the step that an `option` names by number, input or commit.
pub fn find_step(option: &str, wanted: &str, steps: &[Step]) -> Result<usize> {
    if let Some(at) = steps
        .iter()
        .position(|step| step.n.to_string() == wanted || step.input == wanted || step.commit_or_name() == wanted)
    {
        return Ok(at);
    }
    let is_meant = |step: &Step| {
        step.commit
            .as_ref()
            .is_some_and(|commit| wanted.len() >= 4 && commit.starts_with(wanted) || same_commit(commit, wanted))
    };
    match (0..steps.len()).filter(|&at| is_meant(&steps[at])).collect::<Vec<_>>()[..] {
        [at] => Ok(at),
        [] => Err(Error::new(format!("{option} {wanted} is no step's number or commit"))),
        _ => Err(Error::new(format!("{option} {wanted} fits several steps; give the step's number"))),
    }
}
