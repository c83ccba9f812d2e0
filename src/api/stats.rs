//! One run's sums.

use std::sync::Arc;

use crate::diagnostics::{Diagnostic, Error, ErrorKind};
use crate::ingest::{Detail, Loaded};
use crate::metrics::{self, Value};
use crate::run::Run;
use crate::version::Version;
use crate::{saved, script_report};

/// The sums of one run, or of one of its benchmarks.
#[derive(Debug, Clone)]
pub struct Stats {
    whole: Arc<Run>,
    /// The position of this benchmark in the whole run.
    benchmark: Option<usize>,
    detail: Detail,
    benchmarks: Vec<Stats>,
    diagnostics: Vec<Diagnostic>,
}

impl Stats {
    pub(super) fn new(loaded: Loaded, detail: Detail) -> Self {
        let diagnostics = loaded.diagnostics_with_omissions();
        let whole = Arc::new(loaded.run);
        let part = |benchmark| Self {
            whole: whole.clone(),
            benchmark,
            detail,
            benchmarks: Vec::new(),
            diagnostics: Vec::new(),
        };
        let benchmarks = (0..whole.benchmarks.len()).map(Some).map(part).collect();
        Self { benchmarks, diagnostics, ..part(None) }
    }

    fn run(&self) -> &Run {
        self.benchmark.map_or(&self.whole, |at| &self.whole.benchmarks[at])
    }

    /// A total alone would be saved without its benchmarks, and judged otherwise than the command judges it.
    pub(super) fn run_with_benchmarks(&self) -> Result<&Run, Error> {
        if self.detail == Detail::Spreads {
            return Ok(self.run());
        }
        Err(Error::in_file(self.name(), "only its total was kept; read it with by_benchmark(true)")
            .of_kind(ErrorKind::Invalid))
    }

    /// The input as it was given, or the benchmark's name.
    pub fn name(&self) -> &str {
        &self.run().name
    }

    /// The CPython version whose names and layout apply.
    pub fn python(&self) -> Version {
        self.run().version()
    }

    /// How many files were summed. JSON saved before December 2022 does not say.
    pub fn files(&self) -> Option<u128> {
        self.run().files()
    }

    /// How many damaged dumps were left out, by [`Reader::skip_damaged`](super::Reader::skip_damaged) or before the
    /// run was saved.
    pub fn skipped_dumps(&self) -> u64 {
        self.run().facts.skipped_dumps
    }

    /// What was wrong with the input or left out of it. Nothing is printed, so show these to your user.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// In name order; empty unless [`Reader::by_benchmark`](super::Reader::by_benchmark) asked for them.
    pub fn benchmarks(&self) -> &[Stats] {
        &self.benchmarks
    }

    /// Each key as the dumps spell it, with its sum, in first-seen order.
    pub fn counters(&self) -> impl Iterator<Item = (&str, u128)> {
        self.run().counters().iter()
    }

    /// One metric, named as `pystats query` names it, arithmetic included.
    /// A name that is unknown or matches several is an error.
    pub fn metric(&self, name: &str) -> Result<Value, Error> {
        let found = metrics::select(name, &[self.run()]).and_then(|metrics| match &metrics[..] {
            [metric] => Ok(metric.value(self.run())),
            several => Err(Error::new(format!("'{name}' matches {} metrics", several.len()))),
        });
        found.map_err(|error| error.of_kind(ErrorKind::Invalid))
    }

    /// The markdown report of this version's `summarize_stats.py`.
    pub fn report(&self) -> String {
        script_report::markdown(self.run(), None)
    }

    /// The script's markdown comparison of this run, as base, with `head`. [`Self::changes`] gives figures.
    pub fn compare(&self, head: &Stats) -> String {
        script_report::markdown(self.run(), Some(head.run()))
    }

    /// The totals as `--json-output` saves them, which [`Reader::read`](super::Reader::read) and CPython's script both read.
    pub fn to_json(&self) -> String {
        saved::totals_to_json(self.run())
    }

    /// The whole run as `pystats merge` saves it: each benchmark, and the spread between its repeats.
    /// It must have been read [by benchmark](super::Reader::by_benchmark), or [merged](super::Reader::merge).
    ///
    /// ```
    /// let reader = pystats::Reader::new().by_benchmark(true);
    /// let file = tempfile::NamedTempFile::new()?;
    /// std::fs::write(&file, reader.read("testdata/dumps/3.14")?.to_json_with_benchmarks()?)?;
    ///
    /// assert_eq!(reader.read(&file)?.benchmarks()[0].name(), "nbody");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_json_with_benchmarks(&self) -> Result<String, Error> {
        let run = self.run_with_benchmarks()?;
        Ok(if self.benchmark.is_some() { saved::benchmark_to_json(run) } else { saved::to_json(run) })
    }
}
