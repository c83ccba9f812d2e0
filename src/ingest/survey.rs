//! What only all of an input's dumps together can tell: their version, and which oddities are no damage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::counters::{Counters, Origin};
use crate::diagnostics::{Diagnostic, Error, Result, Severity};
use crate::run::LabelChoice;
use crate::scan::{Assessment, Damage, Imbalance, Missing, Quotes};
use crate::version::Version;
use crate::version::detect::Clues;

/// A hole is a disk block or more, which holds over a hundred keys.
const MAX_KEYS_A_BUILD_DROPS: usize = 64;
/// With no other dump to confirm it, the benefit of the doubt ends below the smallest disk sector.
const MAX_KEYS_ONE_DUMP_DROPS: usize = 8;

/// What a failed check means, in the light of the other dumps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    Sound,
    /// Whole, but threads lost a few increments.
    Raced,
    /// Damage or a development build: nothing in the input says which.
    Suspect,
    Damaged,
}

/// Each worker keeps one, and they are combined at the end.
#[derive(Default)]
pub struct Survey {
    /// Files with at least one counted line.
    pub dumps: u64,
    /// Damaged files that an earlier reading of the input found.
    pub left_out: u64,
    clues: Clues,
    has_novel_keys: bool,
    most_markers: u64,
    /// The first file with each set of clues, and whether it mixes versions in itself.
    first_files: BTreeMap<(Clues, bool), Arc<Origin>>,
    /// Whether some dump that counted anything has as many pairs as executions.
    has_balanced_dump: bool,
    has_dump_with_all_uops: bool,
    /// How many files have each [`Imbalance::pattern`].
    imbalances: BTreeMap<u64, u64>,
    /// A few of the different ways in which files have bad lines, or have none.
    bad_lines: BTreeSet<Vec<String>>,
}

impl Survey {
    pub fn add(&mut self, origin: &Arc<Origin>, assessment: &Assessment, bad_lines: &Quotes) {
        self.dumps += 1;
        self.clues |= assessment.clues;
        self.has_novel_keys |= assessment.has_novel_keys;
        self.most_markers = self.most_markers.max(assessment.markers_per_dump);
        self.note_file((assessment.clues, assessment.mixes_versions), origin);
        match &assessment.damage {
            Some(Damage::Unbalanced(imbalance)) => *self.imbalances.entry(imbalance.pattern).or_default() += 1,
            None => {
                self.has_balanced_dump |= !assessment.is_idle;
                self.has_dump_with_all_uops |= assessment.has_uops;
            }
            Some(_) => {}
        }
        if self.bad_lines.len() < 2 {
            let without_numbers = |(_, line): &(u64, String)| line.replace(|letter: char| letter.is_ascii_digit(), "");
            self.bad_lines.insert(bad_lines.first.iter().map(without_numbers).collect());
        }
    }

