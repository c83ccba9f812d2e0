//! Bounds on input, far above real use, that keep a refusal quick and small.
//! `docs/inputs.md` lists them.

pub const DISTINCT_KEYS: usize = 100_000;
pub const KEY_BYTES: usize = 512;
pub const ALL_KEYS_BYTES: usize = 16 << 20;
/// Opcode numbers, failure kinds, call kinds and GC generations.
pub const INDEX: u32 = 65_535;
/// Leaves room to add up every key and scale to percent in an `i128`.
pub const SUM: u128 = 1 << 100;
pub const JSON_BYTES: usize = 32 << 20;
/// Enough for [`BENCHMARKS`] of a tier 2 build.
pub const JSON_WITH_BENCHMARKS_BYTES: usize = 2 << 30;
/// Any one value in saved JSON that is not a count.
pub const JSON_VALUE_BYTES: usize = 1 << 20;
/// Layers of compression and archiving around one file.
pub const NESTING: usize = 6;
/// An archive of steps, which a series unpacks into a temporary folder.
pub const UNPACKED_BYTES: u64 = 16 << 30;
/// A zip that cannot be read in place, or a piped archive that must be read twice.
pub const BUFFERED_BYTES: usize = 64 << 20;
pub const DECOMPRESSOR_BYTES: u64 = 128 << 20;
pub const TAR_HEADER_BYTES: u64 = 1 << 20;
/// A source file of a checkout, or a measurement file of a series.
pub const TEXT_FILE_BYTES: usize = 32 << 20;
pub const BENCHMARKS: usize = 20_000;
/// Folders with dumps, where benchmarks are wanted. A benchmark may have one in each shard.
pub const FOLDERS: usize = 100_000;

pub fn check_text_file(bytes: usize) -> Result<(), String> {
    if bytes > TEXT_FILE_BYTES { Err(format!("past the limit of {} MiB", TEXT_FILE_BYTES >> 20)) } else { Ok(()) }
}

pub fn check_benchmarks(count: usize) -> Result<(), String> {
    if count > BENCHMARKS { Err(format!("past the limit of {BENCHMARKS} benchmarks")) } else { Ok(()) }
}
