//! One rule on one metric, and whether a change breaks it.

use super::limit::Limit;
use crate::compare::Change;
use crate::document::Cell;
use crate::measurements::Direction;
use crate::metrics::Metric;

/// The rules that apply to each benchmark unless they are switched off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefaultRule {
    Instructions,
    Allocations,
    Gc,
    HitRate,
    General,
}

impl DefaultRule {
    pub const ALL: [Self; 5] = [Self::Instructions, Self::Allocations, Self::Gc, Self::HitRate, Self::General];

    pub fn name(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Allocations => "allocations",
            Self::Gc => "gc",
            Self::HitRate => "hit-rate",
            Self::General => "general",
        }
    }
}

/// A hit rate has collapsed only if all three hold.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// It fell by more than this many points.
    pub drop: f64,
    /// The family ran at least this often per process, on both sides.
    pub executions: f64,
    /// Non-hits grew by at least this percentage of the benchmark's instructions.
    pub impact: f64,
}

impl Thresholds {
    pub const DEFAULT: Self = Self { drop: 2.0, executions: 10_000.0, impact: 0.1 };
}

/// Keeps a rounding error from deciding a change of exactly a threshold.
const MARGIN: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    Default(DefaultRule),
    Limit(&'a Limit),
    /// The metric moved this way by at least this percentage, or this many points of a rate.
    Worsening(Direction, f64),
}

pub(super) struct Check<'a> {
    pub rule: Rule<'a>,
    pub metric: Metric,
}

/// What a change is weighed against.
#[derive(Clone, Copy)]
pub(super) struct Work {
    /// In base.
    pub instructions: f64,
    pub processes: [f64; 2],
    /// Takes head's counts to as much work as base did, where the two ran unlike amounts.
    pub correction: f64,
}

pub(super) struct Breach {
    pub problem: String,
    /// What was added, as a share of the instructions.
    pub impact: f64,
}

impl Check<'_> {
    /// As `--allow` and a failure name it.
    pub fn rule_name(&self) -> String {
        match self.rule {
            Rule::Default(rule) => rule.name().to_owned(),
            Rule::Limit(limit) => limit.to_string(),
            Rule::Worsening(..) => self.metric.to_string(),
        }
    }

    /// Sites miss while they settle, however few loops follow. So a hit rate falls with the loops if its non-hits
    /// stay much as they were.
    pub fn may_be_warm_up(&self, change: &Change, work: Work, thresholds: Thresholds) -> bool {
        const MUCH_THE_SAME: f64 = 0.75;
        let [before, after] = change.counts.map(|[hits, executions]| executions - hits);
        let has_grown = 100.0 * (after - before) >= thresholds.impact * work.instructions;
        let is_fixed = after >= MUCH_THE_SAME * before && !has_grown;
        matches!(self.metric, Metric::HitRate(_)) && change.head < change.base && work.correction > 1.0 && is_fixed
    }

    /// Whether the change breaks the rule, if it is no noise.
    pub fn breach(&self, change: &Change, work: Work, thresholds: Thresholds) -> Option<Breach> {
        let (metric, Change { base, head, counts, .. }) = (&self.metric, *change);
        let slow = counts.map(|[part, whole]| if matches!(metric, Metric::HitRate(_)) { whole - part } else { part });
        let added = slow[1] * work.correction - slow[0];
        let impact = added / work.instructions;
        let reaches = |share: f64, percent: f64| 100.0 * share >= percent - MARGIN;
        let grew =
            |percent, of_instructions| reaches((head - base) / base, percent) && reaches(impact, of_instructions);
        let [from, to] = [base, head].map(|value| metric.cell(Some(value)));
        let more = |what| {
            format!("with {} more {what} ({} of its instructions)", Cell::rounded(added), Cell::percent(Some(impact)))
        };
        let problem = match (self.rule, metric) {
            (Rule::Default(_), Metric::HitRate(family)) => {
                let is_busy = (0..2).all(|side| counts[side][1] >= thresholds.executions * work.processes[side]);
                let fell = 100.0 * (base - head) > thresholds.drop + MARGIN;
                (fell && is_busy && reaches(impact, thresholds.impact))
                    .then(|| format!("the hit rate of {family} fell from {from} to {to}, {}", more("non-hits")))?
            }
            (Rule::Default(_), Metric::GeneralShare(family)) => (reaches(head - base, 2.0) && reaches(impact, 0.1))
                .then(|| {
                    format!("the *_GENERAL forms of {family} rose from {from} to {to} of it, {}", more("executions"))
                })?,
            (Rule::Default(_), Metric::GcVisits) => grew(10.0, 1.0).then(|| movement(metric, base, head))?,
            (Rule::Default(_), Metric::Allocations) => grew(2.0, 0.1).then(|| movement(metric, base, head))?,
            (Rule::Default(_), _) => grew(2.0, 0.0).then(|| movement(metric, base, head))?,
            (Rule::Limit(limit), _) => limit
                .is_tripped(metric, Some(base), head)
                .then(|| format!("{}, which trips the rule '{limit}'", movement(metric, base, head)))?,
            (Rule::Worsening(worse, least), _) => {
                let loss = if worse == Direction::Higher { head - base } else { base - head };
                // A hit rate also falls when hits merely go away.
                let does_harm =
                    !matches!(metric, Metric::HitRate(_)) || head > base || reaches(impact, thresholds.impact);
                (loss > 0.0 && reaches(if metric.is_rate() { loss } else { loss / base.abs() }, least) && does_harm)
                    .then(|| movement(metric, base, head))?
            }
        };
        // The user's own rules come first.
        Some(Breach { problem, impact: if matches!(self.rule, Rule::Default(_)) { impact } else { f64::INFINITY } })
    }
}

fn movement(metric: &Metric, base: f64, head: f64) -> String {
    let change = if metric.is_rate() { Cell::points(Some(head - base)) } else { Cell::change_between(base, head) };
    format!("{metric} went from {} to {} ({change})", metric.cell(Some(base)), metric.cell(Some(head)))
}
