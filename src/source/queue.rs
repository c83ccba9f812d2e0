//! The members that wait for a worker.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::listed::Files;
use super::member::Member;

/// Neighbouring files go to one worker, which then seldom changes folder, and can have their reads in flight together.
const MAX_BATCH: usize = 32;
/// Batches are smaller while each worker would get fewer than this, so that the workers finish together.
const BATCHES_A_WORKER: usize = 16;
const MAX_HELD_BYTES: usize = 4 << 20;
/// While more batches than this wait, the worker that lists files stops to read some.
const MAX_WAITING_BATCHES: usize = 128;

pub type Batch = Vec<Member>;

pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    workers: usize,
    members_so_far: AtomicUsize,
}

#[derive(Default)]
struct State {
    /// These hold memory or an open file, so they go first.
    unpacked: VecDeque<Batch>,
    listed: VecDeque<Batch>,
    /// Workers that have a batch, and so may yet add more.
    busy: usize,
    waiting: usize,
    held_bytes: usize,
}

/// Marks its worker as busy until it is dropped.
pub struct Turn<'a>(&'a Queue);

impl Queue {
    pub fn new(workers: usize) -> Self {
        let state = State { listed: [vec![Member::Input]].into(), ..State::default() };
        Self { state: Mutex::new(state), changed: Condvar::new(), workers, members_so_far: AtomicUsize::new(0) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a batch. `None` when all the work is done.
    pub fn take(&self) -> Option<(Batch, Turn<'_>)> {
        let mut state = self.lock();
        loop {
            if let Some(batch) = state.unpacked.pop_front().or_else(|| state.listed.pop_front()) {
                state.held_bytes -= held_bytes(&batch);
                state.busy += 1;
                return Some((batch, Turn(self)));
            }
            if state.busy == 0 {
                return None;
            }
            state.waiting += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
    }

    /// Cuts `files` into batches, in path order.
    pub fn add_files(&self, files: &Files) {
        let size = self.batch_size(files.len());
        let batches = files.sorted_chunks(size);
        let mut state = self.lock();
        state.listed.extend(batches.into_iter().map(|files| vec![Member::Files(files)]));
        self.wake_all(&state);
    }

    /// Cuts what an archive or a large file holds into batches, in its order.
    pub fn add_unpacked(&self, members: impl ExactSizeIterator<Item = Member>) {
        let (size, mut members) = (self.batch_size(members.len()), members.peekable());
        let mut state = self.lock();
        while let Some(first) = members.peek() {
            let size = if matches!(first, Member::Piece(..)) { 1 } else { size };
            let batch: Batch = members.by_ref().take(size).collect();
            state.held_bytes += held_bytes(&batch);
            state.unpacked.push_back(batch);
        }
        self.wake_all(&state);
    }

    fn batch_size(&self, new_members: usize) -> usize {
        let members = self.members_so_far.fetch_add(new_members, Relaxed) + new_members;
        (members / (self.workers * BATCHES_A_WORKER)).clamp(1, MAX_BATCH)
    }

    fn wake_all(&self, state: &State) {
        if state.waiting > 0 {
            self.changed.notify_all();
        }
    }

    /// A batch for the worker that lists files to read itself, if the listing is far ahead of the reading.
    pub fn surplus(&self) -> Option<Batch> {
        let mut state = self.lock();
        if state.listed.len() > MAX_WAITING_BATCHES { state.listed.pop_front() } else { None }
    }

    /// Adds a batch that is held in memory, or hands it back if the other workers have enough to do.
    pub fn offer(&self, batch: Batch) -> Option<Batch> {
        let mut state = self.lock();
        if state.held_bytes >= ((self.workers - 1) << 21).min(MAX_HELD_BYTES) {
            return Some(batch);
        }
        state.held_bytes += held_bytes(&batch);
        state.unpacked.push_back(batch);
        if state.waiting > 0 {
            self.changed.notify_one();
        }
        None
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.busy -= 1;
        if state.busy == 0 {
            self.0.wake_all(&state);
        }
    }
}

fn held_bytes(batch: &Batch) -> usize {
    batch.iter().map(Member::held_bytes).sum()
}
