//! The AVX2 passes over a window's lines, the first two of them four lines at a time.

use std::arch::x86_64::*;

use super::heads::{HEAD_BYTES, Heads, Place};
use crate::counters::Record;

/// Half a vector. Longer counts take the plain path.
pub const COUNT_BYTES: usize = 16;
const GROUP: usize = 4;
const VECTOR: usize = 32;

/// What the passes find out about each line, kept from one window to the next to save allocating.
#[derive(Default)]
pub struct Scratch {
    counts: Vec<u64>,
    /// Of the head; never more than [`HEAD_BYTES`], and 0 for a line that the kernel cannot take.
    lengths: Vec<u32>,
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
    /// The processor has AVX2. `starts` ascends, and all but its first lie within `bytes` or at its end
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
        let Scratch { counts, lengths, hashes, places } = scratch;
        if counts.len() < count {
            counts.resize(count, 0);
            lengths.resize(count, 0);
            hashes.resize(count, 0);
            places.resize(count, 0);
        }
        let (counts, lengths, hashes) = (&mut counts[..count], &mut lengths[..count], &mut hashes[..count]);
        if count < GROUP {
            lengths.fill(0);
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
        for at in groups() {
            // SAFETY: `at + GROUP <= count`, the caller vouches for the bytes after each start, and no length exceeds them.
            unsafe {
                let weigh_line = |line: usize| {
                    weigh(text_at(bytes, *starts.get_unchecked(at + line)), *lengths.get_unchecked(at + line) as usize)
                };
                _mm_storeu_si128(
                    hashes.as_mut_ptr().add(at).cast(),
                    finish_hashes([weigh_line(0), weigh_line(1), weigh_line(2), weigh_line(3)]),
                );
            }
        }
        for (place, &hash) in places.iter_mut().zip(&*hashes) {
            *place = heads.first_place(hash as u16);
            _mm_prefetch::<_MM_HINT_T0>(heads.at(*place).bytes[VECTOR / 2..].as_ptr().cast());
        }
        Self { bytes, starts, scratch }
    }

    /// Records the lines from `first` on, until one has a head that is not known. Returns how many it took.
    pub fn recognize(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        // SAFETY: `self` was made by `new`, whose caller vouched for AVX2.
        unsafe { self.compare(first, heads, records) }
    }

    #[target_feature(enable = "avx2")]
    fn compare(&self, first: usize, heads: &Heads, records: &mut Vec<Record>) -> usize {
        let (Scratch { counts, lengths, hashes, places }, end) = (self.scratch, self.starts.len() - 1);
        let (starts, counts, lengths, places) =
            (&self.starts[first..end], &counts[first..end], &lengths[first..end], &places[first..end]);
        records.reserve(starts.len());
        let out = &mut records.spare_capacity_mut()[..starts.len()];
        let mut taken = 0;
        while taken < starts.len() {
            let (known, length) = (heads.at(places[taken]), lengths[taken]);
            // SAFETY: the caller of `new` vouched for the bytes after each start, and no length exceeds them.
            let (text, is_equal) = unsafe {
                let text = text_at(self.bytes, starts[taken]);
                (text, begin_alike(text, known.bytes, length as usize))
            };
            let slot = match known.length == length && is_equal {
                true => known.slot,
                false => match heads.find(&text[..length as usize], hashes[first + taken] as u16) {
                    Some(slot) => slot,
                    None => break,
                },
            };
            out[taken].write(Record { slot, count: counts[taken] });
            taken += 1;
        }
        // SAFETY: the loop has written the first `taken` spare elements.
        unsafe { records.set_len(records.len() + taken) };
        taken
    }
}

/// The number that each of four lines ends in, and the length of what precedes it.
///
/// # Safety
/// All of `starts` but the first lie within `bytes` or at its end, and are greater than `COUNT_BYTES + 1`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn parse_counts(bytes: &[u8], starts: &[u32; GROUP + 1], is_crlf: bool) -> (__m256i, __m128i) {
    let ending = 1 + usize::from(is_crlf);
    let two_lines = |low: usize, high: usize| {
        // SAFETY: the loads end before a line's end, and by the caller's word begin within `bytes`.
        let tails = unsafe {
            let tail = |line: usize| bytes.as_ptr().add(starts[line + 1] as usize - ending - COUNT_BYTES).cast();
            _mm256_loadu2_m128i(tail(high), tail(low))
        };
        let values = _mm256_sub_epi8(tails, _mm256_set1_epi8(b'0' as i8));
        // Marks what is not a digit, and then everything before the last such byte.
        let mut head =
            _mm256_cmpgt_epi8(_mm256_xor_si256(values, _mm256_set1_epi8(i8::MIN)), _mm256_set1_epi8(i8::MIN + 9));
        head = _mm256_or_si256(head, _mm256_srli_epi64::<8>(head));
        head = _mm256_or_si256(head, _mm256_srli_epi64::<16>(head));
        head = _mm256_or_si256(head, _mm256_srli_epi64::<32>(head));
        const BYTE_8: i64 = 0x0808_0808_0808_0808;
        head = _mm256_or_si256(head, _mm256_shuffle_epi8(head, _mm256_set_epi64x(-1, BYTE_8, -1, BYTE_8)));
        let digits = _mm256_sad_epu8(_mm256_andnot_si256(head, _mm256_set1_epi8(1)), _mm256_setzero_si256());
        let twos = _mm256_maddubs_epi16(_mm256_andnot_si256(head, values), _mm256_set1_epi16(1 << 8 | 10));
        (_mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100)), digits)
    };
    let ((even_fours, even_digits), (odd_fours, odd_digits)) = (two_lines(0, 2), two_lines(1, 3));
    let eights = _mm256_madd_epi16(_mm256_packus_epi32(even_fours, odd_fours), _mm256_set1_epi32(1 << 16 | 10_000));
    let counts =
        _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100_000_000)), _mm256_srli_epi64::<32>(eights));

    let digits = _mm256_add_epi64(
        _mm256_unpacklo_epi64(even_digits, odd_digits),
        _mm256_unpackhi_epi64(even_digits, odd_digits),
    );
    let digits = _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(digits, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
    // SAFETY: `starts` has four entries from its first and from its second.
    let whole = unsafe {
        _mm_sub_epi32(_mm_loadu_si128(starts.as_ptr().add(1).cast()), _mm_loadu_si128(starts.as_ptr().cast()))
    };
    let lengths = _mm_sub_epi32(whole, _mm_add_epi32(digits, _mm_set1_epi32(ending as i32)));
    let fits = _mm_cmpeq_epi32(_mm_min_epu32(lengths, _mm_set1_epi32(HEAD_BYTES as i32)), lengths);
    (counts, _mm_and_si128(lengths, _mm_and_si128(fits, _mm_cmpgt_epi32(digits, _mm_setzero_si128()))))
}

