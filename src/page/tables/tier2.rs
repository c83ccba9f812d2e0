//! The tier 2 optimizer and the JIT.

use super::instructions;
use super::runtime::counter_list;
use crate::document::Cell;
use crate::key;
use crate::page::subject::{Entry, Subject};
use crate::page::table::{Figure, Row, Table, Worse, mostly_in};
use crate::report::tier2::{self, Counter, HISTOGRAMS, JIT, MEMORY_HISTOGRAM, OPTIMIZER, TRACING};
use crate::version::always_written::{TRACES_EXECUTED, UOPS_EXECUTED};

/// For each of [`HISTOGRAMS`].
const HISTOGRAM_IDS: [&str; 3] = ["trace-length", "optimized-trace-length", "trace-run-length"];

pub fn tables(subject: &Subject) -> Vec<Table> {
    let mut tables = vec![
        Table {
            about: "Tier 2 turns hot paths of bytecode into traces of micro-operations (uops), and optimizes them."
                .into(),
            rows: counter_rows(subject, TRACING),
            ..counter_list("tracing", "Making traces", Some("Its share of attempts; for invalidations, of traces."))
        },
        running(subject),
        Table {
            rows: counter_rows(subject, OPTIMIZER),
            ..counter_list("optimizer", "Optimizing traces", Some("Its share of the optimizer's attempts."))
        },
        Table {
            about: "In bytes. All zero unless traces are compiled to machine code.".into(),
            rows: counter_rows(subject, JIT),
            ..counter_list("jit-memory", "JIT memory", Some("Its share of all the memory that the JIT obtained."))
        },
        histogram(subject, "trace-memory", MEMORY_HISTOGRAM, "Compiled traces by the bytes that each one takes."),
    ];
    for (id, (name, total, about)) in HISTOGRAM_IDS.into_iter().zip(HISTOGRAMS) {
        let whole = subject.whole(|run| run.counters().count(total));
        tables.push(Table { whole, ..histogram(subject, id, name, about) });
    }
    tables.extend([
        instructions::uops(subject),
        instructions::uop_pairs(subject),
        Table {
            about: "Instructions that ended a trace because they have no translation into uops.".into(),
            home: Some("instructions"),
            ..stops(subject, "unsupported", "Unsupported opcodes", key::Table::Unsupported)
        },
        Table {
            about: "The uops at which the optimizing pass gave up.".into(),
            home: Some("uops"),
            ..stops(subject, "optimizer-errors", "Optimizer errors", key::Table::ErrorIn)
        },
    ]);
    tables
}

pub fn has_a_table(key: &str) -> bool {
    match tier2::bucket(key) {
        Some((name, _)) => name == MEMORY_HISTOGRAM || HISTOGRAMS.iter().any(|(known, ..)| *known == name),
        None => [TRACING, OPTIMIZER, JIT].into_iter().flatten().any(|(known, ..)| *known == key),
    }
}

fn counter_rows(subject: &Subject, counters: &[Counter]) -> Vec<Row> {
    subject.rows(|run| {
        let shown = counters.iter().filter(|(key, ..)| ![TRACES_EXECUTED, UOPS_EXECUTED].contains(key));
        let entries = shown.filter_map(|&(key, _, total, about)| {
            let total = total.map_or(0, |total| run.counters().count(total));
            Some(Entry::new(key, [run.counters().get(key)?, total]).about(about))
        });
        entries.collect()
    })
}

/// These two stand apart, because uops for each trace are no percentage.
fn running(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let Some(traces) = run.counters().get(TRACES_EXECUTED) else { return Vec::new() };
        vec![
            Entry::new(TRACES_EXECUTED, [traces, 0]).about("Times that execution entered a trace."),
            Entry::new(UOPS_EXECUTED, [run.counters().count(UOPS_EXECUTED), traces]).about("Uops run inside traces."),
        ]
    });
    let mut table = Table { rows, ..counter_list("running", "Running traces", None) };
    let per_trace = Figure::Quotient { of: 0, over: 1 }.column("Per trace", "How many ran for each trace entered.");
    table.columns.insert(1, per_trace);
    table
}

fn histogram(subject: &Subject, id: &'static str, name: &'static str, about: &'static str) -> Table {
    // Every benchmark's buckets start at the lowest, which keeps the rows in order.
    let rows = subject.rows(|run| {
        let buckets = tier2::histogram(run, name, false).into_iter();
        buckets.map(|(bound, count)| Entry::new(Cell::AtMost(bound).to_string(), [count])).collect()
    });
    Table {
        id,
        title: name,
        about: about.into(),
        rows_are: "Size",
        columns: vec![
            Figure::Count { of: 0 }.column("Count", "How many were larger than the row before, and at most this size."),
            Figure::Share { of: 0 }.column("Share", "Its share of all sizes."),
        ],
        rows: rows.into_iter().skip_while(Row::is_zero).collect(),
        is_fixed_list: true,
        ..Table::default()
    }
}

/// Where making or optimizing a trace stopped.
fn stops(subject: &Subject, id: &'static str, title: &'static str, table: key::Table) -> Table {
    let rows = subject.counted_rows(|run| {
        let entries = run.instructions(table).iter().filter_map(|one| {
            let (_, count) = one.other().find(|(field, _)| *field == "count")?;
            Some(Entry::new(&*one.name().text, [count]))
        });
        entries.collect()
    });
    let columns = vec![
        Figure::Count { of: 0 }.column("Count", "How many traces stopped at it.").worse(Worse::Higher),
        mostly_in("Count mostly in"),
    ];
    Table { id, title, rows_are: "Stopped at", columns, rows, ..Table::default() }
}
