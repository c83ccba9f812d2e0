//! Chooses the version and tables that label a run.

use std::sync::Arc;

use super::Run;
use crate::diagnostics::{Diagnostic, Severity};
use crate::version::checkout::Checkout;
use crate::version::{Tables, Version};

/// Where tables came from, from the least to the most trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    BuiltIn,
    /// The three tables that the 3.13+ scripts save, laid over built-in ones.
    Saved,
    /// A checkout, read now or when the file was saved.
    Checkout,
}

#[derive(Debug, Clone)]
pub struct Labels {
    pub version: Version,
    pub tables: Arc<Tables>,
    pub source: Source,
}

impl Labels {
    pub fn built_in(version: Version) -> Self {
        Self { version, tables: version.built_in_tables().clone(), source: Source::BuiltIn }
    }
}

/// What the user said about the build.
#[derive(Debug, Clone, Default)]
pub struct LabelChoice {
    pub python: Option<Version>,
    pub checkout: Option<Checkout>,
}

impl LabelChoice {
    /// Relabels a run with the checkout's tables, unless it has tables of its own or is plainly from
    /// another version. Returns a warning in the second case.
    pub fn apply_checkout(&self, run: &mut Run) -> Option<Diagnostic> {
        let checkout = self.checkout.as_ref().filter(|_| run.labels.source == Source::BuiltIn)?;
        let version = self.python.unwrap_or(checkout.version);
        let labels = Labels { version, tables: checkout.tables.clone(), source: Source::Checkout };
        let fits_as_well = || {
            let mut trial = Run::new(String::new(), run.counters.clone(), labels.clone());
            trial.damaged_files = run.damaged_files;
            trial.misfits().len() <= run.misfits().len()
        };

        // Early in its development, a version writes the keys of the one before.
        let is_near = checkout.version.min(Version::NEWEST).minor().abs_diff(run.version().minor()) <= 1;
        if version == run.version() || is_near && fits_as_well() {
            run.relabel(labels);
            return None;
        }
        let message = format!(
            "these are {} counters, but --cpython {} is a {} checkout; using the built-in tables",
            run.version(),
            checkout.name,
            checkout.version
        );
        Some(Diagnostic::new(Severity::Warning, &run.name, message))
    }
}
