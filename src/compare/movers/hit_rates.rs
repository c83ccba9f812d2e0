//! The hit rates that moved, with a change of rate kept apart from a change of mix.
//!
//! A suite's hit rate is its benchmarks' rates, weighted by their executions. It moves when a benchmark's own rate
//! does, but also when a benchmark with an unusual rate merely runs the family more or less often.

use std::collections::BTreeSet;

use super::amounts::Amount;
use super::{Group, Mover, Split, is_mostly, is_slight};
use crate::compare::comparison::{Comparison, Pair};
use crate::compare::contribution::{contributions, fraction};
use crate::document::SHOWS_AS_NONZERO;
use crate::key::Kind;
use crate::metrics::Metric;

pub fn movers(comparison: &Comparison) -> Vec<Mover> {
    comparison.family_names().filter_map(|family| mover(comparison, family)).collect()
}

/// A family on one side of one benchmark.
struct Side {
    rate: Option<f64>,
    executions: f64,
    /// How far these could move by chance: the executions of the specialized forms, the others, and the misses.
    noise: [f64; 3],
}

impl Side {
    fn new(comparison: &Comparison, pair: &Pair, side: usize, family: &str) -> Self {
        let run = pair.runs()[side];
        let [mut specialized, mut generic, mut misses] = [0.0; 3];
        for name in comparison.joined_families(run, family) {
            for (form, is_specialized) in run.family_forms(name) {
                let Some(form) = run.opcodes().get(form) else { continue };
                if is_specialized {
                    specialized += Amount::of(pair, side, form, Kind::Executions).noise;
                    misses += Amount::of(pair, side, form, Kind::Miss).noise;
                } else {
                    generic += Amount::of(pair, side, form, Kind::Executions).noise;
                }
            }
        }
        let family = comparison.family(run, family);
        let executions = pair.scales[side].apply(family.executions() as f64);
        Self { rate: family.hit_rate(), executions, noise: [specialized, generic, misses] }
    }
}

/// Hits gained or lost, and those of them that are not noise.
#[derive(Default)]
struct Effect {
    all: f64,
    clear: f64,
}

impl Effect {
    fn add(&mut self, hits: f64, is_clear: bool) {
        self.all += hits;
        if is_clear {
            self.clear += hits;
        }
    }
}

fn mover(comparison: &Comparison, family: &str) -> Option<Mover> {
    let [Some(base), Some(head)] = comparison.values(&Metric::HitRate(family.to_owned())) else { return None };
    let (mut of_rate, mut of_mix) = (Effect::default(), Effect::default());
    let (mut executions, mut benchmarks) = (0.0, Vec::new());
    for pair in comparison.pairs() {
        let [before, after] = [0, 1].map(|side| Side::new(comparison, pair, side, family));
        // A benchmark that runs the family on one side only has no change of rate.
        let Some(rate) = before.rate.or(after.rate) else { continue };
        let [specialized, generic, misses] = [0, 1, 2].map(|at| before.noise[at].max(after.noise[at]));

        let rate_change = after.rate.unwrap_or(rate) - rate;
        let hits = rate_change * after.executions;
        of_rate.add(hits, hits.abs() > (1.0 - rate) * specialized + rate * generic + misses);
        if comparison.has_benchmarks() && rate_change.abs() >= SHOWS_AS_NONZERO {
            benchmarks.push((pair.name, hits));
        }
        let growth = after.executions - before.executions;
        of_mix.add((rate - base) * growth, growth.abs() > specialized + generic);
        executions += after.executions;
    }

    let effect = of_rate.all + of_mix.all;
    // A change of mix can hide a change of rate, which is news all the same.
    let is_news = |all, clear| !is_slight(all, executions) && is_mostly(clear, all);
    if !is_news(effect, of_rate.clear + of_mix.clear) && !is_news(of_rate.all, of_rate.clear) {
        return None;
    }
    Some(Mover {
        group: Group::HitRate,
        name: family.to_owned(),
        base,
        head,
        effect,
        change: fraction(head - base, base),
        benchmarks: contributions(benchmarks),
        family: Some(family.to_owned()),
        instructions: forms_that_ran(comparison, family),
        counterpart: None,
        split: Some(Split {
            rate_effect: of_rate.all,
            mix_effect: of_mix.all,
            rate_change: of_rate.all / executions,
            mix_change: of_mix.all / executions,
        }),
    })
}

fn forms_that_ran(comparison: &Comparison, family: &str) -> Vec<String> {
    let mut forms = BTreeSet::new();
    for run in [comparison.base, comparison.head] {
        for name in comparison.joined_families(run, family) {
            let all = run.family_forms(name).map(|(form, _)| form);
            forms.extend(all.filter(|form| run.opcodes().count(form, Kind::Executions) > 0));
        }
    }
    forms.into_iter().map(str::to_owned).collect()
}
