//! Our own cache of bytecode, one for each build of the interpreter. The start-up hook is kept in it too.
//!
//! Python takes a `.pyc` file for valid whichever build compiled it, so those beside the sources would hide a change
//! to the compiler. They are neither read nor written.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::cache::{self, Entry};
use super::interpreter::Build;
use super::variables;
use crate::diagnostics::{Result, about};

const HOOK: [(&str, &str); 3] = [
    ("sitecustomize.py", include_str!("python/startup/sitecustomize.py")),
    ("_pystats_process.py", include_str!("python/startup/_pystats_process.py")),
    ("_pystats_children.py", include_str!("python/startup/_pystats_children.py")),
];

pub struct Bytecode {
    entry: Entry,
    full_version: String,
}

/// What the hook is to count.
#[derive(Clone, Copy)]
pub enum Counts {
    Everything,
    /// Only what pyperf measures.
    Measured,
}

impl Bytecode {
    /// Where the cache cannot be written, `scratch` stands in for it.
    pub fn open(build: &Build, scratch: &Path) -> Result<Self> {
        let binaries = build.library.iter().chain([&build.executable]);
        let contents: Vec<Vec<u8>> = binaries.map(|file| fs::read(file).map_err(about(file))).collect::<Result<_>>()?;
        let key = cache::key((contents, HOOK));
        let open_in = |folder: &Path| Entry::open(&folder.join("bytecode"), &key);
        let entry = cache::folder().and_then(|folder| open_in(&folder)).or_else(|_| open_in(scratch))?;
        let bytecode = Self { entry, full_version: build.full_version.clone() };
        let _lock = cache::lock(&bytecode.hook_folder().join("lock"))?;
        for (name, source) in HOOK {
            let file = bytecode.hook_folder().join(name);
            if !fs::read(&file).is_ok_and(|text| text == source.as_bytes()) {
                fs::write(&file, source).map_err(about(&file))?;
            }
        }
        bytecode.remove_outdated();
        Ok(bytecode)
    }

    /// Makes the command's processes use this cache.
    pub fn apply(&self, command: &mut Command) {
        command.env("PYTHONPYCACHEPREFIX", self.prefix()).env_remove("PYTHONDONTWRITEBYTECODE");
    }

    /// Makes the command's processes use this cache, and run the start-up hook.
    pub fn apply_with_hook(&self, command: &mut Command, counts: Counts) -> Result<()> {
        self.apply(command);
        match counts {
            Counts::Everything => command.env("PYSTATS_LAUNCH_COUNTS", "everything").env("PYTHONSTATS", "1"),
            Counts::Measured => command.env("PYSTATS_LAUNCH_COUNTS", "measured").env_remove("PYTHONSTATS"),
        };
        variables::prepend(command.env("PYSTATS_LAUNCH_VERSION", &self.full_version), "PYTHONPATH", &self.hook_folder())
    }

    pub fn prefix(&self) -> PathBuf {
        self.entry.path.join("pyc")
    }

    /// A file for a fact that holds as long as this cache lasts.
    pub fn note_file(&self, key: &str) -> PathBuf {
        self.entry.path.join("notes").join(key)
    }

    /// Whether any process has cached a module that still exists. Unlike the hook, this sees what pytest compiles.
    pub fn has_grown_since(&self, start: SystemTime) -> bool {
        self.files().any(|(file, written)| written >= start && self.source_of(&file).is_some())
    }

    fn hook_folder(&self) -> PathBuf {
        self.entry.path.join("startup")
    }

    /// Python misses an edit that keeps a source's size and comes within the same second, or keeps its time.
    fn remove_outdated(&self) {
        for (file, written) in self.files() {
            if self.source_of(&file).and_then(|source| last_change(&source)).is_none_or(|changed| changed > written) {
                let _ = fs::remove_file(&file);
                // This stops at the first folder that is not empty.
                let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
            }
        }
    }

    /// Each `.pyc` file, and when it was written.
    fn files(&self) -> impl Iterator<Item = (PathBuf, SystemTime)> {
        let entries = WalkDir::new(self.prefix()).into_iter().flatten();
        let files = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "pyc"));
        files.filter_map(|file| Some((file.path().to_owned(), file.metadata().ok()?.modified().ok()?)))
    }

    /// Python caches `/a/b.py` as `PREFIX/a/b.cpython-313.pyc`.
    fn source_of(&self, file: &Path) -> Option<Metadata> {
        let (stem, _) = file.file_name()?.to_str()?.rsplit_once(".cpython-")?;
        Path::new("/").join(file.strip_prefix(self.prefix()).ok()?).with_file_name(format!("{stem}.py")).metadata().ok()
    }
}

/// Unlike the time of modification, this cannot be set back.
#[cfg(unix)]
fn last_change(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;

    let since_1970 = std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_1970)
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}
