//! Runs commands so that the dumps of each, and of all that it starts, end up in a folder of their own.
//!
//! Set-up goes through here too, because before 3.13 every process writes a dump, wanted or not.

pub mod descendants;
mod isolation;
pub mod process;
mod process_log;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;

use super::Observer;
use super::bytecode::Counts;
use crate::diagnostics::{Error, Result, about};
pub use isolation::{Isolation, Isolator, PRELOAD, SHARED_FOLDER, library_folder};
use process::Ending;
pub use process_log::ProcessLog;

pub struct Launcher {
    isolator: Isolator,
    scratch: TempDir,
}

pub struct Finished {
    pub ending: Ending,
    /// Those that hold counts.
    pub dumps: Vec<PathBuf>,
    pub log: ProcessLog,
    /// Dumps of zeros included.
    files: usize,
    _folder: TempDir,
}

/// Why a command gave no result.
pub struct Fault {
    pub reason: String,
    pub output: String,
}

/// A fault costs one benchmark, where an `Error` ends the whole run.
pub type Outcome<T> = std::result::Result<T, Fault>;

impl Launcher {
    pub fn new(wish: Option<Isolation>, c_compiler: &[String], scratch: TempDir) -> Result<Self> {
        Ok(Self { isolator: Isolator::new(wish, c_compiler, scratch.path())?, scratch })
    }

    /// A folder that lasts as long as this does.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn run(&self, command: Command, timeout: Option<Duration>) -> Result<Finished> {
        self.run_adjusted(command, timeout, &|_| {})
    }

    /// `adjust` has the last word on the command.
    pub fn run_adjusted(
        &self,
        mut command: Command,
        timeout: Option<Duration>,
        adjust: &dyn Fn(&mut Command),
    ) -> Result<Finished> {
        let folder = self.new_folder()?;
        let dumps = folder.path().join("dumps");
        let log = fs::create_dir(&dumps).and_then(|()| fs::File::create_new(folder.path().join("log")));
        let mut log = ProcessLog::of(log.map_err(about(folder.path()))?);
        self.isolator.apply(command.env("PYSTATS_LAUNCH", folder.path()), &dumps)?;
        adjust(&mut command);
        let ending = process::run(command, timeout, &mut log)?;
        log.update();
        let (files, dumps) = list_dumps(&dumps).map_err(about(&dumps))?;
        Ok(Finished { ending, dumps, log, files, _folder: folder })
    }

    /// Runs a command whose counts are of no interest.
    pub fn set_up(&self, command: Command, timeout: Option<Duration>) -> Result<Outcome<()>> {
        Ok(self.run(command, timeout)?.ending.success())
    }

    /// Runs a command with the path of a file as its last argument, and reads the JSON that it writes there.
    pub fn ask<T: serde::de::DeserializeOwned>(
        &self,
        mut command: Command,
        timeout: Option<Duration>,
    ) -> Result<Outcome<T>> {
        let folder = self.new_folder()?;
        let file = folder.path().join("answer.json");
        command.arg(&file);
        Ok(self.run(command, timeout)?.ending.answer(&file))
    }

    /// Puts one of our programs where an interpreter or a compiler can read it.
    pub fn write_program(&self, name: &str, source: &str) -> Result<PathBuf> {
        let path = self.scratch().join(name);
        fs::write(&path, source).map_err(about(&path))?;
        Ok(path)
    }

    fn new_folder(&self) -> Result<TempDir> {
        TempDir::new_in(self.scratch()).map_err(about(self.scratch()))
    }
}

impl Finished {
    /// A fault unless the command succeeded, and its dumps hold all of its work once.
    pub fn fully_counted(&self, counts: Counts) -> Outcome<()> {
        self.ending.success()?;
        let reason = match self.log.miscount(self.files) {
            Some(_) if self.ending.left_children && self.log.has_running() => {
                let seconds = process::GRACE.as_secs();
                format!("left a child running for over {seconds} s, whose work is lost; wait for it, or give --timeout")
            }
            _ if self.dumps.is_empty() => "left no dump".to_owned(),
            Some(miscount) => miscount,
            None if matches!(counts, Counts::Everything) && !self.log.is_hooked && self.files > 1 => {
                "has children, which cannot be counted under python -I, -E or -S; leave that option out".to_owned()
            }
            None => return Ok(()),
        };
        Err(self.ending.fault(reason))
    }
}

impl Fault {
    /// Says which step of a benchmark it was that failed.
    pub fn during(self, step: &str) -> Self {
        Self { reason: format!("{step} {}", self.reason), ..self }
    }

    /// For a step that no benchmark can do without.
    pub fn fatal(self, step: &str, observer: &dyn Observer) -> Error {
        observer.output(&self.output);
        Error::new(self.during(step).reason)
    }
}

/// The number of files, and those that hold counts. 3.12 writes zeros for a process that had counting switched off.
fn list_dumps(folder: &Path) -> io::Result<(usize, Vec<PathBuf>)> {
    let (mut files, mut dumps) = (0, Vec::new());
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if !path.is_file() {
            continue;
        }
        files += 1;
        let text = fs::read(&path)?;
        let has = |key: &str| memchr::memmem::find(&text, key.as_bytes()).is_some();
        // A dump that was cut short has neither key. It is kept, so that the damage is reported.
        if has("].execution_count") || !has("Frames pushed") {
            dumps.push(path);
        }
    }
    Ok((files, dumps))
}
