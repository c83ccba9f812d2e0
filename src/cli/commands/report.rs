//! `pystats [INPUT [INPUT]]`: the script's own interface.

use std::path::{Path, PathBuf};

use crate::analysis::changes::Changes;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::compare::Comparison;
use crate::diagnostics::{Error, Result};
use crate::ingest::{Detail, ReadOptions};
use crate::{page, saved, script_report};

const DEFAULT_INPUT: &str = if cfg!(windows) { r"c:\temp\py_stats\" } else { "/tmp/py_stats/" };

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Args {
    /// One run, or base and head [default: $PYSTATS_DUMPS, or else /tmp/py_stats/, on Windows c:\temp\py_stats\]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Also save the totals of one input as JSON, as the script does
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    pub json_output: Option<PathBuf>,
    /// If one input holds no dumps, write nothing and exit with 0
    #[arg(long)]
    pub allow_empty: bool,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    let (inputs, json_output) = (&args.inputs[..], args.json_output.as_deref());
    match inputs {
        [] => {
            let from_environment = std::env::var_os("PYSTATS_DUMPS").filter(|path| !path.is_empty());
            single_report(context, Path::new(&from_environment.unwrap_or(DEFAULT_INPUT.into())), args)
        }
        [input] => single_report(context, input, args),
        [_, _] if json_output.is_some() => Err(Error::new("--json-output saves one run, but two inputs were given")),
        [base, head] => comparison(context, base, head),
        [first, ..] => {
            let cli = <crate::cli::args::Cli as clap::CommandFactory>::command();
            let commands = cli.get_subcommands().map(clap::Command::get_name);
            let hint = if first.exists() {
                String::new()
            } else {
                crate::diagnostics::suggestion(&first.to_string_lossy(), commands)
            };
            Err(Error::new(format!(
                "a report takes at most two inputs, but {} were given (`pystats merge` adds inputs up){hint}",
                inputs.len()
            )))
        }
    }
}

fn single_report(context: &mut Context, input: &Path, args: &Args) -> Result<()> {
    let format = context.format(&[Format::Markdown, Format::Html, Format::Json])?;
    let options = context.options(match format {
        Format::Html => Detail::Benchmarks,
        Format::Markdown if args.json_output.is_none() => Detail::Total,
        _ => Detail::Facts,
    })?;
    let run = context.load(input, &ReadOptions { allows_empty: args.allow_empty, ..options })?.run;
    if run.is_empty() {
        context.note(format!(
            "{}: no pystats dumps found, so nothing is written",
            crate::diagnostics::printable(&run.name)
        ));
        return Ok(());
    }
    let text = match format {
        Format::Html => page::run(&run),
        Format::Json => saved::totals_to_json(&run),
        _ => script_report::markdown(&run, None),
    };
    context.emit(text, args.json_output.as_deref().map(|path| (path, saved::totals_to_json(&run))))
}

fn comparison(context: &mut Context, base: &Path, head: &Path) -> Result<()> {
    let is_page = context.format(&[Format::Markdown, Format::Html])? == Format::Html;
    let [base, head] =
        context.load_pair(base, head, if is_page { Detail::Spreads } else { Detail::Total })?.map(|loaded| loaded.run);
    if !is_page {
        return context.emit(script_report::markdown(&base, Some(&head)), None);
    }
    let comparison = Comparison::new(&base, &head);
    context.emit(page::comparison(&comparison, &Changes::new(&comparison, None)), None)
}
