//! How to read inputs.

use std::path::{Path, PathBuf};

use super::stats::Stats;
use crate::diagnostics::{Error, ErrorKind};
use crate::ingest::{self, Detail, OnDamage, ReadOptions};
use crate::source::Io;
use crate::version::Version;
use crate::version::checkout::Checkout;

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

    /// Keeps each benchmark's sums and the spread between its repeats, which [`Stats::benchmarks`], [`Stats::changes`]
    /// and [`Stats::to_json_with_benchmarks`] need.
    pub fn by_benchmark(mut self, wanted: bool) -> Self {
        self.options.detail = if wanted { Detail::Spreads } else { Detail::Facts };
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
        Ok(Stats::new(ingest::load(input.as_ref(), &self.resolve()?)?, self.options.detail))
    }

    /// Adds up the shards of one run, with their benchmarks, as `pystats merge` does.
    ///
    /// ```
    /// use pystats::{ErrorKind, Reader};
    ///
    /// let sum = Reader::new().merge(["testdata/dumps/3.14/nbody", "testdata/dumps/3.14/richards"])?;
    /// assert_eq!(sum.files(), Some(6));
    ///
    /// let refused = Reader::new().merge(["testdata/dumps/3.13", "testdata/dumps/3.14"]).unwrap_err();
    /// assert_eq!(refused.kind(), ErrorKind::Mismatch);
    /// # Ok::<(), pystats::Error>(())
    /// ```
    pub fn merge(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Stats, Error> {
        let (options, mut diagnostics) = (ReadOptions { detail: Detail::Spreads, ..self.resolve()? }, Vec::new());
        let mut sum = ingest::load_sum(&paths(inputs)?, &options, false, |_, shard| {
            diagnostics.extend_from_slice(&shard.diagnostics);
        })?;
        sum.diagnostics.splice(..0, diagnostics);
        Ok(Stats::new(sum, options.detail))
    }

    /// The settings as reading needs them, with the checkout read.
    pub(crate) fn resolve(&self) -> Result<ReadOptions, Error> {
        let mut options = self.options.clone();
        options.labels.checkout = self.cpython.as_deref().map(Checkout::read).transpose()?;
        Ok(options)
    }
}

pub(super) fn paths(inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<PathBuf>, Error> {
    let paths = Vec::from_iter(inputs.into_iter().map(|input| input.as_ref().to_owned()));
    if paths.is_empty() { Err(Error::new("no input was given").of_kind(ErrorKind::Invalid)) } else { Ok(paths) }
}
