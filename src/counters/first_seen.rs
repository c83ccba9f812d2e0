//! Where each key first occurs in path order, whatever order the files are read in.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{FirstFile, Origin, Slot};

#[derive(Default)]
pub struct FirstSeen {
    /// By slot: the file, and how many counted lines come before the key in it.
    places: Vec<Option<(Arc<Origin>, u64)>>,
    /// The slots that have a place.
    seen: Vec<Slot>,
    /// No key was first seen later than this.
    latest: Option<Arc<Origin>>,
}

impl FirstSeen {
    pub fn grow(&mut self, slot_count: usize) {
        self.places.resize(slot_count, None);
    }

    /// Whether a file at `origin` may come before the first occurrence of a known key.
    pub fn has_later_than(&self, origin: &Arc<Origin>) -> bool {
        self.latest.as_ref().is_some_and(|latest| latest > origin)
    }

    /// Notes lines that follow each other from `position`, and calls `is_new` with each slot that had not occurred.
    #[inline]
    pub fn note(&mut self, slots: &[Slot], origin: &Arc<Origin>, position: u64, mut is_new: impl FnMut(Slot)) {
        let to_latest = self.latest.as_ref().map_or(Ordering::Greater, |latest| origin.cmp(latest));
        let known = self.seen.len();
        // Neighbouring keys were mostly first seen in the same file, and comparing paths is slow.
        let mut compared = (Arc::as_ptr(origin), Ordering::Equal);
        for (position, &slot) in (position..).zip(slots) {
            let place = &mut self.places[slot as usize];
            match place {
                Some(_) if to_latest == Ordering::Greater => continue,
                Some((first, first_position)) => {
                    if compared.0 != Arc::as_ptr(first) {
                        compared = (Arc::as_ptr(first), origin.cmp(first));
                    }
                    if compared.1.then(position.cmp(first_position)) != Ordering::Less {
                        continue;
                    }
                }
                None => {
                    self.seen.push(slot);
                    is_new(slot);
                }
            }
            *place = Some((origin.clone(), position));
        }
        if to_latest == Ordering::Greater && self.seen.len() > known {
            self.latest = Some(origin.clone());
        }
    }

    /// Forgets everything. Returns the slots in first-seen order, and the files that they were first seen in.
    pub fn drain(&mut self) -> (Vec<Slot>, Vec<FirstFile>) {
        let Self { places, seen, latest } = self;
        *latest = None;
        // Files mostly come in order, and then this is one pass.
        seen.sort_by_key(|&slot| places[slot as usize].as_ref());
        let mut files = Vec::<FirstFile>::new();
        for (origin, _) in seen.iter().filter_map(|&slot| places[slot as usize].take()) {
            match files.last_mut() {
                Some(last) if Arc::ptr_eq(&last.origin, &origin) => last.new_keys += 1,
                _ => files.push(FirstFile { origin, new_keys: 1 }),
            }
        }
        (std::mem::take(seen), files)
    }
}
