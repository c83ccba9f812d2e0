//! The cached virtual environment that holds pyperformance for one interpreter.
//!
//! It links to the interpreter, so it outlasts a rebuild in the same place that keeps the ABI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::catalog::{Catalog, ListedTask, Script};
use super::fingerprints::{self, Headers, Installed};
use crate::collect::benchmark::Runner;
use crate::collect::bytecode::Counts;
use crate::collect::cache::{self, Entry};
use crate::collect::launch::Outcome;
use crate::collect::{Plan, variables};
use crate::diagnostics::{Result, about};

/// Pinned, so that two interpreters run the same benchmarks whenever their environments were made.
pub const PINNED_VERSION: &str = "1.14.0";
/// What that pyperformance installs for its benchmarks.
const PINNED_PYPERF: &str = "pyperf==2.10.0";
const LIST_SCRIPTS: &str = include_str!("../python/list_scripts.py");
const LIST_TASKS: &str = include_str!("../python/list_tasks.py");

pub struct Environment<'a> {
    entry: Entry,
    runner: &'a Runner<'a>,
    plan: &'a Plan,
    headers: Headers,
    list_tasks: PathBuf,
    /// Settings for setuptools. By default it trusts what an earlier build left in a local package's folder.
    always_rebuild: PathBuf,
}

impl<'a> Environment<'a> {
    pub fn open(plan: &'a Plan, runner: &'a Runner<'a>) -> Result<Self> {
        let packages = match &plan.pyperformance_package {
            Some(requirement) => vec![requirement.clone()],
            None => vec![format!("pyperformance=={PINNED_VERSION}"), PINNED_PYPERF.to_owned()],
        };
        let build = &runner.interpreter.build;
        let headers = Headers::of(build);
        let abi = (&build.extension_suffix, &build.configure_flags, &headers.public);
        let local = plan.pyperformance_package.as_deref().and_then(fingerprints::of_local);
        let key = cache::key((&build.executable, abi, &packages, local, LIST_SCRIPTS, LIST_TASKS));
        let environment = Self {
            entry: Entry::open(&cache::folder()?.join("environments"), &key)?,
            runner,
            plan,
            headers,
            list_tasks: runner.launcher.write_program("list_tasks.py", LIST_TASKS)?,
            always_rebuild: runner.launcher.write_program("setuptools.cfg", "[build]\nforce = 1\n")?,
        };
        let is_sound = |installed: &Installed| installed.still_holds(&environment.headers) && environment.starts();
        cache::remembered(&environment.entry.path.join("venv.json"), is_sound, || environment.install(&packages))?
            .map_err(|fault| fault.fatal("installing pyperformance", runner.observer))?;
        Ok(environment)
    }

    fn install(&self, packages: &[String]) -> Result<Outcome<Installed>> {
        let place = self.entry.path.display();
        self.runner.observer.note(&format!("installing pyperformance for this interpreter in {place}"));
        let mut create = self.installer(&self.runner.interpreter.path);
        create.args(["-m", "venv", "--clear"]).arg(self.venv());
        let mut install = self.pip_install();
        // Some benchmarks import what setuptools provides, and pyperformance always installs it.
        install.arg("setuptools").args(packages);
        for command in [create, install, self.trial()?] {
            if let Err(fault) = self.runner.launcher.set_up(command, None)? {
                return Ok(Err(fault));
            }
        }
        Ok(Ok(Installed::of(&self.venv(), &self.headers)))
    }

    /// Running this also caches what the environment imports before the hook can watch.
    fn trial(&self) -> Result<Command> {
        let mut command = self.installer(&self.python());
        self.runner.bytecode.apply_with_hook(command.args(["-c", "pass"]), Counts::Measured)?;
        Ok(command)
    }

    fn starts(&self) -> bool {
        matches!(self.trial().and_then(|trial| self.runner.launcher.set_up(trial, None)), Ok(Ok(())))
    }

