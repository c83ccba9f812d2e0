//! The line heads that the plain path has parsed, one for each slot.
//!
//! All workers share them without a lock: a head is written once, and only then does a bucket name its slot.

use std::cell::UnsafeCell;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering, fence};

use super::instruction_set::{BLOCK, Block};
use super::memory::prefetch;
use crate::counters::Slot;

/// Longer heads take the plain path.
pub const HEAD_BYTES: usize = FRONT_BYTES + BLOCK;
const FRONT_BYTES: usize = 32;

/// How many buckets there are, and how many slots can have a head.
const CAPACITY: usize = 1 << 16;
/// Collisions cost time only, and no more than this many comparisons.
const MAX_PROBES: u16 = 8;
/// What an empty bucket holds. The interner gives this slot to no key.
const NO_SLOT: u16 = 0;

/// The block that ends with a head. Before a short head it has a newline, and zeros before that.
///
/// The newline shows where the head begins, so equal blocks mean equal heads.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Back(pub Block);

impl Back {
    /// No line equals it: a short head's block starts with zero, and a long head needs a [`Front`] too.
    const UNKNOWN: Self = Self([u8::MAX; BLOCK]);

    pub fn of(head: &[u8]) -> Self {
        let mut block = [0; BLOCK];
        let (before, end) = block.split_at_mut(BLOCK.saturating_sub(head.len()));
        end.copy_from_slice(&head[head.len() - end.len()..]);
        if let Some(last) = before.last_mut() {
            *last = b'\n';
        }
        Self(block)
    }
}

/// The hash of a head, from that of its back. Long heads may differ only before their backs.
#[inline(always)]
pub fn with_length(hash: u32, length: u32) -> u32 {
    hash + length * u32::from(MAX_PROBES)
}

/// Whether a head fills its block, with the newline before it.
#[inline(always)]
pub fn is_long(length: usize) -> bool {
    length >= BLOCK - 1
}

/// What else it takes to tell a long head from all others.
#[derive(Clone, Copy, Default)]
struct Front {
    length: u8,
    bytes: [u8; FRONT_BYTES],
}

/// By slot. Pages that are never written cost no memory.
type Entries<T> = Box<[UnsafeCell<MaybeUninit<T>>]>;

pub struct Heads {
    /// By hash, a slot whose entries in `backs` and `fronts` have been written.
    buckets: Box<[AtomicU16; CAPACITY]>,
    /// By slot, whether some thread has taken it on itself to write its entries.
    is_claimed: Box<[AtomicBool; CAPACITY]>,
    backs: Entries<Back>,
    fronts: Entries<Front>,
}

// SAFETY: an entry is written only by the thread that claimed its slot, before that thread releases the slot into a
// bucket. It is read only by threads that acquired the slot from a bucket.
unsafe impl Sync for Heads {}

impl Default for Heads {
    fn default() -> Self {
        // SAFETY: zero bits are valid atomics, and any bits are a valid `MaybeUninit`.
        let mut heads = unsafe {
            Self {
                buckets: Box::new_zeroed().assume_init(),
                is_claimed: Box::new_zeroed().assume_init(),
                backs: Box::new_uninit_slice(CAPACITY).assume_init(),
                fronts: Box::new_uninit_slice(CAPACITY).assume_init(),
            }
        };
        // A fresh page that is read before it is written faults twice, and the second time interrupts every worker.
        heads.buckets.iter().step_by(1 << 11).for_each(|bucket| black_box(bucket).store(NO_SLOT, Ordering::Relaxed));
        let empty = usize::from(NO_SLOT);
        *heads.is_claimed[empty].get_mut() = true;
        heads.backs[empty].get_mut().write(Back::UNKNOWN);
        heads.fronts[empty].get_mut().write(Front::default());
        heads
    }
}

impl Heads {
    /// The slot of a head with this hash, unless another got there first.
    #[inline(always)]
    pub fn guess(&self, hash: u16) -> Slot {
        self.buckets[usize::from(hash)].load(Ordering::Relaxed).into()
    }

    /// Lets this thread see the heads of the slots that it has guessed so far. On Arm, doing that once for many
    /// guesses is cheaper than for each.
    #[inline(always)]
    pub fn acquire_guesses(&self) {
        fence(Ordering::Acquire);
    }

    /// # Safety
    /// `slot` is from [`Self::guess`] on this thread, with a call of [`Self::acquire_guesses`] since.
    #[inline(always)]
    pub unsafe fn back(&self, slot: Slot) -> &Back {
        // SAFETY: a bucket names only slots below `CAPACITY` whose entries are written, and never written again.
        unsafe { (*self.backs.get_unchecked(slot as usize).get()).assume_init_ref() }
    }

    #[inline(always)]
    pub fn prefetch_front(&self, slot: Slot) {
        prefetch(&self.fronts[slot as usize]);
    }

    /// # Safety
    /// As for [`Self::back`].
    #[inline(always)]
    pub unsafe fn has_front(&self, slot: Slot, head: &[u8]) -> bool {
        // SAFETY: as in `back`.
        let front = unsafe { (*self.fronts.get_unchecked(slot as usize).get()).assume_init_ref() };
        usize::from(front.length) == head.len() && head.first_chunk() == Some(&front.bytes)
    }

    /// `has_back` tells whether a back is that of `head`.
    #[inline(always)]
    pub fn find(&self, head: &[u8], hash: u16, has_back: impl Fn(&Back) -> bool) -> Option<Slot> {
        for probe in 0..MAX_PROBES {
            let slot = self.guess(hash.wrapping_add(probe));
            if slot == Slot::from(NO_SLOT) {
                break;
            }
            self.acquire_guesses();
            // SAFETY: the slot was guessed and acquired just above.
            if unsafe { has_back(self.back(slot)) && (!is_long(head.len()) || self.has_front(slot, head)) } {
                return Some(slot);
            }
        }
        None
    }

    /// Remembers that `head` followed by digits is a count for `slot`, if there is room. Of several spellings of a key,
    /// only the first is remembered.
    pub fn add(&self, head: &[u8], hash: u16, slot: Slot) {
        let Ok(slot) = u16::try_from(slot) else { return };
        if self.is_claimed[usize::from(slot)].swap(true, Ordering::Relaxed) {
            return;
        }
        let front = Front { length: head.len() as u8, bytes: head.first_chunk().copied().unwrap_or_default() };
        // SAFETY: this thread has claimed the slot, and no bucket names it yet.
        unsafe {
            (*self.backs[usize::from(slot)].get()).write(Back::of(head));
            (*self.fronts[usize::from(slot)].get()).write(front);
        }
        for probe in 0..MAX_PROBES {
            let bucket = &self.buckets[usize::from(hash.wrapping_add(probe))];
            if bucket.compare_exchange(NO_SLOT, slot, Ordering::Release, Ordering::Relaxed).is_ok() {
                return;
            }
        }
    }
}
