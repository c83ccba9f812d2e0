//! `--benchmark` and `--exclude-benchmark` in every command, and equal weights.

use crate::changes::{attribute_loads, executed, sides};
use crate::support::*;

#[test]
fn picking_benchmarks_is_like_having_only_those() {
    let (scratch, all) = (Scratch::new(), data("dumps/3.14"));
    for name in ["nbody", "richards"] {
        scratch.copy(&format!("{all}/{name}"), &format!("3.14/{name}"), |_, text| text);
    }
    let (some, saved) = (scratch.path("3.14"), scratch.write("all.json", clean(&["merge", &all])));
    let commands: [&[&str]; 8] = [
        &["INPUT"],
        &["INPUT", "INPUT"],
        &["query", "INPUT", "*"],
        &["merge", "INPUT"],
        &["changes", "INPUT", "INPUT", "--check"],
        &["opportunities", "INPUT", "--format", "csv"],
        &["explain", "INPUT", "LOAD_ATTR"],
        &["series", "INPUT", "INPUT", "--absolute", "--variant", "*"],
    ];
    for command in commands {
        let output = |input: &str, options: &[&str]| {
            let args: Vec<&str> = command.iter().map(|arg| if *arg == "INPUT" { input } else { arg }).collect();
            let mut lines: Vec<String> =
                clean(&[&args, options].concat()).replace(input, "").lines().map(str::to_owned).collect();
            // Ties keep the order in which keys were first seen, which the other benchmarks have a part in.
            lines.sort();
            lines
        };
        let expected = output(&some, &[]);
        assert!(output(&all, &["--benchmark", "n*", "--benchmark", "richards"]) == expected, "{command:?}");
        assert!(output(&all, &["--exclude-benchmark", "py*"]) == expected, "{command:?}");
    }
    let picked = clean(&["query", &saved, "instructions", "--format", "value", "--exclude-benchmark", "pyflate"]);
    assert_eq!(picked.trim().parse(), Ok(value(&some, "instructions")));
    clean(&["suite", &all, "--out-dir", &scratch.path("out"), "--benchmark", "nbody"]);
    let names: Vec<String> = files(scratch.path("out")).into_iter().map(|(name, _)| name).collect();
    assert!(names.contains(&"pystats-nbody.md".to_owned()) && !names.contains(&"pystats-richards.md".to_owned()));
}

#[test]
fn a_pattern_that_picks_nothing_is_refused() {
    let all = data("dumps/3.14");
    for command in [&["query", &all, "calls"][..], &["series", &all, &all], &["changes", &all, &all, "--check"]] {
        refused(&[command, &["--benchmark", "nbody", "--benchmark", "richard"]].concat(), &["did you mean richards?"]);
        refused(&[command, &["--benchmark", "richard"]].concat(), &["did you mean richards?"]);
        refused(&[command, &["--exclude-benchmark", "*"]].concat(), &["no benchmark"]);
    }
    refused(&["query", &format!("{all}/nbody"), "calls", "--benchmark", "nbody"], &["not split into benchmarks"]);
}

#[test]
fn equal_weights_keep_one_large_benchmark_from_leading() {
    let scratch = Scratch::new();
    let generic =
        |opcode, count| executed(opcode, count) + &format!("opcode[{opcode}].specialization.deferred : {count}\n");
    let large = generic(92, 10_000) + &attribute_loads(0, 0, 0, 890_000);
    let small = generic(122, 50_000) + &attribute_loads(0, 0, 0, 50_000);
    let tiny = generic(107, 500) + &attribute_loads(0, 0, 0, 0);
    let [run, _] = sides(&scratch, &[("large", &[&large], &[]), ("small", &[&small], &[]), ("tiny", &[&tiny], &[])]);
    let families = |options: &[&str]| {
        let found = json(&[&["opportunities", &run], options].concat());
        let rows = found["opportunities"].as_array().unwrap().iter();
        let row = |row: &serde_json::Value| {
            format!("{} {:.3}", row["family"], row["share_of_instructions"].as_f64().unwrap())
        };
        rows.map(row).collect::<Vec<_>>().join(", ").replace('"', "")
    };
    assert_eq!(families(&[]), "BINARY_OP 0.050, UNPACK_SEQUENCE 0.010, COMPARE_OP 0.000");
    // Each share is now the mean of the benchmarks' own.
    assert_eq!(families(&["--equal-weights"]), "COMPARE_OP 0.333, BINARY_OP 0.167, UNPACK_SEQUENCE 0.004");
    refused(&["opportunities", &format!("{run}/tiny"), "--equal-weights"], &["split into benchmarks"]);
}
