//! Finished sums by folder. A launch of several dumps counts as a folder of its own.

use std::collections::BTreeMap;

use crate::counters::{Adder, Interner, Order, Tally};
use crate::layout::DumpName;
use crate::limits;

#[derive(Default)]
pub struct Folder {
    pub tallies: Vec<Tally>,
    pub dump_names: Vec<DumpName>,
}

#[derive(Default)]
pub struct Folders {
    pub by_path: BTreeMap<Vec<u8>, Folder>,
}

impl Folders {
    fn folder<'a>(by_path: &'a mut BTreeMap<Vec<u8>, Folder>, path: &[u8]) -> &'a mut Folder {
        by_path.entry(path.to_vec()).or_default()
    }

    pub fn add(&mut self, path: &[u8], tally: Tally, keys: &Interner) -> Result<(), String> {
        let tallies = &mut Self::folder(&mut self.by_path, path).tallies;
        tallies.push(tally);
        // Adding up only when that halves them keeps both the time and the memory linear.
        let entries: usize = tallies.iter().map(|tally| tally.slots().len()).sum();
        if tallies.len() > 2 && entries > 3 * tallies[0].slots().len() {
            *tallies = vec![Adder::default().add_up(keys, &Vec::from_iter(&*tallies), Order::ByPath)?];
        }
        if self.by_path.len() > limits::FOLDERS {
            return Err(format!("past the limit of {} folders of dumps", limits::FOLDERS));
        }
        Ok(())
    }

    pub fn name_dump(&mut self, path: &[u8], name: DumpName) {
        Self::folder(&mut self.by_path, path).dump_names.push(name);
    }

    /// Takes in another worker's folders.
    pub fn absorb(&mut self, other: Self) {
        for (path, mut theirs) in other.by_path {
            let ours = self.by_path.entry(path).or_default();
            ours.tallies.append(&mut theirs.tallies);
            ours.dump_names.append(&mut theirs.dump_names);
        }
    }
}
