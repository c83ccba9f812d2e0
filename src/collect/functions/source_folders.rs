//! Remembers, on this machine only, the folders that source files were named relative to. No run holds a path.

use std::fs;
use std::path::PathBuf;

use indexmap::IndexSet;

use crate::collect::cache;

const FILE: &str = "source-folders.json";
const MOST_FOLDERS: usize = 500;

/// The newest first.
pub fn remembered() -> Vec<PathBuf> {
    let read = || serde_json::from_slice(&fs::read(cache::folder().ok()?.join(FILE)).ok()?).ok();
    read().unwrap_or_default()
}

/// If this fails, `where` shows no source lines, and nothing else is lost.
pub(super) fn remember(folders: impl IntoIterator<Item = PathBuf>) -> Option<()> {
    let usable = folders.into_iter().chain(remembered()).filter(|folder| folder.is_dir() && folder.to_str().is_some());
    let folders: IndexSet<PathBuf> = usable.take(MOST_FOLDERS).collect();
    let cache = cache::folder().ok()?;
    let file = tempfile::NamedTempFile::new_in(&cache).ok()?;
    fs::write(&file, serde_json::to_vec(&folders).ok()?).ok()?;
    file.persist(cache.join(FILE)).ok().map(drop)
}
