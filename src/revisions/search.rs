//! `git bisect`, in the copy of the repository.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::Revision;
use super::git::Run;
use super::repository::Repository;
use crate::diagnostics::{Error, Result};

/// What git is told about a commit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Good,
    Bad,
    Skipped,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Skipped => "skipped",
        })
    }
}

pub struct Search<'a> {
    repository: &'a Repository,
    good: Vec<String>,
    bad: String,
    skipped: HashSet<String>,
}

impl<'a> Search<'a> {
    pub fn start(repository: &'a Repository, good: &Revision, bad: &Revision) -> Result<Self> {
        let fork = repository.merge_base(&good.commit, std::slice::from_ref(&bad.commit));
        let problem = match fork {
            _ if good.commit == bad.commit => Some("they are the same commit".to_owned()),
            Some(fork) if fork == good.commit => None,
            Some(fork) if fork == bad.commit => Some("the good one must be the older, and comes first".to_owned()),
            Some(fork) => Some(format!("the good one is no ancestor of the bad one; try their merge base, {fork}")),
            None => Some("they share no history in this clone".to_owned()),
        };
        if let Some(problem) = problem {
            return Err(Error::new(format!("cannot search from {} to {}: {problem}", good.name, bad.name)));
        }
        // Git starts from HEAD, and the copy has none yet.
        repository.copy().args(["update-ref", "--no-deref", "HEAD", &bad.commit]).bytes()?;
        repository.copy().args(["bisect", "start", "--no-checkout", &bad.commit, &good.commit, "--"]).bytes()?;
        Ok(Self { repository, good: vec![good.commit.clone()], bad: bad.commit.clone(), skipped: HashSet::new() })
    }

    /// The commits that can still be the first bad one, oldest first. The last is known to be bad.
    pub fn candidates(&self) -> Result<Vec<String>> {
        let mut list = self.repository.copy();
        list.args(["rev-list", "--topo-order", "--reverse", &self.bad, "--not"]).args(&self.good);
        Ok(list.text()?.lines().map(str::to_owned).collect())
    }

    /// The commit to try next, or nothing if no candidate is left to try.
    pub fn next(&self) -> Result<Option<Revision>> {
        if self.is_over()? {
            return Ok(None);
        }
        self.repository.revision(&self.repository.copy().args(["rev-parse", "BISECT_HEAD"]).text()?).map(Some)
    }

    pub fn mark(&mut self, revision: &Revision, mark: Mark) -> Result<()> {
        let commit = revision.commit.clone();
        let word = if mark == Mark::Skipped { "skip".to_owned() } else { mark.to_string() };
        match mark {
            Mark::Good => self.good.push(commit),
            Mark::Bad => self.bad = commit,
            Mark::Skipped => drop(self.skipped.insert(commit)),
        }
        // Git would take it for a failure if only skipped commits were left.
        if !self.is_over()? {
            self.repository.copy().args(["bisect", &word, &revision.commit]).bytes()?;
        }
        Ok(())
    }

    fn is_over(&self) -> Result<bool> {
        Ok(self.candidates()?.iter().all(|commit| *commit == self.bad || self.skipped.contains(commit)))
    }
}
