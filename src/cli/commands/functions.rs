//! `pystats where`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::rendered;
use crate::analysis::functions::{self, Breakdown, COVERED, Count, Difference, Located, SourceTexts};
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::incomplete;
use crate::collect::functions::source_folders;
use crate::compare::{Comparison, Pair};
use crate::diagnostics::{Error, Result};
use crate::ingest::Detail;
use crate::metrics;
use crate::render::data::{self, Field};
use crate::run::Run;

const FUNCTIONS_SHOWN: usize = 10;

/// Show the Python functions and lines behind a count, or behind its change
#[derive(clap::Args)]
#[command(allow_missing_positional = true, override_usage = "pystats where [OPTIONS] <RUN> [HEAD] <METRIC>")]
#[command(after_help = format!("\
Formats: table, markdown, json, csv, and for one run folded (call stacks for a flame graph).

Metrics: {COVERED}.

To make such a run:
  pystats collect --interpreter ./python --pyperformance richards --functions -o run.json

Examples:
  pystats where run.json 'opcode[LOAD_ATTR].specialization.miss'
  pystats where base.json head.json instructions
  pystats where run.json allocations --format folded | inferno-flamegraph > allocations.svg"))]
pub struct Args {
    /// A run that was collected with --functions
    #[arg(value_name = "RUN")]
    input: PathBuf,
    /// A later run, to rank functions by their change
    head: Option<PathBuf>,
    /// The count to follow
    metric: String,
    /// Functions to keep [default: 10, and all for json and csv]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

/// The JSON of either kind of result.
#[derive(Serialize)]
struct Answer<'a, T> {
    inputs: Vec<&'a str>,
    metric: &'a str,
    #[serde(flatten)]
    result: T,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json, Format::Csv, Format::Folded])?;
    let shown =
        args.top.unwrap_or(if matches!(format, Format::Json | Format::Csv) { usize::MAX } else { FUNCTIONS_SHOWN });
    let text = match &args.head {
        None => of_one_run(context, args, format, shown)?,
        Some(head) => of_two_runs(context, args, head, format, shown)?,
    };
    context.emit(text, None)
}

fn of_one_run(context: &mut Context, args: &Args, format: Format, shown: usize) -> Result<String> {
    let run = context.load(&args.input, &context.options(Detail::Benchmarks)?)?.run;
    let count = count(&args.metric, &[&run])?;
    let mut breakdown = Breakdown::of(&run, &count);
    if matches!(format, Format::Table | Format::Markdown) {
        let document = breakdown.document(&args.metric, &run.name, shown, &mut sources(context, args));
        return Ok(rendered(&incomplete::document(document, &run), format));
    }
    breakdown.functions.truncate(shown);
    if format == Format::Json {
        let answer = Answer { inputs: vec![&run.name], metric: &args.metric, result: breakdown };
        return Ok(data::json(&incomplete::object(&answer, &run)));
    }
    breakdown.caveats.iter().for_each(|caveat| context.note(caveat));
    if format == Format::Folded {
        return Ok(functions::folded(&run, &count));
    }
    let rows = breakdown.functions.iter().map(|row| {
        let [benchmark, function, file, line] = fields(&row.at);
        [benchmark, function, file, line, Field::number(Some(row.value)), Field::number(row.share)]
    });
    Ok(incomplete::csv(data::csv(["benchmark", "function", "file", "line", "value", "share"], rows), &run))
}

fn of_two_runs(context: &mut Context, args: &Args, head: &Path, format: Format, shown: usize) -> Result<String> {
    if format == Format::Folded {
        return Err(Error::new("folded stacks are of one run; write each run's, and give both to inferno-diff-folded"));
    }
    let [base, head] = context.load_pair(&args.input, head, Detail::Spreads)?.map(|loaded| loaded.run);
    let count = count(&args.metric, &[&base, &head])?;
    let comparison = Comparison::new(&base, &head);
    let has_both = |pair: &&Pair| pair.runs().iter().all(|run| run.facts.functions.is_some());
    let mut watched = comparison.pairs().iter().filter(has_both).peekable();
    if watched.peek().is_none() {
        return Err(Error::new("no benchmark has functions in both runs"));
    }
    if !watched.any(functions::did_same_work) {
        return Err(Error::new("the runs did different numbers of loops; collect one with --loops-from the other"));
    }
    let mut difference = Difference::of(&comparison, &count);
    let inputs = [&*base.name, &head.name];
    if matches!(format, Format::Table | Format::Markdown) {
        let document = difference.document(&args.metric, inputs, shown, &mut sources(context, args));
        return Ok(rendered(&document, format));
    }
    difference.functions.truncate(shown);
    if format == Format::Json {
        return Ok(data::json(&Answer { inputs: inputs.into(), metric: &args.metric, result: difference }));
    }
    difference.caveats.iter().for_each(|caveat| context.note(caveat));
    let rows = difference.functions.iter().map(|row| {
        let [benchmark, function, file, line] = fields(&row.at);
        [
            benchmark,
            function,
            file,
            line,
            Field::number(row.base),
            Field::number(row.head),
            Field::number(Some(row.effect)),
        ]
    });
    Ok(data::csv(["benchmark", "function", "file", "line", "base", "head", "effect"], rows))
}

fn count(metric: &str, runs: &[&Run]) -> Result<Count> {
    let terms = metrics::select(metric, runs).map_err(|error| match Path::new(metric).is_file() {
        true => Error::in_file(metric, "this is an input, and a metric such as `instructions` must follow it"),
        false => Error::new(format!("{error}\nThese are counted by function: {COVERED}")),
    })?;
    let count = Count::of(terms, runs)?;
    match runs.iter().find(|run| !functions::has_functions(run)) {
        Some(run) => Err(Error::in_file(&run.name, "this run has no functions; collect it with --functions")),
        None => Ok(count),
    }
}

/// Where `collect` found source files on this machine, and the likely places on another.
fn sources(context: &Context, args: &Args) -> SourceTexts {
    let mut folders = vec![PathBuf::from("."), PathBuf::from("Lib")];
    folders.extend(args.head.iter().chain([&args.input]).filter_map(|input| Some(input.parent()?.to_owned())));
    folders.extend(context.flags.cpython.iter().chain(&context.flags.base_cpython).map(|tree| tree.join("Lib")));
    folders.extend(source_folders::remembered());
    SourceTexts::in_folders(folders)
}

fn fields(at: &Located) -> [Field<'_>; 4] {
    [Field::Text(&at.benchmark), Field::Text(&at.function), Field::Text(&at.file), Field::number(Some(at.line))]
}
