//! The vector kernel for x86-64.
//!
//! A line is a *head* (indent, key, colon, spaces) and then digits. A window of lines goes through
//! short passes: find the line ends, parse the counts, hash the heads, look them up, compare. No line
//! waits for the one before it, and the order of keys is irrelevant. A head counts only if every
//! byte equals one that the plain path has already parsed.

mod counts;
mod head_text;
mod heads;
mod line_ends;
mod passes;
mod scratch;
#[cfg(test)]
mod tests;
mod wide;

use super::plain_path::{PlainPath, WINDOW};
use counts::COUNT_BYTES;
use heads::{HEAD_BYTES, Heads};
use passes::Lines;
use scratch::Scratch;

/// Exists only on a processor with the features that the passes use.
pub struct Kernel {
    has_avx512: bool,
    heads: Heads,
    /// Where each line starts, and then where the next would.
    starts: Vec<u32>,
    scratch: Scratch,
}

impl Kernel {
    pub fn detect(allows_avx512: bool) -> Option<Self> {
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        let has_avx512 = allows_avx512
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi2");
        has_avx2.then(|| Self { has_avx512, heads: Heads::default(), starts: Vec::new(), scratch: Scratch::default() })
    }

    /// Reads the lines that end in the first [`WINDOW`] bytes, and returns their length.
    pub fn read_window(&mut self, bytes: &[u8], plain: &mut impl PlainPath) -> Result<usize, String> {
        let Self { has_avx512, heads, starts, scratch } = self;
        // SAFETY: `detect` found AVX2, BMI1 and POPCNT, and set `has_avx512` only if it found those features.
        unsafe { line_ends::find_starts(&bytes[..bytes.len().min(WINDOW)], *has_avx512, starts) };
        let count = starts.len() - 1;

        // Vectors reach back from a line's end and forward from its start, so lines at the edges take the plain path.
        let first = starts[1..].iter().take_while(|&&next| next as usize <= COUNT_BYTES + 1).count();
        let last = count
            - starts[first..count].iter().rev().take_while(|&&start| start as usize + HEAD_BYTES > bytes.len()).count();
        let is_crlf = count > 0 && bytes[..starts[1] as usize].ends_with(b"\r\n");
        // SAFETY: `detect` found the features, and `first..last` was chosen to meet the conditions of `Lines::new`.
        let lines = unsafe { Lines::new(bytes, &starts[first..=last], is_crlf, *has_avx512, heads, scratch) };
        let mut next = 0;
        while next < count {
            if let Some(records) = plain.records().filter(|_| (first..last).contains(&next)) {
                let taken = lines.recognize(next - first, heads, records);
                plain.took(taken);
                next += taken;
            }
            if next < count {
                let line = &bytes[starts[next] as usize..starts[next + 1] as usize - 1];
                let slot = plain.line(line)?.filter(|_| (first..last).contains(&next));
                if let Some((slot, head)) = slot.and_then(|slot| Some((slot, super::line::head(line)?))) {
                    let hash_one = if *has_avx512 { wide::hash_one } else { head_text::hash_one };
                    // SAFETY: `detect` found AVX2, and set `has_avx512` only if it found that too.
                    heads.learn(head, slot, |padded| unsafe { hash_one(padded, head.len()) });
                }
                next += 1;
            }
        }
        Ok(starts[count] as usize)
    }
}
