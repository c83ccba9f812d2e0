//! Candidates for superinstructions.
//!
//! The interpreter counts what ran after what. Only those pairs can be fused that also stand next to each other in the code.

use ahash::HashMap;
use serde::Serialize;

use super::weights::Weights;
use crate::compare::contribution::{Contribution, contributions, fraction};
use crate::key::{Kind, Table};
use crate::run::Run;
use crate::version::Version;

#[derive(Serialize)]
pub struct Pair {
    pub first: String,
    pub second: String,
    /// Fusing saves one dispatch for each.
    pub executions: u128,
    /// For uops, the share of uops.
    pub share_of_instructions: Option<f64>,
    pub benchmarks: Vec<Contribution>,
}

/// The `top` most frequent pairs of neighbouring instructions.
pub fn instructions(run: &Run, top: usize) -> Vec<Pair> {
    weighted_instructions(&Weights::by_size(run), top)
}

pub fn weighted_instructions(weights: &Weights, top: usize) -> Vec<Pair> {
    let run = weights.run;
    let families = run.family_of_members();
    let mut pairs = Vec::new();
    for first in run.opcodes().iter().filter(|first| falls_through(&first.name().text)) {
        let name = &*first.name().text;
        for (second, count) in first.successors() {
            if can_follow(name, &second.text) && count > second_dispatches(run, &families, name, &second.text) {
                pairs.push((name, &*second.text, count));
            }
        }
    }
    ranked(weights, Table::Opcode, pairs, top)
}

/// The `top` most frequent pairs of neighbouring uops.
pub fn uops(run: &Run, top: usize) -> Vec<Pair> {
    weighted_uops(&Weights::by_size(run), top)
}

pub fn weighted_uops(weights: &Weights, top: usize) -> Vec<Pair> {
    let run = weights.run;
    let mut pairs = Vec::new();
    for (first, second, count) in run.instructions(Table::UopPairs).pairs() {
        let (first, second) = (&*first.text, &*second.text);
        if uop_falls_through(first) && !is_trace_exit(second) && second != "_START_EXECUTOR" {
            pairs.push((first, second, count));
        }
    }
    ranked(weights, Table::UopPairs, pairs, top)
}

fn ranked(weights: &Weights, table: Table, mut pairs: Vec<(&str, &str, u128)>, top: usize) -> Vec<Pair> {
    let run = weights.run;
    if weights.are_equal() {
        let mut sums = HashMap::<(&str, &str), u128>::default();
        for (at, benchmark) in run.parts().iter().enumerate() {
            for (first, second, count) in benchmark.instructions(table).pairs() {
                *sums.entry((&first.text, &second.text)).or_default() += weights.weigh(at, count);
            }
        }
        pairs.iter_mut().for_each(|(first, second, count)| *count = sums.get(&(*first, *second)).copied().unwrap_or(0));
    }
    pairs.sort_by_key(|&(first, second, count)| (std::cmp::Reverse(count), first, second));
    pairs.truncate(top);

    let mut amounts = HashMap::<&str, HashMap<&str, Vec<(&str, f64)>>>::default();
    for (first, second, _) in &pairs {
        amounts.entry(first).or_default().insert(second, Vec::new());
    }
    for (at, benchmark) in run.benchmarks.iter().enumerate() {
        for (first, seconds) in &mut amounts {
            for (second, count) in benchmark.instructions(table).get(first).into_iter().flat_map(|one| one.successors())
            {
                if let Some(amounts) = seconds.get_mut(&*second.text) {
                    amounts.push((&benchmark.name, weights.weigh(at, count) as f64));
                }
            }
        }
    }

    let total = weights.total(|run| if table == Table::Opcode { run.opcodes().total() } else { run.uops().total() });
    let rows = pairs.into_iter().map(|(first, second, executions)| Pair {
        first: first.to_owned(),
        second: second.to_owned(),
        executions,
        share_of_instructions: fraction(executions as f64, total as f64),
        benchmarks: contributions(amounts[first][second].iter().copied()),
    });
    rows.collect()
}

