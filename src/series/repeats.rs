//! What perf, GHC and pyperf measured: the repeats at each step, arithmetic on them, and their lines.

use indexmap::{IndexMap, IndexSet};

use super::lines::{Line, Point};
use super::selection::Matches;
use super::steps::Step;
use crate::diagnostics::{Error, Result, suggestion};
use crate::measurements::{Direction, Quantity, Sample, Unit};
use crate::metrics::{Expression, Pattern, is_arithmetic};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub metric: String,
    pub variant: String,
    /// See [`Sample::context`].
    pub context: String,
}

/// A metric that is named but was not measured has no values.
#[derive(Clone)]
pub struct Values {
    pub quantity: Quantity,
    values: Vec<f64>,
    /// See [`Sample::weight`].
    weights: Vec<usize>,
}

pub type Repeats = IndexMap<Name, Values>;

impl Values {
    pub fn new(quantity: Quantity) -> Self {
        Self { quantity, values: Vec::new(), weights: Vec::new() }
    }

    pub fn add(&mut self, sample: &Sample) {
        self.values.extend(sample.value);
        self.weights.extend(sample.value.map(|_| sample.weight));
    }

    pub fn point(&self, n: u64) -> Point {
        let mut point = Point::of(n, &self.values);
        // pyperf's mean is that of all values, so a process that took more of them counts for more.
        if self.weights.windows(2).any(|pair| pair[0] != pair[1]) {
            let sum: f64 = self.values.iter().zip(&self.weights).map(|(value, weight)| value * *weight as f64).sum();
            point.mean = Some(sum / self.weights.iter().sum::<usize>() as f64).filter(|mean| mean.is_finite());
        }
        point
    }
}

/// The way in which a quantity is worse, as the rules take it.
pub fn worse(quantity: Quantity) -> Option<Direction> {
    quantity.better.map(Direction::reversed)
}

/// `perf:instructions`.
fn full_name(metric: &str, quantity: Quantity) -> String {
    format!("{}:{metric}", quantity.tool)
}

/// The metrics that `patterns` name or compute. No patterns keep all.
pub fn choose(all: Repeats, patterns: &[String]) -> (Repeats, Matches) {
    if patterns.is_empty() {
        return (all, Vec::new());
    }
    let metrics: IndexMap<&str, Quantity> = all.iter().map(|(name, found)| (&*name.metric, found.quantity)).collect();
    let (mut named, mut computed, mut matches) = (IndexSet::<&str>::new(), Repeats::new(), Vec::new());
    for text in patterns {
        let pattern = Pattern::new(text);
        let fits = |(metric, quantity): &(&&str, &Quantity)| {
            pattern.matches(metric) || text.contains(':') && pattern.matches(&full_name(metric, **quantity))
        };
        let matching: Vec<&str> = metrics.iter().filter(fits).map(|(metric, _)| *metric).collect();
        if !matching.is_empty() {
            named.extend(matching);
            matches.push(Ok(()));
        } else if is_arithmetic(text) {
            matches.push(compute(text.trim(), &all, &metrics).map(|repeats| computed.extend(repeats)));
        } else {
            matches.push(Err(no_match(text, &metrics)));
        }
    }
    let kept = all.iter().filter(|(name, _)| named.contains(name.metric.as_str()));
    (kept.map(|(name, repeats)| (name.clone(), repeats.clone())).chain(computed).collect(), matches)
}

fn no_match(text: &str, metrics: &IndexMap<&str, Quantity>) -> Error {
    Error::new(format!("no metric matches '{text}'{}", suggestion(text, metrics.keys())))
}

fn compute(text: &str, all: &Repeats, metrics: &IndexMap<&str, Quantity>) -> Result<Repeats> {
    let expression = Expression::parse(text, |operand| {
        let found = metrics
            .iter()
            .find(|(metric, quantity)| metric.trim() == operand || full_name(metric, **quantity) == operand);
        found.map(|(metric, _)| metric.to_string()).ok_or_else(|| no_match(operand, metrics))
    })?;
    let better = expression.worse(|metric| worse(metrics[metric.as_str()]), |_| false).map(Direction::reversed);
    let mut computed = Repeats::new();
    for (name, first) in all.iter().filter(|(name, _)| expression.operands().first() == Some(&name.metric)) {
        let repeats_of = |metric: &String| all.get(&Name { metric: metric.clone(), ..name.clone() });
        let operands: Option<Vec<&Values>> = expression.operands().iter().map(repeats_of).collect();
        let values = operands.map(|operands| evaluate(&expression, &operands)).unwrap_or_default();
        let quantity = Quantity { unit: Unit::Number, better, ..first.quantity };
        computed.insert(Name { metric: text.to_owned(), ..name.clone() }, Values { values, ..Values::new(quantity) });
    }
    Ok(computed)
}

/// Repeat by repeat if the operands have equally many, and otherwise once, on their means.
fn evaluate(expression: &Expression<String>, operands: &[&Values]) -> Vec<f64> {
    let count = operands[0].values.len();
    if operands.iter().all(|operand| operand.values.len() == count) {
        let repeat = |at: usize| operands.iter().map(|operand| Some(operand.values[at])).collect::<Vec<_>>();
        return (0..count).filter_map(|at| expression.evaluate(&repeat(at))).collect();
    }
    let means: Vec<Option<f64>> = operands.iter().map(|operand| operand.point(0).mean).collect();
    Vec::from_iter(expression.evaluate(&means))
}

/// A line for each metric and variant, given each step's repeats. A metric takes its tool's name before its own if
/// `is_taken` says that the pystats runs have one of that name.
pub fn lines(steps: &[Step], repeats: Vec<Repeats>, is_taken: impl Fn(&str) -> bool) -> Vec<Line> {
    let mut points: IndexMap<Name, (Quantity, Vec<Point>)> = IndexMap::new();
    for (at, repeats) in repeats.into_iter().enumerate() {
        for (name, values) in repeats {
            let blank = || (values.quantity, steps.iter().map(|step| Point::of(step.n, &[])).collect());
            points.entry(name).or_insert_with(blank).1[at] = values.point(steps[at].n);
        }
    }
    // Labels that differ only in their middle, such as two nofib tests, are no repeats of each other.
    let mut contexts: IndexMap<(String, String), usize> = IndexMap::new();
    for name in points.keys() {
        *contexts.entry((name.metric.clone(), name.variant.clone())).or_default() += 1;
    }
    let lines = points.into_iter().map(|(Name { metric, variant, context }, (quantity, points))| {
        let is_ambiguous = contexts[&(metric.clone(), variant.clone())] > 1 && !context.is_empty();
        let variant = if is_ambiguous { format!("{variant}/{context}") } else { variant };
        let metric = if is_taken(&metric) { full_name(&metric, quantity) } else { metric };
        Line::measured(metric, variant, Some(quantity), points)
    });
    lines.collect()
}
