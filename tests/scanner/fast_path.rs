//! A line that the fast path misses still counts, so tests of the sums cannot tell whether it does its share.

use pystats::unstable::{Vectors, Worker};

use crate::support::*;

const LONGEST_HEAD: usize = 96;
const LONGEST_COUNT: u32 = 16;

pub fn a_known_head_of_any_length_is_taken_with_any_count_that_fits(vectors: Vectors) {
    for ending in ["\n", "\r\n"] {
        let mut worker = Worker::new(vectors);
        let margin = " ".repeat(LONGEST_HEAD) + ending;
        // Neighbouring lines differ in their number of digits.
        let text = |shift: u32| {
            let mut text = margin.clone();
            for length in 1..=LONGEST_HEAD - "uop[].a:".len() {
                let count = 9_876_543_210_192_837 / 10u64.pow((length as u32 + shift) % LONGEST_COUNT);
                text += &format!("uop[{}].a:{count}{ending}", "k".repeat(length));
            }
            text + &margin
        };
        scan(&mut worker, text(0));
        for text in (0..LONGEST_COUNT).map(text) {
            let before = worker.usage().plain_lines;
            assert_eq!(scan(&mut worker, &text).0, naive(&text));
            assert_eq!(worker.usage().plain_lines - before, 2, "only the margins are left, with {ending:?}");
        }
    }
}

pub fn a_real_dump_is_taken_when_it_is_read_again(vectors: Vectors) {
    for dump in REAL_DUMPS.into_iter().chain([DUMP_WITH_UOPS]) {
        let mut worker = Worker::new(vectors);
        // After a blank line it becomes no model, so that it is scanned again.
        scan(&mut worker, format!("\n{dump}"));
        let before = worker.usage().plain_lines;
        assert_eq!(scan(&mut worker, dump).0, naive(dump));
        assert!(worker.usage().plain_lines - before < 10, "{} lines were left", worker.usage().plain_lines - before);
    }
}
