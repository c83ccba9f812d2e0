//! The counts behind some metrics, kept after a run is dropped, and the one way from counts to a value.

use super::lineup::Scale;
use super::processes::Uniformity;
use super::summary::RunSummary;
use crate::metrics::Metric;
use crate::run::Run;
use crate::version::renames::Renames;

/// What a plain metric is worked out from. It adds up across benchmarks.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Counts {
    /// A count and nothing, or a rate's part and whole.
    pub sums: [f64; 2],
    noise: Noise,
}

#[derive(Debug, Clone, Copy, Default)]
struct Noise {
    /// How far the count or the part could move by chance, and how far the rest of the whole.
    sizes: [f64; 2],
    is_in_every_process: bool,
}

impl Counts {
    pub fn of(plain: &Metric, run: &Run) -> Option<Self> {
        let counts = plain.is_counted_in(run).then(|| plain.counts(run))?;
        Some(Self { sums: [0, 1].map(|at| counts.get(at).map_or(0.0, |count| *count as f64)), ..Self::default() })
    }

    pub fn scaled(mut self, scale: Scale) -> Self {
        self.sums = self.sums.map(|sum| scale.apply(sum));
        self.noise.sizes = self.noise.sizes.map(|size| scale.apply(size));
        self
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |mut total, one| {
            total.sums = [0, 1].map(|at| total.sums[at] + one.sums[at]);
            total.noise.sizes = [0, 1].map(|at| total.noise.sizes[at] + one.noise.sizes[at]);
            total.noise.is_in_every_process |= one.noise.is_in_every_process;
            total
        })
    }
}

impl Noise {
    fn of(plain: &Metric, run: &Run, uniformity: Uniformity) -> Self {
        let (counters, processes) = (plain.spreads(run), run.counters().busy_processes().unwrap_or(0) as f64);
        let is_in_every_process = !plain.is_rate() && counters[0].iter().any(|(_, spread)| spread.least > 0);
        let sizes = counters.map(|counters| {
            counters.iter().map(|(sum, spread)| uniformity.noise(*sum as f64, *spread, processes)).sum()
        });
        Self { sizes, is_in_every_process }
    }
}

/// A metric, with the counts of each of its operands.
pub(super) struct Operands<'a> {
    metric: &'a Metric,
    pub counts: Vec<Counts>,
}

impl<'a> Operands<'a> {
    /// Each operand is joined with those that are renamed to it.
    pub fn gather(
        metric: &'a Metric,
        renames: Renames,
        run: &RunSummary,
        read: impl Fn(&Metric) -> Option<Counts>,
    ) -> Option<Self> {
        let has_forms = |name: &str| run.families.iter().any(|(family, _)| **family == *name);
        let joined = |operand| with_other_names(operand, renames, has_forms).iter().map(&read).sum::<Option<Counts>>();
        Some(Self { metric, counts: metric.operands().iter().map(joined).collect::<Option<_>>()? })
    }

    pub fn value(&self) -> Option<f64> {
        self.value_with(|_, sums| sums)
    }

    fn value_with(&self, adjust: impl Fn(usize, [f64; 2]) -> [f64; 2]) -> Option<f64> {
        let mut flat = Vec::new();
        for (at, (operand, counts)) in self.metric.operands().iter().zip(&self.counts).enumerate() {
            flat.extend(&adjust(at, counts.sums)[..if operand.is_rate() { 2 } else { 1 }]);
        }
        self.metric.finish(&flat)
    }

    /// How far the value could move by chance: what each count's noise does to it, added up.
    pub fn noise(&self) -> f64 {
        let Some(value) = self.value() else { return 0.0 };
        let mut noise = 0.0;
        for (moved, counts) in self.counts.iter().enumerate() {
            let [part, rest] = counts.noise.sizes;
            for shift in [[part, part], [0.0, rest]] {
                let shifted =
                    |at, sums: [f64; 2]| if at == moved { [sums[0] + shift[0], sums[1] + shift[1]] } else { sums };
                noise += self.value_with(shifted).map_or(0.0, |other| (other - value).abs());
            }
        }
        noise
    }

