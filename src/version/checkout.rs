//! Reads name tables from the source files of a CPython checkout, running nothing.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Kinds, Tables, Version, sites};
use crate::diagnostics::{Error, Result};
use crate::limits;

/// Larger numbers belong to the compiler's pseudo-instructions, which never run.
const LAST_OPCODE: u32 = 255;

#[derive(Debug, Clone)]
pub struct Checkout {
    pub name: String,
    pub version: Version,
    pub tables: Arc<Tables>,
    /// The text of `Python/specialize.c`.
    pub specialize_c: Arc<str>,
}

impl Checkout {
    pub fn read(root: &Path) -> Result<Self> {
        Self::from_sources(&root.display().to_string(), |relative| {
            let path = root.join(relative);
            let mut bytes = Vec::new();
            match File::open(&path)
                .and_then(|file| file.take(limits::TEXT_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            {
                Ok(length) if length > limits::TEXT_FILE_BYTES => Err(Error::in_file(
                    path.display(),
                    format!("past the limit of {} MiB", limits::TEXT_FILE_BYTES >> 20),
                )),
                Ok(_) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                Err(error) => Err(Error::in_file(path.display(), error)),
            }
        })
    }

    /// `source` gives the text of a path within the checkout, if it exists.
    pub fn from_sources(name: &str, source: impl Fn(&str) -> Result<Option<String>>) -> Result<Self> {
        let unusable = |cause: &str| Error::in_file(name, format!("not a usable CPython checkout: {cause}"));
        let required = |path: &str| source(path)?.ok_or_else(|| unusable(&format!("it has no {path}")));
        let joined = |paths: &[&str]| -> Result<String> {
            paths.iter().map(|path| Ok(source(path)?.unwrap_or_default() + "\n")).collect()
        };

        let version = defines(&required("Include/patchlevel.h")?)
            .find(|(name, _)| *name == "PY_MINOR_VERSION")
            .and_then(|(_, minor)| Version::parse_any(&format!("3.{minor}")))
            .ok_or_else(|| unusable("Include/patchlevel.h does not give a version of 3.11 or later"))?;

        let python = joined(&["Lib/_opcode_metadata.py", "Lib/opcode.py"])?;
        let mut tables = opcode_tables(&tokens(&python), &joined(&["Include/opcode.h", "Include/opcode_ids.h"])?);
        if tables.opcodes.is_empty() || tables.specialized.is_empty() {
            return Err(unusable(
                "found no opcodes in Lib/_opcode_metadata.py, nor in Lib/opcode.py with Include/opcode.h",
            ));
        }
        let specialize_c = required(sites::FILE)?;
        tables.failure_kinds = kinds(&specialize_c, sites::MACRO_PREFIX).into();
        if tables.failure_kinds.is_empty() {
            return Err(unusable("Python/specialize.c defines no SPEC_FAIL_ kinds"));
        }
        tables.call_kinds = kinds(&joined(&["Include/cpython/pystats.h", "Include/pystats.h"])?, "EVAL_CALL_").into();
        Ok(Self { name: name.to_owned(), version, tables: Arc::new(tables), specialize_c: specialize_c.into() })
    }
}

fn opcode_tables(python: &[Token], header: &str) -> Tables {
    let mut tables = Tables { families: families(assigned(python, "_specializations")), ..Tables::default() };
    let specialized_numbers = numbered(assigned(python, "_specialized_opmap"));
    let listed = assigned(python, "_specialized_instructions").iter().filter_map(Token::text);
    tables.specialized = specialized_numbers.iter().map(|(name, _)| *name).chain(listed).map(str::to_owned).collect();
    tables.specialized.extend(tables.families.values().flatten().cloned());

    let mut numbers = numbered(assigned(python, "opmap"));
    if numbers.is_empty() {
        // The header also numbers things that are not opcodes; Lib/opcode.py says which are.
        let declared: ahash::HashSet<&str> = python
            .windows(3)
            .filter_map(|call| match call {
                [Token::Word(function), Token::Open, Token::Text(name)] if function.ends_with("_op") => Some(*name),
                _ => None,
            })
            .collect();
        numbers
            .extend(defines(header).filter(|(name, _)| declared.contains(name) || tables.specialized.contains(*name)));
    }
    numbers.extend(specialized_numbers);
    numbers.sort_by_key(|(_, number)| *number);
    tables.opcodes = Arc::new(
        numbers.into_iter().filter(|(_, n)| *n <= LAST_OPCODE).map(|(name, n)| (name.to_owned(), n)).collect(),
    );
    tables.reconcile_families();
    tables
}

/// Each `#define NAME 123` of a C file.
fn defines(source: &str) -> impl Iterator<Item = (&str, u32)> {
    source.lines().filter_map(|line| {
        let mut words = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?.split_whitespace();
        let (name, value) = (words.next()?, words.next()?.split('/').next()?);
        Some((name, value.trim_matches(['(', ')']).parse().ok()?))
    })
}

fn kinds(source: &str, prefix: &str) -> Kinds {
    let mut kinds = Kinds::new();
    for (name, number) in defines(source) {
        if let Some(name) = name.strip_prefix(prefix) {
            kinds.entry(number).or_default().push(name.to_owned());
        }
    }
    kinds
}

/// Enough of Python's lexical grammar to read literals.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Open,
    Close,
    /// `=` or `:`, which `dict(NAME=1)` and `{'NAME': 1}` use alike.
    Binds,
}

impl<'a> Token<'a> {
    fn text(&self) -> Option<&'a str> {
        if let Token::Text(text) = self { Some(text) } else { None }
    }
}

