//! Ways in for this repository's own binary, benchmarks, fuzz targets and scripts.
//! Not part of the library's interface: any release may change them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use crate::cli::main;
use crate::counters::{self, Entry, Origin, Part, Sums};
use crate::diagnostics::Error;
use crate::input::{ReadOptions, saved};
use crate::render::{markdown, page};
pub use crate::scan::Vectors;
use crate::scan::{Damage, Reading, Scanner};
use crate::series::{Request, Series};
use crate::version::checkout::Checkout;

/// What scanning a file found, sums aside.
#[derive(Debug, PartialEq)]
pub struct Summary {
    lines: [u64; 3],
    is_dump: bool,
    damage: Option<Damage>,
}

/// One worker's scanner and sums.
pub struct Worker {
    scanner: Scanner,
    sums: Sums,
    entries: Vec<Entry>,
}

impl Worker {
    pub fn new(vectors: Vectors) -> Self {
        Self { scanner: Scanner::new(vectors), sums: Sums::default(), entries: Vec::new() }
    }

    /// Scans one file's pieces.
    pub fn scan<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<Summary, String> {
        let origin = Arc::new(Origin::default());
        let mut reading = Reading::new(&mut self.scanner, &mut self.sums, &origin);
        pieces.into_iter().try_for_each(|piece| reading.feed(piece))?;
        let findings = reading.finish()?;
        let lines = [findings.lines, findings.bad_lines.count, findings.program_output.count];
        Ok(Summary { lines, is_dump: findings.is_dump(), damage: findings.verdict().damage })
    }

    /// Makes the sums ready for [`reduce`].
    pub fn finish(mut self) -> Self {
        self.entries = self.sums.drain();
        self
    }
}

pub fn reduce(workers: &[Worker]) -> Result<Vec<(String, u128)>, String> {
    let counters =
        counters::reduce(workers.iter().map(|worker| Part { keys: worker.scanner.keys(), entries: &worker.entries }))?;
    Ok(counters.iter().map(|(key, sum)| (key.to_owned(), sum)).collect())
}

/// Parses saved JSON, and returns it saved again, as markdown and as a page.
pub fn render_saved(json: &[u8]) -> Result<[String; 3], Error> {
    let run = saved::parse("saved.json", json, None)?;
    Ok([
        saved::to_json(&run),
        markdown::report(&run, None),
        page::render(&crate::analysis::overview::report_page(&run)),
    ])
}

/// The number of lines in the default series of `inputs`.
pub fn series(inputs: &[PathBuf]) -> Result<usize, Error> {
    Ok(Series::load(&Request { inputs, ..Request::default() }, &ReadOptions::default())?.series.len())
}

/// A checkout's version, and its tables as a file for `src/version/data/`.
pub fn table_file(checkout: &Path) -> Result<(String, String), Error> {
    Checkout::read(checkout).map(|checkout| (checkout.version.to_string(), checkout.tables.to_data_file()))
}

/// [`table_file`] for a checkout whose files `source` supplies.
pub fn table_file_from(source: impl Fn(&str) -> Option<String>) -> Result<String, Error> {
    Checkout::from_sources("checkout", |path| Ok(source(path))).map(|checkout| checkout.tables.to_data_file())
}
