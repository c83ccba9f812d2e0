//! Checks a file by what reading it showed: is it a dump, of which version, and is it whole?

use std::ops::Range;

use super::damage::{Damage, Imbalance, Missing};
use super::evidence::Class;
use super::findings::{Assessment, Findings};
use crate::version::Version;
use crate::version::always_written::{self, CHECKED};

/// The shortest whole dump has more standard lines than this.
const CERTAINLY_A_DUMP: u64 = 20;
/// Racing interpreters leave two tallies of the same events no further apart than one part in this many.
const RACE_TOLERANCE: u64 = 4;
/// A missing disk block among one opcode's pairs leaves at least this many others short of theirs.
const SHORT_AFTER_A_HOLE: usize = 30;

impl Findings {
    /// A README may quote a counter line, and a program's output may outnumber the dump that follows it.
    pub fn is_dump(&self) -> bool {
        let standard = self.counted - self.novel;
        !self.has_only_markers() && (standard >= CERTAINLY_A_DUMP || standard > self.program_output.count)
    }

    /// Whether the file stops before its first whole count.
    pub fn is_stub(&self) -> bool {
        let markers = self.evidence.markers().lines;
        self.lines > 0 && self.lines == markers + u64::from(self.unfinished.is_some())
    }

    /// A `specializable` line counts nothing, so those alone would pass for a run of zero.
    fn has_only_markers(&self) -> bool {
        self.counted - self.novel == self.evidence.markers().lines
    }

    /// How many dumps have got past their opcode lines.
    pub(super) fn dumps_begun(&self) -> u64 {
        self.evidence.always_written_lines()[CHECKED.first_key]
    }

    pub fn assess(&self) -> Assessment {
        if let Some(known) = &self.models_assessment
            && self.closed
            && self.unfinished.is_none()
            && self.bad_lines.count == 0
        {
            return known.clone();
        }
        let clues = self.evidence.clues;
        let version = clues.version();
        // A log may have lost the start of its first dump.
        let closed = version.map_or(0, |version| self.evidence.always_written_lines()[CHECKED.closing_key(version)]);
        let dumps = self.dumps_begun().max(closed).max(1);
        let damage = version.and_then(|version| self.damage(version, dumps));
        let is_whole = matches!(damage, None | Some(Damage::Raced { .. })) && self.bad_lines.count == 0;
        Assessment {
            clues: if is_whole { clues } else { clues.of_damaged_file() },
            mixes_versions: version.is_none() || self.mixes_neighbouring_versions(),
            dumps,
            is_idle: self.evidence.is_idle(),
            has_novel_keys: self.novel > 0,
            has_uops: self.evidence.uops_and_traces()[0] > 0,
            markers_per_dump: self.evidence.markers().sum / dumps,
            damage,
        }
    }

    /// Whether only some of the file's dumps have a line that all those of the newer version do.
    fn mixes_neighbouring_versions(&self) -> bool {
        let (evidence, dumps) = (&self.evidence, self.dumps_begun());
        if evidence.clues.mark_like_both_numbered_versions() {
            return evidence.always_written_lines()[CHECKED.first_call_kind] < dumps;
        }
        let newer = [evidence.class(Class::MarkerOf3_15).lines, evidence.always_written_lines()[CHECKED.first_of_3_16]];
        let only_some = newer.iter().any(|lines| (1..dumps).contains(lines));
        only_some && self.closed && self.bad_lines.count == 0 && self.is_balanced()
    }

    fn damage(&self, version: Version, dumps: u64) -> Option<Damage> {
        if let Some(text) = &self.unfinished {
            return Some(Damage::CutMidLine(text.clone()));
        }
        let keys = self.missing_keys(version, dumps);
        let [executions, pairs] = self.evidence.opcode_totals();
        if self.is_of_3_11_alpha(version) {
            return Some(Damage::Unfamiliar);
        }
        if !self.closed && (keys.is_empty() || executions != pairs) {
            return Some(Damage::CutAtLineEnd);
        }
        let has_raced = executions != pairs && self.may_have_raced(version);
        let imbalance = (executions != pairs && !has_raced).then(|| self.imbalance(executions, pairs));
        if imbalance.as_ref().is_some_and(|imbalance| imbalance.is_like_hole) {
            return imbalance.map(Damage::Unbalanced);
        }
        if self.lacks_uops(version, has_raced) {
            return Some(if self.closed { Damage::UopsMissing } else { Damage::CutAtLineEnd });
        }
        // An opcode's executions and pairs often balance, so a hole that takes whole opcodes shows only here.
        let markers_left = Some(self.evidence.markers().sum / dumps).filter(|left| *left < version.marker_lines());
        if !keys.is_empty() || markers_left.is_some() {
            let (is_closed, is_balanced) = (self.closed, self.is_balanced());
            return Some(Damage::LinesMissing(Missing { keys, is_closed, markers_left, is_balanced }));
        }
        imbalance.map(Damage::Unbalanced).or(has_raced.then_some(Damage::Raced { executions, pairs }))
    }

