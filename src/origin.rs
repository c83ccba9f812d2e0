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

/// Many origins, in half the room that they take one by one.
#[derive(Default)]
pub struct PackedOrigins {
    paths: Vec<u8>,
    names: String,
    /// Where each one's path and name end, and its offset.
    ends: Vec<(usize, usize, u64)>,
}

impl PackedOrigins {
    pub fn push(&mut self, origin: &Origin) {
        self.paths.extend_from_slice(&origin.path);
        self.names.push_str(&origin.name);
        self.ends.push((self.paths.len(), self.names.len(), origin.offset));
    }

    pub fn iter(&self) -> impl Iterator<Item = Origin> {
        let starts = std::iter::once(&(0, 0, 0)).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| Origin {
            path: self.paths[start.0..end.0].to_vec(),
            name: self.names[start.1..end.1].to_owned(),
            offset: end.2,
        })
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
