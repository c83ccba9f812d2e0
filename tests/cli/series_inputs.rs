//! `series` reads its steps as every other command reads an input.

use serde_json::Value;

use crate::archives::{gzip, tar};
use crate::support::*;

fn perf(event: &str, count: u64) -> String {
    format!("{count},,{event},9,100.00,,\n")
}

/// `metric/variant=means` for each line.
fn lines(args: &[&str]) -> Vec<String> {
    let line = |line: &Value| {
        let means: Vec<String> = each(&line["points"], "mean").iter().map(|mean| mean.replace(".0", "")).collect();
        format!("{}/{}={}", line["metric"].as_str().unwrap(), line["variant"].as_str().unwrap(), means.join(" "))
    };
    json(&[&["series"], args].concat())["series"].as_array().unwrap().iter().map(line).collect()
}

pub fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

fn steps(args: &[&str], field: &str) -> Vec<String> {
    each(&json(&[&["series"], args].concat())["steps"], field)
}

fn instructions() -> f64 {
    value(&data("mishaps/3.14-plain.txt"), "instructions")
}

#[test]
fn a_benchmark_with_a_number_in_its_name_is_no_step() {
    let scratch = Scratch::new();
    for benchmark in ["run/3-body", "run/nbody", "unclear/2-body", "unclear/3-body"] {
        scratch.write(&format!("{benchmark}/a.txt"), dump("3.14"));
    }
    let run = scratch.path("run");
    assert_eq!(lines(&[&run, "--metric", "instructions"]), [format!("instructions/={}", value(&run, "instructions"))]);
    assert_eq!(steps(&[&scratch.path("run/3-body"), &scratch.path("unclear/3-body")], "commit"), ["null", "null"]);
    let table = warned(&["series", &scratch.path("run/3-body"), &scratch.path("unclear/3-body")], &[]);
    assert_has(&table, &["0  run/3-body\n1  unclear/3-body\n"]);
    refused(
        &["series", &scratch.path("unclear")],
        &["2-body, 3-body may be benchmarks", "one by one", "pystats merge"],
    );
}

#[test]
fn one_numbered_file_does_not_hide_the_dated_ones() {
    let scratch = Scratch::new();
    let saved = clean(&["merge", &data("mishaps/3.14-plain.txt")]);
    let names = ["1-old.json", "2026-01-01.json", "2026-01-02.json", "2026-01-03.json", "2026-01-04.json"];
    let paths = names.map(|name| scratch.write(name, &saved));
    assert_eq!(steps(&[&scratch.path("")], "input"), paths);
    scratch.write("2-older.json", &saved);
    refused(&["series", &scratch.path("")], &["1-old.json, 2-older.json go by number"]);
}

#[test]
fn the_files_of_a_suite_are_one_step_whatever_its_benchmarks_are_called() {
    let scratch = Scratch::new();
    for benchmark in ["nbody", "test_pystats", "41"] {
        scratch.write(&format!("run/{benchmark}/a.txt"), dump("3.14"));
    }
    for prefixes in [["2026-01-01", "2026-01-02"], ["1-abcdef1", "2-abcdef2"]] {
        let nights = scratch.path(prefixes[0]);
        for prefix in prefixes {
            clean(&["suite", &scratch.path("run"), "--out-dir", &nights, "--prefix", prefix]);
        }
        let total = 3.0 * instructions();
        assert_eq!(lines(&[&nights, "--metric", "instructions"]), [format!("instructions/={total} {total}")]);
    }
}

#[test]
fn a_compressed_file_counts_like_any_other() {
    let scratch = Scratch::new();
    for night in 0..5 {
        scratch.write(&format!("{night}-abcdef{night}/other.csv"), perf("branches", 7));
        scratch.write(&format!("{night}-abcdef{night}/a.txt.gz"), gzip(dump("3.14").as_bytes()));
        match night {
            4 => scratch.write("4-abcdef4/perf.csv.gz", gzip(perf("cycles", 200).as_bytes())),
            _ => scratch.write(&format!("{night}-abcdef{night}/perf.csv"), perf("cycles", 100)),
        };
    }
    let found = lines(&[&scratch.path(""), "--metric", "cycles", "--metric", "instructions"]);
    assert_eq!(
        found,
        [
            "cycles/=100 100 100 100 200".to_owned(),
            format!("instructions/={}", [instructions(); 5].map(|count| count.to_string()).join(" "))
        ]
    );
    assert_eq!(run(&["series", &scratch.path(""), "--check"]).status, Some(1));
}

