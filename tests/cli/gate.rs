//! The gate.

mod benchmarks;
pub mod defaults;
mod rules;
pub mod unchecked;

use unchecked::unjudged;

use crate::changes::{attribute_loads, planted, sides};
use crate::support::*;

#[test]
fn a_collapse_planted_in_one_benchmark_is_caught() {
    let scratch = Scratch::new();
    let with_misses = |name: &str, text: String| match name.starts_with("richards") {
        true => map_counts(&text, |key, count| {
            if key == "opcode[LOAD_ATTR_INSTANCE_VALUE].specialization.miss" { 2 * count } else { count }
        }),
        false => text,
    };
    let (base, head) = (data("dumps/3.14"), scratch.copy(&data("dumps/3.14"), "head", with_misses));
    let outcome = run(&["changes", &base, &head, "--check"]);
    assert_eq!(outcome.status, Some(1));
    assert_has(section(&outcome.stdout, "Check failed"), &["`richards`: the hit rate of LOAD_ATTR fell"]);
    assert_has(&outcome.stderr, &["richards: the hit rate of LOAD_ATTR fell"]);
    assert_eq!(json(&["changes", &base, &head, "--check"])["check"]["failures"].as_array().unwrap().len(), 1);
    assert_has(&clean(&["changes", &base, &head, "--check", "--max-drop", "50"]), &["Check passed"]);
    clean(&["changes", &base, &head]);
}

#[test]
fn processes_of_one_build_raise_no_alarm() {
    let scratch = Scratch::new();
    for (at, (name, text)) in files(data("dumps/3.14")).into_iter().enumerate() {
        scratch.write(&format!("{}/{name}", if at % 3 == 0 { "base" } else { "head" }), text);
    }
    for [base, head] in [["base", "head"], ["head", "base"]] {
        assert_has(
            &clean(&["changes", &scratch.path(base), &scratch.path(head), "--fail-on", "instructions > +0.1%"]),
            &["Check passed"],
        );
    }
}

#[test]
fn a_collapse_needs_all_three_conditions() {
    let status = |base: String, head: String, flags: &[&str]| {
        let scratch = Scratch::new();
        let [base, head] = sides(&scratch, &[("one", &[&base, &base], &[&head, &head])]);
        run(&[&["changes", &base, &head, "--check", "--allow", "instructions"], flags].concat()).status.unwrap()
    };
    let all_hits = |other| attribute_loads(10_000, 0, 0, other);
    assert_eq!(status(all_hits(0), attribute_loads(9799, 200, 1, 0), &[]), 1);
    assert_eq!(status(all_hits(0), attribute_loads(9800, 200, 0, 0), &[]), 0);
    assert_eq!(status(all_hits(0), attribute_loads(5000, 4999, 0, 0), &[]), 0);
    assert_eq!(status(all_hits(0), attribute_loads(5000, 4999, 0, 0), &["--min-executions", "9999"]), 1);
    assert_eq!(status(all_hits(990_000), attribute_loads(9000, 1000, 0, 990_000), &[]), 1);
    assert_eq!(status(all_hits(990_001), attribute_loads(9000, 1000, 0, 990_001), &[]), 0);
    assert_eq!(status(all_hits(990_001), attribute_loads(9000, 1000, 0, 990_001), &["--min-impact", "0.05"]), 1);
    // The rate falls only because hits went away.
    assert_eq!(status(attribute_loads(90_000, 0, 10_000, 0), attribute_loads(10_000, 0, 10_000, 0), &[]), 0);
}

