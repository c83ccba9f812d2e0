//! 64-bit Arm, with 16-byte vectors.

use std::arch::aarch64::*;

use super::heads::Back;
use super::instruction_set::{
    Block, COUNT_BYTES, InstructionSet, MIXER, Tail, WEIGHTS, each, head_mask, write_positions,
};
use super::portable::first_difference_in_words;

pub struct Neon;

impl InstructionSet<1> for Neon {
    type Vector<'a> = [uint8x16_t; 4];

    fn is_available() -> bool {
        std::arch::is_aarch64_feature_detected!("neon")
    }

    /// NEON cannot gather one bit from each byte. So each match keeps the bit of its position among eight,
    /// and adding neighbours three times over packs those eight bytes into one.
    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn find(byte: u8, block: &Block, base: u32, out: *mut u32) -> usize {
        let bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let matches = |quarter| vandq_u8(vceqq_u8(load_quarter(block, quarter), vdupq_n_u8(byte)), bits);
        let fours = vpaddq_u8(vpaddq_u8(matches(0), matches(1)), vpaddq_u8(matches(2), matches(3)));
        let eights = vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)));
        // SAFETY: the caller vouches for the room.
        unsafe { write_positions(eights, base, out) }
    }

    /// Finds the last byte that is no digit, and clears the tail up to it.
    /// Then it joins neighbours: digits into numbers of two digits, those into four, eight and sixteen.
    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn parse_counts([tail]: [&Tail; 1]) -> ([u64; 1], [u32; 1]) {
        let values = vsubq_u8(load(tail), vdupq_n_u8(b'0'));
        let positions = load(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
        let last_other = vmaxvq_u8(vandq_u8(vcgtq_u8(values, vdupq_n_u8(9)), positions));
        let digits = vandq_u8(values, vcgtq_u8(positions, vdupq_n_u8(last_other)));
        let twos = vpaddlq_u8(vmulq_u8(digits, vreinterpretq_u8_u16(vdupq_n_u16(1 << 8 | 10))));
        let fours = vpaddlq_u16(vmulq_u16(twos, vreinterpretq_u16_u32(vdupq_n_u32(1 << 16 | 100))));
        let eights = vpaddlq_u32(vmulq_u32(fours, vreinterpretq_u32_u64(vdupq_n_u64(1 << 32 | 10_000))));
        let count = vgetq_lane_u64::<0>(eights) * 100_000_000 + vgetq_lane_u64::<1>(eights);
        ([count], [COUNT_BYTES as u32 - u32::from(last_other)])
    }

    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn load_head(block: &Block, length: u32) -> Self::Vector<'_> {
        // SAFETY: the caller vouches for the length.
        let mask = unsafe { head_mask(length) };
        each(|quarter| vandq_u8(load_quarter(block, quarter), load_quarter(mask, quarter)))
    }

    /// Adds up the head's bytes times random weights.
    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn hash([head]: [Self::Vector<'_>; 1]) -> [u32; 1] {
        let weigh = |quarter: usize| {
            let bytes = vreinterpretq_u16_u8(head[quarter]);
            let weights = vreinterpretq_u16_u8(load_quarter(&WEIGHTS, quarter));
            vmlal_high_u16(vmull_u16(vget_low_u16(bytes), vget_low_u16(weights)), bytes, weights)
        };
        let sums = vaddq_u32(vaddq_u32(weigh(0), weigh(1)), vaddq_u32(weigh(2), weigh(3)));
        [vaddvq_u32(sums).wrapping_mul(MIXER) >> 16]
    }

    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn equals(head: Self::Vector<'_>, known: &Back) -> bool {
        let differ = |quarter: usize| veorq_u8(head[quarter], load_quarter(&known.0, quarter));
        let differences = vorrq_u8(vorrq_u8(differ(0), differ(1)), vorrq_u8(differ(2), differ(3)));
        vmaxvq_u32(vreinterpretq_u32_u8(differences)) == 0
    }

    /// Nearly all blocks are equal, so only that is settled with vectors.
    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn first_difference(one: &Block, other: &Block) -> Option<usize> {
        let differ = |quarter: usize| veorq_u8(load_quarter(one, quarter), load_quarter(other, quarter));
        let differences = vorrq_u8(vorrq_u8(differ(0), differ(1)), vorrq_u8(differ(2), differ(3)));
        if vmaxvq_u32(vreinterpretq_u32_u8(differences)) == 0 { None } else { first_difference_in_words(one, other) }
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn load(bytes: &[u8; 16]) -> uint8x16_t {
    // SAFETY: the array is one vector long, and the load needs no alignment.
    unsafe { vld1q_u8(bytes.as_ptr()) }
}

#[inline]
#[target_feature(enable = "neon")]
fn load_quarter(block: &Block, quarter: usize) -> uint8x16_t {
    load(&block.as_chunks().0[quarter])
}
