//! Where each key first occurs in path order, whatever order the files are read in.

use std::cmp::Ordering;
use std::num::NonZeroU32;
use std::sync::Arc;

use super::{FirstFile, Origin, Slot};

#[derive(Default)]
pub struct FirstSeen {
    /// By slot.
    places: Vec<Option<Place>>,
    /// The slots that have a place.
    seen: Vec<Slot>,
    /// Those in which some key has, or had, its place.
    files: Vec<Arc<Origin>>,
    /// No key was first seen later than this.
    latest: Option<Arc<Origin>>,
}

#[derive(Clone, Copy)]
struct Place {
    /// In [`FirstSeen::files`], counted from 1.
    file: NonZeroU32,
    /// How many counted lines come before the key in that file.
    position: u64,
}

fn index(file: NonZeroU32) -> usize {
    file.get() as usize - 1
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
        let Self { places, seen, files, latest } = self;
        let to_latest = latest.as_ref().map_or(Ordering::Greater, |latest| origin.cmp(latest));
        let is_listed = files.last().is_some_and(|last| Arc::ptr_eq(last, origin));
        let file = NonZeroU32::MIN.saturating_add(files.len() as u32 - u32::from(is_listed));
        // Neighbouring keys were mostly first seen in the same file, and comparing paths is slow.
        let (mut compared, mut has_place) = ((file, Ordering::Equal), false);
        for (position, &slot) in (position..).zip(slots) {
            let place = &mut places[slot as usize];
            match place {
                Some(_) if to_latest == Ordering::Greater => continue,
                Some(first) => {
                    if compared.0 != first.file {
                        let other = files.get(index(first.file)).unwrap_or(origin);
                        compared = (first.file, origin.cmp(other));
                    }
                    if compared.1.then(position.cmp(&first.position)) != Ordering::Less {
                        continue;
                    }
                }
                None => {
                    seen.push(slot);
                    is_new(slot);
                }
            }
            (*place, has_place) = (Some(Place { file, position }), true);
        }
        if has_place && !is_listed {
            files.push(origin.clone());
        }
        if has_place && to_latest == Ordering::Greater {
            *latest = Some(origin.clone());
        }
    }

    /// Forgets everything. Returns the slots in first-seen order, and the files that they were first seen in.
    pub fn drain(&mut self) -> (Vec<Slot>, Vec<FirstFile>) {
        let Self { places, seen, files, latest } = self;
        let mut in_order = Vec::from_iter(0..files.len());
        in_order.sort_by_key(|file| &files[*file]);
        let (mut ranks, mut first_files) = (vec![0; files.len()], Vec::<FirstFile>::new());
        for file in in_order {
            if first_files.last().is_none_or(|last| last.origin != files[file]) {
                first_files.push(FirstFile { origin: files[file].clone(), new_keys: 0 });
            }
            ranks[file] = first_files.len() - 1;
        }
        let order = |place: Place| (ranks[index(place.file)], place.position);
        // Files mostly come in order, and then this is one pass.
        seen.sort_by_key(|&slot| places[slot as usize].map(order));
        for place in seen.iter().filter_map(|&slot| places[slot as usize].take()) {
            first_files[order(place).0].new_keys += 1;
        }
        first_files.retain(|file| file.new_keys > 0);
        files.clear();
        *latest = None;
        (std::mem::take(seen), first_files)
    }
}
