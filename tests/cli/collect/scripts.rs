//! The user's own benchmarks, and what is saved of them.

use super::Bench;
use crate::support::*;

#[test]
fn each_script_is_a_benchmark_and_its_children_count() {
    let bench = Bench::with_scripts(&[("bench/alone.py", ""), ("bench/parent.py", "dump")]);
    bench.collect(&["bench/alone.py", "bench/parent.py", "-o", "run.json", "--keep-dumps", "kept"]);
    assert_eq!(bench.dumps_in("run.json"), "alone=3 parent=6");
    assert_eq!(bench.dumps_in("kept"), "alone=3 parent=6");
    bench.fails(&["bench/alone.py", "--keep-dumps", "kept"], &["kept/alone: is not empty"]);
}

#[test]
fn a_child_that_ends_after_its_parent_still_counts() {
    let bench = Bench::with_scripts(&[("late.py", "(sleep 0.2; dump) > /dev/null 2>&1 &")]);
    bench.collect(&["late.py", "--processes", "1", "-o", "run.json"]);
    assert_eq!(bench.dumps_in("run.json"), "late=2");
}

#[test]
fn the_dump_of_a_process_that_never_counted_is_left_out() {
    let child = format!("(FAKE_DUMP='{}'; dump)", data("mishaps/3.12-never-on.txt"));
    let bench = Bench::with_scripts(&[("parent.py", &child)]);
    bench.collect(&["parent.py", "-o", "run.json"]);
    assert_eq!(bench.saved("run.json")["__nfiles__"], 3);
}

#[test]
fn names_and_arguments_pass_through_no_shell() {
    let script = "-a b;$(touch x).py";
    let bench = Bench::with_scripts(&[(script, r#"printf '[%s]' "$PYTHONSTATS" "$@" > seen"#)]);
    bench.collect(&[&format!("./{script}"), "-o", "run.json", "--", "*", "two words", "$HOME", "", "-o"]);
    assert_eq!(read(bench.path("seen")), "[1][*][two words][$HOME][][-o]");
    assert_eq!(bench.dumps_in("run.json"), "-a b;$(touch x)=3");
}

#[test]
fn benchmarks_get_distinct_names() {
    let bench = Bench::with_scripts(&[("a/run.py", ""), ("b/run.py", "")]);
    bench.collect(&["a/run.py", "b/run.py", "--processes", "1", "-o", "run.json"]);
    assert_eq!(bench.dumps_in("run.json"), "a-run=1 b-run=1");
    let long = "ß".repeat(300);
    let names = ["2024-01-01", "shard-1", "total", "größe", "a.tar.gz", "../up", ".git", "__MACOSX", "a/b%2F", &long];
    for (index, name) in names.into_iter().enumerate() {
        let kept = format!("kept{index}");
        bench.collect(&["--name", name, "--processes=1", "-o", "run.json", "--keep-dumps", &kept, "--", "a/run.py"]);
        assert_eq!([bench.dumps_in("run.json"), bench.dumps_in(&kept)], [format!("{name}=1"), format!("{name}=1")]);
    }
    bench.fails(&["a/run.py", "a/run.py"], &["two benchmarks would be named a-run"]);
    bench.fails(&["--name", "", "a/run.py"], &["cannot be empty"]);
    bench.fails(&["--name", "both", "a/run.py", "b/run.py"], &["there are 2 scripts"]);
    bench.fails(&["--", "-m", "unittest"], &["needs a --name"]);
}

#[test]
fn shards_cover_each_benchmark_once_in_whatever_order_they_were_named() {
    let bench = Bench::with_scripts(&[("a.py", ""), ("b.py", ""), ("c.py", "")]);
    bench.collect(&["a.py", "b.py", "c.py", "--shard", "1/2", "-o", "1.json", "--keep-dumps", "kept"]);
    for first in ["1.json", "kept"] {
        assert_has(&run(&["query", &bench.path(first), "instructions"]).stderr, &["lacks shard 2/2"]);
    }
    bench.collect(&["b.py", "c.py", "a.py", "--shard", "2/2", "-o", "2.json"]);
    let [one, two, merged] = ["1.json", "2.json", "run.json"].map(|name| bench.path(name));
    clean(&["merge", &one, &two, "-o", &merged]);
    assert_eq!(bench.dumps_in("run.json"), "a=3 b=3 c=3");

    bench.collect(&["a.py", "--shard", "1/2", "-o", "1.json"]);
    assert_has(&bench.collect(&["a.py", "--shard", "2/2", "-o", "2.json"]), &["this one has none"]);
    warned(&["merge", &one, &two, "-o", &merged], &[]);
    assert_eq!(bench.dumps_in("run.json"), "a=3");
    for shard in ["0/2", "3/2", "1", "1/0"] {
        bench.fails(&["a.py", "--shard", shard], &["I from 1 to N"]);
    }
}

#[test]
fn the_source_tree_gives_names_and_the_commit() {
    let mut bench = Bench::with_scripts(&[("a.py", "")]);
    let tree = checkout(&bench.scratch, "cpython", 14, |table| table.replace("\"VECTOR\"", "\"MY_CALL\""));
    let commit = |change: &str| {
        let git = "GIT_COMMITTER_DATE=2026-01-02T03:04:05+01:00 git -c user.name=test -c user.email=test@example.org";
        let script = format!("{change} && git add . && {git} commit -qm change && git rev-parse --short HEAD");
        shell(&script, &tree).stdout.trim().to_owned()
    };
    let built = commit("git init -q");
    bench.build = format!(r#""source_tree": "{tree}", "revision": "{built}""#);

    let needs_no_build = commit("touch Lib/new.py");
    bench.collect(&["a.py", "-o", "run.json", "--keep-dumps", "kept"]);
    for run in ["run.json", "kept"] {
        assert_has(&clean(&[&bench.path(run)]), &["(my call)"]);
    }
    let expected = serde_json::json!({
        "python_version": "3.14.0",
        "python_config_args": "--enable-pystats",
        "commit_id": needs_no_build,
        "commit_date": "2026-01-02T03:04:05+01:00",
        "commit_dirty": false,
    });
    assert_eq!(bench.saved("run.json")["metadata"], expected);

    commit("touch Python/new.c");
    assert_has(&bench.collect(&["a.py", "-o", "run.json"]), &["did you run make?"]);
    assert_eq!(bench.saved("run.json")["metadata"]["commit_id"], built);
}
