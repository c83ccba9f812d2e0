//! The names that a CPython build gives to opcodes, failure kinds and call kinds.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::Version;

/// The `#define` names of each number, in source order.
pub type Kinds = IndexMap<u32, Vec<String>>;

/// Each run of a series has a copy, so the parts that a copy takes whole are shared.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tables {
    pub opcodes: Arc<IndexMap<String, u32, ahash::RandomState>>,
    pub specialized: IndexSet<String, ahash::RandomState>,
    pub families: IndexMap<String, Vec<String>>,
    pub failure_kinds: Arc<Kinds>,
    pub call_kinds: Arc<Kinds>,
}

impl Tables {
    /// Whether `name` is a specialized form, as opposed to a superinstruction or 3.11's adaptive stage.
    pub fn is_specialized(&self, name: &str) -> bool {
        self.specialized.contains(name) && !name.contains("__") && !self.is_adaptive(name)
    }

    pub fn is_adaptive(&self, name: &str) -> bool {
        name.contains("ADAPTIVE") && self.specialized.contains(name)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.opcodes.contains_key(name) || self.specialized.contains(name)
    }

    /// Makes `families` cover exactly `specialized`, filing strays under the longest opcode name they extend.
    pub fn reconcile_families(&mut self) {
        let Self { opcodes, specialized, families, .. } = self;
        for members in families.values_mut() {
            members.retain(|member| specialized.contains(member));
        }
        let filed: ahash::HashSet<&String> = families.values().flatten().collect();
        for name in Vec::from_iter(specialized.iter().filter(|name| !filed.contains(name))) {
            let mut stems = name.rmatch_indices('_').map(|(at, _)| &name[..at]);
            if let Some(family) = stems.find(|stem| opcodes.contains_key(*stem) && !specialized.contains(*stem)) {
                families.entry(family.to_owned()).or_default().push(name.clone());
            }
        }
        families.retain(|_, members| !members.is_empty());
    }

    /// Whether both would label every counter alike.
    pub fn labels_like(&self, other: &Self) -> bool {
        self.opcodes == other.opcodes
            && self.specialized == other.specialized
            && self.failure_kinds == other.failure_kinds
            && self.call_kinds == other.call_kinds
    }

    /// What `version`'s report calls failure kind `kind` of `family`.
    pub fn failure_kind_label(&self, version: Version, family: &str, kind: u32) -> String {
        let last_common_kind = if version == Version::V3_11 { 6 } else { 8 };
        let mut names = self.failure_kinds.get(&kind).into_iter().flatten();
        let name = if kind <= last_common_kind {
            names.next().map(String::as_str)
        } else {
            let prefix = failure_prefix(version, family);
            names.find_map(|name| name.strip_prefix(prefix)).map(|rest| rest.get(1..).unwrap_or(rest))
        };
        label(name, kind)
    }

    pub fn call_kind_label(&self, kind: u32) -> String {
        label(self.call_kinds.get(&kind).and_then(|names| names.first()).map(String::as_str), kind)
    }

    /// The form of the files under `data/`: one entry a line, so that a regenerated table diffs well.
    pub fn to_data_file(&self) -> String {
        use serde_json::Value;
        let entries = |value: &Value| -> Vec<String> {
            match value {
                Value::Object(map) => {
                    map.iter().map(|(key, value)| format!("{}: {value}", Value::from(&**key))).collect()
                }
                other => other.as_array().into_iter().flatten().map(Value::to_string).collect(),
            }
        };
        let whole = serde_json::to_value(self).unwrap_or_default();
        let parts = whole.as_object().into_iter().flatten().map(|(name, value)| {
            let (open, close) = if value.is_array() { ('[', ']') } else { ('{', '}') };
            match entries(value) {
                lines if lines.is_empty() => format!("  \"{name}\": {open}{close}"),
                lines => format!("  \"{name}\": {open}\n    {}\n  {close}", lines.join(",\n    ")),
            }
        });
        format!("{{\n{}\n}}\n", parts.collect::<Vec<_>>().join(",\n"))
    }
}

fn failure_prefix(version: Version, family: &str) -> &str {
    match family {
        "LOAD_SUPER_ATTR" => "SUPER",
        "PRECALL" => "CALL",
        "FOR_ITER" | "SEND" if version >= Version::V3_12 => "ITER",
        "GET_ITER" if version >= Version::V3_14 => "ITER",
        _ if family.ends_with("ATTR") => "ATTR",
        _ if family.ends_with("SUBSCR") => "SUBSCR",
        _ => family,
    }
}

fn label(name: Option<&str>, kind: u32) -> String {
    name.map_or_else(|| format!("kind {kind}"), |name| name.replace('_', " ").to_lowercase())
}
