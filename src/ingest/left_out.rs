//! Leaves out the damaged dumps that earlier readings of an input found.
//!
//! Lines are added as they are scanned, and damage shows only at a file's end. So the first reading finds the damaged
//! files, the second takes those apart into their dumps, and the third does without the damaged dumps. Healthy input
//! is read once.

use std::sync::Arc;

use memchr::{memmem, memrchr};

use crate::layout::Launch;
use crate::origin::Origin;
use crate::source::{Outcome, Sink};

/// Far longer than any dump. It bounds the memory that a program's output between two dumps can take.
const LONGEST_DUMP: usize = 16 << 20;

#[derive(Default, Clone)]
pub struct LeftOut {
    /// Each stands for this number of dumps, which is one unless their lines are interleaved.
    pub dumps: Vec<(Arc<Origin>, u64)>,
    /// By the name of each damaged file, where its damaged dumps begin.
    files: ahash::HashMap<String, ahash::HashSet<u64>>,
    /// What is left of a launch would pass for a repeat that did less work.
    launches: ahash::HashSet<Vec<u8>>,
}

impl LeftOut {
    /// Takes what a reading found damaged: a whole file, or else a dump of a file that was known to be.
    pub fn add(&mut self, damaged: Arc<Origin>, dumps: u64) {
        let Some(offsets) = self.files.get_mut(&damaged.name) else {
            self.files.insert(damaged.name.clone(), Default::default());
            return;
        };
        offsets.insert(damaged.offset);
        self.launches.extend(Some(Launch::group_of(&damaged)).filter(|group| Launch::is_launch(group)).map(Vec::from));
        self.dumps.push((damaged, dumps));
    }

    pub fn is_damaged(&self, file: &Origin) -> bool {
        !self.files.is_empty() && self.files.contains_key(&file.name)
    }

    pub fn contains(&self, dump: &Origin) -> bool {
        let is_listed = || self.files.get(&dump.name).is_some_and(|offsets| offsets.contains(&dump.offset));
        !self.dumps.is_empty() && (is_listed() || self.launches.contains(Launch::group_of(dump)))
    }
}

/// Gives `take` each dump of a file, with its offset. A dump begins at each line that has the file's first key.
pub fn for_each_dump(read: impl FnOnce(Sink) -> Outcome, mut take: impl FnMut(u64, &[u8]) -> Outcome) -> Outcome {
    let (mut pending, mut offset, mut searched) = (Vec::new(), 0, 0);
    let mut first_key = None::<Vec<u8>>;
    read(&mut |bytes| {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            pending.extend_from_slice(line);
            if !line.ends_with(b"\n") && pending.len() <= LONGEST_DUMP {
                continue;
            }
            let key = specializable_key(&pending[searched..]);
            if key.is_some() && key == first_key.as_deref() || pending.len() > LONGEST_DUMP {
                let end = if searched == 0 { pending.len() } else { searched };
                take(offset, &pending[..end])?;
                pending.drain(..end);
                offset += end as u64;
            } else if first_key.is_none() {
                first_key = key.map(Vec::from);
            }
            searched = pending.len();
        }
        Ok(())
    })?;
    take(offset, &pending)
}

/// `[NAME` of a line that has `opcode[NAME].specializable`, as a dump's first line does.
fn specializable_key(line: &[u8]) -> Option<&[u8]> {
    let before = &line[..memmem::rfind(line, b"].specializable")?];
    Some(&before[memrchr(b'[', before)?..])
}
