//! Adds several inputs up into one run, and sees to it that nothing counts twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::load::load_input;
use super::loaded::Loaded;
use super::options::ReadOptions;
use crate::diagnostics::{Diagnostic, Error, ErrorKind, Result, Severity, Topic, first_few};
use crate::layout::benchmarks::UNGROUPED;
use crate::layout::saved_files::{self, prefixes};
use crate::run::{Overlaps, Sum};
use crate::source::{self, Input};

const MIXED_WITH_TOTAL: &str =
    "this total is given with some of its own benchmarks, or with another run's; give one or the other";

/// `inspect` sees each shard as it is read. Unless the sum `is_partial`, a missing shard is an error.
pub fn load_sum(
    inputs: &[PathBuf],
    options: &ReadOptions,
    is_partial: bool,
    mut inspect: impl FnMut(&[PathBuf], &Loaded),
) -> Result<Loaded> {
    let mismatch = |error: Error| error.of_kind(ErrorKind::Mismatch);
    refuse_nested(inputs).map_err(mismatch)?;
    let (mut sum, mut overlaps) = (Sum::default(), Overlaps::default());
    for files in with_their_totals(inputs) {
        let input = if let [input] = &files[..] { Input::Path(input) } else { Input::Files(&files) };
        // A shard in which every benchmark failed has only its failures to add.
        let shard_options = ReadOptions { allows_empty: true, ..options.clone() };
        let shard = load_input(input, &source::input_name(&files[0]), &shard_options).map_err(|error| {
            let Some(total) = error.diagnostics().iter().find(|found| found.is_about(Topic::TotalMismatch)) else {
                return error;
            };
            if files.len() > 1 { mismatch(Error::in_file(total.file(), MIXED_WITH_TOTAL)) } else { error }
        })?;
        if shard.run.is_empty() && !shard.was_saved && shard.run.facts == Default::default() {
            return Err(Error::in_file(&shard.run.name, "no pystats dumps found").of_kind(ErrorKind::Empty));
        }
        if let Some(total) =
            shard.diagnostics.iter().find(|found| files.len() > 1 && found.is_about(Topic::TotalMismatch))
        {
            return Err(mismatch(Error::in_file(total.file(), MIXED_WITH_TOTAL)));
        }
        inspect(&files, &shard);
        // A lone archive's folder is only the folder that was packed.
        let benchmark = shard.benchmark.filter(|_| shard.was_saved || inputs.len() > 1);
        let overlap = (inputs.len() > 1).then(|| overlaps.add(&shard.run, benchmark.as_deref(), shard.was_saved));
        // Another version or other tables say more than an overlap does.
        sum.add(shard.run, benchmark).and(overlap.unwrap_or(Ok(()))).map_err(mismatch)?;
    }
    let name = first_few(inputs.iter().map(|input| source::input_name(input)), 2);
    let ungrouped = Some(first_few(sum.ungrouped_shards(), 3)).filter(|names| !names.is_empty());
    let note = ungrouped.map(|names| {
        Diagnostic::new(Severity::Note, names, format!("counts without a benchmark go under {UNGROUPED}"))
    });
    let run = sum.finish(&name).map_err(mismatch)?;
    if let Some(missing) = run.facts.missing_shards().filter(|_| !is_partial) {
        return Err(Error::in_file(name, format!("shard {missing} is missing; give it too, or merge with --partial"))
            .of_kind(ErrorKind::Mismatch));
    }
    let sum = Loaded::new(run, Vec::from_iter(note));
    sum.require_counts()?;
    Ok(sum)
}

fn refuse_nested(inputs: &[PathBuf]) -> Result<()> {
    let mut real_paths = BTreeMap::new();
    let overlap = |inner: &Path, relation: &str, outer: &Path| {
        Err(Error::in_file(
            source::input_name(inner),
            format!("{relation} {}, so it would be counted twice", source::input_name(outer)),
        ))
    };
    for input in inputs {
        let real = if input == Path::new(source::STDIN) { Ok(input.clone()) } else { input.canonicalize() };
        // Reading an input that has no real path will say what is wrong with it, unless it is a pipe.
        if let Some(earlier) = real.ok().and_then(|real| real_paths.insert(real, input)) {
            return overlap(input, "this is the same input as", earlier);
        }
    }
    for (real, input) in &real_paths {
        if let Some(outer) = real.ancestors().skip(1).find_map(|folder| real_paths.get(folder)) {
            return overlap(input, "this lies inside the input", outer);
        }
    }
    Ok(())
}

/// Each input by itself, except that `X-pystats-nbody.json` goes with `X-pystats.json` if both are given.
fn with_their_totals(inputs: &[PathBuf]) -> Vec<Vec<PathBuf>> {
    let stem =
        |input: &Path| Some(saved_files::stem(input.file_name()?.as_encoded_bytes())).filter(|stem| !stem.is_empty());
    let by_stem: ahash::HashMap<PathBuf, &PathBuf> =
        inputs.iter().filter_map(|input| Some((input.with_file_name(stem(input)?), input))).collect();
    let mut groups: IndexMap<&PathBuf, Vec<PathBuf>> = IndexMap::new();
    for input in inputs {
        let stem = stem(input).unwrap_or_default();
        let total = prefixes(&stem).into_iter().rev().find_map(|prefix| by_stem.get(&input.with_file_name(prefix)));
        groups.entry(total.map_or(input, |total| total)).or_default().push(input.clone());
    }
    groups.into_values().collect()
}
