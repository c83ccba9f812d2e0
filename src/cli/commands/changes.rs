//! `pystats changes`.

use std::path::PathBuf;

use super::rendered;
use crate::analysis::changes::Changes;
use crate::analysis::times::TimeChanges;
use crate::cli::Status;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::gate::{GateArgs, conclude};
use crate::compare::Comparison;
use crate::diagnostics::Result;
use crate::ingest::{Detail, Sampling};
use crate::page;
use crate::render::data;
use crate::run::Run;
use crate::verdict::Gate;

pub const FORMATS: [Format; 4] = [Format::Markdown, Format::Table, Format::Json, Format::Html];

/// Summarize what moved between two runs, and optionally fail on a regression
#[derive(clap::Args)]
#[command(after_help = "\
Formats: markdown, table, json, html.

Examples:
  pystats changes base/ head/ -o comment.md
  pystats changes base/ head/ --check
  pystats changes base.json head.json --check --allow 'async_tree*:gc'
  pystats changes base/ head/ --fail-on 'specialized-share < -1pt' --fail-on-each 'calls > +5%'")]
pub struct Args {
    /// The run before
    pub base: PathBuf,
    /// The run after
    pub head: PathBuf,
    /// Exit with 1 if some benchmark regressed, and with 2 if something could not be checked
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub gate: GateArgs,
}

pub fn run(context: &mut Context, args: &Args) -> Result<Status> {
    let format = context.format(&FORMATS)?;
    let sampling = Sampling { timings: true, measurements: false };
    let [base, head] = context.load_pair_with(&args.base, &args.head, Detail::Spreads, sampling)?;
    let comparison = Comparison::new(&base.run, &head.run);
    let times = TimeChanges::new(&comparison, [&base.samples, &head.samples]);
    let (text, changes) = summarize_with(&comparison, times, args.gate.gate_if(args.check).as_ref(), format)?;
    context.emit(text, None)?;
    Ok(changes.check.map_or(Status::Done, |verdict| conclude(context, &verdict)))
}

/// What `changes` prints, and what it found. With a gate, that includes the verdict.
pub fn summarize(base: &Run, head: &Run, gate: Option<&Gate>, format: Format) -> Result<(String, Changes)> {
    summarize_with(&Comparison::new(base, head), TimeChanges::default(), gate, format)
}

fn summarize_with(
    comparison: &Comparison,
    times: TimeChanges,
    gate: Option<&Gate>,
    format: Format,
) -> Result<(String, Changes)> {
    let changes = Changes { times, ..Changes::new(comparison, gate.map(|gate| gate.check(comparison)).transpose()?) };
    let text = match format {
        Format::Json => data::json(&changes),
        Format::Html => page::comparison(comparison, &changes),
        _ => rendered(&changes.screen(), format),
    };
    Ok((text, changes))
}
