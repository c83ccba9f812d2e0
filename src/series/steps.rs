//! Finds the steps of a series, and their commits and order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::diagnostics::{Diagnostic, Error, Result, Severity, counted, first_few};

/// Where one step's measurements lie.
pub struct Place {
    pub n: u64,
    pub folders: Vec<Folder>,
}

/// A folder or a single file.
pub struct Folder {
    pub path: PathBuf,
    /// What its name says.
    pub commit: Option<String>,
    pub variant: String,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub n: u64,
    pub commit: Option<String>,
    pub subject: Option<String>,
    pub input: String,
}

impl Step {
    /// A short hash, or else the input's name.
    pub fn label(&self) -> String {
        match &self.commit {
            Some(commit) if is_hash(commit) => commit[..7].to_owned(),
            Some(commit) => commit.clone(),
            None => self.commit_or_name(),
        }
    }

    pub fn commit_or_name(&self) -> String {
        let name = || {
            Path::new(&self.input)
                .file_name()
                .map_or_else(|| self.input.clone(), |name| name.to_string_lossy().into_owned())
        };
        self.commit.clone().unwrap_or_else(name)
    }
}

pub fn is_hash(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Either may be abbreviated.
pub fn same_commit(one: &str, other: &str) -> bool {
    one == other || is_hash(one) && is_hash(other) && (one.starts_with(other) || other.starts_with(one))
}

/// One directory of `<n>-<commit>` entries, or else each input in turn.
pub fn find(inputs: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Place>> {
    if let [directory] = inputs
        && directory.is_dir()
    {
        let listed = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.map_err(|error| Error::in_file(directory.display(), error))?;
        paths.sort();
        let (mut places, mut others) = (BTreeMap::<u64, Vec<Folder>>::new(), Vec::new());
        for path in paths {
            match named(&path) {
                (Some(n), folder) => places.entry(n).or_default().push(folder),
                _ => others.extend(path.file_name().map(|name| name.to_string_lossy().into_owned())),
            }
        }
        if !places.is_empty() {
            let note =
                format!("skipped {} not named <n>-<commit>: {}", counted(others.len(), "name"), first_few(&others, 5));
            diagnostics
                .extend((!others.is_empty()).then(|| Diagnostic::new(Severity::Note, directory.display(), note)));
            return Ok(places.into_iter().map(|(n, folders)| Place { n, folders }).collect());
        }
    }
    Ok((0..).zip(inputs).map(|(n, path)| Place { n, folders: vec![named(path).1] }).collect())
}

/// Reads `<n>-<commit>[-<variant>]`, or else looks for a hash, as in `pystats-2023-05-21-python-99b6418.json`.
fn named(path: &Path) -> (Option<u64>, Folder) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut stem = &*name;
    for extension in [".gz", ".zst", ".xz", ".tar", ".tgz", ".zip", ".json", ".txt"] {
        stem = stem.strip_suffix(extension).unwrap_or(stem);
    }
    let folder = |commit: Option<&str>, variant: &str| Folder {
        path: path.to_owned(),
        commit: commit.map(str::to_owned),
        variant: variant.to_owned(),
    };
    let is_dated = stem.get(..10).is_some_and(|date| date.parse::<chrono::NaiveDate>().is_ok());
    match stem
        .split_once('-')
        .filter(|_| !is_dated)
        .and_then(|(n, rest)| Some((crate::key::number(n).and(n.parse().ok())?, rest)))
    {
        Some((n, rest)) => {
            let (commit, variant) = rest.split_once('-').filter(|(commit, _)| is_hash(commit)).unwrap_or((rest, ""));
            (Some(n), folder(Some(commit), variant))
        }
        // All digits are likelier a date.
        None => (None, folder(stem.rsplit('-').find(|part| is_hash(part) && part.parse::<u64>().is_err()), "")),
    }
}

/// Orders steps as a `--commits` file does, where the n-th word is the commit of step n.
/// Returns the steps that it does not list, which go last.
pub fn follow_list<T>(steps: &mut [(Step, T)], list: &str) -> Vec<String> {
    let listed: Vec<&str> = list.split_whitespace().collect();
    let mut taken = vec![false; listed.len()];
    let mut positions: Vec<Option<usize>> = Vec::new();
    for (step, _) in &*steps {
        let at = (0..listed.len())
            .find(|&at| !taken[at] && step.commit.as_ref().is_some_and(|commit| same_commit(commit, listed[at])));
        at.inspect(|&at| taken[at] = true);
        positions.push(at);
    }
    let mut unlisted = Vec::new();
    for ((step, _), position) in steps.iter_mut().zip(positions) {
        let lacks_hash = !step.commit.as_deref().is_some_and(is_hash);
        let by_number = usize::try_from(step.n).ok().filter(|&n| lacks_hash && taken.get(n) == Some(&false));
        match position.or(by_number) {
            Some(at) => (step.n, step.commit) = (at as u64, Some(listed[at].to_owned())),
            None => {
                step.n = (listed.len() + unlisted.len()) as u64;
                unlisted.push(step.label());
            }
        }
    }
    steps.sort_by_key(|(step, _)| step.n);
    unlisted
}
