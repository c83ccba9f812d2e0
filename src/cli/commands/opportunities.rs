//! `pystats opportunities`.

use std::path::PathBuf;

use super::rendered;
use crate::analysis::opportunities::{Opportunities, Opportunity};
use crate::analysis::weights::Weights;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::incomplete;
use crate::compare::contribution::leading;
use crate::diagnostics::{Error, Result};
use crate::ingest::Detail;
use crate::render::data::{self, Field};

const OPPORTUNITIES_SHOWN: usize = 20;

/// Rank what to specialize or fuse next
#[derive(clap::Args)]
#[command(
    after_help = "Formats: table, markdown, json, csv.\n\nExamples:\n  pystats opportunities dumps/\n  pystats opportunities dumps/ --format csv"
)]
pub struct Args {
    /// A run, best with one folder for each benchmark
    pub input: PathBuf,
    /// Rows to keep in each table [default: 20, and all for json and csv]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Weigh all benchmarks equally, so that a large one does not lead every table
    #[arg(long)]
    pub equal_weights: bool,
}

pub fn run(context: &mut Context, Args { input, top, equal_weights }: &Args) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json, Format::Csv])?;
    let options = context.options(Detail::Benchmarks)?;
    let run = context.load(input, &options)?.run;
    let rows =
        top.unwrap_or(if matches!(format, Format::Json | Format::Csv) { usize::MAX } else { OPPORTUNITIES_SHOWN });
    if *equal_weights && run.benchmarks.is_empty() {
        return Err(Error::in_file(&run.name, "--equal-weights needs a run that is split into benchmarks"));
    }
    let found = Opportunities::top(&if *equal_weights { Weights::equal(&run) } else { Weights::by_size(&run) }, rows);
    let text = match format {
        Format::Json => data::json(&incomplete::object(&found, &run)),
        Format::Csv => {
            // CSV has no place for them.
            found.caveats.iter().for_each(|caveat| context.note(caveat));
            incomplete::csv(csv(&found.opportunities), &run)
        }
        _ => rendered(&incomplete::document(found.document(), &run), format),
    };
    context.emit(text, None)
}

fn csv(found: &[Opportunity]) -> String {
    let names: Vec<String> = found.iter().map(|one| leading(&one.benchmarks).to_string()).collect();
    let rows = found.iter().zip(&names).map(|(one, names)| {
        [
            Field::Text(&one.family),
            Field::Text(&one.kind),
            Field::number(Some(one.executions)),
            Field::number(one.share_of_instructions),
            Field::Text(names),
            Field::number(Some(one.at_least)),
            Field::number(Some(one.at_most)),
            Field::Text(if one.order_is_certain { "true" } else { "false" }),
        ]
    });
    let header = [
        "family",
        "kind",
        "executions",
        "share_of_instructions",
        "benchmarks",
        "at_least",
        "at_most",
        "order_is_certain",
    ];
    data::csv(header, rows)
}
