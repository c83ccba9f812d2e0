//! Each command, from its inputs to its output.

use std::path::{Path, PathBuf};

use super::args::{self, Format};
use super::context::Context;
use super::{Status, console};
use crate::analysis::changes::Changes;
use crate::analysis::gate::{self, Thresholds};
use crate::analysis::opportunities::Opportunities;
use crate::analysis::pairing::Pairing;
use crate::analysis::{overview, query};
use crate::diagnostics::{Error, Result};
use crate::document::Document;
use crate::input::{Detail, saved};
use crate::metrics::{self, Value};
use crate::render::data::{self, Field};
use crate::render::markdown::{self, Dialect};
use crate::render::{line_chart, page, terminal};
use crate::run::Run;
use crate::series::{Request, Selection, Series};

const DEFAULT_INPUT: &str = if cfg!(windows) { r"c:\temp\py_stats\" } else { "/tmp/py_stats/" };
const OPPORTUNITIES_SHOWN: usize = 20;

/// For the formats that are views of a document.
fn rendered(document: &Document, format: Format) -> String {
    match format {
        Format::Html => page::render(document),
        Format::Table => terminal::render(document),
        _ => markdown::render(document, Dialect::Plain),
    }
}

pub fn report(context: &mut Context, inputs: &[PathBuf], json_output: Option<&Path>) -> Result<()> {
    match inputs {
        [] => single_report(context, Path::new(DEFAULT_INPUT), json_output),
        [input] => single_report(context, input, json_output),
        [_, _] if json_output.is_some() => Err(Error::new("--json-output saves one run, but two inputs were given")),
        [base, head] => comparison(context, base, head),
        [first, ..] => {
            let commands = ["merge", "suite", "query", "changes", "opportunities", "series"];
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

fn single_report(context: &mut Context, input: &Path, json_output: Option<&Path>) -> Result<()> {
    let format = context.format(&[Format::Markdown, Format::Html, Format::Json])?;
    let options = context.options(if format == Format::Html { Detail::Benchmarks } else { Detail::Total })?;
    let run = context.load(input, &options)?.run;
    let text = match format {
        Format::Html => page::render(&overview::report_page(&run)),
        Format::Json => saved::to_json(&run),
        _ => markdown::report(&run, None),
    };
    context.emit(text, json_output.map(|path| (path, saved::to_json(&run))))
}

fn comparison(context: &mut Context, base: &Path, head: &Path) -> Result<()> {
    let is_page = context.format(&[Format::Markdown, Format::Html])? == Format::Html;
    let [base, head] =
        context.load_pair(base, head, if is_page { Detail::Spreads } else { Detail::Total })?.map(|loaded| loaded.run);
    if !is_page {
        return context.emit(markdown::report(&base, Some(&head)), None);
    }
    let pairing = Pairing::new(&base, &head);
    context.emit(page::render(&overview::comparison_page(&pairing, &Changes::new(&pairing, None))), None)
}

pub fn merge(context: &mut Context, inputs: &[PathBuf]) -> Result<()> {
    context.format(&[Format::Json])?;
    let options = context.options(Detail::Total)?;
    let mut total: Option<Run> = None;
    for input in inputs {
        let run = context.load(input, &options)?.run;
        match &mut total {
            Some(total) => total.absorb(&run)?,
            None => total = Some(run),
        }
    }
    context.emit(saved::to_json(&total.ok_or_else(|| Error::new("nothing to merge"))?), None)
}

pub fn query(context: &mut Context, args: &args::Query) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Csv, Format::Json, Format::Value])?;
    let options = context.options(if args.by_benchmark { Detail::Benchmarks } else { Detail::Total })?;
    let run = context.load(&args.input, &options)?.run;
    let answers = query::query(&run, &args.metrics, args.top)?;
    let doubts: indexmap::IndexSet<String> =
        answers.iter().filter_map(|answer| metrics::doubt(&answer.metric, &run)).collect();
    doubts.iter().filter(|_| !context.flags.quiet).for_each(|doubt| console::say("note", doubt));

    let text = match format {
        Format::Json => data::json(&answers),
        Format::Csv => {
            let names: Vec<String> = answers.iter().map(|answer| answer.metric.to_string()).collect();
            let rows = answers.iter().zip(&names).map(|(answer, name)| {
                [Field::Text(&answer.benchmark), Field::Text(name), Field::number(Some(answer.value))]
            });
            data::csv(["benchmark", "metric", "value"], rows)
        }
        Format::Value => match &answers[..] {
            [only] if only.value == Value::Undefined => {
                return Err(Error::in_file(
                    &run.name,
                    format!("{} has no value: what it is a share of is zero", only.metric),
                ));
            }
            _ => answers.iter().map(|answer| format!("{}\n", answer.value)).collect(),
        },
        _ => rendered(&query::document(&run, &answers), format),
    };
    context.emit(text, None)
}

pub fn changes(context: &mut Context, args: &args::Changes) -> Result<Status> {
    let format = context.format(&[Format::Markdown, Format::Table, Format::Json, Format::Html])?;
    let [base, head] = context.load_pair(&args.base, &args.head, Detail::Spreads)?;
    let pairing = Pairing::new(&base.run, &head.run);
    let verdict = (args.check || !args.fail_on.is_empty()).then(|| {
        [&base, &head].iter().try_for_each(|side| side.require_whole("--check"))?;
        gate::check(
            &pairing,
            Thresholds { drop: args.max_drop, executions: args.min_executions, impact: args.min_impact },
            &args.fail_on,
        )
    });
    let changes = Changes::new(&pairing, verdict.transpose()?);
    let text = match format {
        Format::Json => data::json(&changes),
        Format::Html => page::render(&overview::comparison_page(&pairing, &changes)),
        _ => rendered(&changes.screen(), format),
    };
    context.emit(text, None)?;
    let Some(failed) = changes.check.filter(|verdict| !verdict.passed) else { return Ok(Status::Done) };
    // The summary may have gone to a file, and a build log should say why it is red.
    failed.lines(10).iter().for_each(|line| console::say("check failed", crate::diagnostics::printable(line)));
    Ok(Status::Regression)
}

pub fn opportunities(context: &mut Context, input: &Path, top: Option<usize>) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json, Format::Csv])?;
    let options = context.options(Detail::Benchmarks)?;
    let mut found = Opportunities::of(&context.load(input, &options)?.run);
    found.truncate(top.unwrap_or(if matches!(format, Format::Json | Format::Csv) {
        usize::MAX
    } else {
        OPPORTUNITIES_SHOWN
    }));
    let text = match format {
        Format::Json => data::json(&found),
        Format::Csv => {
            let names: Vec<String> =
                found.opportunities.iter().map(|one| one.leading_benchmarks().to_string()).collect();
            let rows = found.opportunities.iter().zip(&names).map(|(one, names)| {
                [
                    Field::Text(&one.family),
                    Field::Text(&one.kind),
                    Field::number(Some(one.executions)),
                    Field::number(one.share_of_instructions),
                    Field::Text(names),
                ]
            });
            data::csv(["family", "kind", "executions", "share_of_instructions", "benchmarks"], rows)
        }
        _ => rendered(&found.document(), format),
    };
    context.emit(text, None)
}

