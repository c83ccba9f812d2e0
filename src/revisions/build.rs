//! Makes an interpreter of a revision, on top of the nearest build in the cache.
//!
//! Base, head and a search each keep a build of their own, so that none undoes another's. A build goes back on the
//! shelf only if make ended by itself; one that was cut short is left where the next holder of the lock deletes it.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

use super::cache::{self, Lock};
use super::recipe::Recipe;
use super::repository::Repository;
use super::tree::{self, Tree};
use super::{Attempt, Revision, Role, Setback, digest};
use crate::collect::descendants::Group;
use crate::collect::{Isolator, Observer, interrupt};
use crate::diagnostics::{Error, Result, about, counted};

/// In a build's folder: git's index of its files, and the tree that was last built there, or nothing if that failed.
const INDEX: &str = ".pystats-index";
const BUILT: &str = ".pystats-built";
const LOG_LINES: usize = 20;
const SECONDS_BETWEEN_LINES: u64 = 30;

pub struct Builder<'a> {
    pub repository: &'a Repository,
    pub recipe: &'a Recipe,
    pub lock: &'a Lock<'a>,
    pub observer: &'a dyn Observer,
}

/// A build at the cache's active path. Dropping it puts it back on the shelf.
pub struct Build {
    folder: PathBuf,
    shelved_at: PathBuf,
}

impl Build {
    pub fn interpreter(&self) -> PathBuf {
        // Where names ignore case, `python` is the folder `Python`.
        let with_suffix = self.folder.join("python.exe");
        if with_suffix.is_file() { with_suffix } else { self.folder.join("python") }
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        cache::mark_as_used(&self.folder);
        // If this fails, the build is made again.
        let _ = fs::rename(&self.folder, &self.shelved_at);
    }
}

