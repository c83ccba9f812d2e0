//! Input as build servers leave it.

use std::time::{Duration, SystemTime};

use crate::support::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn sums(input: &str) -> Vec<(String, u64)> {
    counters(&json(&[input]))
}

#[test]
fn harmless_respellings_give_the_same_result() {
    let scratch = Scratch::new();
    for version in ["3.11", "3.12", "3.13", "3.14"] {
        let (text, expected) = (dump(version), clean(&[&data(&format!("mishaps/{version}-plain.txt"))]));
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let respellings = [
            windows.as_bytes().to_vec(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            text.trim_end().into(),
            format!("\n\n{}", text.replace('\n', "\n \n")).into(),
            text.replace(": ", "\t:\t  ").replace('\n', "  \n").into(),
            format!("Specialization stats:\n{text}").into(),
            format!("Progress: 50%...{text}").into(),
        ];
        for (at, bytes) in respellings.iter().enumerate() {
            assert!(clean(&[&scratch.write("run/a.txt", bytes), "--strict"]) == expected, "{version} respelling {at}");
            assert!(clean(&[&scratch.path("run"), "--io", "mmap"]) == expected, "{version} respelling {at}");
        }
    }
}

#[test]
fn files_that_are_not_dumps_are_skipped_with_one_note() {
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.14"), "run", |_, text| text);
    let expected = clean(&[&input, "--json-output", &scratch.path("run/nbody/pystats.json")]);
    scratch.write("run/report.md", &expected);
    scratch.write("run/.DS_Store", b"\0\0\0\x01Bud1\xff\n\x80: 1\n");
    scratch.write("run/DONE", "");
    scratch.write(
        "run/README",
        "Dumps of a test run.\nRuns: 3\nA line looks like\n\n    Frames pushed: 5\n\nand so on.\n",
    );
    let outcome = run(&[&input, "--strict"]);
    assert!(outcome.stdout == expected);
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert_has(&outcome.stderr, &["note", "skipped 5 files", ".DS_Store", "nbody/pystats.json"]);
}

#[test]
fn every_real_mishap_is_summed_exactly_or_refused() {
    for (name, text) in files(data("mishaps")).into_iter().filter(|(_, text)| !text.is_empty()) {
        let path = data(&format!("mishaps/{name}"));
        if name.contains("disk-full") {
            refused(&[&path], &[&name, if name.contains("hole") { "hole" } else { "cut off" }]);
            continue;
        }
        let mut expected = indexmap::IndexMap::<String, u64>::new();
        let from_first_key = &text[text.find("opcode[").unwrap()..];
        for line in from_first_key.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            let (key, count) = line.split_once(':').unwrap();
            *expected.entry(key.trim().to_owned()).or_default() += count.trim().parse::<u64>().unwrap();
        }
        expected.insert("__nfiles__".to_owned(), 1);
        assert_eq!(sums(&path), Vec::from_iter(expected), "{name}");
        assert_eq!(json(&[&path])["_pystats"]["python"], name[..4], "{name}");
        assert!(!warned(&[&path, "--strict"], &[]).is_empty() && !run(&[&path]).stderr.contains("warning"), "{name}");
    }
}

#[test]
fn program_output_around_dumps_is_not_counted() {
    let scratch = Scratch::new();
    let text = dump("3.12");
    let noisy = format!(
        "{{\"level\": 1}}\n{{\"level\": 2}}\nFrames drawn: 60\n{text}retries: 3\nok\n{}{text}{}\nbye",
        text.trim_end(),
        "x".repeat(1 << 20)
    );
    let noisy = scratch.write("noisy.txt", noisy);
    assert_eq!(sums(&noisy), sums(&scratch.write("clean.txt", text.repeat(3))));
    warned(&[&noisy, "--strict"], &["noisy.txt:3: skipped a non-counter line: 'Frames drawn: 60'"]);
}

