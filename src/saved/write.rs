//! Writes a run as JSON that every version's script can read.

use rayon::prelude::*;
use serde::Serialize;

use super::parts::{SavedPart, sorted_slots};
use super::{FORMAT_VERSION, HEADER, Header, PARTS, TOTALS_FORMAT_VERSION};
use crate::run::{Facts, Run, Source};
use crate::version::Version;

const CANNOT_FAIL: &str = "plain data serializes into memory";
/// Each is held twice for a while.
const PARTS_AT_ONCE: usize = 32;

/// All that is known of a run.
pub fn to_json(run: &Run) -> String {
    with_parts(run, Header { benchmarks: run.benchmarks.len(), ..Header::default() })
}

/// All that is known of one benchmark of a run.
pub fn benchmark_to_json(benchmark: &Run) -> String {
    with_parts(benchmark, Header { benchmark: Some(benchmark.name.clone()), ..Header::default() })
}

/// The plain totals, as the script saves them.
pub fn totals_to_json(run: &Run) -> String {
    // Dumps have random names, so the first few thousand are a fair sample, and show an overlap with any shard.
    const MOST_DUMP_NAMES: usize = 10_000;
    let mut facts = run.facts_of_total();
    facts.dumps.truncate(MOST_DUMP_NAMES);
    closed(totals(run, Header { format_version: TOTALS_FORMAT_VERSION, facts, ..Header::default() }))
}

fn with_parts(run: &Run, header: Header) -> String {
    let mut own_facts = run.facts.clone();
    let facts = own_facts.take_run_facts();
    let mut json = totals(run, Header { format_version: FORMAT_VERSION, facts, ..header });
    let keys = run.counters().interner();
    let mut numbers = vec![0; keys.slot_count()];
    for (number, slot) in sorted_slots(keys, run.counters().tally()).into_iter().enumerate() {
        numbers[slot as usize] = number;
    }
    json.extend(format!(", \"{PARTS}\": [").bytes());
    let part_to_json = |part: &Run| {
        let benchmark = Some(&*part.name).filter(|_| !run.benchmarks.is_empty());
        let facts: Facts = if benchmark.is_some() { &part.facts } else { &own_facts }.clone();
        serde_json::to_vec(&SavedPart::of(part, benchmark, facts, &numbers)).expect(CANNOT_FAIL)
    };
    let mut separator = &b"\n"[..];
    for parts in run.parts().chunks(PARTS_AT_ONCE) {
        for part in parts.par_iter().map(part_to_json).collect::<Vec<_>>() {
            json.extend(std::mem::replace(&mut separator, b",\n"));
            json.extend(part);
        }
    }
    json.extend(b"\n]");
    closed(json)
}

fn closed(mut json: Vec<u8>) -> String {
    json.extend(b"}\n");
    String::from_utf8(json).expect("JSON is UTF-8")
}

/// Up to and with the header, of which `header` has what does not follow from the run.
fn totals(run: &Run, header: Header) -> Vec<u8> {
    let mut json = Vec::with_capacity(256 << 10);
    for (key, sum) in run.counters().iter_with_file_count() {
        entry(&mut json, key, &sum);
    }
    let tables = &*run.labels.tables;
    if run.version() >= Version::V3_13 {
        let specialized: Vec<&String> = tables.specialized.iter().filter(|name| !name.contains("__")).collect();
        entry(&mut json, "_specialized_instructions", &specialized);
        entry(&mut json, "_stats_defines", &tables.call_kinds);
        entry(&mut json, "_defines", &tables.failure_kinds);
    }
    if let Some(metadata) = &run.facts.metadata.to_value() {
        entry(&mut json, "metadata", metadata);
    }
    let has_own_tables = match run.labels.source {
        Source::BuiltIn => false,
        Source::Saved => run.version() < Version::V3_13,
        Source::Checkout => true,
    };
    let header = Header {
        python: Some(run.version().to_string()),
        built_in_tables: run.labels.source == Source::BuiltIn,
        tables: has_own_tables.then(|| tables.clone()),
        ..header
    };
    entry(&mut json, HEADER, &header);
    json
}

/// Spaced as Python's `json.dump` spaces it.
fn entry(json: &mut Vec<u8>, key: &str, value: &impl Serialize) {
    json.extend(if json.is_empty() { &b"{"[..] } else { b", " });
    serde_json::to_writer(&mut *json, key).expect(CANNOT_FAIL);
    json.extend(b": ");
    serde_json::to_writer(json, value).expect(CANNOT_FAIL);
}
