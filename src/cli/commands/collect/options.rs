//! The options of every command that runs benchmarks.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ValueEnum, ValueHint};

use crate::cli::context::Context;
use crate::collect::{self, Isolation, Observer, Plan, Shard, Watch};
use crate::diagnostics::{Error, Result};

#[derive(Clone, Debug, clap::Args)]
pub struct CollectOptions {
    /// Each script is a benchmark
    #[arg(value_name = "SCRIPT")]
    pub scripts: Vec<PathBuf>,
    /// Run these of pyperformance: names, groups or all; -NAME leaves one out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub pyperformance: Vec<String>,
    /// What pip should install as pyperformance, such as another version or a path
    #[arg(long, value_name = "REQUIREMENT")]
    pub pyperformance_package: Option<String>,
    /// A pyperformance manifest of your own; its default group runs unless --pyperformance says otherwise
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// Also pass these environment variables to pyperformance's benchmarks
    #[arg(long, value_name = "VARIABLES", value_delimiter = ',')]
    pub inherit_environ: Vec<String>,
    /// Run as many loops as this saved run or pyperf JSON did [default: the same in every run]
    #[arg(long, value_name = "FILE")]
    pub loops_from: Option<PathBuf>,
    /// The benchmark's name, for one script or the command line after --
    #[arg(long)]
    pub name: Option<String>,
    /// Repeats: how often each benchmark is launched
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    pub processes: u16,
    /// Also count by Python function, for `pystats where`; takes two more launches, and a C compiler
    #[arg(long)]
    pub functions: bool,
    /// Fail a benchmark if one of its launches takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Run only the Ith of N shares of the benchmarks, counted from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Also keep the raw dumps, in a folder for each benchmark
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub keep_dumps: Option<PathBuf>,
    /// How to keep each benchmark's dumps apart from all others
    #[arg(long, value_name = "MODE", default_value = "auto")]
    isolation: IsolationMode,
    /// Arguments for each script, or without scripts for the interpreter
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum IsolationMode {
    /// Private where that is allowed, or else shared
    Auto,
    /// Mount a folder of its own over /tmp/py_stats for each launch, on Linux
    Private,
    /// Redirect dumps with a preloaded library; needs a C compiler
    Shared,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds, above zero")
}

impl CollectOptions {
    pub fn names_benchmarks(&self) -> bool {
        self.manifest.is_some()
            || !(self.scripts.is_empty() && self.pyperformance.is_empty() && self.arguments.is_empty())
    }

    /// Also keeps the output from replacing the files that the plan reads.
    pub fn plan(&self, interpreter: &Path, context: &mut Context, observer: &dyn Observer) -> Result<Plan> {
        for input in self.scripts.iter().chain(&self.loops_from).chain(&self.manifest) {
            context.protect(input, true);
        }
        context.protect(interpreter, true);
        let mut pyperformance = self.pyperformance.clone();
        if let Some(manifest) = &self.manifest {
            manifest.metadata().map_err(|error| Error::in_file(manifest.display(), error))?;
            if pyperformance.is_empty() {
                pyperformance.push("default".to_owned());
            }
        }
        if pyperformance.is_empty() && self.pyperformance_package.is_some() {
            return Err(Error::new("--pyperformance-package needs --pyperformance or --manifest"));
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let picked = context.benchmarks.clone();
        Ok(Plan {
            interpreter: interpreter.to_owned(),
            programs: collect::programs(&self.scripts, &self.arguments, self.name.as_deref(), observer)?,
            pyperformance,
            manifest: self.manifest.clone(),
            inherit_environ: self.inherit_environ.clone(),
            pyperformance_package: self.pyperformance_package.clone(),
            loops: self.loops_from.as_deref().map(collect::loops::read).transpose()?,
            processes: self.processes.into(),
            jobs: context.flags.jobs.map_or(cores, usize::from),
            timeout: self.timeout,
            shard: self.shard,
            isolation: match self.isolation {
                IsolationMode::Auto => None,
                IsolationMode::Private => Some(Isolation::Private),
                IsolationMode::Shared => Some(Isolation::Shared),
            },
            keep_dumps: self.keep_dumps.clone(),
            functions: if self.functions { Watch::Always } else { Watch::Never },
            wanted: Some(std::sync::Arc::new(move |name| picked.keeps(&[name]))),
        })
    }
}
