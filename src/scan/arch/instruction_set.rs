//! The steps that each instruction set does in its own way, and the pieces that several share.

use super::heads::{Back, HEAD_BYTES};

/// Text is searched, hashed and compared this many bytes at a time.
pub const BLOCK: usize = 64;
/// Longer counts take the plain path.
pub const COUNT_BYTES: usize = 16;

pub type Block = [u8; BLOCK];
/// The last bytes before a line's ending.
pub type Tail = [u8; COUNT_BYTES];

/// `GROUP` is how many lines are parsed or hashed together.
pub trait InstructionSet<const GROUP: usize>: 'static {
    /// What [`Self::load_head`] keeps of a block, at hand for hashing and comparing.
    type Vector<'a>: Copy;
    /// Whether the vectors of two groups of lines fit in the registers.
    const HOLDS_TWO_GROUPS: bool = false;

    /// Whether this processor has every instruction that the other methods use.
    fn is_available() -> bool;

    /// Runs `pass` in a function that may use these instructions, so that the steps are inlined into its loop.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true.
    #[inline(never)]
    unsafe fn run<T>(pass: impl FnOnce() -> T) -> T {
        pass()
    }

    /// Writes `base` plus each position of `byte` to `out`, and returns how many there are.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true. `out` must be aligned, and valid for writes of `2 * BLOCK` entries.
    /// Any of those may be overwritten, also beyond the number returned.
    unsafe fn find(byte: u8, block: &Block, base: u32, out: *mut u32) -> usize;

    /// The number that each tail ends in, and how many digits it has.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true. The tails may hold any bytes.
    unsafe fn parse_counts(tails: [&Tail; GROUP]) -> ([u64; GROUP], [u32; GROUP]);

    /// Keeps the head that ends `block` and the newline before it, and clears any bytes before those.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true. `length` must not exceed [`HEAD_BYTES`]: it indexes a table unchecked.
    unsafe fn load_head(block: &Block, length: u32) -> Self::Vector<'_>;

    /// A 16-bit hash of each vector. Each instruction set has its own.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true.
    unsafe fn hash(heads: [Self::Vector<'_>; GROUP]) -> [u32; GROUP];

    /// Whether what [`Self::load_head`] kept is the back of a known head.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true.
    unsafe fn equals(head: Self::Vector<'_>, known: &Back) -> bool;

    /// The position of the first byte in which two blocks differ.
    ///
    /// # Safety
    /// [`Self::is_available`] must be true.
    unsafe fn first_difference(one: &Block, other: &Block) -> Option<usize>;
}

/// Multiplying by this moves a difference in any bit into the high ones.
pub const MIXER: u32 = 0x9e37_79b1;

/// What the bytes of a head are multiplied by to hash it. Random, and fixed.
pub static WEIGHTS: Block = {
    let (mut weights, mut state, mut at) = ([0; BLOCK], 1u64, 0);
    while at < BLOCK {
        state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        weights[at] = (state >> 56) as u8;
        at += 1;
    }
    weights
};

/// Ones in the bytes that [`InstructionSet::load_head`] keeps.
///
/// # Safety
/// `length` must not exceed [`HEAD_BYTES`].
#[inline(always)]
pub unsafe fn head_mask(length: u32) -> &'static Block {
    static MASKS: [[u8; BLOCK]; 3] = [[0; BLOCK], [0xff; BLOCK], [0xff; BLOCK]];
    const { assert!(HEAD_BYTES < 2 * BLOCK) };
    // SAFETY: `MASKS` has a block from any offset up to `2 * BLOCK`.
    unsafe { array_at(MASKS.as_flattened(), length as usize + 1) }
}

/// Like `std::array::from_fn`, which the compiler inlines into a pass only if the crate is one codegen unit.
#[inline(always)]
pub fn each<T: Copy, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [item(0); N];
    let mut at = 1;
    while at < N {
        items[at] = item(at);
        at += 1;
    }
    items
}

/// The `N` items from `at`, without a check of the bounds.
///
/// # Safety
/// `at + N` must not exceed `items.len()`.
#[inline(always)]
pub unsafe fn array_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    debug_assert!(at + N <= items.len());
    // SAFETY: the caller guarantees the bounds.
    unsafe { &*items.as_ptr().add(at).cast() }
}

/// Writes `base` plus the position of each set bit, and returns how many there are.
///
/// # Safety
/// `out` must be aligned, and valid for writes of `2 * BLOCK` entries.
#[inline(always)]
pub unsafe fn write_positions(mut bits: u64, base: u32, mut out: *mut u32) -> usize {
    // Few blocks hold more line ends than this, and writing this many regardless saves a branch for each.
    const USUAL: usize = 3;
    let count = bits.count_ones() as usize;
    loop {
        for _ in 0..USUAL {
            // SAFETY: the loop ends within `BLOCK + USUAL` entries.
            out = unsafe {
                out.write(base + bits.trailing_zeros());
                out.add(1)
            };
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            return count;
        }
    }
}
