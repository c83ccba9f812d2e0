//! Any processor, with a 64-bit word standing in for a vector of eight bytes.

use super::heads::Back;
use super::instruction_set::{BLOCK, Block, InstructionSet, MIXER, Tail, WEIGHTS, head_mask, write_positions};

/// Multiplying a byte by this repeats it in each byte of a word.
const EACH_BYTE: u64 = u64::MAX / 0xff;

pub struct Portable;

impl InstructionSet<1> for Portable {
    /// The bytes and their mask. Eight words would not stay in registers.
    type Vector<'a> = (&'a Block, &'a Block);

    fn is_available() -> bool {
        true
    }

    /// Turns each byte into 0 or 1. One multiplication then gathers eight of those into a word's top byte.
    #[inline(always)]
    unsafe fn find(byte: u8, block: &Block, base: u32, out: *mut u32) -> usize {
        let mut is_match = [0; BLOCK];
        for at in 0..BLOCK {
            is_match[at] = u8::from(block[at] == byte);
        }
        let mut bits = 0;
        for at in 0..BLOCK / 8 {
            bits |= word(&is_match, at).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
        }
        // SAFETY: the caller vouches for the room.
        unsafe { write_positions(bits, base, out) }
    }

    /// The tail's earlier word counts only if its later one is all digits.
    #[inline(always)]
    unsafe fn parse_counts([tail]: [&Tail; 1]) -> ([u64; 1], [u32; 1]) {
        let (low, digits) = final_digits(word(tail, 1));
        if digits < 8 {
            return ([low], [digits]);
        }
        let (high, digits) = final_digits(word(tail, 0));
        ([high * 100_000_000 + low], [8 + digits])
    }

    #[inline(always)]
    unsafe fn load_head(block: &Block, length: u32) -> Self::Vector<'_> {
        // SAFETY: the caller vouches for the length.
        (block, unsafe { head_mask(length) })
    }

    /// Adds up the head's pairs of bytes times random weights.
    #[inline(always)]
    unsafe fn hash([(block, mask)]: [Self::Vector<'_>; 1]) -> [u32; 1] {
        let pair = |bytes: &Block, at: usize| i16::from_le_bytes(bytes.as_chunks().0[at]);
        let mut sum = 0i32;
        for at in 0..BLOCK / 2 {
            sum = sum.wrapping_add(i32::from(pair(block, at) & pair(mask, at)) * i32::from(pair(&WEIGHTS, at)));
        }
        [(sum as u32).wrapping_mul(MIXER) >> 16]
    }

    /// A compiler turns this loop into vector instructions, where there are any.
    #[inline(always)]
    unsafe fn equals((block, mask): Self::Vector<'_>, known: &Back) -> bool {
        let mut differences = 0;
        for at in 0..BLOCK {
            differences |= (block[at] & mask[at]) ^ known.0[at];
        }
        differences == 0
    }

    #[inline(always)]
    unsafe fn first_difference(one: &Block, other: &Block) -> Option<usize> {
        let differences = (0..BLOCK / 8).fold(0, |bits, at| bits | (word(one, at) ^ word(other, at)));
        if differences == 0 { None } else { first_difference_in_words(one, other) }
    }
}

pub fn first_difference_in_words(one: &Block, other: &Block) -> Option<usize> {
    (0..BLOCK / 8).find_map(|at| {
        let differences = word(one, at) ^ word(other, at);
        (differences != 0).then(|| 8 * at + differences.trailing_zeros() as usize / 8)
    })
}

/// The first byte is the lowest, on any processor.
#[inline(always)]
fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(bytes.as_chunks().0[index])
}

/// The number that eight bytes end in, and how many digits it has.
///
/// Reversed, the digits show as trailing zeros once every other byte has its top bit set.
/// Each multiplication then joins neighbours: digits into numbers of two digits, those into four and eight.
#[inline(always)]
fn final_digits(bytes: u64) -> (u64, u32) {
    let values = bytes ^ (EACH_BYTE * u64::from(b'0'));
    let others = (((values & (EACH_BYTE * 0x7f)) + EACH_BYTE * (0x80 - 10)) | values) & (EACH_BYTE * 0x80);
    let others = (others >> 7).swap_bytes();
    let digit_bits = others.trailing_zeros();
    let ones = values & (others.wrapping_sub(1) & !others).swap_bytes();
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, digit_bits / 8)
}
