//! The scanner on its own, for its tests, benchmarks and fuzzing.

use std::sync::Arc;

use crate::counters::{Adder, Counters, Order, Origin, Sums, Tally};
use crate::scan::{Reading, Scanner, Shared};
pub use crate::scan::{Usage, Vectors};

/// What scanning a file found, sums aside.
#[derive(Debug, PartialEq)]
pub struct Summary {
    pub lines: u64,
    pub bad_lines: u64,
    pub program_output: u64,
    /// The first few of each of those, with their numbers.
    pub quotes: [Vec<(u64, String)>; 2],
    pub is_dump: bool,
    pub damage: Option<String>,
    /// All else that the checks made of it.
    pub assessment: String,
}

/// All that is known of one key.
#[derive(Debug, PartialEq)]
pub struct Counted {
    pub key: String,
    pub sum: u128,
    /// On how many lines it was not zero, and the least and greatest of those counts.
    pub range: [u64; 3],
    /// The number of the first file that has it.
    pub first_file: u64,
}

/// One worker's scanner and sums.
pub struct Worker {
    shared: Arc<Shared>,
    scanner: Scanner,
    sums: Sums,
    keeps_ranges: bool,
    tally: Tally,
    files: u64,
}

impl Worker {
    pub fn new(vectors: Vectors) -> Self {
        Self::sharing(Arc::new(Shared::new(vectors)), false)
    }

    pub fn with_ranges(vectors: Vectors) -> Self {
        Self::sharing(Arc::new(Shared::new(vectors)), true)
    }

    /// Another worker for the same input.
    pub fn fork(&self) -> Self {
        Self::sharing(self.shared.clone(), self.keeps_ranges)
    }

    fn sharing(shared: Arc<Shared>, keeps_ranges: bool) -> Self {
        let (scanner, sums) = (Scanner::new(shared.clone()), Sums::new(keeps_ranges));
        Self { shared, scanner, sums, keeps_ranges, tally: Tally::default(), files: 0 }
    }

    /// Scans the next file's pieces.
    pub fn scan<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<Summary, String> {
        self.files += 1;
        self.scan_numbered(self.files, pieces)
    }

    /// Scans the pieces of the file that comes at `number` in path order.
    pub fn scan_numbered<'a>(
        &mut self,
        number: u64,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Summary, String> {
        let origin = Arc::new(Origin { path: "dump".into(), name: "dump".into(), offset: number });
        let mut reading = Reading::new(&mut self.scanner, &mut self.sums, &origin);
        pieces.into_iter().try_for_each(|piece| reading.feed(piece))?;
        let findings = reading.finish()?;
        let assessment = findings.assess();
        Ok(Summary {
            lines: findings.lines,
            bad_lines: findings.bad_lines.count,
            program_output: findings.program_output.count,
            is_dump: findings.is_dump(),
            damage: assessment.damage.as_ref().map(ToString::to_string),
            assessment: format!("{assessment:?}"),
            quotes: [findings.bad_lines.first, findings.program_output.first],
        })
    }

    /// Each key's sum since the last call, in first-seen order.
    pub fn take_sums(&mut self) -> Vec<(String, u128)> {
        let counters = Counters::new(Arc::new(self.shared.keys.interner().clone()), self.sums.drain());
        counters.iter().map(|(key, sum)| (key.to_owned(), sum)).collect()
    }

    pub fn usage(&self) -> Usage {
        self.scanner.usage()
    }

    /// Makes the sums ready for [`reduce`].
    pub fn finish(mut self) -> Self {
        self.tally = self.sums.drain();
        self
    }
}

/// Adds up a worker and its forks, in first-seen order.
pub fn reduce(workers: &[Worker]) -> Result<Vec<Counted>, String> {
    let keys = workers[0].shared.keys.interner();
    let tallies: Vec<&Tally> = workers.iter().map(|worker| &worker.tally).collect();
    let total = Adder::default().add_up(&keys, &tallies, Order::ByPath)?;
    let files = total.first_files.iter().flat_map(|file| std::iter::repeat_n(file.origin.offset, file.new_keys));
    let counted = files.enumerate().map(|(at, first_file)| {
        let entry = total.entry(at);
        let key = keys.key(entry.slot).map(ToString::to_string).unwrap_or_default();
        Counted {
            key,
            sum: entry.sum,
            range: [entry.range.samples, entry.range.least, entry.range.greatest],
            first_file,
        }
    });
    Ok(counted.collect())
}
