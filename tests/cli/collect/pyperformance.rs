//! Choosing from pyperformance, installing it, and pinning loops.

use std::io::Write;

use super::Bench;
use crate::support::*;

/// The `--loops` of each counting worker so far, in the order of scripts and tasks, without repeats.
fn loops_run(bench: &Bench) -> Vec<u64> {
    let mut calls = bench.calls("--hook=pystats");
    calls.sort();
    calls.dedup();
    let loops = |call: &String| call.split_once("--loops=").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    calls.iter().map(loops).collect()
}

#[test]
fn each_task_is_a_benchmark_and_neither_set_up_nor_calibration_counts() {
    for isolation in ["auto", "shared"] {
        let bench = Bench::new();
        bench.collect(&["--pyperformance", "all", "--isolation", isolation, "-o", "run.json"]);
        assert_eq!(
            bench.dumps_in("run.json"),
            "gc_collect=3 genshi=3 mako=3 nbody=3 novel=3 scimark_fft=3 scimark_lu=3"
        );
        assert_eq!(
            bench.calls("bm_scimark/run.py --worker --worker-task=1 --warmups=0 --values=3 --loops=1 --hook").len(),
            3
        );
    }
}

#[test]
fn names_groups_and_exclusions_select() {
    let bench = Bench::new();
    for (selection, expected) in [
        ("math", "nbody=1 scimark_fft=1 scimark_lu=1"),
        ("NBody, nbody,", "nbody=1"),
        ("scimark_lu,template", "mako=1 scimark_lu=1"),
        ("math,-scimark_fft,-nbody", "scimark_lu=1"),
        ("-math,-new", "gc_collect=1 mako=1"),
        ("create_gc_cycles", "gc_collect=1"),
    ] {
        bench.collect(&[&format!("--pyperformance={selection}"), "--processes", "1", "-o", "run.json"]);
        assert_eq!(bench.dumps_in("run.json"), expected, "{selection}");
    }
    bench.fails(&["--pyperformance", "nbdy"], &["named nbdy; did you mean nbody?"]);
    bench.fails(&["--pyperformance", "scimark_ftt"], &["did you mean scimark_fft?"]);
    bench.fails(&["--pyperformance", "future"], &["future does not run on this Python"]);
    bench.fails(&["--pyperformance", "nbody,-math"], &["selects no benchmark"]);
    bench.fails(&["--pyperformance", "gc_collect,-create_gc_cycles"], &["selects no benchmark"]);
    // One environment, and one benchmark's requirements, served all of those.
    assert_eq!((bench.calls("-m venv").len(), bench.calls("-m pip").len()), (1, 2));
}

#[test]
fn a_failed_install_is_named_and_tried_again_next_time() {
    let bench = Bench::new();
    let args = ["--pyperformance", "mako,nbody", "-o", "run.json"];
    for (unavailable, message) in [
        ("pyperformance==", "installing pyperformance ended with"),
        ("mako.txt", "mako: installing its requirements ended with"),
    ] {
        let outcome = Outcome::from(bench.command(&args).env("FAKE_UNAVAILABLE", unavailable).output().unwrap());
        assert_eq!(outcome.status, Some(2));
        assert_has(&outcome.stderr, &[message, "No matching distribution"]);
    }
    assert_eq!(bench.dumps_in("run.json"), "nbody=3");
    bench.collect(&args);
    assert_eq!(bench.dumps_in("run.json"), "mako=3 nbody=3");
}

