//! One remembered text, and the comparison of another with it.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::counters::{Change, ModelCounts, Slot};
use crate::scan::arch::memory::{Kept, prefetch, prefetch_start};
use crate::scan::arch::{FETCH_AHEAD, FastPath};
use crate::scan::line::trailing_digits;

/// Any number of this many digits fits in 64 bits.
pub const MOST_DIGITS: usize = u64::MAX.ilog10() as usize;
/// A changed line costs as much as scanning several, so the comparison gives up when more than one in this many has
/// changed, beyond [`CHANGES_ALWAYS_ALLOWED`].
const LINES_FOR_EACH_CHANGE: usize = 4;
const CHANGES_ALWAYS_ALLOWED: usize = 24;

pub enum Text {
    Shared(Kept),
    Own(Vec<u8>),
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Text::Shared(text) => text,
            Text::Own(text) => text,
        }
    }
}

/// Whole lines that each end in a count. `T` is what else their reader noted of them.
pub struct Model<T> {
    text: Text,
    /// Where in `text` each line's count ends.
    count_ends: Box<[u32]>,
    /// A line shortly before the first that was changed in some near-copy. The others mostly change there too.
    likely_start: AtomicUsize,
    pub counts: Arc<ModelCounts>,
    pub noted: T,
}

impl<T> Model<T> {
    /// There is a slot and a count for each line of `text`.
    pub fn new(text: Text, slots: Vec<Slot>, counts: Vec<u64>, noted: T) -> Self {
        let mut count_ends = Vec::with_capacity(slots.len());
        let count_end = |newline: usize| (newline - usize::from(text[..newline].ends_with(b"\r"))) as u32;
        count_ends.extend(memchr::memchr_iter(b'\n', &text).map(count_end));
        let counts = Arc::new(ModelCounts { slots: slots.into(), counts: counts.into() });
        Self { text, count_ends: count_ends.into(), likely_start: AtomicUsize::new(0), counts, noted }
    }

    /// About how much memory a model of `text` takes, apart from what is noted.
    pub fn bytes_for(text: &[u8], lines: usize) -> usize {
        text.len() + lines * size_of::<(u32, Slot, u64)>()
    }

    /// If `text` opens with these lines, byte for byte but for a few counts, puts those in `changes` and returns how
    /// long the lines are in `text`.
    pub fn compare(&self, text: &[u8], fast_path: &dyn FastPath, changes: &mut Vec<Change>) -> Option<usize> {
        changes.clear();
        self.prefetch();
        let model = &*self.text;
        let (mut ours, mut theirs, mut line) = (0, 0, 0);
        loop {
            let same = fast_path.common_prefix(&model[ours..], &text[theirs..]);
            (ours, theirs) = (ours + same, theirs + same);
            if ours == model.len() {
                return Some(theirs);
            }
            line = self.first_count_to_reach(ours, line)?;
            let end = self.count_ends[line] as usize;
            let start = end - trailing_digits(&model[..end]);
            if ours < start || start == end || changes.len() > CHANGES_ALWAYS_ALLOWED + line / LINES_FOR_EACH_CHANGE {
                return None;
            }
            let their_start = theirs - (ours - start);
            let (count, digits) = leading_count(&text[their_start..])?;
            changes.push(Change { line, count });
            // The next comparison checks what follows the digits.
            (ours, theirs, line) = (end, their_start + digits, line + 1);
        }
    }

    /// A model is seldom in the processor's cache.
    fn prefetch(&self) {
        const LIKELY_LINES: usize = 48;
        prefetch(&*self.counts);
        prefetch_start(&self.text, FETCH_AHEAD);
        let likely = self.likely_start.load(Relaxed);
        prefetch_start(&self.count_ends[likely..], LIKELY_LINES * size_of::<u32>());
        prefetch_start(&self.counts.slots[likely..], LIKELY_LINES * size_of::<Slot>());
        prefetch_start(&self.counts.counts[likely..], LIKELY_LINES * size_of::<u64>());
    }

    /// The first line from `from` on whose count ends at `position` or later. Changed lines tend to be neighbours.
    fn first_count_to_reach(&self, position: usize, from: usize) -> Option<usize> {
        const NEAR: usize = 16;
        let is_before = |end: &u32| (*end as usize) < position;
        let likely = self.likely_start.load(Relaxed);
        let start = if from == 0 && self.count_ends.get(likely).is_some_and(is_before) { likely } else { from };
        let ends = &self.count_ends[start..];
        let mut skipped = ends.iter().take(NEAR).filter(|end| is_before(end)).count();
        if skipped == NEAR {
            skipped = ends.partition_point(is_before);
            if from == 0 {
                self.likely_start.store((start + skipped).saturating_sub(NEAR / 4), Relaxed);
            }
        }
        (skipped < ends.len()).then_some(start + skipped)
    }
}

/// The count that `text` opens with, and how many digits it has. `None` if it may not fit, or has a leading zero.
pub fn leading_count(text: &[u8]) -> Option<(u64, usize)> {
    let (mut count, mut digits) = (0u64, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(digits) {
        (count, digits) = (count.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), digits + 1);
    }
    let has_leading_zero = digits > 1 && text[0] == b'0';
    ((1..=MOST_DIGITS).contains(&digits) && !has_leading_zero).then_some((count, digits))
}
