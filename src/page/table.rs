//! Tables of counts, as the page embeds them. They hold no shares and no text of numbers: the columns say how to get those.

use std::borrow::Cow;

use serde::Serialize;

use super::strip::Strip;
use crate::measurements::Direction;
use crate::metrics::{HEADLINE, Metric};

#[derive(Serialize)]
pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub tables: Vec<Table>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    /// Names the table in an address.
    pub id: &'static str,
    pub title: &'static str,
    pub about: Cow<'static, str>,
    /// Names what the table leaves out, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    /// Another table with rows of the same names. Such a row has one view, which is that table's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<&'static str>,
    /// The heading over the rows' names.
    pub rows_are: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// For each side, what shares are of. Without it they are of the rows' sum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<Vec<Strip>>,
    /// Whether the rows keep their order and show even at zero. Otherwise they go by their first count.
    pub is_fixed_list: bool,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Cow<'static, str>>,
    /// For the columns that leave it to the row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worse: Option<Worse>,
    /// For each side, the counts that the columns refer to.
    pub counts: Vec<Vec<Strip>>,
}

impl Row {
    pub fn is_zero(&self) -> bool {
        self.counts.iter().flatten().all(Strip::is_zero)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    pub title: &'static str,
    /// One plain sentence.
    pub about: &'static str,
    #[serde(flatten)]
    pub figure: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worse: Option<Worse>,
}

/// Sets the colour of a change. Without it a change has no colour, as it is neither good nor bad in itself.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Worse {
    Higher,
    Lower,
    /// For a column whose rows are different metrics.
    ByRow,
}

impl From<Direction> for Worse {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Higher => Worse::Higher,
            Direction::Lower => Worse::Lower,
        }
    }
}

impl Worse {
    /// For a headline metric or a counter.
    pub fn of_metric(name: &str) -> Option<Self> {
        let headline = HEADLINE.into_iter().find(|metric| metric.to_string() == name);
        headline.unwrap_or_else(|| Metric::Counter(name.to_owned())).worse().map(Self::from)
    }
}

/// What a column shows. `of` and `over` are positions among a row's counts.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "figure", rename_all = "lowercase")]
pub enum Figure {
    Count {
        of: usize,
    },
    /// A percentage of the table's whole.
    Share {
        of: usize,
    },
    /// The shares of this row and of all larger ones.
    Cumulative {
        of: usize,
    },
    /// A percentage of another of the row's counts.
    Rate {
        of: usize,
        over: usize,
    },
    /// A plain ratio to another of the row's counts.
    Quotient {
        of: usize,
        over: usize,
    },
    /// The benchmarks that account for most of the count.
    Mostly {
        of: usize,
    },
    /// Says "uncertain" where the count is not zero, and otherwise "certain".
    Doubt {
        of: usize,
    },
}

impl Figure {
    pub fn column(self, title: &'static str, about: &'static str) -> Column {
        Column { title, about, figure: self, worse: None }
    }
}

impl Column {
    pub fn worse(self, worse: Worse) -> Self {
        Self { worse: Some(worse), ..self }
    }
}

/// The benchmarks behind a row's first count. The title says which count that is.
pub fn mostly_in(title: &'static str) -> Column {
    Figure::Mostly { of: 0 }.column(title, "The benchmarks that account for most of that count, each with its share.")
}