#[test]
fn a_step_is_the_same_in_an_archive_or_a_pipe() {
    let scratch = Scratch::new();
    let files =
        [("o1/perf.csv", perf("cycles", 1)), ("o2/perf.csv", perf("cycles", 2)), ("config.json", "{\"a\": 1}".into())];
    for (name, text) in &files {
        scratch.write(&format!("step/{name}"), text);
    }
    let archive = gzip(&tar(&files.map(|(name, text)| (format!("step/{name}"), text))));
    for input in [scratch.path("step"), scratch.write("step.tgz", &archive)] {
        assert_eq!(lines(&[&input, &input]), ["cycles/o1=1 1", "cycles/o2=2 2"]);
    }
    for (args, rows) in [(&["-"][..], 3), (&[&scratch.path("step"), "-"], 5)] {
        let mut piped = command(&[&["series", "--format", "csv"], args].concat());
        let outcome = Outcome::from(piped.write_stdin(&*archive).output().unwrap());
        assert_has(&outcome.stdout, &["\ncycles,o1,0,", "\ncycles,o2,0,"]);
        assert_eq!(outcome.stdout.lines().count(), rows);
    }
}

#[test]
fn perfs_instructions_and_ours_have_different_names() {
    let scratch = Scratch::new();
    let alone = scratch.write("perf.csv", perf("instructions", 600) + &perf("cycles", 200));
    scratch.write("a.txt", dump("3.14"));
    let (both, ours) = (scratch.path(""), format!("instructions/={}", instructions()));
    assert_eq!(lines(&[&both, "--metric", "instructions"]), ["perf:instructions/=600", &ours]);
    assert_eq!(lines(&[&both, "--metric", "perf:instructions"]), ["perf:instructions/=600"]);
    assert_eq!(lines(&[&both, "--metric", "perf:instructions / cycles"]), ["perf:instructions / cycles/=3"]);
    assert_eq!(lines(&[&alone]), ["instructions/=600", "cycles/=200"]);
}

#[test]
fn cgroups_are_variants_and_no_repeats() {
    assert_eq!(lines(&[&data("series/cases/perf-cgroups")]), ["cycles/a=1000 1000", "cycles/b=3000 3000"]);
    let scratch = Scratch::new();
    let rows = "1,,cycles,a,9,100.00,,\n3,,cycles,user.slice/b,9,100.00,,\n5,,cpu/event=1,umask=2/,a,9,100.00,,\n";
    let found = lines(&[&scratch.write("perf.csv", rows.repeat(2))]);
    assert_eq!(found, ["cycles/a=1", "cycles/user.slice/b=3", "cpu/event=1,umask=2//a=5"]);
}

#[test]
fn a_list_of_commits_may_have_their_subjects() {
    let scratch = Scratch::new();
    for (n, commit) in ["aaaaaaa", "bbbbbbb", "ccccccc"].iter().enumerate() {
        scratch.write(&format!("out/{n}-{commit}/perf.csv"), perf("cycles", 1));
    }
    let out = scratch.path("out");
    for list in ["ccccccc Revert bbbbbbb\naaaaaaa (HEAD -> main) Add a face\n* bbbbbbb\n", "ccccccc aaaaaaa bbbbbbb"] {
        let args = [&out, "--commits", &scratch.write("list", list)];
        assert_eq!(steps(&args, "commit"), ["ccccccc", "aaaaaaa", "bbbbbbb"]);
        assert_eq!(steps(&args, "n"), ["0", "1", "2"]);
    }
    let log = scratch.write("log", "commit ccccccc\nAuthor: A\n");
    refused(&["series", &out, "--commits", &log], &["log:1: ", "--oneline"]);
}

#[test]
fn a_measurement_file_that_lost_its_contents_is_damage() {
    let scratch = Scratch::new();
    scratch.write("0-aaaaaaa/perf.csv", perf("cycles", 1));
    scratch.write("0-aaaaaaa/stdout.txt", "");
    clean(&["series", &scratch.path(""), "--quiet"]);
    scratch.write("1-bbbbbbb/perf.csv", "");
    refused(&["series", &scratch.path("")], &["1-bbbbbbb/perf.csv", "empty"]);
    assert_eq!(steps(&[&scratch.path(""), "--skip-damaged"], "left_out"), ["null", "1"]);

    let intervals = "1.000000000,5,,cycles,9,100.00,,\n2.000000000,5,,cyc";
    let file = scratch.write("1-bbbbbbb/perf.csv", intervals);
    assert_eq!(lines(&[&scratch.path(""), "--skip-damaged"]), ["cycles/=1 null"]);
    scratch.write("1-bbbbbbb/perf.csv", perf("cycles", 1).repeat(2).replace('\n', "\r"));
    refused(&["series", &file], &["carriage return"]);
}
