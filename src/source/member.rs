//! A piece of work that any worker can take.

use std::sync::Arc;

use super::listed::Files;
use super::place::Place;
use super::region::Region;
use super::zip::Zip;

pub enum Member {
    /// The input itself.
    Input,
    Files(Files),
    /// A file of a tar: in place, or in memory if the tar can only be read forwards.
    TarEntry(Place, Region),
    ZipEntry(Place, Arc<Zip>, usize),
    /// Whole lines of a large dump, from this offset.
    Piece(Place, u64, Region),
}

impl Member {
    /// The bytes that it keeps in memory while it waits.
    pub fn held_bytes(&self) -> usize {
        match self {
            Member::TarEntry(_, region) => region.in_memory().map_or(0, <[u8]>::len),
            _ => 0,
        }
    }
}
