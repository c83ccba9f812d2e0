//! The folder that gathers a run's dumps, with a sub-folder for each benchmark and a manifest that describes them.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::benchmark::Benchmark;
use super::interpreter::Interpreter;
use super::launch::{Fault, SHARED_FOLDER};
use super::schedule::Schedule;
use super::{cache, scratch_folder};
use crate::diagnostics::{Error, Result, Severity, about};
use crate::ingest::{self, Loaded, OnDamage, ReadOptions};
use crate::layout::{Launch, names};
use crate::run::{Facts, Labels};
use crate::saved::Manifest;

pub struct DumpFolder {
    root: TempDir,
    /// The name of each benchmark's folder.
    folders: BTreeMap<String, String>,
    destination: Option<PathBuf>,
}

impl DumpFolder {
    /// Finds out now, and not after the run, whether the dumps can be kept in `destination`.
    pub(super) fn new(benchmarks: &[Benchmark], destination: Option<&Path>) -> Result<Self> {
        let (mut folders, mut taken) = (BTreeMap::new(), HashSet::new());
        for Benchmark { name, .. } in benchmarks {
            if name.is_empty() {
                return Err(Error::new("a benchmark's name cannot be empty"));
            }
            if folders.insert(name.clone(), folder_name(name, &mut taken)).is_some() {
                return Err(Error::new(format!("two benchmarks would be named {name}")));
            }
        }
        if let Some(destination) = destination {
            check_destination(destination, folders.values())?;
        }
        Ok(Self { root: scratch_folder()?, folders, destination: destination.map(Path::to_owned) })
    }

    /// Moves the dumps here, under names that make them one repeat.
    pub(super) fn add_launch(&self, benchmark: &str, dumps: &[PathBuf]) -> Result<()> {
        let folder = self.root.path().join(&self.folders[benchmark]);
        fs::create_dir_all(&folder).map_err(about(&folder))?;
        let names: Vec<_> = dumps.iter().map(|dump| dump.file_name().unwrap_or_default().to_string_lossy()).collect();
        let prefix = Launch::prefix(&names);
        for (dump, name) in dumps.iter().zip(&names) {
            fs::rename(dump, folder.join(format!("{prefix}{name}"))).map_err(about(dump))?;
        }
        Ok(())
    }

    /// Sums the dumps of the benchmarks that have not failed. One that has a damaged dump fails now.
    pub(super) fn read(
        &self,
        facts: Facts,
        benchmarks: Vec<(String, Facts)>,
        interpreter: &Interpreter,
        options: &ReadOptions,
        schedule: &Schedule,
    ) -> Result<Loaded> {
        let skipping = ReadOptions { on_damage: OnDamage::Skip, allows_empty: true, ..options.clone() };
        let labels = Labels::built_in(options.labels.python.unwrap_or(interpreter.version));
        loop {
            let facts = Facts { failures: schedule.failures(), ..facts.clone() };
            let manifest = self.describe(&labels, facts.clone(), &benchmarks, schedule)?;
            let loaded = ingest::load(self.root.path(), &skipping)?;
            fs::remove_file(&manifest).map_err(about(&manifest))?;
            let mut has_new_failure = false;
            for found in loaded.diagnostics.iter().filter(|found| found.severity() == Severity::Damage) {
                let folder = Path::new(found.file()).parent().and_then(Path::file_name).unwrap_or_default();
                for (name, _) in self.folders.iter().filter(|(_, ours)| folder == ours.as_str()) {
                    has_new_failure |= !schedule.has_failed(name);
                    let output = found.to_string().replace(&format!("{}/", self.root.path().display()), "");
                    let fault = Fault { reason: "left a damaged dump, as on a full disk".to_owned(), output };
                    schedule.unless_failed::<()>(name, Err(fault));
                }
            }
            if !has_new_failure {
                // Reading has settled whether the checkout's names fit, and a kept folder must have the same.
                self.describe(&loaded.run.labels, facts, &benchmarks, schedule)?;
                if options.on_damage == OnDamage::Strict {
                    ingest::load(self.root.path(), &ReadOptions { on_damage: OnDamage::Strict, ..skipping })?;
                }
                return Ok(loaded);
            }
        }
    }

