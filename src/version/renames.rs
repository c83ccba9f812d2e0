//! Names that stand for the same work, so that a change of spelling is not reported as news.

use super::Version;

/// Instructions that do one job without forming a family: each `(variant, name to report)`.
const VARIANTS: &[(&str, &str)] = &[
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

/// The renames that lie between two versions.
#[derive(Clone, Copy)]
pub struct Renames {
    older: u8,
    newer: u8,
}

impl Renames {
    pub fn between(one: Version, other: Version) -> Self {
        Self { older: one.min(other).minor(), newer: one.max(other).minor() }
    }

    /// The name under which both versions' counts for `name` are reported.
    pub fn common_name(self, name: &str) -> &str {
        let crossed = CHANGES.iter().filter(|(since, ..)| self.older < *since && *since <= self.newer);
        let mut renames = VARIANTS.iter().copied().chain(crossed.map(|&(_, from, to)| (from, to)));
        renames.find(|(from, _)| *from == name).map_or(name, |(_, to)| to)
    }

    /// The name under which a family's failure kind is reported. `BINARY_SUBSCR`'s `array` became `BINARY_OP`'s `subscr array`.
    pub fn failure_kind(self, family: &str, label: &str) -> String {
        let common = self.common_name(family);
        let prefix = if family == "BINARY_SUBSCR" && common != family { "subscr " } else { "" };
        format!("{common}: {prefix}{label}")
    }
}
