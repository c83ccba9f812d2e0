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

use super::args::Format;
use crate::document::Document;
use crate::render::markdown::{self, Dialect};
use crate::render::terminal;

/// A document as a terminal table, or else as markdown.
fn rendered(document: &Document, format: Format) -> String {
    match format {
        Format::Table => terminal::render(document, terminal::width(true)),
        _ => markdown::render(document, Dialect::Plain),
    }
}
