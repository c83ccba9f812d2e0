//! The grammar of counter keys.

use std::borrow::Cow;

use crate::diagnostics::excerpt;
use crate::limits;

/// The key under which the number of files is summed.
pub const FILE_COUNT: &str = "__nfiles__";

/// Names that saved JSON needs for itself.
pub const RESERVED: [&str; 7] =
    [FILE_COUNT, "_pystats", "_pystats_parts", "_specialized_instructions", "_stats_defines", "_defines", "metadata"];

/// The families of keys that are about one instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Opcode,
    Uops,
    UopPairs,
    Unsupported,
    ErrorIn,
}

/// In the order of [`Table`].
const TABLES: [(&str, Table); 5] = [
    ("opcode[", Table::Opcode),
    ("uops[", Table::Uops),
    ("uop[", Table::UopPairs),
    ("unsupported_opcode[", Table::Unsupported),
    ("error_in_opcode[", Table::ErrorIn),
];

/// The counters that an opcode has one of: the columns of the opcode × counter-kind array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Executions,
    Specializable,
    Deferred,
    Deopt,
    Failure,
    Hit,
    Miss,
    Success,
}

impl Kind {
    pub const ALL: [Kind; 8] = [
        Kind::Executions,
        Kind::Specializable,
        Kind::Deferred,
        Kind::Deopt,
        Kind::Failure,
        Kind::Hit,
        Kind::Miss,
        Kind::Success,
    ];

    pub fn spelling(self) -> &'static str {
        match self {
            Kind::Executions => "execution_count",
            Kind::Specializable => "specializable",
            Kind::Deferred => "specialization.deferred",
            Kind::Deopt => "specialization.deopt",
            Kind::Failure => "specialization.failure",
            Kind::Hit => "specialization.hit",
            Kind::Miss => "specialization.miss",
            Kind::Success => "specialization.success",
        }
    }
}

/// What follows `opcode[OP].` in a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field<'a> {
    Kind(Kind),
    Pair(&'a str),
    FailureKind(u32),
    Other(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key<'a> {
    Instruction {
        table: Table,
        name: &'a str,
        field: Field<'a>,
    },
    /// Starts like an instruction key but is not one: two lines glued together at a hole.
    Garbled,
    Plain,
}

impl<'a> Key<'a> {
    pub fn parse(key: &'a str) -> Self {
        for (prefix, table) in TABLES {
            if let Some(rest) = key.strip_prefix(prefix) {
                return Self::instruction(table, rest).unwrap_or(Key::Garbled);
            }
        }
        Key::Plain
    }

    fn instruction(table: Table, rest: &'a str) -> Option<Self> {
        let (name, rest) = bracketed_name(rest)?;
        let rest = rest.strip_prefix('.')?;
        let whole_subscript = |rest| bracketed_name(rest).filter(|(_, after)| after.is_empty()).map(|(name, _)| name);
        let field = if let Some(subscript) = rest.strip_prefix("pair_count[") {
            Field::Pair(whole_subscript(subscript)?)
        } else if let Some(subscript) = rest.strip_prefix("specialization.failure_kinds[") {
            Field::FailureKind(number(whole_subscript(subscript)?)?)
        } else if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.spelling() == rest) {
            Field::Kind(kind)
        } else {
            let stem =
                rest.split_once('[').map_or(Some(rest), |(stem, subscript)| whole_subscript(subscript).and(Some(stem)));
            stem.filter(|stem| is_word(stem)).and(Some(Field::Other(rest)))?
        };
        Some(Key::Instruction { table, name, field })
    }
}

/// A key that remembers how it parsed, so that it is parsed only once.
#[derive(Debug, Clone, Copy)]
pub struct ParsedKey<'a> {
    pub text: &'a str,
    /// That of `text`.
    pub shape: Shape,
}

/// A [`Key`] with lengths in place of its borrowed parts.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Instruction { table: Table, name_length: u16, field: FieldShape },
    Garbled,
    Plain,
}

#[derive(Debug, Clone, Copy)]
pub enum FieldShape {
    Kind(Kind),
    Pair,
    FailureKind(u32),
    Other,
}

impl<'a> ParsedKey<'a> {
    /// Refuses a key whose length or indices are past the limits.
    pub fn new(text: &'a str) -> Result<Self, String> {
        if text.len() > limits::KEY_BYTES {
            return Err(too_long(text.as_bytes()));
        }
        let key = Key::parse(text);
        if largest_index(text, key).is_some_and(|index| index > limits::INDEX) {
            return Err(format!("the index in '{text}' is past the limit of {}", limits::INDEX));
        }
        let shape = match key {
            Key::Instruction { table, name, field } => {
                let field = match field {
                    Field::Kind(kind) => FieldShape::Kind(kind),
                    Field::Pair(_) => FieldShape::Pair,
                    Field::FailureKind(kind) => FieldShape::FailureKind(kind),
                    Field::Other(_) => FieldShape::Other,
                };
                Shape::Instruction { table, name_length: name.len() as u16, field }
            }
            Key::Garbled => Shape::Garbled,
            Key::Plain => Shape::Plain,
        };
        Ok(Self { text, shape })
    }

