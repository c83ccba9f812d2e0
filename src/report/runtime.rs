//! The sections on calls, objects, garbage collection, rare events and the run itself.

use std::collections::BTreeSet;

use super::{Join, Report};
use crate::document::{Block, Cell, Column, Row, left, right, section};
use crate::key;
use crate::number::to_one_decimal;
use crate::run::Run;
use crate::version::Version;

/// For the object counters whose key has the first word: the keys that add up to their denominator.
const OBJECT_TOTALS: [(&str, &[&str]); 4] = [
    ("materialize", &["new values", "inline values"]),
    ("allocations", &["allocations", "allocations from freelist"]),
    (
        "increfs",
        &[
            "increfs",
            "interpreter increfs",
            "mortal increfs",
            "interpreter mortal increfs",
            "immortal increfs",
            "interpreter immortal increfs",
        ],
    ),
    (
        "decrefs",
        &[
            "decrefs",
            "interpreter decrefs",
            "mortal decrefs",
            "interpreter mortal decrefs",
            "immortal decrefs",
            "interpreter immortal decrefs",
        ],
    ),
];

/// Each `(first version to show it, column, counter)`.
const GC_COLUMNS: [(Version, &str, &str); 5] = [
    (Version::V3_13, "Collections", "collections"),
    (Version::V3_13, "Objects collected", "objects collected"),
    (Version::V3_13, "Object visits", "object visits"),
    (Version::V3_14, "Reachable from roots", "objects reachable from roots"),
    (Version::V3_14, "Not reachable from roots", "objects not reachable from roots"),
];

const RARE_EVENTS: [(&str, &str); 7] = [
    ("set_class", "An assignment to an object's `__class__`."),
    ("set_bases", "An assignment to a class's `__bases__`."),
    ("set_eval_frame_func", "A debugger or JIT replaced the frame evaluator (PEP 523)."),
    ("builtin_dict", "A change to the dictionary of builtins."),
    ("func_modification", "A change to a function's code, defaults or the like after it was made."),
    ("watched_dict_modification", "A change to any dictionary that has a watcher."),
    ("watched_globals_modification", "A change to module globals that the optimizer was relying on."),
];

fn is_call_total(key: &str) -> bool {
    key.contains("Calls to")
}

fn is_call(key: &str) -> bool {
    is_call_total(key) || key.starts_with("Calls ")
}

fn is_frame(key: &str) -> bool {
    key.starts_with("Frame") && !is_call(key)
}

fn object_counter(key: &str) -> Option<&str> {
    key.strip_prefix("Object ").map(str::trim)
}

fn rare_event(key: &str) -> Option<&str> {
    key.strip_prefix("Rare event (")?.strip_suffix(')')
}

pub(super) fn share_columns() -> [Column; 3] {
    [left(""), right("Count"), right("Ratio")]
}

