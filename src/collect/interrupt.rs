//! Turns Ctrl-C into an error, which every wait checks for, so that children are stopped and files cleaned up.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::diagnostics::{Error, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Also catches SIGTERM and SIGHUP. Further calls do nothing.
pub fn catch() -> Result<()> {
    static CAUGHT: AtomicBool = AtomicBool::new(false);
    if CAUGHT.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let install = || ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    #[cfg(unix)]
    let installed = super::unix::respecting_nohup(install);
    #[cfg(not(unix))]
    let installed = install();
    installed.map_err(Error::new)
}

pub fn check() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Error::new("interrupted; nothing was saved"));
    }
    Ok(())
}

/// One turn of a polling loop.
pub fn pause() -> Result<()> {
    std::thread::sleep(Duration::from_millis(2));
    check()
}

/// Waits until no other thread or process holds the lock on `path`, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let cannot_lock = |error| Error::in_file(path.display(), format!("cannot lock: {error}"));
    let file = if path.exists() { File::open(path) } else { File::create(path) }.map_err(cannot_lock)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => pause()?,
            Err(TryLockError::Error(error)) => return Err(cannot_lock(error)),
        }
    }
}
