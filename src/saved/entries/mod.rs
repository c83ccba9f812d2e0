//! Splits a JSON object into its entries.
//!
//! Saved runs are nearly all `"key": count`, with no escapes, and each file of a run repeats the same tables.
//! [`read_plain`] takes those by itself, and gives up on any doubt. serde_json then reads the file, and words any
//! error.

mod lines;

use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::counters::Slot;
use crate::scan::leading_count;
pub use lines::LineReader;

/// What the entries go to. An error stops the reading.
pub trait Receiver {
    /// The counter with this key, if there has been one and the key needs no escapes.
    fn known_counter(&self, key: &[u8]) -> Option<Slot>;
    /// A count for each of some of those. Returns whether all were taken.
    fn counts(&mut self, slots: &[Slot], counts: &[u64]) -> bool;
    /// The text of an earlier array or object under `key`, which is likely to come again.
    fn earlier_value(&self, key: &str) -> Option<&str>;
    /// `value` is the text of a valid JSON value.
    fn entry(&mut self, key: &str, value: &str) -> Result<(), String>;
}

/// `None` if `json` needs [`read_any`], after the receiver has forgotten what it got.
pub fn read_plain(json: &[u8], lines: Option<&mut LineReader>, receiver: &mut impl Receiver) -> Option<()> {
    let mut rest = after_space(json).strip_prefix(b"{")?;
    if let Some((reader, text)) = lines.zip(rest.strip_prefix(b"\n")) {
        rest = &text[reader.read(text, receiver)?..];
    }
    rest = after_space(rest).strip_prefix(b"\"")?;
    loop {
        rest = if let Some((key, count, after)) = split_counter(rest)
            && let Some(slot) = receiver.known_counter(key)
        {
            receiver.counts(&[slot], &[count]).then_some(after)?
        } else {
            other_entry(rest, receiver)?
        };
        rest = match rest {
            // As bench_runner writes it, and as the scripts do.
            [b',', b'\n', b' ', b' ', b'"', after @ ..] | [b',', b' ', b'"', after @ ..] => after,
            _ => match after_space(rest) {
                [b',', after @ ..] => after_space(after).strip_prefix(b"\"")?,
                [b'}', after @ ..] => return after_space(after).is_empty().then_some(()),
                _ => return None,
            },
        };
    }
}

/// A key, its count, and what follows. `text` starts after the key's opening quote.
fn split_counter(text: &[u8]) -> Option<(&[u8], u64, &[u8])> {
    let (key, after) = text.split_at(memchr::memchr(b'"', text)?);
    let (count, after) = split_count(after.strip_prefix(b"\": ")?)?;
    Some((key, count, after))
}

/// Returns what follows the entry. `text` starts after the key's opening quote.
fn other_entry<'a>(text: &'a [u8], receiver: &mut impl Receiver) -> Option<&'a [u8]> {
    let (key, after) = text.split_at(memchr::memchr(b'"', text)?);
    let key = str::from_utf8(key).ok().filter(|key| !needs_escapes(key))?;
    let start = after_space(after_space(&after[1..]).strip_prefix(b":")?);
    let (value, after) = start.split_at(value_length(start, receiver.earlier_value(key))?);
    receiver.entry(key, str::from_utf8(value).ok()?).ok()?;
    Some(after)
}

pub fn needs_escapes(key: &str) -> bool {
    key.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'\\') | (byte == b'"'))
}

fn after_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count()..]
}

/// A fraction or an exponent after the digits is left over, and so is left to serde_json.
fn split_count(text: &[u8]) -> Option<(u64, &[u8])> {
    leading_count(text).map(|(count, digits)| (count, &text[digits..]))
}

fn value_length(text: &[u8], earlier: Option<&str>) -> Option<usize> {
    if let Some((_, after)) = split_count(text) {
        return Some(text.len() - after.len());
    }
    if let Some(earlier) = earlier.filter(|earlier| text.starts_with(earlier.as_bytes())) {
        return Some(earlier.len());
    }
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<de::IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

pub fn read_any(json: &[u8], receiver: &mut impl Receiver) -> serde_json::Result<()> {
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    deserializer.deserialize_map(EachEntry(receiver))?;
    deserializer.end()
}

struct EachEntry<'a, R>(&'a mut R);

impl<'de, R: Receiver> Visitor<'de> for EachEntry<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of counters")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            self.0.entry(&key, value.get()).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
