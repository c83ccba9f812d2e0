//! How well each family specializes, and what to specialize next.

use std::collections::BTreeSet;

use crate::analysis::opportunities::{self, METHOD};
use crate::compare::Comparison;
use crate::key::Kind;
use crate::page::subject::{Entry, Subject};
use crate::page::table::{Figure, Table, Worse, mostly_in};
use crate::run::{Family, Run};

const HITS: &str = "Executions of a specialized form whose guards all held.";
const MISSES: &str = "Executions of a specialized form in which a guard failed, so that the generic code ran.";
const OF_INSTRUCTIONS: &str = "Its share of all instructions that ran.";

pub fn tables(subject: &Subject) -> Vec<Table> {
    vec![families(subject), effectiveness(subject), failure_kinds(subject), attempts(subject)]
}

pub fn advice(subject: &Subject) -> Vec<Table> {
    vec![unspecialized(subject), misses(subject)]
}

fn family_entries(subject: &Subject, run: &Run) -> Vec<Entry> {
    let entry = |name: &str, family: Family| {
        let counts = [family.executions(), family.hits, family.misses, family.generic, family.misses + family.generic];
        let has_forms = run.family_names().any(|known| subject.common_name(known) == name);
        let entry = Entry::new(name, counts);
        if has_forms || subject.comparison.is_some() { entry } else { entry.about("Has no specialized form.") }
    };
    match subject.comparison {
        Some(comparison) => comparison.families(run).iter().map(|(name, family)| entry(name, *family)).collect(),
        None => run.specializable_names().into_iter().map(|name| entry(name, run.family(name))).collect(),
    }
}

/// Names the families that ran, and have no hit rates to compare.
fn one_sided_families(comparison: &Comparison) -> Option<String> {
    let compared = comparison.families(comparison.base);
    let alone = [comparison.base, comparison.head].map(|run| {
        let names = run.family_names().filter(|name| run.family(name).executions() > 0);
        let names = names.map(|name| comparison.renames().common_name(name));
        Vec::from_iter(names.filter(|name| !compared.contains_key(name)).collect::<BTreeSet<_>>())
    });
    let sides = ["base", "head"].into_iter().zip(alone).filter(|(_, names)| !names.is_empty());
    let sides: Vec<String> = sides.map(|(side, names)| format!("{} in {side}", names.join(", "))).collect();
    (!sides.is_empty()).then(|| format!("Left out, as only one version specializes them: {}.", sides.join("; ")))
}

fn families(subject: &Subject) -> Table {
    Table {
        id: "families",
        title: "Families",
        about: "A family is a generic instruction together with its specialized forms.".into(),
        left_out: subject.comparison.and_then(one_sided_families),
        rows_are: "Family",
        columns: vec![
            Figure::Rate { of: 1, over: 0 }
                .column("Hit rate", "The share of the family's executions that were hits.")
                .worse(Worse::Lower),
            Figure::Count { of: 0 }.column("Executions", "Hits, misses and generic executions together."),
            Figure::Count { of: 1 }.column("Hits", HITS).worse(Worse::Lower),
            Figure::Count { of: 2 }.column("Misses", MISSES).worse(Worse::Higher),
            Figure::Count { of: 3 }
                .column("Generic", "Executions of the form that is not specialized.")
                .worse(Worse::Higher),
            Figure::Mostly { of: 4 }.column(
                "Misses and generic mostly in",
                "The benchmarks that hold the hit rate down, each with its share of the executions that were no hits.",
            ),
        ],
        rows: subject.counted_rows(|run| family_entries(subject, run)),
        ..Table::default()
    }
}

fn effectiveness(subject: &Subject) -> Table {
    let rows = subject.rows(|run| {
        let mix = run.mix();
        vec![
            Entry::new("Basic", [mix.basic]).about("Instructions with only one form, such as `POP_TOP`."),
            Entry::new("Not specialized", [mix.not_specialized])
                .about("The generic form of a specializable instruction."),
            Entry::new("Specialized hits", [mix.hits.max(0) as u128]).about(HITS),
            Entry::new("Specialized misses", [mix.misses]).about(MISSES),
        ]
    });
    Table {
        id: "effectiveness",
        title: "Specialization effectiveness",
        about: "Every tier 1 execution falls in exactly one of these rows.".into(),
        rows_are: "Instructions",
        columns: vec![
            Figure::Count { of: 0 }.column("Executions", "How many ran."),
            Figure::Share { of: 0 }.column("Share", OF_INSTRUCTIONS),
        ],
        rows,
        whole: subject.whole(|run| run.opcodes().total()),
        is_fixed_list: true,
        ..Table::default()
    }
}

