//! The page of one run.

use std::cmp::Reverse;

use serde::Serialize;

use super::html::{Page, Scope};
use super::subject::Subject;
use super::{plain, table, tables};
use crate::analysis::opportunities;
use crate::compare::contribution::fraction;
use crate::diagnostics::counted;
use crate::document::{self, Block, Cell, left, right};
use crate::metrics::Metric;
use crate::run::Run;

#[derive(Serialize)]
struct Figures {
    sections: Vec<table::Section>,
}

pub fn run(run: &Run) -> String {
    let sections = tables::sections(&Subject::of_run(run));
    let mut plain: Vec<_> = sections.iter().map(plain::from_counts).collect();
    if !run.benchmarks.is_empty() {
        let parts = plain::parts(vec![benchmark_table(run, |name| Cell::text(name))]);
        plain.insert(1, plain::Section { id: "benchmarks".to_owned(), title: "Benchmarks".to_owned(), parts });
    }
    let mut scopes = vec![scope(super::total_name(run.benchmarks.len()), run)];
    scopes.extend(run.benchmarks.iter().map(|benchmark| scope(benchmark.name.clone(), benchmark)));
    Page { title: run.name.clone(), scopes, figures: Figures { sections }, caveats: caveats(run), plain }.render()
}

fn scope(name: String, run: &Run) -> Scope {
    let mut summary = format!("CPython {}", run.version());
    if let Some(processes) = run.processes() {
        summary += &format!(", {}", counted(processes, "process"));
    }
    if let Some(files) = run.files().filter(|files| Some(*files) != run.processes()) {
        summary += &format!(" in {}", counted(files, "file"));
    }
    if let Some(commit) = run.commit() {
        summary += &format!(", commit {commit}");
    }
    Scope { name, summary, processes: vec![run.processes()] }
}

fn caveats(run: &Run) -> Vec<String> {
    let mut caveats = Vec::new();
    if run.facts.damaged_files > 0 {
        caveats.push(format!(
            "Some counts are too low: the input has {}.",
            counted(run.facts.damaged_files, "damaged file")
        ));
    }
    caveats.extend(run.misfit_warning().map(|warning| warning.to_string()));
    caveats.extend(run.facts.failures.iter().map(|failure| format!("{} failed: {}", failure.benchmark, failure.cause)));
    caveats.extend(opportunities::caveats(run));
    caveats
}

/// Each benchmark's share of the instructions and its specialized share, under the label that `name` gives it.
pub fn benchmark_table(run: &Run, name: impl Fn(&str) -> Cell) -> Block {
    let total = run.opcodes().total() as f64;
    let mut benchmarks: Vec<(u128, &Run)> =
        run.benchmarks.iter().map(|benchmark| (benchmark.opcodes().total(), benchmark)).collect();
    benchmarks.sort_by_key(|(instructions, _)| Reverse(*instructions));
    let rows = benchmarks.into_iter().map(|(instructions, benchmark)| {
        vec![
            name(&benchmark.name),
            Cell::count(instructions),
            Cell::percent(fraction(instructions as f64, total)),
            Cell::percent(Metric::SpecializedShare.value(benchmark).as_f64()),
            benchmark.processes().map_or(Cell::Blank, Cell::count),
        ]
    });
    let columns = vec![
        left("Benchmark"),
        right("Instructions"),
        right("Share of instructions"),
        right("Specialized share"),
        right("Processes"),
    ];
    document::table(columns, rows)
}
