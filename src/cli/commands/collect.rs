//! `pystats collect`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::args::Format;
use crate::cli::console;
use crate::cli::context::Context;
use crate::collect::{self, Isolation, Observer, Plan, Shard};
use crate::diagnostics::{Error, Result, counted, first_few, printable};
use crate::ingest::Detail;
use crate::saved;

/// Run benchmarks under an --enable-pystats build, and save their counts
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("benchmarks").required(true).multiple(true),
    after_help = "\
Examples:
  pystats collect --interpreter ./python --pyperformance nbody,richards -o base.json
  pystats collect --interpreter ./python --pyperformance nbody,richards --loops-from base.json -o head.json
  pystats collect --interpreter ./python bench/*.py -o run.json
  pystats collect --interpreter ./python --name tests -o run.json -- -m unittest"
)]
pub struct Args {
    /// The Python to run
    #[arg(long, value_name = "PYTHON", value_hint = ValueHint::CommandName)]
    interpreter: PathBuf,
    /// Each script is a benchmark
    #[arg(value_name = "SCRIPT", group = "benchmarks")]
    scripts: Vec<PathBuf>,
    /// Run these of pyperformance: names, groups or all; -NAME leaves one out
    #[arg(long, value_name = "NAMES", value_delimiter = ',', group = "benchmarks")]
    pyperformance: Vec<String>,
    /// What pip should install as pyperformance, such as another version or a path
    #[arg(long, value_name = "REQUIREMENT", requires = "pyperformance")]
    pyperformance_package: Option<String>,
    /// Run as many loops as this saved run or pyperf JSON did [default: calibrate]
    #[arg(long, value_name = "FILE")]
    loops_from: Option<PathBuf>,
    /// The benchmark's name, for one script or the command line after --
    #[arg(long)]
    name: Option<String>,
    /// Processes of each benchmark
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    processes: u16,
    /// Fail a benchmark if one of its processes takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Run only the Ith of N shares of the benchmarks, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also keep the raw dumps, in a folder for each benchmark
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    keep_dumps: Option<PathBuf>,
    /// How to keep each benchmark's dumps apart from all others
    #[arg(long, value_name = "MODE", default_value = "auto")]
    isolation: IsolationMode,
    /// Arguments for each script, or without scripts for the interpreter
    #[arg(last = true, value_name = "ARGUMENT", group = "benchmarks")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum IsolationMode {
    /// Private where that is allowed, or else shared
    Auto,
    /// A /tmp/py_stats for each process, on Linux
    Private,
    /// One process at a time, in the real /tmp/py_stats
    Shared,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds, above zero")
}

pub fn run(context: &mut Context, args: &Args) -> Result<()> {
    context.format(&[Format::Json])?;
    let options = context.options(Detail::Spreads)?;
    for input in args.scripts.iter().chain(&args.loops_from).chain([&args.interpreter]) {
        context.protect(input, true);
    }
    // An hour's run must not end on an output file that cannot be written.
    drop(context.stage(context.flags.output.as_deref(), String::new())?);

    let terminal = Terminal::new(context.flags.quiet);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let plan = Plan {
        interpreter: &args.interpreter,
        programs: collect::programs(&args.scripts, &args.arguments, args.name.as_deref(), &terminal)?,
        pyperformance: &args.pyperformance,
        pyperformance_package: args.pyperformance_package.as_deref(),
        loops: args.loops_from.as_deref().map(collect::loops::read).transpose()?,
        processes: args.processes.into(),
        jobs: context.flags.jobs.map_or(cores, usize::from),
        timeout: args.timeout,
        shard: args.shard,
        isolation: match args.isolation {
            IsolationMode::Auto => None,
            IsolationMode::Private => Some(Isolation::Private),
            IsolationMode::Shared => Some(Isolation::Shared),
        },
        keep_dumps: args.keep_dumps.as_deref(),
    };
    let collected = collect::collect(&plan, options, &terminal);
    terminal.bar.finish_and_clear();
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

/// Shows a progress bar if standard error is a terminal, and messages above it.
struct Terminal {
    bar: ProgressBar,
    quiet: bool,
}

impl Terminal {
    fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(None, target);
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}") {
            bar.set_style(style);
        }
        Self { bar: bar.with_message("checking"), quiet }
    }

    fn say_unless_quiet(&self, label: &str, message: &str) {
        if !self.quiet {
            self.bar.suspend(|| console::say(label, printable(message)));
        }
    }
}

impl Observer for Terminal {
    fn start_stage(&self, name: &str, steps: usize) {
        self.bar.set_message(name.to_owned());
        self.bar.set_position(0);
        self.bar.set_length(steps as u64);
        self.bar.enable_steady_tick(Duration::from_millis(500));
    }

    fn finish_step(&self) {
        self.bar.inc(1);
    }

    fn note(&self, message: &str) {
        self.say_unless_quiet("note", message);
    }

    fn warn(&self, message: &str) {
        self.say_unless_quiet("warning", message);
    }

    fn failure(&self, message: &str, output: &str) {
        self.bar.suspend(|| console::say("error", format!("{}{}", printable(message), indented(output))));
    }

    fn output(&self, output: &str) {
        if !output.is_empty() {
            self.bar.suspend(|| console::say("error", format!("a command printed:{}", indented(output))));
        }
    }
}

fn indented(output: &str) -> String {
    output.lines().map(|line| format!("\n    {}", printable(line))).collect()
}
