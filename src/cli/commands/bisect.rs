//! `pystats bisect`.

use super::collect::{CollectOptions, Terminal};
use super::rendered;
use crate::cli::args::Format;
use crate::cli::building::BuildOptions;
use crate::cli::context::Context;
use crate::cli::gate::GateArgs;
use crate::diagnostics::Result;
use crate::render::data;
use crate::revisions;

/// Find the first commit of CPython that fails the gate
///
/// Judges BAD against GOOD, and lets git bisect follow the benchmarks and rules that failed. Builds and runs are
/// cached, and the checkout is never changed.
#[derive(clap::Args)]
#[command(after_help = "\
Formats: markdown, table, json.

Examples:
  pystats bisect 55bc312 5c3555b --pyperformance regex_compile
  pystats bisect v3.13.4 v3.13.5 bench.py --repo ~/cpython --fail-on-each 'calls > +1%'")]
pub struct Args {
    /// A commit from before the regression
    good: String,
    /// A later commit that has it
    bad: String,
    #[command(flatten)]
    build: BuildOptions,
    #[command(flatten)]
    collect: CollectOptions,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    let format = context.format(&[Format::Markdown, Format::Table, Format::Json])?;
    let opened @ (repository, _) = &args.build.open(context)?;
    let (good, bad) = (repository.revision(&args.good)?, repository.revision(&args.bad)?);
    let terminal = Terminal::new(context.flags.quiet);
    let measurer = args.build.measurer(opened, args.collect.clone(), context, &terminal)?;
    let found = revisions::bisect(&measurer, &args.gate.gate(), &good, &bad);
    terminal.finish();
    let found = found?;
    context.benchmarks.check().unwrap_or_else(|unmatched| context.note(unmatched));
    context.emit(if format == Format::Json { data::json(&found) } else { rendered(&found.document(), format) }, None)
}
