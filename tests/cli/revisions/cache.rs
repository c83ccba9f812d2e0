//! The cache saves work, and is never stale.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::*;

const WORKER: &str = "--worker-task";

#[test]
fn only_what_changed_is_built_and_counted_again() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "1").exits(0, &["ab", "--pyperformance=math"]);
    assert_eq!(checkout.steps(), "configure compile compile");

    checkout.take("launches", "");
    for selection in ["--pyperformance=math", NBODY] {
        checkout.exits(0, &["ab", selection]);
        assert_eq!((checkout.steps(), checkout.take("launches", WORKER)), (String::new(), vec![]), "{selection}");
    }
    // The same files, committed.
    checkout.commit("Edit");
    assert_eq!(checkout.growth(&["HEAD~", "HEAD", NBODY]), 1);
    assert_eq!((checkout.steps(), checkout.take("launches", "")), (String::new(), vec![]));

    checkout.exits(0, &["ab", "HEAD~", "--pyperformance=nbody,gc_collect"]);
    let workers = checkout.take("launches", WORKER);
    assert!(!workers.is_empty() && workers.iter().all(|worker| worker.contains("gc_collect")), "{workers:?}");
    assert_eq!(checkout.steps(), "");

    checkout.set("IN_C", "0").set("in_lib", "1").exits(0, &["ab", NBODY]);
    assert_eq!(checkout.steps(), "compile");
}

#[test]
fn a_change_to_c_a_header_lib_or_configure_is_never_missed() {
    let checkout = Checkout::new();
    // All have one length, and come within a second or two.
    for (name, percent, steps) in [
        ("IN_C", 3, "configure compile compile"),
        ("IN_HEADER", 4, "compile"),
        ("in_lib", 5, "compile"),
        ("in_lib", 6, ""),
    ] {
        assert_eq!(checkout.set(name, &percent.to_string()).growth(&[NBODY]), percent, "{name}");
        assert_eq!(checkout.steps(), steps, "{name}");
        checkout.set(name, "0");
    }
    assert_eq!(checkout.set("CONFIGURED", "7").growth(&[NBODY]), 7);
    assert_eq!(checkout.steps(), "configure compile");
}

#[test]
fn a_change_to_the_c_compiler_or_its_flags_is_never_missed() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "30");
    assert_eq!(checkout.growth(&[NBODY, "--configure", "'CC=cc -DCOMPILED=200'"]), 10);
    for (compiled, growth) in [(0, 30), (100, 15)] {
        checkout.sh(&format!("printf '#!/bin/sh\nexec cc -DCOMPILED={compiled} \"$@\"' > ../mycc; chmod +x ../mycc"));
        let mut ab = checkout.pystats(&["ab", NBODY, "--format", "json"]);
        assert_eq!(growth_in(&ab.env("CC", checkout.path("mycc")).output().unwrap().into()), growth);
    }
}

#[test]
fn other_options_of_collect_are_another_run() {
    let checkout = Checkout::new();
    checkout.set("IN_C", "1");
    let processes = |count: &str| {
        let changes = parsed(&checkout.exits(0, &["ab", NBODY, "--processes", count, "--format", "json"]));
        ["base", "head"].map(|side| changes[side]["processes"].as_u64().unwrap())
    };
    assert_eq!([processes("2"), processes("4")], [[2, 2], [4, 4]]);
}

#[test]
fn a_scripts_counts_are_used_again_only_while_it_does_the_same_work() {
    let checkout = Checkout::new();
    checkout
        .scratch
        .write("bench.py", format!("echo launch >> {0}/ran; allocate \"$(cat {0}/data)\"", checkout.path("")));
    checkout.scratch.write("data", "0");
    let ab = ["../bench.py", "--processes", "5", "--allow", "allocations"];
    assert_eq!(checkout.set("IN_C", "30").growth(&ab), 30);
    assert_eq!(checkout.take("ran", "").len(), 10);
    assert_eq!(checkout.growth(&ab), 30);
    assert_eq!(checkout.take("ran", "").len(), 2);
    // Head does the work that base did, which vouches for base.
    assert_eq!(checkout.set("IN_C", "0 /* harmless */").growth(&ab), 0);
    assert_eq!(checkout.take("ran", "").len(), 5);

    checkout.scratch.write("data", "200");
    assert_eq!(checkout.set("IN_C", "30").growth(&ab), 10);
}

