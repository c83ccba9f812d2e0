//! Reads saved JSON of every era.

use std::io::Read;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::entries::{self, LineReader, Receiver};
use super::parts::{SavedPart, sorted_slots};
use super::tables::{ScriptTables, StatedLabels};
use super::{FORMAT_VERSION, HEADER, Header, PARTS};
use crate::counters::{Interner, Slot, Tally};
use crate::diagnostics::excerpt;
use crate::key::{self, Key, ParsedKey};
use crate::limits;
use crate::run::{Facts, Metadata, Part};
use crate::scan::Vectors;
use crate::source::sniff::without_byte_order_mark;
use crate::version::{Kinds, Version, always_written};

/// One file, with the slots of its [`Parser`].
pub struct File {
    pub total: Part,
    /// In name order. Empty unless they were wanted.
    pub benchmarks: Vec<(String, Part)>,
    pub has_benchmarks: bool,
    /// The one benchmark that the file says it holds.
    pub benchmark: Option<String>,
    pub labels: Arc<StatedLabels>,
    /// Whether pystats wrote it, and not a script.
    pub is_ours: bool,
}

impl File {
    /// Moves to the slots of another interner, as [`Interner::adopt`] gave them.
    pub fn renumber(&mut self, new_slots: &[Slot]) {
        self.total.tally.renumber(new_slots);
        self.benchmarks.iter_mut().for_each(|(_, part)| part.tally.renumber(new_slots));
    }
}

pub enum Problem {
    /// JSON about something else.
    Unrelated(String),
    Broken(String),
}

/// How much of a file to keep beyond its totals.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub benchmarks: bool,
    pub spreads: bool,
}

/// Reads one file after another. The files of a run have the same tables, and much the same keys.
#[derive(Default)]
pub struct Parser {
    keys: Interner,
    /// By slot, the latest reading that had it.
    last_readings: Vec<u32>,
    /// By slot, whether the key needs no escapes.
    is_plain: Vec<bool>,
    /// Counts each reading of a file, from 1.
    reading: u32,
    /// How many of those were of earlier runs.
    earlier_readings: u32,
    /// Made for the second file, as it pays only where keys repeat. Taken out while it runs.
    lines: Option<LineReader>,
    specialized: Repeated<Vec<String>>,
    failure_kinds: Repeated<Kinds>,
    call_kinds: Repeated<Kinds>,
    metadata: Repeated<Metadata>,
    labels: Arc<StatedLabels>,
    contents: Contents,
}

/// The latest value under some key, and its text.
#[derive(Default)]
struct Repeated<T>(Option<(String, Arc<T>)>);

/// What the file in hand has had so far.
#[derive(Default)]
struct Contents {
    slots: Vec<Slot>,
    /// The low halves.
    sums: Vec<u64>,
    /// The sums that have a high half too, with their positions.
    large_sums: Vec<(usize, u128)>,
    header: Option<Header>,
    metadata: Metadata,
    tables: ScriptTables,
    /// Where the text of the parts lies in memory, and its length.
    parts: Option<(usize, usize)>,
}

impl Parser {
    pub fn into_keys(self) -> Interner {
        self.keys
    }

    /// Returns the keys of the run just read. The next file starts another run.
    pub fn end_run(&mut self) -> Result<Interner, String> {
        let earlier = std::mem::replace(&mut self.earlier_readings, self.reading);
        self.keys.renew_limits();
        self.keys.only(|slot| self.last_readings[slot as usize] > earlier)
    }

    /// Whether it has few enough keys to keep for another run. A real run has under 10,000.
    pub fn is_worth_keeping(&self) -> bool {
        const MOST_SLOTS: usize = 1 << 15;
        self.keys.slot_count() <= MOST_SLOTS && self.reading < u32::MAX / 2
    }

