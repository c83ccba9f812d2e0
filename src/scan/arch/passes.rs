//! The loops over a window's lines, for any instruction set.
//!
//! The bytes may be a mapped file that another process changes. So no bound here rests on reading a byte
//! twice: all of them come from the line starts, which are found once.

use std::marker::PhantomData;
use std::ops::Range;

use super::Ending;
use super::heads::{HEAD_BYTES, Heads, is_long, with_length};
use super::instruction_set::{BLOCK, COUNT_BYTES, InstructionSet, array_at, each};
use crate::counters::Slot;

/// The passes read backwards from the end of a head or a count, so a window needs this many bytes before it.
pub const MARGIN: usize = BLOCK;
/// Small enough that a window's text and all that the passes note about it stay in the fastest cache.
const WINDOW: usize = 16 << 10;
/// Every byte may end a line, and the passes write a little beyond the last.
const MAX_LINES: usize = WINDOW + 3 * BLOCK;

/// What the passes note about each line. In one allocation, a loop needs one register to reach all of it.
pub struct Passes<I: InstructionSet<GROUP>, const GROUP: usize> {
    line_count: usize,
    /// Where each line starts, and then where the next would. They ascend from [`MARGIN`], within the bytes.
    starts: [u32; MAX_LINES],
    counts: [u64; MAX_LINES],
    /// Of the head: at most [`HEAD_BYTES`], and 0 for a line that must take the plain path.
    lengths: [u32; MAX_LINES],
    /// Where the head ends, within its line.
    ends: [u32; MAX_LINES],
    hashes: [u32; MAX_LINES],
    slots: [Slot; MAX_LINES],
    /// 1 if the head's back is not that of its slot.
    differs: [u8; MAX_LINES],
    /// 1 if the line's slot is only a guess so far.
    is_doubtful: [u8; MAX_LINES],
    /// Those lines, in order, and then `line_count`.
    doubtful: [u32; MAX_LINES],
    doubts_settled: usize,
    instruction_set: PhantomData<fn() -> I>,
}

impl<I: InstructionSet<GROUP>, const GROUP: usize> Passes<I, GROUP> {
    /// Zeroed by the allocator, so that the entries that real windows never reach cost no memory.
    pub fn boxed() -> Box<Self> {
        // SAFETY: every field is made of integers.
        unsafe { Box::new_zeroed().assume_init() }
    }

    pub fn start(&self, line: usize) -> usize {
        self.starts[line] as usize
    }

    pub fn counted(&self, lines: Range<usize>) -> (&[Slot], &[u64]) {
        (&self.slots[lines.clone()], &self.counts[lines])
    }

    /// Runs the passes over the lines that end in the window after the margin, and returns how many there are.
    ///
    /// # Safety
    /// The processor must have `I`.
    pub unsafe fn guess_slots(&mut self, bytes: &[u8], ending: Ending, heads: &Heads) -> usize {
        let window = &bytes[MARGIN..bytes.len().min(MARGIN + WINDOW)];
        // SAFETY: each pass finds what those before it wrote, and `MAX_LINES` leaves the room that they need.
        unsafe {
            self.starts[0] = MARGIN as u32;
            let count = Self::find_all(b'\n', window, MARGIN as u32 + 1, &mut self.starts[1..]);
            // Lines of no length fill up the last group, and make one more.
            let end = self.starts[count];
            self.starts[count + 1..][..2 * GROUP].fill(end);
            self.line_count = count;
            I::run(
                #[inline(always)]
                || self.parse_counts(bytes, ending),
            );
            I::run(
                #[inline(always)]
                || self.look_up_heads(bytes, heads),
            );
            let doubts = Self::find_all(1, &self.is_doubtful[..count], 0, &mut self.doubtful);
            self.doubtful[..doubts].iter().for_each(|line| heads.prefetch_front(self.slots[*line as usize]));
            (self.doubtful[doubts], self.doubts_settled) = (count as u32, 0);
            count
        }
    }

