//! Takes a window of lines through the passes, and hands the lines that they cannot count to the plain path.

use std::sync::Arc;

use super::heads::{Back, HEAD_BYTES, Heads, with_length};
use super::instruction_set::{BLOCK, InstructionSet};
use super::memory::prefetch;
use super::passes::{MARGIN, Passes};
use super::{Constructor, FETCH_AHEAD, FastPath, PlainPath, Taken};
use crate::counters::Slot;

/// How much of a text's start is copied to give it a margin.
const OPENING_BYTES: usize = 512;

/// Exists only on a processor that has `I`.
pub struct Driver<I: InstructionSet<GROUP>, const GROUP: usize> {
    heads: Arc<Heads>,
    passes: Box<Passes<I, GROUP>>,
}

impl<I: InstructionSet<GROUP>, const GROUP: usize> FastPath for Driver<I, GROUP> {
    fn read_window(&mut self, bytes: &[u8], from: usize, plain: &mut dyn PlainPath) -> Result<usize, String> {
        if from >= MARGIN {
            return self.read_after_margin(&bytes[from - MARGIN..], plain);
        }
        let opening = &bytes[from..bytes.len().min(from + OPENING_BYTES)];
        let mut copy = [b'\n'; MARGIN + OPENING_BYTES];
        copy[MARGIN..][..opening.len()].copy_from_slice(opening);
        self.read_after_margin(&copy[..MARGIN + opening.len()], plain)
    }

    fn common_prefix(&self, cold: &[u8], other: &[u8]) -> usize {
        let blocks = cold.as_chunks::<BLOCK>().0.iter().zip(other.as_chunks::<BLOCK>().0);
        // SAFETY: `self` exists, so the processor has `I`.
        unsafe {
            I::run(
                #[inline(always)]
                move || {
                    let mut same = 0;
                    for (one, other) in blocks {
                        if let Some(ahead) = cold.get(same + FETCH_AHEAD) {
                            prefetch(ahead);
                        }
                        if let Some(at) = I::first_difference(one, other) {
                            return same + at;
                        }
                        same += BLOCK;
                    }
                    same + cold[same..].iter().zip(&other[same..]).take_while(|(one, other)| one == other).count()
                },
            )
        }
    }

    fn fork(&self) -> Box<dyn FastPath> {
        Box::new(Self { heads: self.heads.clone(), passes: Passes::boxed() })
    }
}

impl<I: InstructionSet<GROUP>, const GROUP: usize> Driver<I, GROUP> {
    pub fn constructor() -> Option<Constructor> {
        I::is_available().then_some(|| Box::new(Self { heads: Arc::default(), passes: Passes::boxed() }))
    }

    fn read_after_margin(&mut self, bytes: &[u8], plain: &mut dyn PlainPath) -> Result<usize, String> {
        // SAFETY: `self` exists, so the processor has `I`.
        let count = unsafe { self.passes.guess_slots(bytes, plain.ending(), &self.heads) };
        let mut next = 0;
        while next < count {
            if plain.takes_known_lines() {
                // SAFETY: the slots were guessed for these bytes.
                let unknown = unsafe { self.passes.next_unknown(bytes, next, &self.heads) };
                let (slots, counts) = self.passes.counted(next..unknown);
                plain.known_lines(slots, counts);
                next = unknown;
            }
            if next < count {
                let line = &bytes[self.passes.start(next)..self.passes.start(next + 1) - 1];
                match plain.line(line)? {
                    Taken::WithHead(head, slot) => self.learn(head, slot),
                    Taken::Once => {}
                    Taken::No => break,
                }
                next += 1;
            }
        }
        Ok(self.passes.start(next) - MARGIN)
    }

    fn learn(&self, head: &[u8], slot: Slot) {
        if head.len() <= HEAD_BYTES {
            // SAFETY: the processor has `I`.
            let hashes = unsafe { I::run(|| I::hash([I::load_head(&Back::of(head).0, BLOCK as u32); GROUP])) };
            self.heads.add(head, with_length(hashes[0], head.len() as u32) as u16, slot);
        }
    }
}
