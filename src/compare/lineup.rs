//! Any number of runs made comparable: their common benchmarks, process counts and names.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::readings::{Counts, Operands, Readings};
use super::summary::{BenchmarkSummary, RunSummary};
use crate::metrics::Metric;
use crate::version::renames::Renames;

/// Takes a benchmark's counts to what they would be with another number of processes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scale(Option<(f64, f64)>);

impl Scale {
    pub fn apply(self, count: f64) -> f64 {
        // Multiplying first keeps equal processes exactly equal.
        self.0.map_or(count, |(wanted, had)| count * wanted / had)
    }
}

#[derive(Default)]
struct Benchmark {
    /// How many of the runs have it.
    runs: usize,
    /// What every run's counts are scaled to.
    processes: Option<u64>,
}

pub struct Lineup {
    pub(super) summaries: Vec<Arc<RunSummary>>,
    pub(super) reference: usize,
    pub(super) renames: Renames,
    benchmarks: BTreeMap<Box<str>, Benchmark>,
    has_benchmarks: bool,
    /// By run, and by a benchmark's position in it.
    scales: Vec<Vec<Scale>>,
}

impl Lineup {
    /// Each benchmark is scaled to its processes in the run at `reference`, or else in the first run that has it.
    pub fn new(summaries: Vec<RunSummary>, reference: usize) -> Self {
        Self::sharing(summaries.into_iter().map(Arc::new).collect(), reference)
    }

    pub(super) fn sharing(summaries: Vec<Arc<RunSummary>>, reference: usize) -> Self {
        let mut benchmarks = BTreeMap::<Box<str>, Benchmark>::new();
        for (run, summary) in summaries.iter().enumerate() {
            for (name, part) in &summary.benchmarks {
                let benchmark = benchmarks.entry(name.clone()).or_default();
                benchmark.runs += 1;
                if run == reference || benchmark.processes.is_none() {
                    benchmark.processes = part.processes;
                }
            }
        }
        let renames = Renames::across(summaries.iter().map(|summary| summary.version));
        let has_benchmarks = summaries.iter().all(|summary| !summary.benchmarks.is_empty());
        let scale = |name: &str, part: &BenchmarkSummary| {
            let differing = benchmarks[name].processes.zip(part.processes).filter(|(wanted, had)| wanted != had);
            Scale(differing.map(|(wanted, had)| (wanted as f64, had as f64)))
        };
        let scales_of = |run: &RunSummary| run.benchmarks.iter().map(|(name, part)| scale(name, part)).collect();
        let scales = summaries.iter().map(|run| scales_of(run)).collect();
        Self { summaries, reference, renames, benchmarks, has_benchmarks, scales }
    }

    /// Whether every run has them. If not, totals are not scaled: more processes may mean more benchmarks.
    pub fn has_benchmarks(&self) -> bool {
        self.has_benchmarks
    }

    /// The benchmarks of any run, by name.
    pub fn benchmarks(&self) -> impl Iterator<Item = &str> {
        self.benchmarks.keys().map(|name| &**name)
    }

    /// The benchmarks of every run, by name.
    pub fn common(&self) -> impl Iterator<Item = &str> {
        let common = self.benchmarks.iter().filter(|(_, benchmark)| benchmark.runs == self.summaries.len());
        common.map(|(name, _)| &**name)
    }

    pub fn summary(&self, run: usize) -> &RunSummary {
        &self.summaries[run]
    }

    /// Whether `collect` ran it as a user's script. It records the number of values of all others.
    pub fn is_script(&self, run: usize, benchmark: &str) -> bool {
        let settings = self.summaries[run].benchmarks.get(benchmark).map(|summary| &summary.settings);
        settings.is_some_and(|settings| settings.contains_key("start-up") && !settings.contains_key("values"))
    }

    /// A metric over the common benchmarks, or over the whole run if some run has none.
    pub fn total(&self, run: usize, readings: &Readings, metric: &Metric) -> Option<f64> {
        let common = self.has_benchmarks.then(|| self.common().collect::<Vec<_>>());
        self.operands(run, metric, common.as_deref(), |plain, at| readings.get(plain, at))?.value()
    }

    /// A metric in one benchmark. `None` also where the run lacks that.
    pub fn value(&self, run: usize, readings: &Readings, metric: &Metric, benchmark: &str) -> Option<f64> {
        self.operands(run, metric, Some(&[benchmark]), |plain, at| readings.get(plain, at))?.value()
    }

    /// What a rate is a share of, in one benchmark or else in the total.
    pub fn whole_of(&self, run: usize, readings: &Readings, rate: &Metric, benchmark: Option<&str>) -> Option<f64> {
        let over = benchmark.map(|name| vec![name]).or_else(|| self.has_benchmarks.then(|| self.common().collect()));
        Some(self.operands(run, rate, over.as_deref(), |plain, at| readings.get(plain, at))?.counts.first()?.sums[1])
    }

    /// A metric's counts, scaled and added up over `benchmarks`, or else those of the whole run.
    /// `read` gives a plain metric's counts in the benchmark at a position.
    pub(super) fn operands<'m>(
        &self,
        run: usize,
        metric: &'m Metric,
        benchmarks: Option<&[&str]>,
        read: impl Fn(&Metric, Option<usize>) -> Option<Counts>,
    ) -> Option<Operands<'m>> {
        let place = |name: &&str| self.place(run, name).map(|(at, _, scale)| (Some(at), scale));
        let places: Vec<_> = match benchmarks {
            Some(benchmarks) => benchmarks.iter().filter_map(place).collect(),
            None => vec![(None, Scale::default())],
        };
        places.first()?;
        Operands::gather(metric, self.renames, &self.summaries[run], |plain| {
            places.iter().map(|(at, scale)| Some(read(plain, *at)?.scaled(*scale))).sum()
        })
    }

    /// Within a version, a family that lost all its specialized forms has a hit rate of zero. Across versions it has
    /// none, since the instruction may have been redesigned to need none, as `LOAD_CONST` was in 3.15.
    pub(super) fn can_compare_family(&self, name: &str) -> bool {
        let has_it =
            |run: &Arc<RunSummary>| run.specializable.iter().any(|theirs| self.renames.common_name(theirs) == name);
        !self.spans_versions() || self.summaries.iter().all(has_it)
    }

    pub(super) fn spans_versions(&self) -> bool {
        self.summaries.iter().any(|run| run.version != self.summaries[0].version)
    }

    /// A benchmark's position among its run's, its summary and its scale.
    pub(super) fn place(&self, run: usize, benchmark: &str) -> Option<(usize, &BenchmarkSummary, Scale)> {
        let (at, _, part) = self.summaries.get(run)?.benchmarks.get_full(benchmark)?;
        Some((at, part, self.scales[run][at]))
    }
}