    /// The file is `start`, then `rest`.
    pub fn read(
        &mut self,
        start: &[u8],
        rest: &mut dyn Read,
        wanted: Wanted,
    ) -> std::io::Result<Result<File, Problem>> {
        let mut more = Vec::new();
        if rest.take(1).read_to_end(&mut more)? == 0 && start.len() <= limits::JSON_BYTES {
            return Ok(self.parse(start, wanted));
        }
        let (mut bytes, mut limit) = ([start, &more].concat(), limits::JSON_BYTES);
        rest.take((limit + 1).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() > limit && memchr::memmem::find(&bytes, format!("\"{PARTS}\"").as_bytes()).is_some() {
            limit = limits::JSON_WITH_BENCHMARKS_BYTES;
            rest.take((limit + 1).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
        }
        if bytes.len() > limit {
            return Ok(Err(Problem::Broken(format!("JSON past the limit of {} MiB", limit >> 20))));
        }
        Ok(self.parse(&bytes, wanted))
    }

    fn parse(&mut self, bytes: &[u8], wanted: Wanted) -> Result<File, Problem> {
        let json = without_byte_order_mark(bytes);
        self.begin();
        if self.read_plain(json).is_none() {
            self.begin();
            if let Err(error) = entries::read_any(json, self) {
                let cause = format!("bad JSON: {error}");
                return Err(if error.is_data() && !self.looks_saved() {
                    Problem::Unrelated(cause)
                } else {
                    Problem::Broken(cause)
                });
            }
        }
        if !self.looks_saved() {
            return Err(Problem::Unrelated("this JSON holds no pystats counters".to_owned()));
        }
        let parts = self.contents.parts.filter(|_| wanted.benchmarks);
        let parts = parts.map(|(address, length)| &json[address - json.as_ptr().addr()..][..length]);
        self.finish(parts, wanted).map_err(Problem::Broken)
    }

    fn read_plain(&mut self, json: &[u8]) -> Option<()> {
        let mut lines = self.lines.take().or_else(|| (self.reading > 1).then(|| LineReader::new(Vectors::default())));
        let read = entries::read_plain(json, lines.as_mut(), self);
        self.lines = lines;
        read
    }

    fn begin(&mut self) {
        self.reading += 1;
        let Contents { mut slots, mut sums, .. } = std::mem::take(&mut self.contents);
        slots.clear();
        sums.clear();
        self.contents = Contents { slots, sums, ..Contents::default() };
    }

    fn looks_saved(&self) -> bool {
        let Contents { slots, header, tables, .. } = &self.contents;
        let mut keys = slots.iter().filter_map(|slot| self.keys.parsed(*slot));
        header.is_some()
            || *tables != ScriptTables::default()
            || keys
                .any(|key| matches!(key.key(), Key::Instruction { .. }) || always_written::KEYS.contains_key(key.text))
    }

    fn finish(&mut self, parts: Option<&[u8]>, wanted: Wanted) -> Result<File, String> {
        let is_ours = self.contents.header.is_some();
        let header = self.contents.header.take().unwrap_or_default();
        let python =
            header.python.map(|text| Version::parse_any(&text).ok_or(format!("unknown CPython version '{text}'")));
        let labels = StatedLabels {
            python: python.transpose()?,
            script: std::mem::take(&mut self.contents.tables),
            copies_built_in: header.built_in_tables,
            checkout: header.tables,
        };
        if labels != *self.labels {
            self.labels = Arc::new(labels);
        }
        let tally = self.contents.tally();
        let metadata = std::mem::take(&mut self.contents.metadata);
        let mut file = File {
            total: Part { tally, facts: Facts { metadata, ..header.facts } },
            benchmarks: Vec::new(),
            has_benchmarks: header.benchmarks > 0,
            benchmark: header.benchmark,
            labels: self.labels.clone(),
            is_ours,
        };
        if let Some(parts) = parts {
            self.add_parts(&mut file, parts, wanted.spreads).map_err(|cause| format!("in '{PARTS}': {cause}"))?;
        }
        Ok(file)
    }

    fn add_parts(&mut self, file: &mut File, json: &[u8], keeps_spread: bool) -> Result<(), String> {
        let texts: Vec<&RawValue> = serde_json::from_slice(json).map_err(without_position)?;
        limits::check_benchmarks(texts.len())?;
        let slots = sorted_slots(&self.keys, &file.total.tally);
        let mut parts = Vec::with_capacity(texts.len());
        for text in texts {
            let mut saved: SavedPart = serde_json::from_str(text.get()).map_err(without_position)?;
            parts.push((saved.benchmark.take(), saved.into_part(&slots, keeps_spread)?));
        }
        parts.sort_by(|(one, _), (other, _)| one.cmp(other));
        if parts.windows(2).any(|pair| pair[0].0.is_none() || pair[0].0 == pair[1].0) {
            return Err("each part needs a benchmark name of its own".to_owned());
        }

        let sum = Part::total(&self.keys, parts.iter().map(|(_, part)| part))?.tally;
        let is_flat = parts.iter().all(|(name, _)| name.is_none());
        match sum.in_order_of(&file.total.tally) {
            // Someone edited the totals, which then are all that is known.
            None if is_flat => {}
            None => return Err("the benchmarks do not add up to the totals; was the file edited?".to_owned()),
            Some(_) if is_flat => {
                let Part { tally, facts } = parts.pop().unwrap_or_default().1;
                file.total = Part { tally, facts: facts.with_run_facts(std::mem::take(&mut file.total.facts)) };
            }
            Some(entries) => {
                file.total.tally = Tally::of_one_file(&entries, sum.busy_processes());
                file.benchmarks = parts.into_iter().filter_map(|(name, part)| Some((name?, part))).collect();
            }
        }
        Ok(())
    }

    fn any_count(&mut self, key: &str, digits: &str) -> Result<(), String> {
        let slot = self.keys.get(key.as_bytes()).map_or_else(|| self.keys.add(ParsedKey::new(key)?), Ok)?;
        self.last_readings.resize(self.keys.slot_count(), 0);
        self.is_plain.resize(self.keys.slot_count(), false);
        self.is_plain[slot as usize] = !entries::needs_escapes(key);
        let sum = digits.parse().ok().filter(|sum| *sum <= limits::SUM).ok_or_else(|| key::sum_too_large(key))?;
        if sum > u64::MAX.into() {
            self.contents.large_sums.push((self.contents.sums.len(), sum));
        }
        if self.counts(&[slot], &[sum as u64]) { Ok(()) } else { Err(format!("'{key}' occurs twice")) }
    }
}

impl Contents {
    fn tally(&self) -> Tally {
        let sums = self.sums.iter().map(|sum| u128::from(*sum));
        if self.large_sums.is_empty() {
            return Tally::of_sums(&self.slots, sums);
        }
        let mut sums = Vec::from_iter(sums);
        self.large_sums.iter().for_each(|(at, sum)| sums[*at] = *sum);
        Tally::of_sums(&self.slots, sums.iter().copied())
    }
}

impl Receiver for Parser {
    fn known_counter(&self, key: &[u8]) -> Option<Slot> {
        self.keys.get(key).filter(|slot| self.is_plain[*slot as usize])
    }

    /// Returns false if the file has had one of these counters already.
    fn counts(&mut self, slots: &[Slot], counts: &[u64]) -> bool {
        self.contents.slots.extend_from_slice(slots);
        self.contents.sums.extend_from_slice(counts);
        let (last_readings, reading) = (&mut self.last_readings[..], self.reading);
        let mut is_new = |slot: &Slot| std::mem::replace(&mut last_readings[*slot as usize], reading) != reading;
        slots.iter().fold(true, |are_new, slot| are_new & is_new(slot))
    }

    fn earlier_value(&self, key: &str) -> Option<&str> {
        match key {
            "_specialized_instructions" => self.specialized.text(),
            "_defines" => self.failure_kinds.text(),
            "metadata" => self.metadata.text().filter(|text| text.starts_with('{')),
            "_stats_defines" => self.call_kinds.text(),
            _ => None,
        }
    }

    fn entry(&mut self, key: &str, value: &str) -> Result<(), String> {
        let contents = &mut self.contents;
        match key {
            HEADER => contents.header = Some(header(value)?),
            // The parts number the counters, so they wait until all of those are known.
            PARTS => contents.parts = Some((value.as_ptr().addr(), value.len())),
            "metadata" => contents.metadata = Metadata::clone(&*self.metadata.parse(key, value)?),
            "_specialized_instructions" => contents.tables.specialized = Some(self.specialized.parse(key, value)?),
            "_defines" => contents.tables.failure_kinds = Some(self.failure_kinds.parse(key, value)?),
            "_stats_defines" => contents.tables.call_kinds = Some(self.call_kinds.parse(key, value)?),
            _ if value.starts_with(|first: char| first.is_ascii_digit())
                && value.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                self.any_count(key, value)?;
            }
            _ if key.starts_with('_') && key != key::FILE_COUNT => _ = structured::<Value>(key, value)?,
            _ => {
                let [key, value] = [key, value].map(|text| excerpt(text.as_bytes()));
                return Err(format!("'{key}' is {value}, where saved pystats have a whole count"));
            }
        }
        Ok(())
    }
}

impl<T: DeserializeOwned> Repeated<T> {
    fn text(&self) -> Option<&str> {
        self.0.as_ref().map(|(text, _)| &**text)
    }

