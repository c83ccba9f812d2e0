//! Parses the counts at the ends of several lines at once.

use std::arch::x86_64::*;

use super::heads::HEAD_BYTES;

/// Half a vector. Longer counts take the plain path.
pub const COUNT_BYTES: usize = 16;
/// As many lines as a vector holds counts.
pub const GROUP: usize = 4;

/// The number that each of four lines ends in, and the length of what precedes it.
///
/// # Safety
/// All of `starts` but the first lie within `bytes` or at its end, and are greater than `COUNT_BYTES + 1`.
#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn parse_counts(bytes: &[u8], starts: &[u32; GROUP + 1], is_crlf: bool) -> (__m256i, __m128i) {
    let ending = 1 + usize::from(is_crlf);
    let two_lines = |low: usize, high: usize| {
        // SAFETY: the loads end before a line's end, and by the caller's word begin within `bytes`.
        let tails = unsafe {
            let tail = |line: usize| bytes.as_ptr().add(starts[line + 1] as usize - ending - COUNT_BYTES).cast();
            _mm256_loadu2_m128i(tail(high), tail(low))
        };
        // With the units first, the digits are the bytes below the lowest one that is not a digit.
        let backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
        let tails = _mm256_shuffle_epi8(tails, _mm256_broadcastsi128_si256(backwards));
        let from_lowest = _mm256_add_epi8(tails, _mm256_set1_epi8(i8::MIN.wrapping_sub(b'0' as i8)));
        let others = _mm256_cmpgt_epi8(from_lowest, _mm256_set1_epi8(i8::MIN + 9));
        // Subtracting one from a 128-bit lane sets those bytes. Its high half borrows only if its low half is zero.
        let borrows = _mm256_cmpeq_epi64(_mm256_bslli_epi128::<8>(others), _mm256_setzero_si256());
        let is_digit = _mm256_andnot_si256(others, _mm256_add_epi64(others, borrows));
        let digits = _mm256_sad_epu8(_mm256_and_si256(is_digit, _mm256_set1_epi8(1)), _mm256_setzero_si256());
        let values = _mm256_and_si256(is_digit, _mm256_and_si256(tails, _mm256_set1_epi8(0x0f)));
        let twos = _mm256_maddubs_epi16(values, _mm256_set1_epi16(10 << 8 | 1));
        (_mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1)), digits)
    };
    let ((even_fours, even_digits), (odd_fours, odd_digits)) = (two_lines(0, 2), two_lines(1, 3));
    let eights = _mm256_madd_epi16(_mm256_packus_epi32(even_fours, odd_fours), _mm256_set1_epi32(10_000 << 16 | 1));
    let highs = _mm256_mul_epu32(_mm256_srli_epi64::<32>(eights), _mm256_set1_epi64x(100_000_000));
    let counts = _mm256_add_epi64(highs, _mm256_blend_epi32::<0xaa>(eights, _mm256_setzero_si256()));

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
