//! The default rules, and `--allow`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::changes::{attribute_loads, sides};
use crate::support::*;

/// Unpacks real runs of 3.13.5, and returns the path of one by its name; see `testdata/README.md`.
pub fn regressions(scratch: &Scratch) -> impl Fn(&str) -> String {
    let archive = std::fs::File::open(data("regressions.tar.xz")).unwrap();
    tar::Archive::new(liblzma::read::XzDecoder::new(archive)).unpack(scratch.path("")).unwrap();
    |name| scratch.path(&format!("regressions/{name}.json"))
}

pub fn of_failures(result: &Value, field: &str) -> BTreeSet<String> {
    let failures = result["check"]["failures"].as_array().unwrap().iter();
    failures.map(|failure| failure[field].as_str().unwrap().to_owned()).collect()
}

/// A 3.13 run as the script saves it, with a million instructions unless `counts` has others.
pub fn saved(counts: &[(&str, u64)]) -> Value {
    let mut run = serde_json::json!({
        "__nfiles__": 1, "opcode[POP_TOP].execution_count": 1_000_000, "opcode[CALL].specializable": 1,
        "Object increfs": 1, "GC[0] object visits": 0,
    });
    for (key, count) in counts {
        let is_opcode = key.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        run[if is_opcode { format!("opcode[{key}].execution_count") } else { (*key).to_owned() }] = (*count).into();
    }
    run
}

#[test]
fn real_regressions_fail_and_their_reversals_pass() {
    let scratch = Scratch::new();
    let path = regressions(&scratch);
    for (name, rule) in [
        ("float-malloc", "allocations"),
        ("call-general", "general"),
        ("gc-threshold", "gc"),
        ("guard-misses", "hit-rate"),
        ("no-superinstructions", "instructions"),
    ] {
        let (base, head) = (path("base"), path(name));
        assert_eq!(run(&["changes", &base, &head, "--check"]).status, Some(1), "{name}");
        assert_eq!(of_failures(&json(&["changes", &base, &head, "--check"]), "rule"), [rule.to_owned()].into());
        assert_eq!(run(&["changes", &base, &head, "--check", "--allow", rule]).status, Some(0), "{name}");
        assert_has(&clean(&["changes", &head, &base, "--check"]), &["Check passed"]);
    }
    let passed = clean(&["changes", &path("base"), &path("base-again"), "--check"]);
    assert_has(&passed, &["Checked in 5 benchmarks: instructions, allocations, gc, hit-rate, general."]);
}

#[test]
fn each_default_rule_starts_at_its_thresholds() {
    const ALLOCATIONS: &str = "Object allocations";
    const VISITS: &str = "GC[2] object visits";
    let calls =
        |general| [("POP_TOP", 900_000), ("CALL_PY_EXACT_ARGS", 100_000 - general), ("CALL_PY_GENERAL", general)];
    let few_calls =
        |general| [("POP_TOP", 990_000), ("CALL_PY_EXACT_ARGS", 10_000 - general), ("CALL_PY_GENERAL", general)];
    let scratch = Scratch::new();
    let rules = |base: &[(&str, u64)], head: &[(&str, u64)]| {
        let [base, head] = [("base.json", base), ("head.json", head)]
            .map(|(file, counts)| scratch.write(file, saved(counts).to_string()));
        let result = json(&["changes", &base, &head, "--check"]);
        assert_has(result["check"]["covered"]["message"].as_str().unwrap(), &["as one total"]);
        Vec::from_iter(of_failures(&result, "rule")).join(" ")
    };
    assert_eq!(rules(&[], &[("POP_TOP", 1_020_000)]), "instructions");
    assert_eq!(rules(&[], &[("POP_TOP", 1_019_999)]), "");
    assert_eq!(rules(&[(ALLOCATIONS, 100_000)], &[(ALLOCATIONS, 102_000)]), "allocations");
    assert_eq!(rules(&[(ALLOCATIONS, 100_000)], &[(ALLOCATIONS, 101_999)]), "");
    assert_eq!(rules(&[], &[(ALLOCATIONS, 1000)]), "allocations");
    assert_eq!(rules(&[], &[(ALLOCATIONS, 999)]), "");
    assert_eq!(rules(&[(VISITS, 200_000)], &[(VISITS, 220_000)]), "gc");
    assert_eq!(rules(&[(VISITS, 200_000)], &[(VISITS, 219_999)]), "");
    assert_eq!(rules(&[], &[(VISITS, 9999)]), "");
    assert_eq!(rules(&calls(0), &calls(2000)), "general");
    assert_eq!(rules(&calls(0), &calls(1999)), "");
    assert_eq!(rules(&few_calls(0), &few_calls(1000)), "general");
    assert_eq!(rules(&few_calls(0), &few_calls(999)), "");
}

