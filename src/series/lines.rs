//! A metric's values over the steps: as a line to show, and as a track to look for changes in.

use serde::Serialize;

use super::detect::{Noise, extremes};
use crate::measurements::{Direction, Quantity, pyperf};
use crate::metrics::Metric;

#[derive(Serialize)]
pub struct Line {
    pub metric: String,
    pub variant: String,
    #[serde(skip)]
    pub is_rate: bool,
    /// `None` for a metric of pystats runs.
    #[serde(flatten)]
    pub quantity: Option<Quantity>,
    /// One for each step.
    pub points: Vec<Point>,
    /// The way in which it is worse, if that is known.
    #[serde(skip)]
    pub worse: Option<Direction>,
    /// For the total of runs with benchmarks: how many it adds up.
    #[serde(skip)]
    pub benchmarks_summed: Option<usize>,
    /// The steps whose values do not compare with earlier ones, as the loops or the suite changed.
    #[serde(skip)]
    pub breaks: Vec<usize>,
}

#[derive(Default, Serialize)]
pub struct Point {
    pub n: u64,
    pub samples: usize,
    pub mean: Option<f64>,
    /// The sample standard deviation, which needs two repeats.
    pub stddev: Option<f64>,
    pub relative: Option<f64>,
    #[serde(skip)]
    pub range: f64,
    /// See [`super::Event::weight`].
    #[serde(skip)]
    pub(super) weight: Option<f64>,
}

/// One metric of one benchmark or variant. A history has thousands, so a track keeps only the means.
pub struct Track {
    pub metric: String,
    pub benchmark: String,
    pub is_rate: bool,
    /// One for each step.
    pub values: Vec<Option<f64>>,
    pub(super) repeats: Noise,
    /// Of each step's repeats. Empty if no step has any.
    pub ranges: Vec<f64>,
    pub deviations: Vec<Option<f64>>,
    pub worse: Option<Direction>,
    /// See [`Line::breaks`].
    pub breaks: Vec<usize>,
    /// `None` for the measurements of other tools, which have a quantity instead.
    pub origin: Option<Origin>,
    pub quantity: Option<Quantity>,
    /// For a time: the `benchmark` of the tracks of counts that it goes with, if there are any.
    pub counted_as: Option<String>,
}

impl Track {
    /// Whether it is one of pyperf's times, which [`super::time`] finds the changes of.
    pub fn is_timing(&self) -> bool {
        is_timing(&self.metric, self.quantity)
    }
}

fn is_timing(metric: &str, quantity: Option<Quantity>) -> bool {
    metric == pyperf::TIME && quantity.is_some_and(|quantity| quantity.tool == pyperf::TOOL)
}

/// Where in the pystats runs a track was read.
pub struct Origin {
    pub metric: Metric,
    pub variant: String,
    /// `None` for the whole run.
    pub benchmark: Option<String>,
}

impl Point {
    pub(super) fn of(n: u64, repeats: &[f64]) -> Self {
        let (least, most) = extremes(repeats);
        let count = repeats.len() as f64;
        // Equal repeats must not pick up a rounding error, which would look like a step.
        let mean = if least == most { least } else { repeats.iter().sum::<f64>() / count };
        let variance = repeats.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let stddev = Some(variance.sqrt()).filter(|stddev| count > 1.0 && stddev.is_finite());
        Self {
            n,
            samples: repeats.len(),
            mean: Some(mean).filter(|mean| mean.is_finite()),
            stddev,
            relative: None,
            range: (most - least).max(0.0),
            weight: None,
        }
    }

    /// The standard deviation as a share of the mean.
    pub fn spread(&self) -> Option<f64> {
        Some(self.stddev? / self.mean?.abs()).filter(|spread| spread.is_finite())
    }
}

impl Line {
    /// A line of what another tool measured.
    pub(super) fn measured(metric: String, variant: String, quantity: Option<Quantity>, points: Vec<Point>) -> Self {
        let worse = quantity.and_then(super::repeats::worse);
        Self { metric, variant, is_rate: false, quantity, points, worse, benchmarks_summed: None, breaks: Vec::new() }
    }

    pub(super) fn is_measured(&self) -> bool {
        self.points.iter().any(|point| point.samples > 0)
    }

    pub fn is_timing(&self) -> bool {
        is_timing(&self.metric, self.quantity)
    }

    pub(super) fn divide_by(&mut self, baseline: usize) {
        let base = self.points[baseline].mean;
        for point in &mut self.points {
            point.relative = point.mean.zip(base).map(|(mean, base)| mean / base).filter(|ratio| ratio.is_finite());
        }
    }

    pub(super) fn track(&self, origin: Option<Origin>) -> Track {
        let with_repeats = if self.points.iter().any(|point| point.samples > 1) { &self.points[..] } else { &[] };
        Track {
            metric: self.metric.clone(),
            benchmark: self.variant.clone(),
            is_rate: self.is_rate,
            values: self.points.iter().map(|point| point.mean).collect(),
            repeats: self.noise_of_repeats(),
            ranges: with_repeats.iter().map(|point| point.range).collect(),
            deviations: with_repeats.iter().map(|point| point.stddev).collect(),
            worse: self.worse,
            breaks: self.breaks.clone(),
            origin,
            quantity: self.quantity,
            counted_as: None,
        }
    }

    /// The standard error of a step's mean, pooled over the steps.
    fn noise_of_repeats(&self) -> Noise {
        let (mut squares, mut degrees_of_freedom) = (0.0, 0);
        for point in &self.points {
            if let Some(spread) = point.spread() {
                squares += (point.samples - 1) as f64 * spread * spread / point.samples as f64;
                degrees_of_freedom += point.samples - 1;
            }
        }
        Noise { deviation: (squares / degrees_of_freedom.max(1) as f64).sqrt(), degrees_of_freedom }
    }
}
