//! Parsers of saved JSON that one run leaves for the next.
//!
//! The runs of a series have nearly the same keys, and learning those takes longer than reading a file.

use std::fmt;
use std::sync::Mutex;

use crate::counters::Interner;
use crate::saved::Parser;

#[derive(Default)]
pub struct SpareParsers(Mutex<Vec<Parser>>);

impl SpareParsers {
    pub(super) fn take(&self) -> Option<Parser> {
        self.0.lock().ok()?.pop()
    }

    /// Keeps the parser for another run, and returns the keys of this one.
    pub(super) fn end_run(&self, mut parser: Parser) -> Result<Interner, String> {
        let keys = parser.end_run();
        if parser.is_worth_keeping()
            && let Ok(mut parsers) = self.0.lock()
        {
            parsers.push(parser);
        }
        keys
    }
}

impl fmt::Debug for SpareParsers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SpareParsers").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::sync::Arc;

    use crate::diagnostics::Result;
    use crate::ingest::{ReadOptions, load};
    use crate::limits::DISTINCT_KEYS;
    use crate::run::Run;

    /// A saved run with one opcode's count, and then these counters.
    fn load_numbered(numbers: Range<usize>, options: &ReadOptions) -> Result<Run> {
        let counters: String = numbers.map(|number| format!("  \"Counter {number}\": {number},\n")).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{{\n{counters}  \"opcode[NOP].execution_count\": 1\n}}")).unwrap();
        load(file.path(), options).map(|loaded| loaded.run)
    }

    fn with_spares() -> ReadOptions {
        ReadOptions { spare_parsers: Some(Arc::default()), ..ReadOptions::default() }
    }

    #[test]
    fn a_run_has_nothing_of_the_runs_before_it() {
        let options = with_spares();
        for numbers in [0..50, 20..70, 20..70, 60..65, 0..5] {
            let after_others = load_numbered(numbers.clone(), &options).unwrap();
            let alone = load_numbered(numbers.clone(), &ReadOptions::default()).unwrap();
            assert!(after_others.counters().iter().eq(alone.counters().iter()));
            assert_eq!(after_others.counters().interner().iter().count(), numbers.len() + 1);
        }
        assert_eq!(options.spare_parsers.unwrap().0.lock().unwrap().len(), 1);
    }

    #[test]
    fn the_limit_on_keys_is_for_each_run() {
        for (numbers, is_allowed) in [(100..DISTINCT_KEYS + 99, true), (0..DISTINCT_KEYS, false)] {
            let options = with_spares();
            load_numbered(0..100, &options).unwrap();
            assert_eq!(load_numbered(numbers, &options).is_ok(), is_allowed);
        }
    }
}
