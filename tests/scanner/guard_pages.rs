//! Text that borders on pages which cannot be read, so that a stray load ends the process.

use pystats::unstable::{Vectors, Worker};

use crate::support::*;

struct Guarded {
    map: memmap2::MmapMut,
    page: usize,
}

impl Guarded {
    fn new() -> Self {
        let page = rustix::param::page_size();
        let mut map = memmap2::MmapMut::map_anon(3 * page).unwrap();
        for guard in [0, 2 * page] {
            // SAFETY: the pages belong to `map`, and the tests touch only the one between them.
            assert_eq!(unsafe { libc::mprotect(map.as_mut_ptr().add(guard).cast(), page, libc::PROT_NONE) }, 0);
        }
        Self { map, page }
    }

    /// Scans `text` against each guard in turn.
    fn check(&mut self, worker: &mut Worker, text: &str) {
        for start in [self.page, 2 * self.page - text.len()] {
            let bytes = &mut self.map[start..start + text.len()];
            bytes.copy_from_slice(text.as_bytes());
            assert_eq!(scan(worker, bytes).0, naive(text));
        }
    }
}

pub fn nothing_outside_the_bytes_is_read(vectors: Vectors) {
    let short_lines = "uop[1].a:1\n".repeat(60);
    let (mut guarded, mut worker) = (Guarded::new(), Worker::new(vectors));
    for dump in [REAL_DUMPS[3], &short_lines, &short_lines.replace('\n', "\r\n")] {
        (0..600).for_each(|length| guarded.check(&mut worker, &dump[..length]));
    }
}

/// The last count is shorter or longer than the model's, and the text ends at each place around it.
pub fn nothing_outside_a_near_copy_is_read(vectors: Vectors) {
    let (mut guarded, mut worker) = (Guarded::new(), Worker::new(vectors));
    for padding in 0..64 {
        let text = |count: &str| {
            format!("uop[{}].a:1\n{}uop[2].a:{count}\n", "k".repeat(1 + padding), "uop[1].a:1\n".repeat(100))
        };
        guarded.check(&mut worker, &text("12345"));
        for copy in ["1", "12346", "1234567890123456789"].map(text) {
            let before = worker.usage().near_copies;
            guarded.check(&mut worker, &copy);
            assert_eq!(worker.usage().near_copies - before, 2);
            (1..32).step_by(5).for_each(|cut| guarded.check(&mut worker, &copy[..copy.len() - cut]));
        }
    }
}
