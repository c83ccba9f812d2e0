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

/// Many origins, in little more room than their files' names take.
#[derive(Default)]
pub struct PackedOrigins {
    /// What some neighbours' paths and names start with, and how many they are.
    starts: Vec<(Origin, usize)>,
    /// What each one's path and name end with, and then a zero byte.
    ends: String,
}

impl PackedOrigins {
    pub fn push(&mut self, origin: &Origin) {
        let end = str::from_utf8(origin.file_name()).ok().filter(|end| origin.name.ends_with(end)).unwrap_or_default();
        let path = &origin.path[..origin.path.len() - end.len()];
        let (name, offset) = (&origin.name[..origin.name.len() - end.len()], origin.offset);
        match self.starts.last_mut() {
            Some((last, count)) if is_same_folder(&last.path, path) && last.name == name && last.offset == offset => {
                *count += 1;
            }
            _ => self.starts.push((Origin { path: path.to_vec(), name: name.to_owned(), offset }, 1)),
        }
        self.ends.extend([end, "\0"]);
    }

    pub fn iter(&self) -> impl Iterator<Item = Origin> {
        let starts = self.starts.iter().flat_map(|(start, count)| std::iter::repeat_n(start, *count));
        starts.zip(self.ends.split('\0')).map(|(Origin { path, name, offset }, end)| Origin {
            path: [path, end.as_bytes()].concat(),
            name: [name, end].concat(),
            offset: *offset,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_origins_come_back_as_they_were() {
        let origins: [(&[u8], &str, u64); 7] = [
            (b"", "<stdin>", 0),
            (b"a\0one.txt", "run/a/one.txt", 0),
            (b"a\0two.txt", "run/a/two.txt", 0),
            (b"a\0two.txt", "run/a/two.txt", 7),
            (b"a\0\xff.txt", "run/a/\u{fffd}.txt", 0),
            (b"b\0\xc3\xa9", "b.tar!/\u{e9}", 0),
            (b"b\0c", "b.tar!/other", 0),
        ];
        let origins = origins.map(|(path, name, offset)| Origin { path: path.into(), name: name.into(), offset });
        let mut packed = PackedOrigins::default();
        origins.iter().for_each(|origin| packed.push(origin));
        assert_eq!(Vec::from_iter(packed.iter()), origins);
        assert_eq!(packed.starts.len(), origins.len() - 1);
    }
}
