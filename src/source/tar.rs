//! Turns the entries of a tar into members, without unpacking it.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use tar::{Archive, Entries, Entry, EntryType};

use super::failure::{Outcome, corrupt, unsupported};
use super::member::Member;
use super::notes::Notes;
use super::pass::Pass;
use super::pipe::buffered;
use super::place::Place;
use super::queue::Batch;
use super::region::Region;
use super::repeats::{Listing, OWN_PATH, Repeats};
use super::text::WHOLE_FILE_BYTES;
use super::walk::next_stretch;
use crate::limits;

const BLOCK: u64 = 512;
/// A stream's entries are handed over when there are this many bytes, so that waking a worker is worth it.
const BATCH_BYTES: u64 = 512 << 10;
/// What an entry's place takes, so that empty entries fill a batch too.
const ENTRY_BYTES: u64 = 1 << 10;

/// The worker that goes through a tar. It reads those entries itself that it cannot hand over.
pub trait Worker {
    fn notes(&mut self) -> &mut Notes;
    fn repeats(&mut self) -> &mut Repeats;
    fn read_batch(&mut self, batch: Batch);
    fn read_large_entry(&mut self, place: &Place, entry: &mut dyn Read) -> Outcome;
}

/// One tar, as its entries go by.
pub struct Tar<'a, W> {
    worker: &'a mut W,
    pass: &'a Pass<'a>,
    archive: &'a Place,
    /// The whole tar, if its entries can be read where they lie.
    in_place: Option<&'a Region>,
    listing: Listing,
    /// Entries that have not been handed over yet.
    in_place_entries: Vec<(Place, Region)>,
    stretch: usize,
    batch: Vec<Member>,
    batch_bytes: u64,
}

impl<'a, W: Worker> Tar<'a, W> {
    pub fn new(worker: &'a mut W, pass: &'a Pass<'a>, archive: &'a Place) -> Self {
        let (in_place, listing, in_place_entries, batch, batch_bytes) = Default::default();
        let stretch = pass.first_stretch();
        Self { worker, pass, archive, in_place, listing, in_place_entries, stretch, batch, batch_bytes }
    }

    pub fn in_place(self, region: &'a Region) -> Outcome {
        let (meter, archive) = (Meter::default(), self.archive);
        let mut tar = tar_of(Metered { reader: region.clone(), meter: &meter });
        let outcome = Self { in_place: Some(region), ..self }.entries(tar.entries_with_seek()?, &meter);
        outcome.map_err(|failure| corrupt(failure, &archive.origin, "tar"))
    }

    /// This worker decompresses, and the others scan.
    pub fn stream(self, reader: &mut dyn Read) -> Outcome {
        let (meter, archive) = (Meter::default(), self.archive);
        let mut tar = tar_of(Metered { reader, meter: &meter });
        self.entries(tar.entries()?, &meter).map_err(|failure| corrupt(failure, &archive.origin, "tar"))
    }

    fn entries(mut self, entries: Entries<impl Read>, meter: &Meter) -> Outcome {
        let mut padding = 0;
        for (index, entry) in entries.enumerate() {
            if self.pass.is_refused() {
                return Ok(());
            }
            let mut entry = entry?;
            meter.enter_contents();
            self.entry(&mut entry, index)?;
            if self.in_place.is_none() {
                self.pass.read_to_checksum(&mut entry)?;
                padding = entry.size().wrapping_neg() % BLOCK;
            }
            meter.leave_contents();
        }
        if meter.trailing_zeros.get() < padding + BLOCK {
            return Err(io::Error::other("it has no end marker").into());
        }
        self.hand_over_in_place();
        self.hand_over_batch();
        self.worker.repeats().archive(self.archive, self.listing);
        Ok(())
    }