pub fn series(context: &mut Context, args: &args::Series) -> Result<()> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json, Format::Csv, Format::Html])?;
    if let Some(plot) = args
        .plot
        .as_ref()
        .filter(|plot| plot.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")))
    {
        return Err(Error::in_file(plot.display(), "--plot draws SVG; name the file .svg"));
    }
    let options = context.options(if args.variant.is_empty() { Detail::Total } else { Detail::Benchmarks })?;
    let request = Request {
        inputs: &args.inputs,
        selection: Selection { metrics: args.metric.clone(), variants: args.variant.clone() },
        baseline: args.baseline.as_deref(),
        commits: args.commits.as_deref(),
        repo: args.repo.as_deref(),
    };
    let series = context.watching(&options, || Series::load(&request, &options))?;
    args.inputs.iter().chain(&args.commits).for_each(|input| context.protect(input, true));
    context.report(&series.diagnostics);
    if let Some(step) = series.damaged.as_ref().filter(|_| context.flags.strict) {
        return Err(Error::in_file(step, "--strict refuses a step with damaged input"));
    }
    let text = match format {
        Format::Json => data::json(&series),
        Format::Csv => series_csv(&series),
        _ => rendered(&series.document(args.absolute), format),
    };
    context.emit(text, args.plot.as_deref().map(|path| (path, line_chart::render(&series.chart(args.absolute)))))
}

fn series_csv(series: &Series) -> String {
    let commits: Vec<String> = series.steps.iter().map(|step| step.commit_or_name()).collect();
    let rows = series.series.iter().flat_map(|line| {
        line.points.iter().zip(&series.steps).zip(&commits).map(move |((point, step), commit)| {
            [
                Field::Text(&line.metric),
                Field::Text(&line.variant),
                Field::number(Some(step.n)),
                Field::Text(commit),
                Field::Text(step.subject.as_deref().unwrap_or_default()),
                Field::number(Some(point.samples)),
                Field::number(point.mean),
                Field::number(point.stddev),
                Field::number(point.relative),
            ]
        })
    });
    data::csv(["metric", "variant", "n", "commit", "subject", "samples", "mean", "stddev", "relative"], rows)
}
