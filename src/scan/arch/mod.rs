//! The fast path: counts the lines whose text, digits aside, has been seen before.
//!
//! A line is a *head* (indent, key, colon, spaces) and then digits. Dumps repeat the same few thousand
//! heads, so each is parsed once, by the plain path, and remembered with its slot. After that, a window of
//! lines goes through short passes:
//!
//! 1. Find where each line starts.
//! 2. Parse the digits that end each line. What precedes them is its head.
//! 3. Hash the 64 bytes that end with each head, look up which known head it may be, and compare the two.
//! 4. Take a closer look at the few heads that are longer, or whose hash another head had first.
//!
//! Within a pass no line waits for the one before it, and the order of keys is irrelevant. A line counts only
//! if every byte of its head is equal. Any other goes to the plain path, so a wrong hash never changes a sum.
//!
//! [`driver`] and [`passes`] have this once. An [instruction set](instruction_set) supplies the innermost step of each pass.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod driver;
mod heads;
mod instruction_set;
pub mod memory;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod passes;
mod portable;

use std::sync::atomic::AtomicU64;

use crate::counters::Slot;
use driver::Driver;

/// The instructions that a scanner uses. The default is the fastest set that the processor has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vectors {
    /// Plain Rust, for any processor.
    Portable,
    /// x86-64 with AVX2, BMI1, BMI2 and POPCNT.
    Avx2,
    /// x86-64 with AVX-512 BW, CD, VL and VBMI2 as well.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

impl Vectors {
    /// A processor runs each of them faster than those before it.
    pub const ALL: [Self; 4] = [Self::Portable, Self::Avx2, Self::Avx512, Self::Neon];

    /// Whether this processor has them.
    pub fn is_available(self) -> bool {
        self.constructor().is_some()
    }

    /// A fast path that knows no heads yet.
    ///
    /// # Panics
    /// If the processor lacks these vectors.
    pub(crate) fn fast_path(self) -> Box<dyn FastPath> {
        self.constructor().expect("the processor has these vectors")()
    }

    fn constructor(self) -> Option<Constructor> {
        match self {
            Self::Portable => Driver::<portable::Portable, _>::constructor(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Driver::<avx2::Avx2, _>::constructor(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Driver::<avx512::Avx512, _>::constructor(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon => Driver::<neon::Neon, _>::constructor(),
            _ => None,
        }
    }
}

impl Default for Vectors {
    fn default() -> Self {
        Self::ALL.into_iter().rfind(|vectors| vectors.is_available()).unwrap_or(Self::Portable)
    }
}

/// The processor does not fetch ahead across pages by itself, so this is more than one.
pub const FETCH_AHEAD: usize = 6 << 10;

type Constructor = fn() -> Box<dyn FastPath>;

/// The driver, whichever instruction set it was built for.
pub trait FastPath: Send + Sync {
    /// Reads the lines that end in the first few kilobytes after `from`, where one starts, and returns their length.
    /// It stops short at a line that the plain path [leaves](Taken::No). The error is the plain path's.
    fn read_window(&mut self, bytes: &[u8], from: usize, plain: &mut dyn PlainPath) -> Result<usize, String>;

    /// How many bytes two texts start with alike. It asks for `cold` [`FETCH_AHEAD`] bytes before it gets there.
    fn common_prefix(&self, cold: &[u8], other: &[u8]) -> usize;

    /// A fast path for another thread. Each knows the heads that either learns.
    fn fork(&self) -> Box<dyn FastPath>;
}

/// Zeroed by the allocator, so that the pages that are never written cost no memory.
pub fn zeroed_atomics(length: usize) -> Box<[AtomicU64]> {
    // SAFETY: zero bits are a valid atomic.
    unsafe { Box::new_zeroed_slice(length).assume_init() }
}

/// What the fast path needs of the reader that decides what lines mean.
pub trait PlainPath {
    fn ending(&self) -> Ending;

    /// False while the next line needs the plain path, whatever its head.
    fn takes_known_lines(&self) -> bool;

    /// Counts lines whose heads were known.
    fn known_lines(&mut self, slots: &[Slot], counts: &[u64]);

    /// Reads one line.
    fn line<'a>(&'a mut self, line: &'a [u8]) -> Result<Taken<'a>, String>;
}

/// What comes between a count and its newline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Nothing, or a carriage return.
    Dump,
    /// A comma. Nor may the count have a leading zero.
    Json,
}

/// Whether the plain path took a line.
pub enum Taken<'a> {
    /// And any line with this head would be a count for the slot.
    WithHead(&'a [u8], Slot),
    Once,
    No,
}
