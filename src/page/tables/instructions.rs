//! What ran, and after what.

use ahash::HashSet;

use crate::analysis::pairs::{self, Pair};
use crate::key::{self, Kind};
use crate::page::subject::{Entry, Subject};
use crate::page::table::{Column, Figure, Row, Table, Worse, mostly_in};
use crate::run::Run;

fn execution_columns(about_share: &'static str) -> Vec<Column> {
    vec![
        Figure::Count { of: 0 }.column("Executions", "How often it ran."),
        Figure::Share { of: 0 }.column("Share", about_share),
        Figure::Cumulative { of: 0 }.column("Cumulative", "The share of this row and all busier ones together."),
    ]
}

/// `misses` and `could_miss` are positions among a row's counts.
fn miss_columns(misses: usize, could_miss: usize, about: &'static str) -> [Column; 3] {
    let ratio = Figure::Rate { of: misses, over: could_miss };
    [
        Figure::Count { of: misses }.column("Misses", about).worse(Worse::Higher),
        ratio.column("Miss ratio", "The share of its executions that missed.").worse(Worse::Higher),
        mostly_in("Executions mostly in"),
    ]
}

pub fn opcodes(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let families = run.family_of_members();
        let entries = run.opcodes().iter().map(|opcode| {
            let name = &*opcode.name().text;
            let (executions, misses) = (opcode.count(Kind::Executions), opcode.own_misses());
            let is_specialized = run.tables().is_specialized(name);
            let hits = if is_specialized { executions.saturating_sub(misses) } else { 0 };
            let could_miss = if is_specialized || misses > 0 { executions } else { 0 };
            let family = subject.common_name(families.get(name).copied().unwrap_or(name));
            Entry::new(name, [executions, hits, misses, could_miss]).in_family(family)
        });
        entries.collect()
    });
    let mut columns = execution_columns("Its share of all instructions; in a family's view, of that family's.");
    columns.push(
        Figure::Count { of: 1 }
            .column("Hits", "Executions of a specialized form whose guards all held.")
            .worse(Worse::Lower),
    );
    columns.extend(miss_columns(2, 3, "Executions in which a guard failed, so that the generic code ran."));
    Table {
        id: "instructions",
        title: "Execution counts",
        about:
            "How often the tier 1 interpreter dispatched each instruction, under the name that its version has for it."
                .into(),
        rows_are: "Instruction",
        columns,
        rows,
        whole: subject.whole(|run| run.opcodes().total()),
        ..Table::default()
    }
}

pub fn uops(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let entries = run.uops().iter().map(|uop| {
            Entry::new(subject.common_uop(&uop.name().text), [uop.count(Kind::Executions), uop.own_misses()])
        });
        entries.collect()
    });
    let mut columns = execution_columns("Its share of all uops.");
    columns.extend(miss_columns(1, 0, "Executions in which its guard failed, which leaves the trace."));
    Table {
        id: "uops",
        title: "Uop execution counts",
        about: "How often each uop ran. Register variants are one uop, and so are a uop's names in two versions."
            .into(),
        rows_are: "Uop",
        columns,
        rows,
        ..Table::default()
    }
}

pub fn opcode_pairs(subject: &Subject) -> Table {
    Table {
        id: "pairs",
        title: "Pair counts",
        about: "The instructions that ran back to back. `CACHE` or `<0>` as the first stands for a call from C.".into(),
        rows_are: "Pair",
        columns: pair_columns("Its share of all instructions; beside one instruction, of all its neighbours."),
        rows: pair_rows(subject, key::Table::Opcode, pairs::instructions),
        whole: subject.whole(|run| run.opcodes().total()),
        ..Table::default()
    }
}

pub fn uop_pairs(subject: &Subject) -> Table {
    Table {
        id: "uop-pairs",
        title: "Uop pair counts",
        about: "The uops that ran back to back.".into(),
        rows_are: "Uop pair",
        columns: pair_columns("Its share of all uops; beside one uop, of all its neighbours."),
        rows: pair_rows(subject, key::Table::UopPairs, pairs::uops),
        whole: subject.whole(|run| run.uops().total()),
        ..Table::default()
    }
}

fn pair_columns(about_share: &'static str) -> Vec<Column> {
    execution_columns(about_share).into_iter().chain([mostly_in("Executions mostly in")]).collect()
}

/// For one run, a second count is 1 where the pair is not among the `fusable`. No column shows it, but the script filters by it.
fn pair_rows(subject: &Subject, table: key::Table, fusable: fn(&Run, usize) -> Vec<Pair>) -> Vec<Row> {
    subject.counted_rows(|run| {
        let pairs = run.instructions(table).pairs().map(|(first, second, count)| {
            let [first, second] = [first, second].map(|name| match table {
                key::Table::UopPairs => subject.common_uop(&name.text),
                _ => (&*name.text).into(),
            });
            (format!("{first} {second}"), count)
        });
        if subject.comparison.is_some() {
            return pairs.map(|(name, count)| Entry::new(name, [count])).collect();
        }
        let fusable: HashSet<String> =
            fusable(run, usize::MAX).iter().map(|pair| format!("{} {}", pair.first, pair.second)).collect();
        pairs.map(|(name, count)| Entry::new(&name, [count, u128::from(!fusable.contains(&name))])).collect()
    })
}
