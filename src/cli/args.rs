//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::analysis::rule::Rule;
use crate::version::Version;

/// Reports on the dumps of a CPython built with --enable-pystats.
///
/// With one INPUT, prints the report of that CPython version's summarize_stats.py; with two, compares
/// base with head. An INPUT is a directory of dumps, one dump, saved JSON, an archive of those (tar,
/// zip, gz, zst, xz), or - for standard input.
#[derive(Parser)]
#[command(
    name = "pystats",
    version,
    after_help = "\
Examples:
  pystats                                 report on /tmp/py_stats/
  pystats dumps/ --json-output run.json   also save the sums
  pystats base.json head.json             compare two runs
  pystats dumps.tar.gz -o report.html     write a page to explore

Exit status: 0 done, 1 a check found a regression, 2 an error."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// One run, or base and head [default: /tmp/py_stats/, on Windows c:\temp\py_stats\]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Also save the sums of one input as JSON
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    pub json_output: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// Write to FILE instead of standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Output format [default: by the extension of -o, else the command's own]
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// Number of workers [default: all cores]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// How to read files; auto picks by size
    #[arg(long, global = true, default_value = "auto")]
    pub io: IoMode,
    /// The CPython version, if not the one that the keys show
    #[arg(long, global = true, value_name = "3.X")]
    pub python: Option<Version>,
    /// Take opcode and failure-kind names from this CPython checkout [env: PYSTATS_CPYTHON]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cpython: Option<PathBuf>,
    /// The base side's checkout, when it differs from --cpython
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub base_cpython: Option<PathBuf>,
    /// Refuse damaged input instead of warning
    #[arg(long, global = true)]
    pub strict: bool,
    /// Print no progress, notes or warnings
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Html,
    Json,
    Csv,
    Table,
    Value,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum IoMode {
    Auto,
    Mmap,
    Read,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add up dumps, archives and saved runs into one saved run
    #[command(
        after_help = "Examples:\n  pystats merge shard-*.json -o run.json\n  pystats merge monday/ tuesday.tar.zst -o run.json"
    )]
    Merge {
        /// The shards, all from one CPython build
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
    },
    /// Write the total report and one for each benchmark, in one pass
    #[command(
        after_help = "Examples:\n  pystats suite dumps/ --out-dir results/\n  pystats suite dumps.zip --out-dir results/ --prefix nightly"
    )]
    Suite {
        /// A run with one folder for each benchmark
        input: PathBuf,
        /// Where to write; it is made if need be
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        out_dir: PathBuf,
        /// Name the files P-pystats… instead of pystats…
        #[arg(long, value_name = "P")]
        prefix: Option<String>,
    },
    /// Print metrics, for people or scripts
    #[command(after_help = "\
Formats: table, markdown, csv, json, value.

Metrics: instructions, uops, specialized-share, allocations, freelist-share, calls, inlined-share,
hit-rate[FAMILY], or any key of a dump with opcodes by name. * matches any text.

Examples:
  pystats query dumps/ instructions 'hit-rate[*]'
  pystats query dumps/ 'opcode[LOAD_ATTR].specialization.miss' --by-benchmark --top 5
  pystats query run.json allocations --format value")]
    Query(Query),
    /// Summarize what moved between two runs, and optionally fail on a regression
    #[command(after_help = "\
Formats: markdown, table, json, html.

Examples:
  pystats changes base/ head/ -o comment.md
  pystats changes base/ head/ --check
  pystats changes base/ head/ --fail-on 'instructions > +2%' --fail-on 'specialized-share < -1pt'")]
    Changes(Changes),
    /// Rank what to specialize next
    #[command(
        after_help = "Formats: table, markdown, json, csv.\n\nExamples:\n  pystats opportunities dumps/\n  pystats opportunities dumps/ --format csv"
    )]
    Opportunities {
        /// A run, best with one folder for each benchmark
        input: PathBuf,
        /// Rows to keep in each table [default: 20, and all for json and csv]
        #[arg(long, value_name = "N")]
        top: Option<usize>,
    },
    /// Follow metrics across commits
    #[command(after_help = "\
Formats: table, markdown, json, csv, html.

Examples:
  pystats series out/ --repo ghc/ --metric 'bytes allocated' --plot allocation.svg
  pystats series monday.json tuesday.json --metric 'hit-rate[*]' --absolute")]
    Series(Series),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  pystats completions bash > ~/.local/share/bash-completion/completions/pystats"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Examples:\n  pystats man | man -l -")]
    Man,
}

#[derive(Args)]
pub struct Query {
    /// The run to ask about
    pub input: PathBuf,
    /// Names or patterns
    #[arg(value_name = "METRIC", required = true)]
    pub metrics: Vec<String>,
    /// One row for each benchmark instead of the total
    #[arg(long)]
    pub by_benchmark: bool,
    /// Keep the N largest rows of each METRIC
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

#[derive(Args)]
pub struct Changes {
    /// The run before
    pub base: PathBuf,
    /// The run after
    pub head: PathBuf,
    /// Exit with 1 if a family's hit rate collapsed in some benchmark
    #[arg(long)]
    pub check: bool,
    /// Check this too, such as 'instructions > +2%'; implies --check
    #[arg(long, value_name = "RULE")]
    pub fail_on: Vec<Rule>,
    /// A collapse is a fall of more than this many points
    #[arg(long, value_name = "POINTS", default_value_t = 5.0, value_parser = threshold)]
    pub max_drop: f64,
    /// A collapse needs this many executions per process on both sides
    #[arg(long, value_name = "N", default_value_t = 10_000.0, value_parser = threshold)]
    pub min_executions: f64,
    /// A collapse needs non-hits to grow by this percentage of the benchmark's instructions
    #[arg(long, value_name = "PERCENT", default_value_t = 0.1, value_parser = threshold)]
    pub min_impact: f64,
}

#[derive(Args)]
pub struct Series {
    /// One directory of N-COMMIT folders, or one input for each step
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Keep these metrics; * matches any text [default: all, or a pystats run's headline]
    #[arg(long, value_name = "PATTERN")]
    pub metric: Vec<String>,
    /// Keep these variants; a pystats run's are its benchmarks
    #[arg(long, value_name = "PATTERN")]
    pub variant: Vec<String>,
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

/// NaN would make every comparison false, and so every check pass.
fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("expected a number, zero or more")
}
