//! The main figures of a comparison.

use rayon::prelude::*;
use serde::Serialize;

use super::comparison::Comparison;
use super::contribution::{Contribution, contributions, fraction};
use crate::metrics::{HEADLINE, Metric};

#[derive(Serialize)]
pub struct Headline {
    pub metric: String,
    #[serde(skip)]
    pub is_rate: bool,
    pub base: Option<f64>,
    pub head: Option<f64>,
    /// Relative, as a fraction.
    pub change: Option<f64>,
    /// Of head / base over the benchmarks where neither is zero, less one.
    pub geometric_mean: Option<f64>,
    pub benchmarks: Vec<Contribution>,
}

impl Comparison<'_> {
    pub fn headline(&self) -> Vec<Headline> {
        HEADLINE.par_iter().map(|metric| self.headline_of(metric)).collect()
    }

    fn headline_of(&self, metric: &Metric) -> Headline {
        let [base, head] = self.values(metric);
        let (mut logs, mut differences) = (Vec::new(), Vec::new());
        for pair in self.pairs().iter().filter(|_| self.has_benchmarks()) {
            let [Some(base), Some(head)] = self.only(pair).values(metric) else { continue };
            if base > 0.0 && head > 0.0 {
                logs.push((head / base).ln());
            }
            if !metric.is_rate() {
                differences.push((pair.name, head - base));
            }
        }
        Headline {
            metric: metric.to_string(),
            is_rate: metric.is_rate(),
            base,
            head,
            change: base.zip(head).and_then(|(base, head)| fraction(head - base, base)),
            geometric_mean: fraction(logs.iter().sum(), logs.len() as f64).map(f64::exp_m1),
            benchmarks: contributions(differences),
        }
    }
}
