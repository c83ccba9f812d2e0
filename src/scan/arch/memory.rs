//! Shortens the wait for memory that is seldom in the processor's cache.

use std::ops::Deref;
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};

/// On x86-64, and on Arm with 4 KiB pages.
const HUGE_PAGE: usize = 2 << 20;
/// A few texts are not worth clearing a huge page for.
const FIRST_CHUNK: usize = 256 << 10;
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
#[derive(Default)]
pub struct Arena {
    /// It is unmapped once all its texts are gone.
    chunk: Option<Arc<MmapRaw>>,
    /// The part of it that is still free.
    start: usize,
    end: usize,
}

/// A text in an [`Arena`].
pub struct Kept {
    chunk: Arc<MmapRaw>,
    start: usize,
    length: usize,
}

impl Arena {
    /// `None` if the system has no memory to give.
    pub fn keep(&mut self, text: &[u8]) -> Option<Kept> {
        let room = text.len().next_multiple_of(CACHE_LINE);
        if self.end - self.start < room {
            self.add_chunk(room)?;
        }
        let kept = Kept { chunk: self.chunk.clone()?, start: self.start, length: text.len() };
        // SAFETY: the free part of the chunk has room for the text, and nothing else refers to that part.
        unsafe { kept.chunk.as_mut_ptr().add(kept.start).copy_from_nonoverlapping(text.as_ptr(), text.len()) };
        self.start += room;
        Some(kept)
    }

    fn add_chunk(&mut self, least: usize) -> Option<()> {
        let is_first = self.chunk.is_none();
        let length = least.next_multiple_of(if is_first { FIRST_CHUNK } else { HUGE_PAGE });
        // Pages that are never written cost no memory, so there is room to start on a huge one.
        let chunk = MmapRaw::from(MmapOptions::new().len(length + HUGE_PAGE).map_anon().ok()?);
        let start = chunk.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        #[cfg(target_os = "linux")]
        if !is_first {
            // Without them, the chunk works as well.
            let _ = chunk.advise_range(memmap2::Advice::HugePage, start, length);
        }
        *self = Self { chunk: Some(Arc::new(chunk)), start, end: start + length };
        Some(())
    }
}

impl Deref for Kept {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: `Arena::keep` wrote these bytes, and never writes them again. The chunk lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.chunk.as_ptr().add(self.start), self.length) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_of_any_size_outlive_their_arena_and_one_another() {
        let lengths = [1, 63, FIRST_CHUNK - 128, 1, HUGE_PAGE - 64, 0, 65, HUGE_PAGE + 1, 5];
        let texts = Vec::from_iter(lengths.iter().zip(1..).map(|(length, byte)| vec![byte; *length]));
        let mut arena = Arena::default();
        let kept = Vec::from_iter(texts.iter().map(|text| arena.keep(text).unwrap()));
        drop(arena);
        assert!(kept.into_iter().zip(texts).all(|(kept, text)| *kept == *text));
    }
}
