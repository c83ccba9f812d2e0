//! Keeps a cold disk busy: asks the system for all of a batch's files before the first is scanned.

use std::fs::File;

use super::listed::{Files, OpenFolder};

/// Tries the first file, and returns it if that took opening it.
#[cfg(target_os = "linux")]
pub fn if_cold(files: &Files, folder: &mut OpenFolder) -> Option<File> {
    use std::num::NonZeroU64;

    use rustix::fs::{Advice, fadvise};

    /// The system's own read-ahead takes over in a longer file.
    const BYTES: Option<NonZeroU64> = NonZeroU64::new(256 << 10);

    if files.len() < 2 {
        return None;
    }
    // This is only advice. Reading a file will say what is wrong with it.
    let mut opened = files.names().map(|name| folder.open(&files.folder, name).ok());
    let first = opened.next().flatten()?;
    if is_cold(&first) {
        let advise = |file: &File| _ = fadvise(file, 0, BYTES, Advice::WillNeed);
        advise(&first);
        opened.flatten().for_each(|file| advise(&file));
    }
    Some(first)
}

#[cfg(target_os = "linux")]
fn is_cold(file: &File) -> bool {
    use std::io::IoSliceMut;
    use std::os::unix::fs::FileExt;
    use std::time::{Duration, Instant};

    use rustix::io::{Errno, ReadWriteFlags, preadv2};

    /// Longer than any read from memory, and shorter than any from a disk.
    const SLOW: Duration = Duration::from_micros(30);

    let started = Instant::now();
    match preadv2(file, &mut [IoSliceMut::new(&mut [0])], 0, ReadWriteFlags::NOWAIT) {
        Err(Errno::AGAIN) => true,
        // A fast disk may answer the read that this one set off before it returns.
        Ok(_) => started.elapsed() > SLOW,
        // Overlay and network file systems cannot say without waiting.
        Err(_) => file.read_at(&mut [0], 0).is_ok() && started.elapsed() > SLOW,
    }
}

/// Other systems have no portable way to ask.
#[cfg(not(target_os = "linux"))]
pub fn if_cold(_: &Files, _: &mut OpenFolder) -> Option<File> {
    None
}
