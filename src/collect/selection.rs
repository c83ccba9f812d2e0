//! Which benchmarks to run: those named after `--pyperformance`, and one shard's share.

use std::str::FromStr;

use super::environment::{Catalog, Script};
use crate::diagnostics::{Error, Result, suggestion};

/// Names of scripts, groups and single benchmarks. A `-` before one leaves it out.
pub struct Selection {
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Selection {
    pub fn new(entries: &[String], catalog: &Catalog) -> Result<Self> {
        let mut selection = Self { included: Vec::new(), excluded: Vec::new() };
        for entry in entries.iter().map(|entry| entry.trim().to_lowercase()).filter(|entry| !entry.is_empty()) {
            match entry.strip_prefix('-') {
                Some(name) => selection.excluded.push(name.to_owned()),
                None => selection.included.push(entry),
            }
        }
        // As in pyperformance, exclusions alone apply to the default group.
        if selection.included.is_empty() && !selection.excluded.is_empty() {
            selection.included.push("default".to_owned());
        }
        for name in selection.included.iter().chain(&selection.excluded) {
            if !is_in_catalog(name, catalog) && script_of_task(name, catalog).is_none() {
                return Err(unknown(name, catalog.scripts.iter().flat_map(names)));
            }
        }
        Ok(selection)
    }

    /// The scripts that hold the selected benchmarks. A group leaves out those that need another Python version.
    pub fn scripts<'a>(&self, catalog: &'a Catalog) -> Result<Vec<&'a Script>> {
        let mut scripts = Vec::new();
        for script in catalog.scripts.iter().filter(|script| !is_listed(script, &self.excluded)) {
            let is_named =
                self.included.contains(&script.name) || !tasks_named(script, &self.included, catalog).is_empty();
            if is_named && !script.is_supported {
                return Err(Error::new(format!("pyperformance's {} does not run on this Python version", script.name)));
            }
            if is_named || script.is_supported && is_listed(script, &self.included) {
                scripts.push(script);
            }
        }
        Ok(scripts)
    }

    /// Refuses a name that looked like one of the script's benchmarks, but is none.
    pub fn check_tasks(&self, script: &Script, tasks: &[String], catalog: &Catalog) -> Result<()> {
        for list in [&self.included, &self.excluded] {
            if let Some(name) = tasks_named(script, list, catalog).into_iter().find(|name| !tasks.contains(name)) {
                return Err(unknown(name, catalog.scripts.iter().flat_map(names).chain(tasks)));
            }
        }
        Ok(())
    }

    pub fn has_task(&self, script: &Script, task: &String) -> bool {
        // `deepcopy` names a script, and also the first of its three benchmarks.
        (is_listed(script, &self.included) || self.included.contains(task)) && !self.excluded.contains(task)
    }
}

fn names(script: &Script) -> impl Iterator<Item = &String> {
    script.groups.iter().chain([&script.name])
}

fn is_listed(script: &Script, list: &[String]) -> bool {
    names(script).any(|name| list.contains(name))
}

fn is_in_catalog(name: &str, catalog: &Catalog) -> bool {
    catalog.scripts.iter().flat_map(names).any(|known| known == name)
}

/// A script's benchmarks are known only once it is installed, but most are named after it, as `scimark_fft` is.
fn script_of_task<'a>(name: &str, catalog: &'a Catalog) -> Option<&'a str> {
    let scripts = catalog.scripts.iter().map(|script| script.name.as_str());
    scripts.filter(|script| name.starts_with(&format!("{script}_"))).max_by_key(|script| script.len())
}

fn tasks_named<'a>(script: &Script, list: &'a [String], catalog: &Catalog) -> Vec<&'a String> {
    let is_task = |name: &&String| !is_in_catalog(name, catalog) && script_of_task(name, catalog) == Some(&script.name);
    list.iter().filter(is_task).collect()
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Error {
    Error::new(format!("pyperformance has no benchmark or group named {name}{}", suggestion(name, known)))
}

/// Part `number` of `count`, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Deals the names out in sorted order, so that shards agree however each was given them.
    pub fn share(self, mut names: Vec<String>) -> Vec<String> {
        names.sort();
        names.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse()));
        match numbers {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}
