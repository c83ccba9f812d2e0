//! Splits a JSON object into its entries.
//!
//! Saved runs are nearly all `"key": count`, with no escapes, and each file of a run repeats the same tables.
//! [`read_plain`] takes those by itself, and gives up on any doubt. serde_json then reads the file, and words any
//! error. Where each counter has a line, the JSON is much like a dump, and goes to a [`LineReader`].

mod lines;
mod syntax;

use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub use lines::LineReader;
pub use syntax::{Receiver, needs_escapes};
use syntax::{after_space, other_entry, split_counter};

/// `None` if `json` needs [`read_any`], after the receiver has forgotten what it got.
///
/// The line reader keeps the receiver's slots from one file to the next.
pub fn read_plain(json: &[u8], line_reader: Option<&mut LineReader>, receiver: &mut impl Receiver) -> Option<()> {
    let mut rest = after_space(json).strip_prefix(b"{")?;
    if let Some((line_reader, lines)) = line_reader.zip(rest.strip_prefix(b"\n")) {
        rest = line_reader.after_counter_lines(lines, receiver)?;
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
