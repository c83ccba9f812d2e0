//! The AVX2 kernel.
//!
//! A line is a *head* (indent, key, colon, spaces) and then digits. Line ends are found first, so no
//! line waits for the one before it, and each head is looked up by hash, so the order of keys is
//! irrelevant. A head counts only if every byte equals one that the plain path has already parsed.

use std::arch::x86_64::*;

use crate::counters::{Record, Slot};

/// Three vectors. Longer heads take the plain path.
const HEAD_BYTES: usize = 96;
/// One vector, which must also hold a byte that is not a digit. Longer counts take the plain path.
const COUNT_BYTES: usize = 16;
const BUCKETS: usize = 1 << 16;
const MAX_HEADS: usize = BUCKETS / 2;
const MAX_PROBES: usize = 8;

#[repr(C, align(32))]
struct Head {
    /// Zero past `length`.
    bytes: [u8; HEAD_BYTES],
    length: usize,
    slot: Slot,
}

/// Exists only on a processor with the features that its methods use.
pub struct Kernel {
    /// Indices into `heads`, where 0 is a placeholder that matches nothing.
    buckets: Box<[u16; BUCKETS]>,
    heads: Vec<Head>,
}

impl Kernel {
    pub fn detect() -> Option<Self> {
        let supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let buckets = supported.then(|| vec![0; BUCKETS].into_boxed_slice())?.try_into().ok()?;
        let mut heads = Vec::with_capacity(8192);
        heads.push(Head { bytes: [0; HEAD_BYTES], length: usize::MAX, slot: 0 });
        Some(Self { buckets, heads })
    }

    /// Appends the offset of each newline in `window`.
    pub fn find_line_ends(&self, window: &[u8], ends: &mut Vec<u32>) {
        // SAFETY: `detect` found the features, or `self` would not exist.
        unsafe { find_line_ends(window, ends) }
    }

    /// Records the lines of `bytes` that begin at `start` and end at `ends`, until one is not
    /// recognized or is too near an end of `bytes` for whole vectors. Returns how many it took.
    pub fn scan(&self, bytes: &[u8], start: usize, ends: &[u32], records: &mut Vec<Record>) -> usize {
        // SAFETY: `detect` found the features, or `self` would not exist.
        unsafe { scan(self, bytes, start, ends, records) }
    }

    /// Remembers that `head` followed by digits is a count for `slot`.
    pub fn learn(&mut self, head: &[u8], slot: Slot) {
        if head.len() > HEAD_BYTES || self.heads.len() >= MAX_HEADS {
            return;
        }
        let mut bytes = [0; HEAD_BYTES];
        bytes[..head.len()].copy_from_slice(head);
        // SAFETY: `detect` found the features, or `self` would not exist.
        let home = unsafe { hash(load_head(&bytes, head.len())) };
        for probe in 0..MAX_PROBES {
            let bucket = &mut self.buckets[(home + probe) % BUCKETS];
            if *bucket == 0 {
                *bucket = self.heads.len() as u16;
                return self.heads.push(Head { bytes, length: head.len(), slot });
            }
            let known = &self.heads[usize::from(*bucket)];
            if known.length == head.len() && known.bytes == bytes {
                return;
            }
        }
    }
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn find_line_ends(window: &[u8], ends: &mut Vec<u32>) {
    // Few blocks hold more line ends than this, and writing this many regardless saves a branch for each.
    const USUAL: usize = 4;
    let (blocks, rest) = window.as_chunks::<64>();
    ends.reserve(window.len() + USUAL);
    let spare = ends.spare_capacity_mut().as_mut_ptr().cast::<u32>();
    let mut found = 0;
    for (offset, block) in (0..).step_by(64).zip(blocks) {
        let newlines =
            |at| _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(block, at), _mm256_set1_epi8(b'\n' as i8))) as u32;
        let mut mask = u64::from(newlines(0)) | u64::from(newlines(32)) << 32;
        let mut written = found;
        found += mask.count_ones() as usize;
        loop {
            for _ in 0..USUAL {
                // SAFETY: `written < found + USUAL`, `found` is at most `window.len()`, and that much is reserved.
                unsafe { spare.add(written).write(offset + mask.trailing_zeros()) };
                mask &= mask.wrapping_sub(1);
                written += 1;
            }
            if mask == 0 {
                break;
            }
        }
    }
    // SAFETY: the loop has written the first `found` spare elements.
    unsafe { ends.set_len(ends.len() + found) };
    ends.extend(memchr::memchr_iter(b'\n', rest).map(|at| (blocks.len() * 64 + at) as u32));
}

#[target_feature(enable = "avx2,lzcnt")]
fn scan(kernel: &Kernel, bytes: &[u8], mut start: usize, ends: &[u32], records: &mut Vec<Record>) -> usize {
    records.reserve(ends.len());
    let mut taken = 0;
    for (&end, record) in ends.iter().zip(records.spare_capacity_mut()) {
        let Some(recognized) = recognize(kernel, bytes, start, end as usize) else { break };
        record.write(recognized);
        start = end as usize + 1;
        taken += 1;
    }
    // SAFETY: the loop has written the first `taken` spare elements.
    unsafe { records.set_len(records.len() + taken) };
    taken
}

