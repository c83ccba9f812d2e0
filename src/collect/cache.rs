//! The folder for all that is kept between runs. Any number of commands may use it at once.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::interrupt;
use super::launch::Outcome;
use crate::diagnostics::{Error, Result, about};

/// How many environments, and how many builds' bytecode, are kept.
const KEPT_ENTRIES: usize = 8;

pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("PYSTATS_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let Some(folder) = chosen.or_else(|| Some(dirs::cache_dir()?.join("pystats"))) else {
        return Err(Error::new("found no folder for the cache; set PYSTATS_CACHE to one"));
    };
    std::path::absolute(&folder).map_err(about(&folder))
}

/// A file name that changes whenever `inputs` do.
pub fn key(inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// A folder that stays for as long as it is in use or among those used last.
pub struct Entry {
    pub path: PathBuf,
    _in_use: File,
}

impl Entry {
    /// Also removes the oldest entries in `parent`.
    pub fn open(parent: &Path, key: &str) -> Result<Self> {
        fs::create_dir_all(parent).map_err(about(parent))?;
        let _only_we_prune = interrupt::lock(&parent.join("lock"))?;
        let path = parent.join(key);
        let marker = path.with_extension("used");
        let in_use = File::create(&marker).map_err(about(&marker))?;
        in_use.lock_shared().and_then(|()| in_use.set_modified(SystemTime::now())).map_err(about(&marker))?;
        fs::create_dir_all(&path).map_err(about(&path))?;
        prune(parent);
        Ok(Self { path, _in_use: in_use })
    }
}

/// What cannot be removed now is tried again next time.
fn prune(parent: &Path) {
    let files = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut markers: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|end| end == "used")).collect();
    markers.sort_by_cached_key(|marker| marker.metadata().and_then(|metadata| metadata.modified()).ok());
    for marker in markers.iter().rev().skip(KEPT_ENTRIES) {
        let is_idle = File::open(marker).is_ok_and(|file| file.try_lock().is_ok());
        if is_idle && fs::remove_dir_all(marker.with_extension("")).is_ok() {
            let _ = fs::remove_file(marker);
        }
    }
}

/// The answer in `file` if it `still_holds`, or else that of `work`. It is written last, so that work which was
/// interrupted is done again.
pub fn remembered<T: Serialize + DeserializeOwned>(
    file: &Path,
    still_holds: impl FnOnce(&T) -> bool,
    work: impl FnOnce() -> Result<Outcome<T>>,
) -> Result<Outcome<T>> {
    let _lock = lock(&file.with_extension("lock"))?;
    if let Ok(text) = fs::read(file) {
        match serde_json::from_slice(&text).ok().filter(still_holds) {
            Some(answer) => return Ok(Ok(answer)),
            None => fs::remove_file(file).map_err(about(file))?,
        }
    }
    let outcome = work()?;
    if let Ok(answer) = &outcome {
        fs::write(file, serde_json::to_vec(answer).map_err(Error::new)?).map_err(about(file))?;
    }
    Ok(outcome)
}

/// Makes the file's folder too.
pub fn lock(file: &Path) -> Result<File> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).map_err(about(folder))?;
    }
    interrupt::lock(file)
}
