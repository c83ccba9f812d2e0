//! Nothing counts twice or goes missing.

use std::fs;

use crate::archives::{gzip, tar};
use crate::support::*;

/// A whole dump that makes `calls` calls.
pub fn calling(calls: u64) -> String {
    map_counts(&dump("3.14"), |key, count| if key == "Calls to Python functions inlined" { calls } else { count })
}

pub fn named(number: u8) -> String {
    format!("{number:040x}.txt")
}

/// Each benchmark has one dump, and a digit of its own in the total of calls.
fn run_of(scratch: &Scratch, folder: &str, benchmarks: &[&str]) -> String {
    for (at, benchmark) in (0..).zip(benchmarks) {
        scratch.write(&format!("{folder}/{benchmark}/{}", named(at)), calling(10u64.pow(at.into())));
    }
    scratch.path(folder)
}

/// Under `--strict`, and whatever notes come with it.
#[track_caller]
pub fn calls(input: &str) -> String {
    warned(&["query", input, "calls", "--by-benchmark", "--format", "csv", "--strict"], &[])
        .replace(",calls,", "=")
        .lines()
        .skip(1)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_suite_removes_its_own_earlier_files_and_no_others() {
    let scratch = Scratch::new();
    let (three, two, out) =
        (run_of(&scratch, "three", &["a", "b", "c"]), run_of(&scratch, "two", &["a", "b"]), scratch.path("out"));
    clean(&["suite", &three, "--out-dir", &out]);
    let kept = [
        scratch.write("out/pystats-notes.md", "mine"),
        scratch.write("out/.pystats-x1.tmp", read(scratch.path("out/pystats-c.json"))),
    ];
    clean(&["suite", &two, "--out-dir", &out]);
    assert_eq!(calls(&out), "a=1 b=10");
    assert!(
        kept.iter().all(|path| fs::exists(path).unwrap()) && !fs::exists(scratch.path("out/pystats-c.md")).unwrap()
    );

    let mine = scratch.write("out/pystats-mine.json", clean(&[&format!("{three}/c"), "--format", "json"]));
    warned(&["suite", &two, "--out-dir", &out], &["pystats-mine.json", "move it away"]);
    assert!(fs::exists(mine).unwrap());
    refused(&[&out, "--strict"], &["not the sum"]);
}

#[test]
fn a_suite_overwrites_no_file_that_is_not_a_result() {
    let scratch = Scratch::new();
    let input = run_of(&scratch, "run", &["a"]);
    for name in ["index.md", "pystats.md", "pystats.html", "pystats.json", "pystats-a.md"] {
        let mine = scratch.write(&format!("{name}.d/{name}"), "# Mine\n");
        refused(&["suite", &input, "--out-dir", &scratch.path(&format!("{name}.d"))], &[&mine, "will not overwrite"]);
        assert_eq!(files(scratch.path(&format!("{name}.d"))), [(name.to_owned(), "# Mine\n".to_owned())]);
    }
}

#[cfg(unix)]
#[test]
fn a_stopped_suite_leaves_no_unfinished_files_for_good() {
    use rustix::process::{Pid, Signal, kill_process};
    let scratch = Scratch::new();
    for at in 0..200 {
        scratch.write(&format!("run/b{at}/{}", named(at)), calling(1));
    }
    let arguments = ["suite", &scratch.path("run"), "--out-dir", &scratch.path("out"), "-j1", "-q"];
    let unfinished = || {
        let entries = fs::read_dir(scratch.path("out")).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(".tmp")).count()
    };
    for signal in [Signal::TERM, Signal::KILL] {
        let mut suite = std::process::Command::new(BINARY).args(arguments).spawn().unwrap();
        while unfinished() == 0 && suite.try_wait().unwrap().is_none() {}
        let _ = kill_process(Pid::from_child(&suite), signal);
        suite.wait().unwrap();
        assert!(signal == Signal::KILL || unfinished() == 0);
    }
    clean(&arguments);
    assert_eq!(unfinished(), 0);
}