    fn note_file(&mut self, kind: (Clues, bool), origin: &Arc<Origin>) {
        let first = self.first_files.entry(kind).or_insert_with(|| origin.clone());
        if origin < first {
            *first = origin.clone();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.dumps += other.dumps;
        self.clues |= other.clues;
        self.has_novel_keys |= other.has_novel_keys;
        self.most_markers = self.most_markers.max(other.most_markers);
        self.has_balanced_dump |= other.has_balanced_dump;
        self.has_dump_with_all_uops |= other.has_dump_with_all_uops;
        self.bad_lines.extend(other.bad_lines);
        for (pattern, files) in other.imbalances {
            *self.imbalances.entry(pattern).or_default() += files;
        }
        for (kind, origin) in &other.first_files {
            self.note_file(*kind, origin);
        }
    }

    /// The version that the user gave, or else the one that wrote all the dumps.
    pub fn version(&self, input: &str, choice: &LabelChoice) -> Result<Version> {
        let stated = choice.stated_version(self.clues);
        // Opcode numbers mean something else in each version, so no option can make their sum meaningful.
        if (stated.is_none() || self.clues.has_numbered_opcodes())
            && let Some(mixture) = self.mixture()
        {
            return Err(Error::new(format!("dumps of different CPython versions cannot be added up: {mixture}")));
        }
        stated
            .or(self.clues.version())
            .ok_or_else(|| Error::in_file(input, "holds dumps of different CPython versions"))
    }

    /// For a mixture that [`Self::version`] accepted on the user's word.
    pub fn mixture_warning(&self, input: &str) -> Option<Diagnostic> {
        let message = format!("added up dumps that seem to be of different CPython versions: {}", self.mixture()?);
        Some(Diagnostic::new(Severity::Warning, input, message))
    }

    /// Names the first files that one version cannot have written.
    fn mixture(&self) -> Option<String> {
        let mut files: Vec<_> = self.first_files.iter().map(|(kind, origin)| (origin, *kind)).collect();
        files.sort();
        for (at, &(file, (clues, mixes_versions))) in files.iter().enumerate() {
            if mixes_versions {
                return Some(format!("{} holds more than one", file.name));
            }
            if let Some((other, (theirs, _))) = files[..at].iter().find(|(_, (theirs, _))| theirs.contradict(clues)) {
                return Some(format!("{} is from {theirs}, and {} from {clues}", other.name, file.name));
            }
        }
        None
    }

    fn has_witnesses(&self) -> bool {
        self.dumps + self.left_out > 1
    }

    /// Then the build itself writes a line that is no count.
    pub fn has_same_bad_lines_in_all(&self) -> bool {
        self.dumps > 1 && self.bad_lines.len() == 1
    }

    /// `total` has the sums of all the files.
    pub fn weigh(&self, damage: &Damage, has_bad_lines: bool, total: &Counters) -> Ruling {
        let is_suspect = match damage {
            Damage::Raced { .. } => return Ruling::Raced,
            Damage::LinesMissing(missing) => return self.weigh_missing(missing, total),
            Damage::Unfamiliar => true,
            // The ends of a hole seldom join into a good line.
            Damage::Unbalanced(imbalance) => !(imbalance.is_like_hole && has_bad_lines) && self.may_be_usual(imbalance),
            Damage::UopsMissing => self.dumps > 1 && !self.has_dump_with_all_uops && !has_bad_lines,
            Damage::CutMidLine(_) | Damage::CutAtLineEnd => false,
        };
        if is_suspect { Ruling::Suspect } else { Ruling::Damaged }
    }

    /// A build that miscounts an opcode does so in every dump that runs it. No two holes are alike.
    fn may_be_usual(&self, imbalance: &Imbalance) -> bool {
        let recurs = self.imbalances.get(&imbalance.pattern) > Some(&1);
        if imbalance.is_like_hole {
            recurs && self.imbalances.len() == 1 && !self.has_balanced_dump
        } else {
            recurs || !self.has_balanced_dump
        }
    }

    /// The run's own dumps know which lines the build writes better than our tables, which cannot foresee what the
    /// main branch drops.
    fn weigh_missing(&self, missing: &Missing, total: &Counters) -> Ruling {
        let lacks_markers = missing.markers_left.is_some();
        let others_have_them = missing.keys.iter().any(|key| total.get(key).is_some())
            || missing.markers_left.is_some_and(|left| left < self.most_markers);
        let (has_witnesses, may_be_main) = (self.has_witnesses(), self.clues.version() >= Some(Version::NEWEST));
        let most_keys = match (missing.is_closed, has_witnesses) {
            (true, true) => MAX_KEYS_A_BUILD_DROPS,
            (false, false) => 0,
            _ => MAX_KEYS_ONE_DUMP_DROPS,
        };
        if others_have_them || missing.keys.len() > most_keys || lacks_markers && !has_witnesses && !missing.is_balanced
        {
            Ruling::Damaged
        } else if may_be_main || missing.is_closed && (has_witnesses || self.has_novel_keys && !lacks_markers) {
            Ruling::Sound
        } else {
            Ruling::Suspect
        }
    }
}
