//! The `pystats` command.

mod args;
mod commands;
mod console;
mod context;
mod manual;
mod output;
mod suite;

use std::process::ExitCode;

use clap::Parser;

use crate::diagnostics::{Error, Result};
use args::{Cli, Command};
use context::Context;

/// How a command that did its work ended.
#[derive(PartialEq)]
enum Status {
    Done,
    Regression,
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    match run(&Cli::parse()) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Regression) => ExitCode::from(1),
        Err(error) => {
            console::say("error", error);
            ExitCode::from(2)
        }
    }
}

fn run(cli: &Cli) -> Result<Status> {
    if cli.command.is_some() && (cli.json_output.is_some() || !cli.inputs.is_empty()) {
        return Err(Error::new(
            "--json-output and inputs before the command belong to the plain report; use -o after a command",
        ));
    }
    let context = &mut Context::new(&cli.shared)?;
    match &cli.command {
        None => commands::report(context, &cli.inputs, cli.json_output.as_deref())?,
        Some(Command::Merge { inputs }) => commands::merge(context, inputs)?,
        Some(Command::Suite { input, out_dir, prefix }) => suite::write(context, input, out_dir, prefix.as_deref())?,
        Some(Command::Query(query)) => commands::query(context, query)?,
        Some(Command::Changes(changes)) => return commands::changes(context, changes),
        Some(Command::Opportunities { input, top }) => commands::opportunities(context, input, *top)?,
        Some(Command::Series(series)) => commands::series(context, series)?,
        Some(Command::Completions { shell }) => context.emit(manual::completions(*shell), None)?,
        Some(Command::Man) => context.emit(manual::man_page().map_err(Error::new)?, None)?,
    }
    Ok(Status::Done)
}
