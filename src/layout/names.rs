//! What a file's or a folder's name says about it.

use crate::version::Version;

const COMPRESSED: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];
const ARCHIVED: [&str; 5] = [".tar", ".tgz", ".tbz2", ".txz", ".zip"];
const MANIFEST: &str = "collect-facts-";
/// How the names of our unfinished output files begin and end.
pub const UNFINISHED: (&str, &str) = (".pystats-", ".tmp");

fn without_any<'a>(name: &'a [u8], extensions: &[&str]) -> &'a [u8] {
    extensions.iter().find_map(|extension| name.strip_suffix(extension.as_bytes())).unwrap_or(name)
}

pub fn without_compression(name: &[u8]) -> &[u8] {
    without_any(name, &COMPRESSED)
}

/// `nbody` for `nbody.tar.gz`.
pub fn archive_stem(name: &[u8]) -> &[u8] {
    without_any(without_compression(name), &ARCHIVED)
}

/// Whether a folder is named like `shard-3` or `pystats_shard_a`: one machine's share of a run.
/// Without a number or a letter after the word, as in `db_shard` or `shard_io`, it is a name like any other.
pub fn is_shard(folder: &[u8]) -> bool {
    let mut words = words_and_numbers(folder).skip_while(|word| !word.eq_ignore_ascii_case(b"shard"));
    words.nth(1).is_some_and(is_label)
}

/// Whether a folder is named like `job-1`, `worker_b` or `7`, as a batch system names its jobs' results.
pub fn is_job(folder: &[u8]) -> bool {
    const WORDS: [&str; 12] =
        ["job", "worker", "runner", "task", "node", "host", "machine", "part", "chunk", "batch", "slice", "of"];
    let is_job_word = |word: &[u8]| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    let words = || words_and_numbers(folder);
    // A lone letter is a name, and no label.
    words().any(|word| is_label(word) && (word[0].is_ascii_digit() || words().any(is_job_word)))
        && words().all(|word| is_job_word(word) || is_container(word) || is_label(word))
}

/// Whether a folder's name says only that it holds dumps.
pub fn is_container(folder: &[u8]) -> bool {
    const NAMES: [&str; 9] = ["py_stats", "pystats", "stats", "dumps", "results", "out", "output", "run", "tmp"];
    NAMES.iter().any(|name| folder.eq_ignore_ascii_case(name.as_bytes()))
}

fn words_and_numbers(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = name.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    pieces.flat_map(|piece| piece.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()))
}

/// A number, or a single letter.
fn is_label(word: &[u8]) -> bool {
    word.len() == 1 || word.iter().all(u8::is_ascii_digit)
}

/// Whether an empty file of this name may be a dump that a full disk left empty. Logs and notes are often empty too.
pub fn may_be_empty_dump(name: &[u8]) -> bool {
    const OTHERS: [&str; 10] =
        ["log", "stderr", "stdout", "err", "errors", "output", "notes", "readme", "requirements", "done"];
    let is_other = |word: &[u8]| OTHERS.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()));
    memchr::memmem::find(name, b".txt").is_some_and(|at| at > 0) && !words_and_numbers(name).any(is_other)
}

/// The file in which `collect` describes the dumps that it kept beside it. Shards may share a folder, so each has its own.
pub fn manifest(id: u64) -> String {
    format!("{MANIFEST}{id:016x}.json")
}

pub fn is_manifest(name: &[u8]) -> bool {
    name.starts_with(MANIFEST.as_bytes()) && without_compression(name).ends_with(b".json")
}

pub fn is_unfinished_output(name: &[u8]) -> bool {
    name.starts_with(UNFINISHED.0.as_bytes()) && name.ends_with(UNFINISHED.1.as_bytes())
}

/// Whether this is a report or a plot, as lie beside saved runs.
pub fn is_report(name: &[u8]) -> bool {
    [".md", ".html", ".svg", ".png"].iter().any(|extension| name.ends_with(extension.as_bytes()))
}

/// Whether this is bench_runner's name for a run's timings, which has nothing after the hash.
pub fn is_timings(name: &[u8]) -> bool {
    let stem = without_compression(name).strip_suffix(b".json").map(String::from_utf8_lossy);
    stem.is_some_and(|stem| {
        stem.split('-').count() == 8 && BenchRunnerName::parse(&stem).is_some() && !stem.ends_with("pystats")
    })
}

/// Whether `suite` or bench_runner wrote this report, so that it holds no dump and need not be opened.
pub fn is_known_report(name: &[u8]) -> bool {
    is_report(name) && (BenchRunnerName::parse(&String::from_utf8_lossy(name)).is_some() || mentions_pystats(name))
}

/// The fork and the branch in bench_runner's names may say "pystats" too, and do not count.
fn mentions_pystats(name: &[u8]) -> bool {
    const FIELDS_BEFORE_HASH: usize = 7;
    let name = String::from_utf8_lossy(name);
    let is_bench_runners = BenchRunnerName::parse(&name).is_some_and(|fields| fields.version.is_some());
    name.split('-').skip(if is_bench_runners { FIELDS_BEFORE_HASH } else { 0 }).any(|field| field.contains("pystats"))
}

/// A file name like `bm-<date>-<runner>-<machine>-<fork>-<ref>-<version>-<hash>[-pystats[-<benchmark>]].json`.
pub struct BenchRunnerName<'a> {
    pub runner: &'a str,
    pub machine: &'a str,
    /// Percent-encoded.
    pub fork: &'a str,
    pub reference: &'a str,
    pub version: Option<Version>,
    pub benchmark: Option<&'a str>,
}

impl<'a> BenchRunnerName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let fields: Vec<&str> = name.strip_prefix("bm-")?.splitn(8, '-').collect();
        let [date, runner, machine, fork, reference, version, _, rest @ ..] = &fields[..] else { return None };
        crate::key::number(date)?;
        let benchmark = rest.first().and_then(|rest| Some(rest.strip_prefix("pystats-")?.rsplit_once(".json")?.0));
        Some(Self { runner, machine, fork, reference, version: Version::parse_any(version), benchmark })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_and_jobs_are_told_from_benchmarks() {
        for shard in ["shard-0", "Shard12", "pystats_shard_a", "shard-1-of-4"] {
            assert!(is_shard(shard.as_bytes()), "{shard}");
        }
        for job in ["job-1", "7", "worker_b", "pystats-part-1-of-4", "run1"] {
            assert!(is_job(job.as_bytes()), "{job}");
        }
        for benchmark in ["richards", "shard_lookup", "sharded-1", "2to3", "db_shard", "shard_io", "shard", "a", "job"]
        {
            assert!(!is_shard(benchmark.as_bytes()) && !is_job(benchmark.as_bytes()), "{benchmark}");
        }
    }
}
