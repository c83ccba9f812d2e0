//! Finds the steps of a series on disk or in an archive, and reads each like any other input.

use std::path::{Path, PathBuf};

use super::classify;
use super::load::{load, load_files};
use super::loaded::Loaded;
use super::options::{OnDamage, ReadOptions};
use crate::diagnostics::{Diagnostic, Error, Result, about, counted};
use crate::layout::steps::{self, Entry, Holds, Plan, StepInput, Tree};
use crate::source::{Unpacked, input_name, peek};

struct Disk;

impl Tree for Disk {
    fn entries(&self, folder: &Path) -> Result<Vec<Entry>> {
        peek::entries(folder).map_err(about(folder))
    }

    fn holds(&self, file: &Path) -> Holds {
        classify::holds(file)
    }
}

pub struct Steps {
    pub plan: Plan,
    /// The files of an archive that held the steps. They last as long as this does.
    unpacked: Option<Unpacked>,
}

impl Steps {
    /// The steps that one folder or archive holds, or else each input in turn.
    pub fn find(inputs: &[PathBuf], config: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let entry = |path: &Path| Entry { path: path.to_owned(), is_folder: path.is_dir() };
        let archive = match inputs {
            [] => return Err(Error::new("a series needs an input")),
            [input] if !peek::can_be_read_again(input) || classify::holds(input) == Holds::Archive => input,
            _ => {
                let plan = steps::find(&Disk, &Vec::from_iter(inputs.iter().map(|input| entry(input))), config)?;
                return Ok(Self { plan: plan.unwrap_or_else(|| Plan::in_turn(inputs)), unpacked: None });
            }
        };
        let unpacked = Unpacked::new(archive, &options.source())?;
        let losses = unpacked.losses.clone();
        let found = steps::find(&Disk, &[entry(unpacked.path())], config);
        let mut plan = match found.map_err(|error| error.reworded(|text| unpacked.in_users_terms(text)))? {
            Some(plan) => plan,
            None if peek::can_be_read_again(archive) => {
                return Ok(Self { plan: Plan::in_turn(inputs), unpacked: None });
            }
            // The pipe is spent, so the step is what it held.
            None => match &Disk.entries(unpacked.path())?[..] {
                [only] => Plan::in_turn(std::slice::from_ref(&only.path)),
                _ => Plan::in_turn(&[unpacked.path().to_owned()]),
            },
        };
        if !losses.is_empty() && options.on_damage != OnDamage::Skip {
            let cause = format!("{} cannot be unpacked", counted(losses.len(), "file"));
            return Err(Error::in_file(input_name(archive), cause).damaged(losses));
        }
        plan.diagnostics.extend(losses);
        Ok(Self { plan, unpacked: Some(unpacked) })
    }

    /// `text` with the archive's name in place of its temporary folder's.
    pub fn in_users_terms(&self, text: &str) -> String {
        self.unpacked.as_ref().map_or_else(|| text.to_owned(), |unpacked| unpacked.in_users_terms(text))
    }

    pub fn reword(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.into_iter().map(|diagnostic| diagnostic.reworded(|text| self.in_users_terms(text))).collect()
    }
}

pub fn load_source(source: &StepInput, options: &ReadOptions) -> Result<Loaded> {
    load_source_for(source, &[], options)
}

/// Of a run that has a file for each of `benchmarks`, reads only those. Of any other, reads all.
pub fn load_source_for(source: &StepInput, benchmarks: &[&str], options: &ReadOptions) -> Result<Loaded> {
    if source.files.is_empty() {
        return load(&source.path, options);
    }
    let is_wanted = |benchmark: &Option<String>| benchmark.as_deref().is_some_and(|name| benchmarks.contains(&name));
    let wanted = source.files.iter().filter(|(_, benchmark)| is_wanted(benchmark)).count();
    let takes_all = wanted == 0 || wanted < benchmarks.len();
    let files = source.files.iter().filter(|(_, benchmark)| takes_all || is_wanted(benchmark));
    load_files(&input_name(&source.path), &Vec::from_iter(files.map(|(path, _)| path.clone())), options)
}
