//! `collect`, with a shell script in the interpreter's place. `.ci/collect` runs it with a real one.
#![cfg(unix)]

mod failures;
mod isolation;
mod pyperformance;
mod scripts;

use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// A folder to collect in.
struct Bench {
    scratch: Scratch,
    /// Fields that the fake interpreter reports in place of its own.
    build: String,
}

impl Bench {
    fn new() -> Self {
        Self { scratch: Scratch::new(), build: String::new() }
    }

    fn with_scripts(scripts: &[(&str, &str)]) -> Self {
        let bench = Self::new();
        for (name, source) in scripts {
            bench.scratch.write(name, source);
        }
        bench
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(["collect", "--interpreter", &data("collect/python")]);
        command.arg("--inherit-environ=FAKE_DUMP,FAKE_LOG").args(args);
        command.current_dir(self.path("")).env_remove("PYSTATS_CPYTHON").env("PYSTATS_CACHE", self.path("cache"));
        command.env("FAKE_DUMP", data("mishaps/3.14-plain.txt")).env("FAKE_LOG", self.path("log"));
        command.env("FAKE_BUILD", &self.build);
        command
    }

    fn run(&self, args: &[&str]) -> Outcome {
        self.command(args).output().unwrap().into()
    }

    /// What a `collect` that must succeed says on stderr.
    #[track_caller]
    fn collect(&self, args: &[&str]) -> String {
        let outcome = self.run(args);
        assert_eq!(outcome.status, Some(0), "{args:?}: {}", outcome.stderr);
        outcome.stderr
    }

    #[track_caller]
    fn fails(&self, args: &[&str], words: &[&str]) {
        let outcome = self.run(args);
        assert_eq!(outcome.status, Some(2), "{args:?}: {}", outcome.stderr);
        assert_has(&outcome.stderr, words);
    }

    #[track_caller]
    fn cannot_judge(&self, args: &[&str], words: &[&str]) {
        let mut changes = Command::new(BINARY);
        let outcome = Outcome::from(changes.arg("changes").args(args).current_dir(self.path("")).output().unwrap());
        assert_eq!(outcome.status, Some(2), "{args:?}: {}", outcome.stderr);
        assert_has(&outcome.stderr, words);
    }

    fn path(&self, relative: &str) -> String {
        self.scratch.path(relative)
    }

    fn saved(&self, run: &str) -> Value {
        serde_json::from_str(&read(self.path(run))).unwrap()
    }

    /// The interpreter's command lines so far that hold `text`.
    fn calls(&self, text: &str) -> Vec<String> {
        read(self.path("log")).lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
    }

    /// Each benchmark of a run, with how many of the fake's dumps its instructions amount to: `a=3 b=3`.
    #[track_caller]
    fn dumps_in(&self, run: &str) -> String {
        let in_one_dump = value(&data("mishaps/3.14-plain.txt"), "instructions");
        let query = crate::support::run(&["query", &self.path(run), "instructions", "--by-benchmark", "--format=json"]);
        let rows: Value = serde_json::from_str(&query.stdout).expect(&query.stderr);
        let describe = |row: &Value| {
            format!("{}={}", row["benchmark"].as_str().unwrap(), row["value"].as_f64().unwrap() / in_one_dump)
        };
        let mut described: Vec<String> = rows.as_array().unwrap().iter().map(describe).collect();
        described.sort();
        described.join(" ")
    }
}
