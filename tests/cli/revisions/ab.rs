//! What `ab` compares, and what it says.

use super::*;

#[test]
fn it_prints_what_changes_does_of_the_saved_runs_and_exits_alike() {
    let checkout = Checkout::new();
    let base = checkout.sh("git rev-parse HEAD");
    checkout.set("IN_C", "10");
    let mut ours = parsed(&checkout.exits(1, &["ab", NBODY, "../bench.py", "--save", "../runs", "--format", "json"]));
    let mut theirs = parsed(
        &checkout.exits(1, &["changes", "../runs/base.json", "../runs/head.json", "--check", "--format", "json"]),
    );
    assert_eq!(ours["benchmarks"], serde_json::json!(["bench", "nbody"]));
    assert_eq!(ours["head"]["input"].take(), "the working tree");
    assert!(base.starts_with(ours["base"]["input"].take().as_str().unwrap()));
    theirs["base"]["input"].take();
    theirs["head"]["input"].take();
    assert_eq!(ours, theirs);
    for (side, is_dirty) in [("base", false), ("head", true)] {
        let saved: Value = serde_json::from_str(&read(checkout.path(&format!("runs/{side}.json")))).unwrap();
        assert_eq!(
            (&saved["metadata"]["commit_id"], &saved["metadata"]["commit_dirty"]),
            (&base.as_str().into(), &is_dirty.into())
        );
    }

    assert_has(&checkout.exits(1, &["ab", NBODY]).stdout, &["Check failed", "nbody"]);
    checkout.exits(0, &["ab", NBODY, "--allow", "allocations", "-o", "../page.html"]);
    assert_has(&read(checkout.path("page.html")), &["<html"]);
}

#[test]
fn the_base_is_where_the_branch_left_the_newest_main() {
    let checkout = Checkout::new();
    let upstream = checkout.set("in_lib", "100").commit("Upstream, which the local main lacks");
    checkout.sh(&format!(
        "git update-ref refs/remotes/upstream/main {upstream}; git checkout -qb work; git branch -f main HEAD~"
    ));
    checkout.set("IN_C", "10").commit("Ours");
    checkout.set("IN_HEADER", "10");
    assert_eq!(checkout.growth(&[NBODY]), 10);
    assert_eq!(checkout.growth(&["main", NBODY]), 120);
    assert_eq!(checkout.growth(&["main", "HEAD", "../bench.py"]), 110);

    checkout.sh("git branch -qD main; git update-ref -d refs/remotes/upstream/main");
    checkout.refuses(&["ab", NBODY], &["no merge base", "name the base"]);
}

#[test]
fn new_and_deleted_files_belong_to_the_working_tree_and_ignored_ones_do_not() {
    let checkout = Checkout::new();
    checkout.set("in_lib", "25").commit("Slow");
    checkout
        .sh("rm Lib/extra; echo in_lib=50 > 'Lib/new é'; echo in_lib=900 > Lib/z; echo /Lib/z >> .git/info/exclude");
    assert_eq!(checkout.growth(&[NBODY]), 20);
    checkout.sh("rm 'Lib/new é'; git checkout Lib/extra; git update-index --assume-unchanged Lib/extra");
    checkout.set("in_lib", "150");
    assert_eq!(checkout.growth(&[NBODY]), 100);
}

#[test]
fn a_build_that_fails_gives_the_end_of_its_log_and_where_the_rest_is() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "oops");
    let stderr = checkout.exits(2, &["ab", NBODY, "--quiet"]).stderr;
    assert_has(&stderr, &["oops", "the working tree does not build: make failed"]);
    assert_has(&read(stderr.trim_end().rsplit_once("the whole log is ").unwrap().1), &["echo compile", "oops"]);
    checkout.set("IN_C", "5");
    assert_eq!(checkout.growth(&[NBODY]), 5);

    checkout.refuses(&["ab", NBODY, "--configure", "--enable-nothing"], &["unrecognized option", "configure failed"]);
    checkout.sh("rm configure");
    checkout.refuses(&["ab", NBODY], &["no configure script"]);
}

#[test]
fn configure_gets_its_arguments_as_a_shell_would_split_them_and_nothing_is_expanded() {
    let checkout = Checkout::new();
    checkout.exits(0, &["ab", NBODY, "--configure", "--with-a 'CC=cc -DX'", "--configure=--with-b=$HOME;*"]);
    assert_eq!(checkout.take("steps", "configure"), ["configure --enable-pystats --with-a CC=cc -DX --with-b=$HOME;*"]);
    checkout.refuses(&["ab", "--configure", "'CC=cc"], &["a quote is not closed"]);
}

#[test]
fn a_benchmark_that_crashes_on_one_side_cannot_pass() {
    let checkout = Checkout::new();
    checkout.scratch.write("crash.py", "[ \"$in_lib\" = 0 ]");
    checkout.set("in_lib", "1");
    for _ in 0..2 {
        assert_has(&checkout.exits(2, &["ab", NBODY, "../crash.py"]).stderr, &["cannot judge", "crash"]);
    }
    checkout.refuses(&["ab", "../crash.py"], &["the working tree has no counts: crash failed"]);
}

#[test]
fn dumps_are_kept_for_each_side_even_if_the_counts_were_cached() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "10").exits(1, &["ab", NBODY]);
    checkout.exits(1, &["ab", NBODY, "--keep-dumps", "../dumps"]);
    assert_eq!(growth_in(&checkout.run(&["changes", "../dumps/base", "../dumps/head", "--format", "json"])), 10);
}

#[test]
fn benchmarks_can_be_picked_whether_they_are_cached_or_not() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "1");
    let picked = |options: &[&str]| {
        parsed(&checkout.exits(0, &[&["ab", "--pyperformance=math", "--format=json"], options].concat()))["benchmarks"]
            .take()
    };
    assert_eq!(picked(&["--benchmark", "*lu"]), serde_json::json!(["scimark_lu"]));
    assert_eq!(picked(&[]), serde_json::json!(["nbody", "scimark_fft", "scimark_lu"]));
    assert_eq!(picked(&["--exclude-benchmark", "scimark*"]), serde_json::json!(["nbody"]));
    checkout.refuses(&["ab", NBODY, "--benchmark=nbody", "--benchmark=nobody"], &["nobody"]);
}

#[test]
fn it_warns_of_a_comparison_that_cannot_show_the_change() {
    let checkout = Checkout::new();
    assert_has(&checkout.exits(0, &["ab", NBODY]).stderr, &["have the same files"]);
    checkout.scratch.write("cpython/Python/bytecodes.c", "");
    assert_has(&checkout.exits(0, &["ab", NBODY]).stderr, &["make regen-cases"]);
}

#[test]
fn mistakes_are_refused_before_anything_is_built() {
    let checkout = Checkout::new();
    checkout.refuses(&["ab", "mian"], &["no commit named mian", "no such script"]);
    checkout.refuses(&["ab", "main", "HEAD", "missing.py"], &["missing.py"]);
    checkout.refuses(&["ab", "--repo", "../missing"], &["missing", "--repo names a git checkout"]);
    checkout.refuses(&["ab", "--cpython", "."], &["--repo names the checkout"]);
    checkout.refuses(&["ab", "-o", "../missing/out.md"], &["cannot write"]);
    checkout.refuses(&["ab", "--save", "../bench.py"], &["cannot write"]);
    checkout.refuses(&["ab", "--save", "..", "-o", "../base.json"], &["two different outputs"]);
    checkout.sh("touch main");
    checkout.refuses(&["ab", "main"], &["both a script and a commit", "./main"]);
    assert_eq!(checkout.steps(), "");
}
