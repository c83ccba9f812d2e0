//! `ab` and `bisect`, on a small repository with a fake build. `.ci/revisions` runs them on a real CPython.
#![cfg(unix)]

mod ab;
mod bisect;
mod cache;
mod checkouts;

use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// A git repository of `testdata/revisions`, with one commit on main. Its benchmarks allocate more by the percentages
/// that are set in its files.
struct Checkout {
    scratch: Scratch,
}

impl Checkout {
    fn new() -> Self {
        let checkout = Self { scratch: Scratch::new() };
        checkout.scratch.copy(&data("revisions"), "cpython", |_, text| text);
        checkout.scratch.write("bench.py", ":");
        checkout.scratch.write("cpython/.gitignore", "*.d\n/allocations\n");
        checkout.sh("git init --quiet --initial-branch main");
        checkout.commit("Start");
        checkout
    }

    fn path(&self, relative: &str) -> String {
        self.scratch.path(relative)
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("cpython")).env("PYSTATS_CACHE", self.path("cache"));
        command.env("FAKE_PYTHON", data("collect/python")).env("FAKE_DUMP", data("mishaps/3.14-plain.txt"));
        command.env("FAKE_LOG", self.path("launches")).env("BUILD_LOG", self.path("steps"));
        command.env("GIT_CONFIG_GLOBAL", self.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        for person in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{person}_NAME"), "test").env(format!("GIT_{person}_EMAIL"), "test@example.org");
        }
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "PYSTATS_CACHE_MB", "PYTHONPATH", "CC"] {
            command.env_remove(name);
        }
        command
    }

    /// Runs a script in the repository, and returns what it printed.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let outcome: Outcome = self.program("sh").args(["-ec", script]).output().unwrap().into();
        assert_eq!(outcome.status, Some(0), "{script}: {}", outcome.stderr);
        outcome.stdout.trim().to_owned()
    }

    /// Commits every file, and returns the hash.
    fn commit(&self, subject: &str) -> String {
        self.sh(&format!("git add --all; git commit --quiet --allow-empty --message '{subject}'; git rev-parse HEAD"))
    }

    /// Sets `IN_C`, `IN_HEADER`, `in_lib` or `CONFIGURED`.
    fn set(&self, name: &str, value: &str) -> &Self {
        let (file, start) = match name {
            "IN_C" => ("Python/ceval.c", "#define IN_C "),
            "IN_HEADER" => ("Include/extra.h", "#define IN_HEADER "),
            "in_lib" => ("Lib/extra", "in_lib="),
            _ => ("configure", "CONFIGURED="),
        };
        let file = format!("cpython/{file}");
        let edit = |line: &str| if line.starts_with(start) { format!("{start}{value}\n") } else { format!("{line}\n") };
        self.scratch.write(&file, read(self.path(&file)).lines().map(edit).collect::<String>());
        self
    }

    fn pystats(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Outcome {
        self.pystats(args).output().unwrap().into()
    }

    #[track_caller]
    fn exits(&self, status: i32, args: &[&str]) -> Outcome {
        let outcome = self.run(args);
        assert_eq!(outcome.status, Some(status), "{args:?}: {}", outcome.stderr);
        outcome
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], words: &[&str]) {
        let outcome = self.exits(2, args);
        assert_has(&outcome.stderr, words);
        assert_eq!(outcome.stdout, "");
    }

    /// By how many percent `ab` finds allocations to have grown.
    #[track_caller]
    fn growth(&self, args: &[&str]) -> i64 {
        growth_in(&self.run(&[&["ab", "--format", "json"], args].concat()))
    }

    /// The lines of a log that hold `text`. It is emptied.
    fn take(&self, log: &str, text: &str) -> Vec<String> {
        let lines = std::fs::read_to_string(self.path(log)).unwrap_or_default();
        self.scratch.write(log, "");
        lines.lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
    }

    /// The steps of builds since the last call, such as `configure compile`.
    fn steps(&self) -> String {
        self.take("steps", "").iter().map(|step| step.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    }
}

const NBODY: &str = "--pyperformance=nbody";

#[track_caller]
fn parsed(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

#[track_caller]
fn growth_in(outcome: &Outcome) -> i64 {
    let changes = parsed(outcome);
    let allocations = changes["headline"].as_array().unwrap().iter().find(|row| row["metric"] == "allocations");
    (100.0 * allocations.unwrap()["change"].as_f64().unwrap()).round() as i64
}