#[test]
fn loops_come_from_pyperf_and_are_passed_on_by_a_saved_run() {
    // Under pyperf's name, for a whole script, in the last run only, and shared at the top.
    let pyperf = r#"{"metadata": {"loops": 7}, "benchmarks": [
        {"metadata": {"name": "create_gc_cycles", "loops": 2}},
        {"metadata": {"name": "scimark", "loops": 3}},
        {"metadata": {"name": "scimark_lu"}, "runs": [{"metadata": {"loops": 1}}, {"metadata": {"loops": 4}}]},
        {"metadata": {"name": "nbody"}}]}"#;
    let bench = Bench::with_scripts(&[("pyperf.json", &format!("\u{feff}{pyperf}"))]);
    let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    compressed.write_all(pyperf.as_bytes()).unwrap();
    bench.scratch.write("pyperf.json.gz", compressed.finish().unwrap());
    for (source, output) in [("pyperf.json", "a.json"), ("pyperf.json.gz", "b.json"), ("a.json", "c.json")] {
        bench.collect(&["--pyperformance", "math,memory", "--loops-from", source, "-o", output]);
        assert_eq!((loops_run(&bench), bench.calls("--calibrate-loops").len()), (vec![2, 7, 3, 4], 0), "{source}");
    }
    let warning = bench.collect(&["--pyperformance", "mako", "--loops-from", "a.json", "-o", "d.json"]);
    assert_has(&warning, &["no loops for mako"]);
    bench.fails(&["--pyperformance", "nbody", "--loops-from", "a.json", "-o", "a.json"], &["not be overwritten"]);
    bench.scratch.write("cut.json", &pyperf[..60]);
    bench.fails(&["--pyperformance", "nbody", "--loops-from", "cut.json"], &["cut.json: not valid as pyperf's JSON"]);
    bench.fails(&["--pyperformance", "nbody", "--loops-from", "missing.json"], &["missing.json"]);
}

#[test]
fn other_loops_are_a_caveat_and_no_rule_on_a_count_is_judged() {
    let pyperf = r#"{"benchmarks": [{"metadata": {"name": "nbody", "loops": 16}}]}"#;
    let bench = Bench::with_scripts(&[("pyperf.json", pyperf)]);
    bench.collect(&["--pyperformance", "nbody", "-o", "base.json"]);
    bench.collect(&["--pyperformance", "nbody", "--loops-from", "pyperf.json", "-o", "head.json", "--keep-dumps=kept"]);
    let (base, head) = (bench.path("base.json"), bench.path("head.json"));
    assert_has(&clean(&["changes", &base, &head]), &["Loop counts differ", "`nbody` (1 to 16)"]);
    for head in ["head.json", "kept"] {
        bench.cannot_judge(&["base.json", head, "--fail-on", "instructions > +2%"], &["loops"]);
    }
}

#[test]
fn an_interpreter_that_always_counts_gets_no_hook() {
    let mut bench = Bench::new();
    bench.build = r#""can_switch_counting": false"#.to_owned();
    assert_has(&bench.collect(&["--pyperformance", "nbody", "-o", "run.json"]), &["start-up and imports are counted"]);
    assert_eq!((bench.dumps_in("run.json").as_str(), bench.calls("--hook").len()), ("nbody=3", 0));
}

#[test]
fn only_a_benchmark_that_the_table_lacks_is_calibrated_and_only_once() {
    let bench = Bench::new();
    for _ in 0..2 {
        bench.collect(&["--pyperformance", "mako,novel,gc_collect", "-o", "run.json"]);
        assert_eq!((loops_run(&bench), bench.calls("--calibrate-loops").len()), (vec![16, 8, 8], 1));
    }
}

#[test]
fn a_group_leaves_out_what_is_known_not_to_run() {
    let mut bench = Bench::new();
    bench.build = r#""version": "3.15.0a5+""#.to_owned();
    let listed = |names| bench.run(&["--list", "--pyperformance", names]);
    let group = listed("new,template");
    assert_eq!(group.stdout, "mako\nnovel\n");
    assert_has(&group.stderr, &["leaving out genshi: it does not run on Python 3.15", "leaving out future"]);
    assert_eq!(listed("genshi").stdout, "genshi_text\ngenshi_xml\n");
    assert_eq!(bench.calls("--worker").len(), 0);
}
