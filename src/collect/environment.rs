//! The cached virtual environment that holds pyperformance for one interpreter.
//!
//! Each step's answer is cached beside it, and is written last, so a step that was interrupted is done again.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::interpreter::Interpreter;
use super::launcher::{Launcher, Outcome};
use super::{Observer, about, cache, interrupt};
use crate::diagnostics::{Error, Result};

/// Pinned, so that two interpreters run the same benchmarks whenever their environments were made. This pyperf is the
/// one that this pyperformance installs for its benchmarks.
const PINNED: [&str; 2] = ["pyperformance==1.14.0", "pyperf==2.10.0"];
const LIST_SCRIPTS: &str = include_str!("python/list_scripts.py");
const LIST_TASKS: &str = include_str!("python/list_tasks.py");

/// What `list_scripts.py` writes.
#[derive(Serialize, Deserialize)]
pub struct Catalog {
    pub version: String,
    pub scripts: Vec<Script>,
}

/// One entry of pyperformance's manifest. It may hold several benchmarks, which pyperf calls tasks.
#[derive(Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub groups: Vec<String>,
    pub path: PathBuf,
    pub arguments: Vec<String>,
    requirements: Option<PathBuf>,
    pub is_supported: bool,
}

pub struct Environment<'a> {
    root: PathBuf,
    launcher: &'a Launcher,
    list_tasks: PathBuf,
}

impl<'a> Environment<'a> {
    /// `requirement` is what pip installs in place of the pinned pyperformance.
    pub fn open(
        interpreter: &Interpreter,
        requirement: Option<&str>,
        launcher: &'a Launcher,
        observer: &dyn Observer,
    ) -> Result<(Self, Catalog)> {
        let packages = requirement.map_or(PINNED.to_vec(), |requirement| vec![requirement]);
        let build = &interpreter.build;
        // The environment links to the interpreter, so it outlasts a rebuild in the same place.
        let mut key = DefaultHasher::new();
        (&build.executable, &build.abi, &packages, LIST_SCRIPTS, LIST_TASKS).hash(&mut key);
        let root = cache::folder()?.join(format!("{}-{:016x}", build.version, key.finish()));
        let list_tasks = launcher.write_program("list_tasks.py", LIST_TASKS)?;
        let environment = Self { root, launcher, list_tasks };
        let catalog = environment.cached("catalog", || {
            observer.note(&format!("installing pyperformance for this interpreter in {}", environment.root.display()));
            environment.install(&interpreter.path, &packages)
        })?;
        Ok((environment, catalog.map_err(|fault| fault.fatal("installing pyperformance", observer))?))
    }

    fn install(&self, interpreter: &Path, packages: &[&str]) -> Result<Outcome<Catalog>> {
        let mut create = Command::new(interpreter);
        create.args(["-I", "-m", "venv", "--clear"]).arg(self.root.join("venv"));
        let mut install = self.pip_install();
        // Some benchmarks import what setuptools provides, and pyperformance always installs it.
        install.arg("setuptools").args(packages);
        for command in [create, install] {
            if let Err(fault) = self.launcher.set_up(command, None)? {
                return Ok(Err(fault));
            }
        }
        let mut list = Command::new(self.python());
        list.arg(self.launcher.write_program("list_scripts.py", LIST_SCRIPTS)?);
        Ok(self.launcher.ask(list, None)?.map(|(catalog, _)| catalog))
    }

    /// The names of a script's benchmarks, once it has what it requires.
    pub fn tasks(&self, script: &Script, timeout: Option<Duration>) -> Result<Outcome<Vec<String>>> {
        if let Some(requirements) = &script.requirements {
            let installed = self.cached(&format!("packages-{}", folder_name(script)), || {
                let mut install = self.pip_install();
                install.args(["--upgrade", "--target"]).arg(self.packages(script)).arg("-r").arg(requirements);
                self.launcher.set_up(install, None)
            })?;
            if let Err(fault) = installed {
                return Ok(Err(fault.during("installing its requirements")));
            }
        }
        self.cached(&format!("tasks-{}", script.name), || {
            let mut list = self.command(script);
            list.arg(&self.list_tasks).arg(&script.path).args(&script.arguments);
            Ok(self.launcher.ask(list, timeout)?.map(|(names, _)| names))
        })
    }

    /// The environment's Python, with a script's requirements on its path.
    pub fn command(&self, script: &Script) -> Command {
        let mut command = Command::new(self.python());
        // pyperf's hook decides what is counted.
        command.env_remove("PYTHONSTATS").env_remove("PYTHONPATH");
        if script.requirements.is_some() {
            command.env("PYTHONPATH", self.packages(script));
        }
        command
    }

    /// Each script's requirements lie apart, so that its counts do not depend on what else was installed before.
    fn packages(&self, script: &Script) -> PathBuf {
        self.root.join("packages").join(folder_name(script))
    }

    fn python(&self) -> PathBuf {
        self.root.join("venv").join(if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" })
    }

    fn pip_install(&self) -> Command {
        let mut command = Command::new(self.python());
        command.args(["-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]);
        command
    }

    fn cached<T: Serialize + DeserializeOwned>(
        &self,
        step: &str,
        work: impl FnOnce() -> Result<Outcome<T>>,
    ) -> Result<Outcome<T>> {
        let steps = self.root.join("steps");
        fs::create_dir_all(&steps).map_err(about(&steps))?;
        let _lock = interrupt::lock(&steps.join(format!("{step}.lock")))?;
        let file = steps.join(format!("{step}.json"));
        if let Ok(answer) = serde_json::from_slice(&fs::read(&file).unwrap_or_default()) {
            return Ok(Ok(answer));
        }
        let outcome = work()?;
        if let Ok(answer) = &outcome {
            fs::write(&file, serde_json::to_vec(answer).map_err(Error::new)?).map_err(about(&file))?;
        }
        Ok(outcome)
    }
}

/// Held by a benchmark that listens on a fixed port, against this `collect` and any other of the same user.
pub fn lock_ports() -> Result<File> {
    interrupt::lock(&cache::folder()?.join("ports.lock"))
}

/// Entries that run the same file share their requirements.
fn folder_name(script: &Script) -> String {
    script.path.parent().and_then(Path::file_name).unwrap_or_default().display().to_string()
}
