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
    bytes: Vec<u8>,
    /// Each is a whole name in `bytes`.
    names: Vec<Range<usize>>,
}

impl Files {
    pub fn new<'a>(folder: &Arc<Folder>, names: impl IntoIterator<Item = &'a OsStr>) -> Self {
        let mut files = Self { folder: folder.clone(), bytes: Vec::new(), names: Vec::new() };
        names.into_iter().for_each(|name| files.push(name));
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
        let start = self.bytes.len();
        self.bytes.extend_from_slice(name.as_encoded_bytes());
        self.names.push(start..self.bytes.len());
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.names.clear();
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.names.iter().map(|name| self.name(name))
    }

    fn name(&self, name: &Range<usize>) -> &OsStr {
        // SAFETY: these are all the bytes of one `OsStr`, as `push` got it.
        unsafe { OsStr::from_encoded_bytes_unchecked(&self.bytes[name.clone()]) }
    }

    pub fn sort(&mut self) {
        let bytes = |name: &Range<usize>| &self.bytes[name.clone()];
        // Dumps have random names, so their first bytes almost always settle the order.
        let prefix = |name: &[u8]| u64::from_be_bytes(std::array::from_fn(|at| name.get(at).copied().unwrap_or(0)));
        let mut sorted = Vec::from_iter(self.names.drain(..).map(|name| (prefix(bytes(&name)), name)));
        sorted.sort_unstable_by(|one, other| one.0.cmp(&other.0).then_with(|| bytes(&one.1).cmp(bytes(&other.1))));
        self.names.extend(sorted.into_iter().map(|(_, name)| name));
    }

    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Self> {
        self.names.chunks(size).map(|names| {
            let bytes = Vec::with_capacity(names.iter().map(Range::len).sum());
            let mut chunk = Self { folder: self.folder.clone(), bytes, names: Vec::with_capacity(names.len()) };
            names.iter().for_each(|name| chunk.push(self.name(name)));
            chunk
        })
    }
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
