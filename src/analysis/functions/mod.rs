//! The Python functions and lines behind a count, or behind its change between two runs.
//!
//! One launch of a benchmark was watched. Its counts are scaled to the run's repeats, so that they add up to what
//! `query` gives.

mod count;
mod difference;
mod folded;
mod source_text;
mod view;

use std::sync::Arc;

use serde::Serialize;

use crate::compare::contribution::fraction;
use crate::diagnostics::first_few;
use crate::document::Cell;
use crate::key::Kind;
use crate::run::Run;
use crate::run::functions::{Counts, Definition, Function, Functions};
pub use count::{COVERED, Count};
pub use difference::{ChangedFunction, Difference, did_same_work};
pub use folded::folded;
pub use source_text::SourceTexts;
pub use view::{leading, leading_changes};

/// How many functions other commands name.
pub const NAMED: usize = 3;
/// A benchmark whose watched launch is further than this from its own count gets a caveat.
const TOLERANCE: f64 = 0.05;

/// A function in one benchmark.
#[derive(Debug, Clone, Serialize)]
pub struct Located {
    pub benchmark: String,
    pub function: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    /// Most executions first.
    pub sites: Vec<SiteRow>,
    /// Whether the sites only may be behind the count. If not, each of their executions is one of it.
    pub sites_are_candidates: bool,
    #[serde(skip)]
    checksum: Option<u32>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SiteRow {
    pub line: u32,
    pub column: u32,
    pub instruction: Arc<str>,
    pub executions: u128,
}

#[derive(Debug, Clone, Serialize)]
pub struct FunctionRow {
    #[serde(flatten)]
    pub at: Located,
    pub value: u128,
    /// Of the run's own count.
    pub share: Option<f64>,
}

/// A run's count, by function.
#[derive(Debug, Serialize)]
pub struct Breakdown {
    /// What the run's own launches counted.
    pub total: u128,
    /// The total less the sum of all functions, listed or not. Negative if the watched launch counted more.
    pub unaccounted: i128,
    /// The part of that which the watcher saw outside any function, at start-up and exit.
    pub outside_functions: u128,
    pub caveats: Vec<String>,
    /// Largest first.
    pub functions: Vec<FunctionRow>,
}

pub fn has_functions(run: &Run) -> bool {
    run.parts().iter().any(|part| part.facts.functions.is_some())
}

/// The `limit` largest, or none for a count that is not covered or a run without functions.
pub fn top(run: &Run, count: Option<Count>, limit: usize) -> Vec<FunctionRow> {
    let Some(count) = count.filter(|_| has_functions(run)) else { return Vec::new() };
    ranked(&Watched::all_of(run, &count), count.total(run), limit, |_| 1.0)
}

/// The functions with the most generic executions behind a failure kind, or behind none. Shares are of `executions`.
///
/// A function's failures would be no measure: one hot site has far fewer than many cold ones.
pub fn behind_failure_kind(run: &Run, family: &str, kind: Option<u32>, executions: u128) -> Vec<FunctionRow> {
    let count = has_functions(run).then(|| Count::of_opcode(family, Kind::Executions, &[run])).flatten();
    let Some(count) = count else { return Vec::new() };
    let any_kind = format!("opcode[{family}].specialization.failure_kinds[");
    let own_kind = kind.map(|number| format!("{any_kind}{number}]"));
    let part_of_failures = |counts: &Counts| {
        let of_family = counts.0.iter().filter(|(counter, _)| counter.starts_with(&any_kind));
        let failures: f64 = of_family.map(|(_, count)| *count as f64).sum();
        match &own_kind {
            Some(counter) => fraction(counts.get(counter) as f64, failures).unwrap_or(0.0),
            None => f64::from(failures == 0.0),
        }
    };
    let mut rows = ranked(&Watched::all_of(run, &count), executions as f64, usize::MAX, part_of_failures);
    // Both sides of a share are estimates, and must not come to more than the whole.
    let whole = rows.iter().map(|row| row.value as f64).sum::<f64>().max(executions as f64);
    rows.truncate(NAMED);
    rows.iter_mut().for_each(|row| row.share = fraction(row.value as f64, whole));
    rows
}

/// `portion` says how much of a function's count is wanted.
fn ranked(parts: &[Watched], total: f64, limit: usize, portion: impl Fn(&Counts) -> f64) -> Vec<FunctionRow> {
    let mut found = Vec::new();
    for part in parts {
        for (definition, function) in &part.all.functions {
            let whole = part.value(&function.counts);
            let value = if whole > 0.0 { (whole * portion(&function.counts)).round() } else { 0.0 };
            if value > 0.0 {
                found.push((value, value < whole, part, definition, function));
            }
        }
    }
    found.sort_by(|one, other| other.0.total_cmp(&one.0));
    let rows = found.into_iter().take(limit).map(|(value, is_partial, part, definition, function)| {
        let mut at = part.locate(definition, function);
        at.sites_are_candidates |= is_partial && !at.sites.is_empty();
        FunctionRow { at, value: value as u128, share: fraction(value, total) }
    });
    rows.collect()
}

impl Breakdown {
    /// `run` may be one benchmark of a run.
    pub fn of(run: &Run, count: &Count) -> Self {
        let (total, parts) = (count.total(run), Watched::all_of(run, count));
        Self {
            total: total as u128,
            unaccounted: (total - parts.iter().map(Watched::in_functions).sum::<f64>()) as i128,
            outside_functions: parts.iter().map(|part| part.value(&part.all.outside)).sum::<f64>() as u128,
            caveats: caveats(run.parts(), count),
            functions: ranked(&parts, total, usize::MAX, |_| 1.0),
        }
    }
}

/// One count in one benchmark that has functions.
struct Watched<'a> {
    run: &'a Run,
    all: &'a Functions,
    counters: count::Counters,
    /// The run's repeats for each watched launch.
    scale: f64,
}

