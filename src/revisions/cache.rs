//! The folder of builds, runs and logs, its lock, and the bound on its size.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::collect::{self, Observer, interrupt};
use crate::diagnostics::{Error, Result, about};

const DEFAULT_MEGABYTES: u64 = 4000;
const SHELVES: [&str; 3] = ["builds", "runs", "logs"];

pub struct Cache {
    /// The folder of all that pystats caches.
    pub home: PathBuf,
    root: PathBuf,
    most_bytes: u64,
}

/// The right to build and to change the cache. It is held for one revision at a time, so calls take turns.
pub struct Lock<'a> {
    pub cache: &'a Cache,
    pub file: File,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let megabytes = match std::env::var_os("PYSTATS_CACHE_MB").filter(|size| !size.is_empty()) {
            None => DEFAULT_MEGABYTES,
            Some(size) => size.to_str().and_then(|size| size.trim().parse().ok()).ok_or_else(|| {
                Error::new(format!("PYSTATS_CACHE_MB is \"{}\"; expected a whole number of megabytes", size.display()))
            })?,
        };
        let home = collect::cache::folder()?;
        let root = home.join("revisions");
        for shelf in SHELVES {
            fs::create_dir_all(root.join(shelf)).map_err(about(root.join(shelf)))?;
        }
        let root = root.canonicalize().map_err(about(&root))?;
        Ok(Self { home, root, most_bytes: megabytes.saturating_mul(1_000_000) })
    }

    /// Where a build lies while it is made or run. All have this one path, which therefore cannot change a count.
    pub fn active_build(&self) -> PathBuf {
        self.root.join("cpython")
    }

    /// Where builds wait in between.
    pub fn builds(&self) -> PathBuf {
        self.root.join("builds")
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join("runs")
    }

    pub fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn lock(&self, observer: &dyn Observer) -> Result<Lock<'_>> {
        let path = self.root.join("lock");
        if File::open(&path).is_ok_and(|file| file.try_lock().is_err()) {
            observer.note(&format!("waiting for another ab or bisect, which is using {}", self.root.display()));
        }
        let lock = Lock { cache: self, file: interrupt::lock(&path)? };
        // A build that was cut short may hold half-written files, which make would take for finished.
        remove(&self.active_build())?;
        Ok(lock)
    }
}

impl Lock<'_> {
    /// Deletes what was used longest ago, until the rest is within the bound.
    pub fn trim(&self) -> Result<()> {
        self.trim_to(self.cache.most_bytes).map(drop)
    }

    /// Returns the bytes that were freed.
    pub fn clear(&self) -> Result<u64> {
        self.trim_to(0)
    }

    fn trim_to(&self, most_bytes: u64) -> Result<u64> {
        // A build that is still here was never finished.
        remove(&self.cache.active_build())?;
        let mut entries = Vec::new();
        for shelf in SHELVES.map(|shelf| self.cache.root.join(shelf)) {
            for entry in fs::read_dir(&shelf).map_err(about(&shelf))?.flatten() {
                let used = entry.metadata().and_then(|metadata| metadata.modified()).map_err(about(entry.path()))?;
                entries.push((used, size(&entry.path()), entry.path()));
            }
        }
        entries.sort();
        let (total, mut freed) = (entries.iter().map(|(_, size, _)| size).sum::<u64>(), 0);
        for (_, size, path) in entries {
            if total - freed <= most_bytes {
                break;
            }
            // Moved first, so that an interruption leaves no half of a build on the shelf.
            let doomed = self.cache.active_build();
            fs::rename(&path, &doomed).map_err(about(&path))?;
            remove(&doomed)?;
            freed += size;
        }
        Ok(freed)
    }
}

/// Puts a file or folder last in line for deletion.
pub fn mark_as_used(path: &Path) {
    // At worst it is deleted early, and made again.
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// A file takes whole blocks.
fn size(path: &Path) -> u64 {
    const BLOCK: u64 = 4096;
    let files = WalkDir::new(path).into_iter().flatten().filter_map(|file| file.metadata().ok());
    files.map(|file| file.len().max(1).next_multiple_of(BLOCK)).sum()
}

/// Deletes a file or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(about(path)(error)),
        _ => Ok(()),
    }
}
