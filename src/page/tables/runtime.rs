//! Calls, objects, garbage collection, rare events, and the counters that no other table has.
//!
//! Rows are named by their keys, so that a name can be given to `pystats query`.

use super::tier2;
use crate::counters::Counter;
use crate::key::{self, Field, Key, Kind};
use crate::page::subject::{Entry, Subject};
use crate::page::table::{Figure, Table, Worse, mostly_in};
use crate::report::runtime::{
    ABOUT_CALLS, ABOUT_GC, ABOUT_OBJECTS, ABOUT_RARE_EVENTS, about_rare_event, is_call, is_call_total, is_frame,
    object_counter, object_total, rare_event,
};
use crate::run::Run;

/// A list of plain counters. With `about_ratio`, each entry's second count is what it is a share of.
pub fn counter_list(id: &'static str, title: &'static str, about_ratio: Option<&'static str>) -> Table {
    let mut columns = vec![Figure::Count { of: 0 }.column("Count", "The sum over all processes.").worse(Worse::ByRow)];
    columns.extend(about_ratio.map(|about| Figure::Rate { of: 0, over: 1 }.column("Ratio", about)));
    columns.push(mostly_in("Count mostly in"));
    Table { id, title, rows_are: "Counter", columns, is_fixed_list: true, ..Table::default() }
}

fn plain_counters(run: &Run) -> impl Iterator<Item = (&str, u128)> {
    run.counters().parsed().filter(|counter| counter.key == Key::Plain).map(|counter| (counter.text, counter.sum))
}

pub fn calls(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let total = plain_counters(run).filter(|(key, _)| is_call_total(key)).map(|(_, count)| count).sum();
        let entries = plain_counters(run).filter(|(key, _)| is_call(key) || is_frame(key)).map(|(key, count)| {
            let name = match key::call_kind(key) {
                Some((stem, kind)) => format!("{stem} ({})", run.tables().call_kind_label(kind)),
                None => key.to_owned(),
            };
            Entry::new(name, [count, total])
        });
        entries.collect()
    });
    let about_ratio = "Its share of all calls to Python functions.";
    Table { about: ABOUT_CALLS.into(), rows, ..counter_list("calls", "Call stats", Some(about_ratio)) }
}

pub fn objects(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let mut entries = Vec::new();
        let mut named = ahash::HashSet::default();
        for (key, count) in plain_counters(run).filter(|(key, _)| object_counter(key).is_some()) {
            let name = subject.common_name(key);
            // Counters that are joined under one name are shares of one total, which must count once.
            let total = if named.insert(name) { object_total(run, key).unwrap_or(0) } else { 0 };
            let entry = Entry::new(name, [count, total]);
            entries.push(if name == key {
                entry
            } else {
                entry.about("Joins what the two versions name differently.")
            });
        }
        entries
    });
    let about_ratio = "Its share of all allocations, increfs, decrefs, or objects without a dictionary.";
    Table { about: ABOUT_OBJECTS.into(), rows, ..counter_list("objects", "Object stats", Some(about_ratio)) }
}

pub fn garbage_collection(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let counters = plain_counters(run).filter(|(key, _)| key::gc_counter(key).is_some());
        counters.map(|(key, count)| Entry::new(key, [count])).collect()
    });
    let about = format!("The number in brackets is the generation. {ABOUT_GC}");
    Table { about: about.into(), rows, ..counter_list("gc", "GC stats", None) }
}

pub fn rare_events(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let entry = |(key, count)| Some(Entry::new(key, [count]).about(about_rare_event(rare_event(key)?)));
        plain_counters(run).filter_map(entry).collect()
    });
    let mut table = counter_list("rare-events", "Events that should be rare", None);
    table.columns[0].worse = Some(Worse::Higher);
    Table { about: ABOUT_RARE_EVENTS.into(), rows, ..table }
}

pub fn other_counters(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let entries =
            run.counters().parsed().filter(|counter| !has_a_table(counter)).map(|counter| match counter.key {
                Key::Instruction { table: key::Table::Opcode, name, field: Field::Other(field) } => {
                    Entry::new(format!("opcode[{}].{field}", run.name_of(name).text), [counter.sum])
                }
                _ => Entry::new(counter.text, [counter.sum]),
            });
        entries.collect()
    });
    let about = "Such as those that a development branch adds.";
    Table { about: about.into(), rows, ..counter_list("other", "Counters that no other table has", None) }
}

fn has_a_table(counter: &Counter) -> bool {
    use key::Table::{ErrorIn, Opcode, Unsupported, UopPairs, Uops};
    let key = counter.text;
    match counter.key {
        Key::Instruction { table, field, .. } => matches!(
            (table, field),
            (Opcode, Field::Kind(_) | Field::Pair(_) | Field::FailureKind(_))
                | (Uops, Field::Kind(Kind::Executions | Kind::Miss))
                | (UopPairs, Field::Pair(_))
                | (Unsupported | ErrorIn, Field::Other("count"))
        ),
        Key::Plain => {
            let is_named = object_counter(key).or(rare_event(key)).is_some();
            is_named || is_call(key) || is_frame(key) || key::gc_counter(key).is_some() || tier2::has_a_table(key)
        }
        Key::Garbled => false,
    }
}
