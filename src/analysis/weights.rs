//! How much each benchmark counts for in a ranking.

use crate::run::Run;

/// By size, each benchmark counts as it ran. Equally, each counts as if it had executed as much as their mean.
pub struct Weights<'a> {
    pub run: &'a Run,
    /// One for each of the run's benchmarks. `None` by size, where sums stay exact.
    factors: Option<Vec<f64>>,
}

impl<'a> Weights<'a> {
    pub fn by_size(run: &'a Run) -> Self {
        Self { run, factors: None }
    }

    /// Uops count towards the size, or a benchmark that runs in tier 2 would have its few instructions blown up.
    pub fn equal(run: &'a Run) -> Self {
        let sizes: Vec<f64> =
            run.parts().iter().map(|one| (one.opcodes().total() + one.uops().total()) as f64).collect();
        let mean = sizes.iter().sum::<f64>() / sizes.iter().filter(|size| **size > 0.0).count() as f64;
        Self { run, factors: Some(sizes.into_iter().map(|size| if size > 0.0 { mean / size } else { 0.0 }).collect()) }
    }

    pub fn are_equal(&self) -> bool {
        self.factors.is_some()
    }

    /// What the counts of the benchmark at this position are multiplied by.
    pub fn factor(&self, benchmark: usize) -> f64 {
        self.factors.as_ref().map_or(1.0, |factors| factors[benchmark])
    }

    /// A count of the benchmark at this position.
    pub fn weigh(&self, benchmark: usize, count: u128) -> u128 {
        self.factors.as_ref().map_or(count, |factors| (count as f64 * factors[benchmark]).round() as u128)
    }

    /// A count of each benchmark, by name. Nothing for a run without benchmarks.
    pub fn each(&self, count: impl Fn(&Run) -> u128) -> impl Iterator<Item = (&'a str, f64)> {
        let benchmarks = self.run.benchmarks.iter().enumerate();
        benchmarks.map(move |(at, benchmark)| (&*benchmark.name, self.weigh(at, count(benchmark)) as f64))
    }

    /// A count of the whole run.
    pub fn total(&self, count: impl Fn(&Run) -> u128) -> u128 {
        if !self.are_equal() {
            return count(self.run);
        }
        self.run.parts().iter().enumerate().map(|(at, benchmark)| self.weigh(at, count(benchmark))).sum()
    }
}