impl Report<'_> {
    pub(super) fn runtime_sections_show(&self, key: &str) -> bool {
        let is_gc_column =
            || key::gc_counter(key).is_some_and(|(_, counter)| self.gc_columns().any(|(_, shown)| shown == counter));
        is_call(key)
            || is_frame(key)
            || object_counter(key).is_some()
            || self.version >= Version::V3_13 && (rare_event(key).is_some() || is_gc_column())
    }

    pub(super) fn calls(&self) -> Block {
        let explanation = "Ratios are of all calls to Python functions. An inlined call stays inside the running \
            interpreter loop; any other enters `PyEval_EvalDefault` afresh from C. The `via` rows say where those \
            came from, and one call can count in several of them.";
        let mut table = self.table(&share_columns(), Join::ByChange, |run| self.call_rows(run));
        if let Block::Table(table) = &mut table
            && self.is_classic()
            && self.head.is_some()
        {
            let head_ratio = |row: &Row| row.last().and_then(Cell::value).map_or(-1.0, to_one_decimal);
            table.rows.sort_by(|one, other| head_ratio(other).total_cmp(&head_ratio(one)));
        }
        section("Call stats", "Inlined calls and frame stats", self.explained(explanation, [table]))
    }

    fn call_rows(&self, run: &Run) -> Vec<Row> {
        let mut counters: Vec<(&str, u128)> =
            run.counters().iter().filter(|(key, _)| is_call(key) || is_frame(key)).collect();
        counters.sort_by_key(|&(key, _)| (is_frame(key), self.by_layout("", key)));
        let total = counters.iter().filter(|(key, _)| is_call_total(key)).map(|(_, count)| count).sum();
        let rows = counters.into_iter().map(|(key, count)| {
            let label = match key::call_kind(key).filter(|_| !is_call_total(key)) {
                Some((stem, kind)) => Cell::text(format!("{stem} ({})", run.tables().call_kind_label(kind))),
                None => Cell::text(key),
            };
            self.share_row(label, count, total)
        });
        rows.collect()
    }

    pub(super) fn objects(&self) -> Block {
        let explanation = "`Allocations` counts only the objects that did not come from a freelist; ratios are of both \
            kinds together. Reference counting ratios are of all increfs or all decrefs, and materializations are of \
            the objects that kept their attribute values without a dictionary. The method cache is the cache of type \
            attribute lookups, with dunder names counted apart.";
        let caption = self
            .by_layout("allocations, frees and dict materializatons", "Allocations, frees and dict materializatons");
        let table = self.table(&share_columns(), Join::ByChange, |run| {
            let totals = OBJECT_TOTALS.map(|(word, parts)| {
                (word, parts.iter().map(|part| run.counters().count(&format!("Object {part}"))).sum())
            });
            let with_ratio = &totals[..if self.is_3_11() { 1 } else { totals.len() }];
            let rows = run.counters().iter().filter_map(|(key, count)| {
                let mut letters = object_counter(key)?.chars();
                let label: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
                let ratio = with_ratio
                    .iter()
                    .find(|(word, _)| key.contains(word))
                    .map_or(Cell::Blank, |&(_, total)| self.ratio(count, total));
                Some(vec![Cell::text(label), self.count(count), ratio])
            });
            rows.collect()
        });
        section("Object stats", caption, self.explained(explanation, [table]))
    }

    fn gc_columns(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        GC_COLUMNS.into_iter().filter(|(since, ..)| *since <= self.version).map(|(_, title, counter)| (title, counter))
    }

    pub(super) fn garbage_collection(&self) -> Block {
        let explanation = "Visits are the collector's work and collected objects its yield, so many visits for each \
            object collected mean wasted effort.";
        let columns: Vec<Column> =
            [right("Generation")].into_iter().chain(self.gc_columns().map(|(title, _)| right(title))).collect();
        let table = self.table(&columns, Join::SideBySide, |run| {
            let generations: BTreeSet<u32> =
                run.counters().keys().filter_map(|key| Some(key::gc_counter(key)?.0)).collect();
            let rows = generations.into_iter().map(|generation| {
                let counts =
                    self.gc_columns().map(|(_, counter)| run.counters().get(&format!("GC[{generation}] {counter}")));
                [Some(generation.into())]
                    .into_iter()
                    .chain(counts)
                    .map(|count| count.map_or(Cell::Blank, Cell::count))
                    .collect()
            });
            rows.collect()
        });
        section("GC stats", "GC collections and effectiveness", self.explained(explanation, [table]))
    }

    pub(super) fn rare_events(&self) -> Block {
        let table = self.table(&[left("Event"), right("Count")], Join::ByChange, |run| {
            let rows = run.counters().iter().filter_map(|(key, count)| {
                let event = rare_event(key)?;
                let explanation = RARE_EVENTS
                    .iter()
                    .find(|(known, _)| *known == event)
                    .map_or("An event that this build adds.", |(_, text)| text);
                Some(vec![self.label(&event.replace('_', " "), explanation), self.count(count)])
            });
            rows.collect()
        });
        let explanation = "Things that the optimizers assume hardly ever happen. Each one throws optimized code away.";
        section("Rare events", "Counts of rare/unlikely events", self.explained(explanation, [table]))
    }

    pub(super) fn meta(&self) -> Block {
        let files =
            |run: &Run| vec![vec![Cell::text("Number of data files"), run.files().map_or(Cell::Blank, Cell::count)]];
        section("Meta stats", "Meta statistics", vec![self.table(&[left(""), right("Count")], Join::ByChange, files)])
    }
}
