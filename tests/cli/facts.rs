//! What is known of a run besides its counts survives every form, and keeps unlike runs from being added up.

use serde_json::{Value, json};

use crate::archives::{gzip, tar, zip};
use crate::counted_once::{calling, calls, named};
use crate::support::*;

/// A folder as `collect --keep-dumps` leaves it. Each benchmark has one dump, numbered from `first_dump`.
fn kept(scratch: &Scratch, folder: &str, first_dump: u8, benchmarks: &[(&str, u64)], mut facts: Value) -> String {
    for (at, (name, loops)) in (first_dump..).zip(benchmarks) {
        scratch.write(&format!("{folder}/b{at}/{}", named(at)), calling(1));
        facts["benchmarks"][format!("b{at}")] = json!({"name": name, "loops": loops});
    }
    (facts["id"], facts["python"]) = (json!(first_dump), json!("3.14"));
    scratch.write(&format!("{folder}/collect-facts-{first_dump:016x}.json"), facts.to_string());
    scratch.path(folder)
}

/// The folder, an archive of it, its saved run, its suite, and last its saved total.
fn forms(scratch: &Scratch, folder: &str) -> Vec<String> {
    let [saved, suite, total] = ["-run.json", "-suite", "-total.json"].map(|end| format!("{folder}{end}"));
    warned(&["merge", folder, "--partial", "-o", &saved], &[]);
    warned(&["suite", folder, "--out-dir", &suite], &[]);
    warned(&[folder, "--json-output", &total], &[]);
    let archive = scratch.write(&format!("{folder}.tgz"), gzip(&tar(&files(folder))));
    vec![folder.to_owned(), archive, saved, suite, total]
}

#[test]
fn every_fact_survives_every_form() {
    let scratch = Scratch::new();
    let facts = json!({
        "metadata": {"commit_id": "abc1234"},
        "counting": {"configure": "--enable-pystats"},
        "failures": [{"benchmark": "crash", "cause": "exit status 1"}],
        "shards": [{"of": 2, "number": 1}],
    });
    let forms = forms(&scratch, &kept(&scratch, "run", 1, &[("shard-1", 4), ("a/b", 8)], facts.clone()));
    let whole = kept(&scratch, "whole", 3, &[("shard-1", 4), ("a/b", 8), ("crash", 1)], json!({}));
    for form in &forms {
        let total = json(&[form]);
        assert_eq!(total["metadata"], facts["metadata"], "{form}");
        for fact in ["counting", "failures", "shards"] {
            assert_eq!(total["_pystats"][fact], facts[fact], "{form}");
        }
        assert_eq!(total["_pystats"]["benchmark_loops"], json!({"shard-1": 4, "a/b": 8}), "{form}");
        assert_eq!(total["_pystats"]["dumps"].as_array().unwrap().len(), 2, "{form}");
        assert_has(&warned(&["query", form, "calls"], &["crash", "lacks shard 2/2"]), &["1 benchmark failed: crash"]);
        let gate = run(&["changes", &whole, form, "--check"]);
        assert_eq!((gate.status, gate.stderr.contains("crash")), (Some(2), true), "{form}: {}", gate.stderr);
    }
    for form in &forms[..4] {
        assert_eq!(calls(form), "a/b=1 shard-1=1");
        assert!(warned(&["merge", form, "--partial"], &[]) == read(&forms[2]), "{form}");
    }
}

#[test]
fn merge_refuses_shards_that_are_not_of_one_run() {
    let scratch = Scratch::new();
    let facts = |commit: &str, jit: &str| json!({"metadata": {"commit_id": commit}, "counting": {"PYTHON_JIT": jit}});
    let first = forms(&scratch, &kept(&scratch, "first", 1, &[("a", 4)], facts("abc1234", "0")));
    for (folder, loops, facts, cause) in [
        ("commit", 4, facts("def5678", "0"), "different commits"),
        ("counting", 4, facts("abc1234", "1"), "PYTHON_JIT"),
        ("loops", 8, facts("abc1234", "0"), "numbers of loops"),
    ] {
        for (one, other) in first.iter().zip(forms(&scratch, &kept(&scratch, folder, 2, &[("a", loops)], facts))) {
            refused(&["merge", one, &other], &[cause, one, &other]);
        }
    }
    let longer_hash = kept(&scratch, "longer", 2, &[("a", 4)], facts("abc123456", "0"));
    assert_eq!(json(&["merge", &first[2], &longer_hash])["metadata"]["commit_id"], "abc123456");
}

#[test]
fn a_missing_shard_is_refused_unless_the_sum_is_partial() {
    let scratch = Scratch::new();
    let [one, two, three] = [1, 2, 3].map(|number| {
        let facts = json!({"shards": [{"of": 3, "number": number}]});
        kept(&scratch, &format!("all/{number}"), number, &[(&format!("b{number}"), 1)], facts)
    });
    refused(&["merge", &one, &three], &["shard 2/3 is missing", "--partial"]);
    let partial = scratch.write("partial.json", warned(&["merge", &one, &three, "--partial"], &["lacks shard 2/3"]));
    assert!(clean(&["merge", &two, &partial]) == clean(&["merge", &scratch.path("all")]));
}

