//! Reduces the workers' sums of dumps into a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::checks::{Checked, Checks};
use super::folders::{Folder, Folders};
use super::left_out::LeftOut;
use super::loaded::Loaded;
use super::manifests::Described;
use super::options::{Detail, ReadOptions};
use super::worker::{Piece, Worker};
use crate::counters::{Adder, Counters, Interner, Order, Tally};
use crate::diagnostics::{Diagnostic, Error, ErrorKind, Result, Severity};
use crate::layout::benchmarks::{self, UNGROUPED};
use crate::layout::{Launch, names};
use crate::limits;
use crate::origin::{Origin, components};
use crate::run::{Facts, Labels, Part, Run};
use crate::source::{Notes, Outcome, Visited, Visitor};

pub fn sum(name: &str, visited: Visited<Worker>, left_out: &LeftOut, options: &ReadOptions) -> Result<Loaded> {
    let Visited { visitors: mut workers, mut notes, is_folder } = visited;
    let failed = |cause| Error::in_file(name, cause);
    conclude_large_files(&mut workers, &mut notes).map_err(|failure| failure.into_error(name))?;

    let (keys, mut folders, mut checks) = (workers[0].keys().take_interner(), Folders::default(), Checks::default());
    let mut manifests = Vec::new();
    for worker in &mut workers {
        folders.absorb(std::mem::take(&mut worker.folders));
        checks.absorb(std::mem::take(&mut worker.checks));
        manifests.append(&mut worker.manifests);
        worker.candidates.iter().for_each(|(origin, _)| notes.skip(origin));
    }
    drop_aside(workers);
    for (origin, cause) in notes.lost.drain(..) {
        checks.lost(&origin, cause);
    }
    checks.survey.left_out = left_out.dumps.len() as u64;

    let mut described = Described::new(manifests)?;
    let by_keys = checks.survey.version(name, &options.labels);
    let labels = match described.labels.take() {
        Some(labels) if by_keys.is_ok() || checks.survey.dumps == 0 => {
            Labels { version: options.labels.python.unwrap_or(labels.version), ..labels }
        }
        _ => Labels::built_in(by_keys.map_err(|error| error.of_kind(ErrorKind::Mismatch))?),
    };
    let tallies: Vec<&Tally> = folders.by_path.values().flat_map(|folder| &folder.tallies).collect();
    let (tally, keys) = (Adder::default().add_up(&keys, &tallies, Order::ByPath).map_err(failed)?, Arc::new(keys));
    let counters = Counters::new(keys.clone(), tally);
    let mut diagnostics: Vec<_> = notes.sentences().map(|note| Diagnostic::new(Severity::Note, name, note)).collect();
    diagnostics.extend(checks.survey.mixture_warning(name));
    let mut checked = checks.judge(&counters);
    diagnostics.append(&mut checked.diagnostics);
    // A file that cannot be opened is found again by each reading.
    checked.damaged.retain(|(file, _)| !left_out.contains(file));

    let mut total = Part { tally: counters.into_tally(), facts: std::mem::take(&mut described.run) };
    let facts = facts_of_folders(&folders, &checked, left_out);
    facts.values().for_each(|facts| total.facts.add_dump_counts(facts));
    let (mut benchmarks, mut benchmark) = (Vec::new(), None);
    if options.detail < Detail::Benchmarks {
        let named = described.benchmarks.iter().map(|(name, facts)| (&**name, facts));
        total.facts.dumps = folders.by_path.into_values().flat_map(|folder| folder.dump_names).collect();
        total.facts = total.facts.with_benchmarks(named);
    } else {
        let paths: Vec<&[u8]> = facts.keys().map(|group| Origin::folder_of(group)).collect();
        let archive = (!is_folder).then(|| names::archive_stem(Origin::last_name_of(name).as_bytes()));
        let places = places(&paths, archive, &described, options)
            .map_err(|cause| failed(cause).of_kind(ErrorKind::Ambiguous))?;
        let is_flat = places.iter().all(Option::is_none);
        benchmark = benchmarks::sole_folder(&paths).filter(|_| is_flat && options.benchmark_depth.is_none());
        let groups = facts.into_iter().zip(places);
        benchmarks = split(folders, groups, described, &keys, options.source().workers()).map_err(failed)?;
        if is_flat && let Some((_, only)) = benchmarks.pop() {
            (total.tally, total.facts.dumps) = (only.tally, only.facts.dumps);
        } else if total.facts.child_dumps > 0 {
            // The total's spread is over launches too.
            let sum = Part::total(&keys, benchmarks.iter().map(|(_, part)| part)).map_err(failed)?.tally;
            let entries = sum.in_order_of(&total.tally).unwrap_or_default();
            total.tally = Tally::of_one_file(&entries, sum.busy_processes());
        }
    }
    let run = Run::from_parts(name, labels, keys, total, benchmarks);
    Ok(Loaded { benchmark, damaged: checked.damaged, ..Loaded::new(run, diagnostics) })
}

/// Judges each file that was read in pieces, as a whole.
fn conclude_large_files(workers: &mut [Worker], notes: &mut Notes) -> Outcome {
    let mut pieces: Vec<Piece> = workers.iter_mut().flat_map(|worker| std::mem::take(&mut worker.pieces)).collect();
    pieces.sort_by(|one, other| (&one.file, one.offset).cmp(&(&other.file, other.offset)));
    let mut pieces = pieces.into_iter().peekable();
    while let Some(Piece { file, mut findings, mut ending, .. }) = pieces.next() {
        while let Some(next) = pieces.next_if(|next| next.file == file) {
            findings.append(next.findings);
            ending = ending.and(next.ending);
        }
        workers[0].conclude(&Arc::new(Origin { offset: u64::MAX, ..Origin::clone(&file) }), findings)?;
        if let Err(error) = ending {
            notes.unreadable(file, &error);
        }
    }
    workers[0].finish()
}