impl<'a> Watched<'a> {
    fn all_of(run: &'a Run, count: &Count) -> Vec<Self> {
        run.parts().iter().filter_map(|part| Self::of(part, count)).collect()
    }

    fn of(run: &'a Run, count: &Count) -> Option<Self> {
        let all = run.facts.functions.as_deref()?;
        let scale = run.repeats().map_or(1.0, |repeats| repeats as f64 / all.launches as f64);
        Some(Self { run, all, counters: count.counters(run), scale })
    }

    fn value(&self, counts: &Counts) -> f64 {
        (self.counters.sum(counts) * self.scale).round()
    }

    fn in_functions(&self) -> f64 {
        let saved = self.all.functions.values().map(|function| &function.counts);
        saved.chain([&self.all.omitted]).map(|counts| self.value(counts)).sum()
    }

    fn locate(&self, definition: &Definition, function: &Function) -> Located {
        let found = function.sites.iter().filter(|(site, _)| self.counters.may_come_from(site, &function.counts));
        let mut sites = Vec::from_iter(found.map(|(site, executions)| SiteRow {
            line: site.line,
            column: site.column,
            instruction: site.instruction.clone(),
            executions: (*executions as f64 * self.scale).round() as u128,
        }));
        sites.sort_by_key(|site| std::cmp::Reverse(site.executions));
        // A site that ends up generic may have been specialized for most of its executions.
        let executions: f64 = sites.iter().map(|site| site.executions as f64).sum();
        let ran_in_other_forms = executions > self.value(&function.counts) * (1.0 + TOLERANCE);
        Located {
            benchmark: self.run.name.clone(),
            function: definition.name.clone(),
            file: definition.file.clone(),
            line: definition.line,
            sites_are_candidates: !sites.is_empty() && (ran_in_other_forms || !self.counters.counts_executions()),
            sites,
            checksum: self.all.checksums.get(&definition.file).copied(),
        }
    }
}

/// Why the functions of `benchmarks` may not add up to their own count.
fn caveats<'a>(benchmarks: impl IntoIterator<Item = &'a Run>, count: &Count) -> Vec<String> {
    let (mut unwatched, mut with_tier2, mut unlike) = (Vec::new(), Vec::new(), Vec::new());
    for run in benchmarks {
        let Some(part) = Watched::of(run, count) else {
            unwatched.push(run.name.clone());
            continue;
        };
        if run.runs_tier2() {
            with_tier2.push(run.name.clone());
        }
        let (own, watched) = (count.total(run), part.in_functions() + part.value(&part.all.outside));
        // Counts of a few hundred vary between any two launches.
        if (watched - own).abs() > (own * TOLERANCE).max(1000.0 * part.scale) {
            unlike.push(format!("{} ({})", run.name, Cell::change_between(own, watched)));
        }
    }
    let caveat =
        |names: Vec<String>, text: &str| (!names.is_empty()).then(|| format!("{text}: {}.", first_few(names, 5)));
    let caveats = [
        caveat(unwatched, "These benchmarks were collected without functions"),
        caveat(
            with_tier2,
            "Watching keeps tier 2's traces from crossing calls, and its uops are booked to no function",
        ),
        caveat(unlike, "The watched launch counted otherwise than the run's own"),
    ];
    caveats.into_iter().flatten().collect()
}
