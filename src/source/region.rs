//! A stretch of a file or of memory, which any worker can read from any position.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

#[derive(Clone)]
enum Store {
    File(Arc<File>),
    Memory(Arc<Vec<u8>>),
}

#[derive(Clone)]
pub struct Region {
    store: Store,
    range: Range<u64>,
    /// Where [`Read`] goes on, from the start of the region.
    position: u64,
}

impl Region {
    pub fn of_file(file: Arc<File>, length: u64) -> Self {
        Self { store: Store::File(file), range: 0..length, position: 0 }
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len() as u64, store: Store::Memory(Arc::new(bytes)), position: 0 }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// As much of `range` as lies within this region.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let [start, end] = [range.start, range.end].map(|offset| self.range.start + offset.min(self.len()));
        Self { store: self.store.clone(), range: start..end, position: 0 }
    }

    pub fn in_memory(&self) -> Option<&[u8]> {
        let Store::Memory(bytes) = &self.store else { return None };
        Some(&bytes[self.range.start as usize..self.range.end as usize])
    }

    pub fn on_disk(&self) -> Option<(&File, Range<u64>)> {
        let Store::File(file) = &self.store else { return None };
        Some((file, self.range.clone()))
    }

    /// Fills `buffer`, unless the region or its file ends first.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let wanted = self.len().saturating_sub(offset).min(buffer.len() as u64) as usize;
        let (buffer, start) = (&mut buffer[..wanted], self.range.start + offset.min(self.len()));
        match &self.store {
            Store::File(file) => fill_from(file, buffer, start),
            Store::Memory(bytes) => (&bytes[start as usize..]).read(buffer),
        }
    }
}

impl Read for Region {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.read_at(buffer, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Region {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.len().checked_add_signed(step),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

fn fill_from(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        #[cfg(unix)]
        let read = rustix::io::pread(file, &mut buffer[filled..], offset + filled as u64).map_err(io::Error::from);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64);
        match read {
            Ok(0) => break,
            Ok(length) => filled += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// The size is zero for a pipe or device. `fstat` is measurably cheaper than the `statx` that std uses.
#[cfg(unix)]
pub fn size_and_time(file: &File) -> io::Result<(u64, Option<SystemTime>)> {
    let stat = rustix::fs::fstat(file)?;
    let size = if rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file() { stat.st_size as u64 } else { 0 };
    let since_epoch = u64::try_from(stat.st_mtime).ok().map(std::time::Duration::from_secs);
    Ok((size, since_epoch.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since))))
}

#[cfg(not(unix))]
pub fn size_and_time(file: &File) -> io::Result<(u64, Option<SystemTime>)> {
    file.metadata().map(|metadata| (if metadata.is_file() { metadata.len() } else { 0 }, metadata.modified().ok()))
}