/// Frees the workers' many small allocations on a thread that is idle by now, if there is one.
fn drop_aside(workers: Vec<Worker>) {
    if workers.len() > 1 {
        rayon::spawn(move || drop(workers));
    }
}

/// The counts of dumps in each folder or launch.
fn facts_of_folders(folders: &Folders, checked: &Checked, left_out: &LeftOut) -> BTreeMap<Vec<u8>, Facts> {
    let mut all: BTreeMap<Vec<u8>, Facts> =
        folders.by_path.keys().map(|path| (path.clone(), Facts::default())).collect();
    let mut count = |files: &[(Arc<Origin>, u64)], field: fn(&mut Facts) -> &mut u64| {
        for (file, dumps) in files {
            *field(all.entry(Launch::group_of(file).to_vec()).or_default()) += dumps;
        }
    };
    count(&left_out.dumps, |facts| &mut facts.skipped_dumps);
    count(&checked.suspect, |facts| &mut facts.suspect_dumps);
    count(&checked.extra_dumps, |facts| &mut facts.extra_dumps);
    for (path, facts) in all.iter_mut().filter(|(path, _)| Launch::is_launch(path)) {
        let files = folders.by_path.get(path).map_or(0, |folder| folder.dump_names.len() as u64);
        facts.child_dumps = (files + facts.extra_dumps).saturating_sub(1);
    }
    all
}

/// A benchmark's name, and the position of its folder in a path.
type BenchmarkFolder = Option<(String, usize)>;

/// The benchmark of each folder: by the user's word, or else a manifest's, or else the folders' names.
fn places(
    paths: &[&[u8]],
    archive: Option<&[u8]>,
    described: &Described,
    options: &ReadOptions,
) -> std::result::Result<Vec<BenchmarkFolder>, String> {
    let named = |path: &[u8], at: usize| Some((benchmarks::printable_name(components(path).nth(at)?), at));
    let positions = match options.benchmark_depth {
        Some(depth) => benchmarks::at_depth(paths, depth),
        None if described.benchmarks.is_empty() => benchmarks::find(paths, archive)?,
        None => {
            let place = |path: &&[u8]| match described.benchmark_of(path) {
                Some((name, at)) => Some((name.to_owned(), at)),
                None => named(path, described.level_beside(path).or(components(path).count().checked_sub(1))?),
            };
            return Ok(paths.iter().map(place).collect());
        }
    };
    Ok(paths.iter().zip(positions).map(|(path, at)| named(path, at?)).collect())
}

/// Each benchmark's part, in name order.
fn split(
    mut folders: Folders,
    groups: impl Iterator<Item = ((Vec<u8>, Facts), BenchmarkFolder)>,
    mut described: Described,
    keys: &Interner,
    workers: usize,
) -> std::result::Result<Vec<(String, Part)>, String> {
    /// A folder, whether it is a launch, and how many names at the start of its path lead to the benchmark.
    type Share = (Folder, bool, usize);
    let mut benchmarks: BTreeMap<String, (Facts, Vec<Share>)> = BTreeMap::new();
    for ((path, counts), place) in groups {
        let (name, depth) = place.map_or((UNGROUPED.to_owned(), 0), |(name, at)| (name, at + 1));
        let recorded = described.benchmarks.remove(&name).unwrap_or_default();
        let (facts, shares) = benchmarks.entry(name).or_insert((recorded, Vec::new()));
        facts.add_dump_counts(&counts);
        shares.extend(folders.by_path.remove(&path).map(|folder| (folder, Launch::is_launch(&path), depth)));
    }
    benchmarks.retain(|_, (_, shares)| !shares.is_empty());
    limits::check_benchmarks(benchmarks.len())?;

    let add_up = |adder: &mut Adder, (name, (mut facts, shares)): (String, (Facts, Vec<Share>))| {
        let mut tallies = Vec::new();
        for (mut folder, is_launch, depth) in shares {
            // Shards of a benchmark put their files in order by the paths within it.
            for first_file in folder.tallies.iter_mut().flat_map(|tally| &mut tally.first_files) {
                let within = components(&first_file.origin.path).skip(depth).filter(|name| !names::is_shard(name));
                let path = within.collect::<Vec<_>>().join(&0);
                first_file.origin = Arc::new(Origin { path, name: String::new(), offset: first_file.origin.offset });
            }
            if is_launch {
                tallies.push(adder.add_up(keys, &Vec::from_iter(&folder.tallies), Order::ByPath)?.as_one_sample());
            } else {
                tallies.append(&mut folder.tallies);
            }
            facts.dumps.append(&mut folder.dump_names);
        }
        facts.dumps.sort_unstable();
        Ok((name, Part { tally: adder.add_up(keys, &Vec::from_iter(&tallies), Order::ByPath)?, facts }))
    };
    // One chunk for each worker, so that no more threads are used than were allowed.
    let share = benchmarks.len().div_ceil(workers).max(1);
    let chunks = Vec::from_iter(benchmarks).into_par_iter().chunks(share).flat_map_iter(|chunk| {
        let mut adder = Adder::default();
        chunk.into_iter().map(move |benchmark| add_up(&mut adder, benchmark))
    });
    chunks.collect()
}