    /// Removes the dumps of failed benchmarks, and writes the manifest for the rest.
    fn describe(
        &self,
        labels: &Labels,
        facts: Facts,
        benchmarks: &[(String, Facts)],
        schedule: &Schedule,
    ) -> Result<PathBuf> {
        let mut described = Vec::new();
        for (name, facts) in benchmarks {
            let folder = self.root.path().join(&self.folders[name]);
            if !schedule.has_failed(name) {
                described.push((self.folders[name].clone(), name.clone(), facts.clone()));
            } else if folder.exists() {
                fs::remove_dir_all(&folder).map_err(about(&folder))?;
            }
        }
        let manifest = Manifest::new(labels, facts, described);
        let file = self.root.path().join(manifest.file_name());
        fs::write(&file, manifest.to_json()).map_err(about(&file))?;
        Ok(file)
    }

    /// Copies the folder to where the plan says, whole or not at all. Save the run first: this may fill the disk.
    pub fn keep(&self) -> Result<()> {
        let Some(destination) = &self.destination else { return Ok(()) };
        let copy = || {
            let (prefix, suffix) = names::UNFINISHED;
            let unfinished = tempfile::Builder::new().prefix(prefix).suffix(suffix).tempdir_in(destination)?;
            for entry in WalkDir::new(&self.root).min_depth(1) {
                let entry = entry?;
                let to = unfinished.path().join(entry.path().strip_prefix(&self.root).unwrap_or(entry.path()));
                if entry.file_type().is_dir() { fs::create_dir(to)? } else { fs::write(to, fs::read(entry.path())?)? }
            }
            for entry in fs::read_dir(&unfinished)?.collect::<std::io::Result<Vec<_>>>()? {
                fs::rename(entry.path(), destination.join(entry.file_name()))?;
            }
            Ok(())
        };
        copy().map_err(|error: std::io::Error| {
            Error::in_file(destination.display(), format!("cannot keep the dumps: {error}"))
        })
    }
}

/// The benchmark's name, where that suits a folder that readers will enter. The manifest has the real name.
fn folder_name(benchmark: &str, taken: &mut HashSet<String>) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'\\').add(b'%');
    const LONGEST: usize = 200;
    let escaped = |letter: char| match letter.is_ascii() {
        true => utf8_percent_encode(&letter.to_string(), ESCAPED).to_string(),
        false => letter.to_string(),
    };
    let mut folder: String = benchmark.chars().map(escaped).collect();
    if folder.starts_with(['.', '_']) {
        folder.insert(0, '%');
    }
    // Some file systems ignore case.
    if folder.len() > LONGEST || !taken.insert(folder.to_lowercase()) {
        folder = format!("{}-{}", &folder[..folder.floor_char_boundary(LONGEST)], cache::key(benchmark));
    }
    folder
}

/// Other benchmarks' folders, as of other shards, may be there.
fn check_destination<'a>(destination: &Path, folders: impl Iterator<Item = &'a String>) -> Result<()> {
    fs::create_dir_all(destination).map_err(about(destination))?;
    tempfile::tempfile_in(destination).map_err(about(destination))?;
    if destination.canonicalize().ok() == Path::new(SHARED_FOLDER).canonicalize().ok() {
        return Err(Error::in_file(destination.display(), "every interpreter writes here; keep the dumps elsewhere"));
    }
    for folder in folders.map(|name| destination.join(name)) {
        if folder.exists() && fs::read_dir(&folder).map_err(about(&folder))?.next().is_some() {
            return Err(Error::in_file(folder.display(), "is not empty, and the dumps of two runs must not mix"));
        }
    }
    Ok(())
}
