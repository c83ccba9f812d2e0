//! A small sketch of what a benchmark executed: enough to tell more of the same work from other work.

use crate::run::Run;

const BUCKETS: usize = 32;
/// A smaller change of size is not put down to loop counts. pyperf doubles them, and set-up does not grow with them.
const LEAST_FACTOR: f64 = 1.4;
/// How far the mix may differ, as a part of the change of size.
const MIX_TOLERANCE: f64 = 0.1;
/// A bucket with a smaller share is set-up, which does not grow with the loops.
const LEAST_SHARE: f64 = 0.0001;

/// The executions of one process, with each family or uop hashed to a bucket.
#[derive(Debug, Clone)]
pub struct Workload([f32; BUCKETS]);

impl Workload {
    pub fn of(run: &Run) -> Self {
        let mut buckets = [0u128; BUCKETS];
        for (instruction, executions) in run.opcodes().executed().chain(run.uops().executed()) {
            buckets[usize::from(instruction.family_hash()) % BUCKETS] += executions;
        }
        let processes = run.repeats().unwrap_or(1).max(1) as f64;
        Self(buckets.map(|executions| (executions as f64 / processes) as f32))
    }

    pub fn is_empty(&self) -> bool {
        self.0 == [0.0; BUCKETS]
    }

    /// The factor by which `later` is this work again, if it is, and is not of about the same size.
    pub fn common_factor(&self, later: &Self) -> Option<f64> {
        let [before, after] = [self, later].map(|workload| workload.0.map(f64::from));
        let [size, later_size] = [before, after].map(|buckets| buckets.iter().sum::<f64>());
        let factor = later_size / size;
        if !factor.is_normal() || factor.max(1.0 / factor) < LEAST_FACTOR {
            return None;
        }
        let (mut mix_difference, mut in_step, mut out_of_step) = (0.0, 0, 0);
        for (before, after) in before.into_iter().zip(after) {
            mix_difference += (after / later_size - before / size).abs();
            if before < LEAST_SHARE * size {
                continue;
            }
            if (after - before * factor).abs() < (after - before).abs() {
                in_step += 1;
            } else {
                out_of_step += 1;
            }
        }
        // Counting buckets keeps one dominant instruction from speaking for all.
        let is_same_mix = mix_difference <= MIX_TOLERANCE * (1.0 - factor.min(1.0 / factor));
        (is_same_mix && in_step > out_of_step.max(1)).then_some(factor)
    }
}
