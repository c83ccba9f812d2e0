//! Spreads work over the workers, and keeps track of the benchmarks that have failed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Observer;
use super::launch::Outcome;
use crate::diagnostics::{Error, Result};
use crate::run::Failure;

pub struct Schedule<'a> {
    workers: rayon::ThreadPool,
    observer: &'a dyn Observer,
    /// The cause, by the benchmark's name.
    failures: Mutex<BTreeMap<String, String>>,
}

impl<'a> Schedule<'a> {
    pub fn new(jobs: usize, observer: &'a dyn Observer) -> Result<Self> {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
        let workers = workers.map_err(|error| Error::new(format!("cannot start {jobs} workers: {error}")))?;
        Ok(Self { workers, observer, failures: Mutex::default() })
    }

    /// Does the work for each item, and gives the results in the items' order.
    pub fn run<Item: Sync, T: Send>(
        &self,
        stage: &str,
        items: &[Item],
        work: impl Fn(&Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.observer.start_stage(stage, items.len());
        let step = |item| {
            let result = work(item)?;
            self.observer.finish_step();
            Ok(result)
        };
        // Items take seconds or minutes, so an idle worker must be able to take any single one.
        self.workers.install(|| items.par_iter().with_max_len(1).map(step).collect())
    }

    /// The outcome's value. A fault is reported and recorded, once for each benchmark.
    pub fn unless_failed<T>(&self, benchmark: &str, outcome: Outcome<T>) -> Option<T> {
        let fault = match outcome {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        let mut failures = self.causes();
        if !failures.contains_key(benchmark) {
            self.observer.failure(&format!("{benchmark}: {}", fault.reason), &fault.output);
            let last_line = fault.output.lines().last().map(|line| format!(" ({})", line.trim()));
            failures.insert(benchmark.to_owned(), fault.reason + &last_line.unwrap_or_default());
        }
        None
    }

    pub fn has_failed(&self, benchmark: &str) -> bool {
        self.causes().contains_key(benchmark)
    }

    pub fn failures(&self) -> BTreeSet<Failure> {
        self.causes().clone().into_iter().map(|(benchmark, cause)| Failure { benchmark, cause }).collect()
    }

    fn causes(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
