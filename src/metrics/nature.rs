//! What kind of number a metric is: how it scales, which way is worse, and how to show and describe it.

use std::borrow::Cow;

use super::expression::{Expression, Operator};
use super::{Metric, Pattern};
use crate::document::Cell;
use crate::key::{Field, Key, Kind};
use crate::measurements::Direction;

/// The directions that a user gave to metrics. They come before the built-in ones.
#[derive(Debug, Clone, Default)]
pub struct Directions(pub Vec<(Pattern, Direction)>);

impl Directions {
    /// The way in which the metric of this name is worse, if the user said so.
    pub fn given(&self, name: &str) -> Option<Direction> {
        self.0.iter().find(|(pattern, _)| pattern.matches(name)).map(|(_, direction)| *direction)
    }

    /// The way in which a metric is worse. `None` for a number that is neither good nor bad in itself.
    pub fn worse(&self, metric: &Metric) -> Option<Direction> {
        self.given(&metric.to_string()).or_else(|| match metric {
            Metric::Instructions
            | Metric::Allocations
            | Metric::Calls
            | Metric::GcVisits
            | Metric::GeneralShare(_)
            | Metric::FailureKind { .. } => Some(Direction::Higher),
            Metric::SpecializedShare | Metric::FreelistShare | Metric::InlinedShare | Metric::HitRate(_) => {
                Some(Direction::Lower)
            }
            // More uops may mean more work, or more of the same work done in tier 2.
            Metric::Uops => None,
            Metric::Counter(key) if is_cache_hit(key) => Some(Direction::Lower),
            Metric::Counter(key) => counts_a_cost(key).then_some(Direction::Higher),
            Metric::Formula(formula) => formula.worse(|operand| self.worse(operand), Metric::is_amount_of_work),
        })
    }
}

/// A part of a formula, as far as its direction goes.
#[derive(Clone, Copy)]
enum Term {
    Constant(f64),
    Varying { worse: Option<Direction>, is_work: bool },
}

impl<T> Expression<T> {
    /// The way in which a formula is worse, if that follows from its operands. `is_work` tells those that say how
    /// much was done, so that a figure divided by one is still that figure, on a scale.
    pub fn worse(&self, worse: impl Fn(&T) -> Option<Direction>, is_work: impl Fn(&T) -> bool) -> Option<Direction> {
        let operand = |at: usize| {
            let operand = &self.operands()[at];
            Some(Term::Varying { worse: worse(operand), is_work: is_work(operand) })
        };
        match self.fold(operand, |number| Some(Term::Constant(number)), Term::apply)? {
            Term::Varying { worse, .. } => worse,
            Term::Constant(_) => None,
        }
    }
}

impl Metric {
    /// True of counts, and not of rates or of `allocations / instructions`.
    pub fn grows_with_processes(&self) -> bool {
        let Metric::Formula(formula) = self else { return !self.is_rate() };
        // With n times the processes, the value grows by n to this power. `instructions - 1000` has none.
        let power = formula.fold(
            |at| Some(i64::from(!formula.operands()[at].is_rate())),
            |_| Some(0),
            |operator, left, right| match operator {
                Operator::Add | Operator::Subtract => (left == right).then_some(left),
                Operator::Multiply => Some(left + right),
                Operator::Divide => Some(left - right),
            },
        );
        power != Some(0)
    }

    /// The way in which it is worse, unless a user says otherwise.
    pub fn worse(&self) -> Option<Direction> {
        Directions::default().worse(self)
    }

    /// Whether it counts what was executed.
    fn is_amount_of_work(&self) -> bool {
        match self {
            Metric::Counter(key) => {
                matches!(Key::parse(key), Key::Instruction { field: Field::Kind(Kind::Executions), .. })
            }
            _ => matches!(self, Metric::Instructions | Metric::Uops),
        }
    }

