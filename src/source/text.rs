//! Gets a text file's bytes to the visitor, by mapping or by reading, whole or in pieces.

use std::io::{self, ErrorKind, Read};

use super::failure::{Outcome, shrank};
use super::mapped::Mapped;
use super::member::Member;
use super::notes::Notes;
use super::options::Io;
use super::pass::Pass;
use super::place::Place;
use super::region::Region;
use super::sniff::{HEAD_BYTES, Opening};
use super::visitor::{Sink, Use, Visitor};

/// Larger dumps are cut into pieces for several workers, and no more of a file is mapped at a time.
pub const WHOLE_FILE_BYTES: u64 = 4 << 20;
/// Small enough that the workers finish together.
const PIECE_BYTES: u64 = 2 << 20;
/// Holds the largest real dump, and stays in the processor's cache.
const BUFFER_BYTES: usize = 256 << 10;
/// The system copies faster into a buffer that starts on one.
const CACHE_LINE: usize = 64;

/// A worker's room to read into.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    /// How much [`Self::read_start`] last read.
    start_length: usize,
}

impl Buffer {
    fn room(&mut self) -> &mut [u8] {
        if self.bytes.is_empty() {
            self.bytes = vec![0; BUFFER_BYTES + CACHE_LINE];
        }
        let aligned = self.bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        &mut self.bytes[aligned..][..BUFFER_BYTES]
    }

    /// Enough of a file to tell its kind, and for most dumps all of it. It is never a mapping, which could change
    /// while it is taken for text.
    pub fn read_start<'a>(&'a mut self, region: &'a Region, maps: bool) -> io::Result<&'a [u8]> {
        if region.in_memory().is_none() {
            let wanted = if maps { HEAD_BYTES } else { BUFFER_BYTES };
            self.start_length = region.read_at(&mut self.room()[..wanted], 0)?;
        }
        Ok(self.start(region))
    }

    fn start<'a>(&'a mut self, region: &'a Region) -> &'a [u8] {
        let length = self.start_length;
        region.in_memory().unwrap_or_else(|| &self.room()[..length])
    }

    /// Passes on `region` from `offset`. Clears `maps` if the system would not map it, and reads instead.
    fn read_from(&mut self, region: &Region, mut offset: u64, maps: &mut bool, sink: Sink) -> Outcome {
        if let Some(bytes) = region.in_memory() {
            return sink(&bytes[offset as usize..]);
        }
        while offset < region.len() && *maps {
            let window = region.slice(offset..offset + WHOLE_FILE_BYTES);
            match window.on_disk().and_then(|(file, range)| Mapped::new(file, range)) {
                Some(mapped) => {
                    mapped.lend(&mut *sink)?;
                    offset += window.len();
                }
                None => *maps = false,
            }
        }
        while offset < region.len() {
            let room = self.room();
            match region.read_at(room, offset)? {
                0 => return Err(shrank().into()),
                length => {
                    sink(&room[..length])?;
                    offset += length as u64;
                }
            }
        }
        Ok(())
    }
}

/// A worker's means of reading text.
pub struct Text<'a, V> {
    pub pass: &'a Pass<'a>,
    pub visitor: &'a mut V,
    pub notes: &'a mut Notes,
    pub buffer: &'a mut Buffer,
}

impl<V: Visitor> Text<'_, V> {
    /// The buffer holds the start of `region`.
    pub fn region(&mut self, place: &Place, region: &Region) -> Outcome<Use> {
        let opening = Opening::of(self.buffer.start(region));
        if opening.is_dump && region.len() > WHOLE_FILE_BYTES && !self.pass.options.keeps_files_whole {
            let starts = piece_starts(region)?;
            let pieces =
                starts.windows(2).map(|pair| Member::Piece(place.clone(), pair[0], region.slice(pair[0]..pair[1])));
            self.pass.add(pieces);
            return Ok(Use::Whole);
        }
        let mut maps = self.pass.maps(region.len());
        let used = self.visitor.text(&place.origin, opening, |sink| {
            let start = if maps { &[] } else { self.buffer.start(region) };
            let offset = start.len() as u64;
            sink(start)?;
            self.buffer.read_from(region, offset, &mut maps, sink)
        });
        self.note_if_unmapped(place, region, maps);
        used
    }

    pub fn piece(&mut self, place: &Place, offset: u64, region: &Region) -> Outcome {
        let mut maps = self.pass.maps(WHOLE_FILE_BYTES);
        let outcome =
            self.visitor.piece(&place.origin, offset, |sink| self.buffer.read_from(region, 0, &mut maps, sink));
        if offset == 0 {
            self.note_if_unmapped(place, region, maps);
        }
        outcome
    }

    /// `whole` begins with `head`.
    pub fn stream(&mut self, place: &Place, head: &[u8], whole: &mut dyn Read) -> Outcome<Use> {
        let room = self.buffer.room();
        self.visitor.text(&place.origin, Opening::of(head), |sink| {
            // A dump is compared with a model only if it comes in one piece.
            let mut filled = 0;
            let ending = loop {
                match whole.read(&mut room[filled..]) {
                    Ok(0) => break Ok(()),
                    Ok(length) => filled += length,
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) => break Err(error.into()),
                }
                if filled == room.len() {
                    sink(&room[..std::mem::take(&mut filled)])?;
                }
            };
            sink(&room[..filled]).and(ending)
        })
    }

    fn note_if_unmapped(&mut self, place: &Place, region: &Region, was_mapped: bool) {
        if self.pass.options.io == Io::Mmap && !was_mapped && region.len() > 0 {
            self.notes.could_not_map(&place.origin);
        }
    }
}

/// Where the pieces start, and then the end. Cuts only before an opcode line, where the reader needs to know
/// nothing of the lines above.
fn piece_starts(region: &Region) -> io::Result<Vec<u64>> {
    const TRIES: u64 = 16;
    let opcode_line = memchr::memmem::Finder::new(b"\nopcode[");
    let mut window = [0; HEAD_BYTES];
    let mut starts = vec![0];
    for piece in 1..region.len().div_ceil(PIECE_BYTES) {
        for offset in (0..TRIES).map(|attempt| piece * PIECE_BYTES + attempt * HEAD_BYTES as u64) {
            let length = region.read_at(&mut window, offset)?;
            if let Some(at) = opcode_line.find(&window[..length]) {
                starts.push(offset + at as u64 + 1);
                break;
            }
        }
    }
    starts.push(region.len());
    Ok(starts)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_mapped_is_read() {
        const UNMAPPABLE: &str = "/proc/version";
        let (file, expected) = (std::fs::File::open(UNMAPPABLE).unwrap(), std::fs::read(UNMAPPABLE).unwrap());
        let (region, mut maps, mut passed_on) = (Region::of_file(file.into(), expected.len() as u64), true, Vec::new());
        let outcome = Buffer::default().read_from(&region, 0, &mut maps, &mut |bytes| {
            passed_on.extend_from_slice(bytes);
            Ok(())
        });
        assert!(outcome.is_ok() && !maps);
        assert_eq!(passed_on, expected);
    }
}
