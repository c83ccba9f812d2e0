//! Every instruction set must read any bytes as the plain path does, however they are cut into pieces, and so must
//! it read a near-copy of them.

#![no_main]

use pystats::unstable::{Vectors, Worker, reduce};

/// A text shorter than this gets no model, and one that opens otherwise is not compared with it.
const OPENING_BYTES: usize = 1024;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The first bytes say where the near-copy differs, how many bytes it lacks there, and how many it gains.
    let [high, low, removed, added, rest @ ..] = bytes else { return };
    let (added, text) = rest.split_at(rest.len().min(usize::from(*added) % 32));
    let at = usize::from(u16::from_be_bytes([*high, *low])) % (text.len() + 1);
    let copy = [&text[..at], added, &text[text.len().min(at + usize::from(*removed))..]].concat();
    let opening = "uop[_A].a : 1\n".repeat(OPENING_BYTES / 10);
    let [long_text, long_copy] = [text, &copy].map(|text| [opening.as_bytes(), text].concat());
    let files = [text, &copy, text, &long_text, &long_copy, &long_text];

    let read = |vectors, piece_bytes: usize| {
        let mut worker = Worker::with_ranges(vectors);
        let summaries = files.map(|file| worker.scan(file.chunks(piece_bytes)).ok());
        let is_accepted = summaries.iter().all(Option::is_some);
        (summaries, is_accepted.then(|| reduce(&[worker.finish()])))
    };
    // No line fits in a piece of one byte, so the plain path reads them all.
    let expected = read(Vectors::Portable, 1);
    for vectors in Vectors::ALL.into_iter().filter(|vectors| vectors.is_available()) {
        assert_eq!(read(vectors, usize::MAX), expected);
        assert_eq!(read(vectors, 1 + text.len() / 3), expected);
    }
});
