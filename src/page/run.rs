//! The page of one run.

use std::cmp::Reverse;

use serde::Serialize;

use super::functions::{self, FunctionTopic};
use super::html::{Caveat, Page, Scope};
use super::subject::Subject;
use super::{plain, table, tables};
use crate::analysis::opportunities;
use crate::compare::contribution::fraction;
use crate::compare::shortest_ends;
use crate::diagnostics::counted;
use crate::document::{self, Block, Cell, left, right};
use crate::metrics::Metric;
use crate::run::Run;

#[derive(Serialize)]
struct Figures {
    sections: Vec<table::Section>,
    functions: Vec<FunctionTopic>,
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
    let (title, figures) =
        (shortest_ends(&[&run.name]).concat(), Figures { sections, functions: functions::of_run(run) });
    Page { title, scopes, verdict: None, figures, caveats: caveats(run), plain }.render()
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

fn caveats(run: &Run) -> Vec<Caveat> {
    // Neither a failure's cause nor the warning's file is shown: they can hold paths of the machine that made the run.
    let mut caveats: Vec<String> =
        run.facts.omissions().iter().map(|omission| format!("Incomplete run: {omission}.")).collect();
    caveats.extend(
        run.misfit_warning().map(|_| "Opcode names may be wrong, as the counters do not fit their tables.".to_owned()),
    );
    let general = caveats.into_iter().map(|text| Caveat { text, benchmarks: Vec::new() });
    let of_tier2 = opportunities::caveats(run).into_iter().map(|text| {
        let benchmarks = run.benchmarks.iter().filter(|benchmark| benchmark.runs_tier2());
        Caveat { text, benchmarks: benchmarks.map(|benchmark| benchmark.name.clone()).collect() }
    });
    general.chain(of_tier2).collect()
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
