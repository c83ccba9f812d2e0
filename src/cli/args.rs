//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::commands;
use crate::version::Version;

/// Reports on the dumps of a CPython built with --enable-pystats.
///
/// With one INPUT, prints the report of that CPython version's summarize_stats.py; with two, compares
/// base with head. An INPUT is a directory of dumps, one dump, saved JSON, an archive of those (tar,
/// zip, gz, zst, xz, bz2), or - for standard input.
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
    #[command(flatten)]
    pub report: commands::report::Args,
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
    /// Keep only these benchmarks; * matches any text
    #[arg(long, global = true, value_name = "PATTERN")]
    pub benchmark: Vec<String>,
    /// Leave these benchmarks out
    #[arg(long, global = true, value_name = "PATTERN")]
    pub exclude_benchmark: Vec<String>,
    /// The benchmarks are the folders N levels below the input; 0 for none [default: by the folders' names]
    #[arg(long, global = true, value_name = "N")]
    pub benchmark_depth: Option<usize>,
    /// Leave each damaged dump out whole, instead of refusing the input
    #[arg(long, global = true)]
    pub skip_damaged: bool,
    /// Also refuse dumps that may be damaged, and runs that were saved with dumps left out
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
    Folded,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum IoMode {
    Auto,
    Mmap,
    Read,
}

#[derive(Subcommand)]
pub enum Command {
    Collect(commands::collect::Args),
    Ab(commands::ab::Args),
    Bisect(commands::bisect::Args),
    Merge(commands::merge::Args),
    Suite(commands::suite::Args),
    Query(commands::query::Args),
    Changes(commands::changes::Args),
    Opportunities(commands::opportunities::Args),
    Explain(commands::explain::Args),
    Where(commands::functions::Args),
    Series(commands::series::Args),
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
