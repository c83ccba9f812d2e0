//! Finds what moved most between two runs, and in which benchmarks.

mod amounts;
mod counts;
mod hit_rates;

use serde::Serialize;

use super::comparison::Comparison;
use super::contribution::Contribution;
use crate::document::SHOWS_AS_NONZERO;

/// A change is too small to matter if it is under both of these: a count, and a part of base's count.
const SLIGHT_EFFECT: f64 = 100.0;
const SLIGHT_CHANGE: f64 = 0.1;
/// Below this, no change gets a row, and one in a plain counter is not even listed: those vary with addresses.
const TINY_EFFECT: f64 = 20.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    Family,
    Instruction,
    HitRate,
    FailureKind,
    Allocation,
    Uop,
    Counter,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Group::Family => "Executions by family",
            Group::Instruction => "Shifts within a family",
            Group::HitRate => "Hit rates",
            Group::FailureKind => "Failures to specialize",
            Group::Allocation => "Allocations and frees",
            Group::Uop => "Executions by uop",
            Group::Counter => "Other counters",
        }
    }

    /// Heads the column of [`Mover::effect`].
    pub fn effect_heading(self) -> &'static str {
        if self == Group::HitRate { "Difference in hits" } else { "Difference" }
    }

    /// One plain sentence.
    pub fn meaning(self) -> &'static str {
        match self {
            Group::Family => {
                "How often an instruction ran, together with its specialized forms and others that do its job."
            }
            Group::Instruction => "Instructions that lost work to others of their family, or took work from them.",
            Group::HitRate => "The share of a family's executions that ran in a specialized form and did not miss.",
            Group::FailureKind => "Failed attempts to specialize, each of which may stand for thousands of executions.",
            Group::Allocation => "How many objects were allocated and freed.",
            Group::Uop => "How often each micro-operation of tier 2 ran, with its register variants.",
            Group::Counter => "Every other counter, histograms aside.",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Mover {
    pub group: Group,
    pub name: String,
    pub base: f64,
    pub head: f64,
    /// The change in the count. For a hit rate, the hits that the change of rate gained or lost.
    pub effect: f64,
    /// `None` for what is new.
    pub change: Option<f64>,
    /// For a hit rate, only those whose own rate moved.
    pub benchmarks: Vec<Contribution>,
    /// For all but allocations, uops and other counters.
    pub family: Option<String>,
    /// The opcodes whose executions it sums, as either side spells them.
    pub instructions: Vec<String>,
    /// The other end of an instruction's shift.
    pub counterpart: Option<String>,
    #[serde(flatten)]
    pub split: Option<Split>,
}

/// A hit rate's change, split into that of the benchmarks' own rates and that of their weights in the total.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Split {
    /// In hits. The two add up to the mover's effect.
    pub rate_effect: f64,
    pub mix_effect: f64,
    /// The same as differences of the rate. The two add up to head less base.
    pub rate_change: f64,
    pub mix_change: f64,
}

impl Mover {
    /// JSON has the rest. Side counters such as reference counts drift a little with any change.
    pub fn is_worth_a_row(&self) -> bool {
        if let Some(split) = self.split {
            return (self.head - self.base).abs().max(split.rate_change.abs()) >= SHOWS_AS_NONZERO;
        }
        let least = if matches!(self.group, Group::Counter | Group::Instruction) { 0.01 } else { SHOWS_AS_NONZERO };
        self.effect.abs() >= TINY_EFFECT && self.change.is_none_or(|change| change.abs() >= least)
    }
}

impl Comparison<'_> {
    /// Largest effect first within each group, without what is noise or too small to matter.
    pub fn movers(&self) -> Vec<Mover> {
        let (mut movers, rates) = rayon::join(|| counts::movers(self), || hit_rates::movers(self));
        movers.extend(rates);
        sorted(movers)
    }

    /// Like [`Self::movers`], without the hit rates.
    pub fn count_movers(&self) -> Vec<Mover> {
        sorted(counts::movers(self))
    }
}

fn sorted(mut movers: Vec<Mover>) -> Vec<Mover> {
    movers.sort_by(|one, other| {
        let by_effect = other.effect.abs().total_cmp(&one.effect.abs());
        one.group
            .cmp(&other.group)
            .then(by_effect)
            .then_with(|| (&one.name, &one.family).cmp(&(&other.name, &other.family)))
    });
    movers
}

fn is_slight(effect: f64, base: f64) -> bool {
    effect.abs() < 0.5 || effect.abs() < SLIGHT_EFFECT.min(SLIGHT_CHANGE * base)
}

/// Among many benchmarks, a noisy counter leaves its spread in a few by chance.
fn is_mostly(part: f64, effect: f64) -> bool {
    part / effect > 0.5
}
