//! One machine's share of the benchmarks.

use std::str::FromStr;

pub use crate::run::Shard;

impl Shard {
    /// Deals the names out in sorted order, so that shards agree however each was given them.
    pub(super) fn share(self, mut names: Vec<String>) -> Vec<String> {
        names.sort();
        names.into_iter().skip(self.number as usize - 1).step_by(self.of as usize).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(number, of)| (number.trim().parse(), of.trim().parse()));
        match numbers {
            Some((Ok(number), Ok(of))) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}
