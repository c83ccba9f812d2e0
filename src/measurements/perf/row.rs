//! One line of perf's output, with any separator or as JSON.

use serde_json::Value;

use crate::measurements::{Refusal, decimal_comma, number};

/// Stands for `<not supported>` and `<not counted>`, whose space could be the separator.
const MISSING: &str = "NaN";
const PER_UNIT: &str = "these counts are per CPU, core or thread; run perf stat without -A and --per-*";

pub enum Row {
    Count(Count),
    /// A derived figure on a line of its own, or the total after some intervals.
    Ignored,
}

pub struct Count {
    pub interval: Option<f64>,
    pub event: String,
    /// Empty without `perf stat -G`.
    pub cgroup: String,
    pub value: Option<f64>,
    /// For how much of the time the event had a counter, in percent. perf scales the value up to make good the rest.
    pub running: f64,
    pub is_repeated: bool,
}

impl Count {
    /// What was counted, and where.
    pub fn subject(&self) -> (&str, &str) {
        (&self.event, &self.cgroup)
    }
}

/// `Ok(None)` for a line that perf did not write.
pub fn row(line: u64, text: &str) -> Result<Option<Row>, Refusal> {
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
    // A derived figure has no count and no event. Some have a running time and a percentage in their place.
    if let ["", _, event, _, _, ..] = fields
        && event.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
    {
        return Ok(Some(Row::Ignored));
    }
    let Some(runtime) =
        (3..fields.len().saturating_sub(1)).find(|&at| is_digits(fields[at]) && has_decimals(fields[at + 1], 2))
    else {
        return Ok(None);
    };
    let is_repeated = fields[runtime - 1].ends_with('%');
    let (value, unit) = (fields[0], fields[1]);
    let (event, cgroup) = event_and_cgroup(&fields[2..runtime - usize::from(is_repeated)], separator);
    let unit_is_number = unit.parse::<f64>().is_ok();
    match number(line, value)? {
        Some(_) if unit_is_number && separator == "," => Err(decimal_comma(line, &format!("{value},{unit}"))),
        Some(value) if !unit_is_number && !event.is_empty() => {
            let value = value.map(|value| in_usual_unit(&event, value, unit));
            let running = fields[runtime + 1].parse().unwrap_or(100.0);
            Ok(Some(Row::Count(Count { interval, event, cgroup, value, running, is_repeated })))
        }
        None if unit_is_number => Err((line, PER_UNIT.to_owned())),
        _ => Ok(None),
    }
}

/// A cgroup follows the event. An event's name holds a comma only between slashes, as in `cpu/event=1,umask=2/`,
/// but may hold a colon or a space anywhere, so with those separators the cgroup stays part of the name.
fn event_and_cgroup(fields: &[&str], separator: &str) -> (String, String) {
    let mut slashes = 0;
    let last = fields.iter().position(|field| {
        slashes += field.matches('/').count();
        slashes % 2 == 0 && matches!(separator, "," | ";" | "\t" | "|")
    });
    let (event, cgroup) = fields.split_at(last.map_or(fields.len(), |last| last + 1));
    (event.join(separator), cgroup.join(separator))
}

fn json_row(line: u64, text: &str) -> Result<Option<Row>, Refusal> {
    let Ok(Value::Object(row)) = serde_json::from_str(text) else {
        let has_comma = text.contains("counter-value")
            && text.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']));
        return if has_comma { Err(decimal_comma(line, text)) } else { Ok(None) };
    };
    let Some(count) = row.get("counter-value") else {
        let is_derived =
            ["metric-value", "metric-unit", "metricgroup", "event-runtime"].iter().any(|key| row.contains_key(*key));
        return Ok(is_derived.then_some(Row::Ignored));
    };
    if ["cpu", "core", "die", "socket", "node", "cache", "cluster", "thread"].iter().any(|unit| row.contains_key(*unit))
    {
        return Err((line, PER_UNIT.to_owned()));
    }
    let value = number(line, &count.as_str().map_or_else(|| count.to_string(), str::to_owned))?;
    let (Some(event), Some(value)) = (row.get("event").and_then(Value::as_str), value) else { return Ok(None) };
    let unit = row.get("unit").and_then(Value::as_str).unwrap_or_default();
    Ok(Some(Row::Count(Count {
        interval: row.get("interval").and_then(Value::as_f64),
        event: event.to_owned(),
        cgroup: row.get("cgroup").and_then(Value::as_str).unwrap_or_default().to_owned(),
        value: value.map(|value| in_usual_unit(event, value, unit)),
        running: row.get("pcnt-running").and_then(Value::as_f64).unwrap_or(100.0),
        is_repeated: row.contains_key("variance"),
    })))
}

pub fn is_clock(event: &str) -> bool {
    event.contains("task-clock") || event.contains("cpu-clock")
}

/// perf's versions give the same time in different units. Clocks become milliseconds, and other times nanoseconds.
fn in_usual_unit(event: &str, value: f64, unit: &str) -> f64 {
    const MILLISECOND: f64 = 1e6;
    let is_clock = is_clock(event);
    let nanoseconds = match unit {
        "ns" | "nsec" => 1.0,
        "us" | "usec" => 1e3,
        "ms" | "msec" => MILLISECOND,
        "s" | "sec" | "seconds" => 1e9,
        // A clock without a unit is the kernel's own count, which is whole.
        "" if is_clock && value.fract() == 0.0 => 1.0,
        _ => return value,
    };
    let wanted = if is_clock { MILLISECOND } else { 1.0 };
    if nanoseconds == wanted { value } else { value * nanoseconds / wanted }
}
