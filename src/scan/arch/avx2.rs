//! x86-64 with 32-byte vectors.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::heads::Back;
use super::instruction_set::{Block, InstructionSet, MIXER, Tail, WEIGHTS, head_mask, write_positions};

pub struct Avx2;

impl InstructionSet<4> for Avx2 {
    type Vector<'a> = [__m256i; 2];

    fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    unsafe fn run<T>(pass: impl FnOnce() -> T) -> T {
        pass()
    }

    /// Compares each byte, and keeps one bit of each answer.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    unsafe fn find(byte: u8, block: &Block, base: u32, out: *mut u32) -> usize {
        let bits = |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8))) as u32);
        let [low, high] = load(block);
        // SAFETY: the caller vouches for the room.
        unsafe { write_positions(bits(low) | bits(high) << 32, base, out) }
    }

    /// Reverses each tail, so that the units come first, and clears it from the first byte that is no digit.
    /// Then it joins neighbours: digits into numbers of two digits, those into four, eight and sixteen.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn parse_counts(tails: [&Tail; 4]) -> ([u64; 4], [u32; 4]) {
        let two_lines = |low: &Tail, high: &Tail| {
            // SAFETY: a tail is half a vector long, and the loads need no alignment.
            let tails = unsafe { _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast()) };
            let backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
            let tails = _mm256_shuffle_epi8(tails, _mm256_broadcastsi128_si256(backwards));
            let from_lowest = _mm256_add_epi8(tails, _mm256_set1_epi8(i8::MIN.wrapping_sub(b'0' as i8)));
            let others = _mm256_cmpgt_epi8(from_lowest, _mm256_set1_epi8(i8::MIN + 9));
            // Subtracting one from a 128-bit lane sets the bytes below the lowest that is not a digit.
            // Its high half borrows only if its low half is zero.
            let borrows = _mm256_cmpeq_epi64(_mm256_bslli_epi128::<8>(others), _mm256_setzero_si256());
            let is_digit = _mm256_andnot_si256(others, _mm256_add_epi64(others, borrows));
            let digits = _mm256_sad_epu8(_mm256_and_si256(is_digit, _mm256_set1_epi8(1)), _mm256_setzero_si256());
            let values = _mm256_and_si256(is_digit, _mm256_and_si256(tails, _mm256_set1_epi8(0x0f)));
            let twos = _mm256_maddubs_epi16(values, _mm256_set1_epi16(10 << 8 | 1));
            (_mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1)), digits)
        };
        let (even_fours, even_digits) = two_lines(tails[0], tails[2]);
        let (odd_fours, odd_digits) = two_lines(tails[1], tails[3]);
        let eights = _mm256_madd_epi16(_mm256_packus_epi32(even_fours, odd_fours), _mm256_set1_epi32(10_000 << 16 | 1));
        let highs = _mm256_mul_epu32(_mm256_srli_epi64::<32>(eights), _mm256_set1_epi64x(100_000_000));
        let counts = _mm256_add_epi64(highs, _mm256_blend_epi32::<0xaa>(eights, _mm256_setzero_si256()));

        let digits = _mm256_add_epi64(
            _mm256_unpacklo_epi64(even_digits, odd_digits),
            _mm256_unpackhi_epi64(even_digits, odd_digits),
        );
        let digits = _mm256_permutevar8x32_epi32(digits, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
        // SAFETY: any bits are valid integers.
        unsafe {
            (transmute::<__m256i, [u64; 4]>(counts), transmute::<__m128i, [u32; 4]>(_mm256_castsi256_si128(digits)))
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn load_head(block: &Block, length: u32) -> Self::Vector<'_> {
        // SAFETY: the caller vouches for the length.
        let (bytes, mask) = (load(block), load(unsafe { head_mask(length) }));
        [_mm256_and_si256(bytes[0], mask[0]), _mm256_and_si256(bytes[1], mask[1])]
    }

    /// Adds up each head's bytes times random weights.
    /// The four vectors of partial sums are folded together, so that each lane ends up with one line's total.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn hash(heads: [Self::Vector<'_>; 4]) -> [u32; 4] {
        let weighed = |line: usize, half: usize| _mm256_madd_epi16(heads[line][half], load(&WEIGHTS)[half]);
        let weigh = |line| _mm256_add_epi32(weighed(line, 0), weighed(line, 1));
        let fold = |one, other| _mm256_add_epi32(_mm256_unpacklo_epi32(one, other), _mm256_unpackhi_epi32(one, other));
        let (one, other) = (fold(weigh(0), weigh(1)), fold(weigh(2), weigh(3)));
        let sums = _mm256_add_epi32(_mm256_unpacklo_epi64(one, other), _mm256_unpackhi_epi64(one, other));
        let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
        // SAFETY: any bits are valid integers.
        unsafe { transmute(_mm_srli_epi32::<16>(_mm_mullo_epi32(sums, _mm_set1_epi32(MIXER as i32)))) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn equals(head: Self::Vector<'_>, known: &Back) -> bool {
        let known = load(&known.0);
        let differences = _mm256_or_si256(_mm256_xor_si256(head[0], known[0]), _mm256_xor_si256(head[1], known[1]));
        _mm256_testz_si256(differences, differences) == 1
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn first_difference(one: &Block, other: &Block) -> Option<usize> {
        let (one, other) = (load(one), load(other));
        let (low, high) = (_mm256_cmpeq_epi8(one[0], other[0]), _mm256_cmpeq_epi8(one[1], other[1]));
        let bits = |is_equal| _mm256_movemask_epi8(is_equal) as u32;
        if bits(_mm256_and_si256(low, high)) == u32::MAX {
            return None;
        }
        Some((u64::from(bits(low)) | u64::from(bits(high)) << 32).trailing_ones() as usize)
    }
}

#[inline(always)]
fn load(block: &Block) -> [__m256i; 2] {
    // SAFETY: any bits are a valid vector.
    unsafe { transmute(*block) }
}