#[test]
fn an_interrupted_suite_is_whole_or_refused() {
    let scratch = Scratch::new();
    for (input, out) in [(run_of(&scratch, "1", &["a", "b"]), "old"), (run_of(&scratch, "2", &["b", "a"]), "new")] {
        clean(&["suite", &input, "--out-dir", &scratch.path(out)]);
    }
    let copy =
        |name: &str, to: &str| scratch.write(&format!("{to}/{name}"), read(scratch.path(&format!("new/{name}"))));
    copy("pystats.json", "first");
    assert_eq!(calls(&scratch.path("first")), "a=10 b=1");
    // The old benchmarks happen to have the new total.
    for name in ["pystats.json", "pystats-a.json"] {
        copy(name, "old");
        refused(
            &["query", &scratch.path("old"), "calls", "--by-benchmark", "--strict"],
            &["pystats.json", "not the sum"],
        );
    }
}

#[test]
fn a_suite_reads_back_whatever_its_benchmarks_are_named() {
    let scratch = Scratch::new();
    let long = ["x", "y"].map(|end| "é".repeat(124) + "n" + end);
    for names in
        [&["2024-01-01-nbody", "pystats", "pystats-a", "test_pystats", &long[0], &long[1]][..], &["test_pystats"]]
    {
        let (input, out) = (run_of(&scratch, &names.len().to_string(), names), scratch.path("out"));
        clean(&["suite", &input, "--out-dir", &out]);
        assert_eq!(calls(&out), calls(&input));
        fs::remove_file(scratch.path("out/pystats.json")).unwrap();
        assert_eq!(calls(&out), calls(&input));
        fs::remove_dir_all(out).unwrap();
    }
}

#[test]
fn merge_gives_the_right_total_or_names_the_overlap() {
    let scratch = Scratch::new();
    let two = run_of(&scratch, "two", &["a", "b"]);
    clean(&["suite", &two, "--out-dir", &scratch.path("out")]);
    let [total, a, b] = ["", "-a", "-b"].map(|name| scratch.path(&format!("out/pystats{name}.json")));
    for inputs in [&[&*a, &b, &total][..], &[&b, &a], &[&total]] {
        assert_eq!(calls(&scratch.write("run.json", clean(&[&["merge"], inputs].concat()))), "a=1 b=10");
    }
    refused(&["merge", &total, &a], &["pystats.json", "its own benchmarks"]);
    refused(&["merge", &two, &format!("{two}/a")], &["two/a", "lies inside", "counted twice"]);
    refused(&["merge", &two, &format!("{two}/a/..")], &["same input"]);
    for again in [&two, &a, &format!("{two}/b")] {
        refused(&["merge", &scratch.path("run.json"), again], &["run.json", "overlap", ".txt"]);
    }
}

#[test]
fn a_flat_shard_beside_benchmarks_is_ungrouped() {
    let scratch = Scratch::new();
    let flat = [7, 8].map(|number| scratch.write(&named(number), calling(100)));
    assert_eq!(calls(&scratch.write("flat.json", clean(&["merge", &flat[0], &flat[1]]))), "total=200");
    let mixed = warned(
        &["merge", &run_of(&scratch, "two", &["a", "b"]), &scratch.path("flat.json")],
        &["flat.json", "(ungrouped)"],
    );
    assert_eq!(calls(&scratch.write("mixed.json", mixed)), "(ungrouped)=200 a=1 b=10");
}

#[test]
fn a_copy_of_a_dump_counts_once_and_a_dump_with_equal_counts_twice() {
    let scratch = Scratch::new();
    let stem = named(1).replace(".txt", "");
    for name in [named(1), named(2), format!("{stem} (1).txt"), format!("Copy of {stem}.txt")] {
        scratch.write(&format!("run/a/{name}"), calling(1));
    }
    scratch.write(&format!("run/a/{stem}.txt.gz"), gzip(calling(1).as_bytes()));
    scratch.write(&format!("run/b/{}", named(1)), calling(10));
    scratch.write(
        "run/backup.tar",
        tar(&files(scratch.path("run/b"))
            .into_iter()
            .map(|(name, text)| (format!("b/{name}"), text))
            .collect::<Vec<_>>()),
    );
    assert_eq!(calls(&scratch.path("run")), "a=2 b=10");
    warned(&[&scratch.path("run")], &["skipped 4 files (a second copy", " (1).txt"]);

    // The whole copy stands in for a cut one.
    scratch.write(&format!("run/a/{}", named(1)), &calling(1)[..1000]);
    assert_eq!(calls(&scratch.path("run")), "a=2 b=10");

    for shard in ["shard-1", "shard-2"] {
        run_of(&scratch, &format!("shards/{shard}"), &["a"]);
    }
    assert_eq!(calls(&scratch.path("shards")), "a=1");
}

