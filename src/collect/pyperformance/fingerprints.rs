//! Tells whether what was installed is still whole, and whether what it was made from has changed.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::collect::cache;
use crate::collect::interpreter::Build;

/// Keys of the interpreter's headers.
pub struct Headers {
    /// Any C extension depends on these.
    pub public: String,
    /// These change with most work on the interpreter, and an extension for the stable ABI cannot use them.
    internal: String,
}

impl Headers {
    pub fn of(build: &Build) -> Self {
        let (mut public, mut internal) = (Vec::new(), Vec::new());
        for folder in &build.include_folders {
            // In a build folder, only pyconfig.h is for extensions.
            let depth = if folder.join("Python.h").exists() { usize::MAX } else { 1 };
            for entry in WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten() {
                if entry.path().extension().is_some_and(|extension| extension == "h") {
                    let is_internal = entry.path().starts_with(folder.join("internal"));
                    if is_internal { &mut internal } else { &mut public }.push(cache::key(fs::read(entry.path()).ok()));
                }
            }
        }
        Self { public: cache::key(public), internal: cache::key(internal) }
    }
}

/// What an installation left in its folder.
#[derive(Serialize, Deserialize)]
pub struct Installed {
    sizes: Vec<(PathBuf, u64)>,
    /// The key of the internal headers, if an extension may have been compiled against them.
    internal_headers: Option<String>,
}

impl Installed {
    pub fn of(folder: &Path, headers: &Headers) -> Self {
        let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let sizes: Vec<(PathBuf, u64)> = files
            .filter(|file| file.path().to_str().is_some())
            .filter_map(|file| Some((file.path().to_owned(), file.metadata().ok()?.len())))
            .collect();
        let is_extension = |name: &str| name.ends_with(".so") && !name.ends_with(".abi3.so");
        let has_extension = sizes.iter().any(|(file, _)| is_extension(&file.to_string_lossy()));
        Self { sizes, internal_headers: has_extension.then(|| headers.internal.clone()) }
    }

    /// Files that came later are no harm: some benchmarks add their own.
    pub fn still_holds(&self, headers: &Headers) -> bool {
        self.internal_headers.as_ref().is_none_or(|key| *key == headers.internal)
            && self.sizes.iter().all(|(file, size)| file.metadata().is_ok_and(|now| now.len() == *size))
    }
}

/// A key that changes with each edit, if the requirement is a file or a folder on this machine.
pub fn of_local(requirement: &str) -> Option<String> {
    let path = match requirement.split_once("file://") {
        Some((_, url)) => percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned(),
        // As for pip, a bare name means the package of that name.
        None if requirement.contains(['/', '.']) => requirement.to_owned(),
        None => return None,
    };
    // Extras follow the path in brackets.
    let path =
        Path::new(&path).canonicalize().or_else(|_| fs::canonicalize(path.split('[').next().unwrap_or(""))).ok()?;
    let files =
        WalkDir::new(&path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_source).flatten();
    let states = files.filter_map(|file| {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((file.into_path(), metadata.len(), metadata.modified().ok()))
    });
    Some(cache::key(states.collect::<Vec<_>>()))
}

/// False for what git, pip and Python put beside the sources.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_generated = || {
        name.starts_with('.')
            || name.ends_with(".egg-info")
            || name == "__pycache__"
            || entry.depth() == 1 && (name == "build" || name == "venv")
    };
    entry.depth() == 0 || !entry.file_type().is_dir() || !is_generated()
}