    /// The 3.11 alphas wrote neither today's closing line nor the freelist lines. A cut would not take those and leave
    /// the line after them.
    fn is_of_3_11_alpha(&self, version: Version) -> bool {
        let lines = self.evidence.always_written_lines();
        let has = |key: &str| always_written::KEYS.get_index_of(key).is_some_and(|at| lines[at] > 0);
        version == Version::V3_11 && !self.closed && has("Object allocations") && !has("Object frees to freelist")
    }

    fn imbalance(&self, executions: u64, pairs: u64) -> Imbalance {
        let short = self.opcode_tallies().filter(|(executions, pairs)| pairs < executions).count();
        let lacks_opcode = self.opcode_tallies().any(is_gone);
        let is_like_hole = lacks_opcode && short > 0 || short >= SHORT_AFTER_A_HOLE;
        let is_off = |tallies: (u64, u64)| if is_like_hole { is_gone(tallies) } else { tallies.0 != tallies.1 };
        let pattern =
            ahash::RandomState::with_seeds(0, 0, 0, 0).hash_one(Vec::from_iter(self.opcode_tallies().map(is_off)));
        Imbalance { executions, pairs, is_like_hole, pattern }
    }

    /// Each opcode's executions, and the pairs that end in it. The interpreter adds to both together.
    fn opcode_tallies(&self) -> impl Iterator<Item = (u64, u64)> {
        self.evidence.executions().iter().copied().zip(self.evidence.pairs().iter().copied())
    }

    fn is_balanced(&self) -> bool {
        self.opcode_tallies().all(|(executions, pairs)| executions == pairs)
    }

    /// From 3.12 to 3.14, interpreters that run at the same time share counters that are not atomic.
    ///
    /// A race leaves several opcodes a little off. A hole takes a hundred lines, and leaves some opcode without
    /// its executions or most of its pairs. Nor can missing lines give an opcode more pairs than executions.
    fn may_have_raced(&self, version: Version) -> bool {
        if !(Version::V3_12..=Version::V3_14).contains(&version) || self.bad_lines.count > 0 {
            return false;
        }
        let mut with_extra_pairs = 0;
        for (executions, pairs) in self.opcode_tallies() {
            if executions.abs_diff(pairs) > executions / RACE_TOLERANCE {
                return false;
            }
            with_extra_pairs += u32::from(pairs > executions);
        }
        with_extra_pairs >= 2
    }

    /// Each uop is counted once by name, and is the second of a pair unless it starts a trace.
    /// Machine-code JIT builds write no pairs, and a later version may count them differently.
    fn lacks_uops(&self, version: Version, has_raced: bool) -> bool {
        let [total, traces] = self.evidence.uops_and_traces();
        let least = if has_raced { total - total / RACE_TOLERANCE } else { total };
        let pairs = self.evidence.class(Class::UopPairs).sum;
        self.evidence.class(Class::UopExecutions).sum < least
            || version <= Version::NEWEST && pairs > 0 && pairs.wrapping_add(traces) < least
    }

    fn missing_keys(&self, version: Version, dumps: u64) -> Vec<&'static str> {
        let lines = self.evidence.always_written_lines();
        let [core, tier2] = always_written::positions(version);
        // Nearly every span is alike throughout, which this shows without a branch for each key.
        let all_have = |span: &Range<usize>, due| lines[span.clone()].iter().fold(0, |bits, n| bits | (n ^ due)) == 0;
        // A build either writes all of the tier 2 keys or none.
        let tier2_dumps = match tier2.first().map(|span| lines[span.start]) {
            Some(first) if tier2.iter().all(|span| all_have(span, first)) => first,
            _ => tier2.iter().cloned().flatten().map(|at| lines[at]).fold(0, u64::max),
        };
        let mut missing = Vec::new();
        for (spans, due) in [(core, dumps), (tier2, tier2_dumps.min(dumps))] {
            for span in spans.iter().filter(|span| !all_have(span, due)) {
                let keys =
                    span.clone().filter(|&at| lines[at] < due).filter_map(|at| always_written::KEYS.get_index(at));
                missing.extend(keys.map(|(key, _)| &**key));
            }
        }
        missing
    }
}

/// Whether pairs end in an opcode that has no executions.
fn is_gone((executions, pairs): (u64, u64)) -> bool {
    executions == 0 && pairs > 0
}
