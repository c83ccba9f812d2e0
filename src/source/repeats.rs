//! Finds what one reading of an input counted twice or missed, so that the next reading gets it right.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::place::{Place, entry_components, stable_hash};
use super::visitor::Use;
use crate::layout::{ActionsLog, DumpName, actions_log, names};
use crate::origin::{components, is_same_folder};

/// For the irregular entries of an archive, by index, the paths that unpacking would leave their contents under.
pub type Plan = BTreeMap<usize, Vec<Vec<u8>>>;

/// The entries of one archive, as they go by.
#[derive(Default)]
pub struct Listing {
    /// By the hash of a path: the entry whose contents are there now, and the path if a hard link put them there.
    contents: ahash::HashMap<u64, (usize, Option<Vec<u8>>)>,
    replaced: Plan,
}

fn path_hash(path: &[u8]) -> u64 {
    entry_components(path).fold(0, |hash, part| stable_hash((hash, part)))
}

/// Stands in a [`Plan`] for the entry's own path.
pub const OWN_PATH: Vec<u8> = Vec::new();

impl Listing {
    pub fn file(&mut self, path: &[u8], index: usize) {
        self.put(path, (index, None));
    }

    /// Returns whether the archive holds the target.
    pub fn hard_link(&mut self, path: &[u8], target: &[u8]) -> bool {
        let Some(&(index, _)) = self.contents.get(&path_hash(target)) else { return false };
        // GNU tar stores a file that it is given twice as a link to itself.
        if self.contents.get(&path_hash(path)).is_none_or(|(there, _)| *there != index) {
            self.put(path, (index, Some(path.to_vec())));
        }
        true
    }

    fn put(&mut self, path: &[u8], contents: (usize, Option<Vec<u8>>)) {
        if let Some((earlier, None)) = self.contents.insert(path_hash(path), contents) {
            self.replaced.insert(earlier, Vec::new());
        }
    }

    fn into_plan(self) -> Plan {
        let mut plan = self.replaced;
        for (index, link) in self.contents.into_values() {
            if let Some(link) = link {
                plan.entry(index).or_insert_with(|| vec![OWN_PATH]).push(link);
            }
        }
        plan
    }
}

/// A file that was used. Of those with one identity, the least is kept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    identity: u64,
    used: Use,
    /// A copy's name is its original's and more.
    name_length: u32,
    id: u64,
}

/// What one worker saw.
#[derive(Default)]
pub struct Repeats {
    plans: ahash::HashMap<u64, Plan>,
    claims: Vec<Claim>,
    /// Those of the workers that have finished, each sorted. One list of all would double the memory for a while.
    sorted_claims: Vec<Vec<Claim>>,
    /// The jobs whose whole logs were used, and each step's log with its job.
    job_logs: ahash::HashSet<u64>,
    step_logs: Vec<(u64, u64)>,
    /// The folder of the latest claim, and its hash.
    folder: Option<(Vec<u8>, u64)>,
}

impl Repeats {
    pub fn archive(&mut self, archive: &Place, listing: Listing) {
        let plan = listing.into_plan();
        if !plan.is_empty() {
            self.plans.insert(archive.id, plan);
        }
    }

    pub fn claim(&mut self, place: &Place, used: Use) {
        let origin = &place.origin;
        let identity = match DumpName::of(origin) {
            Some(name) => stable_hash((self.folder_hash(origin.folder()), name)),
            None => {
                for log in actions_log(&origin.name) {
                    match log {
                        ActionsLog::Job(folder, job) => _ = self.job_logs.insert(stable_hash((folder, job))),
                        ActionsLog::Step(folder, job) => self.step_logs.push((stable_hash((folder, job)), place.id)),
                    }
                }
                // The name tells two archives apart, and the path two names that are not UTF-8.
                stable_hash([origin.name.as_bytes(), &origin.path].map(names::without_compression))
            }
        };
        self.claims.push(Claim { identity, used, name_length: origin.name.len() as u32, id: place.id });
    }

    /// A benchmark's folders in all shards are one folder.
    fn folder_hash(&mut self, folder: &[u8]) -> u64 {
        if let Some((_, hash)) = self.folder.as_ref().filter(|(latest, _)| is_same_folder(latest, folder)) {
            return *hash;
        }
        let last = components(folder).count().saturating_sub(1);
        let is_shard = |(at, name): &(usize, &[u8])| names::is_shard(name) || *at < last && names::is_job(name);
        let hash = stable_hash(Vec::from_iter(
            components(folder).enumerate().filter(|name| !is_shard(name)).map(|name| name.1),
        ));
        self.folder.insert((folder.to_vec(), hash)).1
    }

    /// For the worker to call, so that all of them sort at the same time.
    pub fn finish(mut self) -> Self {
        self.claims.sort_unstable();
        self.sorted_claims.push(std::mem::take(&mut self.claims));
        self
    }

    /// `other` has [finished](Self::finish).
    pub fn absorb(&mut self, other: Self) {
        self.plans.extend(other.plans);
        self.sorted_claims.extend(other.sorted_claims);
        self.job_logs.extend(other.job_logs);
        self.step_logs.extend(other.step_logs);
    }
}

/// What the earlier readings of an input found.
#[derive(Default)]
pub struct Corrections {
    plans: ahash::HashMap<u64, Plan>,
    copies: ahash::HashSet<u64>,
}

impl Corrections {
    /// Returns whether the input must be read again.
    pub fn learn(&mut self, seen: Repeats) -> bool {
        let known = (self.plans.len(), self.copies.len());
        self.plans.extend(seen.plans);
        // Until the archives are read as planned, a claim may be that of a replaced entry.
        if self.plans.len() == known.0 {
            let neighbours = seen.sorted_claims.iter().kmerge().tuple_windows();
            self.copies.extend(neighbours.filter(|(one, next)| one.identity == next.identity).map(|(_, next)| next.id));
            self.copies.extend(seen.step_logs.iter().filter(|(job, _)| seen.job_logs.contains(job)).map(|(_, id)| id));
        }
        known != (self.plans.len(), self.copies.len())
    }

    /// `None` for an entry that is read once, under its own path.
    pub fn paths_of(&self, archive: &Place, index: usize) -> Option<&[Vec<u8>]> {
        Some(self.plans.get(&archive.id)?.get(&index)?)
    }

    pub fn is_copy(&self, place: &Place) -> bool {
        self.copies.contains(&place.id)
    }
}