impl Builder<'_> {
    pub fn build(&self, revision: &Revision, role: Role) -> Result<Attempt<Build>> {
        let Some(system) = tree::build_system(self.repository, revision)? else {
            return Ok(Err(Setback::new(format!("{} has no configure script, so it is not CPython", revision.name))));
        };
        let (cache, kind) = (self.lock.cache, digest((&self.recipe.key, system)));
        let shelf_of = |role: Role| cache.builds().join(format!("{kind}-{role}"));
        let (folder, own) = (cache.active_build(), shelf_of(role));
        let alike: Vec<PathBuf> = Role::ALL.map(shelf_of).into_iter().filter(|build| build.is_dir()).collect();
        let is_ready =
            |build: &&PathBuf| fs::read(build.join(BUILT)).is_ok_and(|tree| tree == revision.tree.as_bytes());
        if let Some(ready) = alike.iter().find(is_ready) {
            fs::rename(ready, &folder).map_err(about(ready))?;
            return Ok(Ok(Build { folder, shelved_at: ready.clone() }));
        }

        let log = cache.logs().join(format!("{}.log", digest((&kind, &revision.tree))));
        File::create(&log).map_err(about(&log))?;
        let how = if alike.is_empty() { "from scratch" } else { "incrementally" };
        self.observer.note(&format!("building {} {how}", revision.title()));
        alike.iter().for_each(|build| tree::wait_for_the_second_after(&build.join(BUILT)));
        match alike.first() {
            _ if own.is_dir() => fs::rename(&own, &folder).map_err(about(&own))?,
            Some(other) => self.copy(other, &folder)?,
            None => fs::create_dir(&folder).map_err(about(&folder))?,
        }
        Tree { repository: self.repository, folder: &folder, index: folder.join(INDEX) }.check_out(revision)?;
        if alike.is_empty() && !self.run("configuring", self.recipe.configure(&folder), &log)? {
            return Ok(Err(failure(revision, "configure", &log)));
        }
        let mut make = self.recipe.make(&folder);
        let _dumps = catch_dumps(&mut make, &folder);
        let is_made = self.run("compiling", make, &log)?;
        fs::write(folder.join(BUILT), if is_made { &revision.tree } else { "" }).map_err(about(&folder))?;
        let build = Build { folder, shelved_at: own };
        if !is_made {
            return Ok(Err(failure(revision, "make", &log)));
        }
        cache::remove(&log)?;
        Ok(Ok(build))
    }

    /// Keeps the files' times, which tell make what is up to date.
    fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        let copied = Command::new("cp").arg("-a").args([from, to]).output().map_err(about("cp"))?;
        interrupt::check()?;
        if copied.status.success() {
            return Ok(());
        }
        let complaint = String::from_utf8_lossy(&copied.stderr);
        Err(Error::in_file(from.display(), format!("cannot copy: {}", complaint.lines().next().unwrap_or_default())))
    }

    /// Whether the command succeeded.
    fn run(&self, stage: &str, mut command: Command, log: &Path) -> Result<bool> {
        let program = command.get_program().display().to_string();
        let cannot_run = |error| Error::in_file(&program, format!("cannot run: {error}"));
        let append = || File::options().append(true).open(log).map_err(about(log));
        // The lock is the command's input, so if we are killed, it stays locked until the command has ended too.
        command.stdin(self.lock.file.try_clone().map_err(cannot_run)?).stdout(append()?).stderr(append()?);
        self.observer.start_stage(stage, 0);
        self.observer.progress(stage);
        let (started, mut seconds) = (Instant::now(), 0);
        let mut group = Group::spawn(&mut command).map_err(cannot_run)?;
        loop {
            match group.leader.try_wait().map_err(cannot_run)? {
                None if started.elapsed().as_secs() > seconds => {
                    seconds = started.elapsed().as_secs();
                    self.show_progress(stage, seconds, log);
                }
                None => interrupt::pause()?,
                Some(status) if status.code().is_some() => return Ok(status.success()),
                Some(status) => {
                    return Err(Error::new(format!("{stage} was cut short: {program} ended with {status}")));
                }
            }
        }
    }

    fn show_progress(&self, stage: &str, seconds: u64, log: &Path) {
        let log = fs::read(log).unwrap_or_default();
        let state = match memchr::memmem::find_iter(&log, " -MMD ").count() {
            0 => stage.to_owned(),
            files => format!("{stage}, {} so far", counted(files, "file")),
        };
        self.observer.start_stage(&state, 0);
        if seconds.is_multiple_of(SECONDS_BETWEEN_LINES) {
            self.observer.progress(&format!("{state}, after {seconds} s"));
        }
    }
}

/// Before 3.13, each Python that make runs leaves a dump, which would add to those that the user collects by hand.
/// They are caught until the result is dropped. Where that is impossible, `collect` will say why.
fn catch_dumps(make: &mut Command, tree: &Path) -> Option<(Isolator, TempDir)> {
    // 3.13 moved this header.
    tree.join("Include/pystats.h").metadata().ok()?;
    let scratch = TempDir::new().ok()?;
    let dumps = scratch.path().join("dumps");
    fs::create_dir(&dumps).ok()?;
    let isolator = Isolator::new(None, &[], scratch.path()).ok()?;
    isolator.apply(make.env("PYSTATS_LAUNCH", scratch.path()), &dumps).ok()?;
    Some((isolator, scratch))
}

fn failure(revision: &Revision, step: &str, log: &Path) -> Setback {
    let cause = format!("{} does not build: {step} failed; the whole log is {}", revision.name, log.display());
    Setback { cause, output: end_of(log).unwrap_or_default() }
}

/// The last lines of a log. Other jobs go on after one has failed, so the first error is put before them.
fn end_of(log: &Path) -> std::io::Result<String> {
    const MOST_BYTES: u64 = 1 << 20;
    const LONGEST_LINE: usize = 200;
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().collect();
    let (earlier, last) = lines.split_at(lines.len().saturating_sub(LOG_LINES));
    let first_error = earlier.iter().find(|line| line.contains(" error: ")).into_iter().flat_map(|line| [*line, "..."]);
    let shorten = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    };
    Ok(first_error.chain(last.iter().copied()).map(shorten).collect::<Vec<_>>().join("\n"))
}
