//! The passes that parse counts and hash heads, a group of lines at a time, and what they leave behind.

use std::arch::x86_64::*;

use super::counts::{GROUP, parse_counts};
use super::head_text::{finish_hashes, last_vector, weigh};
use super::heads::{HEAD_BYTES, Place};
use super::wide;

/// What the passes find out about each line, kept from one window to the next to save allocating.
#[derive(Default)]
pub struct Scratch {
    pub counts: Vec<u64>,
    /// Of the head; never more than [`HEAD_BYTES`], and 0 for a line that the kernel cannot take.
    pub lengths: Vec<u32>,
    /// With AVX2, where in the head its last vector begins.
    pub lasts: Vec<u32>,
    /// With AVX-512, which bytes of its first vector the head has.
    pub masks: Vec<u64>,
    pub hashes: Vec<u32>,
    pub places: Vec<Place>,
}

impl Scratch {
    pub fn make_room(&mut self, count: usize) {
        if self.counts.len() < count {
            self.counts.resize(count, 0);
            self.lengths.resize(count, 0);
            self.lasts.resize(count, 0);
            self.masks.resize(count, 0);
            self.hashes.resize(count, 0);
            self.places.resize(count, 0);
        }
    }

    /// # Safety
    /// `starts` has a group of lines or more, and with `bytes` meets the conditions of `Lines::new`.
    #[target_feature(enable = "avx2")]
    pub unsafe fn parse_and_hash(&mut self, bytes: &[u8], starts: &[u32], is_crlf: bool) {
        let count = starts.len() - 1;
        let (counts, lengths) = (&mut self.counts[..count], &mut self.lengths[..count]);
        let (lasts, hashes) = (&mut self.lasts[..count], &mut self.hashes[..count]);
        for at in groups(count, GROUP) {
            // SAFETY: `at + GROUP <= count`, and the caller vouches for the bytes before each line's end.
            unsafe {
                let (four_counts, four_lengths) = parse_counts(bytes, group_at(starts, at), is_crlf);
                _mm256_storeu_si256(counts.as_mut_ptr().add(at).cast(), four_counts);
                _mm_storeu_si128(lengths.as_mut_ptr().add(at).cast(), four_lengths);
            }
        }
        if is_crlf {
            require_returns(bytes, starts, lengths);
        }
        for (last, length) in lasts.iter_mut().zip(&*lengths) {
            *last = last_vector(*length);
        }
        for at in groups(count, GROUP) {
            // SAFETY: `at + GROUP <= count`, the caller vouches for the bytes after each start, and no length exceeds them.
            unsafe {
                let weigh_line = |line: usize| {
                    let text = text_at(bytes, *starts.get_unchecked(at + line));
                    weigh(text, *lengths.get_unchecked(at + line) as usize, *lasts.get_unchecked(at + line) as usize)
                };
                _mm_storeu_si128(
                    hashes.as_mut_ptr().add(at).cast(),
                    finish_hashes([weigh_line(0), weigh_line(1), weigh_line(2), weigh_line(3)]),
                );
            }
        }
    }

    /// # Safety
    /// As for [`Self::parse_and_hash`], with a wide group.
    #[target_feature(enable = "avx512bw,avx512cd,avx512vl")]
    pub unsafe fn parse_and_hash_wide(&mut self, bytes: &[u8], starts: &[u32], is_crlf: bool) {
        let count = starts.len() - 1;
        let (counts, lengths) = (&mut self.counts[..count], &mut self.lengths[..count]);
        let (masks, hashes) = (&mut self.masks[..count], &mut self.hashes[..count]);
        for at in groups(count, wide::GROUP) {
            // SAFETY: the group ends within `count`, and the caller vouches for the bytes before each line's end.
            unsafe {
                let (eight_counts, eight_lengths) = wide::parse_counts(bytes, group_at(starts, at), is_crlf);
                _mm512_storeu_si512(counts.as_mut_ptr().add(at).cast(), eight_counts);
                _mm256_storeu_si256(lengths.as_mut_ptr().add(at).cast(), eight_lengths);
            }
        }
        if is_crlf {
            require_returns(bytes, starts, lengths);
        }
        for (mask, length) in masks.iter_mut().zip(&*lengths) {
            *mask = wide::first_vector_mask(*length);
        }
        for at in groups(count, wide::GROUP) {
            // SAFETY: the group ends within `count`, and the caller vouches for the bytes after each start.
            unsafe {
                let texts = group_at(starts, at).map(|start| text_at(bytes, start));
                let eight_hashes = wide::hashes(texts, group_at(masks, at), group_at(lengths, at));
                _mm256_storeu_si256(hashes.as_mut_ptr().add(at).cast(), eight_hashes);
            }
        }
    }
}

/// Where each group of `size` lines begins. The last overlaps the one before, instead of being short.
#[inline]
fn groups(count: usize, size: usize) -> impl Iterator<Item = usize> {
    let last = count - size;
    (0..count.div_ceil(size)).map(move |group| (group * size).min(last))
}

/// Leaves a line without a carriage return to the plain path.
fn require_returns(bytes: &[u8], starts: &[u32], lengths: &mut [u32]) {
    let lacks_return = starts[1..].iter().zip(lengths).filter(|(next, _)| bytes[**next as usize - 2] != b'\r');
    lacks_return.for_each(|(_, length)| *length = 0);
}

/// # Safety
/// `at + N <= items.len()`.
#[inline]
unsafe fn group_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    debug_assert!(at + N <= items.len());
    // SAFETY: in bounds by the caller's word.
    unsafe { &*items.as_ptr().add(at).cast() }
}

/// # Safety
/// `bytes` has [`HEAD_BYTES`] from `start`.
#[inline]
pub unsafe fn text_at(bytes: &[u8], start: u32) -> &[u8; HEAD_BYTES] {
    // SAFETY: in bounds by the caller's word.
    unsafe { group_at(bytes, start as usize) }
}