    /// Writes `base` plus each position of `byte`, which is not zero, and returns how many there are.
    ///
    /// # Safety
    /// The processor must have `I`.
    #[inline(always)]
    unsafe fn find_all(byte: u8, bytes: &[u8], base: u32, out: &mut [u32]) -> usize {
        assert!(out.len() >= bytes.len() + 2 * BLOCK);
        let (blocks, rest) = bytes.as_chunks::<BLOCK>();
        let mut last_block = [0; BLOCK];
        last_block[..rest.len()].copy_from_slice(rest);
        let out = out.as_mut_ptr();
        // SAFETY: `found` is at most the number of bytes before the block, which leaves room for two more blocks.
        unsafe {
            I::run(
                #[inline(always)]
                move || {
                    let (mut found, mut base) = (0, base);
                    for block in blocks {
                        found += I::find(byte, block, base, out.add(found));
                        base += BLOCK as u32;
                    }
                    found + I::find(byte, &last_block, base, out.add(found))
                },
            )
        }
    }

    /// In a dump, the first line's ending is taken for that of all. A line that ends otherwise is left to the plain path.
    ///
    /// # Safety
    /// The processor must have `I`. `starts` must hold the starts of `line_count` lines of these `bytes`, and then
    /// the end of the last `2 * GROUP + 1` times.
    #[inline(always)]
    unsafe fn parse_counts(&mut self, bytes: &[u8], ending: Ending) {
        let lines = 0..self.line_count.next_multiple_of(GROUP) + GROUP;
        assert!(lines.end < MAX_LINES);
        let is_crlf = bytes[self.start(1) - 2] == b'\r';
        let ending_bytes = 1 + u32::from(ending == Ending::Json || is_crlf);
        let tails = bytes.as_ptr().wrapping_sub(ending_bytes as usize + COUNT_BYTES);
        // `lengths` first holds the number of digits.
        for at in (0..lines.end / GROUP).map(|group| group * GROUP) {
            // SAFETY: the group lies within `lines`, and the margin is longer than a tail and an ending.
            unsafe {
                let nexts: &[u32; GROUP] = array_at(&self.starts, at + 1);
                let (counts, digits) = I::parse_counts(each(
                    #[inline(always)]
                    |line| &*tails.wrapping_add(nexts[line] as usize).cast(),
                ));
                store(&mut self.counts, at, counts);
                store(&mut self.lengths, at, digits);
            }
        }
        if ending == Ending::Json {
            for line in lines.clone() {
                let (comma, digits) = (self.start(line + 1) - 2, self.lengths[line]);
                // SAFETY: a line ends within the bytes, and the margin is longer than a tail and an ending.
                let [first, last] = [comma - digits as usize, comma].map(|at| unsafe { *bytes.get_unchecked(at) });
                let has_leading_zero = (digits > 1) & (first == b'0');
                self.lengths[line] = digits * u32::from((last == b',') & !has_leading_zero);
            }
        } else if is_crlf {
            for line in lines.clone() {
                if bytes[self.start(line + 1) - 2] != b'\r' {
                    self.lengths[line] = 0;
                }
            }
        }
        for line in lines {
            let (start, digits) = (self.starts[line], self.lengths[line]);
            let length = (self.starts[line + 1] - start).wrapping_sub(digits + ending_bytes);
            let length = if digits > 0 && length <= HEAD_BYTES as u32 { length } else { 0 };
            (self.lengths[line], self.ends[line]) = (length, start + length);
        }
    }

    /// A look-up misses the fastest cache, so the work is arranged to have several under way at once.
    ///
    /// # Safety
    /// The processor must have `I`, and these `bytes` must have been through [`Self::parse_counts`].
    #[inline(always)]
    unsafe fn look_up_heads(&mut self, bytes: &[u8], heads: &Heads) {
        let lines = 0..self.line_count.next_multiple_of(GROUP);
        assert!(lines.end + GROUP < MAX_LINES);
        let groups = (0..lines.end / GROUP).map(|group| group * GROUP);
        // SAFETY: the counts of `lines` and of one more group have been parsed.
        unsafe {
            if I::HOLDS_TWO_GROUPS {
                // Each group stays in registers while the next is looked up.
                let mut backs = self.backs(bytes, 0);
                self.hash_group(0, backs);
                self.guess_group(0, heads);
                for at in groups {
                    let next_backs = self.backs(bytes, at + GROUP);
                    self.hash_group(at + GROUP, next_backs);
                    self.guess_group(at + GROUP, heads);
                    heads.acquire_guesses();
                    self.compare_group(at, backs, heads);
                    backs = next_backs;
                }
            } else {
                for at in groups.clone() {
                    self.hash_group(at, self.backs(bytes, at));
                }
                for at in groups.clone() {
                    self.guess_group(at, heads);
                }
                heads.acquire_guesses();
                for at in groups {
                    self.compare_group(at, self.backs(bytes, at), heads);
                }
            }
        }
        for line in lines {
            self.is_doubtful[line] = self.differs[line] | u8::from(is_long(self.lengths[line] as usize));
        }
    }