#[test]
fn allow_switches_off_what_it_names_and_no_more() {
    let scratch = Scratch::new();
    let (before, after) = (attribute_loads(50_000, 0, 0, 0), attribute_loads(0, 0, 60_000, 0));
    let [base, head] = sides(&scratch, &[("one", &[&before], &[&after]), ("other", &[&before], &[&after])]);
    let failures = |flags: &[&str]| {
        let result = json(&[&["changes", &base, &head, "--check"], flags].concat());
        let all = result["check"]["failures"].as_array().unwrap().iter();
        let mut all: Vec<_> = all.map(|one| format!("{}:{}", one["benchmark"], one["rule"]).replace('"', "")).collect();
        all.sort();
        all.join(" ")
    };
    assert_eq!(failures(&["--allow", "hit-*"]), "one:instructions other:instructions");
    assert_eq!(failures(&["--allow", "ot*:*", "--allow", "one:hit-rate[LOAD_ATTR]"]), "one:instructions");
    assert_eq!(failures(&["--allow", "one:instructions,hit-rate", "--allow", "instructions"]), "other:hit-rate");
    assert_eq!(failures(&["--allow", "*", "--fail-on", "instructions>+1%"]), "null:instructions>+1%");
    refused(&["changes", &base, &head, "--allow", "allocation"], &["is no rule", "did you mean allocations?"]);
    refused(&["changes", &base, &head, "--allow", "one:"], &["BENCHMARK:RULE"]);
    warned(&["changes", &base, &base, "--allow", "none:gc"], &["matches no benchmark"]);
}

#[test]
fn no_rule_fails_inside_the_spread() {
    let scratch = Scratch::new();
    let [low, middle, high, far] = [100_000, 110_000, 120_000, 135_000].map(|other| attribute_loads(0, 0, 0, other));
    let [base, head] = sides(&scratch, &[("one", &[&low, &middle, &high], &[&middle, &middle, &high])]);
    for flags in
        [["--check", "-j1"], ["--fail-on", "instructions > +1%"], ["--fail-on-each", "opcode[*].execution_count > +1"]]
    {
        warned(&[&["changes", &base, &head], &flags[..]].concat(), &["Inside the spread"]);
    }
    scratch.write("far/one/0.txt", far);
    assert_eq!(run(&["changes", &base, &scratch.path("far"), "--check"]).status, Some(1));
}

#[test]
fn a_rule_on_each_benchmark_sees_what_a_total_hides() {
    let scratch = Scratch::new();
    let [small, grown, large] = [1000, 1500, 1_000_000].map(|other| attribute_loads(0, 0, 0, other));
    let [base, head] = sides(&scratch, &[("small", &[&small], &[&grown]), ("large", &[&large], &[&large])]);
    let with = |option, rule| run(&["changes", &base, &head, "--allow", "*", option, rule]);
    assert_eq!(with("--fail-on", "instructions > +10%").status, Some(0));
    assert_has(
        &with("--fail-on-each", "instructions > +10%").stderr,
        &["small: instructions went from 1,000 to 1,500"],
    );
    assert_has(&with("--fail-on-each", "instructions > 5000").stderr, &["large: instructions is 1,000,000"]);
    assert_has(&with("--fail-on", "instructions > +100").stderr, &["It comes from small 100.0%."]);
}

#[test]
fn benchmarks_that_count_only_pyperf_are_left_out_and_named() {
    let scratch = Scratch::new();
    let [before, after] = [1000, 1200].map(|other| attribute_loads(0, 0, 0, other));
    let grown: [&[&str]; 2] = [&[&before], &[&after]];
    let [base, head] = sides(
        &scratch,
        &[("2to3", grown[0], grown[1]), ("python_startup", grown[0], &[]), ("nbody", grown[0], grown[0])],
    );
    assert_has(&warned(&["changes", &base, &head, "--check"], &["wrapper is counted in: 2to3"]), &["in 1 benchmark:"]);
    assert_eq!(run(&["changes", &base, &head, "--fail-on-each", "instructions > +2%"]).status, Some(1));
}
