//! What the gate cannot judge, and the option that settles it.

use serde_json::json;

use super::defaults::saved;
use crate::changes::{attribute_loads, caveat, planted, saved_with, sides};
use crate::support::*;

/// The check must end in "cannot judge", and give each of `words` as its cause.
#[track_caller]
pub fn unjudged(args: &[&str], words: &[&str]) {
    let outcome = run(args);
    assert_eq!(outcome.status, Some(2), "{args:?}: {}", outcome.stderr);
    assert_has(&outcome.stderr, words);
    assert_has(&outcome.stdout, &["Cannot judge"]);
}

#[test]
fn a_benchmark_on_one_side_only_is_not_passed() {
    let scratch = Scratch::new();
    let text = attribute_loads(0, 0, 0, 1000);
    let [base, head] = sides(&scratch, &[("kept", &[&text], &[&text]), ("lost", &[&text], &[])]);
    unjudged(&["changes", &base, &head, "--check"], &["missing from head: lost", "--allow missing"]);
    unjudged(&["changes", &head, &base, "--check"], &["missing from base: lost"]);
    unjudged(&["changes", &base, &head, "--allow", "*", "--fail-on", "calls > +1"], &["lost"]);
    for allowed in ["missing", "lost:missing", "lost:*"] {
        warned(&["changes", &base, &head, "--check", "--allow", allowed], &["Left out", "lost"]);
    }
    let check = &json(&["changes", &base, &head, "--check"])["check"];
    assert_eq!((&check["outcome"], &check["passed"]), (&json!("cannot-judge"), &json!(false)));
    assert_eq!(
        (&check["unchecked"][0]["benchmarks"], &check["covered"]["benchmarks"]),
        (&json!(["lost"]), &json!(["kept"]))
    );

    // A regression is one whatever else is missing.
    scratch.write("head/kept/0.txt", attribute_loads(0, 0, 0, 1100));
    let outcome = run(&["changes", &base, &head, "--check"]);
    assert_eq!(outcome.status, Some(1));
    assert_has(&outcome.stderr, &["kept: instructions", "missing from head: lost"]);
}

#[test]
fn a_recorded_failure_is_news_only_once() {
    let scratch = Scratch::new();
    let whole = data("dumps/3.12");
    let failed = saved_with(&scratch, &whole, "failed.json", |saved| {
        saved["_pystats"]["failures"] = json!([{"benchmark": "float", "cause": "it timed out"}]);
    });
    let ran = scratch.copy(&whole, "ran", |_, text| text);
    scratch.write("ran/float/0.txt", dump("3.12"));
    assert_has(&caveat(&json(&["changes", &ran, &failed]), "failures"), &["head", "float"]);
    unjudged(&["changes", &ran, &failed, "--check"], &["failed while head was collected: float"]);
    unjudged(&["changes", &failed, &ran, "--check"], &["failed while base was collected: float"]);
    warned(&["changes", &failed, &failed, "--check"], &["before too: float"]);
}

#[test]
fn counts_are_not_judged_across_other_loops_or_a_calibration_process() {
    let scratch = Scratch::new();
    let [fewer, more] = planted(&scratch, ["loops-a", "loops-b"]);
    for [base, head] in [[&fewer, &more], [&more, &fewer]] {
        unjudged(&["changes", base, head, "--check"], &["deltablue", "--loops-from"]);
        unjudged(&["changes", base, head, "--allow", "*", "--fail-on", "calls > +500%"], &["cannot be trusted"]);
    }
    let rates_alone = ["--allow", "instructions,allocations,gc"];
    assert_has(&clean(&[&["changes", &fewer, &more], &rates_alone[..]].concat()), &["Check passed"]);
    unjudged(&[&["changes", &more, &fewer], &rates_alone[..]].concat(), &["warm-up", "hit-rate[UNPACK_SEQUENCE]"]);
    let scratch = Scratch::new();
    let [worker, calibration] = [1000, 1600].map(|other| attribute_loads(0, 0, 0, other));
    let [base, head] = sides(&scratch, &[("one", &[&worker, &worker, &calibration], &[&worker, &worker, &worker])]);
    unjudged(&["changes", &base, &head, "--check"], &["calibration", "one (base only)"]);
}

#[test]
fn start_up_on_one_side_is_a_caveat_and_no_collapse() {
    // Start-up is counted in the last two.
    let [hook, whole, also_whole] = ["3.15-hook", "3.15-jit", "3.11"].map(|set| data(&format!("dumps/{set}/nbody")));
    assert_has(&caveat(&json(&["changes", &hook, &whole]), "counting"), &["Start-up", "(head)"]);
    assert_eq!(caveat(&json(&["changes", &also_whole, &whole]), "counting"), "");

    let scratch = Scratch::new();
    let start_up = [("LOAD_BUILD_CLASS", 450), ("LOAD_NAME", 100_000)];
    let [without, with] =
        [0, 2].map(|keys| scratch.write(&format!("{keys}.json"), saved(&start_up[..keys]).to_string()));
    unjudged(&["changes", &with, &without, "--check"], &["Start-up", "(base)", "--allow counting"]);
    unjudged(&["changes", &without, &with, "--check"], &["Start-up", "(head)"]);
    assert_eq!(run(&["changes", &without, &with, "--allow", "counting"]).status, Some(1));
}

#[test]
fn recorded_ways_of_counting_are_compared() {
    let scratch = Scratch::new();
    for (setting, status) in [("configure", 0), ("start-up", 2), ("values", 2)] {
        let [base, head] = ["one", "other"].map(|value| {
            saved_with(&scratch, &data("dumps/3.12"), &format!("{value}.json"), |saved| {
                saved["_pystats"]["counting"] = json!({setting: value});
            })
        });
        let expected = format!("{setting} is 'one' in base and 'other' in head.");
        assert_has(&caveat(&json(&["changes", &base, &head]), "counting"), &[&expected]);
        assert_eq!(run(&["changes", &base, &head, "--check"]).status, Some(status), "{setting}");
    }
}

#[test]
fn a_tail_calling_build_counts_each_miss_twice() {
    let scratch = Scratch::new();
    let [plain, tail_calling] = [0, 20_000].map(|repeated| {
        let run = saved(&[
            ("LOAD_ATTR_SLOT", 100_000),
            ("opcode[LOAD_ATTR_SLOT].specialization.miss", 20_000),
            ("opcode[LOAD_ATTR_SLOT].pair_count[LOAD_ATTR]", repeated),
            ("LOAD_ATTR", repeated),
        ]);
        scratch.write(&format!("{repeated}.json"), run.to_string())
    });
    unjudged(&["changes", &plain, &tail_calling, "--check", "--python", "3.14"], &["tail-calling", "(head)"]);
}

#[test]
fn gc_work_is_unknown_and_not_zero_where_it_is_not_counted() {
    let (threads, usual) = (data("dumps/3.15-free-threaded"), data("dumps/3.15-jit"));
    assert_eq!(json(&["query", &threads, "gc-visits"])[0]["value"], json!(null));
    assert_has(&caveat(&json(&["changes", &usual, &threads]), "counting"), &["only head is free-threaded"]);
    let (old, new) = (data("dumps/3.12"), data("dumps/3.14"));
    assert_eq!(json(&["query", &old, "gc-visits"])[0]["value"], json!(null));
    let generations: f64 = (0..3).map(|at| value(&new, &format!("GC[{at}] object visits"))).sum();
    assert!(generations > 0.0 && value(&new, "gc-visits") == generations);
    assert_has(&run(&["changes", &old, &new, "--check"]).stderr, &["no counters for gc-visits in base"]);
}
