//! The folder that `suite` writes into. It may hold an earlier suite, and other people's files.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use ahash::HashSet;
use memchr::memmem;

use super::context::Context;
use crate::diagnostics::{Diagnostic, Error, Result, Severity};
use crate::ingest::{self, ReadOptions};
use crate::layout::names::UNFINISHED;
use crate::source::read_up_to;

/// File systems allow names of 255 bytes.
const MAX_STEM_BYTES: usize = 255 - ".json".len();

/// How the names of a suite's unfinished files begin.
pub fn unfinished_prefix() -> String {
    format!("{}suite-", UNFINISHED.0)
}

/// Marks the folder as in use until the result is dropped. If no other `suite` is at work there, removes the
/// unfinished files that a killed one left.
pub fn enter(folder: &Path) -> io::Result<Option<File>> {
    fs::create_dir_all(folder)?;
    // Not every system can lock a folder.
    let Ok(lock) = File::open(folder) else { return Ok(None) };
    if lock.try_lock().is_ok() {
        for entry in fs::read_dir(folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(&unfinished_prefix()) && name.ends_with(UNFINISHED.1) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(lock.lock_shared().is_ok().then_some(lock))
}

/// The user names only the folder, so a file in it is replaced only if it is a result like the new one.
pub fn refuse_to_replace_others(path: &Path) -> Result<()> {
    if !path.is_file() || is_result(path) {
        return Ok(());
    }
    let cause = "suite did not write this, and will not overwrite it; move it away, or choose another --out-dir";
    Err(Error::in_file(path.display(), cause))
}

fn is_result(path: &Path) -> bool {
    let Ok(head) = File::open(path).and_then(|mut file| read_up_to(&mut file, 1 << 20)) else { return false };
    let has = |text: &str| memmem::find(&head, text.as_bytes()).is_some();
    match path.extension().and_then(|extension| extension.to_str()) {
        _ if head.is_empty() => true,
        Some("json") => has("\"opcode[") || has("\"_pystats\""),
        Some("html") => has("<title>pystats: "),
        _ if path.ends_with("index.md") => head.starts_with(b"# pystats for CPython "),
        _ => head.trim_ascii_start().starts_with(b"## Execution counts"),
    }
}

/// Files of benchmarks that this run lacks would be read back as part of it. Only those that `suite` wrote are removed.
pub fn remove_earlier_benchmarks(
    context: &Context,
    folder: &Path,
    stem: &str,
    current: &HashSet<&str>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(their_stem) = name.strip_suffix(".json") else { continue };
        if current.contains(&*name) || !their_stem.starts_with(&format!("{stem}-")) || !path.is_file() {
            continue;
        }
        let benchmark = ingest::load(&path, &ReadOptions::default()).ok().and_then(|loaded| loaded.benchmark);
        let is_ours = benchmark.is_some_and(|benchmark| benchmark_stem(stem, &benchmark) == their_stem);
        if !is_ours || context.is_input(&path) {
            let message = "this is named like a benchmark of the suite, and will be read as one; move it away";
            context.report(&[Diagnostic::new(Severity::Warning, path.display(), message)]);
            continue;
        }
        let report = path.with_extension("md");
        if is_result(&report) {
            fs::remove_file(report)?;
        }
        fs::remove_file(path)?;
    }
    Ok(())
}

/// A name from an archive may hold what this system allows in no file name, or be too long for one.
/// The file states its benchmark's name in full.
pub fn benchmark_stem(stem: &str, benchmark: &str) -> String {
    let is_forbidden =
        |letter| std::path::is_separator(letter) || letter == '\0' || cfg!(windows) && "<>:\"|?*".contains(letter);
    let allowed =
        |letter: char| if is_forbidden(letter) { format!("%{:02X}", u32::from(letter)) } else { letter.to_string() };
    let whole = format!("{stem}-{}", benchmark.chars().map(allowed).collect::<String>());
    if whole.len() <= MAX_STEM_BYTES {
        return whole;
    }
    let mut checksum = flate2::Crc::new();
    checksum.update(benchmark.as_bytes());
    let suffix = format!("~{:08x}", checksum.sum());
    format!("{}{suffix}", &whole[..whole.floor_char_boundary(MAX_STEM_BYTES - suffix.len())])
}
