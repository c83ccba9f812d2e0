//! Chooses the version and tables that label a run.

use std::sync::Arc;

use super::Run;
use crate::diagnostics::{Diagnostic, Error, ErrorKind, Severity};
use crate::key::{self, FieldShape, Kind, Shape, Table};
use crate::version::checkout::Checkout;
use crate::version::detect::Clues;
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

    /// Whether these are from a more trusted source than `other`. `None` if they name some counter differently.
    pub fn outrank(&self, other: &Self) -> Option<bool> {
        let are_alike = Arc::ptr_eq(&self.tables, &other.tables) || self.tables.labels_like(&other.tables);
        (self.version == other.version && are_alike).then_some(self.source > other.source)
    }

    /// Why two files whose labels differ cannot be added up.
    pub fn differ(one: &str, other: &str) -> Error {
        Error::in_file(
            one,
            format!("its version or its opcode or kind tables differ from those of {other}; they cannot be added up"),
        )
        .of_kind(ErrorKind::Mismatch)
    }
}

impl Run {
    /// What the keys say about the version.
    pub fn clues(&self) -> Clues {
        let keys = self.counters.interner();
        let is_number = Vec::from_iter(keys.names().map(|name| key::number(name).is_some()));
        let (mut clues, mut is_seen) = (Clues::default(), vec![[false; 2]; is_number.len()]);
        for &slot in self.counters.tally().slots() {
            // Apart from a mark, an opcode's key shows only whether it is numbered, and the name that it ends with.
            if let Some(Shape::Instruction { table: Table::Opcode, field, .. }) = keys.shape(slot)
                && !matches!(field, FieldShape::Kind(Kind::Specializable))
                && let [first, last] = keys.tokens(slot).map(|token| token as usize)
                && std::mem::replace(&mut is_seen[last][usize::from(is_number[first])], true)
            {
                continue;
            }
            clues |= keys.parsed(slot).map(|parsed| Clues::of(parsed.text, parsed.key())).unwrap_or_default();
        }
        if self.facts.damaged_files > 0 || self.facts.suspect_dumps > 0 { clues.of_damaged_file() } else { clues }
    }

    /// Whether this run may be a shard of `other` that lacks the opcodes which tell their version.
    pub fn could_share_labels_of(&self, other: &Run) -> bool {
        let clues = self.clues();
        self.labels.source == Source::BuiltIn
            && clues.candidates().contains(other.version())
            && !clues.contradict(other.clues())
    }
}

/// What the user said about the build.
#[derive(Debug, Clone, Default)]
pub struct LabelChoice {
    pub python: Option<Version>,
    pub checkout: Option<Checkout>,
}

impl LabelChoice {
    /// The version that the user gave for dumps with these clues. A checkout gives it, unless its opcode
    /// tables would garble the dumps.
    pub fn stated_version(&self, clues: Clues) -> Option<Version> {
        if self.python.is_some() {
            return self.python;
        }
        let stated = self.checkout.as_ref()?.version;
        if stated.numbers_opcodes() || clues.has_numbered_opcodes() {
            return None;
        }
        let is_plausible = clues.allow(stated) || clues.version().is_none_or(|detected| stated.is_near(detected));
        is_plausible.then_some(stated)
    }

    /// Relabels a run with the checkout's tables, unless it has tables of its own or is plainly from
    /// another version. Returns a warning in the second case.
    pub fn apply_checkout(&self, run: &mut Run) -> Option<Diagnostic> {
        let checkout = self.checkout.as_ref()?;
        let version = self.python.unwrap_or(checkout.version);
        if run.labels.source != Source::BuiltIn {
            // A script's JSON does not state its version.
            if run.labels.source == Source::Saved && run.clues().candidates().contains(version) {
                run.relabel(Labels { version, ..run.labels.clone() });
            }
            return None;
        }
        let labels = Labels { version, tables: checkout.tables.clone(), source: Source::Checkout };
        let fits_as_well = || {
            let mut trial = Run::new(String::new(), run.counters.clone(), labels.clone());
            trial.facts.add_dump_counts(&run.facts);
            trial.misfits().len() <= run.misfits().len()
        };

        if version == run.version() || checkout.version.is_near(run.version()) && fits_as_well() {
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
