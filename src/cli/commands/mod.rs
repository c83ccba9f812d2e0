//! Each command: its arguments, and the way from its inputs to its output.

pub mod ab;
pub mod bisect;
pub mod changes;
pub mod collect;
pub mod explain;
pub mod functions;
pub mod merge;
pub mod opportunities;
pub mod query;
pub mod report;
pub mod series;
pub mod suite;

use std::sync::OnceLock;

use super::args::Format;
use crate::document::Document;
use crate::render::markdown::{self, Dialect};
use crate::render::terminal;

/// A process has one output, and so one width.
static TABLE_WIDTH: OnceLock<usize> = OnceLock::new();

/// Fits all tables to where the result goes.
pub fn choose_table_width(is_for_stdout: bool) {
    TABLE_WIDTH.get_or_init(|| terminal::width(is_for_stdout));
}

fn table_width() -> usize {
    *TABLE_WIDTH.get_or_init(|| terminal::width(false))
}

/// A document as a terminal table, or else as markdown.
fn rendered(document: &Document, format: Format) -> String {
    match format {
        Format::Table => terminal::render(document, table_width()),
        _ => markdown::render(document, Dialect::Plain),
    }
}
