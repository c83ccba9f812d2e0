//! The AVX2 passes over a window's lines, the first two of them four lines at a time.

use std::arch::x86_64::*;

use super::counts::{GROUP, parse_counts};
use super::head_text::{begin_alike, finish_hashes, last_vector, weigh};
use super::heads::{HEAD_BYTES, Heads, Place};
use crate::counters::Record;

/// What the passes find out about each line, kept from one window to the next to save allocating.
#[derive(Default)]
pub struct Scratch {
    counts: Vec<u64>,
    /// Of the head; never more than [`HEAD_BYTES`], and 0 for a line that the kernel cannot take.
    lengths: Vec<u32>,
    /// Where in the head its last vector begins.
    lasts: Vec<u32>,
    hashes: Vec<u32>,
    places: Vec<Place>,
}

/// Lines that have been through every pass but the last.
pub struct Lines<'a> {
    bytes: &'a [u8],
    starts: &'a [u32],
    scratch: &'a Scratch,
}

impl<'a> Lines<'a> {
    /// `starts` has each line's start and then the next line's.
    ///
    /// # Safety
    /// The processor has AVX2 and BMI2. `starts` ascends, and all but its first lie within `bytes` or at its end
    /// and are greater than `COUNT_BYTES + 1`. `bytes` has [`HEAD_BYTES`] from each but the last.
    #[target_feature(enable = "avx2")]
    pub unsafe fn new(
        bytes: &'a [u8],
        starts: &'a [u32],
        is_crlf: bool,
        heads: &Heads,
        scratch: &'a mut Scratch,
    ) -> Self {
        let count = starts.len() - 1;
        let Scratch { counts, lengths, lasts, hashes, places } = scratch;
        if counts.len() < count {
            counts.resize(count, 0);
            lengths.resize(count, 0);
            lasts.resize(count, 0);
            hashes.resize(count, 0);
            places.resize(count, 0);
        }
        let (counts, lengths) = (&mut counts[..count], &mut lengths[..count]);
        let (lasts, hashes) = (&mut lasts[..count], &mut hashes[..count]);
        if count < GROUP {
            lengths.fill(0);
            lasts.fill(0);
            return Self { bytes, starts, scratch };
        }
        // The last group overlaps the one before, instead of being short.
        let groups = || (0..count.div_ceil(GROUP)).map(|group| (group * GROUP).min(count - GROUP));
        for at in groups() {
            // SAFETY: `at + GROUP <= count`, and the caller vouches for the bytes before each line's end.
            unsafe {
                let (four_counts, four_lengths) = parse_counts(bytes, &*starts.as_ptr().add(at).cast(), is_crlf);
                _mm256_storeu_si256(counts.as_mut_ptr().add(at).cast(), four_counts);
                _mm_storeu_si128(lengths.as_mut_ptr().add(at).cast(), four_lengths);
            }
        }
        if is_crlf {
            let lacks_return =
                starts[1..].iter().zip(&mut *lengths).filter(|(next, _)| bytes[**next as usize - 2] != b'\r');
            lacks_return.for_each(|(_, length)| *length = 0);
        }
        for (last, length) in lasts.iter_mut().zip(&*lengths) {
            *last = last_vector(*length);
        }
        for at in groups() {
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
        for (place, &hash) in places.iter_mut().zip(&*hashes) {
            *place = heads.first_place(hash as u16);
        }
        Self { bytes, starts, scratch }
    }

    /// Records the lines from `first` on, until one has a head that is not known. Returns how many it took.
    pub fn recognize(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        let Scratch { counts, lengths, hashes, .. } = self.scratch;
        let mut next = first;
        loop {
            // SAFETY: `self` was made by `new`, whose caller vouched for the features.
            next += unsafe { self.take_while_first_places_match(next, heads, records) };
            if next == self.starts.len() - 1 {
                break;
            }
            let head = &self.bytes[self.starts[next] as usize..][..lengths[next] as usize];
            let Some(slot) = heads.find(head, hashes[next] as u16) else { break };
            records.push(Record { slot, count: counts[next] });
            next += 1;
        }
        next - first
    }

    /// Calls nothing in its loop, which keeps its state in registers.
    #[target_feature(enable = "avx2,bmi2")]
    fn take_while_first_places_match(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        let (Scratch { counts, lengths, lasts, places, .. }, end) = (self.scratch, self.starts.len() - 1);
        let (starts, counts, places) = (&self.starts[first..end], &counts[first..end], &places[first..end]);
        let (lengths, lasts) = (&lengths[first..end], &lasts[first..end]);
        records.reserve(starts.len());
        let out = &mut records.spare_capacity_mut()[..starts.len()];
        let mut taken = 0;
        while taken < starts.len() {
            let (known, length) = (heads.at(places[taken]), lengths[taken]);
            // SAFETY: the caller of `new` vouched for the bytes after each start, and no length exceeds them.
            let is_equal =
                unsafe { begin_alike(text_at(self.bytes, starts[taken]), known.bytes, length, lasts[taken] as usize) };
            if known.length != length || !is_equal {
                break;
            }
            out[taken].write(Record { slot: known.slot, count: counts[taken] });
            taken += 1;
        }
        // SAFETY: the loop has written the first `taken` spare elements.
        unsafe { records.set_len(records.len() + taken) };
        taken
    }
}

/// # Safety
/// `bytes` has [`HEAD_BYTES`] from `start`.
#[inline]
unsafe fn text_at(bytes: &[u8], start: u32) -> &[u8; HEAD_BYTES] {
    debug_assert!(start as usize + HEAD_BYTES <= bytes.len());
    // SAFETY: in bounds by the caller's word.
    unsafe { &*bytes.as_ptr().add(start as usize).cast() }
}