    /// One plain sentence.
    pub fn meaning(&self) -> Cow<'static, str> {
        match self {
            Metric::Instructions => "How many bytecode instructions the tier 1 interpreter ran.".into(),
            Metric::Uops => "How many micro-operations tier 2 ran.".into(),
            Metric::SpecializedShare => {
                "The share of instructions that ran in a specialized form and did not miss.".into()
            }
            Metric::Allocations => "How many objects were allocated, from a freelist or not.".into(),
            Metric::FreelistShare => "The share of allocations that reused an object from a freelist.".into(),
            Metric::Calls => "How many Python frames were entered or resumed.".into(),
            Metric::InlinedShare => "The share of calls that stayed inside the running interpreter loop.".into(),
            Metric::GcVisits => "How many objects the garbage collector visited, in all generations.".into(),
            Metric::GeneralShare(family) => {
                format!("The share of {family}'s executions that ran in its slow *_GENERAL forms.").into()
            }
            Metric::HitRate(family) => {
                format!("The share of {family}'s executions that ran in a specialized form and did not miss.").into()
            }
            Metric::Counter(key) => format!("The sum of the counter {key} over all processes.").into(),
            Metric::FailureKind { family, kind } => {
                format!("How many attempts to specialize {family} failed for the reason '{kind}'.").into()
            }
            Metric::Formula(formula) => format!("The result of {formula}, worked out from the sums.").into(),
        }
    }

    /// The value as every command prints it.
    pub fn cell(&self, value: Option<f64>) -> Cell {
        let Some(value) = value else { return Cell::Blank };
        match self {
            Metric::Formula(_) if value.fract() != 0.0 => {
                const DIGITS: f64 = 6.0;
                let places = DIGITS - 1.0 - value.abs().log10().floor();
                Cell::decimal(Some(value), places.clamp(0.0, 15.0) as usize)
            }
            _ if self.is_rate() => Cell::percent(Some(value)),
            _ => Cell::rounded(value),
        }
    }
}

const METHOD_CACHE: &str = "Object method cache";

fn is_cache_hit(key: &str) -> bool {
    key.starts_with(METHOD_CACHE) && key.ends_with(" hits")
}

fn counts_a_cost(key: &str) -> bool {
    match Key::parse(key) {
        Key::Instruction { field, .. } => {
            matches!(
                field,
                Field::FailureKind(_) | Field::Kind(Kind::Miss | Kind::Deferred | Kind::Deopt | Kind::Failure)
            )
        }
        _ if key.starts_with(METHOD_CACHE) => key.ends_with(" misses") || key.ends_with(" collisions"),
        _ if key.starts_with("GC[") => key.ends_with("object visits"),
        _ if key.starts_with("JIT ") => key.ends_with(" size") && !key.contains("freed"),
        _ => key.starts_with("Object allocations") && !key.ends_with("freelist"),
    }
}

impl Term {
    fn apply(operator: Operator, left: Self, right: Self) -> Option<Self> {
        use Operator::{Add, Divide, Multiply, Subtract};
        use Term::{Constant, Varying};
        let reversed = |direction: Option<Direction>| direction.map(Direction::reversed);
        let times = |direction, factor: f64| if factor < 0.0 { reversed(direction) } else { direction };
        let agreed = |one: Option<Direction>, other| one.filter(|_| one == other);
        let (worse, is_work) = match (left, operator, right) {
            (Constant(left), _, Constant(right)) => return operator.apply(left, right).map(Constant),
            (Varying { worse, is_work }, Add | Subtract, Constant(_))
            | (Constant(_), Add, Varying { worse, is_work }) => (worse, is_work),
            (Constant(_), Subtract, Varying { worse, .. }) => (reversed(worse), false),
            (Varying { worse, is_work }, Multiply | Divide, Constant(factor))
            | (Constant(factor), Multiply, Varying { worse, is_work }) => {
                (times(worse, factor), is_work && factor > 0.0)
            }
            (Constant(factor), Divide, Varying { worse, .. }) => (times(reversed(worse), factor), false),
            (Varying { worse, is_work }, _, Varying { worse: theirs, is_work: is_also_work }) => match operator {
                Add => (agreed(worse, theirs), is_work && is_also_work),
                Multiply => (agreed(worse, theirs), false),
                Divide if is_also_work && !is_work => (worse, false),
                Subtract | Divide => (agreed(worse, reversed(theirs)), false),
            },
        };
        Some(Varying { worse, is_work })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::HEADLINE;

    #[test]
    fn a_formula_takes_its_growth_and_direction_from_its_operands() {
        use Direction::{Higher, Lower};
        let headline = |name: &str| Ok(HEADLINE.into_iter().find(|metric| metric.to_string() == name).unwrap());
        for (text, grows, worse) in [
            ("allocations / instructions", false, Some(Higher)),
            ("1 - specialized-share", false, Some(Higher)),
            ("100 * inlined-share", false, Some(Lower)),
            ("(calls + allocations) / -1000", true, Some(Lower)),
            ("calls * (1 - inlined-share)", true, Some(Higher)),
            ("calls - allocations", true, None),
            ("uops / instructions", false, None),
            ("instructions - 1000", true, Some(Higher)),
            ("allocations / calls", false, None),
            ("instructions / allocations", false, None),
            ("gc-visits / ((instructions + uops) / 1000)", false, Some(Higher)),
            ("calls / inlined-share", true, Some(Higher)),
            ("1 / calls", true, Some(Lower)),
        ] {
            let metric = Metric::Formula(Expression::parse(text, headline).unwrap().into());
            assert_eq!((metric.grows_with_processes(), metric.worse()), (grows, worse), "{text}");
        }
    }
}
