//! Finds line ends 64 bytes at a time.

use std::arch::x86_64::*;

/// The most entries that one block may write.
const BLOCK: usize = 64;

/// Sets `starts` to 0 and then the offset after each newline.
///
/// # Safety
/// The processor has AVX2, BMI1 and POPCNT, and if `has_avx512`, AVX-512 BW and VBMI2.
pub unsafe fn find_starts(window: &[u8], has_avx512: bool, starts: &mut Vec<u32>) {
    let (blocks, rest) = window.as_chunks::<BLOCK>();
    starts.clear();
    starts.reserve(1 + window.len() + BLOCK);
    starts.push(0);
    let out = starts.spare_capacity_mut().as_mut_ptr().cast();
    // SAFETY: the caller vouches for the features. There is room for an entry for each byte and a
    // block more, and both functions write the first entries that they count.
    unsafe {
        let found = if has_avx512 { with_avx512(blocks, out) } else { with_avx2(blocks, out) };
        starts.set_len(1 + found);
    }
    starts.extend(memchr::memchr_iter(b'\n', rest).map(|at| (blocks.len() * BLOCK + at + 1) as u32));
}

/// # Safety
/// `out` has room for `BLOCK * (blocks.len() + 1)` entries.
#[target_feature(enable = "avx2,bmi1,popcnt")]
unsafe fn with_avx2(blocks: &[[u8; BLOCK]], out: *mut u32) -> usize {
    let mut found = 0;
    for (after, block) in (1..).step_by(BLOCK).zip(blocks) {
        // SAFETY: a block is two vectors long, and the loads need no alignment.
        let halves = unsafe { [0, 32].map(|at| _mm256_loadu_si256(block.as_ptr().add(at).cast())) };
        let newlines =
            |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(b'\n' as i8))) as u32);
        let mask = newlines(halves[0]) | newlines(halves[1]) << 32;
        // SAFETY: `found` is at most the number of bytes in the blocks before this one.
        unsafe { write_bits(mask, after, out.add(found)) };
        found += mask.count_ones() as usize;
    }
    found
}

/// # Safety
/// As for [`with_avx2`].
#[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,popcnt")]
unsafe fn with_avx512(blocks: &[[u8; BLOCK]], out: *mut u32) -> usize {
    let positions: [u8; BLOCK] = std::array::from_fn(|at| at as u8);
    // SAFETY: the array is one vector long, and the load needs no alignment.
    let load = |block: &[u8; BLOCK]| unsafe { _mm512_loadu_si512(block.as_ptr().cast()) };
    let (positions, mut after, mut found) = (load(&positions), _mm256_set1_epi32(1), 0);
    for block in blocks {
        let mask = _mm512_cmpeq_epi8_mask(load(block), _mm512_set1_epi8(b'\n' as i8));
        let first_eight =
            _mm256_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_mask_compress_epi8(positions, mask, positions)));
        // SAFETY: `found` is at most the number of bytes in the blocks before this one.
        unsafe {
            _mm256_storeu_si256(out.add(found).cast(), _mm256_add_epi32(after, first_eight));
            if mask.count_ones() > 8 {
                write_bits(mask, _mm256_cvtsi256_si32(after) as u32, out.add(found));
            }
        }
        found += mask.count_ones() as usize;
        after = _mm256_add_epi32(after, _mm256_set1_epi32(BLOCK as i32));
    }
    found
}

/// Writes `base` plus the position of each set bit.
///
/// # Safety
/// `out` has room for `2 * BLOCK` entries.
#[inline]
#[target_feature(enable = "bmi1")]
unsafe fn write_bits(mut mask: u64, base: u32, mut out: *mut u32) {
    // Few blocks hold more line ends than this, and writing this many regardless saves a branch for each.
    const USUAL: usize = 3;
    loop {
        for _ in 0..USUAL {
            // SAFETY: the loop ends within `BLOCK + USUAL` entries.
            out = unsafe {
                out.write(base + mask.trailing_zeros());
                out.add(1)
            };
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            return;
        }
    }
}
