//! Keeps of a launch what matters most, within a bound on its saved size.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::file_names::FileNames;
use super::record::Launch;
use crate::run::functions::{Counts, Definition, Function, Functions, Site};

/// The most that the saved form takes with functions alone, then with their sites, and then with call stacks too.
const BYTES: [usize; 3] = [58_000, 78_000, 96_000];
/// These are asked about most, so they are followed further down than the counters of a family.
const HEADLINE: [&str; 3] = ["instructions", "allocations", "calls"];
const HEADLINE_WEIGHT: f64 = 30.0;
/// No share of a count below this is of much interest, so shares are taken of at least this.
const SMALL_TOTAL: u64 = 100;

pub fn prune(launch: &Launch, names: &FileNames) -> Functions {
    let mut totals = Counts::default();
    launch.functions.values().for_each(|function| totals.add(&function.counts));
    let weight = |counts: &Counts| {
        let weights = counts.0.iter().map(|(counter, count)| {
            share(*count, counter, &totals) * if HEADLINE.contains(&&**counter) { HEADLINE_WEIGHT } else { 1.0 }
        });
        weights.fold(0.0, f64::max)
    };

    let functions = ranked(launch.functions.iter().map(|entry| (weight(&entry.1.counts), entry)));
    let bare = most_within(BYTES[0], functions.len(), |kept| with_functions(&functions, kept, launch, names));

    let sites = ranked(functions[..bare.functions.len()].iter().flat_map(|&(definition, function)| {
        let weighed = function
            .sites
            .iter()
            .map(|(site, executions)| (site_weight(site, *executions, function, &totals), site, executions));
        Vec::from_iter(weighed.map(|(weight, site, executions)| (weight, (definition, site, *executions))))
    }));
    let with_sites = most_within(BYTES[1], sites.len(), |kept| {
        let mut all = bare.clone();
        for &(definition, site, executions) in &sites[..kept] {
            all.functions.entry(definition.clone()).or_default().sites.insert(site.clone(), executions);
        }
        all
    });

    let of_kept_functions =
        launch.stacks.iter().enumerate().filter(|(_, (call, _))| bare.functions.contains_key(&call.1));
    let stacks = ranked(of_kept_functions.map(|(position, (_, counts))| (weight(counts), (position, counts))));
    most_within(BYTES[2], stacks.len(), |kept| {
        let stacks = stacks[..kept].iter().map(|&(position, counts)| (launch.frames(position), counts.clone()));
        Functions { stacks: stacks.collect(), ..with_sites.clone() }
    })
}

fn share(count: u64, counter: &str, totals: &Counts) -> f64 {
    count as f64 / totals.get(counter).max(SMALL_TOTAL) as f64
}

/// The most that the site can explain of any count, as a share of it.
fn site_weight(site: &Site, executions: u64, function: &Function, totals: &Counts) -> f64 {
    let counters = [
        format!("opcode[{}].execution_count", site.instruction),
        format!("opcode[{}].specialization.miss", site.family),
    ];
    let shares = counters.iter().map(|counter| share(executions.min(function.counts.get(counter)), counter, totals));
    shares.fold(0.0, f64::max)
}

/// The items that have any weight, heaviest first.
fn ranked<T>(items: impl Iterator<Item = (f64, T)>) -> Vec<T> {
    let mut items: Vec<_> = items.filter(|(weight, _)| *weight > 0.0).collect();
    items.sort_by(|one, other| other.0.total_cmp(&one.0));
    items.into_iter().map(|(_, item)| item).collect()
}

/// The result of keeping the most of `items` with which it is saved within `bytes`.
fn most_within(bytes: usize, items: usize, keeping: impl Fn(usize) -> Functions) -> Functions {
    let fits = |kept: &usize| serde_json::to_vec(&keeping(*kept)).is_ok_and(|saved| saved.len() <= bytes);
    // No item is saved in fewer than ten bytes.
    keeping(Vec::from_iter(1..=items.min(bytes / 10)).partition_point(fits))
}

fn with_functions(
    ranked: &[(&Arc<Definition>, &Function)],
    kept: usize,
    launch: &Launch,
    names: &FileNames,
) -> Functions {
    let mut all = Functions { launches: 1, outside: launch.outside.clone(), ..Functions::default() };
    for &(definition, function) in &ranked[..kept] {
        all.functions.insert(definition.clone(), Function { counts: function.counts.clone(), sites: BTreeMap::new() });
        all.checksums.extend(names.checksum(&definition.file).map(|checksum| (definition.file.clone(), checksum)));
    }
    for (_, function) in &ranked[kept..] {
        all.omitted.add(&function.counts);
        for (counter, count) in &function.counts.0 {
            let largest = all.largest_omitted.0.entry(counter.clone()).or_default();
            *largest = (*largest).max(*count);
        }
    }
    all
}
