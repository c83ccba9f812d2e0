//! Each stage from bytes to report. Compare figures within one run only.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use pystats::unstable::{Vectors, Worker, reduce, series};
use pystats::{Io, Reader};

const DUMPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/dumps/3.14-jit");

fn dumps() -> Vec<Vec<u8>> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries(DUMPS.as_ref()).flat_map(|benchmark| entries(&benchmark)).map(|path| fs::read(path).unwrap()).collect()
}

/// Reported as bytes/s and, as elements, lines/s.
fn throughput<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Throughput {
    let sizes = texts.map(|text| (text.len() as u64, memchr::memchr_iter(b'\n', text).count() as u64));
    let (bytes, elements) = sizes.fold((0, 0), |total, size| (total.0 + size.0, total.1 + size.1));
    Throughput::ElementsAndBytes { elements, bytes }
}

fn scan_all(worker: &mut Worker, dumps: &[Vec<u8>]) {
    dumps.iter().for_each(|dump| _ = black_box(worker.scan([&dump[..]]).unwrap()));
}

/// Each instruction set that the processor has, on the same dumps: scanning them, and comparing them with models.
fn scan(criterion: &mut Criterion) {
    let near_copies = dumps();
    // A text with a blank line becomes no model.
    let unlike: Vec<Vec<u8>> = near_copies.iter().map(|dump| [b"\n", &dump[..]].concat()).collect();
    for (name, dumps) in [("scan", unlike), ("compare", near_copies)] {
        let mut group = criterion.benchmark_group(name);
        group.throughput(throughput(dumps.iter().map(Vec::as_slice)));
        for vectors in Vectors::ALL.into_iter().filter(|vectors| vectors.is_available()) {
            let mut worker = Worker::new(vectors);
            group.bench_function(format!("{vectors:?}"), |bencher| bencher.iter(|| scan_all(&mut worker, &dumps)));
        }
    }
}

/// The same bytes in files of several sizes, which shows where mapping starts to pay.
fn aggregate(criterion: &mut Criterion) {
    const TOTAL_BYTES: usize = 128 << 20;
    let (dumps, mut group) = (dumps(), criterion.benchmark_group("aggregate"));
    group.sample_size(20);
    for dumps_per_file in [1, 8, 32, 96, 1024] {
        let text = dumps.iter().cycle().take(dumps_per_file).flatten().copied().collect::<Vec<u8>>();
        let (folder, files) = (tempfile::tempdir().unwrap(), TOTAL_BYTES / text.len());
        (0..files).for_each(|file| fs::write(folder.path().join(format!("{file}.txt")), &text).unwrap());
        group.throughput(throughput(std::iter::repeat_n(&text[..], files)));
        for io in [Io::Read, Io::Mmap] {
            let id = BenchmarkId::new(format!("{io:?}"), format!("{} KiB", text.len() >> 10));
            group.bench_function(id, |bencher| bencher.iter(|| Reader::new().io(io).read(folder.path()).unwrap()));
        }
    }
}

fn reduce_workers(criterion: &mut Criterion) {
    let (dumps, mut group) = (dumps(), criterion.benchmark_group("reduce"));
    for count in [2, 16] {
        let first = Worker::new(Vectors::default());
        let workers = (0..count).map(|_| {
            let mut worker = first.fork();
            scan_all(&mut worker, &dumps);
            worker.finish()
        });
        let workers: Vec<Worker> = workers.collect();
        // Each worker brings what would be one line for each key.
        let lines: String =
            reduce(&workers).unwrap().iter().map(|one| format!("{} : {}\n", one.key, one.sum)).collect();
        group.throughput(throughput(std::iter::repeat_n(lines.as_bytes(), count)));
        group.bench_function(BenchmarkId::new("workers", count), |bencher| bencher.iter(|| reduce(&workers).unwrap()));
    }
}

fn render(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("render");
    for set in ["3.12", "3.14-jit"] {
        let stats = Reader::new().read(Path::new(DUMPS).with_file_name(set)).unwrap();
        group.throughput(throughput([stats.report().as_bytes()].into_iter()));
        group.bench_function(set, |bencher| bencher.iter(|| stats.report()));
    }
}

/// Steps a second should be the same for both lengths.
fn series_of_saved_runs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("series");
    group.sample_size(10);
    let (folder, json) = (tempfile::tempdir().unwrap(), Reader::new().read(DUMPS).unwrap().to_json());
    let steps: Vec<PathBuf> = (0..1000).map(|step| folder.path().join(format!("{step}.json"))).collect();
    steps.iter().for_each(|step| fs::write(step, &json).unwrap());
    for count in [100, 1000] {
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("steps", count), |bencher| {
            bencher.iter(|| series(&steps[..count]).unwrap())
        });
    }
}

criterion_group!(benches, scan, aggregate, reduce_workers, render, series_of_saved_runs);
criterion_main!(benches);
