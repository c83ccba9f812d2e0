//! `pystats series`.

use std::path::PathBuf;

use clap::ValueHint;

use super::rendered;
use crate::cli::args::Format;
use crate::cli::context::Context;
use crate::cli::gate::threshold;
use crate::cli::{Status, console};
use crate::diagnostics::{Error, Result, first_few, printable};
use crate::ingest::Detail;
use crate::page;
use crate::render::data::{self, Field};
use crate::render::{line_chart, terminal};
use crate::run::TOTAL;
use crate::series::{DEFAULT_MIN_CHANGE, Request, Selection, Series};

const WIDTH_OF_A_FILE: usize = 100;
const ALARMS_SHOWN: usize = 10;

/// Follow metrics across commits, and find the changes that last
#[derive(clap::Args)]
#[command(after_help = "\
Formats: table, markdown, json, csv, html.

Examples:
  pystats series results/ --repo cpython/
  pystats series results/ --config JIT --check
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
    /// Exit 1 if the newest run breaks from a stable history, for the worse
    #[arg(long)]
    pub check: bool,
    /// Leave out changes below this percentage, or this many points of a rate
    #[arg(long, value_name = "PERCENT", default_value_t = DEFAULT_MIN_CHANGE, value_parser = threshold)]
    pub min_change: f64,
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
        selection: Selection {
            metrics: args.metric.clone(),
            variants: args.variant.clone(),
            has_hit_rates: args.check,
        },
        config: args.config.as_deref(),
        baseline: args.baseline.as_deref(),
        commits: args.commits.as_deref(),
        repo: args.repo.as_deref(),
        min_change: Some(args.min_change),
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
            series_csv(&series)
        }
        Format::Html => page::history(&series, args.absolute),
        Format::Table => {
            let width = terminal_width(context);
            terminal::render_within(&series.screen(args.absolute, width), width)
        }
        _ => rendered(&series.document(args.absolute), format),
    };
    context.emit(text, args.plot.as_deref().map(|path| (path, line_chart::render(&series.chart(args.absolute)))))?;
    Ok(if args.check { check(&series, !args.metric.is_empty()) } else { Status::Done })
}

fn terminal_width(context: &Context) -> usize {
    let terminal = terminal_size::terminal_size_of(std::io::stdout()).filter(|_| context.flags.output.is_none());
    terminal.map_or(WIDTH_OF_A_FILE, |(width, _)| usize::from(width.0))
}

/// The result may have gone to a file, and a build log should say why it is red.
fn check(series: &Series, has_picked_metrics: bool) -> Status {
    if let Some(cause) = series.why_unchecked() {
        console::say("warning", printable(&cause));
    }
    let undirected = first_few(series.undirected_metrics(), 5);
    if has_picked_metrics && !undirected.is_empty() {
        console::say("warning", printable(&format!("not checked, as neither more nor less is worse: {undirected}")));
    }
    let alarms = series.alarms(has_picked_metrics);
    for event in alarms.iter().take(ALARMS_SHOWN) {
        let benchmark = if event.benchmark.is_empty() { TOTAL } else { &event.benchmark };
        let line = format!("{benchmark}: {} {} in {}", event.metric, event.change_cell(), series.range(event));
        console::say("check failed", printable(&line));
    }
    if alarms.len() > ALARMS_SHOWN {
        console::say("check failed", format!("and {} more", alarms.len() - ALARMS_SHOWN));
    }
    if alarms.is_empty() { Status::Done } else { Status::Regression }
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
