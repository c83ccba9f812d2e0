//! Functions as they are saved: rows of numbers, in which each text and each definition stands once.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Counts, DEEPEST_STACK, Definition, Function, Functions, Site};

/// A position in `texts`.
type Text = usize;
/// A position in `definitions`.
type Defined = usize;
type SavedCounts = Vec<(Text, u64)>;
/// Line, column, offset, family, instruction and executions.
type SavedSite = (u32, u32, u32, Text, Text, u64);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedFunctions {
    launches: u64,
    texts: Vec<Arc<str>>,
    /// File, name and line.
    definitions: Vec<(Text, Text, u32)>,
    functions: Vec<(Defined, SavedCounts, Vec<SavedSite>)>,
    /// How many frames it shares with the stack before it, the frames after those, and its counts.
    stacks: Vec<(usize, Vec<Defined>, SavedCounts)>,
    checksums: Vec<(Text, u32)>,
    outside: SavedCounts,
    omitted: SavedCounts,
    largest_omitted: SavedCounts,
}

#[derive(Default)]
struct Texts(IndexSet<Arc<str>>);

impl Texts {
    fn number(&mut self, text: &Arc<str>) -> Text {
        self.0.insert_full(text.clone()).0
    }

    fn counts(&mut self, counts: &Counts) -> SavedCounts {
        counts.0.iter().map(|(counter, count)| (self.number(counter), *count)).collect()
    }

    fn site(&mut self, site: &Site, executions: u64) -> SavedSite {
        (site.line, site.column, site.offset, self.number(&site.family), self.number(&site.instruction), executions)
    }
}

impl From<Functions> for SavedFunctions {
    fn from(all: Functions) -> Self {
        let (mut saved, mut texts, mut definitions) = (Self::default(), Texts::default(), IndexSet::new());
        for (definition, function) in &all.functions {
            let sites = function.sites.iter().map(|(site, executions)| texts.site(site, *executions)).collect();
            saved.functions.push((definitions.insert_full(definition).0, texts.counts(&function.counts), sites));
        }
        let mut previous = &[][..];
        for (stack, counts) in &all.stacks {
            let shared = stack.iter().zip(previous).take_while(|(one, other)| one == other).count();
            let frames = stack[shared..].iter().map(|definition| definitions.insert_full(definition).0).collect();
            saved.stacks.push((shared, frames, texts.counts(counts)));
            previous = stack;
        }
        let rows = definitions.iter().map(|one| (texts.number(&one.file), texts.number(&one.name), one.line));
        Self {
            launches: all.launches,
            definitions: rows.collect(),
            checksums: all.checksums.iter().map(|(file, checksum)| (texts.number(file), *checksum)).collect(),
            outside: texts.counts(&all.outside),
            omitted: texts.counts(&all.omitted),
            largest_omitted: texts.counts(&all.largest_omitted),
            texts: texts.0.into_iter().collect(),
            ..saved
        }
    }
}

type Checked<T> = Result<T, &'static str>;

fn listed<T: Clone>(list: &[T], position: usize) -> Checked<T> {
    list.get(position).cloned().ok_or("its functions refer to a name that they do not list")
}

impl TryFrom<SavedFunctions> for Functions {
    type Error = &'static str;

    fn try_from(saved: SavedFunctions) -> Checked<Self> {
        if saved.launches == 0 {
            return Err("its functions come from no launch");
        }
        let text = |position| listed(&saved.texts, position);
        let by_text = |rows: &SavedCounts| -> Checked<Counts> {
            rows.iter().map(|&(counter, count)| Ok((text(counter)?, count))).collect::<Checked<_>>().map(Counts)
        };
        let define = |&(file, name, line): &_| Ok(Arc::new(Definition { file: text(file)?, name: text(name)?, line }));
        let definitions: Vec<Arc<Definition>> = saved.definitions.iter().map(define).collect::<Checked<_>>()?;

        let mut functions = BTreeMap::new();
        for (defined, counts, sites) in &saved.functions {
            let site = |&(line, column, offset, family, instruction, executions): &SavedSite| {
                Ok((Site { line, column, offset, family: text(family)?, instruction: text(instruction)? }, executions))
            };
            let function =
                Function { counts: by_text(counts)?, sites: sites.iter().map(site).collect::<Checked<_>>()? };
            functions.insert(listed(&definitions, *defined)?, function);
        }

        let (mut stacks, mut stack) = (BTreeMap::new(), Vec::new());
        for (shared, frames, counts) in &saved.stacks {
            if *shared > stack.len() || !(1..=DEEPEST_STACK).contains(&(shared + frames.len())) {
                return Err("one of its call stacks is empty, too deep, or continues none");
            }
            stack.truncate(*shared);
            for defined in frames {
                stack.push(listed(&definitions, *defined)?);
            }
            stacks.insert(stack.clone(), by_text(counts)?);
        }
        let checksums = saved.checksums.iter().map(|&(file, checksum)| Ok((text(file)?, checksum)));
        Ok(Self {
            launches: saved.launches,
            functions,
            stacks,
            checksums: checksums.collect::<Checked<_>>()?,
            outside: by_text(&saved.outside)?,
            omitted: by_text(&saved.omitted)?,
            largest_omitted: by_text(&saved.largest_omitted)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn example() -> Value {
        json!({
            "launches": 1,
            "texts": ["BINARY_OP", "instructions", "a.py", "f", "g"],
            "definitions": [[2, 3, 1], [2, 4, 5]],
            "functions": [[0, [[1, 10]], [[2, 4, 6, 0, 0, 3]]], [1, [[1, 7]], []]],
            "stacks": [[0, [0], [[1, 10]]], [1, [1], [[1, 7]]]],
            "checksums": [[2, 99]],
            "outside": [[1, 4]],
            "omitted": [[1, 3]],
            "largest_omitted": [[1, 2]],
        })
    }

    #[test]
    fn the_saved_form_reads_back_as_it_was() {
        let functions: Functions = serde_json::from_value(example()).unwrap();
        let names = |stack: &Vec<Arc<Definition>>| stack.iter().map(|one| &*one.name).collect::<String>();
        assert_eq!(functions.stacks.keys().map(names).collect::<Vec<_>>(), ["f", "fg"]);
        assert_eq!(serde_json::to_value(functions).unwrap(), example());
    }

    #[test]
    fn malformed_rows_are_refused_with_their_cause() {
        for (field, value, cause) in [
            ("launches", json!(0), "no launch"),
            ("texts", json!([]), "do not list"),
            ("definitions", json!([]), "do not list"),
            ("stacks", json!([[1, [0], []]]), "continues none"),
            ("stacks", json!([[0, [], []]]), "empty"),
            ("stacks", json!([[0, vec![0; DEEPEST_STACK + 1], []]]), "too deep"),
        ] {
            let mut saved = example();
            saved[field] = value;
            assert!(serde_json::from_value::<Functions>(saved).unwrap_err().to_string().contains(cause), "{field}");
        }
    }
}
