//! Takes a window's lines through the passes, and records those whose heads are known.

use super::counts::GROUP;
use super::head_text::begin_alike;
use super::heads::{HEAD_BYTES, Heads};
use super::scratch::{Scratch, text_at};
use super::wide;
use crate::counters::Record;

/// Lines that have been through every pass but the last.
pub struct Lines<'a> {
    bytes: &'a [u8],
    starts: &'a [u32],
    has_avx512: bool,
    scratch: &'a Scratch,
}

impl<'a> Lines<'a> {
    /// `starts` has each line's start and then the next line's.
    ///
    /// # Safety
    /// The processor has AVX2 and BMI2, and if `has_avx512`, AVX-512 BW, CD and VL. `starts` ascends, and all but
    /// its first lie within `bytes` or at its end and are greater than `COUNT_BYTES + 1`. `bytes` has
    /// [`HEAD_BYTES`] from each but the last.
    pub unsafe fn new(
        bytes: &'a [u8],
        starts: &'a [u32],
        is_crlf: bool,
        has_avx512: bool,
        heads: &Heads,
        scratch: &'a mut Scratch,
    ) -> Self {
        let count = starts.len() - 1;
        scratch.make_room(count);
        let parse_and_hash = if has_avx512 { Scratch::parse_and_hash_wide } else { Scratch::parse_and_hash };
        let group = if has_avx512 { wide::GROUP } else { GROUP };
        if count < group {
            scratch.lengths[..count].fill(0);
            scratch.lasts[..count].fill(0);
        } else {
            // SAFETY: there is a whole group, and the caller vouches for the rest.
            unsafe { parse_and_hash(scratch, bytes, starts, is_crlf) };
        }
        for (place, &hash) in scratch.places.iter_mut().zip(&scratch.hashes[..count]) {
            *place = heads.first_place(hash as u16);
        }
        Self { bytes, starts, has_avx512, scratch }
    }

    /// Records the lines from `first` on, until one has a head that is not known. Returns how many it took.
    pub fn recognize(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        let Scratch { counts, lengths, hashes, .. } = self.scratch;
        let take_matching = if self.has_avx512 { Self::take_matching_wide } else { Self::take_matching };
        let mut next = first;
        loop {
            // SAFETY: `self` was made by `new`, whose caller vouched for the features.
            next += unsafe { take_matching(self, next, heads, records) };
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

    #[target_feature(enable = "avx2,bmi2")]
    fn take_matching(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        self.take_while_first_places_match(first, heads, records, &self.scratch.lasts, |text, known, length, last| {
            // SAFETY: no length exceeds `HEAD_BYTES`, and `lasts` was made from the lengths.
            unsafe { begin_alike(text, known, length, last as usize) }
        })
    }

    #[target_feature(enable = "avx512bw")]
    fn take_matching_wide(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        self.take_while_first_places_match(first, heads, records, &self.scratch.masks, |text, known, length, mask| {
            // SAFETY: no length exceeds `HEAD_BYTES`.
            unsafe { wide::begin_alike(text, known, length, mask) }
        })
    }

    /// Calls nothing in its loop, which keeps its state in registers.
    #[inline(always)]
    fn take_while_first_places_match<Extent: Copy>(
        &self,
        first: usize,
        heads: &Heads,
        records: &mut Vec<Record>,
        extents: &[Extent],
        begin_alike: impl Fn(&[u8; HEAD_BYTES], &[u8; HEAD_BYTES], u32, Extent) -> bool,
    ) -> usize {
        let (Scratch { counts, lengths, places, .. }, end) = (self.scratch, self.starts.len() - 1);
        let (starts, counts, places) = (&self.starts[first..end], &counts[first..end], &places[first..end]);
        let (lengths, extents) = (&lengths[first..end], &extents[first..end]);
        records.reserve(starts.len());
        let out = &mut records.spare_capacity_mut()[..starts.len()];
        let mut taken = 0;
        while taken < starts.len() {
            let (known, length) = (heads.at(places[taken]), lengths[taken]);
            // SAFETY: the caller of `new` vouched for the bytes after each start.
            let text = unsafe { text_at(self.bytes, starts[taken]) };
            let is_equal = begin_alike(text, known.bytes, length, extents[taken]);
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
