//! `pystats collect`.

mod options;
mod terminal;

use std::path::PathBuf;

use clap::ValueHint;

use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::output;
use crate::collect::{self, Collected};
use crate::diagnostics::{Error, Result, counted, first_few};
use crate::ingest::Detail;
use crate::saved;
pub use options::CollectOptions;
pub use terminal::Terminal;

/// Run benchmarks under an --enable-pystats build, and save their counts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pystats collect --interpreter ./python --pyperformance nbody,richards -o run.json
  pystats collect --interpreter ./python --list
  pystats collect --interpreter ./python bench/*.py -o run.json
  pystats collect --interpreter ./python --name tests -o run.json -- -m unittest")]
pub struct Args {
    /// The Python to run
    #[arg(long, value_name = "PYTHON", value_hint = ValueHint::CommandName)]
    interpreter: PathBuf,
    /// Print the names of the selected benchmarks, or of all of pyperformance, and run none
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    options: CollectOptions,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    if args.list {
        return list(context, args);
    }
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
    let Collected { loaded, dumps } = collected?;
    context.report(&loaded.diagnostics);
    let run = &loaded.run;
    match context.benchmarks.check() {
        Err(error) if run.is_empty() && run.facts.failures.is_empty() => return Err(error),
        // What was collected is worth keeping.
        unmatched => unmatched.unwrap_or_else(|error| context.note(error)),
    }
    let saved = context.emit(saved::to_json(run), None);
    // Whichever of the two fails, the other is not lost.
    let kept = dumps.keep();
    saved?;
    kept.map_err(|error| Error::new(format!("{error}; the run itself was saved")))?;
    if run.facts.failures.is_empty() {
        return Ok(());
    }
    let names = first_few(run.facts.failures.iter().map(|failure| &failure.benchmark), 10);
    let others = counted(run.benchmarks.len(), "other benchmark");
    Err(Error::new(format!("{names} failed; the saved run records that, and holds {others}")))
}

fn list(context: &mut Context, args: &Args) -> Result<()> {
    let mut options = args.options.clone();
    if !options.names_benchmarks() {
        options.pyperformance.push("all".to_owned());
    }
    let terminal = Terminal::new(context.flags.quiet);
    let names = collect::list(&options.plan(&args.interpreter, context, &terminal)?, &terminal);
    terminal.finish();
    // Not to -o: added to a whole command line, --list must not replace the run.
    output::commit(vec![output::stage(None, names?.into_iter().map(|name| name + "\n").collect())?])
}
