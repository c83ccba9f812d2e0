//! The functions that `changes` and a gate's failures name.

use serde::Serialize;

use super::{ChangedFunction, Count, Difference, NAMED, has_functions, leading, leading_changes, top};
use crate::compare::{Comparison, Pair};
use crate::document::{Block, Cell, left, right, section, table};
use crate::metrics::{self, Metric};
use crate::verdict::Failure;

/// Less than this is what any edit does to the warm-up of a few sites.
const SLIGHT_EFFECT: i128 = 100;

/// The functions behind the change of one metric.
#[derive(Serialize)]
pub struct Behind {
    pub metric: String,
    /// For a rate, their counts are the executions that make it worse.
    pub functions: Vec<ChangedFunction>,
}

impl Behind {
    /// Leaves out the metrics that have no functions to name.
    pub fn each(comparison: &Comparison, metrics: impl IntoIterator<Item = Metric>) -> Vec<Self> {
        let runs = [comparison.base, comparison.head];
        let metrics = metrics.into_iter().filter(|_| runs.iter().all(|run| has_functions(run)));
        let all = metrics.map(|metric| Self {
            functions: Difference::top(comparison.pairs(), Count::behind(&metric, &runs), NAMED),
            metric: metric.to_string(),
        });
        all.filter(|behind| behind.functions.first().is_some_and(|row| row.effect.abs() >= SLIGHT_EFFECT)).collect()
    }

    /// A table of at most `rows`, which the metrics share evenly.
    pub fn section(all: &[Self], rows: usize) -> Option<Block> {
        let each = rows.checked_div(all.len())?.max(1);
        let cells = all.iter().take(rows).flat_map(|behind| {
            let family = behind.metric.strip_prefix("hit-rate[").and_then(|rest| rest.strip_suffix(']'));
            let count = family.map_or(behind.metric.clone(), |family| format!("{family} non-hits"));
            behind.functions.iter().take(each).map(move |row| {
                let (function, benchmark) = (row.at.phrase(), Cell::name(&row.at.benchmark));
                vec![Cell::text(&*count), Cell::difference(row.effect as f64), function, benchmark]
            })
        });
        let columns = [left("Count"), right("Difference"), left("Function"), left("Benchmark")];
        Some(section("Functions behind the changes", "", vec![table(columns, cells)]))
    }
}

/// Adds the functions behind a failure to it and to its message, if the compared runs have any.
pub fn name_functions(failure: &mut Failure, comparison: &Comparison) {
    let runs = [comparison.base, comparison.head];
    if !has_functions(comparison.head) {
        return;
    }
    let Ok([metric]) = <[Metric; 1]>::try_from(metrics::select(&failure.metric, &runs).unwrap_or_default()) else {
        return;
    };
    let count = Count::behind(&metric, &runs);
    let is_meant = |pair: &Pair| failure.benchmark.as_ref().is_none_or(|name| name == pair.name);
    let pairs: Vec<Pair> = comparison.pairs().iter().copied().filter(is_meant).collect();
    let named = if failure.changed.is_some() {
        failure.functions = Difference::top(&pairs, count, NAMED);
        // Fewer executions outside the hits cannot be what made a rate worse.
        failure.functions.retain(|row| row.effect > 0 || !metric.is_rate());
        leading_changes(&failure.functions)
    } else {
        let run = if failure.benchmark.is_some() { pairs.first().map(|pair| pair.head) } else { Some(comparison.head) };
        leading(&run.map(|run| top(run, count, NAMED)).unwrap_or_default())
    };
    if named.words().is_some_and(|words| !words.is_empty()) {
        failure.message =
            Cell::phrase([failure.message.clone(), Cell::text(" Top functions: "), named, Cell::text(".")]);
    }
}
