//! Errors and warnings as data, each naming the file it is about.

use std::path::Path;
use std::{fmt, io};

/// Why a piece of work could not be done. Displays as one line: the file, then the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", printable(.message))]
pub struct Error {
    kind: ErrorKind,
    message: String,
    diagnostics: Vec<Diagnostic>,
}

/// The errors that a caller may want to handle in different ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input does not exist, or the system would not open it.
    Unreadable,
    /// The input holds no counts.
    Empty,
    /// Some of the input is damaged. [`Error::diagnostics`] names the files, if there are several.
    Damaged,
    /// The inputs are not of one run: they differ in version, commit or loops, overlap, or lack a shard.
    Mismatch,
    /// The folders could be benchmarks or shards. [`Reader::benchmark_depth`](crate::Reader::benchmark_depth) settles it.
    Ambiguous,
    /// A metric, a rule or another argument is wrong.
    Invalid,
    /// Anything else, such as input past a limit.
    Other,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Other, message: cause.to_string(), diagnostics: Vec::new() }
    }

    pub(crate) fn in_file(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{file}: {cause}"))
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Marks this as a refusal of damage. Notes are no part of that.
    pub(crate) fn damaged(self, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Note);
        Self { kind: ErrorKind::Damaged, diagnostics, ..self }
    }

    /// The same, with `rewrite` applied to all its text.
    pub(crate) fn reworded(self, rewrite: impl Fn(&str) -> String) -> Self {
        let diagnostics = self.diagnostics.into_iter().map(|diagnostic| diagnostic.reworded(&rewrite)).collect();
        Self { kind: self.kind, message: rewrite(&self.message), diagnostics }
    }

    /// What kind of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong with each file, where the error is about several.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Names the path in an I/O error.
pub(crate) fn about(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::in_file(path.as_ref().display(), error)
}

/// How much a [`Diagnostic`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The file is damaged, and was left out or refused.
    Damage,
    /// The sums are true, but may lack part of the run, or be labelled wrongly.
    Warning,
    /// Something was left out on purpose, or deserves a look.
    Note,
}

/// Something the reader of a result should know about its input. Displays as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    file: String,
    line: Option<u64>,
    message: String,
    topic: Option<Topic>,
}

/// Marks the diagnostics that some callers treat in their own way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    /// A saved total is not the sum of the benchmarks' files beside it.
    TotalMismatch,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, file: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { severity, file: file.to_string(), line: None, message: message.into(), topic: None }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn about(self, topic: Topic) -> Self {
        Self { topic: Some(topic), ..self }
    }

    pub(crate) fn is_about(&self, topic: Topic) -> bool {
        self.topic == Some(topic)
    }

    /// The same, with `rewrite` applied to the file's name and to the message.
    pub(crate) fn reworded(self, rewrite: impl Fn(&str) -> String) -> Self {
        Self { file: rewrite(&self.file), message: rewrite(&self.message), ..self }
    }

    /// How much this matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file, archive member or input that this is about.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line within [`file`](Self::file), counted from 1, if this is about one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}

/// Spells out control characters, so that input cannot steer a terminal.
pub(crate) fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.chars().any(steers) {
        return text.into();
    }
    let spell = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}

/// The start of some input, short enough to quote in a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 80;
    let ellipsis = if bytes.len() > LENGTH { "..." } else { "" };
    format!("{}{ellipsis}", String::from_utf8_lossy(&bytes[..bytes.len().min(LENGTH)]))
}

/// `1 file`, `2 files`.
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = match noun {
        _ if count == "1" => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{plural}")
}

/// `a, b, c and 4 more`.
pub(crate) fn first_few<T: fmt::Display>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let mut items = items.into_iter();
    let named: Vec<String> = items.by_ref().take(shown).map(|item| item.to_string()).collect();
    match items.count() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

/// `; did you mean X?` for the candidate nearest to `typed`, or nothing if none is near.
pub(crate) fn suggestion<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> String {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= typed.len() / 2 + 1)
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(String::new, |(_, name)| format!("; did you mean {}?", name.as_ref()))
}
