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
        // In a pass of their own, the ranks do not wait for one another's stores.
        let ranks = Vec::from_iter(slots.iter().map(|slot| rank(blocks[*slot as usize / 64], *slot)));
        let mut positions = vec![0; so_far as usize];
        (0..).zip(ranks).for_each(|(position, rank)| positions[rank as usize] = position);
        Self { blocks: blocks.into(), positions: positions.into() }
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<usize> {
        let block = *self.blocks.get(slot as usize / 64).filter(|(present, _)| present & 1 << (slot % 64) != 0)?;
        Some(self.positions[rank(block, slot) as usize] as usize)
    }
}

/// How many present slots are lower than this one of the block.
#[inline]
fn rank((present, before): (u64, u32), slot: Slot) -> u32 {
    before + (present & ((1 << (slot % 64)) - 1)).count_ones()
}
