//! Damage is refused or left out whole, and what a development build does is no damage.

use crate::archives::{gzip, tar};
use crate::support::*;

fn damaged_run(scratch: &Scratch) -> String {
    let input = scratch.copy(&data("dumps/3.14"), "run", |_, text| text);
    scratch.write("run/nbody/hole.txt", read(data("mishaps/3.14-disk-full-hole.txt")));
    scratch.copy(&data("mishaps/3.14-disk-full"), "run/only-damage", |_, text| text);
    input
}

#[test]
fn every_command_refuses_damage_names_the_files_and_writes_nothing() {
    let scratch = Scratch::new();
    let (input, out) = (damaged_run(&scratch), scratch.path("out"));
    for arguments in [
        &[&*input, "-o", &out][..],
        &[&input, "--json-output", &out, "--quiet"],
        &[&data("dumps/3.14"), &input],
        &["merge", &input, "-o", &out],
        &["suite", &input, "--out-dir", &out],
        &["query", &input, "instructions"],
        &["changes", &input, &data("dumps/3.14")],
        &["opportunities", &input],
        &["explain", &input, "LOAD_ATTR"],
        &["series", &data("dumps/3.14"), &input],
    ] {
        refused(arguments, &["hole.txt", "cut-mid-key.txt", "empty.txt", "--skip-damaged"]);
        assert!(!std::fs::exists(&out).unwrap(), "{arguments:?}");
    }
    let error = pystats::Reader::new().read(&input).unwrap_err();
    assert_eq!(error.kind(), pystats::ErrorKind::Damaged);
    assert!(error.diagnostics().iter().any(|found| found.file().ends_with("hole.txt")));
}

#[test]
fn what_remains_without_the_damaged_dumps_is_true_and_says_so() {
    let scratch = Scratch::new();
    let (input, healthy) = (damaged_run(&scratch), json(&["merge", &data("dumps/3.14")]));
    let archive = gzip(&tar(&files(&input)));
    let piped = command(&["merge", "-", "--skip-damaged"]).write_stdin(archive.clone()).output().unwrap();
    let saved = scratch.write("saved.json", piped.stdout);
    for input in [&input, &scratch.write("run.tgz", archive), &saved] {
        let merged = json(&["merge", input, "--skip-damaged"]);
        assert_eq!((counters(&merged), &merged["_pystats"]["skipped_dumps"]), (counters(&healthy), &3.into()));
        assert_eq!(merged["_pystats_parts"][0]["greatest"], healthy["_pystats_parts"][0]["greatest"]);
        for command in
            [&[&**input][..], &["query", input, "calls"], &["opportunities", input], &["explain", input, "CALL"]]
        {
            assert_has(&warned(&[command, &["--skip-damaged", "-q"]].concat(), &[]), &["3 damaged dumps left out"]);
        }
        assert_eq!(json(&["query", input, "calls", "--skip-damaged"])[0]["skipped_dumps"], 3);
        assert_has(
            &run(&["query", input, "calls", "--skip-damaged", "--format", "csv"]).stdout,
            &["skipped_dumps", ",3\n"],
        );
        refused(&[input, "--skip-damaged", "--strict"], &["--strict"]);
    }
    warned(&["query", &saved, "calls"], &["3 damaged dumps left out"]);
}

#[test]
fn a_file_of_several_dumps_loses_only_its_damaged_ones() {
    let scratch = Scratch::new();
    for version in ["3.11", "3.12", "3.13", "3.14"] {
        let whole = dump(version);
        let (cut, holed) = (&whole[..2000], [&whole[..1000], &whole[2500..]].concat());
        let plain = [&whole, cut, &whole, &holed, &whole, cut].concat();
        let log = String::from_iter(plain.lines().map(|line| format!("2026-01-09T10:00:00.1Z {line}\n")));
        let mut expected = counters(&json(&[&scratch.write("whole.txt", whole.repeat(3))]));
        expected.retain(|(key, _)| key != "__nfiles__");
        for (text, input) in [(&plain, scratch.write("all.txt", &plain)), (&log, "-".to_owned())] {
            let output =
                command(&[&input, "--skip-damaged", "--format", "json"]).write_stdin(&**text).output().unwrap();
            let mut saved: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            saved.as_object_mut().unwrap().shift_remove("__nfiles__");
            assert_eq!((&counters(&saved), &saved["_pystats"]["skipped_dumps"]), (&expected, &3.into()), "{version}");
        }
    }
}