/// Whether the next instruction in the code is always the next to run, barring an exception.
fn falls_through(name: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let jumps = name.contains("JUMP") || starts(&["FOR_ITER", "SEND", "END_ASYNC_FOR"]);
    let leaves = starts(&["RETURN_", "YIELD_", "INTERPRETER_EXIT", "RAISE_", "RERAISE"]);
    is_ordinary(name) && !jumps && !leaves && !calls_into_python(name)
}

/// The generic calls do so whenever the callee is a Python function.
fn calls_into_python(name: &str) -> bool {
    let is_generic_call = matches!(name, "CALL" | "CALL_ADAPTIVE" | "CALL_KW" | "CALL_FUNCTION_EX");
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_python_call =
        name.starts_with("CALL_") && has(&["_PY", "_BOUND_METHOD", "_ENTER_INIT"]) && !has(&["_NON_PY"]);
    is_generic_call || is_python_call || has(&["_GETITEM", "_PROPERTY", "_GETATTRIBUTE_OVERRIDDEN"])
}

/// `CACHE` never runs, and stands for a call from C. `<0>` is its number, and `<169>` one without a name.
pub fn is_entry_from_c(name: &str) -> bool {
    matches!(name, "CACHE" | "<0>")
}

/// The others are put over an instruction by tracing or by tier 2, or are unknown.
fn is_ordinary(name: &str) -> bool {
    let stands_in =
        name.starts_with("INSTRUMENTED_") || matches!(name, "ENTER_EXECUTOR" | "TRACE_RECORD" | "DO_TRACING");
    !stands_in && !is_entry_from_c(name) && !name.starts_with('<')
}

/// Any instruction can be followed by an exception handler, and any call that misses by the start of a function.
fn can_follow(first: &str, second: &str) -> bool {
    let opens_function = |name: &str| matches!(name, "COPY_FREE_VARS" | "MAKE_CELL" | "RETURN_GENERATOR");
    if second.starts_with("RESUME") {
        // A generator's body starts with POP_TOP.
        return opens_function(first) || first == "POP_TOP";
    }
    if opens_function(second) {
        return opens_function(first) || second == "MAKE_CELL" && !first.starts_with("CALL");
    }
    is_ordinary(second) && !matches!(second, "PUSH_EXC_INFO" | "END_ASYNC_FOR" | "CLEANUP_THROW")
}

/// How many of a pair's counts may be one instruction that was dispatched twice: after an attempt to
/// specialize it, or in 3.11 after a miss.
fn second_dispatches(run: &Run, families: &HashMap<&str, &str>, first: &str, second: &str) -> u128 {
    let family = families.get(first).copied().unwrap_or(first);
    let count = |name, kind| run.opcodes().count(name, kind);
    if families.get(second).copied().unwrap_or(second) != family {
        0
    } else if first == family || run.tables().is_adaptive(first) {
        count(family, if first == second { Kind::Failure } else { Kind::Success })
    } else if second == family && run.version() == Version::V3_11 {
        count(first, Kind::Miss)
    } else {
        0
    }
}

/// A guard counts as falling through, since it does unless it fails.
fn uop_falls_through(name: &str) -> bool {
    let changes_frame =
        matches!(name, "_PUSH_FRAME" | "_POP_FRAME") || name.starts_with("_RETURN_") || name.starts_with("_YIELD_");
    name.starts_with('_') && !changes_frame && !name.starts_with("_JUMP") && !is_trace_exit(name)
}

/// These stand apart from the trace, and guards jump to them.
fn is_trace_exit(name: &str) -> bool {
    name == "_EXIT_TRACE" || name.ends_with("_EXIT") || name.ends_with("_DEOPT") || name.starts_with("_ERROR_")
}
