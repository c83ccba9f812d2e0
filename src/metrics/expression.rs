//! Arithmetic on named operands: `+ - * /`, numbers and brackets. Knows nothing of counters.
//!
//! Names hold spaces, brackets, hyphens and `*` themselves, so an operator counts only with a space on each side.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::diagnostics::{Error, Result, excerpt};

/// Brackets inside brackets.
const NESTING: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    fn from_word(word: &str) -> Option<Self> {
        match word {
            "+" => Some(Self::Add),
            "-" => Some(Self::Subtract),
            "*" => Some(Self::Multiply),
            "/" => Some(Self::Divide),
            _ => None,
        }
    }

    fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide => 2,
        }
    }

    /// Nothing for a division by zero, or a result too large for a float.
    pub fn apply(self, left: f64, right: f64) -> Option<f64> {
        let result = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        };
        // Adding zero turns -0 into 0.
        result.is_finite().then_some(result + 0.0)
    }
}

#[derive(Debug, Clone, Copy)]
enum Operation {
    /// A position in the list of operands.
    Operand(usize),
    Number(f64),
    Apply(Operator),
}

/// The tree is kept in postfix order, so that no length of formula can overflow the call stack.
#[derive(Debug, Clone)]
pub struct Expression<T> {
    text: String,
    operands: Vec<T>,
    operations: Vec<Operation>,
}

/// Whether `text` has the look of arithmetic. A name or pattern can look so too, and comes first.
pub fn is_arithmetic(text: &str) -> bool {
    text.trim_start().starts_with('(') || text.split_whitespace().any(|word| Operator::from_word(word).is_some())
}

impl<T> Expression<T> {
    /// `resolve` finds what each name stands for.
    pub fn parse(text: &str, mut resolve: impl FnMut(&str) -> Result<T>) -> Result<Self> {
        let text = text.trim();
        let malformed = |cause: &dyn fmt::Display| Error::new(format!("in '{}': {cause}", excerpt(text.as_bytes())));
        let (mut operands, mut operations) = (Vec::new(), Vec::new());
        // The operators that wait for their right side: a list for the whole, and one for each open bracket.
        let (mut waiting, mut outer) = (Vec::<Operator>::new(), Vec::new());
        for (piece, operator) in split_at_operators(text) {
            let (opened, name, closed) = strip_brackets(piece);
            if outer.len() + opened > NESTING {
                return Err(malformed(&format!("brackets are nested past the limit of {NESTING}")));
            }
            for _ in 0..opened {
                outer.push(std::mem::take(&mut waiting));
            }
            if name.is_empty() {
                return Err(malformed(&"a metric or a number is missing beside an operator or a bracket"));
            }
            if let Some(number) = number(name) {
                operations.push(Operation::Number(number));
            } else {
                operations.push(Operation::Operand(operands.len()));
                operands.push(resolve(name).map_err(|error| malformed(&error))?);
            }
            for _ in 0..closed {
                operations.extend(waiting.into_iter().rev().map(Operation::Apply));
                waiting = outer.pop().ok_or_else(|| malformed(&"a bracket is closed that was never opened"))?;
            }
            let precedence = operator.map_or(0, Operator::precedence);
            while let Some(earlier) = waiting.pop_if(|earlier| earlier.precedence() >= precedence) {
                operations.push(Operation::Apply(earlier));
            }
            waiting.extend(operator);
        }
        if !outer.is_empty() {
            return Err(malformed(&"a bracket is never closed"));
        }
        Ok(Self { text: text.to_owned(), operands, operations })
    }

    /// In the order in which they are written.
    pub fn operands(&self) -> &[T] {
        &self.operands
    }

    /// Takes one value for each operand. Undefined if any of them is, or on a division by zero.
    pub fn evaluate(&self, values: &[Option<f64>]) -> Option<f64> {
        self.fold(|at| *values.get(at)?, Some, Operator::apply)
    }

