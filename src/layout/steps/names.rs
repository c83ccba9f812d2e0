//! What the name of a step's folder or file says about it.

use std::borrow::Cow;
use std::path::Path;

use chrono::NaiveDate;

use crate::layout::names::archive_stem;
use crate::layout::saved_files;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepName {
    /// From `<n>-<commit>[-<variant>]`.
    pub n: Option<u64>,
    pub day: Option<NaiveDate>,
    pub commit: Option<String>,
    pub variant: String,
}

impl StepName {
    /// Reads `<n>-<commit>[-<variant>]`, or else looks for a date and a hash, as in `pystats-2023-05-21-99b6418.json`.
    pub fn of(path: &Path) -> Self {
        let stem = &*stem(path);
        // Steps that share a number are averaged, which two saved runs of one day must not be.
        let is_dated_run = file_name(path).contains(".json") && date_at_start(stem, "%Y%m%d", 8).is_some();
        if !is_dated_run
            && date_at_start(stem, "%Y-%m-%d", 10).is_none()
            && let Some((n, rest)) = stem.split_once('-')
            && let Some(n) = crate::key::number(n).and(n.parse().ok())
        {
            let (commit, variant) = rest.split_once('-').filter(|(commit, _)| is_hash(commit)).unwrap_or((rest, ""));
            return Self { n: Some(n), day: None, commit: Some(commit.to_owned()), variant: variant.to_owned() };
        }
        // All digits are likelier a date.
        let commit = stem.rsplit(['-', '_']).find(|part| is_hash(part) && part.parse::<u64>().is_err());
        Self { day: date_in(stem), commit: commit.map(str::to_owned), ..Self::default() }
    }

    /// True of `3-body`, which has a word where `3-99b6418` has a hash.
    pub fn may_be_benchmark(&self) -> bool {
        self.n.is_some() && !self.commit.as_deref().is_some_and(is_hex)
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub fn is_hash(text: &str) -> bool {
    text.len() >= 7 && is_hex(text)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Either may be abbreviated.
pub fn same_commit(one: &str, other: &str) -> bool {
    one == other || is_hash(one) && is_hash(other) && (one.starts_with(other) || other.starts_with(one))
}

/// The name of a JSON file without its extensions, and nothing for any other entry.
pub fn json_stem(entry: &super::Entry) -> String {
    if entry.is_folder { String::new() } else { saved_files::stem(file_name(&entry.path).as_bytes()) }
}

/// Reads a stem as `<run>pystats` or `<run>pystats-<benchmark>`, with the shortest `<run>pystats` that `is_run`.
pub fn run_and_benchmark(stem: &str, is_run: impl Fn(&str) -> bool) -> Option<(&str, Option<&str>)> {
    let run = saved_files::prefixes(stem).into_iter().rfind(|run| is_run(run))?;
    Some((run, saved_files::benchmark_after(run, stem)?))
}

fn stem(path: &Path) -> String {
    let name = String::from_utf8_lossy(archive_stem(path.file_name().unwrap_or_default().as_encoded_bytes()));
    // `suite --prefix NAME` calls its total `NAME-pystats.json`.
    ["-pystats.json", ".json", ".txt"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension))
        .unwrap_or(&name)
        .to_owned()
}

/// The first word that is a date, as `2026-01-09` or `20260109`.
fn date_in(name: &str) -> Option<NaiveDate> {
    let later_words = name.match_indices(['-', '_', '.', ' ']).map(|(at, _)| &name[at + 1..]);
    let mut words = [name].into_iter().chain(later_words);
    words.find_map(|word| date_at_start(word, "%Y-%m-%d", 10).or_else(|| date_at_start(word, "%Y%m%d", 8)))
}

fn date_at_start(text: &str, format: &str, length: usize) -> Option<NaiveDate> {
    let (date, rest) = text.split_at_checked(length)?;
    // Digits that go on into a hash, or that name no recent year, are something else.
    let is_word = date.starts_with("20") && !rest.starts_with(|next: char| next.is_ascii_hexdigit());
    NaiveDate::parse_from_str(date, format).ok().filter(|_| is_word)
}
