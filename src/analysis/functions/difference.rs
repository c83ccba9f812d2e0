//! The functions behind a count's change between two runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{ChangedFunction, Count, Located, Watched, caveats};
use crate::compare::{Comparison, Pair};
use crate::diagnostics::first_few;
use crate::run::functions::{Definition, Function};

/// A count's change, by function. Head is scaled to base's repeats.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// What the runs' own launches counted, in the benchmarks that both have.
    pub base_total: u128,
    pub head_total: u128,
    /// The change of the total, less the effects of all functions.
    pub unaccounted: i128,
    pub caveats: Vec<String>,
    /// Largest effect first, up or down.
    pub functions: Vec<ChangedFunction>,
}

impl Difference {
    pub fn of(comparison: &Comparison, count: &Count) -> Self {
        let (pairs, others): (Vec<Pair>, Vec<Pair>) = comparison.pairs().iter().partition(|pair| did_same_work(pair));
        let base_total = pairs.iter().map(|pair| count.total(pair.base)).sum::<f64>() as u128;
        let head_total = pairs.iter().map(|pair| pair.scaled(count.total(pair.head))).sum::<f64>().round() as u128;
        let functions = changed_functions(&pairs, count);
        let explained = functions.iter().fold(0, |sum: i128, row| sum.saturating_add(row.effect));
        let mut all: Vec<String> = comparison.caveats().iter().map(|caveat| caveat.message.to_string()).collect();
        if !others.is_empty() {
            all.push(format!(
                "Left out, since they ran other loops: {}.",
                first_few(others.iter().map(|pair| pair.name), 5)
            ));
        }
        for (side, name) in ["Base", "Head"].into_iter().enumerate() {
            let own = caveats(pairs.iter().map(|pair| pair.runs()[side]), count);
            all.extend(own.into_iter().map(|caveat| format!("{name}: {caveat}")));
        }
        let unaccounted = (head_total as i128 - base_total as i128).saturating_sub(explained);
        Self { base_total, head_total, unaccounted, caveats: all, functions }
    }

    /// The `limit` functions that moved most in the same direction as the count did in `pairs`.
    pub fn top(pairs: &[Pair], count: Option<Count>, limit: usize) -> Vec<ChangedFunction> {
        let Some(count) = count.filter(|_| pairs.iter().any(|pair| pair.head.facts.functions.is_some())) else {
            return Vec::new();
        };
        let change: f64 = pairs.iter().map(|pair| pair.scaled(count.total(pair.head)) - count.total(pair.base)).sum();
        // What explains less than a hundredth would only distract.
        let matters = |row: &ChangedFunction| change != 0.0 && row.effect as f64 / change >= 0.01;
        changed_functions(pairs, &count).into_iter().filter(matters).take(limit).collect()
    }
}

/// Whether a benchmark's counts on the two sides can be subtracted.
pub fn did_same_work(pair: &Pair) -> bool {
    pair.base.facts.loops.zip(pair.head.facts.loops).is_none_or(|(base, head)| base == head)
}

fn changed_functions(pairs: &[Pair], count: &Count) -> Vec<ChangedFunction> {
    let mut rows = Vec::new();
    for pair in pairs.iter().filter(|pair| did_same_work(pair)) {
        let Some((base, mut head)) = Watched::of(pair.base, count).zip(Watched::of(pair.head, count)) else { continue };
        head.scale = pair.scaled(head.scale);
        let sides = [base, head];
        // Lines move, so they have no part in matching. Namesakes, such as two lambdas, become one.
        let mut by_name = BTreeMap::<_, [Vec<(&Definition, &Function)>; 2]>::new();
        for (side, watched) in sides.iter().enumerate() {
            for (definition, function) in &watched.all.functions {
                by_name.entry((&definition.file, &definition.name)).or_default()[side].push((definition, function));
            }
        }
        rows.extend(by_name.values().filter_map(|namesakes| change(pair.name, &sides, namesakes)));
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.effect.abs()));
    rows
}

/// `None` unless the count is known to have changed.
fn change(
    benchmark: &str,
    sides: &[Watched; 2],
    namesakes: &[Vec<(&Definition, &Function)>; 2],
) -> Option<ChangedFunction> {
    // The least and the most that each side can have counted.
    let [base, head] = [0, 1].map(|side| {
        let sum: f64 = namesakes[side].iter().map(|(_, function)| sides[side].value(&function.counts)).sum();
        (sum, if namesakes[side].is_empty() { sides[side].value(&sides[side].all.largest_omitted) } else { sum })
    });
    let effect = ((head.0 - base.1).max(0.0) - (base.0 - head.1).max(0.0)) as i128;
    if effect == 0 {
        return None;
    }
    let side = usize::from(head.0 > 0.0);
    let size = |function: &Function| sides[side].value(&function.counts) as u128;
    let (definition, _) = namesakes[side].iter().max_by_key(|(_, function)| size(function))?;
    let mut joined = Function::default();
    namesakes[side].iter().for_each(|(_, function)| joined.add(function));
    let at = Located { benchmark: benchmark.to_owned(), ..sides[side].locate(definition, &joined) };
    let [base, head] = [base, head].map(|(least, most)| (least == most).then_some(least as u128));
    Some(ChangedFunction { at, base, head, effect })
}
