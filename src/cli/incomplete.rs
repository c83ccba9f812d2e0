//! Makes a result itself say what its run lacks, since a batch job never reads a warning.

use serde::Serialize;

use crate::document::{self, Document};
use crate::render::data;
use crate::run::{Run, is_default};

/// The document with a last line on what the run lacks, if anything.
pub fn document(mut document: Document, run: &Run) -> Document {
    document.blocks.extend(summary(run).map(|omissions| document::text(format!("Incomplete: {omissions}."))));
    document
}

/// A JSON object with two more fields, if the run lacks anything.
pub fn object<'a>(object: &'a impl Serialize, run: &Run) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Incomplete<'a, T> {
        #[serde(flatten)]
        object: &'a T,
        #[serde(skip_serializing_if = "is_default")]
        skipped_dumps: u64,
        #[serde(skip_serializing_if = "is_default")]
        incomplete: Option<String>,
    }
    Incomplete { object, skipped_dumps: run.facts.skipped_dumps, incomplete: summary(run) }
}

/// CSV with one more column, if damaged dumps were left out. Only `--skip-damaged` does that, so no reader is surprised.
pub fn csv(table: String, run: &Run) -> String {
    match run.facts.skipped_dumps {
        0 => table,
        skipped => data::with_column(&table, "skipped_dumps", skipped),
    }
}

fn summary(run: &Run) -> Option<String> {
    Some(run.facts.omissions().join("; ")).filter(|omissions| !omissions.is_empty())
}