fn tokens(mut source: &str) -> Vec<Token<'_>> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let rest = &source[first.len_utf8()..];
        let (token, rest) = match first {
            '#' => (None, rest.split_once('\n').map_or("", |(_, rest)| rest)),
            '"' | '\'' => {
                let quote =
                    ["\"\"\"", "'''"].into_iter().find(|quote| source.starts_with(quote)).unwrap_or(&source[..1]);
                let (text, rest) = source[quote.len()..].split_once(quote).unwrap_or_default();
                (Some(Token::Text(text)), rest)
            }
            '(' | '[' | '{' => (Some(Token::Open), rest),
            ')' | ']' | '}' => (Some(Token::Close), rest),
            '=' | ':' => (Some(Token::Binds), rest),
            _ if in_word(first) => {
                let (word, rest) = source.split_at(source.find(|c| !in_word(c)).unwrap_or(source.len()));
                (Some(Token::Word(word)), rest)
            }
            _ => (None, rest),
        };
        tokens.extend(token);
        source = rest;
    }
    tokens
}

/// The tokens inside the brackets of the first `variable = {...}` or `variable = frozendict(...)`.
fn assigned<'t, 'a>(tokens: &'t [Token<'a>], variable: &str) -> &'t [Token<'a>] {
    let inside = (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [Token::Word(name), Token::Binds, Token::Open, rest @ ..]
        | [Token::Word(name), Token::Binds, Token::Word(_), Token::Open, rest @ ..] => {
            (*name == variable).then_some(rest)
        }
        _ => None,
    });
    let inside = inside.unwrap_or_default();
    let mut depth = 1;
    let end = inside.iter().position(|token| {
        depth += i64::from(*token == Token::Open) - i64::from(*token == Token::Close);
        depth == 0
    });
    &inside[..end.unwrap_or(0)]
}

fn numbered<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, u32)> {
    let entries = tokens.windows(3).filter_map(|entry| match entry {
        [Token::Word(name) | Token::Text(name), Token::Binds, Token::Word(number)] => {
            Some((*name, number.parse().ok()?))
        }
        _ => None,
    });
    entries.collect()
}

fn families(tokens: &[Token]) -> IndexMap<String, Vec<String>> {
    let families = (0..tokens.len()).filter_map(|at| match &tokens[at..] {
        [Token::Word(family) | Token::Text(family), Token::Binds, Token::Open, rest @ ..] => {
            Some(((*family).to_owned(), rest.iter().map_while(Token::text).map(str::to_owned).collect()))
        }
        _ => None,
    });
    families.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(minor: u8, files: &[(&str, &str)]) -> Result<Checkout> {
        Checkout::from_sources("tree", |path| {
            Ok(match path {
                "Include/patchlevel.h" => Some(format!("#define PY_MINOR_VERSION {minor}\r\n")),
                "Python/specialize.c" => {
                    Some("#define SPEC_FAIL_OTHER 0 /* any */\n#  define SPEC_FAIL_ADD_ODD 9//x\n".into())
                }
                _ => files.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).to_owned()),
            })
        })
    }

    fn assert_tiny_tables(checkout: &Checkout) {
        let tables = &checkout.tables;
        assert_eq!(
            tables.opcodes.iter().map(|(name, n)| (&**name, *n)).collect::<Vec<_>>(),
            [("ADD", 1), ("ADD_INT", 2)]
        );
        assert_eq!(tables.families["ADD"], ["ADD_INT"]);
        assert_eq!(tables.failure_kind_label(checkout.version, "ADD", 9), "odd");
    }

    #[test]
    fn a_header_is_filtered_by_what_opcode_py_declares() {
        let python = "\"\"\"It's a docstring\"\"\"\nopmap = {}\ndef_op('ADD', 1)\n# def_op('NB_ADD', 1)\npseudo_op('JUMP', 260, [])\n\
            _specializations = {\"ADD\": [\"ADD_INT\"]}\n_specialized_instructions = [op for f in x for op in f]\n";
        let header = "#define ADD 1\n#define ADD_INT 2\n#define NB_ADD 1\n#define JUMP 260\n";
        assert_tiny_tables(&read(12, &[("Lib/opcode.py", python), ("Include/opcode.h", header)]).unwrap());
    }

    #[test]
    fn dict_literals_and_frozendicts_read_alike() {
        for metadata in [
            "_specializations = {'ADD': ['ADD_INT']}\n_specialized_opmap = {'ADD_INT': 2}\nopmap = {'ADD': 1, 'JUMP': 256}",
            "_specializations = frozendict(ADD=('ADD_INT',))\n_specialized_opmap = frozendict(ADD_INT=2)\nopmap = frozendict(ADD=1)",
            "_specialized_opmap = {'ADD_INT': 2}\nopmap = {'ADD': 1}",
        ] {
            assert_tiny_tables(&read(16, &[("Lib/_opcode_metadata.py", metadata)]).unwrap());
        }
    }

    #[test]
    fn a_tree_without_opcodes_is_refused() {
        assert!(read(13, &[]).unwrap_err().to_string().contains("found no opcodes"));
        assert!(read(9, &[]).unwrap_err().to_string().contains("3.11 or later"));
    }
}