    #[inline]
    pub fn key(self) -> Key<'a> {
        let (table, name_length, field) = match self.shape {
            Shape::Instruction { table, name_length, field } => (table, name_length, field),
            Shape::Garbled => return Key::Garbled,
            Shape::Plain => return Key::Plain,
        };
        let (name, rest) = self.text[TABLES[table as usize].0.len()..].split_at(name_length.into());
        let field = match field {
            FieldShape::Kind(kind) => Field::Kind(kind),
            FieldShape::Pair => Field::Pair(&rest["].pair_count[".len()..rest.len() - 1]),
            FieldShape::FailureKind(kind) => Field::FailureKind(kind),
            FieldShape::Other => Field::Other(&rest["].".len()..]),
        };
        Key::Instruction { table, name, field }
    }
}

/// Splits what follows a `[` at its `]`.
fn bracketed_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(memchr::memchr2(b'[', b']', text.as_bytes()).filter(|at| *at > 0)?);
    Some((name, rest.strip_prefix(']')?))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// Whether `line` starts as an instruction key does.
pub fn starts_like_instruction(line: &[u8]) -> bool {
    TABLES.iter().any(|(prefix, _)| line.starts_with(prefix.as_bytes()))
}

/// Early tier 2 builds left the underscore off some uop names, and the scripts put it back.
pub fn with_uop_underscore(key: &str) -> Cow<'_, str> {
    match key.strip_prefix("uops[") {
        Some(rest) if !rest.starts_with('_') => format!("uops[_{rest}").into(),
        _ => key.into(),
    }
}

/// From 3.15 a uop has a variant for each use of registers, such as `_SET_IP_r11`. This is the uop's own name.
pub fn without_register_suffix(uop: &str) -> &str {
    match uop.as_bytes() {
        [_, .., b'_', b'r', b'0'..=b'9', b'0'..=b'9'] => &uop[..uop.len() - "_r00".len()],
        _ => uop,
    }
}

/// Splits `stem[subscript]`.
pub fn subscripted(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(']')?.split_once('[')
}

/// A run of digits as a number, saturating so that a huge index still reads as one.
pub fn number(text: &str) -> Option<u32> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().unwrap_or(u32::MAX))
}

/// Splits `GC[2] collections` into its generation and counter.
pub fn gc_counter(key: &str) -> Option<(u32, &str)> {
    let (generation, counter) = key.strip_prefix("GC[")?.split_once(']')?;
    Some((number(generation)?, counter.trim()))
}

/// Splits `Calls via PyEval_EvalFrame[3]` into its stem and call kind.
pub fn call_kind(key: &str) -> Option<(&str, u32)> {
    let (stem, index) = subscripted(key).filter(|_| key.starts_with("Calls "))?;
    Some((stem, number(index)?))
}

fn largest_index(text: &str, key: Key) -> Option<u32> {
    match key {
        Key::Instruction { name, field: Field::Pair(successor), .. } => number(name).max(number(successor)),
        Key::Instruction { name, field: Field::FailureKind(index), .. } => number(name).max(Some(index)),
        Key::Instruction { name, .. } => number(name),
        _ => gc_counter(text).map(|(generation, _)| generation).or(call_kind(text).map(|(_, index)| index)),
    }
}

pub fn too_long(part: &[u8]) -> String {
    format!("a key is longer than the limit of {} bytes: '{}'", limits::KEY_BYTES, excerpt(part))
}

pub fn sum_too_large(key: &str) -> String {
    format!("the sum of '{key}' is past the limit of 2^100")
}

pub fn too_many() -> String {
    format!(
        "past the limit of {} distinct keys, or {} MiB of them",
        limits::DISTINCT_KEYS,
        limits::ALL_KEYS_BYTES >> 20
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instruction_keys_are_taken_apart() {
        let opcode = |name, field| Key::Instruction { table: Table::Opcode, name, field };
        assert_eq!(Key::parse("opcode[1].pair_count[2]"), opcode("1", Field::Pair("2")));
        assert_eq!(Key::parse("opcode[A].specialization.hit"), opcode("A", Field::Kind(Kind::Hit)));
        assert_eq!(Key::parse("opcode[A].specialization.failure_kinds[7]"), opcode("A", Field::FailureKind(7)));
        assert_eq!(Key::parse("opcode[A].cycles"), opcode("A", Field::Other("cycles")));
        assert_eq!(Key::parse("Frames pushed"), Key::Plain);
    }

    #[test]
    fn a_parsed_key_gives_back_its_parts() {
        let fields = ["pair_count[B]", "specializable", "specialization.failure_kinds[7]", "cycles[é]", "]"];
        for (prefix, _) in TABLES.into_iter().chain([("Frames [", Table::Opcode)]) {
            for text in fields.map(|field| format!("{prefix}Ä].{field}")) {
                assert_eq!(ParsedKey::new(&text).unwrap().key(), Key::parse(&text));
            }
        }
    }

    #[test]
    fn lines_glued_at_a_hole_are_garbled() {
        for key in [
            "opcode[22].execution_coopcode[114].pair_count[90]",
            "opcode[A].pair_count[LOAD_CONST_MORTAObject materialize dict (too big)",
            "opcode[22].execuObject frees",
            "opcode[2opcode[3].execution_count",
        ] {
            assert_eq!(Key::parse(key), Key::Garbled, "{key}");
        }
    }

    #[test]
    fn histogram_buckets_are_not_indices() {
        assert!(ParsedKey::new("Trace length[2147483648]").is_ok());
        assert!(ParsedKey::new("GC[4000000000] collections").is_err());
        assert!(ParsedKey::new("opcode[1].pair_count[99999999999999999999]").is_err());
    }
}
