//! One worker: takes members from the queue, and decides what each one is.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::decompress::Decompressor;
use super::failure::{Failure, Outcome, corrupt, refused};
use super::input::{Input, STDIN};
use super::listed::{Files, OpenFolder};
use super::member::Member;
use super::notes::Notes;
use super::pass::Pass;
use super::pipe::{Tee, buffered};
use super::place::Place;
use super::prefetch;
use super::queue::Batch;
use super::region::{Region, size_and_time};
use super::repeats::Repeats;
use super::sniff::{Content, HEAD_BYTES, read_up_to, sniff};
use super::tar::{self, Tar};
use super::text::{Buffer, Text};
use super::visitor::{Use, Visitor};
use super::walk;
use super::zip::Zip;
use crate::layout::names;
use crate::limits;
use crate::origin::Origin;

const COMPRESSED_BUFFER_BYTES: usize = 128 << 10;

pub struct Opener<'a, V> {
    pass: &'a Pass<'a>,
    visitor: V,
    notes: Notes,
    repeats: Repeats,
    buffer: Buffer,
    folder: OpenFolder,
}

impl<'a, V: Visitor> Opener<'a, V> {
    /// Works until the queue is done. `None` if the others left nothing to do.
    pub fn work(pass: &'a Pass<'a>, new_visitor: impl Fn() -> V) -> Option<(V, Notes, Repeats)> {
        let mut opener = None;
        while let Some((batch, _turn)) = pass.queue.take() {
            let new = || {
                let (notes, repeats, buffer, folder) = Default::default();
                Self { pass, visitor: new_visitor(), notes, repeats, buffer, folder }
            };
            opener.get_or_insert_with(new).batch(batch);
        }
        let Self { mut visitor, notes, repeats, .. } = opener?;
        if let Err(failure) = visitor.finish() {
            pass.refuse(&Arc::default(), failure.into_error(pass.name));
        }
        Some((visitor, notes, repeats.finish()))
    }

    fn batch(&mut self, batch: Batch) {
        for member in batch {
            let count = match &member {
                Member::Input => 0,
                Member::Files(files) => files.len(),
                _ => 1,
            };
            match member {
                Member::Input => {
                    self.read(
                        Place::on_disk(Origin { name: self.pass.name.to_owned(), ..Origin::default() }),
                        Self::input,
                    );
                }
                Member::Files(files) => self.files(&files),
                Member::TarEntry(place, region) => self.read(place, |this, place| this.region(place, &region, None)),
                Member::ZipEntry(place, zip, index) => {
                    self.read(place, |this, place| zip.read(index, |entry| this.checked_stream(place, entry)));
                }
                Member::Piece(place, offset, region) => {
                    self.read(place, |this, place| this.text().piece(place, offset, &region));
                }
            }
            self.pass.options.progress.add_done(count);
        }
    }

    fn files(&mut self, files: &Files) {
        let mut first = prefetch::if_cold(files, &mut self.folder);
        for name in files.names() {
            let opened = first.take();
            self.read(Place::on_disk(files.folder.origin_of(name)), |this, place| {
                let file = opened.map_or_else(|| this.folder.open(&files.folder, name), Ok)?;
                this.file(place, file)
            });
        }
    }

    /// Calls `read` if the file is wanted, and deals with its failure.
    fn read(&mut self, place: Place, read: impl FnOnce(&mut Self, &Place) -> Outcome) {
        if self.pass.is_refused_before(&place.origin) || !self.is_wanted(&place) {
            return;
        }
        match read(self, &place) {
            Ok(()) => {}
            Err(Failure::Io(error)) if !place.origin.is_input() => self.notes.unreadable(place.origin, &error),
            Err(failure) => self.pass.refuse(&place.origin, failure.into_error(self.pass.name)),
        }
    }

    /// Whether a file is worth opening, going by its name.
    fn is_wanted(&mut self, place: &Place) -> bool {
        let name = place.origin.file_name();
        if self.pass.corrections.is_copy(place) {
            self.notes.copy(&place.origin);
        } else if names::is_unfinished_output(name) || names::is_known_report(name) {
            self.notes.skip(&place.origin);
        } else {
            return true;
        }
        false
    }

    fn input(&mut self, place: &Place) -> Outcome {
        let pass = self.pass;
        match (pass.spool.get(), pass.input) {
            (Some(copy), _) => self.region(place, copy.as_ref().map_err(|cause| refused(&place.origin, cause))?, None),
            (_, Input::Files(paths)) => {
                Files::at_top(paths).for_each(|files| pass.add_files(files));
                Ok(())
            }
            (_, Input::Path(root)) if pass.is_folder => Ok(self.list(root)?),
            (_, Input::Path(path)) if path == Path::new(STDIN) => self.pipe(place, &mut io::stdin().lock()),
            (_, Input::Path(path)) => self.file(place, File::open(path)?),
        }
    }

    fn list(&mut self, root: &Path) -> io::Result<()> {
        let (pass, mut notes) = (self.pass, Notes::default());
        walk::walk(root, pass.first_stretch(), &mut notes, &mut |files| {
            pass.add_files(files);
            while let Some(batch) = pass.queue.surplus() {
                self.batch(batch);
            }
        })?;
        self.notes.absorb(notes);
        Ok(())
    }

