//! Writes results so that a failure loses nothing: first to a temporary file, then into place.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::diagnostics::{Error, Result};
use crate::layout::names::UNFINISHED;

/// A result that is ready, but that nobody can see yet.
pub struct Staged {
    name: String,
    target: Target,
}

enum Target {
    Stdout(String),
    /// A pipe or device, which cannot be replaced.
    Stream(PathBuf, String),
    File(TempPath, PathBuf),
}

pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Whether writing to one would replace what was written to the other. Neither need exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| {
        let destination = through_links(path).ok()?;
        Some(folder_of(&destination).canonicalize().ok()?.join(destination.file_name()?))
    };
    let is_stream = is_stdout(one) || fs::metadata(one).is_ok_and(|metadata| !metadata.is_file());
    !is_stream && (one == other || real(one).is_some_and(|one| Some(one) == real(other)))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// No path means standard output.
pub fn stage(path: Option<&Path>, text: String) -> Result<Staged> {
    stage_as(path, text, UNFINISHED.0)
}

/// `prefix` begins the name of the temporary file.
pub fn stage_as(path: Option<&Path>, text: String, prefix: &str) -> Result<Staged> {
    let Some(path) = path.filter(|path| !is_stdout(path)) else {
        return Ok(Staged { name: "standard output".to_owned(), target: Target::Stdout(text) });
    };
    let name = path.display().to_string();
    let target = stage_path(path, text, prefix).map_err(|error| cannot_write(&name, &error))?;
    Ok(Staged { name, target })
}

fn stage_path(path: &Path, text: String, prefix: &str) -> io::Result<Target> {
    let existing = fs::metadata(path).ok();
    let names_a_descriptor = ["/dev/fd", "/dev/stderr", "/proc"].iter().any(|start| path.starts_with(start));
    match &existing {
        Some(metadata) if metadata.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Some(metadata) if !metadata.is_file() || names_a_descriptor => {
            return Ok(Target::Stream(path.to_owned(), text));
        }
        _ => {}
    }
    let destination = through_links(path)?;
    // Made like any other file, so that the umask decides its permissions.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let (mut file, temporary) = tempfile::Builder::new()
        .prefix(prefix)
        .suffix(UNFINISHED.1)
        .make_in(folder_of(&destination), create)?
        .into_parts();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    Ok(Target::File(temporary, destination))
}

/// Where `path` leads, whether or not a file is there yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Streams go first: they can still fail, and then no file has been replaced.
pub fn commit(mut staged: Vec<Staged>) -> Result<()> {
    staged.sort_by_key(|staged| matches!(staged.target, Target::File(..)));
    for Staged { name, target } in staged {
        let written = match target {
            Target::Stdout(text) => write_flushed(io::stdout().lock(), &text),
            Target::Stream(path, text) => {
                OpenOptions::new().append(true).open(path).and_then(|stream| write_flushed(stream, &text))
            }
            Target::File(temporary, destination) => temporary.persist(destination).map_err(|failure| failure.error),
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(cannot_write(&name, &error)),
            _ => {}
        }
    }
    Ok(())
}

fn write_flushed(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

pub fn cannot_write(name: &str, error: &io::Error) -> Error {
    Error::in_file(name, format!("cannot write: {error}"))
}