#[test]
fn each_kind_of_damage_is_named_and_refused_or_left_out() {
    let text = dump("3.14");
    let without = |start: &str| {
        text.lines().filter(|line| !line.starts_with(start)).map(|line| format!("{line}\n")).collect::<String>()
    };
    let cases = [
        (String::new(), "empty"),
        ("opcode[BINARY_S".to_owned(), "cut off"),
        (text[..4096].to_owned(), "cut off"),
        (text.replace('\n', "\r"), "carriage return"),
        (text[..text.find("Rare event").unwrap()].to_owned(), "cut off"),
        (format!("{text}opcode[BINARY_SLICE].spec"), "cut off"),
        (without("opcode[POP_TOP]"), "hole"),
        (without("Trace run length"), "hole"),
        (without("Frames pushed"), "'Frames pushed'"),
        (text.replace("Object frees:", "Object frees: many\nObject frees:"), "bad line"),
        (text.replace("Object frees:", "Object frees: 18446744073709551616\nObject frees:"), "bad line"),
        (text.replace("Object frees:", "__nfiles__: 5\nObject frees:"), "bad line"),
    ];
    for (damaged, cause) in cases {
        let scratch = Scratch::new();
        scratch.write("good.txt", &text);
        scratch.write("bad.txt", damaged);
        let input = scratch.path("");
        refused(&[&input], &["bad.txt", cause]);
        assert!(!run(&[&input]).stderr.contains("good.txt"));
        let rest = warned(&[&input, "--skip-damaged", "--format", "json"], &["warning", "bad.txt", cause]);
        assert_eq!(counters(&serde_json::from_str(&rest).unwrap()), sums(&scratch.path("good.txt")));
        assert_eq!(run(&[&input, "--skip-damaged", "--quiet"]).stderr, "");
    }
}

#[test]
fn a_key_that_a_development_build_never_writes_is_no_hole() {
    let scratch = Scratch::new();
    let input =
        scratch.copy(&data("dumps/3.14/nbody"), "run", |_, text| text.replace("Frames pushed", "Frames entered"));
    assert_has(&clean(&[&input, "--strict"]), &["Frames entered"]);
}

fn without_lines(text: &str, part: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.contains(part)).collect()
}

#[test]
fn the_main_branch_may_drop_lines_but_its_holes_still_show() {
    let text = files(data("dumps/3.15-hook/raytrace")).remove(0).1;
    for dropped in ["Object inline values", "reachable from roots", "opcode[STORE_SLICE].specializable"] {
        let (scratch, text) = (Scratch::new(), without_lines(&text, dropped));
        let one = scratch.write("run/one.txt", &text);
        clean(&[&one, "--strict"]);
        for start in (0..text.len() - 4096).step_by(4096) {
            let holed = scratch.write("run/holed.txt", [&text[..start], &text[start + 4096..]].concat());
            refused(&[&holed], &["holed.txt"]);
            refused(&[&scratch.path("run")], &["1 damaged file", "holed.txt"]);
        }
    }
}

#[test]
fn it_takes_several_dumps_to_show_that_the_closing_line_was_dropped() {
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.15-hook"), "run", |_, text| without_lines(&text, "watched_globals"));
    clean(&[&input, "--strict"]);
    refused(&[&scratch.path("run/nbody"), "--strict"], &["cut off"]);
}

#[test]
fn counters_that_raced_get_a_note_and_a_hole_among_them_is_refused() {
    let (scratch, input) = (Scratch::new(), data("mishaps/3.13-subinterpreters.txt"));
    warned(&[&input, "--strict"], &["note", "subinterpreters"]);
    let text = read(&input);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    // Whole lines, so that no garbled one gives the hole away.
    for start in (0..lines.len() - 100).step_by(100) {
        let holed = scratch.write("holed.txt", [&lines[..start], &lines[start + 90..]].concat().concat());
        refused(&[&holed, "--strict"], &["has a hole"]);
    }
}

#[test]
fn a_dump_that_lacks_one_pair_has_not_raced() {
    let holed = without_lines(&dump("3.13"), "opcode[STORE_FAST].pair_count[LOAD_GLOBAL]");
    refused(&[&Scratch::new().write("a.txt", holed), "--strict"], &["has a hole"]);
}

