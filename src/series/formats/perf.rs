//! `perf stat -x` with any separator, and `perf stat -j`.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Measurements, Refusal, decimal_comma, number, numbered_lines};

const RUN_HEADER: &str = "# started on";
/// Stands for `<not supported>` and `<not counted>`, whose space could be the separator.
const MISSING: &str = "NaN";
const PER_UNIT: &str = "these counts are per CPU, core or thread; run perf stat without -A and --per-*";
const REPEATED: &str = "perf stat -r gives one figure for all its runs (in some perf versions, only the last run's), so it counts as one repeat";

enum Row {
    Count {
        interval: Option<f64>,
        event: String,
        value: Option<f64>,
        is_repeated: bool,
    },
    /// A derived figure on a line of its own, or the total after some intervals.
    Ignored,
}

pub fn recognizes(text: &str) -> bool {
    text.starts_with(RUN_HEADER)
        || numbered_lines(text).take(1000).any(|(line, text)| !matches!(row(line, text), Ok(None | Some(Row::Ignored))))
}

/// The intervals of a run add up to one repeat. Any other event that comes again is another repeat.
pub fn read(text: &str) -> Result<Measurements, Refusal> {
    let mut found = Measurements::default();
    // For each event, the time of its latest interval and its sum so far.
    let mut intervals: IndexMap<String, (f64, Option<f64>)> = IndexMap::new();
    let end_run = |found: &mut Measurements, intervals: &mut IndexMap<String, (f64, Option<f64>)>| {
        intervals.drain(..).for_each(|(event, (_, sum))| found.push(&event, sum));
    };
    for (line, text) in numbered_lines(text) {
        if text.starts_with(RUN_HEADER) {
            end_run(&mut found, &mut intervals);
        }
        if text.trim_start().starts_with('#') {
            continue;
        }
        match row(line, text)? {
            Some(Row::Count { interval: Some(time), event, value, .. }) => {
                match intervals.get(&event) {
                    Some((latest, _)) if time == *latest => {
                        return Err((line, format!("'{event}' occurs twice in one interval")));
                    }
                    Some((latest, _)) if time < *latest => end_run(&mut found, &mut intervals),
                    _ => {}
                }
                let (latest, sum) = intervals.entry(event).or_default();
                (*latest, *sum) = (time, value.map(|value| value + sum.unwrap_or(0.0)).or(*sum));
            }
            Some(Row::Count { event, .. }) if intervals.contains_key(&event) => {}
            Some(Row::Count { event, value, is_repeated, .. }) => {
                found.push(&event, value);
                found.note = found.note.or(is_repeated.then_some(REPEATED));
            }
            Some(Row::Ignored) => {}
            None => found.skip(line, "a row of perf stat -x or -j", text),
        }
    }
    end_run(&mut found, &mut intervals);
    Ok(found)
}

fn row(line: u64, text: &str) -> Result<Option<Row>, Refusal> {
    if text.trim_start().starts_with('{') {
        return json_row(line, text);
    }
    let plain = text.replace("<not supported>", MISSING).replace("<not counted>", MISSING);
    // Only the time of an interval is padded; other leading spaces are separators.
    let starts_with_time = plain
        .trim_start()
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .is_some_and(|time| has_decimals(time, 9));
    let plain = if starts_with_time { plain.trim_start() } else { &plain };
    let after_first = plain.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '.');
    let guesses = after_first.char_indices().take(4).map(|(at, letter)| &after_first[..at + letter.len_utf8()]);
    let separators: Vec<&str> =
        guesses.chain([",", ";", "\t", "|"]).filter(|guess| !guess.contains(char::is_alphanumeric)).collect();
    for separator in &separators {
        if let Some(row) = separated_row(line, &plain.split(separator).map(str::trim).collect::<Vec<_>>(), separator)? {
            return Ok(Some(row));
        }
    }
    // The running time, and then a percentage such as `100,00`.
    let has_comma_percentage = |separator: &&str| {
        let fields: Vec<&str> = plain.split(*separator).flat_map(|field| field.split(',')).collect();
        fields
            .windows(3)
            .skip(3)
            .any(|three| three.iter().all(|field| is_digits(field)) && three[1].len() <= 3 && three[2].len() == 2)
    };
    if separators.iter().any(has_comma_percentage) { Err(decimal_comma(line, text)) } else { Ok(None) }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_decimals(text: &str, places: usize) -> bool {
    text.split_once('.')
        .is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction) && fraction.len() == places)
}

/// Event names may hold the separator, so a row is read from the running time and percentage that follow the name.
fn separated_row(line: u64, fields: &[&str], separator: &str) -> Result<Option<Row>, Refusal> {
    let (interval, fields) = match fields {
        ["summary", ..] => return Ok(Some(Row::Ignored)),
        [time, rest @ ..] if has_decimals(time, 9) => (time.parse().ok(), rest),
        _ => (None, fields),
    };
    if let ["", "", "", "", _, ..] = fields {
        return Ok(Some(Row::Ignored));
    }
    let Some(runtime) =
        (3..fields.len().saturating_sub(1)).find(|&at| is_digits(fields[at]) && has_decimals(fields[at + 1], 2))
    else {
        return Ok(None);
    };
    let is_repeated = fields[runtime - 1].ends_with('%');
    let (value, unit, event) = (fields[0], fields[1], fields[2..runtime - usize::from(is_repeated)].join(separator));
    let unit_is_number = unit.parse::<f64>().is_ok();
    match number(line, value)? {
        Some(_) if unit_is_number && separator == "," => Err(decimal_comma(line, &format!("{value},{unit}"))),
        Some(value) if !unit_is_number && !event.is_empty() => {
            Ok(Some(Row::Count { interval, event, value, is_repeated }))
        }
        None if unit_is_number => Err((line, PER_UNIT.to_owned())),
        _ => Ok(None),
    }
}

fn json_row(line: u64, text: &str) -> Result<Option<Row>, Refusal> {
    let Ok(Value::Object(row)) = serde_json::from_str(text) else {
        let has_comma = text.contains("counter-value")
            && text.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']));
        return if has_comma { Err(decimal_comma(line, text)) } else { Ok(None) };
    };
    let Some(count) = row.get("counter-value") else {
        return Ok(row.contains_key("metric-value").then_some(Row::Ignored));
    };
    if ["cpu", "core", "die", "socket", "node", "cache", "cluster", "thread"].iter().any(|unit| row.contains_key(*unit))
    {
        return Err((line, PER_UNIT.to_owned()));
    }
    let value = number(line, &count.as_str().map_or_else(|| count.to_string(), str::to_owned))?;
    let (interval, is_repeated) = (row.get("interval").and_then(Value::as_f64), row.contains_key("variance"));
    let event = row.get("event").and_then(Value::as_str);
    Ok(event.zip(value).map(|(event, value)| Row::Count { interval, event: event.to_owned(), value, is_repeated }))
}
