//! The `pystats` command.

mod args;
mod building;
mod commands;
mod console;
mod context;
mod gate;
mod incomplete;
mod manual;
mod output;
mod suite_folder;

use std::process::ExitCode;

use clap::Parser;

use crate::diagnostics::{Error, Result};
use args::{Cli, Command};
use context::Context;

/// How a command that did its work ended.
#[derive(PartialEq)]
pub enum Status {
    Done,
    Regression,
    /// A check could not be made, and has said why.
    CannotJudge,
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    match run(&Cli::parse()) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Regression) => ExitCode::from(1),
        Ok(Status::CannotJudge) => ExitCode::from(2),
        Err(error) => {
            console::report_as(error.diagnostics(), Some("error"));
            console::say("error", error);
            ExitCode::from(2)
        }
    }
}

fn run(cli: &Cli) -> Result<Status> {
    let report = &cli.report;
    if cli.command.is_some() && (report.json_output.is_some() || report.allow_empty || !report.inputs.is_empty()) {
        return Err(Error::new(
            "--json-output, --allow-empty and inputs before the command belong to the plain report; use -o after a command",
        ));
    }
    commands::choose_table_width(cli.shared.output.as_deref().is_none_or(output::is_stdout));
    let context = &mut Context::new(&cli.shared)?;
    match &cli.command {
        None => commands::report::run(context, report)?,
        Some(Command::Collect(args)) => commands::collect::run(context, args)?,
        Some(Command::Ab(args)) => return commands::ab::run(context, args),
        Some(Command::Bisect(args)) => commands::bisect::run(context, args)?,
        Some(Command::Merge(args)) => commands::merge::run(context, args)?,
        Some(Command::Suite(args)) => commands::suite::run(context, args)?,
        Some(Command::Query(args)) => commands::query::run(context, args)?,
        Some(Command::Changes(args)) => return commands::changes::run(context, args),
        Some(Command::Opportunities(args)) => commands::opportunities::run(context, args)?,
        Some(Command::Explain(args)) => commands::explain::run(context, args)?,
        Some(Command::Where(args)) => commands::functions::run(context, args)?,
        Some(Command::Series(args)) => return commands::series::run(context, args),
        Some(Command::Completions { shell }) => context.emit(manual::completions(*shell), None)?,
        Some(Command::Man) => context.emit(manual::man_page().map_err(Error::new)?, None)?,
    }
    Ok(Status::Done)
}
