//! Builds revisions of a CPython checkout in the cache, counts benchmarks under them, and searches between two.
//!
//! The user's repository is only read. A [`Revision`] is a tree of files, so the working tree is cached like a commit.

mod bisection;
mod build;
mod cache;
mod git;
mod measure;
mod recipe;
mod repository;
mod runs;
mod search;
mod snapshot;
mod tree;
mod view;

use std::fmt;

use crate::collect::cache::key as digest;
pub use bisection::bisect;
pub use cache::Cache;
pub use measure::Measurer;
pub use recipe::Recipe;
pub use repository::Repository;

/// A commit, or the working tree on top of one.
#[derive(Debug, Clone)]
pub struct Revision {
    /// The short hash, or "the working tree".
    pub name: String,
    pub commit: String,
    /// Git's hash of the files.
    pub tree: String,
    pub date: String,
    pub subject: String,
    pub has_edits: bool,
}

impl Revision {
    /// The name, and for a commit its subject.
    pub fn title(&self) -> String {
        if self.commit.starts_with(&self.name) {
            format!("{} ({})", self.name, self.subject)
        } else {
            self.name.clone()
        }
    }
}

/// What a build is for.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    Base,
    Head,
    Search,
}

impl Role {
    const ALL: [Self; 3] = [Self::Base, Self::Head, Self::Search];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Base => "base",
            Self::Head => "head",
            Self::Search => "search",
        })
    }
}

/// Why one revision has no counts. A search goes on without that revision.
pub struct Setback {
    cause: String,
    /// The end of the build's log.
    output: String,
}

impl Setback {
    fn new(cause: String) -> Self {
        Self { cause, output: String::new() }
    }
}

type Attempt<T> = Result<T, Setback>;
