//! Every table of counts that a page has. Each is defined once, by the entries of one run, and serves a comparison too.
//!
//! The script finds some of them by their `id`, to draw the overview and a family's view.

mod instructions;
mod runtime;
mod specialization;
mod tier2;

use super::subject::{Entry, Subject};
use super::table::{Figure, Section, Table, Worse, mostly_in};
use crate::metrics::{HEADLINE, Metric};
use crate::run::Run;

/// Without the tables and sections that have no rows.
pub fn sections(subject: &Subject) -> Vec<Section> {
    let section = |id, title, mut tables: Vec<Table>| {
        tables.retain(|table| !table.rows.is_empty());
        for table in tables.iter_mut().filter(|table| table.columns[0].worse == Some(Worse::ByRow)) {
            table.rows.iter_mut().for_each(|row| row.worse = Worse::of_metric(&row.name));
        }
        Section { id, title, tables }
    };
    let is_one_run = subject.comparison.is_none();
    let mut sections = vec![
        section("overview", "Overview", headline(subject)),
        section("opportunities", "Opportunities", if is_one_run { specialization::advice(subject) } else { vec![] }),
        section("families", "Specialization", specialization::tables(subject)),
        section("instructions", "Instructions", vec![instructions::opcodes(subject)]),
        section("pairs", "Pairs", vec![instructions::opcode_pairs(subject)]),
        section("calls", "Calls", vec![runtime::calls(subject)]),
        section("objects", "Objects", vec![runtime::objects(subject)]),
        section("gc", "Garbage collection", vec![runtime::garbage_collection(subject)]),
        section("tier2", "Tier 2", tier2::tables(subject)),
        section("rare-events", "Rare events", vec![runtime::rare_events(subject)]),
        section("other", "Other counters", vec![runtime::other_counters(subject)]),
    ];
    sections.retain(|section| !section.tables.is_empty());
    sections
}

fn headline(subject: &Subject) -> Vec<Table> {
    let entries = |run: &Run, is_rate: bool| {
        let metrics = HEADLINE.iter().filter(|metric| metric.is_rate() == is_rate && subject.counts(metric));
        // A share's whole comes first, since a row is new or has vanished when its first count has.
        let counts = |metric: &Metric| metric.counts(run).into_iter().rev().collect::<Vec<_>>();
        metrics.map(|metric| Entry::new(metric.to_string(), counts(metric)).about(metric.meaning())).collect()
    };
    let totals = Table {
        id: "totals",
        title: "Headline counts",
        rows_are: "Metric",
        columns: vec![
            Figure::Count { of: 0 }.column("Count", "The sum over all processes.").worse(Worse::ByRow),
            mostly_in("Count mostly in"),
        ],
        rows: subject.rows(|run| entries(run, false)),
        is_fixed_list: true,
        ..Table::default()
    };
    let shares = Table {
        id: "shares",
        title: "Headline shares",
        rows_are: "Metric",
        columns: vec![
            Figure::Rate { of: 1, over: 0 }
                .column("Share", "The part as a percentage of the whole.")
                .worse(Worse::ByRow),
            Figure::Count { of: 1 }.column("Part", "How many of them the metric counts."),
            Figure::Count { of: 0 }.column("Whole", "How many instructions, allocations or calls there were."),
        ],
        rows: subject.rows(|run| entries(run, true)),
        is_fixed_list: true,
        ..Table::default()
    };
    vec![totals, shares]
}
