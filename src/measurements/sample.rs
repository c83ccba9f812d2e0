//! What every format is read into.

use serde::Serialize;

use crate::diagnostics::excerpt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// A count, or anything else that has no unit.
    Number,
    Bytes,
    Seconds,
    Milliseconds,
    Nanoseconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Lower,
    Higher,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Higher => Self::Lower,
            Self::Lower => Self::Higher,
        }
    }
}

/// What kind of number a metric is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Quantity {
    /// See [`super::Format::tool`].
    pub tool: &'static str,
    pub unit: Unit,
    /// `None` where neither more nor less is known to be better.
    pub better: Option<Direction>,
}

impl Quantity {
    /// Something of which less is better.
    pub(super) fn cost(tool: &'static str, unit: Unit) -> Self {
        Self { tool, unit, better: Some(Direction::Lower) }
    }
}

/// One repeat of one metric.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    pub metric: String,
    pub quantity: Quantity,
    /// `None` where the file says that the metric was not measured.
    pub value: Option<f64>,
    /// How many values `value` is the mean of.
    pub weight: usize,
    /// The variant, in a format that names it. Otherwise the file's folder does.
    pub variant: Option<String>,
    /// The part of the variant that was measured, such as a cgroup or one of pyperf's benchmarks.
    pub part: String,
    /// What tells samples apart that agree in all else, such as the name of a nofib test.
    pub context: String,
}

impl Sample {
    pub(super) fn new(metric: &str, quantity: Quantity, value: Option<f64>) -> Self {
        let (part, context) = Default::default();
        Self { metric: metric.to_owned(), quantity, value, weight: 1, variant: None, part, context }
    }
}

/// The contents of one file.
#[derive(Debug, Default)]
pub struct Measurements {
    pub samples: Vec<Sample>,
    /// What had to be left out, each with its line number and what is wrong with it.
    pub damage: Vec<(u64, String)>,
    pub notes: Vec<String>,
    /// The commits that the file says it measured.
    pub commits: Vec<String>,
    pub commit_date: Option<String>,
    /// When and on which host the measuring began.
    pub measured_at: Option<String>,
    pub host: Option<String>,
}

impl Measurements {
    pub(super) fn skip(&mut self, line: u64, expected: &str, text: &str) {
        self.damage.push((line, format!("malformed row: expected {expected}, found '{}'", excerpt(text.as_bytes()))));
    }
}
