//! The ways in which a dump can fall short, and what to say of each.

use std::fmt;

use crate::diagnostics::first_few;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Damage {
    CutMidLine(String),
    CutAtLineEnd,
    Unbalanced(Imbalance),
    /// Not laid out as the dumps of any build that we know, so none of the checks apply.
    Unfamiliar,
    /// No line is missing, but the interpreter itself lost increments.
    Raced {
        executions: u64,
        pairs: u64,
    },
    UopsMissing,
    LinesMissing(Missing),
}

/// A dump's executions and its pairs count the same events, and here they add up differently.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Imbalance {
    pub executions: u64,
    pub pairs: u64,
    /// Whether it is what a missing block leaves: an opcode's lines all gone, or the pairs of dozens.
    pub is_like_hole: bool,
    /// Equal for dumps in which the same opcodes are off.
    pub pattern: u64,
}

/// Lines that our tables expect of every dump, and that a file lacks. It may be its build that dropped them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Missing {
    pub keys: Vec<&'static str>,
    pub is_closed: bool,
    /// How many `specializable` lines each dump has, if that is fewer than usual.
    pub markers_left: Option<u64>,
    /// Whether the pairs that end in each opcode add up to its executions. A hole among them would upset that.
    pub is_balanced: bool,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Damage::CutMidLine(text) => write!(f, "cut off in mid-line, after '{text}'"),
            Damage::CutAtLineEnd | Damage::LinesMissing(Missing { is_closed: false, .. }) => {
                write!(f, "cut off: it stops before the closing line of a dump")
            }
            Damage::Unbalanced(Imbalance { executions, pairs, .. }) => {
                write!(f, "has a hole: its executions add up to {executions}, but its pairs to {pairs}")
            }
            Damage::Unfamiliar => write!(f, "may be cut off: it lacks lines that the dumps of every release have"),
            Damage::Raced { executions, pairs } => write!(
                f,
                "its executions add up to {executions}, but its pairs to {pairs}: subinterpreters or threads ran at \
                 the same time and raced on the counters, which loses some increments"
            ),
            Damage::UopsMissing => write!(f, "has a hole: its uop lines add up to less than its own total"),
            Damage::LinesMissing(missing) if missing.keys.is_empty() => write!(
                f,
                "has a hole: it lacks some 'specializable' lines (or it is from a development build: see --cpython)"
            ),
            Damage::LinesMissing(Missing { keys, .. }) => {
                let keys = keys.iter().map(|key| format!("'{key}'"));
                write!(f, "has a hole: it lacks {}, which every dump has", first_few(keys, 1))
            }
        }
    }
}
