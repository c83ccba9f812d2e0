//! The syntax of one line.

use memchr::{memchr, memmem, memrchr};

/// No counter line is this long, so only the end of such a line is ever looked at.
pub const LONG: usize = 2048;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A line, or enough of a long one's end to show that it is long.
pub fn end_of(line: &[u8]) -> &[u8] {
    &line[line.len().saturating_sub(LONG + 1)..]
}

/// Without the spaces around it, nor the byte order mark that `cat` leaves between files.
pub fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

/// Splits a trimmed `key : count`.
pub fn split(line: &[u8]) -> Option<(&[u8], u64)> {
    let digits = trailing_digits(line);
    let (head, number) = line.split_at(line.len() - digits);
    let key = head.trim_ascii_end().strip_suffix(b":")?.trim_ascii_end();
    let count =
        number.iter().try_fold(0u64, |count, digit| count.checked_mul(10)?.checked_add(u64::from(digit - b'0')))?;
    (digits > 0 && !key.is_empty()).then_some((key, count))
}

/// What precedes the digits that end a line.
pub fn head(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let head = &line[..line.len() - trailing_digits(line)];
    (!head.is_empty() && head.len() < line.len()).then_some(head)
}

pub fn trailing_digits(line: &[u8]) -> usize {
    line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The text of a key, unless it is binary or holds a colon of its own.
pub fn key_text(key: &[u8]) -> Option<&str> {
    str::from_utf8(key).ok().filter(|_| memchr::memchr2(b':', 0, key).is_none())
}

/// Splits off a `specializable` line, such as a dump starts with, that follows other text on its line.
pub fn split_glued(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, _) = split(line)?;
    if !key.ends_with(b"].specializable") {
        return None;
    }
    memmem::rfind(key, b"opcode[").filter(|at| *at > 0).map(|at| line.split_at(at))
}

/// What precedes the colon of a line that has one.
pub fn before_colon(line: &[u8]) -> &[u8] {
    memchr(b':', line).map_or(line, |at| line[..at].trim_ascii_end())
}

/// Splits `bytes` after its last newline.
pub fn split_whole_lines(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memrchr(b'\n', bytes).map_or(0, |at| at + 1))
}
