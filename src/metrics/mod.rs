//! Named numbers and arithmetic on them, defined once for queries, comparisons, the gate and series.

mod counter;
mod expression;
mod nature;
mod select;
mod spread;
mod value;

use std::fmt;
use std::sync::Arc;

use crate::key::Kind;
use crate::number::divide;
use crate::run::Run;
use crate::version::always_written;
pub use expression::{Expression, is_arithmetic};
pub use nature::Directions;
pub use select::{Pattern, doubt, select};
pub use value::Value;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Metric {
    Instructions,
    Uops,
    SpecializedShare,
    Allocations,
    FreelistShare,
    Calls,
    InlinedShare,
    GcVisits,
    HitRate(String),
    /// The share of a family's executions that ran in its `*_GENERAL` forms, which hit but do little to save work.
    GeneralShare(String),
    /// A key, with opcodes by name. A uop stands for all its register variants.
    Counter(String),
    /// A failure kind by name. Its number is looked up in each run, since versions renumber them.
    FailureKind {
        family: String,
        kind: String,
    },
    /// Its operands are never formulas themselves.
    Formula(Arc<Expression<Metric>>),
}

pub const HEADLINE: [Metric; 8] = [
    Metric::Instructions,
    Metric::Uops,
    Metric::SpecializedShare,
    Metric::Allocations,
    Metric::FreelistShare,
    Metric::Calls,
    Metric::InlinedShare,
    Metric::GcVisits,
];

const GC_VISITS: [&str; 3] = ["GC[0] object visits", "GC[1] object visits", "GC[2] object visits"];
const GC_COLLECTED: [&str; 3] = ["GC[0] objects collected", "GC[1] objects collected", "GC[2] objects collected"];
const ALLOCATIONS: &str = "Object allocations";
const FROM_FREELIST: &str = "Object allocations from freelist";
const INLINED_CALLS: &str = "Calls to Python functions inlined";

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Metric::Instructions => "instructions",
            Metric::Uops => "uops",
            Metric::SpecializedShare => "specialized-share",
            Metric::Allocations => "allocations",
            Metric::FreelistShare => "freelist-share",
            Metric::Calls => "calls",
            Metric::InlinedShare => "inlined-share",
            Metric::GcVisits => "gc-visits",
            Metric::GeneralShare(family) => return write!(f, "general-share[{family}]"),
            Metric::HitRate(family) => return write!(f, "hit-rate[{family}]"),
            Metric::Counter(key) => key,
            Metric::FailureKind { family, kind } => {
                return write!(f, "opcode[{family}].specialization.failure_kinds[{kind}]");
            }
            Metric::Formula(formula) => return formula.fmt(f),
        })
    }
}

impl Metric {
    pub fn is_rate(&self) -> bool {
        use Metric::{FreelistShare, GeneralShare, HitRate, InlinedShare, SpecializedShare};
        matches!(self, SpecializedShare | FreelistShare | InlinedShare | HitRate(_) | GeneralShare(_))
    }

    /// False for the GC's visits where they are unknown and not zero: before 3.13, and in a free-threaded build,
    /// which collects objects without counting a visit.
    pub fn is_counted_in(&self, run: &Run) -> bool {
        if *self != Metric::GcVisits {
            return true;
        }
        let has_collected = || GC_COLLECTED.iter().any(|key| run.counters().count(key) > 0);
        GC_VISITS
            .iter()
            .filter_map(|key| run.counters().get(key))
            .max()
            .is_some_and(|most| most > 0 || !has_collected())
    }

    /// The plain metrics that a formula is made of, in order, or else this one itself.
    pub fn operands(&self) -> &[Metric] {
        match self {
            Metric::Formula(formula) => formula.operands(),
            plain => std::slice::from_ref(plain),
        }
    }

    /// The terms that add up across benchmarks: a count, a rate's part and whole, or those of each operand.
    pub fn counts(&self, run: &Run) -> Vec<u128> {
        let count = |key| run.counters().count(key);
        let (from_freelist, inlined) = (|| count(FROM_FREELIST), || count(INLINED_CALLS));
        let allocations = || count(ALLOCATIONS) + from_freelist();
        let calls = || count(always_written::FIRST_KEY) + inlined();
        match self {
            Metric::Instructions => vec![run.opcodes().total()],
            Metric::Uops => vec![run.uops().total().max(count(always_written::UOPS_EXECUTED))],
            Metric::SpecializedShare => {
                let mix = run.mix();
                vec![mix.hits.max(0) as u128, mix.total()]
            }
            Metric::Allocations => vec![allocations()],
            Metric::FreelistShare => vec![from_freelist(), allocations()],
            Metric::Calls => vec![calls()],
            Metric::InlinedShare => vec![inlined(), calls()],
            Metric::HitRate(family) => {
                let family = run.family(family);
                vec![family.hits, family.executions()]
            }
            Metric::GcVisits => vec![GC_VISITS.into_iter().map(count).sum()],
            Metric::GeneralShare(family) => {
                let general = general_forms(family, run).map(|form| run.opcodes().count(form, Kind::Executions));
                vec![general.sum(), run.family(family).executions()]
            }
            Metric::Counter(key) => vec![counter::count(key, run)],
            Metric::FailureKind { family, kind } => vec![counter::failures(family, kind, run)],
            Metric::Formula(formula) => formula.operands().iter().flat_map(|operand| operand.counts(run)).collect(),
        }
    }

    /// The value for [`Self::counts`] that have been scaled and added up. `None` if it is undefined.
    pub fn finish(&self, counts: &[f64]) -> Option<f64> {
        let mut counts = counts.iter().copied();
        let mut finish_next = |operand: &Metric| {
            let part = counts.next()?;
            if !operand.is_rate() {
                return Some(part);
            }
            counts.next().filter(|whole| *whole != 0.0).map(|whole| part / whole)
        };
        match self {
            Metric::Formula(formula) => {
                formula.evaluate(&formula.operands().iter().map(finish_next).collect::<Vec<_>>())
            }
            plain => finish_next(plain),
        }
    }

    pub fn value(&self, run: &Run) -> Value {
        if let Metric::Formula(formula) = self {
            return value::work_out(formula, |operand| operand.value(run));
        }
        match self.counts(run)[..] {
            [count] if self.is_counted_in(run) => Value::Count(count),
            [part, whole] if whole > 0 => Value::Rate(divide(part as i128, whole)),
            _ => Value::Undefined,
        }
    }
}

/// The forms of a family such as `CALL_PY_GENERAL`.
pub fn general_forms<'a>(family: &'a str, run: &'a Run) -> impl Iterator<Item = &'a str> {
    run.family_forms(family).filter(|(form, is_specialized)| *is_specialized && is_general(form)).map(|(form, _)| form)
}

fn is_general(form: &str) -> bool {
    form.ends_with("_GENERAL")
}
