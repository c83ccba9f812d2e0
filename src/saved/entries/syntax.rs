//! The syntax of one entry, where it needs no escapes.

use serde::de;

use crate::counters::Slot;
use crate::scan::leading_count;

/// What the entries go to. An error stops the reading.
pub trait Receiver {
    /// The counter with this key, if there has been one and the key needs no escapes.
    fn known_counter(&self, key: &[u8]) -> Option<Slot>;
    /// A count for each of some of those. Returns whether all were taken.
    fn counts(&mut self, slots: &[Slot], counts: &[u64]) -> bool;
    /// The counters of this file so far, in order, and their counts.
    fn counted(&self) -> (&[Slot], &[u128]);
    /// The text of an earlier array or object under `key`, which is likely to come again.
    fn earlier_value(&self, key: &str) -> Option<&str>;
    /// `value` is the text of a valid JSON value.
    fn entry(&mut self, key: &str, value: &str) -> Result<(), String>;
}

/// A key, its count, and what follows. `text` starts after the key's opening quote.
pub fn split_counter(text: &[u8]) -> Option<(&[u8], u64, &[u8])> {
    let (key, after) = text.split_at(memchr::memchr(b'"', text)?);
    let (count, after) = split_count(after.strip_prefix(b"\": ")?)?;
    Some((key, count, after))
}

/// Returns what follows the entry. `text` starts after the key's opening quote.
pub fn other_entry<'a>(text: &'a [u8], receiver: &mut impl Receiver) -> Option<&'a [u8]> {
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

pub fn after_space(text: &[u8]) -> &[u8] {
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