#[test]
fn a_run_is_not_added_to_another_form_of_itself() {
    let scratch = Scratch::new();
    let forms = forms(&scratch, &kept(&scratch, "run", 1, &[("a", 1), ("b", 1)], json!({})));
    for other in &forms[1..] {
        refused(&["merge", &forms[0], other], &["overlap", "counted twice"]);
    }
    refused(&["merge", &forms[4], &scratch.path("run/b1")], &["overlap"]);

    // The scripts save no dumps' names.
    refused(&["merge", &data("dumps/3.12"), &data("expected/3.12.json")], &["seems to be a copy"]);
    for folder in ["night", "copy"] {
        for benchmark in ["nbody", "richards"] {
            let mut saved = json(&[&data(&format!("dumps/3.14/{benchmark}"))]);
            saved.as_object_mut().unwrap().remove("_pystats");
            scratch.write(&format!("{folder}/x-pystats-{benchmark}.json"), saved.to_string());
        }
    }
    refused(&["merge", &scratch.path("night"), &scratch.path("copy")], &["seems to be a copy"]);
}

#[test]
fn the_dumps_of_one_launch_are_one_repeat() {
    let scratch = Scratch::new();
    for (launch, dumps) in [("a", [(1, 10), (2, 0)]), ("b", [(3, 7), (4, 5)])] {
        for (number, calls) in dumps {
            scratch.write(&format!("run/x/launch-{}-{}", launch.repeat(12), named(number)), calling(calls));
        }
    }
    scratch.write(&format!("run/x/{}", named(5)), calling(11));
    let saved = json(&["merge", &scratch.path("run")]);
    let part = &saved["_pystats_parts"][0];
    assert_eq!([&saved["__nfiles__"], &part["child_dumps"], &part["busy_processes"]], [5, 2, 3]);
    let at = part["sums"].as_array().unwrap().iter().position(|sum| sum == 33).unwrap();
    assert_eq!([&part["least"][at], &part["greatest"][at]], [10, 12]);
    assert_eq!(json(&[&scratch.path("run")])["_pystats"]["child_dumps"], 2);

    // The rest of a launch would pass for a repeat that did less.
    scratch.write(&format!("run/x/launch-{}-{}", "b".repeat(12), named(4)), &calling(5)[..1000]);
    assert_eq!(warned(&["query", &scratch.path("run"), "calls", "--skip-damaged", "--format", "value"], &[]), "21\n");
}

#[test]
fn benchmarks_keep_their_names_in_any_layout_or_it_is_refused() {
    let scratch = Scratch::new();
    let layout = |root: &str, folders: &[&str]| {
        for (at, folder) in (0..).zip(folders) {
            scratch.write(&format!("{root}/{folder}/{}", named(at)), calling(10u64.pow(at.into())));
        }
        scratch.path(root)
    };
    assert_eq!(calls(&layout("1", &["db_shard", "shard_io"])), "db_shard=1 shard_io=10");
    assert_eq!(calls(&layout("2", &["job-1/nbody", "job-2/nbody"])), "nbody=11");
    scratch.write(&format!("2/job-3/nbody/{}", named(0)), calling(1));
    assert_eq!(calls(&scratch.path("2")), "nbody=11");

    let unclear = layout("3", &["north/nbody", "south/float"]);
    refused(&["merge", &unclear], &["north, south", "--benchmark-depth 2"]);
    assert_eq!(value(&unclear, "calls"), 11.0);
    for (depth, expected) in [("0", "total=11"), ("1", "north=1 south=10"), ("2", "float=10 nbody=1")] {
        assert_eq!(calls(&scratch.write("3.json", clean(&["merge", &unclear, "--benchmark-depth", depth]))), expected);
    }
}

#[test]
fn archives_add_up_as_the_folder_of_them_does() {
    for names in [["shard-1.zip", "shard-2.zip"], ["a.zip", "b.zip"]] {
        let scratch = Scratch::new();
        let entry = |benchmark: &str, number| (format!("{benchmark}/{}", named(number)), calling(number.into()));
        let one = scratch.write(&format!("all/{}", names[0]), zip(&[entry("nbody", 1)]));
        let other = scratch.write(&format!("all/{}", names[1]), zip(&[entry("float", 2), entry("go", 3)]));
        assert_eq!(calls(&scratch.write("run.json", clean(&["merge", &one, &other]))), "float=2 go=3 nbody=1");
        assert_eq!(calls(&scratch.path("all")), "float=2 go=3 nbody=1");
    }
}

#[test]
fn a_zip_of_github_actions_logs_counts_each_dump_once() {
    let log = |calls| String::from_iter(calling(calls).lines().map(|line| format!("2026-01-09T10:00:00.1Z {line}\n")));
    let logs = [
        ("0_bench (x86).txt", log(1) + &log(10)),
        ("bench (x86)/2_Run one.txt", log(1)),
        ("bench (x86)/3_Run another.txt", log(10)),
        ("1_arm.txt", log(1)),
        ("arm/2_Run one.txt", log(1)),
    ];
    let scratch = Scratch::new();
    let archive = scratch.write("logs.zip", zip(&logs.map(|(name, text)| (name.to_owned(), text))));
    assert_eq!(calls(&archive), "total=12");
}
