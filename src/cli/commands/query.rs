//! `pystats query`.

use std::path::{Path, PathBuf};

use super::rendered;
use crate::analysis::query;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::incomplete;
use crate::diagnostics::{Error, Result};
use crate::ingest::Detail;
use crate::metrics::{self, Value};
use crate::render::data::{self, Field};

/// Print metrics, for people or scripts
#[derive(clap::Args)]
#[command(after_help = "\
Formats: table, markdown, csv, json, value.

Metrics: instructions, uops, specialized-share, allocations, freelist-share, calls, inlined-share, gc-visits,
hit-rate[FAMILY], general-share[FAMILY], or any key of a dump with opcodes and failure kinds by name.
* matches any text.
Combine metrics and numbers with + - * / and brackets, with a space on each side of an operator.

Examples:
  pystats query dumps/ instructions 'hit-rate[*]'
  pystats query dumps/ 'opcode[LOAD_ATTR].specialization.miss' --by-benchmark --top 5
  pystats query dumps/ 'allocations / instructions' --by-benchmark
  pystats query run.json allocations --format value")]
pub struct Args {
    /// The run to ask about
    pub input: PathBuf,
    /// Names, patterns or arithmetic
    #[arg(value_name = "METRIC", required = true)]
    pub metrics: Vec<String>,
    /// One row for each benchmark instead of the total
    #[arg(long)]
    pub by_benchmark: bool,
    /// Keep the N largest rows of each METRIC
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Csv, Format::Json, Format::Value])?;
    let options = context.options(if args.by_benchmark { Detail::Benchmarks } else { Detail::Total })?;
    let run = context.load(&args.input, &options)?.run;
    let (mut answers, mut doubts) = (Vec::new(), indexmap::IndexSet::new());
    for text in &args.metrics {
        let metrics = metrics::select(text, &[&run]).map_err(|error| second_input(text).unwrap_or(error))?;
        doubts.extend(metrics.iter().filter_map(|metric| metrics::doubt(metric, &run)));
        answers.append(&mut query::answers(&run, &metrics, args.top));
    }
    doubts.iter().for_each(|doubt| context.note(doubt));

    let text = match format {
        Format::Json => data::json(&Vec::from_iter(answers.iter().map(|answer| incomplete::object(answer, &run)))),
        Format::Csv => {
            let names: Vec<String> = answers.iter().map(|answer| answer.metric.to_string()).collect();
            let rows = answers.iter().zip(&names).map(|(answer, name)| {
                [Field::Text(&answer.benchmark), Field::Text(name), Field::number(Some(answer.value))]
            });
            incomplete::csv(data::csv(["benchmark", "metric", "value"], rows), &run)
        }
        Format::Value => match &answers[..] {
            [only] if only.value == Value::Undefined => {
                let cause = match &only.metric {
                    metric if !metric.operands().iter().all(|one| one.is_counted_in(&run)) => {
                        "this build does not count GC visits"
                    }
                    metric if metric.is_rate() => "what it is a share of is zero",
                    _ => "it divides by zero",
                };
                return Err(Error::in_file(&run.name, format!("{} has no value: {cause}", only.metric)));
            }
            _ => answers.iter().map(|answer| format!("{}\n", answer.value)).collect(),
        },
        _ => rendered(&incomplete::document(query::document(&run, &answers), &run), format),
    };
    context.emit(text, None)
}

/// The error for an unknown metric that is the path of another run.
fn second_input(text: &str) -> Option<Error> {
    let cause = "this is an input, not a metric, and query reads one run; \
        for several, use `pystats series INPUT... --metric METRIC`";
    Path::new(text).exists().then(|| Error::in_file(text, cause))
}
