//! Checks that an interpreter counts, and finds out what it was built from.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Observer;
use super::launch::{Outcome, ProcessLog, process};
use crate::diagnostics::{Error, Result, about};
use crate::run::LabelChoice;
use crate::version::Version;
use crate::version::checkout::Checkout;

const HOW_TO_BUILD: &str = "in a checkout of CPython 3.11 or later, run `./configure --enable-pystats && make -j`";
/// Keeps a program that is no interpreter from holding us up for good.
const ANSWER_WITHIN: Duration = Duration::from_secs(60);

pub struct Interpreter {
    /// As the user gave it. Following its links would leave a virtual environment.
    pub path: PathBuf,
    pub version: Version,
    pub build: Build,
}

/// What `describe_build.py` writes.
#[derive(Deserialize)]
pub struct Build {
    pub version: String,
    /// All of `sys.version`, by which the start-up hook tells this interpreter from others.
    pub full_version: String,
    pub executable: PathBuf,
    /// The shared library that holds the interpreter, if it was built with one.
    pub library: Option<PathBuf>,
    pub extension_suffix: String,
    pub configure_flags: String,
    pub c_compiler: Vec<String>,
    /// Those of `Python.h` and `pyconfig.h`.
    pub include_folders: Vec<PathBuf>,
    /// The commit that the C code was compiled from, or empty.
    revision: String,
    source_tree: Option<PathBuf>,
    /// 3.11 cannot: it counts every process from start to end.
    pub can_switch_counting: bool,
    counts: bool,
}

impl Interpreter {
    pub fn check(path: &Path, scratch: &Path, observer: &dyn Observer) -> Result<Self> {
        let (program, answer) = (scratch.join("describe_build.py"), scratch.join("build.json"));
        std::fs::write(&program, include_str!("python/describe_build.py")).map_err(about(&program))?;
        let mut command = Command::new(path);
        // Which cache of bytecode fits this build is not yet known, so it uses none.
        command.env("PYTHONPYCACHEPREFIX", scratch).env("PYTHONDONTWRITEBYTECODE", "1").args([&program, &answer]);
        let build: Outcome<Build> =
            process::run(command, Some(ANSWER_WITHIN), &mut ProcessLog::default())?.answer(&answer);
        let step = format!("{}: not a working Python 3: asked for its version, it", path.display());
        let build = build.map_err(|fault| fault.fatal(&step, observer))?;
        let minor_version = build.version.split('.').take(2).collect::<Vec<_>>().join(".");
        let Some(version) = Version::parse_any(&minor_version).filter(|_| build.counts) else {
            let cause = format!("this Python {} was built without --enable-pystats; {HOW_TO_BUILD}", build.version);
            return Err(Error::in_file(path.display(), cause));
        };
        Ok(Self { path: path.to_owned(), version, build })
    }

    /// Fills in what the user has not chosen.
    pub fn choose_labels(&self, labels: &mut LabelChoice, observer: &dyn Observer) {
        if labels.checkout.is_some() || labels.python.is_some() {
            return;
        }
        labels.python = Some(self.version);
        match self.build.source_tree.as_deref().map(Checkout::read).transpose() {
            Ok(checkout) => labels.checkout = checkout,
            Err(error) => observer.warn(&format!("{error}; using the built-in names")),
        }
    }

    /// The commit's fields have the names that bench_runner gives them.
    pub fn metadata(&self, observer: &dyn Observer) -> Map<String, Value> {
        let mut metadata = Map::new();
        metadata.insert("python_version".into(), self.build.version.as_str().into());
        metadata.insert("python_config_args".into(), self.build.configure_flags.as_str().into());
        if let Some(commit) = self.commit(observer) {
            if let Some(date) = self.git(&["log", "-1", "--no-show-signature", "--format=%cI", &commit, "--"]) {
                metadata.insert("commit_date".into(), date.into());
            }
            if let Some(edits) = self.git(&["status", "--porcelain", "--untracked-files=no"]) {
                metadata.insert("commit_dirty".into(), (!edits.is_empty()).into());
            }
            metadata.insert("commit_id".into(), commit.into());
        }
        metadata
    }

    /// A commit that changes no C code needs no new binary, so the binary's own revision can be behind.
    fn commit(&self, observer: &dyn Observer) -> Option<String> {
        let built = &self.build.revision;
        let Some(head) = self.git(&["rev-parse", "--short", "HEAD"]) else {
            return (!built.is_empty()).then(|| built.clone());
        };
        if built.is_empty() {
            return Some(head);
        }
        let in_the_binary = ["Include", "Objects", "Parser", "Python"];
        let changed = self.git(&[&["diff", "--name-only", built, "HEAD", "--"], in_the_binary.as_slice()].concat());
        if changed.is_some_and(|files| files.lines().any(|file| file.ends_with(".c") || file.ends_with(".h"))) {
            let path = self.path.display();
            observer.warn(&format!("{path} was built at {built}, but its source tree is at {head}; did you run make?"));
            return Some(built.clone());
        }
        Some(head)
    }

    /// Nothing if there is no git or no repository, or the command fails.
    fn git(&self, arguments: &[&str]) -> Option<String> {
        // An unpacked release may lie inside some other repository.
        let tree = self.build.source_tree.as_ref().filter(|tree| tree.join(".git").exists())?;
        let mut git = Command::new("git");
        git.current_dir(tree).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").arg("--no-optional-locks");
        let output = git.args(arguments).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
