//! Decides which folders of an input are its benchmarks.

use std::collections::BTreeSet;

use super::names::{is_container, is_job, is_shard};
use crate::diagnostics::first_few;
use crate::origin::components;

/// Takes the dumps that belong to no benchmark of a run that has some, so that the benchmarks add up to the total.
pub const UNGROUPED: &str = "(ungrouped)";

/// A folder's names from the top of the input, each with its position in the path.
type Names<'a> = Vec<(usize, &'a [u8])>;

/// For each of some folders of dumps, the position in its path of its benchmark's name, if it has a benchmark.
pub type Positions = Vec<Option<usize>>;

/// The benchmarks are the folders `depth` levels below the input, as the user said.
pub fn at_depth(folders: &[&[u8]], depth: usize) -> Positions {
    folders.iter().map(|folder| depth.checked_sub(1).filter(|at| *at < components(folder).count())).collect()
}

/// Goes by the names of `folders`, which are those that hold dumps. Refuses a layout that can be read two ways.
///
/// `archive` is the input's name if it is an archive, whose one top folder is usually just the folder that was packed.
pub fn find(folders: &[&[u8]], archive: Option<&[u8]>) -> Result<Positions, String> {
    let (paths, folders) = (folders, without_shards(folders));
    let is_packed_folder = archive.is_some_and(|archive| {
        only_top(&folders).is_some_and(|top| is_container(top) || is_job(top) || !is_shard(archive) && !is_job(archive))
    });
    let mut level = wrapping_depth(&folders, 0).max(usize::from(is_packed_folder));
    // With no dumps of their own, the folders at this level may be shards.
    if !folders.is_empty() && folders.iter().all(|folder| folder.len() > level + 1) {
        let below = wrapping_depth(&folders, level + 1);
        let [upper, lower] = [level, below].map(|level| names_at(&folders, level));
        match are_shards(&upper, &lower) {
            Some(true) => level = below,
            Some(false) => {}
            None => return Err(two_readings(&upper, folders[0][level].0 + 1, folders[0][below].0 + 1)),
        }
    }
    let positions: Positions = folders.iter().map(|folder| Some(folder.get(level)?.0)).collect();
    // With no benchmark above it, `db_shard_1` may as well be one.
    let ungrouped = paths.iter().zip(&positions).filter(|(_, position)| position.is_none());
    let last_names = ungrouped.filter_map(|(path, _)| components(path).enumerate().last());
    let (depths, names): (Vec<_>, BTreeSet<_>) = last_names.filter(|(_, name)| says_more_than_shard(name)).unzip();
    depths.first().map_or(Ok(positions), |at| Err(two_readings(&names, at + 1, 0)))
}

/// The one folder that an archive holds, if its name could be a benchmark's.
pub fn sole_folder(folders: &[&[u8]]) -> Option<String> {
    let folders = without_shards(folders);
    only_top(&folders).filter(|top| !is_container(top) && !is_job(top)).map(printable_name)
}

/// Whether `upper`, which hold nothing but `lower`, are shards and not benchmarks. `None` if they could be either.
fn are_shards(upper: &BTreeSet<&[u8]>, lower: &BTreeSet<&[u8]>) -> Option<bool> {
    let are_jobs = |names: &BTreeSet<&[u8]>| names.iter().all(|name| is_job(name));
    if lower.iter().all(|name| is_container(name)) || are_jobs(lower) {
        return Some(false);
    }
    if are_jobs(upper) {
        return Some(true);
    }
    match (are_numbered_alike(upper), are_numbered_alike(lower), lower.len()) {
        (true, false, _) => Some(true),
        (true, true, 1) | (false, false, _) => None,
        (_, true, _) => Some(false),
    }
}

fn two_readings(names: &BTreeSet<&[u8]>, if_benchmarks: usize, if_shards: usize) -> String {
    format!(
        "{} could be benchmarks or shards; say which with --benchmark-depth {if_benchmarks} for benchmarks, or \
         --benchmark-depth {if_shards} for shards",
        first_few(names.iter().map(|name| printable_name(name)), 3)
    )
}

/// Takes out the names that say "shard". A folder of dumps that is named so among benchmarks is one of them.
fn without_shards<'a>(folders: &[&'a [u8]]) -> Vec<Names<'a>> {
    let mut folders: Vec<Names> = folders.iter().map(|folder| components(folder).enumerate().collect()).collect();
    let parent = |folder: &Names<'a>| Vec::from_iter(folder.iter().rev().skip(1).map(|(_, name)| *name));
    let benchmarks = folders.iter().filter(|folder| folder.last().is_some_and(|(_, name)| !is_shard(name)));
    let with_benchmarks: BTreeSet<_> = benchmarks.map(parent).collect();
    for folder in &mut folders {
        let last = folder.last().copied().filter(|_| with_benchmarks.contains(&parent(folder)));
        folder.retain(|named| !is_shard(named.1) || Some(*named) == last);
    }
    folders
}

