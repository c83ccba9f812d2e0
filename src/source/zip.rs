//! Lists and reads the entries of a zip. Each is compressed on its own, so any worker can take it.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::failure::{Outcome, corrupt, unsupported};
use super::notes::Notes;
use super::place::Place;
use super::region::Region;
use super::repeats::{Corrections, Listing, Repeats};

pub struct Zip {
    place: Place,
    archive: ZipArchive<Cursor>,
    /// The files to read, in path order, each with its index.
    pub entries: Vec<(Place, usize)>,
}

impl Zip {
    pub fn open(
        place: &Place,
        region: Region,
        corrections: &Corrections,
        notes: &mut Notes,
        repeats: &mut Repeats,
    ) -> io::Result<Self> {
        let archive = ZipArchive::new(Cursor(BufReader::new(region))).map_err(io_error)?;
        let (mut entries, mut listing) = (Vec::new(), Listing::default());
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(io_error)?;
            // Windows PowerShell writes backslashes.
            let path: Vec<u8> = entry.name_raw().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
            if path.ends_with(b"/") {
                continue;
            }
            if entry.encrypted() {
                return Err(unsupported("this zip is encrypted; unpack it first"));
            }
            if !matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated) {
                return Err(unsupported("this zip uses another compression method than deflate; unpack it first"));
            }
            let entry_place = place.entry(&path, index);
            listing.file(&path, index);
            if entry.is_symlink() {
                notes.skip(&entry_place.origin);
            } else if corrections.paths_of(place, index).is_some() {
                notes.replaced(&entry_place.origin);
            } else {
                entries.push((entry_place, index));
            }
        }
        repeats.archive(place, listing);
        entries.sort_by(|(one, _), (other, _)| one.origin.cmp(&other.origin));
        Ok(Self { place: place.clone(), archive, entries })
    }

    pub fn read(&self, index: usize, take: impl FnOnce(&mut dyn Read) -> Outcome) -> Outcome {
        let mut archive = self.archive.clone();
        let outcome =
            archive.by_index(index).map_err(|error| io_error(error).into()).and_then(|mut entry| take(&mut entry));
        outcome.map_err(|failure| corrupt(failure, &self.place.origin, "zip"))
    }
}

fn io_error(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        ZipError::UnsupportedArchive(cause) => {
            unsupported(format!("this zip cannot be read ({cause}); unpack it first"))
        }
        other => io::Error::other(other),
    }
}

/// A worker's own position in the zip.
struct Cursor(BufReader<Region>);

impl Clone for Cursor {
    fn clone(&self) -> Self {
        Self(BufReader::new(self.0.get_ref().clone()))
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
