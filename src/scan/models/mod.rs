//! Texts that have been scanned, remembered so that a near-copy of one need only be compared with it.
//!
//! The processes of one benchmark write the same keys in the same order, and about one count in a hundred differs.
//! A hash of a text's opening only picks the models to try. Every byte is then compared, so a wrong pick costs time
//! and never changes a sum.

mod model;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::arch::FastPath;
use super::arch::memory::{Arena, Kept};
use crate::counters::Change;
pub use model::{MOST_DIGITS, Model, leading_count};

/// In 3.15, most benchmarks share their first 256 bytes.
const OPENING_BYTES: usize = 512;
/// A longer text is no single real dump.
const MAX_TEXT_BYTES: usize = 240 << 10;
/// Room for a model of each benchmark of a suite.
const MAX_BYTES: usize = 8 << 20;
/// Up to this many models are made before any is known to pay.
const TRIAL_MODELS: usize = 40;
/// After that, more are made while one text in this many is a near-copy.
const TEXTS_FOR_EACH_NEAR_COPY: u32 = 8;
const MAX_CREDIT: u32 = 8 * TEXTS_FOR_EACH_NEAR_COPY;
/// Each model with a text's opening is tried in turn.
const MAX_WITH_ONE_OPENING: usize = 4;

/// The models that all workers share.
pub struct Models<T> {
    hasher: ahash::RandomState,
    noted_bytes: usize,
    store: RwLock<Store<T>>,
    texts: Mutex<Arena>,
}

struct Store<T> {
    /// By the hash of their opening, oldest first.
    by_opening: ahash::HashMap<u64, Vec<Arc<Model<T>>>>,
    /// The hash of each model's opening, oldest first.
    openings: VecDeque<u64>,
    bytes: usize,
}

/// One worker's part in the search.
#[derive(Default)]
pub struct Search {
    /// The lines in which the latest near-copy differs from its model.
    pub changes: Vec<Change>,
    /// The opening of the latest text that had no model.
    latest_miss: u64,
    /// Near-copies earn it, and other texts use it up.
    credit: u32,
}

pub enum Found<T> {
    /// The text's first bytes, this many, are a near-copy of the model.
    NearCopy(Arc<Model<T>>, usize),
    /// No model fits, and one should be made of this text.
    Wanted,
    Nothing,
}

impl<T> Store<T> {
    fn has_room(&self) -> bool {
        self.bytes + 2 * MAX_TEXT_BYTES <= MAX_BYTES
    }
}

impl<T> Models<T> {
    /// `noted_bytes` is about how much memory a `T` holds.
    pub fn new(noted_bytes: usize) -> Self {
        let store = Store { by_opening: Default::default(), openings: VecDeque::new(), bytes: 0 };
        Self { hasher: ahash::RandomState::new(), noted_bytes, store: RwLock::new(store), texts: Mutex::default() }
    }

    pub fn find(&self, text: &[u8], fast_path: &dyn FastPath, search: &mut Search) -> Found<T> {
        let Some(opening) = self.opening(text) else { return Found::Nothing };
        let mut tried = 0;
        let (has_room, is_trial) = loop {
            let store = self.store.read().unwrap_or_else(PoisonError::into_inner);
            let Some(model) = store.by_opening.get(&opening).and_then(|models| models.iter().nth_back(tried)).cloned()
            else {
                break (store.has_room(), store.openings.len() < TRIAL_MODELS);
            };
            drop(store);
            if let Some(length) = model.compare(text, fast_path, &mut search.changes) {
                search.credit = MAX_CREDIT.min(search.credit + TEXTS_FOR_EACH_NEAR_COPY);
                return Found::NearCopy(model, length);
            }
            tried += 1;
        };
        // Where no two texts are alike, making models would only cost time. But two texts in a row that open alike
        // show that a benchmark's folder has begun, and for that an older model may give way.
        let repeats = std::mem::replace(&mut search.latest_miss, opening) == opening;
        search.credit = search.credit.saturating_sub(1);
        let is_worth_it = repeats || has_room && (is_trial || search.credit > MAX_CREDIT / 2);
        if is_worth_it && tried < MAX_WITH_ONE_OPENING { Found::Wanted } else { Found::Nothing }
    }

    /// A copy of `text`, for a model.
    pub fn keep(&self, text: &[u8]) -> Option<Kept> {
        self.texts.lock().unwrap_or_else(PoisonError::into_inner).keep(text)
    }

    /// Forgets the oldest models if there is no room for this one.
    pub fn add(&self, model: Model<T>) {
        let Some(opening) = self.opening(model.text()) else { return };
        let store = &mut *self.store.write().unwrap_or_else(PoisonError::into_inner);
        store.bytes += model.bytes() + self.noted_bytes;
        store.openings.push_back(opening);
        store.by_opening.entry(opening).or_default().push(Arc::new(model));
        while store.bytes > MAX_BYTES
            && let Some(oldest) = store.openings.pop_front()
            && let Some(mut models) = store.by_opening.remove(&oldest)
        {
            store.bytes -= models.remove(0).bytes() + self.noted_bytes;
            store.by_opening.extend((!models.is_empty()).then_some((oldest, models)));
        }
    }

    /// The hash of a text's opening, if the text is of a size to have a model.
    fn opening(&self, text: &[u8]) -> Option<u64> {
        (OPENING_BYTES..=MAX_TEXT_BYTES).contains(&text.len()).then(|| self.hasher.hash_one(&text[..OPENING_BYTES]))
    }
}