fn failure_kinds(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let mut entries = Vec::new();
        for head in run.opcodes().iter() {
            let family = &*head.name().text;
            for (kind, failures) in head.failure_kinds() {
                let label = run.failure_kind_label(family, kind);
                let name = match subject.comparison {
                    Some(comparison) => comparison.renames().failure_kind(family, &label),
                    None => format!("{family}: {label}"),
                };
                entries.push(Entry::new(name, [failures]).in_family(subject.common_name(family)));
            }
        }
        entries
    });
    Table {
        id: "failure-kinds",
        title: "Failed attempts, by failure kind",
        about: "Why attempts to specialize failed. Attempts back off, so each one stands for many executions.".into(),
        home: Some("opportunities"),
        rows_are: "Failure kind",
        columns: vec![
            Figure::Count { of: 0 }
                .column("Failures", "Attempts to specialize that failed for this reason.")
                .worse(Worse::Higher),
            Figure::Share { of: 0 }.column("Share", "Its share of all failures; in a family's view, of that family's."),
            mostly_in("Failures mostly in"),
        ],
        rows,
        ..Table::default()
    }
}

fn attempts(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let families = run.family_of_members();
        // A member's deopts are repeated under its family's name.
        let heads = run.opcodes().iter().filter(|opcode| !families.contains_key(&*opcode.name().text));
        let entries = heads.map(|head| {
            let [deferred, successes, failures, deopts] =
                [Kind::Deferred, Kind::Success, Kind::Failure, Kind::Deopt].map(|kind| head.count(kind));
            let family = subject.common_name(&head.name().text);
            Entry::new(family, [deferred, successes, failures, successes + failures, deopts]).in_family(family)
        });
        entries.collect()
    });
    let deferred = "Executions that waited for the next attempt to specialize. In some families misses count too.";
    Table {
        id: "attempts",
        title: "Attempts and deferred executions",
        about: "The interpreter's own counters of its attempts to specialize.".into(),
        home: Some("families"),
        rows_are: "Family",
        columns: vec![
            Figure::Count { of: 0 }.column("Deferred", deferred).worse(Worse::Higher),
            Figure::Share { of: 0 }.column("Share", "Its share of all deferred executions."),
            Figure::Count { of: 1 }.column("Successes", "Attempts that put a specialized form in place."),
            Figure::Count { of: 2 }.column("Failures", "Attempts that found no form to fit.").worse(Worse::Higher),
            Figure::Rate { of: 2, over: 3 }
                .column("Failure ratio", "The share of attempts that failed.")
                .worse(Worse::Higher),
            Figure::Count { of: 4 }
                .column("Deopts", "Times that repeated misses made it give up a specialized form.")
                .worse(Worse::Higher),
        ],
        rows,
        ..Table::default()
    }
}

fn unspecialized(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let entries = opportunities::unspecialized(run).into_iter().map(|row| {
            let counts = [row.executions, row.at_least, row.at_most, u128::from(!row.order_is_certain)];
            Entry::new(format!("{}: {}", row.family, row.kind), counts).in_family(&row.family)
        });
        entries.collect()
    });
    Table {
        id: "opportunities",
        title: "Not specialized, by failure kind",
        about: METHOD.into(),
        rows_are: "Failure kind",
        columns: vec![
            Figure::Count { of: 0 }.column("Executions", "An estimate of the generic executions that have this cause."),
            Figure::Share { of: 0 }.column("Of instructions", OF_INSTRUCTIONS),
            Figure::Count { of: 1 }.column("At least", "The fewest executions that the counters allow."),
            Figure::Count { of: 2 }.column("At most", "The most executions that the counters allow."),
            Figure::Doubt { of: 3 }.column("Order", "Its rank is uncertain if its bounds overlap another row's."),
            mostly_in("Executions mostly in"),
        ],
        rows,
        whole: subject.whole(|run| run.opcodes().total()),
        ..Table::default()
    }
}

fn misses(subject: &Subject) -> Table {
    let rows = subject.counted_rows(|run| {
        let entries = opportunities::misses(run).into_iter().map(|row| {
            let executions = run.opcodes().count(&row.instruction, Kind::Executions);
            Entry::new(row.instruction, [row.misses, executions]).in_family(&row.family)
        });
        entries.collect()
    });
    Table {
        id: "misses",
        title: "Specialized, but missing",
        about: "Specialized instructions whose guards fail.".into(),
        home: Some("instructions"),
        rows_are: "Instruction",
        columns: vec![
            Figure::Count { of: 0 }.column("Misses", MISSES),
            Figure::Rate { of: 0, over: 1 }.column("Miss ratio", "The share of its executions that missed."),
            Figure::Share { of: 0 }.column("Of instructions", OF_INSTRUCTIONS),
            mostly_in("Misses mostly in"),
        ],
        rows,
        whole: subject.whole(|run| run.opcodes().total()),
        ..Table::default()
    }
}
