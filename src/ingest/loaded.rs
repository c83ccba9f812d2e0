//! What reading an input gives, and the checks that it must pass.

use std::sync::Arc;

use super::samples::Samples;
use crate::diagnostics::{Diagnostic, Error, ErrorKind, Result, Severity, counted, first_few};
use crate::origin::Origin;
use crate::run::Run;

pub struct Loaded {
    pub run: Run,
    pub samples: Samples,
    /// In a stable order. What the run lacks is not among them, as its facts say that.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the counts came from saved JSON and not from dumps.
    pub was_saved: bool,
    /// For a run without benchmarks that is one benchmark's saved file, or an archive of one folder: that name.
    pub benchmark: Option<String>,
    /// Files with their numbers of dumps. Always empty by the time the run leaves this module.
    pub(super) damaged: Vec<(Arc<Origin>, u64)>,
}

impl Loaded {
    pub fn new(run: Run, diagnostics: Vec<Diagnostic>) -> Self {
        Self { run, samples: Samples::default(), diagnostics, was_saved: false, benchmark: None, damaged: Vec::new() }
    }

    /// The diagnostics, and a warning for each thing that the run lacks.
    pub fn diagnostics_with_omissions(&self) -> Vec<Diagnostic> {
        let warning = |omission| Diagnostic::new(Severity::Warning, &self.run.name, omission);
        let mut all = self.diagnostics.clone();
        all.extend(self.run.facts.omissions().into_iter().map(warning));
        all.sort_by_key(Diagnostic::severity);
        all
    }

    /// Refuses a run that lacks damaged dumps, or that an earlier release summed from some.
    pub fn require_whole(&self, who_asks: &str) -> Result<()> {
        let facts = &self.run.facts;
        let run = match (facts.damaged_files, facts.skipped_dumps) {
            (0, 0) => return Ok(()),
            (0, skipped) => format!("a run with {} left out", counted(skipped, "damaged dump")),
            (damaged, _) => format!("a run that was saved from {}", counted(damaged, "damaged file")),
        };
        Err(Error::in_file(&self.run.name, format!("{who_asks} refuses {run}")).damaged(Vec::new()))
    }

    pub(super) fn require_no_doubt(&self) -> Result<()> {
        self.require_whole("--strict")?;
        if self.run.facts.suspect_dumps == 0 {
            return Ok(());
        }
        let cause = format!("--strict refuses {} that may be damaged", counted(self.run.facts.suspect_dumps, "dump"));
        Err(Error::in_file(&self.run.name, cause).damaged(self.diagnostics.clone()))
    }

    pub(super) fn require_counts(&self) -> Result<()> {
        let Run { name, facts, .. } = &self.run;
        if !self.run.is_empty() {
            return Ok(());
        }
        let cause = match &*first_few(facts.failures.iter().map(|failure| &failure.benchmark), 5) {
            "" if facts.skipped_dumps > 0 => {
                return Err(Error::in_file(name, "no usable dumps: all are damaged").damaged(self.diagnostics.clone()));
            }
            "" => "this run recorded nothing: it holds no pystats counters".to_owned(),
            failed => format!("this run has no counts, as every benchmark failed: {failed}"),
        };
        Err(Error::in_file(name, cause).of_kind(ErrorKind::Empty))
    }
}
