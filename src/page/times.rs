//! What the time did in a comparison.

use serde::Serialize;

use super::plain::{self, Piece};
use crate::analysis::times::TimeChanges;

#[derive(Serialize)]
pub struct Times<'a> {
    /// The sentence that `changes` prints above its table.
    summary: String,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    benchmark: &'a str,
    /// Only if there are several.
    machine: Option<&'a str>,
    time: f64,
    instructions: Option<f64>,
}

impl<'a> Times<'a> {
    /// `None` unless both sides were timed.
    pub fn of(changes: &'a TimeChanges) -> Option<Self> {
        let summary = plain::parts(vec![changes.section(0)?]).into_iter().find_map(|part| match part {
            Piece::Line(text) => Some(text),
            _ => None,
        })?;
        let has_machines = changes.times.iter().any(|one| one.machine != changes.times[0].machine);
        let rows = changes.times.iter().map(|one| Row {
            benchmark: &one.benchmark,
            machine: has_machines.then_some(&one.machine),
            time: one.time_change,
            instructions: one.instructions_change,
        });
        Some(Self { summary, rows: rows.collect() })
    }
}
