//! Fills a table's rows from one run or from a comparison, for the total and for each benchmark.

use std::borrow::Cow;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::strip::{Amount, Strip};
use super::table::Row;
use crate::compare::{Comparison, Pair};
use crate::metrics::Metric;
use crate::run::Run;

/// One row's counts in one benchmark, or in a whole run. Entries of one name are added up.
pub struct Entry {
    name: String,
    family: Option<String>,
    about: Option<Cow<'static, str>>,
    counts: Vec<u128>,
}

impl Entry {
    pub fn new(name: impl Into<String>, counts: impl Into<Vec<u128>>) -> Self {
        Self { name: name.into(), family: None, about: None, counts: counts.into() }
    }

    pub fn in_family(self, family: &str) -> Self {
        Self { family: Some(family.to_owned()), ..self }
    }

    pub fn about(self, about: impl Into<Cow<'static, str>>) -> Self {
        Self { about: Some(about.into()), ..self }
    }
}

/// A run to take entries from, and where its counts go.
struct Source<'a> {
    run: &'a Run,
    side: usize,
    benchmark: Option<usize>,
    adds_to_total: bool,
    scaled_as: Option<&'a Pair<'a>>,
}

pub struct Subject<'a> {
    pub comparison: Option<&'a Comparison<'a>>,
    sources: Vec<Source<'a>>,
}

impl<'a> Subject<'a> {
    pub fn of_run(run: &'a Run) -> Self {
        let total = Source { run, side: 0, benchmark: None, adds_to_total: true, scaled_as: None };
        let mut sources = vec![total];
        for (at, run) in run.benchmarks.iter().enumerate() {
            sources.push(Source { run, side: 0, benchmark: Some(at), adds_to_total: false, scaled_as: None });
        }
        Self { comparison: None, sources }
    }

    /// Its total is that of the common benchmarks.
    pub fn of_comparison(comparison: &'a Comparison<'a>) -> Self {
        let mut sources = Vec::new();
        for (at, pair) in comparison.pairs().iter().enumerate() {
            let benchmark = comparison.has_benchmarks().then_some(at);
            let scaled_as = (pair.scaled(1.0) != 1.0).then_some(pair);
            sources.push(Source { run: pair.base, side: 0, benchmark, adds_to_total: true, scaled_as: None });
            sources.push(Source { run: pair.head, side: 1, benchmark, adds_to_total: true, scaled_as });
        }
        Self { comparison: Some(comparison), sources }
    }

    /// The name that both sides' counts for a family or a counter go under.
    pub fn common_name<'n>(&self, name: &'n str) -> &'n str {
        self.comparison.map_or(name, |comparison| comparison.renames().common_name(name))
    }

    /// The same for a uop.
    pub fn common_uop<'n>(&self, name: &'n str) -> Cow<'n, str> {
        self.comparison.map_or(name.into(), |comparison| comparison.renames().instruction(name))
    }

    /// Whether every side's version has counters for a metric.
    pub fn counts(&self, metric: &Metric) -> bool {
        let is_counted_on = |side| self.sources.iter().any(|one| one.side == side && metric.is_counted_in(one.run));
        (0..self.sides()).all(is_counted_on)
    }

    /// Every row that any benchmark has on either side, in first-seen order.
    pub fn rows(&self, entries: impl Fn(&Run) -> Vec<Entry> + Sync) -> Vec<Row> {
        let found: Vec<Vec<Entry>> = self.sources.par_iter().map(|source| entries(source.run)).collect();
        let mut rows = IndexMap::<String, Row, ahash::RandomState>::default();
        for (source, entries) in self.sources.iter().zip(found) {
            for Entry { name, family, about, counts } in entries {
                let row = rows.entry(name).or_insert_with_key(|name| Row {
                    name: name.clone(),
                    family,
                    about: None,
                    worse: None,
                    counts: vec![vec![Strip::default(); counts.len()]; self.sides()],
                });
                row.about = row.about.take().or(about);
                for (strip, count) in row.counts[source.side].iter_mut().zip(counts) {
                    source.add(count, strip);
                }
            }
        }
        rows.into_values().collect()
    }

    /// The same, without the rows in which nothing was counted.
    pub fn counted_rows(&self, entries: impl Fn(&Run) -> Vec<Entry> + Sync) -> Vec<Row> {
        self.rows(entries).into_iter().filter(|row| !row.is_zero()).collect()
    }

    /// One count on each side, for a table's shares to be of.
    pub fn whole(&self, count: impl Fn(&Run) -> u128) -> Option<Vec<Strip>> {
        let mut strips = vec![Strip::default(); self.sides()];
        for source in &self.sources {
            source.add(count(source.run), &mut strips[source.side]);
        }
        Some(strips)
    }

    fn sides(&self) -> usize {
        if self.comparison.is_some() { 2 } else { 1 }
    }
}

impl Source<'_> {
    fn add(&self, count: u128, strip: &mut Strip) {
        if count == 0 {
            return;
        }
        let amount = self.scaled_as.map_or(Amount::Exact(count), |pair| Amount::Scaled(pair.scaled(count as f64)));
        if self.adds_to_total {
            strip.total += amount;
        }
        if let Some(benchmark) = self.benchmark {
            strip.add(benchmark, amount);
        }
    }
}