fn says_more_than_shard(name: &[u8]) -> bool {
    let is_usual = |word: &&[u8]| is_container(word) || word.eq_ignore_ascii_case(b"shard") || *word == b"of";
    is_shard(name) && !words(name).iter().all(is_usual)
}

fn names_at<'a>(folders: &[Names<'a>], level: usize) -> BTreeSet<&'a [u8]> {
    folders.iter().filter_map(|folder| Some(folder.get(level)?.1)).collect()
}

/// The name that all the folders' paths begin with, unless that was a shard's.
fn only_top<'a>(folders: &[Names<'a>]) -> Option<&'a [u8]> {
    let top = folders.first()?.first().filter(|(at, _)| *at == 0)?;
    folders.iter().all(|folder| folder.first() == Some(top)).then_some(top.1)
}

/// The first level, from `start`, whose folders do more than wrap the benchmarks.
fn wrapping_depth(folders: &[Names], start: usize) -> usize {
    let only_wraps =
        |level: usize| folders.iter().all(|folder| folder.len() > level + 1 && folder[level].1 == folders[0][level].1);
    (start..).find(|&level| folders.is_empty() || !only_wraps(level)).unwrap_or(start)
}

fn words(name: &[u8]) -> Vec<&[u8]> {
    name.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).filter(|word| word.len() > 1).collect()
}

/// Whether the names differ only in numbers or single letters, as `job-1` and `job-2` or `part_a` and `part_b` do.
fn are_numbered_alike(names: &BTreeSet<&[u8]>) -> bool {
    names.iter().map(|name| words(name)).collect::<BTreeSet<_>>().len() == 1
}

/// Distinct folders keep distinct names even if they are not UTF-8.
pub fn printable_name(folder: &[u8]) -> String {
    let chunks = folder.utf8_chunks().map(|chunk| {
        let invalid: String = chunk.invalid().iter().map(|byte| format!("%{byte:02X}")).collect();
        format!("{}{invalid}", chunk.valid())
    });
    chunks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each folder's benchmark, or `?` and the two depths that a refusal offers.
    fn benchmarks(folders: &str, archive: Option<&str>) -> String {
        let folders: Vec<String> = folders.split(' ').map(|folder| folder.replace('/', "\0")).collect();
        let folders: Vec<&[u8]> = folders.iter().map(String::as_bytes).collect();
        let name = |(folder, at): (&&[u8], Option<usize>)| {
            at.map_or("-".to_owned(), |at| printable_name(components(folder).nth(at).unwrap()))
        };
        match find(&folders, archive.map(str::as_bytes)) {
            Ok(positions) => Vec::from_iter(folders.iter().zip(positions).map(name)).join(" "),
            Err(cause) => cause.split("depth ").skip(1).fold("?".to_owned(), |all, rest| all + &rest[..1]),
        }
    }

    #[test]
    fn only_folders_that_hold_nothing_but_one_folder_are_wrapping() {
        for (folders, archive, expected) in [
            ("a/ b/", None, "a b"),
            ("tmp/run/a/ tmp/run/b/deep/", Some("x"), "a b"),
            ("nbody/", None, "nbody"),
            ("mine/", Some("x"), "-"),
            ("mine/nbody/", Some("x"), "nbody"),
            ("mine/ mine/a/", Some("x"), "- a"),
            (" a/", Some("x"), "- a"),
            ("nbody/", Some("shard-1"), "nbody"),
            ("py_stats/", Some("shard-1"), "-"),
            ("shard-1/nbody/", Some("x"), "nbody"),
        ] {
            assert_eq!(benchmarks(folders, archive), expected, "{folders}");
        }
    }

    #[test]
    fn shards_are_told_from_benchmarks_or_refused() {
        for (folders, expected) in [
            ("shard-1/nbody/ shard-2/nbody/", "nbody nbody"),
            ("shard-1/ shard-2/", "- -"),
            ("pystats-shard-1-of-2/ pystats-shard-2-of-2/", "- -"),
            ("nbody/shard-1/ nbody/shard-2/ float/", "nbody nbody float"),
            ("db_shard/ shard_io/", "db_shard shard_io"),
            ("nbody/ shard_a/", "nbody shard_a"),
            ("db_shard_1/ db_shard_2/", "?10"),
            ("job-1/nbody/ job-2/nbody/", "nbody nbody"),
            ("1/sort1/ 1/sort2/ 2/sort1/", "sort1 sort2 sort1"),
            ("run/job-1/dumps/nbody/ run/job-2/dumps/float/", "nbody float"),
            ("box1/nbody/ box2/float/", "nbody float"),
            ("bench1/py_stats/ bench2/py_stats/", "bench1 bench2"),
            ("nbody/run1/ nbody/run2/ float/run1/", "nbody nbody float"),
            ("nbody/raw/ float/raw/", "nbody float"),
            ("box1/nbody/ box2/nbody/", "?12"),
            ("all/north/nbody/ all/south/float/", "?23"),
        ] {
            assert_eq!(benchmarks(folders, None), expected, "{folders}");
        }
    }
}
