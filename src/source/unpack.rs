//! Unpacks an archive into a temporary folder, for a series, whose steps are read one by one.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::sniff::Opening;
use super::{Input, Options, Outcome, Sink, Use, Visitor, refused};
use crate::diagnostics::{Diagnostic, Error, Result};
use crate::limits;
use crate::origin::{Origin, components};

const ONE_FILE: &str = "piped contents";

/// The folder is removed when this is dropped.
pub struct Unpacked {
    folder: tempfile::TempDir,
    /// What messages call the archive.
    name: String,
    /// A warning for each file that could not be unpacked.
    pub losses: Vec<Diagnostic>,
}

impl Unpacked {
    /// If `archive` is only one file, compressed or not, the folder holds that as [`ONE_FILE`].
    pub fn new(archive: &Path, options: &Options) -> Result<Self> {
        let name = super::input_name(archive);
        let folder = tempfile::tempdir().map_err(|error| Error::in_file(&name, format!("cannot unpack: {error}")))?;
        let written = AtomicU64::new(0);
        let visited = super::Source::new(Input::Path(archive), &name, options.clone())
            .visit(|| Writer { root: folder.path(), written: &written })?;
        let losses = visited.notes.losses();
        Ok(Self { folder, name, losses })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// `text` with the archive's name in place of the temporary folder's.
    pub fn in_users_terms(&self, text: &str) -> String {
        let text = text.replace(&self.path().join(ONE_FILE).display().to_string(), &self.name);
        text.replace(&self.path().display().to_string(), &format!("{}!", self.name))
    }
}

struct Writer<'a> {
    root: &'a Path,
    written: &'a AtomicU64,
}

impl Writer<'_> {
    /// `offset` is for a piece of a file.
    fn write(&self, origin: &Origin, offset: Option<u64>, read: impl FnOnce(Sink) -> Outcome) -> Outcome {
        let cannot = |error: io::Error| refused(origin, format!("cannot unpack into a temporary folder: {error}"));
        let path = self.root.join(harmless_path(origin));
        fs::create_dir_all(path.parent().unwrap_or(self.root)).map_err(cannot)?;
        let mut file =
            File::options().write(true).create(true).truncate(offset.is_none()).open(path).map_err(cannot)?;
        file.seek(SeekFrom::Start(offset.unwrap_or(0))).map_err(cannot)?;
        read(&mut |bytes| {
            if self.written.fetch_add(bytes.len() as u64, Relaxed) > limits::UNPACKED_BYTES {
                let limit = limits::UNPACKED_BYTES >> 30;
                return Err(refused(
                    origin,
                    format!("past the limit of {limit} GiB for an archive of steps; unpack it first"),
                ));
            }
            file.write_all(bytes).map_err(cannot)
        })
    }
}

impl Visitor for Writer<'_> {
    fn text(&mut self, origin: &Arc<Origin>, _: Opening, read: impl FnOnce(Sink) -> Outcome) -> Outcome<Use> {
        self.write(origin, None, read).map(|()| Use::Whole)
    }

    fn piece(&mut self, file: &Arc<Origin>, offset: u64, read: impl FnOnce(Sink) -> Outcome) -> Outcome {
        self.write(file, Some(offset), read)
    }

    fn json(&mut self, origin: &Arc<Origin>, start: &[u8], rest: &mut dyn Read) -> Outcome<Use> {
        let read = |sink: Sink| {
            sink(start)?;
            loop {
                match &super::read_up_to(rest, 1 << 20)?[..] {
                    [] => return Ok(()),
                    bytes => sink(bytes)?,
                }
            }
        };
        self.write(origin, None, read).map(|()| Use::Whole)
    }
}

/// An entry's path, with nothing in it that could lead out of the folder.
fn harmless_path(origin: &Origin) -> PathBuf {
    if origin.is_input() {
        return ONE_FILE.into();
    }
    let harmless = |name: &[u8]| match &*String::from_utf8_lossy(name) {
        ".." => "%2E%2E".to_owned(),
        name if cfg!(windows) => name.replace('\\', "%5C").replace(':', "%3A"),
        name => name.to_owned(),
    };
    components(&origin.path).map(harmless).collect()
}
