//! pyperf's JSON: benchmarks, each with a run for each of its processes.

use std::borrow::Cow;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Format, Measurements, Quantity, Refusal, Sample, Unit};
use crate::layout::names;

pub const TOOL: &str = "pyperf";
/// The metric of a benchmark whose unit is `second`. The other units give their own names to theirs.
pub const TIME: &str = "time";
pub const METRICS: [&str; 3] = [TIME, "byte", "integer"];

pub struct Pyperf;

/// Most of a file is metadata and warm-ups that no field here names, which are passed over without being built.
#[derive(Deserialize)]
struct Suite<'a> {
    #[serde(borrow, default)]
    benchmarks: Vec<Benchmark<'a>>,
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
    version: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Benchmark<'a> {
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
    #[serde(borrow)]
    runs: Vec<Process<'a>>,
}

#[derive(Deserialize)]
struct Process<'a> {
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
    /// Per loop already. A process that only calibrated has none.
    #[serde(default)]
    values: Vec<f64>,
}

#[derive(Deserialize)]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    unit: Option<Text<'a>>,
    date: Option<Text<'a>>,
    hostname: Option<Text<'a>>,
    commit_id: Option<Text<'a>>,
    commit_date: Option<Text<'a>>,
}

/// Serde borrows a `Cow` only where it is a field of its own.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Format for Pyperf {
    fn tool(&self) -> &'static str {
        TOOL
    }

    fn claims_name(&self, file_name: &str) -> bool {
        names::is_timings(file_name.as_bytes())
    }

    /// Other tools have a list of `benchmarks` too, but do not start with one of pyperf's three keys.
    fn recognizes_json(&self, start: &str) -> bool {
        match start.split('"').nth(1) {
            Some("benchmarks") => start.contains("\"runs\""),
            Some("metadata" | "version") => start.contains("\"benchmarks\"") && start.contains("\"runs\""),
            _ => false,
        }
    }

    fn read(&self, text: &str) -> Result<Measurements, Refusal> {
        let mut found = Measurements::default();
        let suite: Suite = match serde_json::from_str(text) {
            Ok(suite) => suite,
            Err(error) => {
                found.damage.push((error.line() as u64, format!("cut off, or not pyperf's JSON: {error}")));
                return Ok(found);
            }
        };
        // Before format 6, of pyperf 0.9.6, the values lay under another key.
        if let Some(version) = suite.version.filter(|version| *version != "1.0" && *version != 6) {
            return Err((1, format!("pyperf's format {version} is not known; `pyperf convert` may update it")));
        }
        for benchmark in &suite.benchmarks {
            for process in &benchmark.runs {
                add_process(&mut found, [&process.metadata, &benchmark.metadata, &suite.metadata], &process.values)?;
            }
        }
        Ok(found)
    }
}

/// A process inherits the metadata of its benchmark, and that the file's: `levels` go from the nearest outwards.
fn add_process<'a>(
    found: &mut Measurements,
    levels: [&'a Option<Metadata<'a>>; 3],
    values: &[f64],
) -> Result<(), Refusal> {
    let get = |field: fn(&'a Metadata<'a>) -> &'a Option<Text<'a>>| {
        levels.into_iter().flatten().find_map(|level| field(level).as_ref()).map(|text| &*text.0)
    };
    let name = get(|level| &level.name).ok_or_else(|| (1, "a benchmark has no name".to_owned()))?;
    let (metric, quantity) = match get(|level| &level.unit).unwrap_or("second") {
        "second" => (TIME, Quantity::cost(TOOL, Unit::Seconds)),
        "byte" => ("byte", Quantity::cost(TOOL, Unit::Bytes)),
        "integer" => ("integer", Quantity { tool: TOOL, unit: Unit::Number, better: None }),
        other => return Err((1, format!("{name} has the unit '{other}', which pyperf does not know"))),
    };
    if let Some(host) = get(|level| &level.hostname) {
        let first = found.host.get_or_insert_with(|| host.to_owned());
        if first != host {
            return Err((1, format!("holds the timings of two machines, {first} and {host}; give each its own file")));
        }
    }
    if found.samples.is_empty() {
        found.commits.extend(get(|level| &level.commit_id).map(str::to_owned));
        found.commit_date = get(|level| &level.commit_date).map(str::to_owned);
        found.measured_at = get(|level| &level.date).map(|date| date.replacen(' ', "T", 1));
    }
    let mut mean = (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
    if values.iter().any(|value| *value <= 0.0) {
        found.damage.push((1, format!("a process of {name} has a value of zero or less, which pyperf never writes")));
        mean = None;
    }
    found.samples.push(Sample { weight: values.len(), part: name.to_owned(), ..Sample::new(metric, quantity, mean) });
    Ok(())
}

/// The script of pyperformance that holds a benchmark, where their names differ. Counts go by the script.
pub fn script_of(benchmark: &str) -> Option<&'static str> {
    static SCRIPTS: LazyLock<ahash::HashMap<&str, &str>> = LazyLock::new(|| {
        let rows = include_str!("pyperformance.txt").lines().filter(|row| !row.starts_with('#'));
        let rows = rows.filter_map(|row| row.split_once(':'));
        rows.flat_map(|(script, names)| names.split_whitespace().map(move |name| (name, script))).collect()
    });
    SCRIPTS.get(benchmark).copied()
}
