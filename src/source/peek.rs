//! Looks at one file or one folder, for a caller that must decide what to read.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use super::decompress::Decompressor;
use super::input::STDIN;
use super::sniff::{Content, HEAD_BYTES, read_up_to, sniff};
use crate::diagnostics::{Error, Result, about};
use crate::layout::steps::Entry;
use crate::limits;

/// Up to `limit` bytes from the start of a file, decompressed and decoded.
pub fn start_of(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut reader: Box<dyn Read> = Box::new(File::open(path)?);
    for _ in 0..limits::NESTING {
        let head = read_up_to(&mut reader, HEAD_BYTES)?;
        let content = sniff(&head);
        reader = Box::new(Cursor::new(head).chain(reader));
        reader = match content {
            Content::Compressed(compression) => Box::new(Decompressor::new(compression, BufReader::new(reader))?),
            Content::Utf16(_) => Box::new(encoding_rs_io::DecodeReaderBytes::new(reader)),
            _ => break,
        };
    }
    read_up_to(&mut reader, limit)
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = start_of(path, limits::TEXT_FILE_BYTES + 1).map_err(about(path))?;
    limits::check_text_file(bytes.len()).map_err(|cause| Error::in_file(path.display(), cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// In name order, without hidden ones, nor links such as `latest` to another of the entries.
pub fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (entry, is_in_folder) = (entry?, |target: &Path| target.parent() == folder.canonicalize().ok().as_deref());
        let (path, kind) = (entry.path(), entry.file_type()?);
        let is_second_name = kind.is_symlink() && path.canonicalize().is_ok_and(|target| is_in_folder(&target));
        if !is_second_name && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            entries.push(Entry { is_folder: kind.is_dir() || kind.is_symlink() && path.is_dir(), path });
        }
    }
    entries.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    Ok(entries)
}

/// False of standard input and of other pipes.
pub fn can_be_read_again(path: &Path) -> bool {
    path != Path::new(STDIN) && fs::metadata(path).is_ok_and(|found| found.is_file() || found.is_dir())
}
