//! x86-64 with 64-byte vectors and mask registers.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use super::heads::{Back, HEAD_BYTES};
use super::instruction_set::{BLOCK, Block, InstructionSet, MIXER, Tail, WEIGHTS, write_positions};

pub struct Avx512;

impl InstructionSet<8> for Avx512 {
    type Vector<'a> = __m512i;
    const HOLDS_TWO_GROUPS: bool = true;

    fn is_available() -> bool {
        Avx2::is_available()
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi2")
    }

    #[target_feature(enable = "avx512bw,avx512cd,avx512vl,avx512vbmi2,bmi1,bmi2,popcnt")]
    unsafe fn run<T>(pass: impl FnOnce() -> T) -> T {
        pass()
    }

    /// Packs the positions of the matches to the front of a vector, and stores eight of them at once.
    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,popcnt")]
    unsafe fn find(byte: u8, block: &Block, base: u32, out: *mut u32) -> usize {
        const POSITIONS: [u8; BLOCK] = {
            let (mut positions, mut at) = ([0; BLOCK], 0);
            while at < BLOCK {
                positions[at] = at as u8;
                at += 1;
            }
            positions
        };
        let positions = load(&POSITIONS);
        let mask = _mm512_cmpeq_epi8_mask(load(block), _mm512_set1_epi8(byte as i8));
        let first_eight =
            _mm256_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_mask_compress_epi8(positions, mask, positions)));
        // SAFETY: the caller vouches for the room.
        unsafe {
            _mm256_storeu_si256(out.cast(), _mm256_add_epi32(_mm256_set1_epi32(base as i32), first_eight));
            if mask.count_ones() > 8 {
                write_positions(mask, base, out);
            }
        }
        mask.count_ones() as usize
    }

    /// Splits each tail into an earlier and a later word of eight bytes, and counts the digits that end each.
    /// It clears the other bytes, and joins neighbours: digits into numbers of two digits, then four and eight.
    /// The earlier word counts only if the later one is all digits.
    #[inline]
    #[target_feature(enable = "avx512bw,avx512cd,avx512vl")]
    unsafe fn parse_counts(tails: [&Tail; 8]) -> ([u64; 8], [u32; 8]) {
        // SAFETY: a tail is as long as the load, which needs no alignment.
        let tail = |line: usize| unsafe { _mm_loadu_si128(tails[line].as_ptr().cast()) };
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
        // SAFETY: any bits are valid integers.
        unsafe { (transmute::<__m512i, [u64; 8]>(counts), transmute::<__m256i, [u32; 8]>(digits)) }
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    unsafe fn load_head(block: &Block, length: u32) -> __m512i {
        /// By length, a bit for each byte to keep.
        static MASKS: [u64; HEAD_BYTES + 1] = {
            let (mut masks, mut length) = ([0; HEAD_BYTES + 1], 0);
            while length <= HEAD_BYTES {
                masks[length] = !u64::MAX.unbounded_shr(length as u32 + 1);
                length += 1;
            }
            masks
        };
        // SAFETY: the caller vouches for the length.
        _mm512_maskz_mov_epi8(unsafe { *MASKS.get_unchecked(length as usize) }, load(block))
    }

    /// Adds up each head's bytes times random weights.
    /// The eight vectors of partial sums are folded together, so that each lane ends up with one line's total.
    #[inline]
    #[target_feature(enable = "avx512bw")]
    unsafe fn hash(heads: [__m512i; 8]) -> [u32; 8] {
        let weigh = |line: usize| _mm512_madd_epi16(heads[line], load(&WEIGHTS));
        let two = |line: usize| {
            let (one, other) = (weigh(line), weigh(line + 1));
            _mm512_add_epi32(_mm512_unpacklo_epi32(one, other), _mm512_unpackhi_epi32(one, other))
        };
        let four = |line: usize| {
            let (one, other) = (two(line), two(line + 2));
            _mm512_add_epi32(_mm512_unpacklo_epi64(one, other), _mm512_unpackhi_epi64(one, other))
        };
        let (one, other) = (four(0), four(4));
        let halves =
            _mm512_add_epi32(_mm512_shuffle_i32x4::<0x44>(one, other), _mm512_shuffle_i32x4::<0xee>(one, other));
        let sums =
            _mm512_add_epi32(_mm512_shuffle_i32x4::<8>(halves, halves), _mm512_shuffle_i32x4::<13>(halves, halves));
        let mixed = _mm256_mullo_epi32(_mm512_castsi512_si256(sums), _mm256_set1_epi32(MIXER as i32));
        // SAFETY: any bits are valid integers.
        unsafe { transmute(_mm256_srli_epi32::<16>(mixed)) }
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    unsafe fn equals(head: __m512i, known: &Back) -> bool {
        _mm512_cmpneq_epi32_mask(head, load(&known.0)) == 0
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    unsafe fn first_difference(one: &Block, other: &Block) -> Option<usize> {
        let differences = _mm512_cmpneq_epi8_mask(load(one), load(other));
        if differences == 0 { None } else { Some(differences.trailing_zeros() as usize) }
    }
}

#[inline(always)]
fn load(block: &Block) -> __m512i {
    // SAFETY: any bits are a valid vector.
    unsafe { transmute(*block) }
}
