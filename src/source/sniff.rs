//! Tells what kind of file some bytes begin.

use std::io::{self, Read};

use serde::de::IgnoredAny;

/// Enough for a tar header, and to tell one JSON object from a program's JSON log lines.
pub const HEAD_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    Utf16(&'static encoding_rs::Encoding),
    Json,
    Compressed(Compression),
    Tar,
    Zip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

/// What the start of a text file suggests.
pub struct Opening {
    /// Its first lines are those of a dump, so it is a dump whatever follows.
    pub is_dump: bool,
    pub like_dump: bool,
    pub has_bare_returns: bool,
    /// Set if it opens like JSON, and is not.
    pub json_error: Option<serde_json::Error>,
}

impl Opening {
    pub fn of(bytes: &[u8]) -> Self {
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        Self {
            is_dump: opens_with_counter(head),
            like_dump: opens_like_dump(head),
            has_bare_returns: has_bare_returns(head),
            json_error: opens_like_json(head).then(|| json_error(head)).flatten(),
        }
    }
}

pub fn sniff(bytes: &[u8]) -> Content {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    match head {
        // Before the short signatures, because a tar begins with a file name.
        _ if is_tar(head) => Content::Tar,
        [0x1f, 0x8b, ..] => Content::Compressed(Compression::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Content::Compressed(Compression::Zstd),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Content::Compressed(Compression::Xz),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Content::Compressed(Compression::Bzip2),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Content::Zip,
        [0xff, 0xfe, ..] => Content::Utf16(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] => Content::Utf16(encoding_rs::UTF_16BE),
        _ if is_json(head) => Content::Json,
        _ => Content::Text,
    }
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn is_json(head: &[u8]) -> bool {
    opens_like_saved_run(head) || opens_like_json(head) && json_error(head).is_none_or(|error| error.is_eof())
}

/// Nearly every saved run starts so, which spares parsing its head twice.
pub fn opens_like_saved_run(head: &[u8]) -> bool {
    let inside = without_byte_order_mark(head).trim_ascii_start().strip_prefix(b"{");
    inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\"opcode["))
}

fn opens_like_json(head: &[u8]) -> bool {
    without_byte_order_mark(head).trim_ascii_start().starts_with(b"{")
}

fn json_error(head: &[u8]) -> Option<serde_json::Error> {
    serde_json::from_slice::<IgnoredAny>(without_byte_order_mark(head)).err()
}

/// Whether the text opens as a dump's first line does.
pub fn opens_like_dump(head: &[u8]) -> bool {
    without_byte_order_mark(head).trim_ascii_start().starts_with(b"opcode[")
}

fn opens_with_counter(head: &[u8]) -> bool {
    let text = without_byte_order_mark(head).trim_ascii_start();
    // A dump that goes to standard error has this title.
    let text = text.strip_prefix(b"Specialization stats:").unwrap_or(text).trim_ascii_start();
    // Nothing but these marks is a stub, so it takes a count of something else too.
    let mut start = 0;
    let lines = memchr::memchr_iter(b'\n', text).map(|end| &text[std::mem::replace(&mut start, end + 1)..end]);
    let mut keys = lines.map(key_of_line);
    let is_mark = |key: &[u8]| key.ends_with(b"].specializable");
    keys.next().flatten().is_some_and(|first| first.starts_with(b"opcode[") && is_mark(first))
        && keys.find(|key| !key.is_some_and(is_mark)).flatten().is_some_and(|key| key.starts_with(b"opcode["))
}

fn key_of_line(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_end();
    let head = &line[..line.iter().rposition(|byte| !byte.is_ascii_digit())? + 1];
    let key = head.trim_ascii_end().strip_suffix(b":").filter(|_| head.len() < line.len())?;
    memchr::memchr(b':', key).is_none().then_some(key.trim_ascii())
}

/// Whether the first line ends in a carriage return with no newline after it.
fn has_bare_returns(head: &[u8]) -> bool {
    let first_ending = memchr::memchr2(b'\r', b'\n', head).map_or(&[][..], |at| &head[at..]);
    matches!(first_ending, [b'\r', next, ..] if !matches!(next, b'\r' | b'\n'))
}

fn is_tar(head: &[u8]) -> bool {
    let Some(block) = head.first_chunk::<512>() else { return false };
    // The oldest format has no signature, only padded names and a checksum.
    let checksum_holds = || {
        let sum =
            block.iter().enumerate().map(|(at, &byte)| u32::from(if (148..156).contains(&at) { b' ' } else { byte }));
        tar::Header::from_byte_slice(block).cksum().is_ok_and(|stated| stated == sum.sum::<u32>())
    };
    block[511] == 0 && (block[257..].starts_with(b"ustar") || checksum_holds())
}

pub fn read_up_to(reader: &mut dyn Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES);
    reader.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
