//! The library's public face: a thin layer, so that the modules behind it can change.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Error};
use crate::ingest::{self, Detail, OnDamage, ReadOptions};
use crate::metrics::{self, Value};
use crate::source::Io;
use crate::version::Version;
use crate::version::checkout::Checkout;
use crate::{saved, script_report};

/// How to read an input. The default suits dumps from any released CPython.
#[derive(Debug, Clone)]
pub struct Reader {
    options: ReadOptions,
    cpython: Option<PathBuf>,
}

impl Default for Reader {
    fn default() -> Self {
        Self { options: ReadOptions { io: Io::Read, detail: Detail::Facts, ..ReadOptions::default() }, cpython: None }
    }
}

impl Reader {
    /// A reader with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads of the current rayon pool.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.options.jobs = Some(jobs);
        self
    }

    /// Chooses between reading files, which is the default, and mapping them.
    ///
    /// On Unix, the first mapping installs a SIGBUS handler that reports a shrinking file as damaged. It passes other
    /// faults on to the previous handler. [`Io::Read`] never installs it.
    pub fn io(mut self, io: Io) -> Self {
        self.options.io = io;
        self
    }

    /// Overrides the version that the keys show.
    pub fn python(mut self, version: Version) -> Self {
        self.options.labels.python = Some(version);
        self
    }

    /// Takes opcode and failure-kind names from a CPython checkout.
    pub fn cpython(mut self, checkout: impl Into<PathBuf>) -> Self {
        self.cpython = Some(checkout.into());
        self
    }

    /// Keeps each benchmark's sums, for [`Stats::benchmarks`].
    pub fn by_benchmark(mut self, wanted: bool) -> Self {
        self.options.detail = if wanted { Detail::Benchmarks } else { Detail::Facts };
        self
    }

    /// Also refuses dumps that are only suspected of damage, and runs that were saved with damaged dumps left out.
    pub fn strict(self, strict: bool) -> Self {
        self.on_damage(OnDamage::Strict, strict)
    }

    /// Leaves each damaged dump out whole, where by default it is an error. A strict reader refuses it even so.
    pub fn skip_damaged(self, skips: bool) -> Self {
        if self.options.on_damage == OnDamage::Strict { self } else { self.on_damage(OnDamage::Skip, skips) }
    }

    fn on_damage(mut self, choice: OnDamage, is_chosen: bool) -> Self {
        if is_chosen || self.options.on_damage == choice {
            self.options.on_damage = if is_chosen { choice } else { OnDamage::Refuse };
        }
        self
    }

    /// Says that the benchmarks are the folders `depth` levels below the input, or with 0 that there are none.
    /// Only a layout that can be read two ways needs this.
    pub fn benchmark_depth(mut self, depth: usize) -> Self {
        self.options.benchmark_depth = Some(depth);
        self
    }

    /// Reads a directory of dumps, one dump, saved JSON, an archive of those, or `-` for standard input.
    pub fn read(&self, input: impl AsRef<Path>) -> Result<Stats, Error> {
        let loaded = ingest::load(input.as_ref(), &self.resolve()?)?;
        Ok(Stats::new(loaded.run, loaded.diagnostics))
    }

    /// The settings as reading needs them, with the checkout read.
    pub(crate) fn resolve(&self) -> Result<ReadOptions, Error> {
        let mut options = self.options.clone();
        options.labels.checkout = self.cpython.as_deref().map(Checkout::read).transpose()?;
        Ok(options)
    }
}

/// The sums of one run, or of one of its benchmarks.
#[derive(Debug, Clone)]
pub struct Stats {
    run: crate::run::Run,
    benchmarks: Vec<Stats>,
    diagnostics: Vec<Diagnostic>,
}

impl Stats {
    fn new(mut run: crate::run::Run, diagnostics: Vec<Diagnostic>) -> Self {
        let benchmarks = run.benchmarks.drain(..).map(|benchmark| Self::new(benchmark, Vec::new())).collect();
        Self { run, benchmarks, diagnostics }
    }

    /// The input as it was given, or the benchmark's name.
    pub fn name(&self) -> &str {
        &self.run.name
    }

    /// The CPython version whose names and layout apply.
    pub fn python(&self) -> Version {
        self.run.version()
    }

    /// How many files were summed. JSON saved before December 2022 does not say.
    pub fn files(&self) -> Option<u128> {
        self.run.files()
    }

    /// What was wrong with the input or left out of it. Nothing is printed, so show these to your user.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// In name order; empty unless [`Reader::by_benchmark`] asked for them.
    pub fn benchmarks(&self) -> &[Stats] {
        &self.benchmarks
    }

    /// Each key as the dumps spell it, with its sum, in first-seen order.
    pub fn counters(&self) -> impl Iterator<Item = (&str, u128)> {
        self.run.counters().iter()
    }

    /// One metric, named as `pystats query` names it, arithmetic included.
    /// A name that is unknown or matches several is an error.
    pub fn metric(&self, name: &str) -> Result<Value, Error> {
        match &metrics::select(name, &[&self.run])?[..] {
            [metric] => Ok(metric.value(&self.run)),
            several => Err(Error::new(format!("'{name}' matches {} metrics", several.len()))),
        }
    }

    /// The markdown report of this version's `summarize_stats.py`.
    pub fn report(&self) -> String {
        script_report::markdown(&self.run, None)
    }

    /// The markdown comparison of this run, as base, with `head`.
    pub fn compare(&self, head: &Stats) -> String {
        script_report::markdown(&self.run, Some(&head.run))
    }

    /// The totals as `--json-output` saves them, which [`Reader::read`] and CPython's script both read.
    pub fn to_json(&self) -> String {
        saved::totals_to_json(&self.run)
    }
}