#[test]
fn a_tar_holds_what_unpacking_would_leave() {
    let scratch = Scratch::new();
    let mut builder = tar::Builder::new(Vec::new());
    let entries = [
        ("r/a/1.txt", Ok(1)),
        ("r/b/1.txt", Err("r/a/1.txt")),
        ("r/b/2.txt", Err("./r/b/1.txt")),
        ("r/b/2.txt", Err("r/b/2.txt")),
        ("./r/a/1.txt", Ok(10)),
        ("r/a/2.txt", Ok(100)),
        ("r/a/3.txt", Err("r/a/2.txt")),
    ];
    for (path, contents) in entries {
        let mut header = tar::Header::new_gnu();
        let text = contents.map(calling).unwrap_or_default();
        header.set_size(text.len() as u64);
        if let Err(target) = contents {
            header.set_entry_type(tar::EntryType::Link);
            header.set_link_name(target).unwrap();
        }
        builder.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    let plain = builder.into_inner().unwrap();
    for archive in [gzip(&plain), plain] {
        assert_eq!(calls(&scratch.write("run.tar", &archive)), "a=210 b=2");
        let piped = command(&["query", "-", "calls", "--format", "value", "--strict"]).write_stdin(archive).output();
        assert_eq!(Outcome::from(piped.unwrap()).stdout, "212\n");
    }
    let twice = tar(&[("a.txt".to_owned(), calling(1)), ("a.txt".to_owned(), calling(10))]);
    assert_eq!(
        warned(&["query", &scratch.write("twice.tar", twice), "calls", "--format", "value"], &["replaced later"]),
        "10\n"
    );
}

#[cfg(unix)]
#[test]
fn a_linked_benchmark_stays_whatever_other_links_lead_into_it() {
    let scratch = Scratch::new();
    let elsewhere = run_of(&scratch, "elsewhere", &["a", "b"]);
    scratch.write(&format!("elsewhere/b/deep/{}", named(9)), calling(100));
    fs::create_dir(scratch.path("run")).unwrap();
    for (link, target) in
        [("0.txt", format!("a/{}", named(0))), ("1", "b/deep".to_owned()), ("a", "a".to_owned()), ("b", "b".to_owned())]
    {
        std::os::unix::fs::symlink(format!("{elsewhere}/{target}"), scratch.path(&format!("run/{link}"))).unwrap();
    }
    assert_eq!(calls(&scratch.path("run")), "1=100 a=1 b=10");
}

#[test]
fn a_large_file_must_be_a_dump_too() {
    let scratch = Scratch::new();
    let input = run_of(&scratch, "run", &["a"]);
    let prose =
        "Only prose, which quotes a counter now and then.\n".repeat(45_000) + "opcode[NOP].execution_count : 5\n";
    for notes in [prose.repeat(3).into_bytes(), gzip(prose.repeat(3).as_bytes())] {
        scratch.write("run/a/notes", notes);
        assert_eq!(
            warned(&["query", &input, "opcode[NOP].execution_count", "--format", "value"], &["a/notes"]),
            clean(&["query", &data("mishaps/3.14-plain.txt"), "opcode[NOP].execution_count", "--format", "value"])
        );
    }
}

#[test]
fn two_names_for_one_output_are_refused() {
    let scratch = Scratch::new();
    scratch.write("sub/keep", "");
    refused(
        &[&data("dumps/3.12"), "-o", &scratch.path("a"), "--json-output", &scratch.path("./sub/../a")],
        &["two different outputs"],
    );
}