#[test]
fn a_check_that_cannot_be_trusted_is_an_error() {
    let scratch = Scratch::new();
    let text = dump("3.12");
    let [base, head] = sides(&scratch, &[("one", &[&text], &[]), ("other", &[], &[&text])]);
    unjudged(&["changes", &base, &head, "--check"], &["no benchmark in common"]);
    unjudged(&["changes", &data("dumps/3.14"), &data("dumps/3.14-jit"), "--check"], &["Tier 2 runs on one side"]);
    refused(&["changes", &base, &data("mishaps/3.12-disk-full-hole.txt"), "--check", "-q"], &["damaged", "hole"]);
    unjudged(&["changes", &base, &data("mishaps/3.12-never-on.txt"), "--check"], &["no instructions"]);
    refused(&["changes", &base, &base, "--check", "--max-drop", "nan"], &["zero or more"]);
}

#[test]
fn fewer_processes_cannot_hide_a_collapse_in_totals() {
    let scratch = Scratch::new();
    let (before, after) = (attribute_loads(8000, 0, 2000, 0), attribute_loads(5000, 0, 5000, 0));
    let [base, head] = sides(&scratch, &[("", &[&before, &before, &before], &[&after])]);
    assert_eq!(run(&["changes", &base, &head, "--check"]).status, Some(1));
}

#[test]
fn fewer_loops_cannot_hide_a_collapse() {
    let scratch = Scratch::new();
    let (before, after) = (attribute_loads(80_000, 0, 20_000, 400_000), attribute_loads(12_500, 0, 12_500, 100_000));
    let [base, head] = sides(&scratch, &[("one", &[&before], &[&after])]);
    assert_eq!(run(&["changes", &base, &head, "--check"]).status, Some(1));
}

#[test]
fn shards_fail_as_the_whole_does() {
    let scratch = Scratch::new();
    let whole = planted(&scratch, ["base", "no-for-iter-list"]);
    let sharded = whole.clone().map(|input| {
        for (name, text) in files(&input) {
            let shard = if name.as_str() < "n" { 1 } else { 2 };
            scratch.write(&format!("{input}-shards/shard-{shard}/{name}"), text);
        }
        input + "-shards"
    });
    let [whole, sharded] = [whole, sharded].map(|[base, head]| json(&["changes", &base, &head, "--check"]));
    assert_eq!(whole["check"]["passed"], false);
    assert_has(
        &whole["check"].to_string(),
        &["nbody: the hit rate of FOR_ITER", "deltablue: the hit rate of FOR_ITER"],
    );
    assert_eq!(sharded["check"], whole["check"]);
}

#[test]
fn a_family_that_only_the_file_knows_can_collapse() {
    let [base, head] = ["base", "head"].map(|side| data(&format!("cases/unknown-family/{side}.json")));
    let scratch = Scratch::new();
    let without_forms = scratch.write("head.json", read(&head).replace("\"BINARY_SUBSCR_LIST_INT\"", ""));
    for head in [head, without_forms] {
        let outcome = run(&["changes", &base, &head, "--check"]);
        assert_eq!(outcome.status, Some(1), "{outcome:?}");
        assert_has(&outcome.stderr, &["BINARY_SUBSCR fell from 99.9% to 0.0%"]);
    }
}

#[test]
fn same_benchmarks_fails_on_one_that_did_not_run() {
    let scratch = Scratch::new();
    let (text, idle) = (dump("3.12"), read(data("mishaps/3.12-never-on.txt")));
    let ran: &[&str] = &[&text];
    let [base, head] =
        sides(&scratch, &[("added", &[], ran), ("crashed", ran, &[]), ("idle", ran, &[&idle]), ("kept", ran, ran)]);
    unjudged(&["changes", &base, &head, "--check"], &["added", "crashed", "idle"]);
    assert_has(&clean(&["changes", &base, &base, "--same-benchmarks"]), &["Check passed"]);
    let outcome = run(&["changes", &base, &head, "--same-benchmarks"]);
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (Some(1), 3));
    let expected = ["added: it is missing from base", "crashed: it is missing from head", "idle: it executed nothing"];
    assert_has(&outcome.stderr, &expected);
    refused(
        &["changes", &base, &format!("{head}/kept"), "--same-benchmarks"],
        &["split into benchmarks", "head is not"],
    );
}
