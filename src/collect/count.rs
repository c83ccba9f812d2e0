//! Runs every repeat of every benchmark.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::benchmark::{Benchmark, Runner};
use super::dump_folder::DumpFolder;
use super::launch::process::GRACE;
use super::schedule::Schedule;
use crate::diagnostics::Result;

pub fn all(
    benchmarks: &[Benchmark],
    repeats: usize,
    dumps: &DumpFolder,
    runner: &Runner,
    schedule: &Schedule,
) -> Result<()> {
    let repeats_done: Vec<AtomicUsize> = benchmarks.iter().map(|_| AtomicUsize::new(0)).collect();
    let benchmarks_done = AtomicUsize::new(0);
    // A batch is some repeats of one benchmark, to run one after another. The smaller, the better cores are filled.
    let mut batches = Vec::new();
    for (benchmark, done) in benchmarks.iter().zip(&repeats_done) {
        if benchmark.can_run_beside_itself() {
            batches.extend((1..=repeats).map(|repeat| (benchmark, repeat..=repeat, done)));
        } else {
            batches.push((benchmark, 1..=repeats, done));
        }
    }
    schedule.run("counting", &batches, |(benchmark, batch, done)| {
        let name = &benchmark.name;
        for repeat in batch.clone() {
            if !schedule.has_failed(name) {
                one(benchmark, repeat, dumps, runner, schedule)?;
            }
            if done.fetch_add(1, Ordering::Relaxed) + 1 == repeats {
                let place = benchmarks_done.fetch_add(1, Ordering::Relaxed) + 1;
                let result = if schedule.has_failed(name) { "failed" } else { "done" };
                runner.observer.progress(&format!("{name}: {result} ({place} of {})", benchmarks.len()));
            }
        }
        Ok(())
    })?;
    Ok(())
}

fn one(benchmark: &Benchmark, repeat: usize, dumps: &DumpFolder, runner: &Runner, schedule: &Schedule) -> Result<()> {
    let name = &benchmark.name;
    let Some(finished) = schedule.unless_failed(name, runner.count(benchmark, repeat, &|_| {})?) else { return Ok(()) };
    if repeat == 1 && finished.ending.left_children {
        let seconds = GRACE.as_secs();
        runner.observer.warn(&format!("{name}: stopped the children that still ran {seconds} s after its end"));
    }
    dumps.add_launch(name, &finished.dumps)
}
