//! Counts the dumps below a folder that are only compared with a model, and not scanned.
//!
//! usage: near_copies DIRECTORY

use std::error::Error;
use std::fs;
use std::path::Path;

use pystats::unstable::{Vectors, Worker};

/// In path order. Returns how many dumps there are.
fn scan(path: &Path, worker: &mut Worker) -> Result<u64, Box<dyn Error>> {
    if !path.is_dir() {
        return Ok(worker.scan([&fs::read(path)?[..]])?.is_dump.into());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().map(|path| scan(path, worker)).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args_os().nth(1).ok_or("usage: near_copies DIRECTORY")?;
    let mut worker = Worker::new(Vectors::default());
    let dumps = scan(directory.as_ref(), &mut worker)?;
    println!("Near-copies: {} of {dumps} dumps", worker.usage().near_copies);
    Ok(())
}