#[test]
fn specializable_lines_alone_are_no_run() {
    let markers: String = dump("3.14").split_inclusive('\n').take(2).collect();
    refused(&[&Scratch::new().write("a.txt", markers)], &["a.txt", "cut off"]);
}

#[test]
fn many_damaged_files_come_in_path_order_and_are_summed_up() {
    let scratch = Scratch::new();
    for n in 0..200 {
        scratch.write(&format!("{n:03}.txt"), &dump("3.12")[..1000 + n]);
    }
    let stderr = run(&[&scratch.path(""), "-j1"]).stderr;
    assert_eq!(run(&[&scratch.path(""), "-j7"]).stderr, stderr);
    assert_eq!(stderr.lines().count(), 12);
    assert_has(stderr.lines().nth(9).unwrap(), &["009.txt"]);
    assert_has(&stderr, &["190 more errors not shown; 200 files in all"]);
}

#[test]
fn dumps_written_days_apart_get_a_note() {
    let scratch = Scratch::new();
    scratch.write("new.txt", dump("3.12"));
    let old = std::fs::File::options().write(true).open(scratch.write("old.txt", dump("3.12"))).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(6 * 3600)).unwrap();
    clean(&[&scratch.path("")]);
    old.set_modified(SystemTime::now() - Duration::from_secs(9 * 24 * 3600)).unwrap();
    warned(&[&scratch.path(""), "--strict"], &["note", "9.0 days apart", "old.txt"]);
}

#[test]
fn mixed_versions_are_refused_with_a_file_of_each() {
    let dump = |version| match version {
        "3.15" => files(data("dumps/3.15-hook/nbody")).remove(0).1,
        "3.16" => read(data("cases/removed-key/dump.txt")),
        _ => dump(version),
    };
    for (one, other) in [("3.11", "3.12"), ("3.12", "3.13"), ("3.13", "3.14"), ("3.14", "3.15"), ("3.15", "3.16")] {
        let scratch = Scratch::new();
        scratch.write("run/one.txt", dump(one));
        scratch.write("run/sub/other.txt", dump(other));
        refused(&[&scratch.path("run")], &["one.txt", "other.txt", one, other]);
        refused(&[&scratch.write("both.txt", dump(one) + &dump(other))], &["both.txt", "different CPython versions"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn links_odd_names_and_special_files_change_nothing() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.12/nbody"), "run/nbody", |_, text| text);
    scratch.write("beside.txt", dump("3.13"));
    let first = format!("{input}/{}", files(&input)[0].0);
    std::fs::rename(first, std::path::Path::new(&input).join(std::ffi::OsStr::from_bytes(b"0\xff.txt"))).unwrap();
    let links = [
        ("nbody", "run/again"),
        ("..", "run/up"),
        ("..", "run/nbody/loop"),
        ("self", "run/self"),
        (&data("dumps/3.12/pyflate"), "run/pyflate"),
        (&data("dumps/3.12/richards"), "run/richards"),
    ];
    links.iter().for_each(|(target, link)| symlink(target, scratch.path(link)).unwrap());
    assert_eq!(shell("mkfifo run/pipe", &scratch.path("")).status, Some(0));
    assert!(warned(&[&scratch.path("run"), "--strict"], &["skipped 5 files"]) == clean(&[&data("dumps/3.12")]));

    symlink("nowhere", scratch.path("run/gone.txt")).unwrap();
    // Opens, even for root, but cannot be read.
    symlink("/proc/self/mem", scratch.path("run/broken.txt")).unwrap();
    refused(&[&scratch.path("run")], &["gone.txt: gone", "broken.txt: unreadable", "2 damaged files"]);
    warned(&[&scratch.path("run"), "--skip-damaged"], &["2 damaged dumps left out"]);
}

#[cfg(unix)]
#[test]
fn it_runs_with_few_file_descriptors() {
    let scratch = Scratch::new();
    for n in 0..300 {
        scratch.write(&format!("run/{n}/a.txt"), dump("3.12"));
    }
    let outcome = shell(
        "ulimit -n 64; pystats suite run --out-dir out -j 100 && pystats query out calls --format value",
        &scratch.path(""),
    );
    assert_eq!(outcome.stdout, "300\n");
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
}
