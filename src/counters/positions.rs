//! Finds a slot's position in a tally, in constant time and with little room for the slots that it lacks.

use super::Slot;

/// A direct table is several times quicker to fill, and may be this many times as long as the tally.
const MOST_SLOTS_FOR_EACH: usize = 8;

#[derive(Debug, Clone)]
pub enum Positions {
    /// By slot, one more than its position, or 0.
    Direct(Box<[u16]>),
    Ranked {
        /// For each 64 slots: a bit for each one that is present, and how many are present before them.
        blocks: Box<[(u64, u32)]>,
        /// The positions of the present slots, in slot order.
        positions: Box<[u32]>,
    },
}

impl Positions {
    pub fn of(slots: &[Slot]) -> Self {
        let slot_count = slots.iter().copied().fold(0, Slot::max) as usize + 1;
        if slot_count <= MOST_SLOTS_FOR_EACH * slots.len() && slots.len() < u16::MAX.into() {
            let mut table = vec![0; slot_count];
            slots.iter().zip(1..).for_each(|(slot, number)| table[*slot as usize] = number);
            return Self::Direct(table.into());
        }
        let mut blocks = vec![(0u64, 0); slot_count.div_ceil(64)];
        slots.iter().for_each(|slot| blocks[*slot as usize / 64].0 |= 1 << (slot % 64));
        let mut so_far = 0;
        for (present, before) in &mut blocks {
            (*before, so_far) = (so_far, so_far + present.count_ones());
        }
        let mut positions = vec![0; so_far as usize];
        for (position, slot) in (0..).zip(slots) {
            positions[rank(blocks[*slot as usize / 64], *slot)] = position;
        }
        Self::Ranked { blocks: blocks.into(), positions: positions.into() }
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<usize> {
        match self {
            Self::Direct(table) => usize::from(*table.get(slot as usize)?).checked_sub(1),
            Self::Ranked { blocks, positions } => {
                let block = blocks.get(slot as usize / 64).filter(|(present, _)| present & 1 << (slot % 64) != 0)?;
                Some(positions[rank(*block, slot)] as usize)
            }
        }
    }
}

/// How many present slots are lower than this one of the block.
#[inline]
fn rank((present, before): (u64, u32), slot: Slot) -> usize {
    (before + (present & ((1 << (slot % 64)) - 1)).count_ones()) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_or_many_slots_are_found_however_far_apart_they_lie() {
        for (count, step) in [(0, 1), (100, 3), (100, 63), (65_534, 1), (65_535, 1), (70_000, 1)] {
            let slots = Vec::from_iter((0..count).rev().map(|number| number * step));
            let positions = Positions::of(&slots);
            for slot in 0..count * step + 100 {
                let expected = (slot % step == 0 && slot / step < count).then(|| (count - 1 - slot / step) as usize);
                assert_eq!(positions.get(slot), expected);
            }
        }
    }
}
