//! Signs that counters were written by a build with other tables than the ones in use.

use std::collections::BTreeSet;

use super::{Run, Source};
use crate::diagnostics::{Diagnostic, Severity, first_few};
use crate::key::Kind;
use crate::version::always_written;

impl Run {
    /// One sentence for each sign. Some misfits show none.
    pub fn misfits(&self) -> Vec<String> {
        let (tables, opcodes) = (&self.labels.tables, self.opcodes());
        let list =
            |what: &str, names: Vec<&str>| (!names.is_empty()).then(|| format!("{what} {}", first_few(names, 3)));

        let executed =
            opcodes.iter().filter(|opcode| opcode.name().number != Some(0)).map(|opcode| &*opcode.name().text);
        // A script's JSON lists the specialized instructions, and does not vouch for the others.
        let lists_every_opcode = self.labels.source != Source::Saved || self.is_numbered();
        let is_known = |name: &str| tables.knows(name) || self.version().retired_opcodes().contains(&name);
        let unknown = executed.filter(|name| lists_every_opcode && !is_known(name));
        let mut signs = vec![list("the tables lack", unknown.collect())];

        if self.is_numbered() {
            let cannot_miss = |name: &str| !tables.specialized.contains(name) && !tables.families.contains_key(name);
            let missing = opcodes.iter().filter(|opcode| opcode.own_misses() > 0).map(|opcode| &*opcode.name().text);
            signs.push(list(
                "misses are counted for the unspecialized",
                missing.filter(|name| cannot_miss(name)).collect(),
            ));
            signs.push(self.marks_other_opcodes().then(|| "other opcodes are marked specializable".to_owned()));
        }
        signs.into_iter().flatten().collect()
    }

    pub fn misfit_warning(&self) -> Option<Diagnostic> {
        let signs = Some(self.misfits()).filter(|signs| !signs.is_empty())?.join("; ");
        let tables = match self.labels.source {
            Source::BuiltIn => format!("the built-in {} tables", self.version()),
            Source::Saved => "the tables saved with them".to_owned(),
            Source::Checkout => "the checkout's tables".to_owned(),
        };
        let advice = "labels may be wrong: name the checkout that built the interpreter with --cpython DIR";
        Some(Diagnostic::new(
            Severity::Warning,
            &self.name,
            format!("the counters do not fit {tables} ({signs}); {advice}"),
        ))
    }

    fn marks_other_opcodes(&self) -> bool {
        let mut marked = self.opcodes().iter().filter(|opcode| opcode.get(Kind::Specializable).is_some());
        if self.labels.source == Source::Checkout {
            return marked.any(|opcode| self.tables().specialized.contains(&*opcode.name().text));
        }
        let marked: BTreeSet<u32> = marked.filter_map(|opcode| opcode.name().number).collect();
        let usual: BTreeSet<u32> = self.version().markers().iter().copied().collect();
        let is_whole = self.facts.damaged_files == 0
            && self.facts.suspect_dumps == 0
            && self.counters.get(always_written::FIRST_KEY).is_some();
        !marked.is_subset(&usual) || is_whole && !marked.is_empty() && marked != usual
    }
}
