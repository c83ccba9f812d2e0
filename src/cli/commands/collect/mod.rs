//! `pystats collect`.

mod options;
mod terminal;

use std::path::PathBuf;

use clap::ValueHint;

use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::collect;
use crate::diagnostics::{Error, Result, counted, first_few};
use crate::ingest::Detail;
use crate::saved;
pub use options::CollectOptions;
pub use terminal::Terminal;

/// Run benchmarks under an --enable-pystats build, and save their counts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pystats collect --interpreter ./python --pyperformance nbody,richards -o base.json
  pystats collect --interpreter ./python --pyperformance nbody,richards --loops-from base.json -o head.json
  pystats collect --interpreter ./python bench/*.py -o run.json
  pystats collect --interpreter ./python --name tests -o run.json -- -m unittest")]
pub struct Args {
    /// The Python to run
    #[arg(long, value_name = "PYTHON", value_hint = ValueHint::CommandName)]
    interpreter: PathBuf,
    #[command(flatten)]
    options: CollectOptions,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    context.format(&[Format::Json])?;
    let options = context.options(Detail::Spreads)?;
    if !args.options.names_benchmarks() {
        return Err(Error::new("name what to run: scripts, --pyperformance NAMES, or a command line after --"));
    }
    let terminal = Terminal::new(context.flags.quiet);
    let plan = args.options.plan(&args.interpreter, context, &terminal)?;
    // An hour's run must not end on an output file that cannot be written.
    drop(context.stage(context.flags.output.as_deref(), String::new())?);

    let collected = collect::collect(&plan, options, &terminal);
    terminal.finish();
    let loaded = collected?;
    context.report(&loaded.diagnostics);
    if context.flags.strict {
        loaded.require_whole("--strict")?;
    }
    let run = &loaded.run;
    context.emit(saved::to_json(run), None)?;
    if run.facts.failures.is_empty() {
        return Ok(());
    }
    let names = first_few(run.facts.failures.iter().map(|failure| &failure.benchmark), 10);
    let others = counted(run.benchmarks.len(), "other benchmark");
    Err(Error::new(format!("{names} failed; the saved run records that, and holds {others}")))
}