    fn parse(&mut self, key: &str, text: &str) -> Result<Arc<T>, String> {
        if let Some((_, value)) = self.0.as_ref().filter(|(earlier, _)| earlier == text) {
            return Ok(value.clone());
        }
        Ok(self.0.insert((text.to_owned(), Arc::new(structured(key, text)?))).1.clone())
    }
}

fn header(value: &str) -> Result<Header, String> {
    let value: Value = structured(HEADER, value)?;
    match value.get("format_version").and_then(Value::as_u64) {
        Some(newer) if newer > FORMAT_VERSION => {
            Err(format!("format version {newer} needs a newer pystats; this one reads up to {FORMAT_VERSION}"))
        }
        _ => serde_json::from_value(value).map_err(|error| format!("in '{HEADER}': {error}")),
    }
}

/// serde_json refuses nesting deeper than 128 levels.
fn structured<T: DeserializeOwned>(key: &str, value: &str) -> Result<T, String> {
    let key = excerpt(key.as_bytes());
    if value.len() > limits::JSON_VALUE_BYTES {
        return Err(format!("'{key}' is past the limit of {} MiB", limits::JSON_VALUE_BYTES >> 20));
    }
    serde_json::from_str(value).map_err(|error| format!("in '{key}': {}", without_position(error)))
}

/// Its position would be relative to the value, and would be taken for the file's.
fn without_position(error: serde_json::Error) -> String {
    error.to_string().split(" at line").next().unwrap_or_default().to_owned()
}
