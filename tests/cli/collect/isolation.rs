//! Dumps never mix with those of other benchmarks, other `collect`s or other people.

use std::fs;
use std::process::Stdio;

use super::Bench;
use crate::support::*;

/// A dump in the real folder that belongs to no `collect`. It is removed when dropped.
fn foreign_dump() -> tempfile::NamedTempFile {
    fs::create_dir_all("/tmp/py_stats").unwrap();
    let file = tempfile::Builder::new().suffix(".txt").tempfile_in("/tmp/py_stats").unwrap();
    fs::write(&file, dump("3.14")).unwrap();
    file
}

#[test]
fn other_dumps_are_neither_counted_nor_touched_even_if_they_come_during_the_run() {
    for isolation in ["auto", "shared"] {
        let bench = Bench::with_scripts(&[("waits.py", "echo > started; read -r _ < resume")]);
        assert_eq!(shell("mkfifo started resume", &bench.path("")).status, Some(0));
        let earlier = foreign_dump();
        let mut command = bench.command(&["waits.py", "--processes", "1", "--isolation", isolation, "-o", "run.json"]);
        let mut collect = command.stderr(Stdio::null()).spawn().unwrap();
        read(bench.path("started"));
        let meanwhile = foreign_dump();
        fs::write(bench.path("resume"), "\n").unwrap();
        assert!(collect.wait().unwrap().success());
        assert_eq!(bench.dumps_in("run.json"), "waits=1");
        assert_eq!((read(&earlier), read(&meanwhile)), (dump("3.14"), dump("3.14")));
    }
}

#[test]
fn collects_at_the_same_time_do_not_mix() {
    let bench = Bench::with_scripts(&[("one.py", "sleep 0.02"), ("two.py", "dump; sleep 0.02")]);
    std::thread::scope(|scope| {
        for (isolation, output) in [("shared", "a.json"), ("shared", "b.json"), ("auto", "c.json")] {
            let bench = &bench;
            scope.spawn(move || {
                bench.collect(&["one.py", "two.py", "--isolation", isolation, "-o", output]);
                assert_eq!(bench.dumps_in(output), "one=3 two=6");
            });
        }
    });
}

#[test]
fn shared_isolation_runs_benchmarks_at_the_same_time() {
    // Neither can end unless the other is running.
    let bench = Bench::with_scripts(&[("reads.py", "cat pipe"), ("writes.py", "dump; echo > pipe")]);
    assert_eq!(shell("mkfifo pipe", &bench.path("")).status, Some(0));
    bench.collect(&[
        "reads.py",
        "writes.py",
        "-j2",
        "--processes=1",
        "--timeout=60",
        "--isolation=shared",
        "-o",
        "run.json",
    ]);
    assert_eq!(bench.dumps_in("run.json"), "reads=1 writes=2");
}