#[inline]
#[target_feature(enable = "avx2,lzcnt")]
fn recognize(kernel: &Kernel, bytes: &[u8], start: usize, end: usize) -> Option<Record> {
    let text = bytes.get(start..)?.first_chunk::<HEAD_BYTES>()?;
    let before_newline = bytes.get(..end)?.last_chunk::<{ COUNT_BYTES + 1 }>()?;
    let carriage_return = usize::from(before_newline[COUNT_BYTES] == b'\r');
    let (count, digits) = trailing_number(before_newline[1 - carriage_return..].first_chunk()?)?;
    let length = end.wrapping_sub(start + carriage_return + digits);
    if length > HEAD_BYTES {
        return None;
    }
    let head = load_head(text, length);
    let home = hash(head);
    for probe in 0..MAX_PROBES {
        let index = kernel.buckets[(home + probe) % BUCKETS];
        let known = kernel.heads.get(usize::from(index))?;
        let differ = |at: usize| _mm256_xor_si256(head[at], load(&known.bytes, 32 * at));
        let difference = _mm256_or_si256(_mm256_or_si256(differ(0), differ(1)), differ(2));
        if known.length == length && _mm256_testz_si256(difference, difference) == 1 {
            return Some(Record { slot: known.slot, count });
        }
        if index == 0 {
            break;
        }
    }
    None
}

/// The number that `tail` ends in, and how many digits it has.
#[inline]
#[target_feature(enable = "avx2,lzcnt")]
fn trailing_number(tail: &[u8; COUNT_BYTES]) -> Option<(u64, usize)> {
    static KEEP_LAST: [u8; 2 * COUNT_BYTES] = mask(0, 0xff);
    let values = _mm_sub_epi8(load_half(tail), _mm_set1_epi8(b'0' as i8));
    let is_digit = _mm_cmpeq_epi8(_mm_min_epu8(values, _mm_set1_epi8(9)), values);
    let digits = ((_mm_movemask_epi8(is_digit) as u32) << 16).leading_ones() as usize;
    if !(1..COUNT_BYTES).contains(&digits) {
        return None;
    }
    let values = _mm_and_si128(values, load_half(KEEP_LAST[digits..].first_chunk()?));
    let twos = _mm_maddubs_epi16(values, _mm_set1_epi16(1 << 8 | 10));
    let fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    let eights = _mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10_000));
    let halves = _mm_cvtsi128_si64(eights) as u64;
    Some(((halves & 0xffff_ffff) * 100_000_000 + (halves >> 32), digits))
}

/// The first `length` bytes of `text`, then zeros.
#[inline]
#[target_feature(enable = "avx2")]
fn load_head(text: &[u8; HEAD_BYTES], length: usize) -> [__m256i; 3] {
    static KEEP_FIRST: [u8; 2 * HEAD_BYTES] = mask(0xff, 0);
    let keep = &KEEP_FIRST[HEAD_BYTES - length..][..HEAD_BYTES];
    let part = |at| _mm256_and_si256(load(text, at), load(keep, at));
    [part(0), part(32), part(64)]
}

/// A bucket for a head. Collisions cost time only, and no more than [`MAX_PROBES`] comparisons.
#[inline]
#[target_feature(enable = "avx2")]
fn hash(head: [__m256i; 3]) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    static WEIGHTS: [u8; HEAD_BYTES] = {
        let (mut weights, mut state, mut at) = ([0; HEAD_BYTES], GOLDEN_RATIO, 0);
        while at < HEAD_BYTES {
            state = state.wrapping_mul(GOLDEN_RATIO).wrapping_add(1);
            weights[at] = (state >> 56) as u8;
            at += 1;
        }
        weights
    };
    let weigh = |at: usize| _mm256_madd_epi16(head[at], load(&WEIGHTS, 32 * at));
    let sums = _mm256_add_epi32(_mm256_add_epi32(weigh(0), weigh(1)), weigh(2));
    let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
    let sums = _mm_cvtsi128_si64(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums))) as u64;
    (sums.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - BUCKETS.ilog2())) as usize
}

const fn mask<const N: usize>(first_half: u8, second_half: u8) -> [u8; N] {
    let (mut mask, mut at) = ([second_half; N], 0);
    while at < N / 2 {
        mask[at] = first_half;
        at += 1;
    }
    mask
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(bytes: &[u8], at: usize) -> __m256i {
    // SAFETY: the slice is 32 bytes long, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(bytes[at..at + 32].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn load_half(bytes: &[u8; 16]) -> __m128i {
    // SAFETY: the array is 16 bytes long, and the load needs no alignment.
    unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) }
}