    /// The user's manifest is read anew each time.
    pub fn catalog(&self) -> Result<Catalog> {
        let manifest = self.plan.manifest.as_deref();
        let list = || {
            let mut list = self.installer(&self.python());
            list.arg(self.runner.launcher.write_program("list_scripts.py", LIST_SCRIPTS)?).args(manifest);
            self.runner.launcher.ask(list, None)
        };
        let (catalog, step) = match manifest {
            Some(manifest) => (list()?, format!("{}: reading this manifest", manifest.display())),
            None => (cache::remembered(&self.answer("catalog"), |_| true, list)?, "listing pyperformance".to_owned()),
        };
        catalog.map_err(|fault| fault.fatal(&step, self.runner.observer))
    }

    /// Installs what the script requires, and asks it for its benchmarks.
    pub fn tasks(&self, script: &Script) -> Result<Outcome<Vec<ListedTask>>> {
        let packages = match self.install_requirements(script)? {
            Ok(packages) => packages,
            Err(fault) => return Ok(Err(fault.during("installing its requirements"))),
        };
        let list = || {
            // 2to3 installs a package as it starts, so this has pip's variables.
            let mut list = self.installer(&self.python());
            list.envs(std::env::var_os("PYTHONPATH").map(|path| ("PYTHONPATH", path)));
            list.envs(self.plan.inherit_environ.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            if let Some(packages) = &packages {
                variables::prepend(&mut list, "PYTHONPATH", packages)?;
            }
            self.runner.bytecode.apply(list.arg(&self.list_tasks).arg(&script.path).args(&script.arguments));
            self.runner.launcher.ask(list, self.runner.timeout)
        };
        if !script.is_built_in {
            return list();
        }
        cache::remembered(&self.answer(&cache::key((&script.path, &script.arguments))), |_| true, list)
    }

    fn install_requirements(&self, script: &Script) -> Result<Outcome<Option<PathBuf>>> {
        let (Some(requirements), Some(folder)) = (&script.requirements, self.packages(script)) else {
            return Ok(Ok(None));
        };
        let install = || {
            self.runner.observer.progress(&format!("{}: installing its requirements", script.name));
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(about(&folder))?;
            }
            let mut install = self.pip_install();
            install.arg("--target").arg(&folder).arg("-r").arg(requirements);
            Ok(self.runner.launcher.set_up(install, None)?.map(|()| Installed::of(&folder, &self.headers)))
        };
        let is_sound = |installed: &Installed| installed.still_holds(&self.headers);
        Ok(cache::remembered(&folder.with_extension("json"), is_sound, install)?.map(|_| Some(folder.clone())))
    }

    /// Each list of requirements has its own folder, so that counts do not depend on what else was installed before.
    pub fn packages(&self, script: &Script) -> Option<PathBuf> {
        let text = String::from_utf8_lossy(&fs::read(script.requirements.as_ref()?).unwrap_or_default()).into_owned();
        let folder = script.requirements.as_ref()?.parent()?;
        // pip looks for a nested list beside this one, and for a package in the current folder.
        let local = |word| fingerprints::of_local(word).or_else(|| fingerprints::of_local(folder.join(word).to_str()?));
        let lines = text.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next_back());
        Some(self.entry.path.join("packages").join(cache::key((&text, lines.map(local).collect::<Vec<_>>()))))
    }

    /// The environment's Python, with only the variables that a worker gets.
    pub fn worker(&self, packages: Option<&Path>) -> Result<Command> {
        let mut command = variables::for_worker(&self.python(), &self.plan.inherit_environ);
        packages.map_or(Ok(()), |packages| variables::prepend(&mut command, "PYTHONPATH", packages))?;
        Ok(command)
    }

    fn installer(&self, python: &Path) -> Command {
        let mut command = variables::for_installing(python);
        // A module in the current folder must not stand in for pip or venv.
        self.runner.bytecode.apply(command.env("PYTHONSAFEPATH", "1").env("DIST_EXTRA_CONFIG", &self.always_rebuild));
        command
    }

    fn pip_install(&self) -> Command {
        let mut command = self.installer(&self.python());
        command.args(["-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-compile"]);
        // pip's cache would hand back a wheel that it built for another ABI.
        command.arg("--no-cache-dir");
        command
    }

    fn venv(&self) -> PathBuf {
        self.entry.path.join("venv")
    }

    fn python(&self) -> PathBuf {
        self.venv().join("bin/python")
    }

    /// A file for an answer that goes when the environment is made anew.
    fn answer(&self, key: &str) -> PathBuf {
        self.venv().join("answers").join(key)
    }
}