    /// Whether it is a plain count that no process is without.
    pub fn is_in_every_process(&self) -> bool {
        matches!(&self.counts[..], [only] if only.noise.is_in_every_process)
    }
}

/// `family`, and those that are renamed to it. An instruction without specialized forms, such as `LOAD_SMALL_INT`,
/// has no failures to hit, so it stays out of another's hit rate.
pub(super) fn joined_families(family: &str, renames: Renames, has_forms: impl Fn(&str) -> bool) -> Vec<&str> {
    renames.joined_names(family).into_iter().filter(|name| *name == family || has_forms(name)).collect()
}

fn with_other_names(plain: &Metric, renames: Renames, has_forms: impl Fn(&str) -> bool) -> Vec<Metric> {
    let families = |family| joined_families(family, renames, &has_forms).into_iter().map(str::to_owned);
    match plain {
        Metric::HitRate(family) => families(family).map(Metric::HitRate).collect(),
        Metric::GeneralShare(family) => families(family).map(Metric::GeneralShare).collect(),
        Metric::Counter(key) => renames.joined_names(key).into_iter().map(|key| Metric::Counter(key.into())).collect(),
        _ => vec![plain.clone()],
    }
}

/// For each plain metric, the counts of the whole run and then of each benchmark.
#[derive(Debug, Clone, Default)]
pub struct Readings(ahash::HashMap<Metric, Column>);

#[derive(Debug, Clone)]
struct Column {
    sums: Vec<[f64; 2]>,
    /// Empty where it was not asked for, or the run kept only sums.
    noise: Vec<Noise>,
}

impl Readings {
    pub fn of(run: &Run, metrics: &[Metric]) -> Self {
        // Which renames apply is not known until all runs have been read.
        let has_forms = |name: &str| run.family_names().any(|family| family == name);
        let operands = metrics.iter().flat_map(Metric::operands);
        let plains = operands.flat_map(|operand| with_other_names(operand, Renames::ALL, has_forms));
        let column = || Column { sums: Vec::with_capacity(1 + run.benchmarks.len()), noise: Vec::new() };
        let mut readings =
            Self(plains.filter(|plain| plain.is_counted_in(run)).map(|plain| (plain, column())).collect());
        // One benchmark at a time, while its counters are in the processor's cache.
        for part in std::iter::once(run).chain(&run.benchmarks) {
            for (plain, column) in &mut readings.0 {
                column.sums.push(Counts::of(plain, part).unwrap_or_default().sums);
            }
        }
        readings
    }

    /// Also keeps how far each count varies between the processes, which a gate needs.
    pub fn with_noise(run: &Run, metrics: &[Metric]) -> Self {
        let mut readings = Self::of(run, metrics);
        let benchmarks = run.benchmarks.iter().map(|benchmark| (benchmark, Uniformity::of(benchmark, true)));
        let parts: Vec<_> = std::iter::once((run, Uniformity::of(run, false))).chain(benchmarks).collect();
        if parts.iter().any(|(_, uniformity)| uniformity.is_known()) {
            for (plain, column) in &mut readings.0 {
                column.noise = parts.iter().map(|(part, uniformity)| Noise::of(plain, part, *uniformity)).collect();
            }
        }
        readings
    }

    pub(super) fn has(&self, plain: &Metric) -> bool {
        self.0.contains_key(plain)
    }

    /// In the benchmark at a position, or else in the whole run.
    pub(super) fn get(&self, plain: &Metric, benchmark: Option<usize>) -> Option<Counts> {
        let (column, at) = (self.0.get(plain)?, benchmark.map_or(0, |at| at + 1));
        Some(Counts { sums: *column.sums.get(at)?, noise: column.noise.get(at).copied().unwrap_or_default() })
    }
}
