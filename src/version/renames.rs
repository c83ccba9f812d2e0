//! Names that stand for the same work, so that a change of spelling is not reported as news.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::Version;

/// Instructions that do one job without forming a family: each `(instruction, name to report)`.
const SAME_JOB: &[(&str, &str)] = &[
    ("LOAD_FAST_BORROW", "LOAD_FAST"),
    ("LOAD_FAST_CHECK", "LOAD_FAST"),
    ("LOAD_FAST_LOAD_FAST", "LOAD_FAST"),
    ("LOAD_FAST_BORROW_LOAD_FAST_BORROW", "LOAD_FAST"),
    ("STORE_FAST_LOAD_FAST", "STORE_FAST"),
    ("STORE_FAST_STORE_FAST", "STORE_FAST"),
];

/// Each `(minor version that made the change, name, name to report)`, for families and plain keys alike.
const CHANGES: &[(u8, &str, &str)] = &[
    (12, "LOAD_METHOD", "LOAD_ATTR"),
    (12, "PRECALL", "CALL"),
    (12, "POP_JUMP_FORWARD_IF_FALSE", "POP_JUMP_IF_FALSE"),
    (12, "POP_JUMP_BACKWARD_IF_FALSE", "POP_JUMP_IF_FALSE"),
    (12, "POP_JUMP_FORWARD_IF_TRUE", "POP_JUMP_IF_TRUE"),
    (12, "POP_JUMP_BACKWARD_IF_TRUE", "POP_JUMP_IF_TRUE"),
    (12, "POP_JUMP_FORWARD_IF_NONE", "POP_JUMP_IF_NONE"),
    (12, "POP_JUMP_BACKWARD_IF_NONE", "POP_JUMP_IF_NONE"),
    (12, "POP_JUMP_FORWARD_IF_NOT_NONE", "POP_JUMP_IF_NOT_NONE"),
    (12, "POP_JUMP_BACKWARD_IF_NOT_NONE", "POP_JUMP_IF_NOT_NONE"),
    (12, "RETURN_CONST", "RETURN_VALUE"),
    (13, "CALL_KW", "CALL"),
    (13, "FORMAT_SIMPLE", "FORMAT_VALUE"),
    (13, "FORMAT_WITH_SPEC", "FORMAT_VALUE"),
    (13, "Object new values", "Object inline values"),
    (14, "BINARY_SUBSCR", "BINARY_OP"),
    (14, "LOAD_SMALL_INT", "LOAD_CONST"),
    (14, "RETURN_CONST", "RETURN_VALUE"),
    (14, "Object mortal increfs", "Object increfs"),
    (14, "Object immortal increfs", "Object increfs"),
    (14, "Object mortal decrefs", "Object decrefs"),
    (14, "Object immortal decrefs", "Object decrefs"),
    (14, "Object interpreter mortal increfs", "Object interpreter increfs"),
    (14, "Object interpreter immortal increfs", "Object interpreter increfs"),
    (14, "Object interpreter mortal decrefs", "Object interpreter decrefs"),
    (14, "Object interpreter immortal decrefs", "Object interpreter decrefs"),
];

/// The same for the members of families, except that each replaces a part of a name. They apply in this order.
const RESPELLINGS: &[(u8, &str, &str)] = &[
    (12, "_ADAPTIVE", ""),
    (12, "_QUICK", ""),
    (12, "COMPARE_OP_FLOAT_JUMP", "COMPARE_OP_FLOAT"),
    (12, "COMPARE_OP_INT_JUMP", "COMPARE_OP_INT"),
    (12, "COMPARE_OP_STR_JUMP", "COMPARE_OP_STR"),
    (12, "LOAD_METHOD_CLASS", "LOAD_ATTR_CLASS"),
    (12, "LOAD_METHOD_MODULE", "LOAD_ATTR_MODULE"),
    (12, "LOAD_METHOD_", "LOAD_ATTR_METHOD_"),
    (12, "PRECALL_BOUND_METHOD", "CALL_BOUND_METHOD_EXACT_ARGS"),
    (12, "PRECALL_", "CALL_"),
    (13, "CALL_NO_KW_", "CALL_"),
    (13, "CALL_PY_WITH_DEFAULTS", "CALL_PY_GENERAL"),
    (13, "FAST__LOAD_FAST", "FAST_LOAD_FAST"),
    (13, "FAST__STORE_FAST", "FAST_STORE_FAST"),
    (14, "BINARY_SUBSCR_", "BINARY_OP_SUBSCR_"),
    (14, "LOAD_FAST_BORROW", "LOAD_FAST"),
    (14, "LOAD_CONST_IMMORTAL", "LOAD_CONST"),
    (14, "LOAD_CONST_MORTAL", "LOAD_CONST"),
    (14, "JUMP_BACKWARD_NO_JIT", "JUMP_BACKWARD"),
    (14, "JUMP_BACKWARD_JIT", "JUMP_BACKWARD"),
    (15, "LOAD_CONST_IMMORTAL", "LOAD_CONST"),
    (15, "LOAD_CONST_MORTAL", "LOAD_CONST"),
    (15, "RESUME_CHECK_JIT", "RESUME_CHECK"),
];

/// The renames that lie between two versions.
#[derive(Debug, Clone, Copy)]
pub struct Renames {
    older: u8,
    newer: u8,
}

impl Renames {
    pub const ALL: Self = Self { older: 0, newer: u8::MAX };

    /// From the oldest of `versions` to the newest.
    pub fn across(versions: impl Iterator<Item = Version> + Clone) -> Self {
        let minors = versions.map(Version::minor);
        Self { older: minors.clone().min().unwrap_or(0), newer: minors.max().unwrap_or(0) }
    }

    /// `name`, and the families or plain keys that are reported under it.
    pub fn joined_names(self, name: &str) -> IndexSet<&str> {
        let mut names = IndexSet::from([name]);
        for (from, to) in self.crossed(CHANGES) {
            if to == name {
                names.insert(from);
            }
        }
        names
    }

    /// The name under which all versions' counts for a family or a plain key are reported.
    pub fn common_name(self, name: &str) -> &str {
        let mut renames = SAME_JOB.iter().copied().chain(self.crossed(CHANGES));
        renames.find(|(from, _)| *from == name).map_or(name, |(_, to)| to)
    }

    /// The same for one instruction or uop. Those that do the same job stay apart here, so that a shift between them shows.
    pub fn instruction(self, name: &str) -> Cow<'_, str> {
        let mut name = Cow::Borrowed(name);
        for (from, to) in self.crossed(RESPELLINGS) {
            if name.contains(from) {
                name = name.replace(from, to).into();
            }
        }
        let underscore = if name.starts_with('_') { "_" } else { "" };
        match self.crossed(CHANGES).find(|(from, _)| *from == &name[underscore.len()..]) {
            Some((_, to)) => format!("{underscore}{to}").into(),
            None => name,
        }
    }

    /// The name under which a family's failure kind is reported. `BINARY_SUBSCR`'s `array` became `BINARY_OP`'s `subscr array`.
    pub fn failure_kind(self, family: &str, label: &str) -> String {
        let common = self.common_name(family);
        let prefix = if family == "BINARY_SUBSCR" && common != family { "subscr " } else { "" };
        format!("{common}: {prefix}{label}")
    }

    fn crossed(self, table: &[(u8, &'static str, &'static str)]) -> impl Iterator<Item = (&'static str, &'static str)> {
        let crossed = table.iter().filter(move |(since, ..)| self.older < *since && *since <= self.newer);
        crossed.map(|&(_, from, to)| (from, to))
    }
}