    /// The blocks that end with the heads of `N` lines from `at`.
    ///
    /// # Safety
    /// The processor must have `I`, and those lines of these `bytes` must have been through [`Self::parse_counts`].
    #[inline(always)]
    unsafe fn backs<'a, const N: usize>(&self, bytes: &'a [u8], at: usize) -> [I::Vector<'a>; N] {
        // SAFETY: a head ends within the bytes, and after the margin.
        unsafe {
            let (ends, lengths) = (array_at::<_, N>(&self.ends, at), array_at::<_, N>(&self.lengths, at));
            each(
                #[inline(always)]
                |line| I::load_head(array_at(bytes, ends[line] as usize - BLOCK), lengths[line]),
            )
        }
    }

    /// # Safety
    /// The processor must have `I`, and `at + GROUP` must not exceed [`MAX_LINES`].
    #[inline(always)]
    unsafe fn hash_group(&mut self, at: usize, backs: [I::Vector<'_>; GROUP]) {
        // SAFETY: the caller's group lies within the arrays.
        unsafe {
            let (hashes, lengths) = (I::hash(backs), array_at::<_, GROUP>(&self.lengths, at));
            let hashes: [u32; GROUP] = each(
                #[inline(always)]
                |line| with_length(hashes[line], lengths[line]),
            );
            store(&mut self.hashes, at, hashes);
        }
    }

    /// # Safety
    /// `at + GROUP` must not exceed [`MAX_LINES`].
    #[inline(always)]
    unsafe fn guess_group(&mut self, at: usize, heads: &Heads) {
        // SAFETY: the caller's group lies within the arrays.
        unsafe {
            let hashes: &[u32; GROUP] = array_at(&self.hashes, at);
            store(
                &mut self.slots,
                at,
                each::<_, GROUP>(
                    #[inline(always)]
                    |line| heads.guess(hashes[line] as u16),
                ),
            );
        }
    }

    /// # Safety
    /// The processor must have `I`. The group must have been through [`Self::guess_group`] with these `heads`, with a
    /// call of [`Heads::acquire_guesses`] since.
    #[inline(always)]
    unsafe fn compare_group(&mut self, at: usize, backs: [I::Vector<'_>; GROUP], heads: &Heads) {
        for line in at..at + GROUP {
            // SAFETY: the caller's group lies within the arrays, and its slots have been guessed.
            unsafe {
                let known = heads.back(*self.slots.get_unchecked(line));
                store(&mut self.differs, line, [u8::from(!I::equals(backs[line - at], known))]);
            }
        }
    }

    /// Settles the slots of the lines from `first` on. Returns the first line whose head is not known, or the end.
    ///
    /// # Safety
    /// The latest call of [`Self::guess_slots`] must have been on this thread, with these `bytes` and `heads`.
    pub unsafe fn next_unknown(&mut self, bytes: &[u8], first: usize, heads: &Heads) -> usize {
        // SAFETY: `guess_slots` needed `I`, parsed these lines, and acquired the slots that it guessed for them.
        unsafe {
            I::run(
                #[inline(always)]
                move || loop {
                    let line = self.doubtful[self.doubts_settled] as usize;
                    if line == self.line_count {
                        return line;
                    }
                    self.doubts_settled += 1;
                    if line < first {
                        continue;
                    }
                    let head = &bytes[self.start(line)..self.ends[line] as usize];
                    if self.differs[line] == 0 && heads.has_front(self.slots[line], head) {
                        continue;
                    }
                    let [back] = self.backs(bytes, line);
                    match heads.find(head, self.hashes[line] as u16, |known| I::equals(back, known)) {
                        Some(slot) => self.slots[line] = slot,
                        None => return line,
                    }
                },
            )
        }
    }
}

/// # Safety
/// `at + N` must not exceed `items.len()`.
#[inline(always)]
unsafe fn store<T, const N: usize>(items: &mut [T], at: usize, group: [T; N]) {
    debug_assert!(at + N <= items.len());
    // SAFETY: the caller guarantees the bounds, and an array is aligned as its items are.
    unsafe { items.as_mut_ptr().add(at).cast::<[T; N]>().write(group) }
}
