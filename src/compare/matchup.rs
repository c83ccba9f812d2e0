//! Two runs of a line-up as base and head, known only by their summaries and readings. This is all that a gate sees.

use std::collections::BTreeSet;

use super::difference::Difference;
use super::lineup::Lineup;
use super::readings::{Counts, Readings};
use super::summary::RunSummary;
use crate::metrics::Metric;

pub struct Matchup<'a> {
    /// Of these two alone, so that other runs of a history change neither the scaling nor the renames.
    lineup: Lineup,
    readings: [&'a Readings; 2],
    /// Base's and head's names in a sentence.
    pub labels: [String; 2],
}

/// A metric on both sides.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    pub base: f64,
    pub head: f64,
    /// For a rate, its part and whole on each side.
    pub counts: [[f64; 2]; 2],
    /// Whether it is larger than the spread between repeats.
    pub is_beyond_spread: bool,
}

impl<'a> Matchup<'a> {
    pub fn new(lineup: &Lineup, runs: [usize; 2], readings: [&'a Readings; 2], labels: [String; 2]) -> Self {
        Self { lineup: Lineup::sharing(runs.map(|run| lineup.summaries[run].clone()).into(), 0), readings, labels }
    }

    pub fn runs(&self) -> [&RunSummary; 2] {
        [0, 1].map(|side| self.lineup.summary(side))
    }

    pub fn has_benchmarks(&self) -> bool {
        self.lineup.has_benchmarks()
    }

    /// Those that either run has or failed at, by name. Of totals, only the latter are known.
    pub fn benchmarks(&self) -> BTreeSet<&str> {
        let failed = self.runs().into_iter().flat_map(|run| &run.failed_benchmarks).map(|name| &**name);
        self.lineup.benchmarks().filter(|_| self.has_benchmarks()).chain(failed).collect()
    }

    pub fn differences(&self) -> Vec<Difference> {
        self.lineup.differences([0, 1], [&self.labels[0], &self.labels[1]])
    }

    /// The families whose hit rates can be compared, each with whether its `*_GENERAL` forms can be too.
    pub fn families(&self) -> Vec<(&str, bool)> {
        let common = |name| self.lineup.renames.common_name(name);
        let all = self.runs().into_iter().flat_map(|run| &run.families).map(|(name, _)| common(name));
        let comparable: BTreeSet<&str> = all.filter(|name| self.lineup.can_compare_family(name)).collect();
        let has_general = |name: &str| {
            let sides = self.runs().map(|run| run.families.iter().any(|(own, has)| *has && **own == *name));
            if self.lineup.spans_versions() { sides == [true; 2] } else { sides.contains(&true) }
        };
        comparable.into_iter().map(|name| (name, has_general(name))).collect()
    }

    /// Whether base and head each have the counters of a plain metric.
    pub fn has_counters(&self, plain: &Metric) -> [bool; 2] {
        self.readings.map(|readings| readings.has(plain))
    }

    /// The processes behind each side's counts in [`Self::change`], for a benchmark or else the whole runs.
    pub fn processes(&self, benchmark: Option<&str>) -> [f64; 2] {
        let [base, head] =
            self.runs().map(|run| benchmark.map_or(Some(&run.whole), |name| run.benchmarks.get(name))?.processes);
        let scaled = if benchmark.is_some() { head.map(|own| base.unwrap_or(own)) } else { head };
        [base, scaled].map(|processes| processes.unwrap_or(1) as f64)
    }

    /// Over some benchmarks, or else over the whole runs. `None` if a side has no value.
    pub fn change(&self, metric: &Metric, benchmarks: Option<&[&str]>) -> Option<Change> {
        let side = |side| self.lineup.operands(side, metric, benchmarks, |plain, at| self.read(side, plain, at));
        let sides = [side(0)?, side(1)?];
        let (base, head) = (sides[0].value()?, sides[1].value()?);
        // What one side has in every process and the other in none is never noise.
        let is_one_sided =
            base == 0.0 && sides[1].is_in_every_process() || head == 0.0 && sides[0].is_in_every_process();
        let noise = sides[0].noise().max(sides[1].noise());
        let counts = sides.each_ref().map(|side| side.counts.first().map_or([0.0; 2], |counts| counts.sums));
        Some(Change {
            base,
            head,
            counts,
            is_beyond_spread: is_one_sided || noise == 0.0 || (head - base).abs() > noise,
        })
    }

    /// One side's value in a benchmark, or else in all that it has, as `query` gives it.
    pub fn own_value(&self, side: usize, metric: &Metric, benchmark: Option<&str>) -> Option<f64> {
        let alone = Lineup::sharing(vec![self.lineup.summaries[side].clone()], 0);
        let benchmarks = benchmark.as_ref().map(std::slice::from_ref);
        alone.operands(0, metric, benchmarks, |plain, at| self.read(side, plain, at))?.value()
    }

    /// Most counters are written only when they are not zero, so a pattern can find one on the other side alone.
    fn read(&self, side: usize, plain: &Metric, benchmark: Option<usize>) -> Option<Counts> {
        let may_be_zero = matches!(plain, Metric::Counter(_) | Metric::FailureKind { .. } | Metric::GeneralShare(_));
        self.readings[side].get(plain, benchmark).or_else(|| may_be_zero.then(Counts::default))
    }
}
