//! The names of a saved suite's files: `<run>pystats.json` for the total, and `<run>pystats-<benchmark>.json`.

use super::names::without_compression;

/// A file's name without `.json`, or nothing if it has another extension.
pub fn stem(file_name: &[u8]) -> String {
    String::from_utf8_lossy(without_compression(file_name).strip_suffix(b".json").unwrap_or_default()).into_owned()
}

/// The ways to read a stem as `<run>pystats` or `<run>pystats-<benchmark>`: each `<run>pystats`, longest first.
pub fn prefixes(stem: &str) -> Vec<&str> {
    let ends = stem.rmatch_indices("pystats").map(|(at, word)| at + word.len());
    ends.map(|end| &stem[..end]).filter(|prefix| benchmark_after(prefix, stem).is_some()).collect()
}

/// `Some(None)` for the total.
pub fn benchmark_after<'a>(prefix: &str, stem: &'a str) -> Option<Option<&'a str>> {
    match stem.strip_prefix(prefix)? {
        "" => Some(None),
        rest => rest.strip_prefix('-').map(Some),
    }
}

/// The benchmark of each of one run's files, or `None` for its total. Fails with the position of a file that is of
/// another run than the first.
///
/// A benchmark's name may hold "pystats" too, so it takes all the files' names to tell where the run's ends.
pub fn benchmarks(stems: &[String]) -> Result<Vec<Option<&str>>, usize> {
    let Some(first) = stems.first() else { return Ok(Vec::new()) };
    let mut shared = prefixes(first);
    for (at, stem) in stems.iter().enumerate().skip(1) {
        shared.retain(|prefix| benchmark_after(prefix, stem).is_some());
        if shared.is_empty() {
            return Err(at);
        }
    }
    Ok(stems.iter().map(|stem| benchmark_after(shared.first()?, stem)?).collect())
}

/// The published whole-suite results are called `pystats-2023-05-21-….json`, where no benchmark is meant.
pub fn starts_with_date(benchmark: &str) -> bool {
    benchmark.get(..10).is_some_and(|date| date.parse::<chrono::NaiveDate>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_the_names_together_tell_where_the_runs_ends() {
        for (stems, expected) in [
            ("pystats pystats-a", Ok("- a")),
            ("x-pystats-a x-pystats-test_pystats", Ok("a test_pystats")),
            ("pystats-pystats-a pystats-b", Ok("pystats-a b")),
            ("run", Ok("-")),
            ("x-pystats x-pystats-a y-pystats-a", Err(2)),
        ] {
            let stems: Vec<String> = stems.split(' ').map(str::to_owned).collect();
            let found = benchmarks(&stems).map(|names| Vec::from_iter(names.iter().map(|name| name.unwrap_or("-"))));
            assert_eq!(found.map(|names| names.join(" ")), expected.map(str::to_owned));
        }
    }
}