#[test]
fn with_nothing_left_only_the_scripts_stand_in_exits_with_0() {
    for input in [data("mishaps/3.12-disk-full"), data("mishaps/3.12-disk-full-hole.txt")] {
        refused(&[&input, "--skip-damaged"], &["all are damaged"]);
        assert_eq!(warned(&[&input, "--skip-damaged", "--allow-empty"], &["left out"]), "");
    }
}

#[test]
fn what_a_build_does_in_every_dump_is_counted_and_only_strict_refuses_it() {
    let without =
        |text: &str, part: &str| String::from_iter(text.split_inclusive('\n').filter(|line| !line.contains(part)));
    let quirks: [&dyn Fn(&str) -> String; 4] = [
        &|text| map_counts(text, |key, count| count + u64::from(key == "opcode[POP_TOP].execution_count")),
        &|text| without(text, "pair_count"),
        &|text| without(text, "watched_globals"),
        &|text| text.replace("Object frees:", "Object frees a call: 1.5\nObject frees:"),
    ];
    for (at, quirk) in quirks.iter().enumerate() {
        let scratch = Scratch::new();
        let input = scratch.copy(&data("dumps/3.14"), "run", |_, text| quirk(&text));
        let calls = warned(&["query", &input, "calls", "--format", "value"], &["development build"]);
        assert_eq!(calls.trim().parse(), Ok(value(&data("dumps/3.14"), "calls")), "{at}");
        for form in [&input, &scratch.write("run.json", run(&["merge", &input]).stdout)] {
            refused(&[form, "--strict"], &["9 dumps that may be damaged"]);
        }
        // In one dump among healthy ones, the same is damage.
        let first = &files(data("dumps/3.14"))[0].0;
        let one =
            scratch.copy(&data("dumps/3.14"), "one", |name, text| if name == first { quirk(&text) } else { text });
        refused(&[&one], &["1 damaged file"]);
    }
}

#[test]
fn a_dump_of_a_3_11_alpha_is_told_from_a_cut_one() {
    let (scratch, whole) = (Scratch::new(), dump("3.11"));
    let cut = &whole[..whole.find("Object materialize dict (str subclass)").unwrap()];
    let cut = String::from_iter(cut.split_inclusive('\n').filter(|line| !line.starts_with("opcode[1].pair_count")));
    refused(&[&scratch.write("cut.txt", &cut)], &["cut off"]);
    let alpha = String::from_iter(cut.split_inclusive('\n').filter(|line| !line.contains("freelist")));
    warned(&[&scratch.write("alpha.txt", alpha)], &["development build"]);
}

#[test]
fn an_empty_log_beside_the_dumps_is_no_damage() {
    let scratch = Scratch::new();
    scratch.write("a.txt", dump("3.14"));
    scratch.write("stderr.txt", "");
    warned(&[&scratch.path(""), "--strict"], &["note", "stderr.txt"]);
}

#[test]
fn a_run_that_an_earlier_release_summed_from_damaged_dumps_still_opens() {
    let saved = data("saved/v2-3.12-damaged.json");
    for command in [&[][..], &["merge"], &["opportunities"], &["series"]] {
        warned(&[command, &[&saved]].concat(), &["warning", "saved from 2 damaged files"]);
    }
    clean(&[&saved, &saved]);
    refused(&[&saved, "--strict"], &["refuses a run that was saved from 2 damaged files"]);
}
