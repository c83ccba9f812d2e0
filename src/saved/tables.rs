//! What a saved file says about the names of its counters.

use std::sync::Arc;

use crate::counters::Counters;
use crate::key::{FieldShape, Kind, Shape};
use crate::run::{Labels, Source};
use crate::version::{Kinds, Marked, Tables, Version};

/// The three tables that the scripts of 3.13 and later save.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ScriptTables {
    pub specialized: Option<Arc<Vec<String>>>,
    pub failure_kinds: Option<Arc<Kinds>>,
    pub call_kinds: Option<Arc<Kinds>>,
}

#[derive(Default, PartialEq, Eq)]
pub struct StatedLabels {
    pub python: Option<Version>,
    pub(super) script: ScriptTables,
    /// The script's tables are only copies of the built-in ones.
    pub(super) copies_built_in: bool,
    pub(super) checkout: Option<Tables>,
}

impl StatedLabels {
    /// The file's tables, laid over those built in for `version`.
    pub fn labels(&self, version: Version, counters: &Counters) -> Labels {
        let built_in = Labels::built_in(version);
        if self.checkout.is_none() && self.script == ScriptTables::default() {
            return built_in;
        }
        let (base, script) = (self.checkout.as_ref().unwrap_or(&built_in.tables), &self.script);
        let superinstructions = base.specialized.iter().filter(|name| name.contains("__"));
        let mut tables = Tables {
            opcodes: base.opcodes.clone(),
            specialized: match &script.specialized {
                Some(specialized) => superinstructions.chain(&**specialized).cloned().collect(),
                None => base.specialized.clone(),
            },
            families: base.families.clone(),
            failure_kinds: script.failure_kinds.as_ref().unwrap_or(&base.failure_kinds).clone(),
            call_kinds: script.call_kinds.as_ref().unwrap_or(&base.call_kinds).clone(),
        };
        // A later release's built-in tables may differ from the copies, and then the copies win.
        if self.copies_built_in && tables.labels_like(&built_in.tables) {
            return built_in;
        }
        file_unknown_members(&mut tables, counters);
        tables.reconcile_families();
        let source = if self.checkout.is_some() { Source::Checkout } else { Source::Saved };
        Labels { version, tables: Arc::new(tables), source }
    }
}

/// The scripts save which instructions are specialized, but not their families.
fn file_unknown_members(tables: &mut Tables, counters: &Counters) {
    let filed: ahash::HashSet<&String> = tables.families.values().flatten().collect();
    let unknown: Vec<String> = tables.specialized.iter().filter(|name| !filed.contains(name)).cloned().collect();
    if unknown.is_empty() {
        return;
    }
    let is_mark = |shape| matches!(shape, Shape::Instruction { field: FieldShape::Kind(Kind::Specializable), .. });
    let marked = Marked::among(counters.parsed_if(is_mark).map(|counter| counter.key));
    for member in unknown {
        if let Some(family) = marked.family_of(&member) {
            tables.families.entry(family.to_owned()).or_default().push(member.clone());
        }
    }
}
