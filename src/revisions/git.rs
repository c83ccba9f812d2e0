//! Runs git, unaffected by the repository that a hook or an alias was called from.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::collect::interrupt;
use crate::diagnostics::{Error, Result};

/// The variables that would send git to another repository than the one in its folder.
pub const REDIRECTING: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
];

/// With these, git runs no hook, starts no daemon, and writes no file beside the index that it is given.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "gc.auto=0",
];

pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).arg("--no-optional-locks").stdin(Stdio::null());
    for name in REDIRECTING {
        git.env_remove(name);
    }
    for setting in SETTINGS {
        git.args(["-c", setting]);
    }
    git
}

/// Ways to run a git command. A failure is an error in git's own words.
pub trait Run {
    fn bytes(&mut self) -> Result<Vec<u8>>;

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    fn path(&mut self) -> Result<PathBuf> {
        let output = self.bytes()?;
        Ok(path(output.strip_suffix(b"\n").unwrap_or(&output)))
    }

    /// For a command that was given `-z`.
    fn paths(&mut self) -> Result<Vec<PathBuf>> {
        Ok(self.bytes()?.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(path).collect())
    }
}

impl Run for Command {
    fn bytes(&mut self) -> Result<Vec<u8>> {
        let output = self.output().map_err(|error| Error::new(format!("cannot run git: {error}")))?;
        interrupt::check()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(match complaint.lines().collect::<Vec<_>>().join(" ") {
            nothing if nothing.is_empty() => format!("git ended with {}", output.status),
            complaint => format!("git: {}", complaint.trim_start_matches("fatal: ")),
        }))
    }
}

/// Standard input for a command that was given `-z --stdin`.
pub fn listing(paths: &[PathBuf]) -> std::io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    for path in paths {
        file.write_all(&[path.as_os_str().as_encoded_bytes(), b"\0"].concat())?;
    }
    file.rewind()?;
    Ok(file.into())
}

#[cfg(unix)]
fn path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
