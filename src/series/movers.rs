//! Finds what moved along with each event.
//!
//! Keeping every counter of every run would take far more memory than the rest of a series, so the two runs
//! around an event are read again: of a run that has a file for each benchmark, only the files concerned.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::columns::LinedUp;
use super::events::{Event, Mover, is_same_group};
use super::lines::{Origin, Track};
use crate::compare::{Comparison, Group};
use crate::ingest::{self, ReadOptions};
use crate::metrics::Metric;
use crate::run::Run;
use crate::source::peek;

/// Of instructions, and again of counters.
const KEPT: usize = 3;
/// Two runs are held for each.
const RANGES_AT_ONCE: usize = 4;

pub fn add(events: &mut [Event], tracks: &[Track], variants: &IndexMap<&str, LinedUp>, options: &ReadOptions) {
    for ranges in Vec::from_iter(events.chunk_by_mut(is_same_group)).chunks_mut(RANGES_AT_ONCE) {
        ranges.par_iter_mut().for_each(|events| add_to_range(events, tracks, variants, options));
    }
}

/// The events are those of one range of commits.
fn add_to_range(events: &mut [Event], tracks: &[Track], variants: &IndexMap<&str, LinedUp>, options: &ReadOptions) {
    add_other_measurements(events, tracks);
    for (variant, lined_up) in variants {
        let mut concerned = Vec::new();
        for event in events.iter_mut() {
            if let Some(origin) = tracks[event.track].origin.as_ref().filter(|origin| origin.variant == *variant) {
                concerned.push((event, origin));
            }
        }
        add_counters(concerned, lined_up, options);
    }
}

/// GHC and perf have no instructions to name, but have other metrics that changed in the same variant.
fn add_other_measurements(events: &mut [Event], tracks: &[Track]) {
    let mut largest = IndexMap::<String, Vec<usize>>::new();
    let measured: Vec<usize> = (0..events.len()).filter(|&at| tracks[events[at].track].origin.is_none()).collect();
    for &at in &measured {
        largest.entry(events[at].benchmark.clone()).or_default().push(at);
    }
    for at in measured {
        let others = largest[&events[at].benchmark].iter().filter(|other| **other != at).map(|other| &events[*other]);
        let movers = others.map(|other| Mover { name: other.metric.clone(), before: other.before, after: other.after });
        events[at].movers = movers.take(KEPT).collect();
    }
}

fn add_counters(events: Vec<(&mut Event, &Origin)>, lined_up: &LinedUp, options: &ReadOptions) {
    let Some(steps) = events.first().map(|(event, _)| event.steps) else { return };
    let mut by_benchmark = IndexMap::<Option<&str>, Vec<(&mut Event, &Metric)>>::new();
    for (event, origin) in events {
        by_benchmark.entry(origin.benchmark.as_deref()).or_default().push((event, &origin.metric));
    }
    let benchmarks: IndexSet<Option<&str>> = by_benchmark.keys().copied().collect();
    let read = |step| read_again(lined_up, step, &benchmarks, options);
    let (Some(base), Some(head)) = rayon::join(|| read(steps[0]), || read(steps[1])) else { return };

    let whole = Comparison::new(&base, &head);
    Vec::from_iter(by_benchmark).into_par_iter().with_max_len(1).for_each(|(benchmark, events)| {
        let part = whole.pairs().iter().find(|pair| Some(pair.name) == benchmark).map(|pair| whole.only(pair));
        explain(events, part.as_ref().unwrap_or(&whole));
    });
}

/// The events are those of one benchmark, and so is the comparison.
fn explain(events: Vec<(&mut Event, &Metric)>, comparison: &Comparison) {
    let movers = comparison.count_movers();
    for (event, metric) in events {
        for groups in telling_groups(metric) {
            let mut telling: Vec<_> = movers
                .iter()
                .filter(|mover| {
                    groups.contains(&mover.group) && mover.is_worth_a_row() && concerns(metric, mover.family.as_deref())
                })
                .collect();
            telling.sort_by(|one, other| other.effect.abs().total_cmp(&one.effect.abs()));
            let kept = telling.into_iter().take(KEPT);
            event.movers.extend(kept.map(|mover| Mover {
                name: mover.name.clone(),
                before: mover.base,
                after: mover.head,
            }));
        }
    }
}

/// The groups of movers that can explain a metric, the likeliest first.
fn telling_groups(metric: &Metric) -> [&'static [Group]; 2] {
    const WORK: &[Group] = &[Group::Family, Group::Instruction, Group::Uop];
    match metric.operands().first().unwrap_or(metric) {
        Metric::HitRate(_) | Metric::GeneralShare(_) | Metric::SpecializedShare | Metric::FailureKind { .. } => {
            [&[Group::Instruction, Group::FailureKind], &[Group::Family]]
        }
        Metric::Allocations | Metric::FreelistShare => [&[Group::Allocation], WORK],
        Metric::GcVisits => [&[Group::Counter], WORK],
        _ => [WORK, &[Group::Counter, Group::Allocation]],
    }
}

/// Only a family's own members and failure kinds can move its hit rate.
fn concerns(metric: &Metric, movers_family: Option<&str>) -> bool {
    match metric {
        Metric::HitRate(family) | Metric::GeneralShare(family) | Metric::FailureKind { family, .. } => {
            movers_family == Some(family)
        }
        _ => true,
    }
}

/// `None` for what can be read only once, such as a pipe.
pub(super) fn read_again(
    lined_up: &LinedUp,
    step: usize,
    benchmarks: &IndexSet<Option<&str>>,
    options: &ReadOptions,
) -> Option<Run> {
    let source = lined_up.runs.get(lined_up.runs.partition_point(|run| run.step < step))?.source;
    // No names stand for the whole run.
    let names = benchmarks.iter().copied().collect::<Option<Vec<&str>>>().unwrap_or_default();
    peek::can_be_read_again(&source.path).then(|| Some(ingest::load_source_for(source, &names, options).ok()?.run))?
}
