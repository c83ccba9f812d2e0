//! The metrics and variants that the user picked.

use indexmap::IndexSet;

use crate::compare::BenchmarkFilter;
use crate::diagnostics::{Error, Result, suggestion};
use crate::metrics::{self, Directions, HEADLINE, Metric, Pattern};
use crate::run::Run;
use crate::verdict::Gate;

/// No patterns pick everything, or for pystats runs the headline metrics.
#[derive(Default)]
pub struct Selection {
    pub metrics: Vec<String>,
    pub variants: Vec<String>,
    pub benchmarks: BenchmarkFilter,
    pub directions: Directions,
    /// Asks for a verdict, and adds every hit rate to the headline metrics.
    pub gate: Option<Gate>,
}

/// For each of the selection's metric patterns, whether it fits one step, or else a hint.
pub type Matches = Vec<Result<()>>;

impl Selection {
    pub fn metrics_of(&self, run: &Run) -> (Vec<Metric>, Matches) {
        let (mut chosen, mut matches) = (IndexSet::new(), Vec::new());
        if self.metrics.is_empty() {
            chosen.extend(HEADLINE.into_iter().filter(|metric| metric.is_counted_in(run)));
            if self.gate.is_some() {
                let hit_rates = metrics::select("hit-rate[*]", &[run]).unwrap_or_default();
                chosen.extend(hit_rates.into_iter().filter(|hit_rate| hit_rate.value(run).as_f64().is_some()));
            }
        }
        for pattern in &self.metrics {
            matches.push(metrics::select(pattern, &[run]).map(|metrics| chosen.extend(metrics)));
        }
        (chosen.into_iter().collect(), matches)
    }

    /// Fails on a direction for what is no metric of the series, as it would silently have no effect.
    pub fn check_directions<'a>(&self, metrics: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        match self.directions.0.iter().find(|(pattern, _)| !metrics.clone().any(|metric| pattern.matches(metric))) {
            Some((pattern, _)) => Err(Error::new(format!(
                "'{pattern}' is given a worse side, but is none of the chosen metrics{}",
                suggestion(&pattern.to_string(), metrics)
            ))),
            None => Ok(()),
        }
    }

    pub fn variant_filter(&self) -> impl Fn(&str) -> bool + use<> {
        let patterns: Vec<Pattern> = self.variants.iter().map(|text| Pattern::new(text)).collect();
        move |variant| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(variant))
    }

    /// Fails on a metric pattern that fits none of the steps.
    pub fn check_metrics(&self, steps: &[&Matches]) -> Result<()> {
        for at in 0..self.metrics.len() {
            if steps.iter().all(|matches| matches[at].is_err()) {
                return steps.first().map_or(Ok(()), |matches| matches[at].clone());
            }
        }
        Ok(())
    }

    pub fn check_variants(&self, present: &IndexSet<String>) -> Result<()> {
        for text in &self.variants {
            let pattern = Pattern::new(text);
            if !present.iter().any(|variant| pattern.matches(variant)) {
                let hint = suggestion(text, present.iter().filter(|name| !name.is_empty()));
                return Err(Error::new(format!("no variant matches '{text}'{hint}")));
            }
        }
        Ok(())
    }
}
