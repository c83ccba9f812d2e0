//! The rules that `--fail-on` and `--fail-on-each` add to the gate.

use std::fmt;
use std::str::FromStr;

use crate::diagnostics::{Error, Result};
use crate::metrics::Metric;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unit {
    None,
    Percent,
    Points,
}

/// `METRIC > LIMIT` or `METRIC < LIMIT`. A limit with a sign is about the change; one without, about head's value.
#[derive(Debug, Clone)]
pub struct Limit {
    text: String,
    pub(super) pattern: String,
    /// Whether it applies to each benchmark, and not to their total.
    pub(super) is_for_each: bool,
    is_upper: bool,
    is_inclusive: bool,
    is_signed: bool,
    limit: f64,
    unit: Unit,
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed =
            || Error::new("a rule looks like 'instructions > +2%', 'hit-rate[CALL] < -3pt' or 'calls > 1000000'");
        // The last one, since `opcode[<169>]` has both.
        let at = text.rfind(['<', '>']).ok_or_else(malformed)?;
        let (pattern, rest) = (text[..at].trim(), &text[at + 1..]);
        let limit = rest.strip_prefix('=').unwrap_or(rest).trim().replace('\u{2212}', "-").replace('_', "");
        let number = limit.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '%');
        let unit = match &limit[number.len()..] {
            "" => Unit::None,
            "%" => Unit::Percent,
            "pt" | "pts" | "pp" | "point" | "points" => Unit::Points,
            _ => return Err(malformed()),
        };
        Ok(Self {
            text: text.trim().to_owned(),
            pattern: Some(pattern).filter(|pattern| !pattern.is_empty()).ok_or_else(malformed)?.to_owned(),
            is_for_each: false,
            is_upper: text[at..].starts_with('>'),
            is_inclusive: rest.starts_with('='),
            is_signed: limit.starts_with(['+', '-']),
            limit: number.trim().parse().ok().filter(|limit: &f64| limit.is_finite()).ok_or_else(malformed)?,
            unit,
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Limit {
    pub fn for_each(self) -> Self {
        Self { is_for_each: true, ..self }
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::new(format!("--fail-on{} '{self}': {cause}", if self.is_for_each { "-each" } else { "" }))
    }

    /// Otherwise it is about the value of all of head. Points, and a percentage of a count, can only be a change.
    pub(super) fn is_about_change(&self, metric: &Metric) -> bool {
        self.is_signed || self.unit == Unit::Points || self.unit == Unit::Percent && metric.grows_with_processes()
    }

    pub(super) fn refuse_if_meaningless(&self, metric: &Metric) -> Result<()> {
        let is_count = metric.grows_with_processes();
        if self.unit == Unit::Points && is_count {
            return Err(self.error(format!("points are for rates, and {metric} is a count; use %")));
        }
        if self.is_about_change(metric) && !self.is_signed && !self.is_upper && self.limit > 0.0 {
            let (pattern, limit) = (&self.pattern, self.limit);
            let unit = if is_count { "%" } else { "pt" };
            let mut spellings =
                format!("'{pattern} < -{limit}{unit}' for a fall or '{pattern} > +{limit}{unit}' for a rise");
            if !is_count {
                spellings += &format!("; '{pattern} < {limit}%' is about head's value");
            }
            return Err(self.error(format!("a change needs a sign, or identical runs would fail; write {spellings}")));
        }
        Ok(())
    }

    /// The figure to hold against the limit, in the limit's unit.
    fn measure(&self, metric: &Metric, base: Option<f64>, head: f64) -> Option<f64> {
        if !self.is_about_change(metric) {
            return Some(if self.unit == Unit::Percent { 100.0 * head } else { head });
        }
        let change = head - base?;
        Some(match self.unit {
            Unit::None => change,
            Unit::Percent if change == 0.0 => 0.0,
            Unit::Percent => 100.0 * change / base?.abs(),
            Unit::Points => 100.0 * change,
        })
    }

    pub(super) fn is_tripped(&self, metric: &Metric, base: Option<f64>, head: f64) -> bool {
        let Some(figure) = self.measure(metric, base, head) else { return false };
        // Percentages and points carry rounding errors, which must not decide a tie.
        let margin = if self.unit == Unit::None { 0.0 } else { 1e-12 * self.limit.abs() };
        let excess = if self.is_upper { figure - self.limit } else { self.limit - figure };
        if self.is_inclusive { excess >= -margin } else { excess > margin }
    }
}
