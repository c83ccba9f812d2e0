//! Every line of a series, each once, with the metric and the scope that the page shows it under.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::table::Worse;
use crate::diagnostics::counted;
use crate::measurements::{Quantity, Unit};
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

#[derive(Default, Serialize)]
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
    /// The steps whose values do not compare with earlier ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    breaks: Vec<usize>,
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
            let entry = all.metrics.entry(metric);
            let (position, scope) = (entry.index(), all.scopes.get_index_of(scope_of(key)).unwrap_or(0));
            entry.or_insert_with(|| Metric::new(metric, series));
            let line = match tracks.get(key) {
                Some(track) if track.is_timing() && benchmark.is_empty() => {
                    Line::of_track(track, Some("Geometric mean"))
                }
                Some(track) => Line::of_track(track, (scope_of(key) != benchmark).then_some(benchmark)),
                None => Line::of_total(printed[key]),
            };
            all.lines.insert(*key, Line { metric: position, scope, ..line });
        }
        all
    }

    pub fn position(&self, metric: &'a str, benchmark: &'a str) -> Option<usize> {
        self.lines.get_index_of(&(metric, benchmark))
    }
}

impl<'a> Line<'a> {
    fn of_track(track: &Track, name: Option<&'a str>) -> Self {
        let deviations = track.deviations.iter().map(|deviation| deviation.map(shortened)).collect();
        let (values, ranges, breaks) = (track.values.clone(), track.ranges.clone(), track.breaks.clone());
        Self { name: name.map(Cow::from), values, deviations, ranges, breaks, ..Self::default() }
    }

    /// No changes are looked for in a total, so it has no track.
    fn of_total(line: &series::Line) -> Self {
        let repeated = if line.points.iter().any(|point| point.stddev.is_some()) { &line.points[..] } else { &[] };
        let of_variant = if line.variant.is_empty() { String::new() } else { format!(" in {}", line.variant) };
        let name = |summed| format!("Total of {}{of_variant}", counted(summed, "benchmark")).into();
        Self {
            name: line.benchmarks_summed.map(name),
            values: line.points.iter().map(|point| point.mean).collect(),
            deviations: repeated.iter().map(|point| point.stddev).collect(),
            ranges: repeated.iter().map(|point| point.range).collect(),
            breaks: line.breaks.clone(),
            ..Self::default()
        }
    }
}

/// To more digits than the page shows, and half as many as it would otherwise embed.
fn shortened(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(value)
}

impl<'a> Metric<'a> {
    fn new(name: &'a str, series: &Series) -> Self {
        let track = series.tracks.iter().find(|track| track.metric == name);
        let line = series.series.iter().find(|line| line.metric == name);
        let nature = track.map(|track| (track.is_rate, track.quantity, track.worse));
        let (is_rate, quantity, worse) =
            nature.or(line.map(|line| (line.is_rate, line.quantity, line.worse))).unwrap_or_default();
        let is_time = track.is_some_and(Track::is_timing);
        let measured = if is_time { TIME } else { MEASUREMENT };
        let about =
            track.and_then(|track| track.origin.as_ref()).map_or(measured.into(), |origin| origin.metric.meaning());
        Self { name, about, is_rate, is_time, unit: quantity.map_or("", unit), worse: worse.map(Worse::from) }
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
