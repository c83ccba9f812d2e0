//! Finds a slot's position in a tally, in constant time and with little room for the slots that it lacks.

use super::Slot;

#[derive(Debug, Clone, Default)]
pub struct Positions {
    /// For each 64 slots: a bit for each one that is present, and how many are present before them.
    blocks: Box<[(u64, u32)]>,
    /// The positions of the present slots, in slot order.
    positions: Box<[u32]>,
}

impl Positions {
    pub fn of(slots: &[Slot]) -> Self {
        let mut blocks = vec![(0u64, 0); slots.iter().max().map_or(0, |last| *last as usize / 64 + 1)];
        slots.iter().for_each(|slot| blocks[*slot as usize / 64].0 |= 1 << (slot % 64));
        let mut so_far = 0;
        for (present, before) in &mut blocks {
            (*before, so_far) = (so_far, so_far + present.count_ones());
        }
        let mut found = Self { blocks: blocks.into(), positions: vec![0; so_far as usize].into() };
        for (position, slot) in (0..).zip(slots) {
            if let Some(rank) = found.rank(*slot) {
                found.positions[rank] = position;
            }
        }
        found
    }

    pub fn get(&self, slot: Slot) -> Option<usize> {
        self.rank(slot).map(|rank| self.positions[rank] as usize)
    }

    /// How many present slots are lower than this one, if it is present itself.
    fn rank(&self, slot: Slot) -> Option<usize> {
        let ((present, before), bit) = (*self.blocks.get(slot as usize / 64)?, 1 << (slot % 64));
        (present & bit != 0).then(|| (before + (present & (bit - 1)).count_ones()) as usize)
    }
}
