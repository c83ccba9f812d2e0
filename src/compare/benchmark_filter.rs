//! `--benchmark` and `--exclude-benchmark`: an input as if it had only some of its benchmarks.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostics::{Error, Result, suggestion};
use crate::ingest::Loaded;
use crate::measurements::{Sample, pyperf};
use crate::metrics::Pattern;
use crate::run::{Part, Run};

#[derive(Debug, Clone, Default)]
pub struct BenchmarkFilter {
    /// None stands for all.
    wanted: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// Every name that it was asked about, as a pattern need match in only one of several inputs.
    seen: Arc<Mutex<BTreeSet<String>>>,
}

impl BenchmarkFilter {
    pub fn new(wanted: &[String], excluded: &[String]) -> Self {
        let patterns = |texts: &[String]| texts.iter().map(|text| Pattern::new(text)).collect();
        Self { wanted: patterns(wanted), excluded: patterns(excluded), ..Self::default() }
    }

    pub fn keeps_all(&self) -> bool {
        self.wanted.is_empty() && self.excluded.is_empty()
    }

    /// Whether to keep the benchmark that goes by these names.
    pub fn keeps(&self, names: &[&str]) -> bool {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.extend(names.iter().map(|name| (*name).to_owned()));
        self.matches(names)
    }

    fn matches(&self, names: &[&str]) -> bool {
        let any_of =
            |patterns: &[Pattern]| patterns.iter().any(|pattern| names.iter().any(|name| pattern.matches(name)));
        (self.wanted.is_empty() || any_of(&self.wanted)) && !any_of(&self.excluded)
    }

    /// May leave an empty run. pyperf's benchmarks also go by the names of their scripts.
    pub fn apply(&self, loaded: &mut Loaded) -> Result<()> {
        if self.keeps_all() {
            return Ok(());
        }
        let keeps =
            |sample: &Sample| self.keeps(&[&sample.part, pyperf::script_of(&sample.part).unwrap_or(&sample.part)]);
        for file in loaded.samples.files.iter_mut().filter(|file| file.tool == pyperf::TOOL) {
            file.found.samples.retain(keeps);
        }
        let run = &mut loaded.run;
        run.facts.failures.retain(|failure| self.keeps(&[&failure.benchmark]));
        if run.benchmarks.is_empty() && !run.is_empty() {
            // One benchmark's saved file says which it is.
            let Some(name) = loaded.benchmark.as_ref().filter(|_| loaded.was_saved) else {
                return Err(Error::in_file(
                    &run.name,
                    "benchmarks cannot be picked, as it is not split into benchmarks",
                ));
            };
            if !self.keeps(&[name]) {
                *run = run.clone().without_counts();
            }
            return Ok(());
        }
        let part =
            |one: &Run| (one.name.clone(), Part { tally: one.counters().tally().clone(), facts: one.facts.clone() });
        let kept: Vec<_> = run.benchmarks.iter().filter(|one| self.keeps(&[&one.name])).map(part).collect();
        if kept.len() < run.benchmarks.len() {
            // What was lost in another benchmark is no concern of these.
            for other in run.benchmarks.iter().filter(|one| !self.matches(&[&one.name])) {
                run.facts.skipped_dumps = run.facts.skipped_dumps.saturating_sub(other.facts.skipped_dumps);
                run.facts.damaged_files = run.facts.damaged_files.saturating_sub(other.facts.damaged_files);
            }
            let keys = run.counters().interner().clone();
            let mut total = Part::total(&keys, kept.iter().map(|(_, part)| part))
                .map_err(|cause| Error::in_file(&run.name, cause))?;
            total.facts = total.facts.with_run_facts(run.facts.take_run_facts());
            *run = Run::from_parts(&run.name, run.labels.clone(), keys, total, kept);
        }
        Ok(())
    }

    /// Once all inputs are read: refuses a misspelt pattern, and patterns that leave nothing.
    pub fn check(&self) -> Result<()> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pattern) = self.wanted.iter().find(|pattern| !seen.iter().any(|name| pattern.matches(name))) {
            return Err(Error::new(format!(
                "no benchmark matches '{pattern}'{}",
                suggestion(&pattern.to_string(), &*seen)
            )));
        }
        if !self.keeps_all() && !seen.iter().any(|name| self.matches(&[name])) {
            return Err(Error::new("no benchmark is left after --exclude-benchmark"));
        }
        Ok(())
    }
}
