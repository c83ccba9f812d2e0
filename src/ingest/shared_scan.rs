//! Gives the workers of one reading of an input scanners that learn together.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::scan::{Scanner, Shared, Vectors};

/// What was learned goes with the last scanner. So when an input is read again without some file, by new workers,
/// none of that file's keys are left.
#[derive(Default)]
pub struct SharedScan(Mutex<Weak<Shared>>);

impl SharedScan {
    pub fn scanner(&self) -> Scanner {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = current.upgrade().unwrap_or_else(|| Arc::new(Shared::new(Vectors::default())));
        *current = Arc::downgrade(&shared);
        Scanner::new(shared)
    }
}
