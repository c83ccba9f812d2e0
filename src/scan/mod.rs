//! Bytes of one dump into counters. No I/O.
//!
//! A dump that is a near-copy of an earlier one is only compared with it, in [`models`]. In any other, lines whose
//! key has been seen before take the fast path in [`arch`]. The rest take the plain path in [`reading`], which alone
//! decides what a line means.

mod arch;
mod checks;
mod damage;
mod evidence;
mod findings;
mod keys;
mod line;
mod log;
mod models;
mod reading;
mod role;
mod writers;

use std::sync::Arc;

pub use arch::{Ending, FastPath, PlainPath, Taken, Vectors};
pub use damage::{Damage, Imbalance, Missing};
pub use findings::{Assessment, Findings, Quotes};
pub use keys::Keys;
pub use line::head as line_head;
pub use models::leading_count;
use models::{Models, Search};
pub use reading::Reading;

/// What the scanners of one input learn together.
pub struct Shared {
    pub keys: Keys,
    /// Each scanner has a fork of it.
    fast_path: Box<dyn FastPath>,
    models: Models<reading::Noted>,
}

impl Shared {
    /// # Panics
    /// If the processor lacks `vectors`.
    pub fn new(vectors: Vectors) -> Self {
        Self { keys: Keys::default(), fast_path: vectors.fast_path(), models: Models::new(evidence::Evidence::BYTES) }
    }
}

/// What a worker keeps from one file to the next.
pub struct Scanner {
    shared: Arc<Shared>,
    /// Taken out while it runs.
    fast_path: Option<Box<dyn FastPath>>,
    search: Search<reading::Noted>,
    /// The line that the plain path is reading.
    line: Vec<u8>,
    usage: Usage,
}

/// How much went each way. The sums do not show that.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// The lines that the fast path left to the plain one.
    pub plain_lines: u64,
    /// The files that were compared with a model, and not scanned.
    pub near_copies: u64,
}

impl Scanner {
    pub fn new(shared: Arc<Shared>) -> Self {
        let (search, line, usage) = Default::default();
        Self { fast_path: Some(shared.fast_path.fork()), shared, search, line, usage }
    }

    pub fn keys(&self) -> &Keys {
        &self.shared.keys
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }
}
