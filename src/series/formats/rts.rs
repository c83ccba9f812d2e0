//! GHC's `+RTS -t --machine-readable`: a Haskell list of pairs, one to a line.

use super::{Measurements, Refusal, number, numbered_lines};

fn pair(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.trim().strip_prefix("(\"")?.strip_suffix("\")")?.split_once("\",")?;
    Some((key, value.trim_start().strip_prefix('"')?))
}

/// The pair that opens a list. The command line above it may hold a list too, but does not end in an open one.
fn opening(line: &str) -> Option<(&str, &str)> {
    pair(&line[line.rfind("[(\"")? + 1..])
}

pub fn recognizes(text: &str) -> bool {
    text.lines().any(|line| opening(line).is_some())
}

/// Each list is one repeat.
pub fn read(text: &str) -> Result<Measurements, Refusal> {
    let mut found = Measurements::default();
    // The line that the open list began on, and its keys.
    let mut open: Option<(u64, ahash::HashSet<&str>)> = None;
    let cut_off = |found: &mut Measurements, line| {
        found.malformed.push((line, "the list that starts here has no closing ']'".to_owned()))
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
            (Some((key, _)), Some(value), Some((_, keys))) => _ = keys.insert(key).then(|| found.push(key, value)),
            _ => found.skip(line, "(\"name\", \"number\") within a list", row.trim()),
        }
    }
    if let Some((start, _)) = open {
        cut_off(&mut found, start);
    }
    Ok(found)
}
