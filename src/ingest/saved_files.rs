//! Picks the files of one run from an input's JSON: a total, a file for each benchmark, or both.

use std::sync::Arc;

use super::worker::Candidate;
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::layout::saved_files::{self, prefixes, starts_with_date};
use crate::origin::Origin;
use crate::saved::{File, Problem};
use crate::source::Notes;

pub struct Member {
    pub origin: Arc<Origin>,
    /// `None` for the total.
    pub benchmark: Option<String>,
    pub file: File,
}

/// The total if there is one, then the benchmarks in name order. Other JSON goes in `notes`.
pub fn pick(input: &str, mut candidates: Vec<Candidate>, notes: &mut Notes) -> Result<Vec<Member>> {
    candidates.sort_by(|(one, _), (other, _)| one.cmp(other));
    let is_named = |(origin, _): &Candidate| !prefixes(&saved_files::stem(origin.file_name())).is_empty();
    let is_related = |(_, file): &Candidate| !matches!(file, Err(Problem::Unrelated(_)));
    let (chosen, others): (Vec<_>, Vec<_>) = if candidates.iter().any(is_named) {
        candidates.into_iter().partition(is_named)
    } else if candidates.iter().any(is_related) {
        candidates.into_iter().partition(is_related)
    } else if candidates.len() == 1 {
        (candidates, Vec::new())
    } else {
        (Vec::new(), candidates)
    };
    others.iter().for_each(|(origin, _)| notes.skip(origin));

    let benchmarks = benchmarks_by_name(input, &Vec::from_iter(chosen.iter().map(|(origin, _)| &**origin)))?;
    let has_total = benchmarks.contains(&None);
    let mut members = Vec::new();
    for ((origin, file), by_name) in chosen.into_iter().zip(benchmarks) {
        let file = file.map_err(|problem| match problem {
            Problem::Unrelated(cause) => Error::in_file(&origin.name, cause).of_kind(ErrorKind::Empty),
            Problem::Broken(cause) => Error::in_file(&origin.name, cause).of_kind(ErrorKind::Damaged),
        })?;
        // The published whole-suite results are called pystats-2023-05-21-….json.
        let by_name = by_name.filter(|name| !file.has_benchmarks && (has_total || !starts_with_date(name)));
        let benchmark = file.benchmark.clone().filter(|_| !origin.is_input()).or(by_name);
        members.push(Member { origin, benchmark, file });
    }
    members.sort_by(|one, other| one.benchmark.cmp(&other.benchmark));
    if let Some([one, other]) = members.windows(2).find(|pair| pair[0].benchmark == pair[1].benchmark) {
        return Err(several_runs(input, &one.origin, &other.origin));
    }
    Ok(members)
}

fn benchmarks_by_name(input: &str, origins: &[&Origin]) -> Result<Vec<Option<String>>> {
    let stems: Vec<String> = origins.iter().map(|origin| saved_files::stem(origin.file_name())).collect();
    let elsewhere = origins.iter().position(|origin| origin.folder() != origins[0].folder());
    let names = elsewhere.map_or_else(|| saved_files::benchmarks(&stems), Err);
    let names = names.map_err(|other| several_runs(input, origins[0], origins[other]))?;
    Ok(names.into_iter().map(|name| name.map(str::to_owned)).collect())
}

fn several_runs(input: &str, one: &Origin, other: &Origin) -> Error {
    let cause = format!(
        "holds saved files of several runs, such as {} and {}; give one run, add shards up with `pystats merge`, \
         or follow a history with `pystats series`",
        one.name, other.name
    );
    Error::in_file(input, cause).of_kind(ErrorKind::Mismatch)
}
