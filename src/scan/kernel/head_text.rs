//! Hashes and compares line heads with vectors.

use std::arch::x86_64::*;

use super::counts::GROUP;
use super::heads::HEAD_BYTES;

const VECTOR: usize = 32;

/// Random, and fixed.
pub static WEIGHTS: [u8; HEAD_BYTES] = {
    let (mut weights, mut state, mut at) = ([0; HEAD_BYTES], 1u64, 0);
    while at < HEAD_BYTES {
        state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        weights[at] = (state >> 56) as u8;
        at += 1;
    }
    weights
};

/// Where a vector begins that ends with a head, unless the head is shorter.
#[inline]
pub fn last_vector(length: u32) -> u32 {
    length.saturating_sub(VECTOR as u32)
}

/// Sums of the head's bytes times random weights. The first and last vectors tell nearly all heads apart.
///
/// # Safety
/// `length <= HEAD_BYTES`, and `last` is its [`last_vector`].
#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn weigh(text: &[u8; HEAD_BYTES], length: usize, last: usize) -> __m256i {
    // SAFETY: the last vector ends at `length`, or is the first.
    unsafe {
        let keep = keep_first(length);
        let part = |at, weights| _mm256_madd_epi16(_mm256_and_si256(load(text, at), keep), load(&WEIGHTS, weights));
        _mm256_add_epi32(part(0, 0), part(last, VECTOR))
    }
}

/// Four results of [`weigh`] into four 16-bit hashes.
#[inline]
#[target_feature(enable = "avx2")]
pub fn finish_hashes([a, b, c, d]: [__m256i; GROUP]) -> __m128i {
    let fold = |one, other| _mm256_add_epi32(_mm256_unpacklo_epi32(one, other), _mm256_unpackhi_epi32(one, other));
    let (ab, cd) = (fold(a, b), fold(c, d));
    let sums = _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
    let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
    _mm_srli_epi32::<16>(_mm_mullo_epi32(sums, _mm_set1_epi32(0x9e37_79b1_u32 as i32)))
}

/// The hash that the passes give a head of this length.
#[target_feature(enable = "avx2")]
pub fn hash_one(text: &[u8; HEAD_BYTES], length: usize) -> u16 {
    let length = length.min(HEAD_BYTES);
    // SAFETY: the length is capped.
    let sums = unsafe { weigh(text, length, last_vector(length as u32) as usize) };
    _mm_cvtsi128_si32(finish_hashes([sums; GROUP])) as u16
}

/// Whether the first `length` bytes are equal. Three overlapping vectors cover every one of them.
///
/// # Safety
/// `length <= HEAD_BYTES`, and `last` is its [`last_vector`].
#[inline]
#[target_feature(enable = "avx2,bmi2")]
pub unsafe fn begin_alike(one: &[u8; HEAD_BYTES], other: &[u8; HEAD_BYTES], length: u32, last: usize) -> bool {
    // SAFETY: the last vector ends at `length`, or is the first.
    let equal = |at| unsafe { _mm256_cmpeq_epi8(load(one, at), load(other, at)) };
    let all_equal = _mm256_and_si256(_mm256_and_si256(equal(0), equal(last / 2)), equal(last));
    _bzhi_u32(!_mm256_movemask_epi8(all_equal) as u32, length) == 0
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
