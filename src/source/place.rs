//! Where a file lies within the input.

use std::hash::Hash;
use std::sync::Arc;

use crate::layout::names;
use crate::origin::Origin;

#[derive(Clone)]
pub struct Place {
    pub origin: Arc<Origin>,
    /// The layers of compression and archiving around it.
    pub depth: usize,
    /// The same each time the input is read, and different for two entries of one name.
    pub id: u64,
    pub is_in_archive: bool,
}

impl Place {
    pub fn on_disk(origin: Origin) -> Self {
        Self { id: stable_hash(&origin.path), origin: Arc::new(origin), depth: 0, is_in_archive: false }
    }

    /// The same file, below one more layer of compression or encoding.
    pub fn unwrapped(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }

    /// Places an entry of this archive where unpacking beside the archive would. A loose entry of an inner
    /// archive goes in a folder named after that archive, so that `nbody.tar.gz` is a benchmark.
    pub fn entry(&self, path: &[u8], index: usize) -> Self {
        let archive = &self.origin;
        let mut parts: Vec<&[u8]> = entry_components(path).collect();
        let name = format!("{}!/{}", archive.name, String::from_utf8_lossy(&parts.join(&b'/')));
        if parts.len() == 1 && !archive.is_input() {
            parts.insert(0, names::archive_stem(archive.file_name()));
        }
        let origin = Origin { path: [archive.folder(), &parts.join(&0)].concat(), name, offset: 0 };
        Self {
            origin: Arc::new(origin),
            depth: self.depth + 1,
            id: stable_hash((self.id, index, path)),
            is_in_archive: true,
        }
    }
}

/// `./a//b` is `a/b`.
pub fn entry_components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| *byte == b'/').filter(|part| !matches!(*part, b"" | b"."))
}

/// The same for equal values throughout this process.
pub fn stable_hash(value: impl Hash) -> u64 {
    // Hashes stand in for names here, so this is SipHash, whose 64 bits are all good.
    std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), value)
}
