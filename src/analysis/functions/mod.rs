//! The Python functions and lines behind a count, or behind its change between two runs.
//!
//! One launch of a benchmark was watched. Its counts are scaled to the run's repeats, so that they add up to what
//! `query` gives.

mod behind_changes;
mod count;
mod difference;
mod folded;
mod source_text;
mod view;

use serde::Serialize;

use super::weights::Weights;
use crate::compare::contribution::fraction;
use crate::diagnostics::first_few;
use crate::document::Cell;
use crate::key::Kind;
use crate::run::Run;
pub use crate::run::functions::rows::{ChangedFunction, FunctionRow, Located, SiteRow};
use crate::run::functions::{Counts, Definition, Function, Functions};
pub use behind_changes::{Behind, name_functions};
pub use count::{COVERED, Count};
pub use difference::{Difference, did_same_work};
pub use folded::folded;
pub use source_text::SourceTexts;
pub use view::{leading, leading_changes, table_with_functions};

/// How many functions other commands name.
pub const NAMED: usize = 3;
/// A benchmark whose watched launch is further than this from its own count gets a caveat.
const TOLERANCE: f64 = 0.05;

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

/// The functions in which an instruction or a family misses most. Shares are of `misses`.
pub fn behind_misses(weights: &Weights, instruction: &str, misses: u128) -> Vec<FunctionRow> {
    ranked(&Watched::weighted(weights, instruction, Kind::Miss), misses as f64, NAMED, |_| 1.0)
}

/// The functions with the most generic executions behind a failure kind, or behind none. Shares are of `executions`.
///
/// A function's failures would be no measure: one hot site has far fewer than many cold ones.
pub fn behind_failure_kind(weights: &Weights, family: &str, kind: Option<u32>, executions: u128) -> Vec<FunctionRow> {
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
    ranked(&Watched::weighted(weights, family, Kind::Executions), executions as f64, NAMED, part_of_failures)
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
    // The watched launch may have counted more than the run, and shares must not come to more than the whole.
    let total = total.max(found.iter().map(|(value, ..)| value).sum());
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

    /// Empty if the instruction's counter is not covered.
    fn weighted(weights: &Weights<'a>, instruction: &str, kind: Kind) -> Vec<Self> {
        let run = weights.run;
        let count = has_functions(run).then(|| Count::of_opcode(instruction, kind, &[run])).flatten();
        let parts = run.parts().iter().enumerate().filter_map(|(at, part)| {
            Self::of(part, count.as_ref()?).map(|part| Self { scale: part.scale * weights.factor(at), ..part })
        });
        parts.collect()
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
            continue;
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
            "Tier 2 is switched off under watch, so functions count as instructions what the run did as uops",
        ),
        caveat(unlike, "The watched launch counted otherwise than the run's own"),
    ];
    caveats.into_iter().flatten().collect()
}