    /// Works the tree out from its leaves, and gives up at the first `None`. `operand` gets a position in the operands.
    pub fn fold<V>(
        &self,
        operand: impl Fn(usize) -> Option<V>,
        number: impl Fn(f64) -> Option<V>,
        apply: impl Fn(Operator, V, V) -> Option<V>,
    ) -> Option<V> {
        let mut stack = Vec::new();
        for operation in &self.operations {
            let value = match *operation {
                Operation::Operand(at) => operand(at)?,
                Operation::Number(value) => number(value)?,
                Operation::Apply(operator) => {
                    let (right, left) = (stack.pop()?, stack.pop()?);
                    apply(operator, left, right)?
                }
            };
            stack.push(value);
        }
        stack.pop()
    }
}

/// Each stretch of text, with the operator after it.
fn split_at_operators(text: &str) -> Vec<(&str, Option<Operator>)> {
    let mut pieces = Vec::new();
    let (mut start, mut at) = (0, 0);
    for word in text.split_inclusive(char::is_whitespace) {
        if let Some(operator) = Operator::from_word(word.trim_end()) {
            pieces.push((&text[start..at], Some(operator)));
            start = at + word.len();
        }
        at += word.len();
    }
    pieces.push((&text[start..], None));
    pieces
}

/// How many brackets open before a name, the name, and how many close after it.
/// A name keeps its own brackets, as in `Rare event (set_class)`.
fn strip_brackets(piece: &str) -> (usize, &str, usize) {
    let rest = piece.trim_start_matches(|letter: char| letter == '(' || letter.is_whitespace());
    let opened = piece[..piece.len() - rest.len()].matches('(').count();
    let unmatched = rest.matches(')').count().saturating_sub(rest.matches('(').count());
    let (mut name, mut closed) = (rest.trim_end(), 0);
    while closed < unmatched
        && let Some(shorter) = name.strip_suffix(')')
    {
        name = shorter.trim_end();
        closed += 1;
    }
    (opened, name, closed)
}

fn number(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite())
}

impl<T> fmt::Display for Expression<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<T> PartialEq for Expression<T> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl<T> Eq for Expression<T> {}

impl<T> Hash for Expression<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Expression<String>> {
        Expression::parse(text, |name| Ok(name.to_owned()))
    }

    #[test]
    fn operators_bind_as_in_school() {
        for (text, expected) in [
            ("2 + 3 * 4", Some(14.0)),
            ("2 * 3 + 4", Some(10.0)),
            ("10 - 4 - 3", Some(3.0)),
            ("24 / 4 / 2", Some(3.0)),
            ("24 / (4 / 2)", Some(12.0)),
            ("2 * ( (1 + 2) * 3 - 1 ) - -1", Some(17.0)),
            ("1_000 * 1e-3 + .5", Some(1.5)),
            ("1 / (2 - 2)", None),
            ("1 / (1 / 0)", None),
            ("1e308 * 10", None),
        ] {
            assert_eq!(parse(text).unwrap().evaluate(&[]), expected, "{text}");
        }
    }

    #[test]
    fn names_keep_their_own_spaces_hyphens_and_brackets() {
        let expression = parse("(hit-rate[CALL] + Rare event (set_class)) / (dict (too big)) - nan").unwrap();
        assert_eq!(expression.operands(), ["hit-rate[CALL]", "Rare event (set_class)", "dict (too big)", "nan"]);
        assert_eq!(expression.evaluate(&[Some(1.0), Some(5.0), Some(2.0), Some(1.0)]), Some(2.0));
        assert_eq!(expression.evaluate(&[Some(1.0), None, Some(2.0), Some(1.0)]), None);
    }

    #[test]
    fn malformed_text_is_refused_with_its_cause() {
        for (text, cause) in [
            ("a +", "missing"),
            ("a + * b", "missing"),
            ("()", "missing"),
            ("(a + b", "never closed"),
            ("a + b)", "never opened"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }

    #[test]
    fn nesting_is_limited_and_length_is_not() {
        let nested = |depth| parse(&format!("{}1{}", "(".repeat(depth), ")".repeat(depth)));
        assert_eq!(nested(NESTING).unwrap().evaluate(&[]), Some(1.0));
        assert!(nested(NESTING + 1).unwrap_err().to_string().contains("limit of 32"));
        assert_eq!(parse(&vec!["1"; 100_000].join(" + ")).unwrap().evaluate(&[]), Some(100_000.0));
    }
}
