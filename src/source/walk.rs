//! Finds the files below a folder, each once, however many links lead to it.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::notes::Notes;
use crate::origin::Origin;

/// A long listing is handed over in stretches that grow by this factor, so that work starts before it ends.
/// Each stretch is in path order, which the workers are faster with, so few are better.
const STRETCH_GROWTH: usize = 8;
/// Bounds the memory that a listing takes.
pub const LONGEST_STRETCH: usize = 8192;

pub fn next_stretch(files: usize) -> usize {
    files.saturating_mul(STRETCH_GROWTH).min(LONGEST_STRETCH)
}

pub struct Folder {
    path: PathBuf,
    /// What the paths and names of its files' origins start with.
    prefix: Origin,
}

impl Folder {
    fn new(path: PathBuf, within_input: Vec<u8>) -> Arc<Self> {
        let prefix = Origin { path: within_input, name: path.join("").display().to_string(), offset: 0 };
        Arc::new(Self { path, prefix })
    }
}

pub struct Listed {
    folder: Arc<Folder>,
    name: OsString,
}

impl Listed {
    /// Files that count as lying at the top of the input.
    pub fn at_top(paths: &[PathBuf]) -> Vec<Self> {
        let mut files = Vec::new();
        for siblings in paths.chunk_by(|one, other| one.parent() == other.parent()) {
            let folder = Folder::new(siblings[0].parent().unwrap_or(Path::new("")).to_owned(), Vec::new());
            let listed =
                |path: &PathBuf| Self { folder: folder.clone(), name: path.file_name().unwrap_or_default().to_owned() };
            files.extend(siblings.iter().map(listed));
        }
        files
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path.join(&self.name)
    }

    pub fn origin(&self) -> Origin {
        let Origin { path, name, .. } = &self.folder.prefix;
        Origin {
            path: [path, self.name.as_encoded_bytes()].concat(),
            name: [&**name, &self.name.to_string_lossy()].concat(),
            offset: 0,
        }
    }

    fn as_folder(&self) -> Arc<Folder> {
        Folder::new(self.path(), [&self.origin().path[..], &[0]].concat())
    }
}

/// Opens files relative to their folder, which spares the kernel walking the whole path each time.
#[derive(Default)]
pub struct OpenFolder(#[cfg(unix)] Option<(Arc<Folder>, File)>);

impl OpenFolder {
    #[cfg(unix)]
    pub fn open(&mut self, file: &Listed) -> io::Result<File> {
        use rustix::fs::{Mode, OFlags, openat};
        let open = match self.0.take().filter(|(folder, _)| Arc::ptr_eq(folder, &file.folder)) {
            Some(open) => open,
            None => (file.folder.clone(), File::open(file.folder.path.join("."))?),
        };
        let (_, folder) = self.0.insert(open);
        Ok(openat(&*folder, &file.name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?.into())
    }

    #[cfg(not(unix))]
    pub fn open(&mut self, file: &Listed) -> io::Result<File> {
        File::open(file.path())
    }
}

struct Walk<'a> {
    found: &'a mut dyn FnMut(Vec<Listed>),
    notes: &'a mut Notes,
    /// A folder's files are handed over early when there are this many.
    stretch: usize,
    /// They come last, so that a file is known by its own name if it has one here. Links to folders go first,
    /// so that a benchmark keeps its dumps.
    folder_links: VecDeque<Listed>,
    file_links: Vec<Listed>,
    /// The real paths of the root and of what links led to. Empty until a link is followed.
    covered: ahash::HashSet<PathBuf>,
}

/// Gives `found` the files, in path order unless a folder has more than `first_stretch` of them.
/// Fails only if `root` itself cannot be read; other trouble goes in the notes.
pub fn walk(
    root: &Path,
    first_stretch: usize,
    notes: &mut Notes,
    found: &mut dyn FnMut(Vec<Listed>),
) -> io::Result<()> {
    let (folder_links, file_links, covered) = Default::default();
    let mut walk = Walk { found, notes, stretch: first_stretch, folder_links, file_links, covered };
    walk.descend(&Folder::new(root.to_owned(), Vec::new()))?;
    if !walk.folder_links.is_empty() || !walk.file_links.is_empty() {
        walk.follow_links(root.canonicalize()?);
    }
    Ok(())
}

impl Walk<'_> {
    fn descend(&mut self, folder: &Arc<Folder>) -> io::Result<()> {
        let (mut files, mut others) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let name = entry.file_name();
            match entry.file_type() {
                Ok(kind) if !kind.is_file() => others.push((name, kind)),
                // A file whose kind is unknown is tried, so that opening it says what is wrong.
                _ => files.push((sort_prefix(&name), name)),
            }
            if files.len() >= self.stretch {
                self.stretch = next_stretch(self.stretch);
                self.hand_over(folder, &mut files);
            }
        }
        self.hand_over(folder, &mut files);

        others.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        for (name, kind) in others {
            let entry = Listed { folder: folder.clone(), name };
            if kind.is_symlink() && entry.path().is_dir() {
                self.folder_links.push_back(entry);
            } else if kind.is_symlink() {
                self.file_links.push(entry);
            } else if kind.is_dir() && entry.name != ".git" && !self.was_reached_by_link(&entry) {
                self.enter(&entry);
            } else {
                self.notes.skip(&entry.origin());
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, folder: &Arc<Folder>, files: &mut Vec<(u64, OsString)>) {
        if !files.is_empty() {
            files.sort_unstable();
            (self.found)(files.drain(..).map(|(_, name)| Listed { folder: folder.clone(), name }).collect());
        }
    }

    fn enter(&mut self, folder: &Listed) {
        if let Err(error) = self.descend(&folder.as_folder()) {
            self.notes.unreadable(Arc::new(folder.origin()), &error);
        }
    }

    fn was_reached_by_link(&self, folder: &Listed) -> bool {
        !self.covered.is_empty() && folder.path().canonicalize().is_ok_and(|real| self.covered.contains(&real))
    }

    fn follow_links(&mut self, root: PathBuf) {
        self.covered.insert(root.clone());
        while let Some(link) = self.folder_links.pop_front() {
            // A link to a folder above the input, or above itself, would take in all that lies beside them.
            let beside = link.folder.path.canonicalize().unwrap_or_default();
            if self.claim_target(&link, |target| !root.starts_with(target) && !beside.starts_with(target)) {
                self.enter(&link);
            }
        }
        for link in std::mem::take(&mut self.file_links) {
            if self.claim_target(&link, Path::is_file) {
                (self.found)(vec![link]);
            }
        }
    }

    /// Whether the link leads to something wanted that has not been read yet.
    fn claim_target(&mut self, link: &Listed, is_wanted: impl Fn(&Path) -> bool) -> bool {
        match link.path().canonicalize() {
            Ok(target) if is_wanted(&target) && !target.ancestors().any(|path| self.covered.contains(path)) => {
                return self.covered.insert(target);
            }
            Err(error) if !is_link_loop(&error) => self.notes.unreadable(Arc::new(link.origin()), &error),
            _ => self.notes.skip(&link.origin()),
        }
        false
    }
}

/// Dumps have random names, so their first bytes almost always settle the order.
fn sort_prefix(name: &OsStr) -> u64 {
    let bytes = name.as_encoded_bytes();
    u64::from_be_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

fn is_link_loop(error: &io::Error) -> bool {
    #[cfg(unix)]
    const CODE: i32 = libc::ELOOP;
    #[cfg(not(unix))]
    const CODE: i32 = 1921; // ERROR_CANT_RESOLVE_FILENAME
    error.raw_os_error() == Some(CODE)
}
