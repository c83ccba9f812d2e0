//! Real dumps, cut and holed at many places.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use pystats::unstable::{Vectors, Worker};

use crate::support::*;

const DISK_BLOCK: usize = 4096;

pub fn no_cut_number_is_counted(vectors: Vectors) {
    let cuts = (select(&REAL_DUMPS[..]), any::<Index>(), any::<bool>());
    let outcome = seeded_runner().run(&cuts, |(dump, cut, is_near_end)| {
        let cut = if is_near_end { dump.len() - 1 - cut.index(300) } else { cut.index(dump.len()) };
        let last_line = dump.trim_end().rfind('\n').unwrap() + 1;
        let ends_in_closing_count = cut > last_line + dump[last_line..].find(": ").unwrap() + 2;
        // With the whole dump as a model.
        let mut worker = Worker::new(vectors);
        scan(&mut worker, dump);
        let (sums, summary) = scan(&mut worker, &dump[..cut]);
        prop_assert_eq!(sums, naive(&format!("{}{}", &dump[..cut], if ends_in_closing_count { "\n" } else { "" })));
        prop_assert_eq!(summary.damage.is_none(), ends_in_closing_count);
        Ok(())
    });
    outcome.unwrap();
}

pub fn a_missing_disk_block_is_noticed(vectors: Vectors) {
    let mut worker = Worker::new(vectors);
    for dump in [REAL_DUMPS[0], REAL_DUMPS[3], DUMP_WITH_UOPS] {
        assert_eq!(scan(&mut worker, dump).1.damage, None);
        let mut is_noticed = |start: usize| {
            let Ok(summary) = worker.scan([&dump.as_bytes()[..start], &dump.as_bytes()[start + DISK_BLOCK..]]) else {
                return true;
            };
            summary.bad_lines > 0 || summary.damage.is_some_and(|damage| !damage.contains("raced"))
        };
        assert!((0..dump.len() - DISK_BLOCK).step_by(DISK_BLOCK).all(&mut is_noticed));
        // Elsewhere, a hole can by chance take as many executions as pairs, and no line that every dump has.
        let starts = (0..dump.len() - DISK_BLOCK).step_by(13);
        assert!(starts.clone().filter(|start| !is_noticed(*start)).count() * 100 < starts.len());
    }
}

pub fn an_older_versions_closing_line_does_not_close_a_dump(vectors: Vectors) {
    let dump = REAL_DUMPS[3];
    for key in ["Object materialize dict (str subclass)", "Object method cache dunder misses"] {
        let end = dump.find(key).unwrap() + key.len() + ": 0".len();
        let (sums, summary) = scan(&mut Worker::new(vectors), &dump[..end]);
        assert!(sums.iter().all(|(counted, _)| counted != key));
        assert!(summary.damage.unwrap().starts_with("cut off in mid-line"));
    }
}
