//! A list of counts in the narrowest integers that hold them, so that thousands of benchmarks fit in memory.

use std::ops::Range;

#[derive(Debug, Clone)]
pub enum Column {
    U8(Box<[u8]>),
    U32(Box<[u32]>),
    U64(Box<[u64]>),
    U128(Box<[u128]>),
}

impl Default for Column {
    fn default() -> Self {
        Self::U8(Box::default())
    }
}

impl Column {
    pub fn new(counts: impl Iterator<Item = u128> + Clone) -> Self {
        let all_bits = counts.clone().fold(0, |bits, count| bits | count);
        match u128::BITS - all_bits.leading_zeros() {
            0..=8 => Self::U8(counts.map(|count| count as u8).collect()),
            9..=32 => Self::U32(counts.map(|count| count as u32).collect()),
            33..=64 => Self::U64(counts.map(|count| count as u64).collect()),
            _ => Self::U128(counts.collect()),
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> u128 {
        match self {
            Self::U8(counts) => counts[at].into(),
            Self::U32(counts) => counts[at].into(),
            Self::U64(counts) => counts[at].into(),
            Self::U128(counts) => counts[at],
        }
    }

    /// Some counts of a column whose counts all fit in 64 bits.
    pub fn to_vec(&self, stretch: Range<usize>) -> Vec<u64> {
        match self {
            Self::U8(counts) => counts[stretch].iter().map(|count| (*count).into()).collect(),
            Self::U32(counts) => counts[stretch].iter().map(|count| (*count).into()).collect(),
            Self::U64(counts) => counts[stretch].to_vec(),
            Self::U128(counts) => counts[stretch].iter().map(|count| *count as u64).collect(),
        }
    }

    /// Pairs `labels` with the counts from `start` on. Quicker than [`Self::get`] for each, as it looks at the width once.
    #[inline(always)]
    pub fn for_each<T: Copy>(&self, start: usize, labels: &[T], mut take: impl FnMut(T, u128)) {
        let labels = labels.iter().copied();
        match self {
            Self::U8(counts) => labels.zip(&counts[start..]).for_each(|(label, count)| take(label, (*count).into())),
            Self::U32(counts) => labels.zip(&counts[start..]).for_each(|(label, count)| take(label, (*count).into())),
            Self::U64(counts) => labels.zip(&counts[start..]).for_each(|(label, count)| take(label, (*count).into())),
            Self::U128(counts) => labels.zip(&counts[start..]).for_each(|(label, count)| take(label, *count)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_on_both_sides_of_each_width_come_back() {
        for bits in [8, 32, 64] {
            for count in [(1 << bits) - 1, 1 << bits] {
                assert_eq!(Column::new([0, count].into_iter()).get(1), count);
            }
        }
    }
}
