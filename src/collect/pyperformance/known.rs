//! What is known about pyperformance's own benchmarks without installing or running them.

/// Script, pyperf's name for the benchmark, and loops. `scripts/measure_loops.py` prints it.
const TABLE: &str = include_str!("loops.tsv");

fn rows() -> impl Iterator<Item = (&'static str, &'static str, u64)> {
    TABLE.lines().filter_map(|line| {
        let mut cells = line.split('\t');
        Some((cells.next()?, cells.next()?, cells.next()?.parse().ok()?))
    })
}

/// pyperf's names for the script's benchmarks.
pub fn tasks(script: &str) -> Vec<&'static str> {
    rows().filter(|row| row.0 == script).map(|row| row.1).collect()
}

pub fn loops(script: &str, task: &str) -> Option<u64> {
    rows().find(|row| (row.0, row.1) == (script, task)).map(|row| row.2)
}

/// The fixed port or folder that keeps two of the script's processes from running at once.
pub fn shared_resource(script: &str) -> Option<&'static str> {
    match script {
        "asyncio_tcp" | "asyncio_tcp_ssl" => Some("port-8882"),
        "asyncio_websockets" => Some("port-8001"),
        "dask" => Some("port-8787"),
        "sphinx" => Some("sphinx-build"),
        _ => None,
    }
}

/// Why the script cannot be counted on Python 3.`minor`, though its metadata allows that version.
pub fn obstacle(script: &str, minor: u32) -> Option<&'static str> {
    match script {
        "genshi" if minor >= 15 => Some("it does not run on Python 3.15 or later"),
        "concurrent_imap" if minor <= 11 => Some("it forks, which Python 3.11 cannot count"),
        _ => None,
    }
}
