//! Call stacks in the folded format that inferno, flamegraph.pl and speedscope read.

use std::collections::BTreeMap;

use super::{Count, Watched};
use crate::diagnostics::printable;
use crate::run::Run;
use crate::run::functions::Definition;

/// Stands for the callers of what a function counted under stacks that were too small or too deep to save.
const OTHER_CALLERS: &str = "(other callers)";
const OTHER_FUNCTIONS: &str = "(smaller functions)";

/// A line for each stack, with the benchmark as its first frame. Each function's lines add up to its count.
pub fn folded(run: &Run, count: &Count) -> String {
    let mut lines = BTreeMap::<String, f64>::new();
    for part in Watched::all_of(run, count) {
        let mut add = |frames: Vec<String>, value: f64| {
            let frames = std::iter::once(&part.run.name).chain(&frames).map(|frame| printable(frame).replace(';', ","));
            *lines.entry(frames.collect::<Vec<_>>().join(";")).or_default() += value;
        };
        let mut rest: BTreeMap<_, f64> = part
            .all
            .functions
            .iter()
            .map(|(definition, function)| (definition, part.value(&function.counts)))
            .collect();
        for (stack, counts) in &part.all.stacks {
            let Some(rest) = stack.last().and_then(|last| rest.get_mut(last)) else { continue };
            let value = part.value(counts).min(*rest);
            if value > 0.0 {
                *rest -= value;
                add(stack.iter().map(|definition| frame(definition)).collect(), value);
            }
        }
        for (definition, value) in rest {
            add(vec![OTHER_CALLERS.to_owned(), frame(definition)], value);
        }
        add(vec![OTHER_FUNCTIONS.to_owned()], part.value(&part.all.omitted));
    }
    lines.into_iter().filter(|(_, value)| *value > 0.0).map(|(stack, value)| format!("{stack} {value}\n")).collect()
}

/// As py-spy writes it, without the line, so that `inferno-diff-folded` matches a function that has moved.
fn frame(definition: &Definition) -> String {
    format!("{} ({})", definition.name, definition.file)
}