    fn entry(&mut self, entry: &mut Entry<impl Read>, index: usize) -> Outcome {
        let path = entry.path_bytes().into_owned();
        let place = self.archive.entry(&path, index);
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                self.listing.file(&path, index);
                match self.pass.corrections.paths_of(self.archive, index) {
                    None => self.contents(entry, &[place])?,
                    Some([]) => self.worker.notes().replaced(&place.origin),
                    Some(paths) => {
                        let place_of = |path: &Vec<u8>| {
                            if *path == OWN_PATH { place.clone() } else { self.archive.entry(path, index) }
                        };
                        self.contents(entry, &Vec::from_iter(paths.iter().map(place_of)))?;
                    }
                }
            }
            EntryType::Link => {
                if !self.listing.hard_link(&path, &entry.link_name_bytes().unwrap_or_default()) {
                    self.worker
                        .notes()
                        .unreadable(place.origin, &io::Error::other("a hard link to a file that the archive lacks"));
                }
            }
            EntryType::Directory | EntryType::XGlobalHeader => {}
            _ => self.worker.notes().skip(&place.origin),
        }
        Ok(())
    }

    /// Hard links give an entry several places.
    fn contents(&mut self, entry: &mut Entry<impl Read>, places: &[Place]) -> Outcome {
        let (start, size) = (entry.raw_file_position(), entry.size());
        if let Some(tar) = self.in_place.filter(|_| entry.header().entry_type() != EntryType::GNUSparse) {
            let region = tar.slice(start..start.saturating_add(size));
            if region.len() < size {
                return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
            }
            self.in_place_entries.extend(places.iter().map(|place| (place.clone(), region.clone())));
            if self.in_place_entries.len() >= self.stretch {
                self.stretch = next_stretch(self.stretch);
                self.hand_over_in_place();
            }
            return Ok(());
        }
        let region = match places {
            _ if size <= WHOLE_FILE_BYTES => {
                let mut bytes = vec![0; size as usize];
                entry.read_exact(&mut bytes)?;
                Region::of_bytes(bytes)
            }
            [place] => return self.worker.read_large_entry(place, entry),
            _ => buffered(entry, "a file with hard links in a compressed or piped tar")?,
        };
        for place in places {
            self.batch_bytes += size + ENTRY_BYTES;
            self.batch.push(Member::TarEntry(place.clone(), region.clone()));
        }
        if self.batch_bytes >= BATCH_BYTES {
            self.hand_over_batch();
        }
        Ok(())
    }

    fn hand_over_in_place(&mut self) {
        self.in_place_entries.sort_by(|(one, _), (other, _)| one.origin.cmp(&other.origin));
        self.pass.add(self.in_place_entries.drain(..).map(|(place, region)| Member::TarEntry(place, region)));
    }

    fn hand_over_batch(&mut self) {
        self.batch_bytes = 0;
        self.pass.options.progress.add_found(self.batch.len());
        if let Some(batch) = self.pass.queue.offer(std::mem::take(&mut self.batch)) {
            self.worker.read_batch(batch);
        }
    }
}

fn tar_of<R: Read>(reader: R) -> Archive<R> {
    let mut tar = Archive::new(reader);
    // Reads on past the end marker, as `cat a.tar b.tar` needs.
    tar.set_ignore_zeros(true);
    tar
}

/// Watches what the tar reader consumes between entries: it would hold a header of any size in memory, and takes
/// a cut between two entries for the end.
#[derive(Default)]
struct Meter {
    is_in_contents: Cell<bool>,
    /// Zero blocks aside.
    header_bytes: Cell<u64>,
    trailing_zeros: Cell<u64>,
}

impl Meter {
    fn enter_contents(&self) {
        self.is_in_contents.set(true);
    }

    fn leave_contents(&self) {
        self.is_in_contents.set(false);
        self.header_bytes.set(0);
        self.trailing_zeros.set(0);
    }
}

struct Metered<'a, R> {
    reader: R,
    meter: &'a Meter,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (length, Meter { is_in_contents, header_bytes, trailing_zeros }) = (self.reader.read(buffer)?, self.meter);
        if is_in_contents.get() {
            return Ok(length);
        }
        let zeros = buffer[..length].iter().rev().take_while(|byte| **byte == 0).count();
        trailing_zeros.set(zeros as u64 + if zeros == length { trailing_zeros.get() } else { 0 });
        if zeros < length || buffer.len() as u64 > BLOCK {
            header_bytes.set(header_bytes.get() + length as u64);
        }
        if header_bytes.get() > limits::TAR_HEADER_BYTES {
            return Err(unsupported(format!(
                "a tar header is past the limit of {} MiB",
                limits::TAR_HEADER_BYTES >> 20
            )));
        }
        Ok(length)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
