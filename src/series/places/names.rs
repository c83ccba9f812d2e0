//! What the name of a step's folder or file says about it.

use std::borrow::Cow;
use std::path::Path;

use chrono::NaiveDate;

use crate::layout::names::{archive_stem, without_compression};
use crate::series::steps::is_hash;

#[derive(Debug, Default, PartialEq)]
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
}

pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// What `<run>pystats.json` or `<run>pystats-<benchmark>.json` says: a run may be saved in many files.
pub struct PartName {
    pub run: String,
    /// `None` for the total.
    pub benchmark: Option<String>,
}

impl PartName {
    pub fn of(path: &Path) -> Option<Self> {
        let name = String::from_utf8_lossy(without_compression(path.file_name()?.as_encoded_bytes()));
        let stem = name.strip_suffix(".json")?;
        if let Some(run) = stem.strip_suffix("pystats") {
            return Some(Self { run: run.to_owned(), benchmark: None });
        }
        let (run, benchmark) = stem.rsplit_once("pystats-")?;
        Some(Self { run: run.to_owned(), benchmark: Some(benchmark.to_owned()) })
    }
}

fn stem(path: &Path) -> String {
    let name = String::from_utf8_lossy(archive_stem(path.file_name().unwrap_or_default().as_encoded_bytes()));
    [".json", ".txt"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(&name).to_owned()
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
