//! A line that the kernel misses still counts, so tests of the sums cannot tell whether it does its share.

use super::{COUNT_BYTES, HEAD_BYTES, Kernel, PlainPath};
use crate::counters::{Record, Slot};

/// Takes a head's length for its slot, and records nothing itself.
#[derive(Default)]
struct Teacher(Vec<Record>);

impl PlainPath for Teacher {
    fn records(&mut self) -> Option<&mut Vec<Record>> {
        Some(&mut self.0)
    }

    fn took(&mut self, _: usize) {}

    fn line(&mut self, line: &[u8]) -> Result<Option<Slot>, String> {
        Ok(line.iter().position(|byte| *byte == b':').map(|colon| colon as Slot + 1))
    }
}

#[test]
fn a_known_head_of_any_length_is_taken_with_any_count_that_fits() {
    for (allows_avx512, ending) in [(false, "\n"), (false, "\r\n"), (true, "\n"), (true, "\r\n")] {
        let Some(mut kernel) = Kernel::detect(allows_avx512) else { return };
        let margin = "-".repeat(HEAD_BYTES) + ending;
        let mut taken = |lines: &[Record]| {
            let line = |Record { slot, count }: &Record| format!("{slot:k<0$}:{count}{ending}", *slot as usize - 1);
            let text = format!("{margin}{}{margin}", lines.iter().map(line).collect::<String>());
            let mut teacher = Teacher::default();
            assert_eq!(kernel.read_window(text.as_bytes(), &mut teacher), Ok(text.len()));
            teacher.0
        };
        // Neighbouring lines differ in their number of digits.
        let lines = |shift: Slot| -> Vec<Record> {
            let count = |slot: Slot| 9_876_543_210_192_837 / 10u64.pow((slot + shift) % COUNT_BYTES as Slot);
            (2..=HEAD_BYTES as Slot).map(|slot| Record { slot, count: count(slot) }).collect()
        };
        assert_eq!(taken(&lines(0)), []);
        for lines in (0..COUNT_BYTES as Slot).map(lines) {
            assert_eq!(taken(&lines), lines, "AVX-512: {allows_avx512}, {ending:?}");
        }
    }
}
