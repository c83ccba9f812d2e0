//! Which benchmarks the names after `--pyperformance` mean.

use super::catalog::{Catalog, Script};
use super::known;
use crate::collect::Observer;
use crate::diagnostics::{Error, Result, suggestion};

/// Names of scripts, groups and single benchmarks. A `-` before one leaves it out.
pub struct Selection {
    included: Vec<Name>,
    excluded: Vec<Name>,
}

struct Name {
    text: String,
    /// If it names neither a script nor a group: the scripts that may hold such a benchmark.
    holders: Vec<String>,
}

impl Selection {
    pub fn new(entries: &[String], catalog: &Catalog) -> Result<Self> {
        let mut selection = Self { included: Vec::new(), excluded: Vec::new() };
        for entry in entries.iter().map(|entry| entry.trim().to_lowercase()).filter(|entry| !entry.is_empty()) {
            match entry.strip_prefix('-') {
                Some(text) => selection.excluded.push(Name::new(text, catalog)?),
                None => selection.included.push(Name::new(&entry, catalog)?),
            }
        }
        // As in pyperformance, exclusions alone apply to the default group.
        if selection.included.is_empty() && !selection.excluded.is_empty() {
            selection.included.push(Name::new("default", catalog)?);
        }
        Ok(selection)
    }

    /// The scripts that hold the selected benchmarks. A group leaves out those that do not support Python 3.`minor`.
    pub fn scripts<'a>(&self, catalog: &'a Catalog, minor: u32, observer: &dyn Observer) -> Result<Vec<&'a Script>> {
        let mut scripts = Vec::new();
        for script in &catalog.scripts {
            let name = &script.name;
            let is_selected = self.included.iter().any(|entry| entry.covers(script) || entry.holders.contains(name));
            if !is_selected || self.excluded.iter().any(|entry| entry.covers(script)) {
                continue;
            }
            let is_named = self.included.iter().any(|entry| entry.text == *name || entry.holders == [name.as_str()]);
            let obstacle = match script.is_supported {
                false if is_named => {
                    return Err(Error::new(format!("pyperformance's {name} does not run on this Python version")));
                }
                false => Some("it needs another version of Python"),
                // Whoever names it may have mended it.
                true => known::obstacle(name, minor).filter(|_| script.is_built_in && !is_named),
            };
            match obstacle {
                Some(obstacle) => observer.note(&format!("leaving out {name}: {obstacle}")),
                None => scripts.push(script),
            }
        }
        Ok(scripts)
    }

    /// Refuses a name that is in none of the scripts that might have held it. `listed` has scripts with every name
    /// of their benchmarks.
    pub fn check_tasks(&self, listed: &[(&Script, Vec<String>)], catalog: &Catalog) -> Result<()> {
        for entry in self.included.iter().chain(&self.excluded).filter(|entry| !entry.holders.is_empty()) {
            let holders: Vec<_> = listed.iter().filter(|(script, _)| entry.holders.contains(&script.name)).collect();
            let mut names = holders.iter().flat_map(|(_, names)| names);
            if holders.len() == entry.holders.len() && !names.any(|name| name.to_lowercase() == entry.text) {
                return Err(unknown(&entry.text, catalog, holders.iter().flat_map(|(_, names)| names.clone())));
            }
        }
        Ok(())
    }

    /// `names` are the benchmark's own and pyperf's for it.
    pub fn has_task(&self, script: &Script, names: [&str; 2]) -> bool {
        let means_it = |entry: &Name| {
            let is_its_name = || names.iter().any(|name| name.to_lowercase() == entry.text);
            entry.covers(script) || entry.holders.contains(&script.name) && is_its_name()
        };
        self.included.iter().any(means_it) && !self.excluded.iter().any(means_it)
    }
}

impl Name {
    fn new(text: &str, catalog: &Catalog) -> Result<Self> {
        let mut name = Self { text: text.to_owned(), holders: Vec::new() };
        if catalog.scripts.iter().any(|script| name.covers(script)) {
            return Ok(name);
        }
        let holders = |may_hold: &dyn Fn(&Script) -> bool| {
            let scripts = catalog.scripts.iter().filter(|script| may_hold(script));
            Some(scripts.map(|script| script.name.clone()).collect::<Vec<_>>()).filter(|names| !names.is_empty())
        };
        // Only running a script tells its benchmarks for certain, and that takes installing its requirements.
        let is_pinned = catalog.version == super::environment::PINNED_VERSION;
        let found = holders(&|script| known_names(script).iter().any(|known| known == text)).or_else(|| {
            let may_be_new = |script: &Script| !is_pinned && text.starts_with(&format!("{}_", script.name));
            holders(&|script| may_be_new(script) || script.is_supported && script.known_tasks().is_empty())
        });
        name.holders = found.ok_or_else(|| unknown(text, catalog, []))?;
        Ok(name)
    }

    fn covers(&self, script: &Script) -> bool {
        script.names().any(|name| name.to_lowercase() == self.text)
    }
}

fn known_names(script: &Script) -> Vec<String> {
    let tasks = script.known_tasks();
    tasks.iter().flat_map(|&task| [task.to_owned(), script.benchmark_name(task, tasks.len())]).collect()
}

fn unknown(name: &str, catalog: &Catalog, listed: impl IntoIterator<Item = String>) -> Error {
    let known =
        catalog.scripts.iter().flat_map(|script| script.names().cloned().chain(known_names(script))).chain(listed);
    Error::new(format!("pyperformance has no benchmark or group named {name}{}", suggestion(name, known)))
}
