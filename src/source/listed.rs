//! Files that a walk has found, and how to open them.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::origin::Origin;

pub struct Folder {
    pub path: PathBuf,
    /// What the paths and names of its files' origins start with.
    prefix: Origin,
}

impl Folder {
    /// Its files count as lying at the top of the input.
    pub fn at_top(path: &Path) -> Arc<Self> {
        Self::new(path.to_owned(), Vec::new())
    }

    fn new(path: PathBuf, within_input: Vec<u8>) -> Arc<Self> {
        let prefix = Origin { path: within_input, name: path.join("").display().to_string(), offset: 0 };
        Arc::new(Self { path, prefix })
    }

    pub fn origin_of(&self, entry: &OsStr) -> Origin {
        let Origin { path, name, .. } = &self.prefix;
        Origin {
            path: [path, entry.as_encoded_bytes()].concat(),
            name: [&**name, &entry.to_string_lossy()].concat(),
            offset: 0,
        }
    }

    pub fn subfolder(&self, entry: &OsStr) -> Arc<Self> {
        Self::new(self.path.join(entry), [&self.prefix.path, entry.as_encoded_bytes(), &[0]].concat())
    }
}

/// Some files of one folder. Their names lie together, so that passing them to another thread is cheap.
pub struct Files {
    pub folder: Arc<Folder>,
    text: String,
    names: Vec<Name>,
}

enum Name {
    InText(Range<usize>),
    NotUnicode(Box<OsStr>),
}

impl Name {
    fn get<'a>(&'a self, text: &'a str) -> &'a OsStr {
        match self {
            Name::InText(range) => text[range.clone()].as_ref(),
            Name::NotUnicode(name) => name,
        }
    }
}

impl Files {
    pub fn new<'a>(folder: &Arc<Folder>, names: impl Iterator<Item = &'a OsStr> + Clone) -> Self {
        let (count, bytes) = names.clone().fold((0, 0), |(count, bytes), name| (count + 1, bytes + name.len()));
        let mut files =
            Self { folder: folder.clone(), text: String::with_capacity(bytes), names: Vec::with_capacity(count) };
        names.for_each(|name| files.push(name));
        files
    }

    /// They count as lying at the top of the input.
    pub fn at_top(paths: &[PathBuf]) -> impl Iterator<Item = Self> {
        paths.chunk_by(|one, other| one.parent() == other.parent()).map(|siblings| {
            let folder = Folder::at_top(siblings[0].parent().unwrap_or(Path::new("")));
            Self::new(&folder, siblings.iter().map(|path| path.file_name().unwrap_or_default()))
        })
    }

    pub fn push(&mut self, name: &OsStr) {
        let start = self.text.len();
        self.names.push(match name.to_str() {
            Some(name) => {
                self.text.push_str(name);
                Name::InText(start..self.text.len())
            }
            None => Name::NotUnicode(name.into()),
        });
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.names.iter().map(|name| name.get(&self.text))
    }

    /// In path order, `size` at a time.
    pub fn sorted_chunks(&self, size: usize) -> Vec<Self> {
        let mut sorted = Vec::from_iter(self.names().map(|name| (sort_prefix(name), name)));
        sorted.sort_unstable();
        sorted.chunks(size).map(|chunk| Self::new(&self.folder, chunk.iter().map(|(_, name)| *name))).collect()
    }
}

/// Dumps have random names, so their first bytes almost always settle the order.
fn sort_prefix(name: &OsStr) -> u64 {
    let bytes = name.as_encoded_bytes();
    u64::from_be_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

/// Opens files relative to their folder, which spares the kernel walking the whole path each time.
#[derive(Default)]
pub struct OpenFolder(#[cfg(unix)] Option<(Arc<Folder>, File)>);

impl OpenFolder {
    #[cfg(unix)]
    pub fn open(&mut self, folder: &Arc<Folder>, name: &OsStr) -> io::Result<File> {
        use rustix::fs::{Mode, OFlags, openat};
        let open = match self.0.take().filter(|(open, _)| Arc::ptr_eq(open, folder)) {
            Some(open) => open,
            None => (folder.clone(), File::open(folder.path.join("."))?),
        };
        let (_, folder) = self.0.insert(open);
        Ok(openat(&*folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?.into())
    }

    #[cfg(not(unix))]
    pub fn open(&mut self, folder: &Arc<Folder>, name: &OsStr) -> io::Result<File> {
        File::open(folder.path.join(name))
    }
}
