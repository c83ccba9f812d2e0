//! The AVX-512 forms of parsing counts, and of hashing and comparing heads.

use std::arch::x86_64::*;

use super::counts::COUNT_BYTES;
use super::head_text::WEIGHTS;
use super::heads::HEAD_BYTES;

/// As many lines as a vector holds counts.
pub const GROUP: usize = 8;
const VECTOR: usize = 64;

/// The number that each of eight lines ends in, and the length of what precedes it.
///
/// # Safety
/// All of `starts` but the first lie within `bytes` or at its end, and are greater than `COUNT_BYTES + 1`.
#[inline]
#[target_feature(enable = "avx512bw,avx512cd,avx512vl")]
pub unsafe fn parse_counts(bytes: &[u8], starts: &[u32; GROUP + 1], is_crlf: bool) -> (__m512i, __m256i) {
    let ending = 1 + usize::from(is_crlf);
    let before_bytes = bytes.as_ptr().wrapping_sub(ending + COUNT_BYTES);
    // SAFETY: the load ends before a line's end, and by the caller's word begins within `bytes`.
    let tail = |line: usize| unsafe { _mm_loadu_si128(before_bytes.wrapping_add(starts[line + 1] as usize).cast()) };
    let every_other = |first: usize| {
        let two = _mm512_inserti32x4::<1>(_mm512_castsi128_si512(tail(first)), tail(first + 2));
        let four = _mm512_inserti32x4::<3>(_mm512_inserti32x4::<2>(two, tail(first + 4)), tail(first + 6));
        _mm512_xor_si512(four, _mm512_set1_epi8(b'0' as i8))
    };
    let (even, odd) = (every_other(0), every_other(1));
    let (earlier, later) = (_mm512_unpacklo_epi64(even, odd), _mm512_unpackhi_epi64(even, odd));

    // A word's last bytes are its highest, so its final digits show as leading zeros.
    let digit_bits = |words| _mm512_lzcnt_epi64(_mm512_subs_epu8(words, _mm512_set1_epi8(9)));
    let whole_bytes = _mm512_set1_epi64(!7);
    let later_bits = _mm512_and_si512(digit_bits(later), whole_bytes);
    let goes_on = _mm512_cmpeq_epi64_mask(later_bits, _mm512_set1_epi64(64));
    let earlier_bits = _mm512_maskz_and_epi64(goes_on, digit_bits(earlier), whole_bytes);
    let value = |words, bits| {
        let digits = _mm512_andnot_si512(_mm512_srlv_epi64(_mm512_set1_epi64(-1), bits), words);
        let twos = _mm512_maddubs_epi16(digits, _mm512_set1_epi16(1 << 8 | 10));
        let fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(1 << 16 | 100));
        _mm512_add_epi64(_mm512_mul_epu32(fours, _mm512_set1_epi64(10_000)), _mm512_srli_epi64::<32>(fours))
    };
    let highs = _mm512_mul_epu32(value(earlier, earlier_bits), _mm512_set1_epi64(100_000_000));
    let counts = _mm512_add_epi64(highs, value(later, later_bits));

    let digits = _mm256_srli_epi32::<3>(_mm512_cvtepi64_epi32(_mm512_add_epi64(earlier_bits, later_bits)));
    // SAFETY: `starts` has eight entries from its first and from its second.
    let [these, nexts] = [0, 1].map(|at| unsafe { _mm256_loadu_si256(starts.as_ptr().add(at).cast()) });
    let after_head = _mm256_add_epi32(digits, _mm256_set1_epi32(ending as i32));
    let lengths = _mm256_sub_epi32(_mm256_sub_epi32(nexts, these), after_head);
    let has_digits = _mm256_test_epi32_mask(digits, digits);
    let is_usable = _mm256_mask_cmple_epu32_mask(has_digits, lengths, _mm256_set1_epi32(HEAD_BYTES as i32));
    (counts, _mm256_maskz_mov_epi32(is_usable, lengths))
}

/// A bit for each byte of a head that lies in its first vector.
#[inline]
pub fn first_vector_mask(length: u32) -> u64 {
    !u64::MAX.unbounded_shl(length)
}

/// 16-bit hashes of eight heads, from the bytes that their masks pick and their lengths.
#[inline]
#[target_feature(enable = "avx512bw")]
pub fn hashes(texts: [&[u8; HEAD_BYTES]; GROUP], masks: &[u64; GROUP], lengths: &[u32; GROUP]) -> __m256i {
    // SAFETY: a text and the weights are longer than a vector, and the loads need no alignment.
    let weigh = |line: usize| unsafe {
        let head = _mm512_maskz_loadu_epi8(masks[line], texts[line].as_ptr().cast());
        _mm512_madd_epi16(head, _mm512_loadu_si512(WEIGHTS.as_ptr().cast()))
    };
    let two = |line: usize| {
        let (one, other) = (weigh(line), weigh(line + 1));
        _mm512_add_epi32(_mm512_unpacklo_epi32(one, other), _mm512_unpackhi_epi32(one, other))
    };
    let four = |line: usize| {
        let (one, other) = (two(line), two(line + 2));
        _mm512_add_epi32(_mm512_unpacklo_epi64(one, other), _mm512_unpackhi_epi64(one, other))
    };
    let (one, other) = (four(0), four(4));
    let halves = _mm512_add_epi32(_mm512_shuffle_i32x4::<0x44>(one, other), _mm512_shuffle_i32x4::<0xee>(one, other));
    let sums = _mm512_add_epi32(_mm512_shuffle_i32x4::<8>(halves, halves), _mm512_shuffle_i32x4::<13>(halves, halves));
    // SAFETY: `lengths` is half a vector long, and the load needs no alignment.
    let sums = _mm256_add_epi32(_mm512_castsi512_si256(sums), unsafe { _mm256_loadu_si256(lengths.as_ptr().cast()) });
    _mm256_srli_epi32::<16>(_mm256_mullo_epi32(sums, _mm256_set1_epi32(0x9e37_79b1_u32 as i32)))
}

/// The hash that the passes give a head of this length.
#[target_feature(enable = "avx512bw")]
pub fn hash_one(text: &[u8; HEAD_BYTES], length: usize) -> u16 {
    let length = length as u32;
    _mm256_cvtsi256_si32(hashes([text; GROUP], &[first_vector_mask(length); GROUP], &[length; GROUP])) as u16
}

/// Whether the first `length` bytes are equal. Few heads need the second, overlapping vector.
/// `mask` is the length's [`first_vector_mask`].
///
/// # Safety
/// `length <= HEAD_BYTES`.
#[inline]
#[target_feature(enable = "avx512bw")]
pub unsafe fn begin_alike(one: &[u8; HEAD_BYTES], other: &[u8; HEAD_BYTES], length: u32, mask: u64) -> bool {
    let equal = |at: usize, mask| {
        // SAFETY: the vector is the first, or ends at `length`. The loads need no alignment.
        let [one, other] = [one, other].map(|text| unsafe { _mm512_loadu_si512(text.as_ptr().add(at).cast()) });
        _mm512_mask_cmpneq_epi8_mask(mask, one, other) == 0
    };
    equal(0, mask) && (length as usize <= VECTOR || equal(length as usize - VECTOR, u64::MAX))
}
