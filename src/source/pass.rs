//! What the workers of one reading of an input share.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::input::{Input, STDIN};
use super::listed::Files;
use super::member::Member;
use super::options::Options;
use super::pipe::Spool;
use super::queue::Queue;
use super::repeats::Corrections;
use super::walk::LONGEST_STRETCH;
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::origin::Origin;

/// Keeps the other workers busy while the next stretch is listed.
const FIRST_STRETCH: usize = 512;

pub struct Pass<'a> {
    pub input: Input<'a>,
    pub name: &'a str,
    pub spool: &'a Spool,
    pub options: &'a Options,
    pub corrections: &'a Corrections,
    pub queue: Queue,
    pub workers: usize,
    pub is_folder: bool,
    is_refused: AtomicBool,
    /// The refusal that comes first in path order, so that the message does not depend on the workers.
    refusal: Mutex<Option<(Arc<Origin>, Error)>>,
}

impl<'a> Pass<'a> {
    pub fn new(
        input: Input<'a>,
        name: &'a str,
        options: &'a Options,
        corrections: &'a Corrections,
        spool: &'a Spool,
    ) -> Result<Self> {
        let is_folder = match input {
            Input::Path(path) if path == Path::new(STDIN) => false,
            Input::Path(path) => {
                fs::metadata(path).map_err(|error| Error::in_file(name, error).of_kind(ErrorKind::Unreadable))?.is_dir()
            }
            Input::Files(_) => true,
        };
        let (workers, is_refused, refusal) = (options.workers(), AtomicBool::new(false), Mutex::default());
        Ok(Self {
            input,
            name,
            spool,
            options,
            corrections,
            queue: Queue::new(workers),
            workers,
            is_folder,
            is_refused,
            refusal,
        })
    }

    pub fn into_result(self) -> Result<()> {
        self.refusal.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), |(_, error)| Err(error))
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Relaxed)
    }

    pub fn read_to_checksum(&self, reader: &mut dyn Read) -> io::Result<()> {
        if !self.is_refused() {
            io::copy(reader, &mut io::sink())?;
        }
        Ok(())
    }

    /// How many files of a long listing to hand over first.
    pub fn first_stretch(&self) -> usize {
        if self.workers > 1 { FIRST_STRETCH } else { LONGEST_STRETCH }
    }

    pub fn maps(&self, size: u64) -> bool {
        self.options.io.maps(size, self.workers)
    }

    pub fn add(&self, members: impl ExactSizeIterator<Item = Member>) {
        self.options.progress.add_found(members.len());
        self.queue.add_unpacked(members);
    }

    pub fn add_files(&self, files: Files) {
        self.options.progress.add_found(files.len());
        self.queue.add_files(&files);
    }

    pub fn refuse(&self, origin: &Arc<Origin>, error: Error) {
        let mut refusal = self.refusal.lock().unwrap_or_else(PoisonError::into_inner);
        if refusal.as_ref().is_none_or(|(first, _)| origin < first) {
            *refusal = Some((origin.clone(), error));
        }
        self.is_refused.store(true, Relaxed);
    }

    pub fn is_refused_before(&self, origin: &Origin) -> bool {
        self.is_refused()
            && self
                .refusal
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .as_ref()
                .is_some_and(|(first, _)| **first <= *origin)
    }
}
