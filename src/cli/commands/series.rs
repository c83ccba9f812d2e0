//! `pystats series`.

use std::path::PathBuf;

use clap::ValueHint;

use super::{rendered, table_width};
use crate::cli::Status;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::gate::{GateArgs, conclude, threshold};
use crate::diagnostics::{Error, Result, printable};
use crate::ingest::Detail;
use crate::measurements::Direction;
use crate::metrics::{Directions, Pattern};
use crate::page;
use crate::render::data::{self, Field};
use crate::render::{line_chart, terminal};
use crate::series::{DEFAULT_MIN_CHANGE, Request, Selection, Series};
use crate::verdict::Gate;

/// Follow metrics across commits, and find the changes that last
#[derive(clap::Args)]
#[command(after_help = "\
Formats: table, markdown, json, csv, html.

Examples:
  pystats series results/ --repo cpython/
  pystats series results/ --config JIT --check
  pystats series results/ --since 55bc312 --allow 'logging:*'
  pystats series out/ --repo ghc/ --metric 'bytes allocated' --plot allocation.svg
  pystats series monday.json tuesday.json --metric 'hit-rate[*]' --absolute")]
pub struct Args {
    /// One directory or archive of steps, such as bench_runner's results, or one input for each step
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Keep these metrics, or arithmetic on them; * matches any text [default: all, or a pystats run's headline]
    #[arg(long, value_name = "PATTERN")]
    pub metric: Vec<String>,
    /// Keep these variants; a pystats run's are its benchmarks
    #[arg(long, value_name = "PATTERN")]
    pub variant: Vec<String>,
    /// Follow this line of bench_runner's results: its flags, fork or machine [default: plain]
    #[arg(long, value_name = "NAME")]
    pub config: Option<String>,
    /// Exit with 1 if the newest run regressed, and with 2 if something in it could not be checked
    #[arg(long)]
    pub check: bool,
    /// Check every run after this commit or step, not just the newest; implies --check
    #[arg(long, value_name = "COMMIT")]
    pub since: Option<String>,
    /// More of these metrics is worse; * matches any text
    #[arg(long, value_name = "PATTERN")]
    pub higher_is_worse: Vec<String>,
    /// Less of these metrics is worse
    #[arg(long, value_name = "PATTERN")]
    pub lower_is_worse: Vec<String>,
    /// Leave out changes below this percentage, or this many points of a rate [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = threshold)]
    pub min_change: Option<f64>,
    /// Divide by this step, given by number or commit [default: the first]
    #[arg(long, value_name = "STEP")]
    pub baseline: Option<String>,
    /// Show means instead of ratios
    #[arg(long)]
    pub absolute: bool,
    /// Take subjects from this git repository
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub repo: Option<PathBuf>,
    /// Take the order from this list of commits, oldest first
    #[arg(long, value_name = "FILE")]
    pub commits: Option<PathBuf>,
    /// Also draw a line chart
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub gate: GateArgs,
}

impl Args {
    fn selection(&self, context: &Context) -> Selection {
        let given = [(&self.higher_is_worse, Direction::Higher), (&self.lower_is_worse, Direction::Lower)];
        let each =
            given.into_iter().flat_map(|(texts, worse)| texts.iter().map(move |text| (Pattern::new(text), worse)));
        let directions = Directions(each.collect());
        let gate = self.gate.gate_if(self.check || self.since.is_some()).map(|gate| Gate {
            watched: self.metric.clone(),
            least_worsening: self.min_change.unwrap_or(DEFAULT_MIN_CHANGE),
            directions: directions.clone(),
            ..gate
        });
        Selection {
            metrics: self.metric.clone(),
            variants: self.variant.clone(),
            benchmarks: context.benchmarks.clone(),
            directions,
            gate,
        }
    }
}

pub fn run(context: &mut Context, args: &Args) -> Result<Status> {
    let format = context.format(&[Format::Table, Format::Markdown, Format::Json, Format::Csv, Format::Html])?;
    if let Some(plot) = args
        .plot
        .as_ref()
        .filter(|plot| plot.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")))
    {
        return Err(Error::in_file(plot.display(), "--plot draws SVG; name the file .svg"));
    }
    let options = context.options(Detail::Spreads)?;
    let request = Request {
        inputs: &args.inputs,
        selection: args.selection(context),
        config: args.config.as_deref(),
        baseline: args.baseline.as_deref(),
        commits: args.commits.as_deref(),
        repo: args.repo.as_deref(),
        min_change: args.min_change,
        since: args.since.as_deref(),
    };
    let series = context.watching(&options, || Series::load(&request, &options))?;
    args.inputs.iter().chain(&args.commits).for_each(|input| context.protect(input, true));
    context.report(&series.diagnostics);

    let text = match format {
        Format::Json => data::json(&series),
        Format::Csv => {
            // CSV has no place for them.
            for caveat in &series.caveats {
                context.note(printable(&format!("step {}: {}", caveat.n, caveat.caveat.message)));
            }
            series.check.iter().for_each(|verdict| context.note(printable(&verdict.covered.message.to_string())));
            series_csv(&series)
        }
        Format::Html => page::history(&series, args.absolute),
        Format::Table => {
            let width = table_width();
            terminal::render_compact(&series.screen(args.absolute, width), width)
        }
        _ => rendered(&series.document(args.absolute), format),
    };
    context.emit(text, args.plot.as_deref().map(|path| (path, line_chart::render(&series.chart(args.absolute)))))?;
    Ok(series.check.as_ref().map_or(Status::Done, |verdict| conclude(context, verdict)))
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
    let table =
        data::csv(["metric", "variant", "n", "commit", "subject", "samples", "mean", "stddev", "relative"], rows);
    match series.steps.iter().fold(0, |sum, step| step.left_out.saturating_add(sum)) {
        0 => table,
        left_out => data::with_column(&table, "left_out", left_out),
    }
}
