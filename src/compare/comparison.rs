//! The line-up of two runs, together with the runs themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::caveats::Caveat;
use super::lineup::{Lineup, Scale};
use super::matchup::Matchup;
use super::processes::Uniformity;
use super::readings::{Counts, Operands, Readings, joined_families};
use super::summary::{BenchmarkSummary, RunSummary};
use crate::metrics::Metric;
use crate::run::{Family, Run, TOTAL};
use crate::version::renames::Renames;

pub(super) const SIDES: [&str; 2] = ["base", "head"];

/// One benchmark on both sides, or both whole runs if either has no benchmarks.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub name: &'a str,
    pub base: &'a Run,
    pub head: &'a Run,
    pub(super) scales: [Scale; 2],
    pub(super) uniformity: [Uniformity; 2],
}

impl<'a> Pair<'a> {
    fn new(name: &'a str, [base, head]: [&'a Run; 2], parts: [&BenchmarkSummary; 2], scales: [Scale; 2]) -> Self {
        Self { name, base, head, scales, uniformity: parts.map(|part| part.uniformity) }
    }

    pub fn runs(&self) -> [&'a Run; 2] {
        [self.base, self.head]
    }

    /// One of head's counts, as if it had run as many processes as base.
    pub fn scaled(&self, count: f64) -> f64 {
        self.scales[1].apply(count)
    }
}

pub struct Comparison<'a> {
    pub base: &'a Run,
    pub head: &'a Run,
    pub pairs: Vec<Pair<'a>>,
    pub has_benchmarks: bool,
    lineup: Arc<Lineup>,
    caveats: Vec<Caveat>,
    /// The families whose hit rates can be compared, by their common names.
    family_names: Arc<BTreeSet<&'a str>>,
}

impl<'a> Comparison<'a> {
    pub fn new(base: &'a Run, head: &'a Run) -> Self {
        let summaries = rayon::join(|| RunSummary::of(base), || RunSummary::of(head));
        let lineup = Lineup::new(vec![summaries.0, summaries.1], 0);
        let matched = |name| {
            let (in_base, in_head) = (lineup.place(0, name)?, lineup.place(1, name)?);
            let runs = [&base.benchmarks[in_base.0], &head.benchmarks[in_head.0]];
            Some(Pair::new(&runs[0].name, runs, [in_base.1, in_head.1], [in_base.2, in_head.2]))
        };
        let pairs = if lineup.has_benchmarks() {
            lineup.common().filter_map(matched).collect()
        } else {
            vec![Pair::new(TOTAL, [base, head], [0, 1].map(|run| &lineup.summaries[run].whole), Default::default())]
        };
        let names = base.family_names().chain(head.family_names()).map(|name| lineup.renames.common_name(name));
        Self {
            base,
            head,
            pairs,
            has_benchmarks: lineup.has_benchmarks(),
            caveats: lineup.caveats(|run| SIDES[run].to_owned()),
            family_names: Arc::new(names.filter(|name| lineup.can_compare_family(name)).collect()),
            lineup: Arc::new(lineup),
        }
    }

    /// The comparison of one of its benchmarks, scaled as before. The caveats stay with the whole.
    pub fn only(&self, pair: &Pair<'a>) -> Self {
        Self {
            base: pair.base,
            head: pair.head,
            pairs: vec![*pair],
            has_benchmarks: false,
            lineup: self.lineup.clone(),
            caveats: Vec::new(),
            family_names: self.family_names.clone(),
        }
    }

    pub fn pairs(&self) -> &[Pair<'a>] {
        &self.pairs
    }

    pub fn has_benchmarks(&self) -> bool {
        self.has_benchmarks
    }

    pub fn renames(&self) -> Renames {
        self.lineup.renames
    }

    pub fn caveats(&self) -> Vec<Caveat> {
        self.caveats.clone()
    }

    /// A metric on each side, over the benchmarks that both have.
    pub fn values(&self, metric: &Metric) -> [Option<f64>; 2] {
        [0, 1].map(|side| {
            let read = |plain: &Metric| {
                self.pairs
                    .iter()
                    .map(|pair| Some(Counts::of(plain, pair.runs()[side])?.scaled(pair.scales[side])))
                    .sum()
            };
            Operands::gather(metric, self.renames(), self.lineup.summary(side), read)?.value()
        })
    }

    /// The two runs as a gate sees them, given base's and head's readings.
    pub fn matchup<'r>(&self, readings: [&'r Readings; 2]) -> Matchup<'r> {
        Matchup::new(&self.lineup, [0, 1], readings, SIDES.map(str::to_owned))
    }

    pub(super) fn family_names(&self) -> impl Iterator<Item = &'a str> {
        self.family_names.iter().copied()
    }

    /// A family in either side or in one of their benchmarks, with those that are renamed to it. Not scaled.
    pub(super) fn family(&self, run: &Run, name: &str) -> Family {
        let mut family = Family::default();
        for name in self.joined_families(run, name) {
            family += run.family(name);
        }
        family
    }

    pub(super) fn joined_families<'n>(&self, run: &Run, name: &'n str) -> Vec<&'n str> {
        joined_families(name, self.renames(), |other| run.family_names().any(|family| family == other))
    }

    /// A run's families, under the names that both sides share.
    pub fn families(&self, run: &Run) -> BTreeMap<&'a str, Family> {
        self.family_names().map(|name| (name, self.family(run, name))).collect()
    }
}
