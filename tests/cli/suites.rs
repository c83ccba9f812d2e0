//! `suite`, `merge`, `query` and `opportunities`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const BENCHMARKS: [&str; 3] = ["nbody", "pyflate", "richards"];

#[test]
fn each_report_of_a_suite_is_the_one_for_its_folder() {
    let scratch = Scratch::new();
    for set in ["3.12", "3.14-jit"] {
        let input = data(&format!("dumps/{set}"));
        clean(&["suite", &input, "--out-dir", &scratch.path(set), "-j3"]);
        for (suffix, folder) in
            BENCHMARKS.map(|name| (format!("-{name}"), name)).into_iter().chain([(String::new(), "")])
        {
            let [report, saved] =
                ["md", "json"].map(|extension| read(scratch.path(&format!("{set}/pystats{suffix}.{extension}"))));
            assert!(saved + &report == clean(&[&format!("{input}/{folder}"), "--json-output", "-"]), "{set} {folder}");
        }
        let nbody = format!("{input}/nbody");
        let shares =
            [value(&nbody, "instructions") / value(&input, "instructions"), value(&nbody, "specialized-share")];
        let index = read(scratch.path(&format!("{set}/index.md")));
        assert_has(
            &index,
            &[
                "[nbody](pystats-nbody.md)",
                "(pystats.html)",
                &format!("| {:.1}% | {:.1}% | 3 |", 100.0 * shares[0], 100.0 * shares[1]),
            ],
        );
    }
}

#[test]
fn a_saved_suite_is_a_suite_and_its_total_counts_once() {
    let scratch = Scratch::new();
    let (input, out) = (data("dumps/3.14"), scratch.path("out"));
    clean(&["suite", &input, "--out-dir", &out, "--prefix", "bm-3.14.0a1+,x%2dy"]);
    scratch.write("out/bm-timings.json", "{\"benchmarks\": []}");
    let same = |args: &[&str]| {
        assert!(warned(&[args, &[&out]].concat(), &[]) == clean(&[args, &[&input]].concat()), "{args:?}")
    };
    same(&[]);
    same(&["opportunities", "--format", "csv"]);

    std::fs::remove_file(scratch.path("out/bm-3.14.0a1+,x%2dy-pystats-nbody.json")).unwrap();
    assert_eq!(html_row(&warned(&[&out], &["not the sum"]), "Number of data files")[1], "6");
    clean(&["suite", &input, "--out-dir", &out]);
    refused(&[&out], &["several runs"]);
}

