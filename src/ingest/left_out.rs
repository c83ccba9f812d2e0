//! The damaged files that one reading of an input found, and that the next leaves out.
//!
//! Lines are added as they are scanned, and damage shows only at a file's end. Reading again costs healthy input nothing.

use std::sync::Arc;

use crate::layout::Launch;
use crate::origin::Origin;

#[derive(Default, Clone)]
pub struct LeftOut {
    /// Each with its number of dumps.
    pub files: Vec<(Arc<Origin>, u64)>,
    names: ahash::HashSet<String>,
    /// What is left of a launch would pass for a repeat that did less work.
    launches: ahash::HashSet<Vec<u8>>,
}

impl LeftOut {
    pub fn add(&mut self, file: Arc<Origin>, dumps: u64) {
        self.names.insert(file.name.clone());
        self.launches.extend(Some(Launch::group_of(&file)).filter(|group| Launch::is_launch(group)).map(Vec::from));
        self.files.push((file, dumps));
    }

    pub fn contains(&self, file: &Origin) -> bool {
        !self.files.is_empty() && (self.names.contains(&file.name) || self.launches.contains(Launch::group_of(file)))
    }
}