/// Sums of the head's bytes times random weights. The first and last vectors tell nearly all heads apart.
///
/// # Safety
/// `length <= HEAD_BYTES`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn weigh(text: &[u8; HEAD_BYTES], length: usize) -> __m256i {
    static WEIGHTS: [u8; HEAD_BYTES] = {
        let (mut weights, mut state, mut at) = ([0; HEAD_BYTES], 1u64, 0);
        while at < HEAD_BYTES {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            weights[at] = (state >> 56) as u8;
            at += 1;
        }
        weights
    };
    // SAFETY: the last vector ends at `length`, or is the first.
    unsafe {
        let keep = keep_first(length);
        let part = |at, weights| _mm256_madd_epi16(_mm256_and_si256(load(text, at), keep), load(&WEIGHTS, weights));
        _mm256_add_epi32(part(0, 0), part(length.saturating_sub(VECTOR), VECTOR))
    }
}

/// Four results of [`weigh`] into four 16-bit hashes.
#[inline]
#[target_feature(enable = "avx2")]
fn finish_hashes([a, b, c, d]: [__m256i; GROUP]) -> __m128i {
    let fold = |one, other| _mm256_add_epi32(_mm256_unpacklo_epi32(one, other), _mm256_unpackhi_epi32(one, other));
    let (ab, cd) = (fold(a, b), fold(c, d));
    let sums = _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
    let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
    _mm_srli_epi32::<16>(_mm_mullo_epi32(sums, _mm_set1_epi32(0x9e37_79b1_u32 as i32)))
}

/// The hash that the passes give a head of this length.
#[target_feature(enable = "avx2")]
pub fn hash_one(text: &[u8; HEAD_BYTES], length: usize) -> u16 {
    // SAFETY: the length is capped.
    let sums = unsafe { weigh(text, length.min(HEAD_BYTES)) };
    _mm_cvtsi128_si32(finish_hashes([sums; GROUP])) as u16
}

/// Whether the first `length` bytes are equal. Three overlapping vectors cover every one of them.
///
/// # Safety
/// `length <= HEAD_BYTES`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn begin_alike(one: &[u8; HEAD_BYTES], other: &[u8; HEAD_BYTES], length: usize) -> bool {
    let last = length.saturating_sub(VECTOR);
    // SAFETY: the last vector ends at `length`, or is the first.
    unsafe {
        let differ = |at| _mm256_xor_si256(load(one, at), load(other, at));
        _mm256_testz_si256(
            _mm256_or_si256(_mm256_or_si256(differ(0), differ(last / 2)), differ(last)),
            keep_first(length),
        ) == 1
    }
}

/// A mask for a vector's first `length` bytes.
///
/// # Safety
/// `length <= HEAD_BYTES`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn keep_first(length: usize) -> __m256i {
    #[repr(align(64))]
    struct Aligned([[u8; VECTOR]; 4]);
    static MASKS: Aligned = Aligned([[0xff; VECTOR], [0xff; VECTOR], [0xff; VECTOR], [0; VECTOR]]);
    // SAFETY: `MASKS` has a vector from any offset up to `HEAD_BYTES`.
    unsafe { _mm256_loadu_si256(MASKS.0.as_ptr().cast::<u8>().add(HEAD_BYTES - length).cast()) }
}

/// # Safety
/// `at + VECTOR <= HEAD_BYTES`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn load(bytes: &[u8; HEAD_BYTES], at: usize) -> __m256i {
    debug_assert!(at + VECTOR <= HEAD_BYTES);
    // SAFETY: in bounds by the caller's word, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(bytes.as_ptr().add(at).cast()) }
}

/// # Safety
/// `bytes` has [`HEAD_BYTES`] from `start`.
#[inline]
unsafe fn text_at(bytes: &[u8], start: u32) -> &[u8; HEAD_BYTES] {
    debug_assert!(start as usize + HEAD_BYTES <= bytes.len());
    // SAFETY: in bounds by the caller's word.
    unsafe { &*bytes.as_ptr().add(start as usize).cast() }
}
