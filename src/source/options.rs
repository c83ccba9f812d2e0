//! How to get at an input's files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How file contents reach the scanner. The sums are the same either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Io {
    /// Whichever is faster for the file's size.
    #[default]
    Auto,
    /// Map every file into memory.
    Mmap,
    /// Read every file into a reused buffer.
    Read,
}

/// Below this, setting up a mapping costs more than copying. See `docs/performance.md`.
const MAP_FROM_BYTES: u64 = 2 << 20;
/// Each worker's mapping counts as memory in use.
const MAX_WORKERS_THAT_MAP: usize = 4;
/// Each takes up to a megabyte, and with more a report of a large folder would pass 32 MiB.
const MAX_WORKERS: usize = 8;

impl Io {
    pub(crate) fn maps(self, size: u64, workers: usize) -> bool {
        match self {
            Io::Auto => size >= MAP_FROM_BYTES && workers <= MAX_WORKERS_THAT_MAP,
            Io::Mmap => size > 0,
            Io::Read => false,
        }
    }
}

/// Counts files, and pieces of large files, for a progress bar.
#[derive(Debug, Default)]
pub struct Progress {
    found: AtomicU64,
    done: AtomicU64,
}

impl Progress {
    pub fn add_found(&self, count: usize) {
        self.found.fetch_add(count as u64, Relaxed);
    }

    pub fn add_done(&self, count: usize) {
        self.done.fetch_add(count as u64, Relaxed);
    }

    /// `(done, found)`.
    pub fn get(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.found.load(Relaxed))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub io: Io,
    /// At most this many workers; by default, one for each thread of the rayon pool.
    pub jobs: Option<usize>,
    pub progress: Arc<Progress>,
    /// Keeps a copy of any pipe, and not only of a piped archive.
    pub may_read_again: bool,
    /// No file is cut into pieces for several workers.
    pub keeps_files_whole: bool,
}

impl Options {
    pub fn workers(&self) -> usize {
        let threads = rayon::current_num_threads();
        self.jobs.unwrap_or(threads).clamp(1, threads).min(max_workers())
    }
}

/// Fewer than usual if the limit on open files allows no more, at a folder, a file and an archive each.
pub fn max_workers() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        const KEPT_FOR_OTHER_USES: u64 = 16;
        return usize::try_from(limit.saturating_sub(KEPT_FOR_OTHER_USES) / 3)
            .unwrap_or(usize::MAX)
            .clamp(1, MAX_WORKERS);
    }
    MAX_WORKERS
}
