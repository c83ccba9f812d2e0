//! Shortens the wait for memory that is seldom in the processor's cache.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw};

/// On x86-64, and on Arm with 4 KiB pages.
const HUGE_PAGE: usize = 2 << 20;
/// An arena starts with this much in small pages, as a few texts are not worth clearing a huge one for.
const SMALL_START: usize = 256 << 10;
/// It ends in small pages too, so that a nearly full arena takes no more than it holds.
#[cfg(target_os = "linux")]
const HUGE_PAGES: usize = 2;
const CACHE_LINE: usize = 64;

/// Asks for `item`, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    let _address = std::ptr::from_ref(item);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes nothing.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, preserves_flags, readonly));
    }
}

/// Asks for up to `bytes` from the start of `items`.
#[inline(always)]
pub fn prefetch_start<T>(items: &[T], bytes: usize) {
    items.iter().step_by(CACHE_LINE / size_of::<T>()).take(bytes / CACHE_LINE).for_each(prefetch);
}

/// Keeps texts side by side in huge pages, where the system has those. That saves a fault for each small page, and
/// a look-up of its address whenever it is read.
pub struct Arena {
    memory: Arc<MmapRaw>,
    /// Where its free part starts.
    next: AtomicUsize,
}

/// A text in an [`Arena`].
pub struct Kept {
    memory: Arc<MmapRaw>,
    start: usize,
    length: usize,
}

impl Arena {
    /// Has room for at least `bytes`. `None` if the system has no memory to give.
    pub fn new(bytes: usize) -> Option<Self> {
        // Pages that are never written cost no memory, so some can be skipped to reach a huge one.
        let memory = MmapRaw::from(MmapOptions::new().len(bytes + HUGE_PAGE).map_anon().ok()?);
        let start = (memory.as_ptr().addr() + SMALL_START).wrapping_neg() % HUGE_PAGE;
        #[cfg(target_os = "linux")]
        if bytes >= SMALL_START + HUGE_PAGES * HUGE_PAGE {
            // It works without them too.
            let _ = memory.advise_range(memmap2::Advice::HugePage, start + SMALL_START, HUGE_PAGES * HUGE_PAGE);
        }
        Some(Self { memory: Arc::new(memory), next: AtomicUsize::new(start) })
    }

    /// `None` if there is no room.
    pub fn keep(&self, text: &[u8]) -> Option<Kept> {
        let after = |start: usize| start.checked_add(text.len().next_multiple_of(CACHE_LINE));
        let claim = |start| after(start).filter(|end| *end <= self.memory.len());
        let start = self.next.fetch_update(Relaxed, Relaxed, claim).ok()?;
        // SAFETY: this thread alone has claimed these bytes of the mapping, and nothing refers to them yet.
        unsafe { self.memory.as_mut_ptr().add(start).copy_from_nonoverlapping(text.as_ptr(), text.len()) };
        Some(Kept { memory: self.memory.clone(), start, length: text.len() })
    }
}

impl Deref for Kept {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: `Arena::keep` wrote these bytes, and never writes them again. The mapping lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(self.start), self.length) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_kept_while_there_is_room_and_outlive_their_arena() {
        let lengths = [1, 63, 0, SMALL_START, 65, 3 * HUGE_PAGE];
        let texts = Vec::from_iter(lengths.iter().zip(1..).map(|(length, byte)| vec![byte; *length]));
        let arena = Arena::new(lengths.iter().map(|length| length.next_multiple_of(CACHE_LINE)).sum()).unwrap();
        let kept = Vec::from_iter(texts.iter().map(|text| arena.keep(text).unwrap()));
        assert!(arena.keep(&vec![0; HUGE_PAGE + 1]).is_none());
        drop(arena);
        assert!(kept.into_iter().zip(texts).all(|(kept, text)| *kept == *text));
    }
}
