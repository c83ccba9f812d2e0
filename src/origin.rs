//! Where counts came from.

use std::cmp::Ordering;

/// A file, or a piece of one. Origins compare in path order, whatever order they were read in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    /// The path within the input, with a zero byte between its components.
    pub path: Vec<u8>,
    /// The file as messages name it.
    pub name: String,
    pub offset: u64,
}

impl Ord for Origin {
    fn cmp(&self, other: &Self) -> Ordering {
        // Most comparisons are between two keys of one file.
        if std::ptr::eq(self, other) {
            return Ordering::Equal;
        }
        (&self.path, &self.name, self.offset).cmp(&(&other.path, &other.name, other.offset))
    }
}

impl PartialOrd for Origin {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Origin {
    /// The folders above the file, each followed by a zero byte.
    pub fn folder(&self) -> &[u8] {
        Self::folder_of(&self.path)
    }

    pub fn folder_of(path: &[u8]) -> &[u8] {
        &path[..memchr::memrchr(0, path).map_or(0, |at| at + 1)]
    }

    /// Empty for the input itself.
    pub fn file_name(&self) -> &[u8] {
        &self.path[self.folder().len()..]
    }

    /// Like [`Self::file_name`], but also for the input itself.
    pub fn last_name(&self) -> &str {
        Self::last_name_of(&self.name)
    }

    pub fn last_name_of(name: &str) -> &str {
        &name[memchr::memrchr2(b'/', b'\\', name.as_bytes()).map_or(0, |at| at + 1)..]
    }

    /// Whether this is the input itself, and not something inside it.
    pub fn is_input(&self) -> bool {
        self.path.is_empty()
    }

    /// The path within the input, with slashes.
    pub fn relative_path(&self) -> String {
        String::from_utf8_lossy(&self.path).replace('\0', "/")
    }
}

/// The top folder is empty, and with AVX-512 glibc is very slow to compare two empty slices.
pub fn is_same_folder(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}

/// The names in a path or folder of an [`Origin`].
pub fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    path.split(|byte| *byte == 0).filter(|part| !part.is_empty())
}
