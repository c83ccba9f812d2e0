//! `changes` and the gate.

use serde_json::Value;

use crate::support::*;

/// The lines of an opcode that ran `count` times, with the pairs to balance.
fn executed(opcode: u32, count: u64) -> String {
    format!("opcode[{opcode}].execution_count : {count}\nopcode[{opcode}].pair_count[1] : {count}\n")
}

/// A 3.12 dump in which LOAD_ATTR hits, misses and runs generically as often as given, among `other` instructions.
fn attribute_loads(hits: u64, misses: u64, generic: u64, other: u64) -> String {
    let lines = [
        executed(78, hits + misses),
        format!("opcode[78].specialization.miss : {misses}\n"),
        executed(106, generic),
        executed(1, other),
    ];
    lines.concat() + &read(data("mishaps/3.12-never-on.txt"))
}

/// Writes each side's benchmarks, one dump for each process.
fn sides(scratch: &Scratch, benchmarks: &[(&str, &[&str], &[&str])]) -> [String; 2] {
    for (name, base, head) in benchmarks {
        for (side, dumps) in [("base", base), ("head", head)] {
            dumps.iter().enumerate().for_each(|(n, text)| _ = scratch.write(&format!("{side}/{name}/{n}.txt"), text));
        }
    }
    ["base", "head"].map(|side| scratch.path(side))
}

fn mover<'a>(changes: &'a Value, group: &str, name: &str) -> Option<&'a Value> {
    changes["movers"].as_array().unwrap().iter().find(|mover| mover["group"] == group && mover["name"] == name)
}

#[test]
fn the_summary_fits_one_screen_and_opens_with_caveats() {
    let scratch = Scratch::new();
    let head = scratch.copy(&data("dumps/3.14"), "head", |_, text| text);
    scratch.write("head/nbody/cut.txt", &dump("3.14")[..5000]);
    let summary = warned(&["changes", &data("dumps/3.13"), &head], &["cut off"]);
    assert!((60..=80).contains(&summary.lines().count()), "{summary}");
    assert_eq!(summary.lines().nth(2), Some("## Caveats"));
    assert_has(
        section(&summary, "Caveats"),
        &[
            "3.13 and head is 3.14",
            "Tier 2 runs on one side only (base)",
            "only in head: pyflate",
            "nbody (3 to 4)",
            "1 damaged file",
        ],
    );
}

#[test]
fn totals_leave_out_lone_benchmarks_and_scale_within_each() {
    let scratch = Scratch::new();
    let [small, large, doubled] = [100, 9900, 200].map(|other| attribute_loads(0, 0, 0, other));
    let [base, head] = sides(
        &scratch,
        &[
            ("small", &[&small], &[&doubled, &doubled, &doubled]),
            ("large", &[&large], &[&large]),
            ("lone", &[], &[&large]),
        ],
    );
    let instructions = &json(&["changes", &base, &head])["headline"][0];
    assert_eq!((instructions["base"].as_f64(), instructions["head"].as_f64()), (Some(10_000.0), Some(10_100.0)));
    assert_has(
        &clean(&["changes", &base, &head]),
        &["| instructions | 10,000 | 10,100 | +1.0% | +41.4% | small 100.0% |"],
    );

    let flat = json(&["changes", &format!("{base}/small"), &format!("{head}/small")]);
    assert_eq!((flat["headline"][0]["head"].as_f64(), &flat["caveats"][0]["kind"]), (Some(600.0), &"processes".into()));
}

