//! Counts the near-copies of each model, so that the lines that they repeat are added once for all of them.

use std::sync::Arc;

use super::{Origin, Slot};

/// The slot and count of each line of a remembered file.
pub struct ModelCounts {
    pub slots: Box<[Slot]>,
    pub counts: Box<[u64]>,
}

/// A line whose count is not its model's.
#[derive(Clone, Copy)]
pub struct Change {
    pub line: usize,
    pub count: u64,
}

/// The near-copies of one model whose repeated lines are yet to be added.
pub struct NearCopies {
    model: Arc<ModelCounts>,
    /// None of the model's keys was first seen later than this file.
    pub first: Arc<Origin>,
    files: u16,
    /// For each line, in how many of the files it was changed.
    changed: Box<[u16]>,
}

impl NearCopies {
    /// Identifies a model for as long as it is held.
    pub fn id(model: &Arc<ModelCounts>) -> usize {
        Arc::as_ptr(model).addr()
    }

    pub fn new(model: &Arc<ModelCounts>, first: &Arc<Origin>) -> Self {
        Self { model: model.clone(), first: first.clone(), files: 0, changed: vec![0; model.slots.len()].into() }
    }

    /// Must not be called once it [is full](Self::is_full).
    pub fn push(&mut self, changes: &[Change]) {
        self.files += 1;
        changes.iter().for_each(|change| self.changed[change.line] += 1);
    }

    pub fn is_full(&self) -> bool {
        self.files == u16::MAX
    }

    /// Whether its model is gone, so that no more will come.
    pub fn is_retired(&self) -> bool {
        Arc::strong_count(&self.model) == 1
    }

    /// Each of the model's lines: its slot, its count, and how many of the files repeated it.
    pub fn repeated_lines(&self) -> impl Iterator<Item = (Slot, u64, u64)> {
        let lines = self.model.slots.iter().zip(&self.model.counts).zip(&self.changed);
        lines.map(|((slot, count), changed)| (*slot, *count, u64::from(self.files - changed)))
    }
}
