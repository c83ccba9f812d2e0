//! Every line of a series, each once, with the metric and the scope that the page shows it under.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::table::Worse;
use crate::measurements::{Better, Quantity, Unit};
use crate::series::{self, Series, Track};

const MEASUREMENT: &str = "The mean of each step's repeats, under the name that the measuring tool gives it.";
const TIME: &str = "The mean time of the benchmark's processes, as pyperf measured it.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metric<'a> {
    name: &'a str,
    about: Cow<'static, str>,
    is_rate: bool,
    is_time: bool,
    unit: &'static str,
    worse: Option<Worse>,
}

#[derive(Serialize)]
pub struct Line<'a> {
    metric: usize,
    scope: usize,
    /// Where that is not its scope's: a total says what it sums, and a time has pyperf's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Cow<'a, str>>,
    /// One for each step.
    values: Vec<Option<f64>>,
    /// The standard deviation of each step's repeats, if any step has some.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deviations: Vec<Option<f64>>,
    /// And their range.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranges: Vec<f64>,
}

pub struct Lines<'a> {
    pub metrics: IndexMap<&'a str, Metric<'a>>,
    /// The total has no name, and comes first.
    pub scopes: IndexSet<&'a str>,
    /// By metric and benchmark.
    pub lines: IndexMap<(&'a str, &'a str), Line<'a>>,
}

impl<'a> Lines<'a> {
    /// The lines that the command prints, and those of every benchmark.
    pub fn of(series: &'a Series) -> Self {
        let is_measured = |track: &&Track| track.values.iter().any(Option::is_some);
        let tracks: IndexMap<(&str, &str), &Track> = series
            .tracks
            .iter()
            .filter(is_measured)
            .map(|track| ((&*track.metric, &*track.benchmark), track))
            .collect();
        let printed: IndexMap<(&str, &str), &series::Line> =
            series.series.iter().map(|line| ((&*line.metric, &*line.variant), line)).collect();
        let keys: IndexSet<(&str, &str)> = printed.keys().chain(tracks.keys()).copied().collect();
        // A time goes with its benchmark's counts, so that picking the one picks the other.
        let scope_of =
            |key: &(&'a str, &'a str)| tracks.get(key).and_then(|track| track.counted_as.as_deref()).unwrap_or(key.1);
        let scopes: BTreeSet<&str> = keys.iter().map(scope_of).chain([""]).collect();

        let mut all = Self { metrics: IndexMap::new(), scopes: scopes.into_iter().collect(), lines: IndexMap::new() };
        for key @ &(metric, benchmark) in &keys {
            let (line, track) = (printed.get(key), tracks.get(key));
            let entry = all.metrics.entry(metric);
            let position = entry.index();
            let example = || series.tracks.iter().find(|track| track.metric == metric);
            let is_time =
                entry.or_insert_with(|| Metric::new(metric, line.is_some_and(|line| line.is_rate), example())).is_time;
            let points = line.map_or(&[][..], |line| &line.points);
            let repeated = if points.iter().any(|point| point.stddev.is_some()) { points } else { &[] };
            let line = Line {
                metric: position,
                scope: all.scopes.get_index_of(scope_of(key)).unwrap_or(0),
                name: match track {
                    Some(_) if is_time && benchmark.is_empty() => Some("Geometric mean".into()),
                    Some(_) => (scope_of(key) != benchmark).then_some(benchmark.into()),
                    None => benchmark.is_empty().then(|| "Total of the common benchmarks".into()),
                },
                values: track
                    .map_or_else(|| points.iter().map(|point| point.mean).collect(), |track| track.values.clone()),
                deviations: repeated.iter().map(|point| point.stddev).collect(),
                ranges: repeated.iter().map(|point| point.range).collect(),
            };
            all.lines.insert(*key, line);
        }
        all
    }

    pub fn position(&self, metric: &'a str, benchmark: &'a str) -> Option<usize> {
        self.lines.get_index_of(&(metric, benchmark))
    }
}

impl<'a> Metric<'a> {
    fn new(name: &'a str, is_rate: bool, track: Option<&Track>) -> Self {
        let (origin, quantity) =
            (track.and_then(|track| track.origin.as_ref()), track.and_then(|track| track.quantity));
        let is_time = track.is_some_and(Track::is_timing);
        let measured = if is_time { TIME } else { MEASUREMENT };
        let better = quantity
            .and_then(|quantity| quantity.better)
            .map(|better| if better == Better::Lower { Worse::Higher } else { Worse::Lower });
        Self {
            name,
            about: origin.map_or(measured.into(), |origin| origin.metric.meaning()),
            is_rate: track.map_or(is_rate, |track| track.is_rate),
            is_time,
            unit: quantity.map_or("", unit),
            worse: origin.map_or(better, |origin| origin.metric.worse().map(Worse::from)),
        }
    }
}

fn unit(quantity: Quantity) -> &'static str {
    match quantity.unit {
        Unit::Number => "",
        Unit::Bytes => "bytes",
        Unit::Seconds => "s",
        Unit::Milliseconds => "ms",
        Unit::Nanoseconds => "ns",
    }
}
