//! Finds the files below a folder, each once, however many links lead to it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listed::{Files, Folder};
use super::notes::Notes;
use crate::origin::Origin;

/// A long listing is handed over in stretches that grow by this factor, so that work starts before it ends.
/// Each stretch is in path order, which the workers are faster with, so few are better.
const STRETCH_GROWTH: usize = 16;
/// Bounds the memory that a listing takes.
pub const LONGEST_STRETCH: usize = 8192;

pub fn next_stretch(files: usize) -> usize {
    files.saturating_mul(STRETCH_GROWTH).min(LONGEST_STRETCH)
}

/// A folder, a link or anything else that is not a plain file.
struct Entry {
    folder: Arc<Folder>,
    name: OsString,
}

impl Entry {
    fn path(&self) -> PathBuf {
        self.folder.path.join(&self.name)
    }

    fn origin(&self) -> Origin {
        self.folder.origin_of(&self.name)
    }
}

struct Walk<'a> {
    found: &'a mut dyn FnMut(Files),
    notes: &'a mut Notes,
    /// A folder's files are handed over early when there are this many.
    stretch: usize,
    /// They come last, so that a file is known by its own name if it has one here. Links to folders go first,
    /// so that a benchmark keeps its dumps.
    folder_links: VecDeque<Entry>,
    file_links: Vec<Entry>,
    /// The real paths of the root and of what links led to. Empty until a link is followed.
    covered: ahash::HashSet<PathBuf>,
}

/// Gives `found` each folder's files, in stretches if there are more than `first_stretch`, and the folders in path order.
/// Fails only if `root` itself cannot be read; other trouble goes in the notes.
pub fn walk(root: &Path, first_stretch: usize, notes: &mut Notes, found: &mut dyn FnMut(Files)) -> io::Result<()> {
    let (folder_links, file_links, covered) = Default::default();
    let mut walk = Walk { found, notes, stretch: first_stretch, folder_links, file_links, covered };
    walk.descend(&Folder::at_top(root))?;
    if !walk.folder_links.is_empty() || !walk.file_links.is_empty() {
        walk.follow_links(root.canonicalize()?);
    }
    Ok(())
}

impl Walk<'_> {
    fn descend(&mut self, folder: &Arc<Folder>) -> io::Result<()> {
        let no_files = || Files::new(folder, std::iter::empty());
        let (mut files, mut others) = (no_files(), Vec::new());
        for entry in fs::read_dir(&folder.path)? {
            let entry = entry?;
            let name = entry.file_name();
            match entry.file_type() {
                Ok(kind) if !kind.is_file() => others.push((name, kind)),
                // A file whose kind is unknown is tried, so that opening it says what is wrong.
                _ => files.push(&name),
            }
            if files.len() >= self.stretch {
                self.stretch = next_stretch(self.stretch);
                (self.found)(std::mem::replace(&mut files, no_files()));
            }
        }
        (self.found)(files);

        others.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        for (name, kind) in others {
            let entry = Entry { folder: folder.clone(), name };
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

    fn enter(&mut self, entry: &Entry) {
        if let Err(error) = self.descend(&entry.folder.subfolder(&entry.name)) {
            self.notes.unreadable(Arc::new(entry.origin()), &error);
        }
    }

    fn was_reached_by_link(&self, folder: &Entry) -> bool {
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
                (self.found)(Files::new(&link.folder, std::iter::once(&*link.name)));
            }
        }
    }

    /// Whether the link leads to something wanted that has not been read yet.
    fn claim_target(&mut self, link: &Entry, is_wanted: impl Fn(&Path) -> bool) -> bool {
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

fn is_link_loop(error: &io::Error) -> bool {
    #[cfg(unix)]
    const CODE: i32 = libc::ELOOP;
    #[cfg(not(unix))]
    const CODE: i32 = 1921; // ERROR_CANT_RESOLVE_FILENAME
    error.raw_os_error() == Some(CODE)
}
