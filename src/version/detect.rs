//! Telling the version from the keys.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};
use std::sync::LazyLock;

use super::{Version, always_written};
use crate::key::{self, Field, Key, Kind, Table};

/// Only from 3.15 do dumps mark this opcode specializable.
pub const MARKER_OF_3_15: &str = "opcode[CALL_FUNCTION_EX].specializable";

/// A set of versions. The last of [`Version::known`] stands for every later one too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Versions(u16);

impl Versions {
    fn matching(test: impl Fn(Version) -> bool) -> Self {
        Self(Version::known().filter(|version| test(*version)).fold(0, |bits, version| bits | 1 << version.rank()))
    }

    pub fn contains(self, version: Version) -> bool {
        self.0 & 1 << version.rank() != 0
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Version> {
        Version::known().filter(move |version| self.contains(*version))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// For each opcode's name, the versions that write it. Those that write numbers are left out.
static VERSIONS_WITH_NAME: LazyLock<ahash::HashMap<&str, Versions>> = LazyLock::new(|| {
    let mut versions = ahash::HashMap::<&str, Versions>::default();
    for version in Version::known().filter(|version| !version.numbers_opcodes()) {
        let tables = version.built_in_tables();
        let names = tables.opcodes.keys().chain(&tables.specialized).map(String::as_str);
        for name in names.chain(version.retired_opcodes().iter().copied()) {
            versions.entry(name).or_default().0 |= 1 << version.rank();
        }
    }
    versions
});

/// What some keys say about their version. Clues combine by `|`, which is cheap enough for every line.
///
/// The low half holds the versions that cannot have written the keys. The high half holds those
/// whose tables lack an opcode, which a development branch of that version may still have added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clues(u32);

/// The opcode lines and call lines are over, so a missing `Calls via` means something.
const REACHED_OBJECTS: u32 = 1 << 15;
/// The keys come from whole dumps, so any always-written key that they lack means something.
const IS_WHOLE: u32 = 1 << 14;
const HAS_NUMBERED_OPCODES: u32 = 1 << 13;

impl Clues {
    /// `key` is `text`, parsed.
    pub fn of(text: &str, key: Key) -> Self {
        match key {
            Key::Instruction { table: Table::Opcode, name, field } => Self::of_opcode(text, name, field),
            Key::Plain => Self::of_plain_key(text),
            _ => Self::default(),
        }
    }

    fn of_opcode(text: &str, name: &str, field: Field) -> Self {
        if let Some(number) = key::number(name) {
            let is_marker = field == Field::Kind(Kind::Specializable);
            return Self(HAS_NUMBERED_OPCODES)
                | Self::only(Version::numbers_opcodes)
                | Self::likely(|version| is_marker && version.markers().contains(&number));
        }
        if text == MARKER_OF_3_15 {
            return Self::only(|version| version >= Version::V3_15);
        }
        let name = if let Field::Pair(successor) = field { successor } else { name };
        let versions = VERSIONS_WITH_NAME.get(name).copied().unwrap_or_default();
        Self::only(|version| !version.numbers_opcodes()) | Self::likely(|version| versions.contains(version))
    }

    fn of_plain_key(text: &str) -> Self {
        match text {
            "Object increfs" => Self::only(|version| version <= Version::V3_13),
            "Object mortal increfs" => Self::only(|version| version >= Version::V3_14),
            always_written::FIRST_OF_3_16 => Self::only(|version| version >= Version::V3_16),
            "Object allocations" => Self(REACHED_OBJECTS | IS_WHOLE),
            _ if text.starts_with("Calls via ") || text.starts_with("Object method cache") => {
                Self::only(|version| version >= Version::V3_12)
            }
            _ => Self::default(),
        }
    }

    /// Rules out the versions that fail `test`.
    fn only(test: impl Fn(Version) -> bool) -> Self {
        Self(Versions::matching(|version| !test(version)).0.into())
    }

    /// Makes the versions that fail `test` unlikely, provided that some version passes it.
    fn likely(test: impl Fn(Version) -> bool) -> Self {
        let passing = Versions::matching(test);
        if passing.is_empty() { Self::default() } else { Self(u32::from(!passing.0) << 16) }
    }

    /// The keys that a damaged file lacks may have been lost, so they are no clue.
    pub fn of_damaged_file(self) -> Self {
        Self(self.0 & !IS_WHOLE)
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    fn possible(self) -> Versions {
        let possible = Versions::matching(|_| true).without(Versions(self.0 as u16));
        if self.0 & REACHED_OBJECTS != 0 && possible.contains(Version::V3_11) {
            return Versions::matching(|version| version == Version::V3_11);
        }
        possible
    }

    fn unlikely(self) -> Versions {
        Versions((self.0 >> 16) as u16)
    }

    /// Whether some build of `version` could have written the keys.
    pub fn allow(self, version: Version) -> bool {
        self.possible().contains(version)
    }

    /// The versions that most likely wrote the keys: none if they are a mixture.
    pub fn candidates(self) -> Versions {
        let likely = self.possible().without(self.unlikely());
        if likely.is_empty() { self.possible() } else { likely }
    }

    /// The oldest version that fits, or else the newest possible release.
    pub fn version(self) -> Option<Version> {
        let oldest_likely = self.possible().without(self.unlikely()).iter().next();
        let newest_release = || self.possible().iter().rfind(|version| *version <= Version::NEWEST);
        oldest_likely.or_else(newest_release).or_else(|| self.possible().iter().next())
    }

    pub fn has_numbered_opcodes(self) -> bool {
        self.0 & HAS_NUMBERED_OPCODES != 0
    }

    /// Whether opcodes were marked specializable that only 3.11 marks, and others that only 3.12 does.
    pub fn mark_like_both_numbered_versions(self) -> bool {
        self.allow(Version::V3_12)
            && self.unlikely().contains(Version::V3_11)
            && self.unlikely().contains(Version::V3_12)
    }

    /// Whether one build cannot have written both sets of keys.
    ///
    /// Which opcodes run differs from one benchmark to the next, so a missing opcode shows nothing.
    /// But whole dumps of one build have the same always-written keys.
    pub fn contradict(self, other: Self) -> bool {
        let lacks_keys_of = |one: Self, other: Self| {
            one.0 & IS_WHOLE != 0 && one.possible().iter().next() < other.possible().iter().next()
        };
        self.candidates().0 & other.candidates().0 == 0 || lacks_keys_of(self, other) || lacks_keys_of(other, self)
    }
}

/// The version, or for a damaged file each release that it may be from.
impl fmt::Display for Clues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_open = |version| self.0 & IS_WHOLE == 0 && version <= Version::NEWEST;
        let versions = self.candidates().iter().filter(|&version| Some(version) == self.version() || is_open(version));
        write!(f, "{}", versions.map(|version| version.to_string()).collect::<Vec<_>>().join(" or "))
    }
}

impl BitOr for Clues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Clues {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(keys: &[&str]) -> Clues {
        keys.iter().map(|text| Clues::of(text, Key::parse(text))).fold(Clues::default(), BitOr::bitor)
    }

    fn whole(keys: &[&str]) -> Clues {
        clues(keys) | clues(&["opcode[NOP].execution_count", "Object allocations", "Object mortal increfs"])
    }

    #[test]
    fn a_cut_dump_leaves_the_version_open() {
        assert_eq!(clues(&["opcode[1].execution_count"]).to_string(), "3.11 or 3.12");
        assert_eq!(clues(&["opcode[26].specializable"]).to_string(), "3.12");
        assert_eq!(clues(&["opcode[1].execution_count", "Object allocations"]).to_string(), "3.11");
        assert_eq!(clues(&["opcode[NOP].execution_count"]).to_string(), "3.13 or 3.14 or 3.15");
    }

    #[test]
    fn markers_and_opcode_names_tell_the_later_versions_apart() {
        let version = |keys| whole(keys).to_string();
        assert_eq!(version(&["opcode[LOAD_CONST_MORTAL].execution_count"]), "3.14");
        assert_eq!(version(&["opcode[BRAND_NEW].execution_count"]), "3.14");
        assert_eq!(version(&["opcode[CALL_EX_PY].execution_count"]), "3.15");
        assert_eq!(version(&[MARKER_OF_3_15, "opcode[GET_YIELD_FROM_ITER].execution_count"]), "3.15");
        assert_eq!(version(&[MARKER_OF_3_15, "opcode[LOAD_CONST_MORTAL].execution_count"]), "3.15");
        assert_eq!(version(&[MARKER_OF_3_15, always_written::FIRST_OF_3_16]), "3.16");
    }

    #[test]
    fn only_a_whole_dump_contradicts_another_by_a_key_that_it_lacks() {
        let (older, newer) = (whole(&[]), whole(&[MARKER_OF_3_15]));
        assert!(older.contradict(newer) && newer.contradict(older));
        assert!(!older.of_damaged_file().contradict(newer));
        assert!(!older.contradict(whole(&["opcode[TRACE_RECORD].execution_count"])));
    }

    #[test]
    fn a_mixture_has_no_version() {
        assert_eq!(clues(&["Object increfs", "Object mortal increfs"]).version(), None);
        assert_eq!(clues(&["opcode[1].execution_count", "opcode[NOP].execution_count"]).version(), None);
    }
}