#[test]
fn a_broken_file_of_a_saved_suite_is_an_error() {
    let scratch = Scratch::new();
    clean(&["suite", &data("dumps/3.12"), "--out-dir", &scratch.path("")]);
    for contents in ["", "{\"Frames pushed\": 1", "{oops"] {
        scratch.write("pystats-nbody.json", contents);
        refused(&[&scratch.path("")], &["pystats-nbody.json: bad JSON"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_sharding_merges_to_the_same_sums(shard_of in prop::collection::vec(0..5usize, 9), picks: [prop::sample::Index; 8]) {
        let (scratch, input) = (Scratch::new(), data("dumps/3.14-jit"));
        let mut shards = Vec::new();
        for ((name, text), shard) in files(&input).into_iter().zip(shard_of) {
            scratch.write(&format!("{shard}/{name}"), text);
            shards.push(scratch.path(&shard.to_string()));
        }
        shards.sort();
        shards.dedup();
        for (step, picks) in picks.chunks(2).enumerate().take(shards.len() - 1) {
            let one = shards.swap_remove(picks[0].index(shards.len()));
            let other = shards.swap_remove(picks[1].index(shards.len()));
            shards.push(scratch.path(&format!("merged-{step}.json")));
            clean(&["merge", &one, &other, "-o", shards.last().unwrap()]);
        }
        let sums = |input: &str| BTreeMap::from_iter(counters(&json(&["merge", input])));
        prop_assert_eq!(sums(&shards[0]), sums(&input));
    }
}

#[test]
fn merge_refuses_other_versions_and_tables() {
    let scratch = Scratch::new();
    refused(
        &["merge", &data("dumps/3.13"), &data("dumps/3.14")],
        &["different CPython versions", "dumps/3.13", "dumps/3.14"],
    );
    let tree = checkout(&scratch, "tree", 12, |table| table.replace("\"POP_TOP\"", "\"DROP\""));
    let saved = scratch.write("hacked.json", clean(&["merge", &data("dumps/3.12"), "--cpython", &tree]));
    refused(&["merge", &data("dumps/3.12"), &saved], &["hacked.json", "tables differ"]);
}

#[test]
fn metrics_follow_their_formulas() {
    // The figures are the lines of this dump, added up here.
    let input = data("mishaps/3.14-plain.txt");
    let expected = [
        (
            "instructions",
            dump("3.14")
                .lines()
                .filter(|line| line.contains("execution_count"))
                .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
                .sum(),
        ),
        ("allocations", 2486.0 + 111.0),
        ("freelist-share", 2486.0 / 2597.0),
        ("calls", 1.0),
        ("inlined-share", 1.0),
        ("uops", 0.0),
        ("hit-rate[BINARY_OP]", (999.0 + 999.0) / (999.0 + 999.0 + 4.0)),
        ("opcode[LOAD_ATTR].specialization.miss", 0.0),
    ];
    for (metric, expected) in expected {
        assert_eq!(value(&input, metric), expected, "{metric}");
    }
    assert_eq!(value(&input, "specialized-share"), 3998.0 / expected[0].1);
    assert_eq!(value(&data("mishaps/3.13-plain.txt"), "uops"), 14751.0);
}

#[test]
fn opcodes_go_by_name_in_numbered_versions_too() {
    let input = data("mishaps/3.11-plain.txt");
    assert_eq!(value(&input, "opcode[LOAD_ATTR].specialization.miss"), 16.0);
    assert_eq!(value(&input, "opcode[106].specialization.miss"), 16.0);
    // LOAD_GLOBAL_BUILTIN and _MODULE, then the generic and adaptive forms.
    assert_eq!(value(&input, "hit-rate[LOAD_GLOBAL]"), (210.0 + 665.0 - 60.0) / (210.0 + 665.0 + 1146.0 + 111.0));
    let top = clean(&["query", &input, "opcode[*].execution_count", "--top", "2", "--format", "csv"]);
    assert_eq!(
        top,
        "benchmark,metric,value\ntotal,opcode[LOAD_FAST].execution_count,3877\ntotal,opcode[LOAD_CONST].execution_count,3035\n"
    );
}

#[test]
fn benchmarks_add_up_to_the_total() {
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.12"), "run", |_, text| text);
    scratch.write("run/loose.txt", dump("3.12"));
    scratch.write("run/nbody/deeper/a.txt", dump("3.12"));
    let rows = json(&["query", &input, "instructions", "--by-benchmark"]);
    let rows = rows.as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| row["benchmark"].as_str().unwrap()).collect::<Vec<_>>(),
        ["(ungrouped)", "nbody", "pyflate", "richards"]
    );
    assert_eq!(rows.iter().map(|row| row["value"].as_f64().unwrap()).sum::<f64>(), value(&input, "instructions"));
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    let input = data("dumps/3.12");
    for (typed, meant) in [
        ("instrucions", "instructions"),
        ("hit-rate[LOAD_ATR]", "hit-rate[LOAD_ATTR]"),
        ("opcode[MATCH_KEY].execution_count", "opcode[MATCH_KEYS].execution_count"),
        ("opcode[SEND].specialisation.miss", "opcode[SEND].specialization.miss"),
        ("Frame pushed", "Frames pushed"),
        ("LOAD_FAST", "opcode[LOAD_FAST].execution_count"),
    ] {
        refused(&["query", &input, typed], &[&format!("did you mean {meant}?")]);
    }
    refused(&["query", &input, "nothing*"], &["no metric matches"]);
    refused(&["query", &input, "hit-rate[SEND]", "--format", "value"], &["has no value"]);
    assert_eq!(
        warned(
            &["query", &data("dumps/3.13"), "uops[_SET_PI].execution_count", "--format", "value"],
            &["did you mean _SET_IP?"]
        ),
        "0\n"
    );
}

#[test]
fn opportunities_share_deferred_executions_out_within_each_benchmark() {
    let scratch = Scratch::new();
    let idle = read(data("mishaps/3.12-never-on.txt"));
    let benchmark = |deferred, kinds: [u32; 2]| {
        let failures = format!(
            "opcode[122].specialization.failure_kinds[0] : {}\nopcode[122].specialization.failure_kinds[28] : {}",
            kinds[0], kinds[1]
        );
        format!(
            "opcode[122].specialization.deferred : {deferred}\n{failures}\nopcode[116].specialization.deferred : 7\nopcode[7].specialization.miss : 3\n{idle}"
        )
    };
    scratch.write("small/a.txt", benchmark(100, [90, 10]));
    scratch.write("large/a.txt", benchmark(1000, [1, 3]));
    let csv = clean(&["opportunities", &scratch.path(""), "--format", "csv"]);
    let rows: Vec<String> = csv.lines().map(|row| row.split(',').take(3).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        rows,
        ["family,kind,executions", "BINARY_OP,xor,760", "BINARY_OP,other,340", "LOAD_GLOBAL,(no kind recorded),14"]
    );
    assert_has(
        &clean(&["opportunities", &scratch.path(""), "--format", "markdown"]),
        &["estimate", "large 98.7%, small 1.3%", "| BINARY_OP_ADD_INT | 6 |"],
    );
}

/// The calls that bench_runner makes.
#[cfg(unix)]
#[test]
fn the_drop_in_script_hands_over_with_its_checkout() {
    let scratch = Scratch::new();
    if shell("python3 --version", "/").status != Some(0) {
        return eprintln!("skipped: python3 is not installed");
    }
    checkout(&scratch, "cpython", 14, |table| table.replace("\"VECTOR\"", "\"MY_CALL\""));
    scratch.write(
        "cpython/Tools/scripts/summarize_stats.py",
        read(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/summarize_stats.py")),
    );
    let script =
        |args: &str| shell(&format!("python3 cpython/Tools/scripts/summarize_stats.py {args}"), &scratch.path(""));

    let report = script(&format!("--json-output 'a+b,c%2d-pystats.json' '{}'", data("dumps/3.14")));
    assert_has(&report.stdout, &["(my call)"]);
    for base in ["3.12", "3.13", "3.14-jit"] {
        scratch.write("base.json", clean(&["merge", &data(&format!("dumps/{base}"))]));
        let comparison = script("base.json 'a+b,c%2d-pystats.json'");
        assert_eq!((comparison.status, &*comparison.stderr), (Some(0), ""));
        assert_has(&comparison.stdout, &["Base Count", "(my call)"]);
    }
    assert_eq!(script("missing.json").status, Some(2));
    // With no input, as bench_runner calls it, the default folder is read.
    let default = script("--json-output default.json");
    assert!(default.stderr.contains("/tmp/py_stats/") || default.stdout.starts_with("## Execution counts"));
}
