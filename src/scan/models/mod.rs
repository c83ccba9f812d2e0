//! Texts that have been scanned, remembered so that a near-copy of one need only be compared with it.
//!
//! The processes of one benchmark write the same keys in the same order, and about one count in a hundred differs.
//! A hash of a text's opening only picks the models to try. Every byte is then compared, so a wrong pick costs time
//! and never changes a sum.

mod model;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::arch::FastPath;
use super::arch::memory::Arena;
use crate::counters::{Change, Slot};
use model::Text;
pub use model::{MOST_DIGITS, Model, leading_count};

/// A dozen of pyperformance's benchmarks share their first 512 bytes.
const OPENING_BYTES: usize = 1024;
/// A longer text is no single real dump.
const MAX_TEXT_BYTES: usize = 240 << 10;
/// Room for a model of each benchmark of most suites.
const MAX_BYTES: usize = 7 << 20;
/// Over twice as many as there is room for models, so that a search soon meets an empty one.
const BUCKETS: usize = 1024;
/// Up to this many models are made before any is known to pay.
const TRIAL_MODELS: usize = 40;
/// After that, more are made while one text in this many is a near-copy.
const TEXTS_FOR_EACH_NEAR_COPY: u32 = 8;
const MAX_CREDIT: u32 = 8 * TEXTS_FOR_EACH_NEAR_COPY;
/// Each model with a text's opening is tried in turn.
const MAX_WITH_ONE_OPENING: usize = 4;

/// A model, with the hash of its opening.
type Entry<T> = (u64, Box<Model<T>>);

/// The models that all workers share. None is ever dropped, so they are read without a lock.
pub struct Models<T> {
    hasher: ahash::RandomState,
    noted_bytes: usize,
    /// An entry lies in the first free one from its hash on.
    buckets: Box<[OnceLock<Entry<T>>]>,
    texts: Option<Arena>,
    count: AtomicUsize,
    bytes: AtomicUsize,
}

/// One worker's part in the search.
pub struct Search<T> {
    changes: Vec<Change>,
    /// The latest model for which there was no room among the shared ones.
    own: Option<Entry<T>>,
    /// The opening of the latest text that had no model.
    latest_miss: u64,
    /// Near-copies earn it, and other texts use it up.
    credit: u32,
}

impl<T> Default for Search<T> {
    fn default() -> Self {
        Self { changes: Vec::new(), own: None, latest_miss: 0, credit: 0 }
    }
}

pub enum Found<'a, T> {
    /// The text's first `length` bytes are the model's, but for `changes`.
    NearCopy {
        model: &'a Model<T>,
        changes: &'a [Change],
        length: usize,
    },
    /// No model fits, and one should be made of this text.
    Wanted,
    Nothing,
}

impl<T> Models<T> {
    /// `noted_bytes` is about how much memory a `T` holds.
    pub fn new(noted_bytes: usize) -> Self {
        let (hasher, count, bytes) = Default::default();
        let texts = Arena::new(MAX_BYTES);
        Self { hasher, noted_bytes, buckets: (0..BUCKETS).map(|_| OnceLock::new()).collect(), texts, count, bytes }
    }

    pub fn find<'a>(&'a self, text: &[u8], fast_path: &dyn FastPath, search: &'a mut Search<T>) -> Found<'a, T> {
        let Some(opening) = self.opening(text) else { return Found::Nothing };
        let Search { changes, own, latest_miss, credit } = search;
        let mut tried = 0;
        let entries = own.iter().chain(self.buckets_from(opening).map_while(OnceLock::get));
        for (_, model) in entries.filter(|(theirs, _)| *theirs == opening) {
            if let Some(length) = model.compare(text, fast_path, changes) {
                *credit = MAX_CREDIT.min(*credit + TEXTS_FOR_EACH_NEAR_COPY);
                return Found::NearCopy { model, changes, length };
            }
            tried += 1;
        }
        // Where no two texts are alike, making models would only cost time. But two texts in a row that open alike
        // show that a benchmark's folder has begun.
        let repeats = std::mem::replace(latest_miss, opening) == opening;
        *credit = credit.saturating_sub(1);
        let may_pay = self.count.load(Relaxed) < TRIAL_MODELS || *credit > MAX_CREDIT / 2;
        let is_worth_it = repeats || may_pay && self.bytes.load(Relaxed) < MAX_BYTES;
        if is_worth_it && tried < MAX_WITH_ONE_OPENING { Found::Wanted } else { Found::Nothing }
    }

    /// Makes a model of `text`, which has a slot and a count for each line. Once there is no room to share it, the
    /// worker keeps it until it makes another.
    pub fn add(&self, text: Vec<u8>, slots: Vec<Slot>, counts: Vec<u64>, noted: T, search: &mut Search<T>) {
        let Some(opening) = self.opening(&text) else { return };
        let bytes = Model::<T>::bytes_for(&text, slots.len()) + self.noted_bytes;
        let has_room = self.bytes.fetch_add(bytes, Relaxed).saturating_add(bytes) <= MAX_BYTES;
        let Some(kept) = self.texts.as_ref().filter(|_| has_room).and_then(|texts| texts.keep(&text)) else {
            self.bytes.store(MAX_BYTES, Relaxed);
            search.own = Some((opening, Box::new(Model::new(Text::Own(text), slots, counts, noted))));
            return;
        };
        let model = Model::new(Text::Shared(kept), slots, counts, noted);
        self.count.fetch_add(1, Relaxed);
        let _ =
            self.buckets_from(opening).try_fold((opening, Box::new(model)), |entry, bucket| bucket.set(entry).err());
    }

    fn buckets_from(&self, opening: u64) -> impl Iterator<Item = &OnceLock<Entry<T>>> {
        let (before, after) = self.buckets.split_at(opening as usize % BUCKETS);
        after.iter().chain(before)
    }

    /// The hash of a text's opening, if the text is of a size to have a model.
    fn opening(&self, text: &[u8]) -> Option<u64> {
        (OPENING_BYTES..=MAX_TEXT_BYTES).contains(&text.len()).then(|| self.hasher.hash_one(&text[..OPENING_BYTES]))
    }
}
