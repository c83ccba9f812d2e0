//! GHC's `+RTS -t --machine-readable`: a Haskell list of pairs, one to a line.

use super::{Direction, Format, Measurements, Quantity, Refusal, Sample, Unit, line_with, number, numbered_lines};

pub struct Ghc;

impl Format for Ghc {
    fn tool(&self) -> &'static str {
        "ghc"
    }

    fn claims_name(&self, file_name: &str) -> bool {
        file_name.ends_with(".rts")
    }

    fn recognizes_text(&self, text: &str) -> bool {
        has_list(text) || summary_for_people(text).is_some()
    }

    fn read(&self, text: &str) -> Result<Measurements, Refusal> {
        match summary_for_people(text).filter(|_| !has_list(text)) {
            Some(line) => Err((line, "this is GHC's summary for people; run with +RTS -t --machine-readable".into())),
            None => read_lists(text),
        }
    }
}

/// The runtime's keys say their unit. All are costs but productivity, the share of the time not spent collecting.
pub(super) fn quantity(key: &str) -> Quantity {
    let unit = match key {
        _ if key.ends_with("_seconds") => Unit::Seconds,
        _ if key.split([' ', '_']).any(|word| word == "bytes") => Unit::Bytes,
        _ => Unit::Number,
    };
    let better = if key.starts_with("productivity") { Direction::Higher } else { Direction::Lower };
    Quantity { tool: Ghc.tool(), unit, better: Some(better) }
}

fn summary_for_people(text: &str) -> Option<u64> {
    line_with(text, "<<ghc:").or_else(|| line_with(text, "bytes allocated in the heap"))
}

fn pair(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.trim().strip_prefix("(\"")?.strip_suffix("\")")?.split_once("\",")?;
    Some((key, value.trim_start().strip_prefix('"')?))
}

/// The pair that opens a list. The command line above it may hold a list too, but does not end in an open one.
fn opening(line: &str) -> Option<(&str, &str)> {
    pair(&line[line.rfind("[(\"")? + 1..])
}

fn has_list(text: &str) -> bool {
    text.lines().any(|line| opening(line).is_some())
}

/// Each list is one repeat.
fn read_lists(text: &str) -> Result<Measurements, Refusal> {
    let mut found = Measurements::default();
    // The line that the open list began on, and its keys.
    let mut open: Option<(u64, ahash::HashSet<&str>)> = None;
    let cut_off = |found: &mut Measurements, line| {
        found.damage.push((line, "cut off: the list that starts here has no closing ']'".to_owned()))
    };
    for (line, row) in numbered_lines(text) {
        let continued = row.trim().strip_prefix(',');
        let entry = match (opening(row), continued) {
            (Some(first), None) => {
                if let Some((start, _)) = open.replace((line, ahash::HashSet::default())) {
                    cut_off(&mut found, start);
                }
                Some(first)
            }
            _ if row.trim() == "]" => {
                open = None;
                continue;
            }
            (_, Some(rest)) if open.is_some() || rest.starts_with('(') => pair(rest),
            // The command line, or the program's own output.
            _ if open.is_none() => continue,
            _ => None,
        };
        let value = entry.map(|(_, value)| number(line, value)).transpose()?.flatten();
        match (entry, value, &mut open) {
            // The runtime prints one key twice.
            (Some((key, _)), Some(value), Some((_, keys))) => {
                found.samples.extend(keys.insert(key).then(|| Sample::new(key, quantity(key), value)));
            }
            _ => found.skip(line, "(\"name\", \"number\") within a list", row.trim()),
        }
    }
    if let Some((start, _)) = open {
        cut_off(&mut found, start);
    }
    Ok(found)
}
