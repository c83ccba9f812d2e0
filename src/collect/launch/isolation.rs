//! Gives each launch a folder of its own in place of the one that every interpreter writes its dumps to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

use crate::collect::{cache, compiler, variables};
use crate::diagnostics::{Error, Result, about};

/// Fixed in the interpreter's source.
pub const SHARED_FOLDER: &str = "/tmp/py_stats";
pub const PRELOAD: &str = if cfg!(target_os = "macos") { "DYLD_INSERT_LIBRARIES" } else { "LD_PRELOAD" };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    /// The launch's folder is mounted over the shared one, in a mount namespace.
    Private,
    /// Processes see the shared folder, but a preloaded library redirects their dumps.
    Shared,
}

pub enum Isolator {
    Mount,
    Preload { library: PathBuf, _folder: TempDir },
}

impl Isolator {
    /// Without a wish, isolation is private where the system allows that, as it needs no compiler.
    pub fn new(wish: Option<Isolation>, c_compiler: &[String], scratch: &Path) -> Result<Self> {
        let mut causes = Vec::new();
        if wish != Some(Isolation::Shared) {
            match try_private_mount(scratch) {
                Ok(()) => return Ok(Self::Mount),
                Err(error) => causes.push(format!("a private {SHARED_FOLDER} is not allowed here ({error})")),
            }
        }
        if wish != Some(Isolation::Private) {
            match Self::compile(c_compiler) {
                Ok(isolator) => return Ok(isolator),
                Err(error) => causes.push(format!("cannot build the library for shared isolation: {error}")),
            }
        }
        Err(Error::new(causes.join(", and ")))
    }

    fn compile(c_compiler: &[String]) -> Result<Self> {
        let folder = library_folder()?;
        let (source, library) = (folder.path().join("redirect.c"), folder.path().join("redirect.so"));
        fs::write(&source, include_str!("redirect.c")).map_err(about(&source))?;
        let flags: &[OsString] = if cfg!(target_os = "linux") { &["-ldl".into()] } else { &[] };
        compiler::shared_library(c_compiler, &source, flags, &library)?;
        Ok(Self::Preload { library, _folder: folder })
    }

    /// Makes the command's process, and all that it starts, write their dumps to `dumps`. The library finds that
    /// folder by `$PYSTATS_LAUNCH`.
    pub fn apply(&self, command: &mut Command, dumps: &Path) -> Result<()> {
        match self {
            Self::Mount => mount_privately(command, dumps).map_err(about(dumps)),
            Self::Preload { library, .. } => variables::prepend(command, PRELOAD, library),
        }
    }
}

/// A new temporary folder from which libraries can be loaded.
pub fn library_folder() -> Result<TempDir> {
    let places = [std::path::absolute(std::env::temp_dir()).ok(), cache::folder().ok(), Some("/tmp".into())];
    let mut places = places.into_iter().flatten().filter(|place| can_preload_from(place));
    let folder = places.find_map(|place| TempDir::with_prefix_in("pystats-preload-", place).ok());
    folder.ok_or_else(|| Error::new("set TMPDIR to a folder that allows programs and has no spaces"))
}

/// The loader splits its list of libraries at spaces and colons.
fn can_preload_from(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    if rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC)) {
        return false;
    }
    !folder.to_string_lossy().contains([' ', ':'])
}

/// Only trying tells: a seccomp filter, AppArmor or a sysctl can each refuse a different step.
fn try_private_mount(folder: &Path) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    mount_privately(command.arg("--version"), folder)?;
    let status = command.output()?.status;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}

#[cfg(target_os = "linux")]
fn mount_privately(command: &mut Command, folder: &Path) -> io::Result<()> {
    // The mount point is never removed again: that would undo the mounts of any other `collect`.
    if fs::create_dir(SHARED_FOLDER).is_ok() {
        // Open to every user, as /tmp is.
        fs::set_permissions(SHARED_FOLDER, std::os::unix::fs::PermissionsExt::from_mode(0o1777))?;
    }
    crate::collect::unix::mount_privately(command, folder, SHARED_FOLDER)
}

#[cfg(not(target_os = "linux"))]
fn mount_privately(_: &mut Command, _: &Path) -> io::Result<()> {
    Err(io::Error::other("only Linux has mount namespaces"))
}