    fn file(&mut self, place: &Place, mut file: File) -> Outcome {
        match size_and_time(&file)? {
            (0, _) if place.origin.is_input() => self.pipe(place, &mut file),
            (0, _) => self.stream(place, &mut file),
            (size, modified) => self.region(place, &Region::of_file(Arc::new(file), size), modified),
        }
    }

    fn pipe(&mut self, place: &Place, reader: &mut dyn Read) -> Outcome {
        let head = read_up_to(reader, HEAD_BYTES)?;
        let mut whole = Cursor::new(&head).chain(reader);
        let is_archive = matches!(sniff(&head), Content::Compressed(_) | Content::Tar | Content::Zip);
        if !is_archive && !self.pass.options.may_read_again {
            return self.stream(place, &mut whole);
        }
        let mut tee = Tee::new(whole);
        self.stream(place, &mut tee)?;
        self.pass.spool.get_or_init(|| tee.into_copy());
        Ok(())
    }

    /// A file that can be read at any position.
    fn region(&mut self, place: &Place, region: &Region, modified: Option<SystemTime>) -> Outcome {
        check_depth(place)?;
        let start = self.buffer.read_start(region, self.pass.maps(region.len()))?;
        let used = match sniff(start) {
            Content::Text => {
                let used = self.text().region(place, region)?;
                if let Some(time) = modified.filter(|_| used != Use::Skipped) {
                    self.notes.written_at(&place.origin, time);
                }
                used
            }
            Content::Json => {
                self.visitor.json(&place.origin, start, &mut region.slice(start.len() as u64..u64::MAX))?
            }
            Content::Tar => return self.tar(place).in_place(region),
            Content::Zip => return self.zip(place, region.clone()),
            Content::Compressed(_) | Content::Utf16(_) => return self.stream(place, &mut region.clone()),
        };
        self.record(place, used);
        Ok(())
    }

    /// A file that can only be read forwards.
    fn stream(&mut self, place: &Place, reader: &mut dyn Read) -> Outcome {
        check_depth(place)?;
        let head = read_up_to(reader, HEAD_BYTES)?;
        let content = sniff(&head);
        let mut whole = Cursor::new(&head).chain(reader);
        let used = match content {
            Content::Text => self.text().stream(place, &head, &mut whole)?,
            Content::Json => self.visitor.json(&place.origin, &[], &mut whole)?,
            Content::Tar => return self.tar(place).stream(&mut whole),
            Content::Zip => return self.zip(place, buffered(&mut whole, "a piped or nested zip")?),
            Content::Utf16(encoding) => {
                let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(whole);
                return self.stream(&place.unwrapped(), &mut decoder);
            }
            Content::Compressed(compression) => {
                let mut decoder =
                    Decompressor::new(compression, BufReader::with_capacity(COMPRESSED_BUFFER_BYTES, whole))?;
                let outcome = self.checked_stream(&place.unwrapped(), &mut decoder);
                return outcome.map_err(|failure| corrupt(failure, &place.origin, compression.name()));
            }
        };
        self.record(place, used);
        Ok(())
    }

    /// A stream whose checksum follows its end.
    fn checked_stream(&mut self, place: &Place, reader: &mut dyn Read) -> Outcome {
        self.stream(place, reader)?;
        Ok(self.pass.read_to_checksum(reader)?)
    }

    fn text(&mut self) -> Text<'_, V> {
        Text { pass: self.pass, visitor: &mut self.visitor, notes: &mut self.notes, buffer: &mut self.buffer }
    }

    fn tar<'b>(&'b mut self, place: &'b Place) -> Tar<'b, Self> {
        self.note_archive(place);
        let pass = self.pass;
        Tar::new(self, pass, place)
    }

    fn zip(&mut self, place: &Place, region: Region) -> Outcome {
        let zip = Zip::open(place, region, self.pass.corrections, &mut self.notes, &mut self.repeats);
        let mut zip = zip.map_err(|error| corrupt(error.into(), &place.origin, "zip"))?;
        self.note_archive(place);
        let (entries, zip) = (std::mem::take(&mut zip.entries), Arc::new(zip));
        self.pass.add(entries.into_iter().map(|(place, index)| Member::ZipEntry(place, zip.clone(), index)));
        Ok(())
    }

    /// A backup beside the dumps that it holds deserves a look.
    fn note_archive(&mut self, place: &Place) {
        if !place.origin.is_input() && !place.is_in_archive {
            self.notes.archive_among_files(&place.origin);
        }
    }

    fn record(&mut self, place: &Place, used: Use) {
        match used {
            Use::Skipped => self.notes.skip(&place.origin),
            _ => self.repeats.claim(place, used),
        }
    }
}

impl<V: Visitor> tar::Worker for Opener<'_, V> {
    fn notes(&mut self) -> &mut Notes {
        &mut self.notes
    }

    fn repeats(&mut self) -> &mut Repeats {
        &mut self.repeats
    }

    fn read_batch(&mut self, batch: Batch) {
        self.batch(batch);
    }

    fn read_large_entry(&mut self, place: &Place, entry: &mut dyn Read) -> Outcome {
        if self.is_wanted(place) { self.stream(place, entry) } else { Ok(()) }
    }
}

fn check_depth(place: &Place) -> Outcome {
    if place.depth > limits::NESTING {
        let cause = format!("nested past the limit of {} layers of archives and compression", limits::NESTING);
        return Err(refused(&place.origin, cause));
    }
    Ok(())
}
