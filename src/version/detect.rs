//! Telling the version from the keys.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use super::Version;
use crate::key::{self, Field, Key, Kind, Table};

/// A set of the known versions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Versions(u16);

impl Versions {
    pub fn matching(test: impl Fn(Version) -> bool) -> Self {
        Self(Version::known().filter(|version| test(*version)).fold(0, |bits, version| bits | 1 << version.index()))
    }

    pub fn contains(self, version: Version) -> bool {
        self.0 & 1 << version.index() != 0
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Version> {
        Version::known().filter(move |version| self.contains(*version))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.iter().map(|version| version.to_string()).collect::<Vec<_>>().join(" or "))
    }
}

/// What some keys say about their version. Signs combine by `|`, which is cheap enough for every line.
///
/// The low half holds the versions that cannot have written the keys. The high half holds those
/// whose tables lack an opcode, which a development branch of that version may still have added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Signs(u32);

/// The opcode lines and call lines are over, so a missing `Calls via` means something.
const REACHED_OBJECTS: u32 = 1 << 15;

impl Signs {
    pub fn of(key: &str) -> Self {
        let only = |test: &dyn Fn(Version) -> bool| u32::from(Versions::matching(|version| !test(version)).0);
        Self(match Key::parse(key) {
            Key::Instruction { table: Table::Opcode, name, field } => match key::number(name) {
                Some(number) => {
                    let is_marker = field == Field::Kind(Kind::Specializable);
                    only(&Version::numbers_opcodes)
                        | unlikely(|version| is_marker && version.markers().contains(&number))
                }
                None => {
                    let telling_name = if let Field::Pair(successor) = field { successor } else { name };
                    only(&|version| !version.numbers_opcodes()) | unlikely_name(telling_name)
                }
            },
            _ => match key {
                _ if key.starts_with("Calls via ") || key.starts_with("Object method cache") => {
                    only(&|version| version >= Version::V3_12)
                }
                "Object increfs" => only(&|version| version <= Version::V3_13),
                "Object mortal increfs" => only(&|version| version >= Version::V3_14),
                "Object allocations" => REACHED_OBJECTS,
                _ => 0,
            },
        })
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub fn of_all<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        keys.into_iter().map(Self::of).fold(Self::default(), BitOr::bitor)
    }

    fn possible(self) -> Versions {
        let possible = Versions::matching(|version| !Versions(self.0 as u16).contains(version));
        if self.0 & REACHED_OBJECTS != 0 && possible.contains(Version::V3_11) {
            return Versions::matching(|version| version == Version::V3_11);
        }
        possible
    }

    fn likely(self) -> Versions {
        Versions(self.possible().0 & !((self.0 >> 16) as u16))
    }

    /// The versions that may have written the keys: none if they are a mixture.
    pub fn candidates(self) -> Versions {
        Some(self.likely()).filter(|likely| !likely.is_empty()).unwrap_or(self.possible())
    }

    /// The oldest version that fits, or the newest possible one if the opcodes fit none.
    pub fn version(self) -> Option<Version> {
        self.likely().iter().next().or_else(|| self.possible().iter().next_back())
    }

    /// Whether opcodes were marked specializable that only 3.11 marks, and others that only 3.12 does.
    pub fn marks_like_both_numbered_versions(self) -> bool {
        let unlikely = Versions((self.0 >> 16) as u16);
        self.possible().contains(Version::V3_12)
            && unlikely.contains(Version::V3_11)
            && unlikely.contains(Version::V3_12)
    }
}

/// Marks the versions without a trait as unlikely, provided that some version has it.
fn unlikely(has_trait: impl Fn(Version) -> bool) -> u32 {
    match Versions::matching(has_trait) {
        having if having.is_empty() => 0,
        having => u32::from(!having.0) << 16,
    }
}

fn unlikely_name(name: &str) -> u32 {
    unlikely(|version| !version.numbers_opcodes() && version.built_in_tables().knows(name))
}

impl BitOr for Signs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Signs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates(keys: &[&str]) -> String {
        Signs::of_all(keys.iter().copied()).candidates().to_string()
    }

    #[test]
    fn a_cut_dump_leaves_the_version_open() {
        assert_eq!(candidates(&["opcode[1].execution_count"]), "3.11 or 3.12");
        assert_eq!(candidates(&["opcode[26].specializable"]), "3.12");
        assert_eq!(candidates(&["opcode[1].execution_count", "Object allocations"]), "3.11");
        assert_eq!(candidates(&["opcode[NOP].execution_count"]), "3.13 or 3.14 or 3.15");
    }

    #[test]
    fn opcode_names_tell_3_14_from_3_15() {
        let with = |opcode: &str| candidates(&["Object mortal increfs", &format!("opcode[{opcode}].execution_count")]);
        assert_eq!(with("LOAD_CONST_MORTAL"), "3.14");
        assert_eq!(with("CALL_EX_PY"), "3.15");
        assert_eq!(with("BRAND_NEW"), "3.14 or 3.15");
    }

    #[test]
    fn a_mixture_has_no_version() {
        assert_eq!(candidates(&["Object increfs", "Object mortal increfs"]), "");
        assert_eq!(candidates(&["opcode[1].execution_count", "opcode[NOP].execution_count"]), "");
    }
}
