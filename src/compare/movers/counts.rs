//! The movers of every group that is a count.

use std::collections::BTreeSet;

use ahash::HashMapExt;
use rayon::prelude::*;

use super::amounts::{Amount, Subject, Subjects, USUAL_SUBJECTS, clear_change};
use super::{Group, Mover, TINY_EFFECT, is_mostly, is_slight};
use crate::compare::comparison::Comparison;
use crate::compare::contribution::{contributions, fraction};

/// How many benchmarks' amounts are held at once.
const BATCH: usize = 64;
/// An instruction is listed if at least this part of its change is a shift, and not its family's growth.
const LEAST_SHIFT: f64 = 0.25;

/// One subject, over all benchmarks.
#[derive(Default)]
struct Totals<'a> {
    base: f64,
    head: f64,
    /// Each benchmark's change, where it has one.
    changes: Vec<(&'a str, f64)>,
    /// The changes that are not noise; for an instruction, those that are shifts as well.
    clear: f64,
}

type AllTotals<'a> = ahash::HashMap<Subject<'a>, Totals<'a>>;

pub fn movers(comparison: &Comparison) -> Vec<Mover> {
    let subjects = Subjects::new(comparison);
    let mut all_totals = AllTotals::with_capacity(USUAL_SUBJECTS);
    for batch in comparison.pairs().chunks(BATCH) {
        let amounts: Vec<_> = batch.par_iter().map(|pair| subjects.amounts(pair)).collect();
        // In order, so that rounding does not depend on the number of workers.
        for (pair, amounts) in batch.iter().zip(amounts) {
            let clear = clear_changes(&amounts);
            for ((subject, [base, head]), clear) in amounts.into_iter().zip(clear) {
                let totals = all_totals.entry(subject).or_default();
                totals.base += base.total;
                totals.head += head.total;
                totals.clear += clear;
                if comparison.has_benchmarks() && base.total != head.total {
                    totals.changes.push((pair.name, head.total - base.total));
                }
            }
        }
    }

    let news = Vec::from_iter(all_totals.iter().filter(|(subject, totals)| is_news(subject.group, totals)));
    let mut opcodes = opcodes_of(news.iter().map(|(subject, _)| *subject), comparison, &subjects);
    let shifts = shifts_by_family(&all_totals);
    let mut movers = Vec::new();
    for (subject, totals) in news {
        let effect = totals.head - totals.base;
        let family = subject.family.as_deref();
        let shifts = family.and_then(|family| shifts.get(family)).filter(|_| subject.group == Group::Instruction);
        movers.push(Mover {
            group: subject.group,
            name: subject.name.to_string(),
            base: totals.base,
            head: totals.head,
            effect,
            change: fraction(effect, totals.base),
            benchmarks: contributions(totals.changes.iter().copied()),
            family: family.map(str::to_owned),
            instructions: opcodes.remove(subject).into_iter().flatten().map(str::to_owned).collect(),
            counterpart: shifts.and_then(|shifts| counterpart(totals.clear, shifts)),
            split: None,
        });
    }
    movers
}

/// For each amount, what goes into [`Totals::clear`]. A family's shift is the lesser of what its instructions gained
/// and what they lost, and each has a part in it by the size of its change.
fn clear_changes(amounts: &[(Subject, [Amount; 2])]) -> Vec<f64> {
    let mut all = Vec::with_capacity(amounts.len());
    for family in amounts.chunk_by(|(one, _), (next, _)| one.group == next.group && one.family == next.family) {
        let changes = family.iter().map(|(_, amounts)| clear_change(*amounts));
        if family[0].0.group != Group::Instruction {
            all.extend(changes);
            continue;
        }
        let gained: f64 = changes.clone().map(|change| change.max(0.0)).sum();
        let lost: f64 = changes.clone().map(|change| (-change).max(0.0)).sum();
        for change in changes {
            let share = fraction(change, if change > 0.0 { gained } else { lost });
            all.push(share.unwrap_or(0.0) * gained.min(lost));
        }
    }
    all
}

fn is_news(group: Group, totals: &Totals) -> bool {
    let effect = totals.head - totals.base;
    if is_slight(effect, totals.base) || group == Group::Counter && effect.abs() < TINY_EFFECT {
        return false;
    }
    if group == Group::Instruction {
        return totals.clear / effect >= LEAST_SHIFT && !is_slight(totals.clear, totals.base);
    }
    is_mostly(totals.clear, effect)
}

/// Each family's shifts, with their instructions' names.
fn shifts_by_family<'a>(all_totals: &'a AllTotals) -> ahash::HashMap<&'a str, Vec<(f64, &'a str)>> {
    let mut shifts = ahash::HashMap::<_, Vec<_>>::default();
    for (subject, totals) in all_totals {
        if let (Group::Instruction, Some(family)) = (subject.group, &subject.family) {
            shifts.entry(&**family).or_default().push((totals.clear, &*subject.name));
        }
    }
    shifts
}

/// The counters do not say where work went, so this is the opposite shift that is nearest in size.
fn counterpart(shift: f64, shifts_in_family: &[(f64, &str)]) -> Option<String> {
    let opposite = shifts_in_family.iter().filter(|(other, _)| other * shift < 0.0);
    let by_distance = opposite.map(|(other, name)| ((-other / shift).ln().abs(), *name));
    let (_, name) = by_distance.min_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(other.1)))?;
    Some(name.to_owned())
}

fn opcodes_of<'a, 's>(
    wanted: impl Iterator<Item = &'s Subject<'a>>,
    comparison: &Comparison<'a>,
    subjects: &Subjects<'a>,
) -> ahash::HashMap<&'s Subject<'a>, BTreeSet<&'a str>> {
    let mut opcodes = ahash::HashMap::from_iter(wanted.map(|subject| (subject, BTreeSet::new())));
    for (side, run) in [comparison.base, comparison.head].into_iter().enumerate() {
        for (opcode, _) in run.opcodes().executed().filter(|(_, executions)| *executions > 0) {
            for subject in subjects.of_opcode(side, &opcode.name().text) {
                if let Some(names) = opcodes.get_mut(&subject) {
                    names.insert(&*opcode.name().text);
                }
            }
        }
    }
    opcodes
}