#[test]
fn a_damaged_run_in_the_cache_is_counted_again() {
    let checkout = Checkout::new();
    assert_eq!(checkout.set("IN_C", "9").growth(&[NBODY]), 9);
    checkout
        .sh("for file in ../cache/revisions/runs/*/*; do head -c 300 \"$file\" > ../cut; mv ../cut \"$file\"; done");
    assert_eq!(checkout.growth(&[NBODY]), 9);
}

/// Starts an `ab` whose compiler first leaves half an object file, and then waits until `../go` is there.
fn stalled(checkout: &Checkout) -> Child {
    let (stalled, go) = (checkout.path("stalled"), checkout.path("go"));
    let wait = format!("for _ in $(seq 1200); do [ -e {go} ] || sleep 0.05; done");
    checkout.scratch.write("stall", format!("echo half > Python/ceval.o; touch {stalled}; {wait}"));
    let mut ab = checkout.pystats(&["ab", NBODY, "--format", "json"]);
    ab.env("BEFORE_COMPILING", format!("sh {}", checkout.path("stall")));
    let child = ab.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let started = Instant::now();
    while !std::path::Path::new(&stalled).exists() {
        assert!(started.elapsed() < Duration::from_secs(60), "the build never began");
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

#[test]
fn an_interrupted_or_killed_build_leaves_a_cache_that_works() {
    for signal in [Signal::INT, Signal::KILL] {
        let checkout = Checkout::new();
        assert_eq!(checkout.set("IN_C", "3").growth(&[NBODY]), 3);
        let mut ab = stalled(checkout.set("IN_C", "8"));
        kill_process(Pid::from_child(&ab), signal).unwrap();
        assert_eq!(ab.wait().unwrap().code(), (signal == Signal::INT).then_some(2));
        checkout.scratch.write("go", "");
        assert_eq!(checkout.growth(&[NBODY]), 8);
    }
}

#[test]
fn two_calls_at_once_take_turns_and_each_judges_the_files_that_it_was_started_on() {
    use std::io::{BufRead, BufReader};

    let checkout = Checkout::new();
    let first = stalled(checkout.set("IN_C", "10"));
    let mut second = checkout.set("IN_C", "20").pystats(&["ab", NBODY, "--format", "json"]);
    let mut second = second.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("waiting for another")));
    checkout.scratch.write("go", "");
    assert_eq!([first, second].map(|ab| growth_in(&ab.wait_with_output().unwrap().into())), [10, 20]);
}

#[test]
fn the_cache_keeps_to_its_bound_and_can_be_emptied() {
    let checkout = Checkout::new();
    checkout.scratch.write("cpython/large", vec![b'x'; 1_200_000]);
    checkout.commit("Large");
    let builds = || checkout.sh("ls ../cache/revisions/builds").lines().count();
    let with_bound = |megabytes: &str| -> Outcome {
        checkout.pystats(&["ab", NBODY, "--format", "json"]).env("PYSTATS_CACHE_MB", megabytes).output().unwrap().into()
    };
    for (percent, megabytes, kept) in [(3, "3", 2), (4, "2", 1), (5, "0", 0), (6, "3", 2)] {
        checkout.set("IN_C", &percent.to_string());
        assert_eq!((growth_in(&with_bound(megabytes)), builds()), (percent, kept));
    }
    let mut unconfigurable = checkout.pystats(&["ab", NBODY, "--configure=--enable-nothing"]);
    let outcome: Outcome = unconfigurable.env("PYSTATS_CACHE_MB", "2").output().unwrap().into();
    assert_has(&outcome.stderr, &["configure failed"]);
    assert_eq!((builds(), growth_in(&with_bound("3"))), (1, 6));
    assert_has(&with_bound("4 GB").stderr, &["PYSTATS_CACHE_MB", "whole number"]);

    assert_has(&checkout.exits(0, &["ab", "--clear-cache"]).stderr, &["MB of builds and runs"]);
    assert_eq!(checkout.sh("cd ../cache/revisions; find . -type f"), "./lock");
}