#[test]
fn movers_rank_by_absolute_effect_and_a_swap_within_a_family_is_not_news() {
    let scratch = Scratch::new();
    let base = attribute_loads(1_000_000, 0, 0, 1_000_000_000);
    let head = attribute_loads(1_000_000, 0, 0, 1_500_000_000).replace("[78]", "[73]");
    let (base, head) = (executed(9, 1) + &executed(99, 700) + &base, executed(9, 3) + &executed(120, 900) + &head);
    let [base, head] = sides(&scratch, &[("one", &[&base], &[&head])]);
    let changes = json(&["changes", &base, &head]);
    let names: Vec<&str> =
        changes["movers"].as_array().unwrap().iter().map(|mover| mover["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["POP_TOP", "COPY", "SWAP", "NOP"]);
    assert_has(&clean(&["changes", &base, &head]), &["| COPY | 0 | 900 | new |", "| SWAP | 700 | 0 | vanished |"]);
}

#[test]
fn a_change_inside_the_spread_of_the_processes_is_not_listed() {
    let scratch = Scratch::new();
    let with = |misses, frees| {
        map_counts(&dump("3.12"), |key, count| match key {
            "Object method cache misses" => misses,
            "Object frees" => frees,
            _ => count,
        })
    };
    let idle = read(data("mishaps/3.12-never-on.txt"));
    let [base, head] = sides(
        &scratch,
        &[("one", &[&with(10, 500), &with(1000, 501), &idle], &[&with(900, 600), &with(2000, 601), &idle])],
    );
    let changes = json(&["changes", &base, &head]);
    assert!(mover(&changes, "counter", "Object method cache misses").is_none());
    assert_eq!(mover(&changes, "allocation", "Object frees").unwrap()["effect"], 200.0);
}

#[test]
fn renames_between_versions_are_joined() {
    let changes = json(&["changes", &data("dumps/3.12"), &data("dumps/3.14")]);
    for (group, name) in
        [("family", "BINARY_SUBSCR"), ("family", "LOAD_FAST_BORROW"), ("counter", "Object mortal increfs")]
    {
        assert!(mover(&changes, group, name).is_none(), "{name}");
    }
    let executions = json(&[
        "query",
        &data("dumps/3.12"),
        "opcode[BINARY_OP*].execution_count",
        "opcode[BINARY_SUBSCR*].execution_count",
    ]);
    let expected: f64 = executions.as_array().unwrap().iter().map(|row| row["value"].as_f64().unwrap()).sum();
    assert_eq!(mover(&changes, "family", "BINARY_OP").unwrap()["base"], expected);
    assert!(mover(&changes, "counter", "Object increfs").unwrap()["head"].as_f64() > Some(0.0));
}

#[test]
fn a_collapse_planted_in_one_benchmark_is_caught() {
    let scratch = Scratch::new();
    let planted = |name: &str, text: String| match name.starts_with("richards") {
        true => map_counts(&text, |key, count| {
            if key == "opcode[LOAD_ATTR_INSTANCE_VALUE].specialization.miss" { 2 * count } else { count }
        }),
        false => text,
    };
    let (base, head) = (data("dumps/3.14"), scratch.copy(&data("dumps/3.14"), "head", planted));
    let outcome = run(&["changes", &base, &head, "--check"]);
    assert_eq!(outcome.status, Some(1));
    for text in [section(&outcome.stdout, "Check failed"), &outcome.stderr] {
        assert_has(text, &["richards: the hit rate of LOAD_ATTR fell"]);
    }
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
        run(&[&["changes", &base, &head, "--check"], flags].concat()).status.unwrap()
    };
    let all_hits = |other| attribute_loads(10_000, 0, 0, other);
    assert_eq!(status(all_hits(0), attribute_loads(9499, 500, 1, 0), &[]), 1);
    assert_eq!(status(all_hits(0), attribute_loads(9500, 500, 0, 0), &[]), 0);
    assert_eq!(status(all_hits(0), attribute_loads(5000, 4999, 0, 0), &[]), 0);
    assert_eq!(status(all_hits(0), attribute_loads(5000, 4999, 0, 0), &["--min-executions", "9999"]), 1);
    assert_eq!(status(all_hits(990_000), attribute_loads(9000, 1000, 0, 990_000), &[]), 1);
    assert_eq!(status(all_hits(990_001), attribute_loads(9000, 1000, 0, 990_001), &[]), 0);
    assert_eq!(status(all_hits(990_001), attribute_loads(9000, 1000, 0, 990_001), &["--min-impact", "0.05"]), 1);
    // The rate falls only because hits went away.
    assert_eq!(status(attribute_loads(90_000, 0, 10_000, 0), attribute_loads(10_000, 0, 10_000, 0), &[]), 0);
}

#[test]
fn rules_take_percentages_points_and_absolute_values() {
    let scratch = Scratch::new();
    let [base, head] =
        sides(&scratch, &[("one", &[&attribute_loads(90, 0, 10, 900)], &[&attribute_loads(87, 0, 13, 930)])]);
    let cases = [
        ("instructions > +2%", 1),
        ("instructions>3%", 0),
        ("instructions >= +3%", 1),
        ("instructions < -1%", 0),
        ("instructions > +29", 1),
        ("instructions > 1030", 0),
        ("instructions < 1_031", 1),
        ("hit-rate[LOAD_ATTR] < -2pt", 1),
        ("hit-rate[*] < -4 points", 0),
        ("hit-rate[LOAD_ATTR] < 0.88", 1),
        ("hit-rate[LOAD_ATTR] < 86%", 0),
        ("instructions > +2pt", 2),
        ("hit-rate[SEND] < -1pt", 2),
        ("nothing* > +1%", 2),
        ("instructions = 3", 2),
        ("instructions > nan", 2),
    ];
    for (rule, expected) in cases {
        assert_eq!(run(&["changes", &base, &head, "--fail-on", rule]).status, Some(expected), "{rule}");
    }
}

#[test]
fn a_check_that_cannot_be_trusted_is_an_error() {
    let scratch = Scratch::new();
    let text = dump("3.12");
    let [base, head] = sides(&scratch, &[("one", &[&text], &[]), ("other", &[], &[&text])]);
    refused(&["changes", &base, &head, "--check"], &["no benchmark in common"]);
    refused(&["changes", &data("dumps/3.14"), &data("dumps/3.14-jit"), "--check"], &["tier 2 runs on one side"]);
    refused(&["changes", &base, &data("mishaps/3.12-disk-full-hole.txt"), "--check", "-q"], &["damaged", "hole"]);
    refused(&["changes", &base, &data("mishaps/3.12-never-on.txt"), "--check"], &["no instructions"]);
    refused(&["changes", &base, &base, "--check", "--max-drop", "nan"], &["zero or more"]);
}

#[test]
fn fewer_processes_cannot_hide_a_collapse_in_totals() {
    let scratch = Scratch::new();
    let (before, after) = (attribute_loads(8000, 0, 2000, 0), attribute_loads(5000, 0, 5000, 0));
    let [base, head] = sides(&scratch, &[("", &[&before, &before, &before], &[&after])]);
    assert_eq!(run(&["changes", &base, &head, "--check"]).status, Some(1));
}
