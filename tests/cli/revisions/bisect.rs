//! `bisect`.

use serde_json::json;

use super::*;

impl Checkout {
    /// A commit that changes nothing that counts.
    fn harmless(&self) -> String {
        self.sh("echo name >> ACKS");
        self.commit("Thank someone")
    }

    #[track_caller]
    fn bisect(&self, args: &[&str]) -> Value {
        parsed(&self.exits(0, &[&["bisect", "--format", "json"], args].concat()))
    }
}

fn step<'a>(found: &'a Value, commit: &str) -> &'a Value {
    found["steps"].as_array().unwrap().iter().find(|step| step["commit"] == commit).unwrap()
}

#[test]
fn it_skips_what_does_not_build_and_ends_on_the_commit_and_its_changes() {
    let checkout = Checkout::new();
    let good = checkout.harmless();
    checkout.harmless();
    checkout.harmless();
    let broken = checkout.set("IN_C", "oops").commit("Break the build");
    let parent = checkout.set("IN_C", "0").commit("Mend the build");
    let culprit = checkout.set("in_lib", "10").commit("Allocate *more* <b>");
    checkout.harmless();
    let bad = checkout.harmless();

    let found = checkout.bisect(&[&good, "HEAD", NBODY]);
    assert_eq!((&found["first_bad_commit"], &found["candidates"]), (&json!(culprit), &json!([culprit])));
    assert_eq!(found["subject"], "Allocate *more* <b>");
    let results =
        [&good, &broken, &parent, &culprit, &bad].map(|commit| step(&found, commit)["result"].as_str().unwrap());
    assert_eq!(results, ["good", "skipped", "good", "bad", "bad"]);
    assert_has(step(&found, &broken)["cause"].as_str().unwrap(), &["does not build"]);
    assert!(parent.starts_with(found["changes"]["base"]["input"].as_str().unwrap()));
    assert_eq!(found["followed"][0]["explained"], 1.0);

    let shown = checkout.exits(0, &["bisect", &good, "HEAD", NBODY, "--format", "table"]).stdout;
    assert_has(&shown, &[&format!("{culprit} Allocate *more* <b>"), "100.0%", "Headline", "+10.0%"]);
    assert!(!shown.contains("several steps"), "{shown}");
    assert_has(&checkout.exits(0, &["bisect", &good, "HEAD", NBODY]).stdout, &["`Allocate *more* <b>`"]);
}

#[test]
fn a_bad_end_that_does_not_fail_blames_nobody() {
    let checkout = Checkout::new();
    checkout.harmless();
    checkout.set("IN_C", "1").commit("Allocate a little more");
    checkout.refuses(&["bisect", "HEAD~2", "HEAD", NBODY], &["the bad end does not fail"]);
    let found = checkout.bisect(&["HEAD~2", "HEAD", NBODY, "--fail-on", "allocations > +0.5%"]);
    assert_eq!(found["subject"], "Allocate a little more");

    checkout.refuses(&["bisect", "HEAD~2", "HEAD", NBODY, "--fail-on", "allocations > 1"], &["good end", "fails too"]);

    checkout.set("IN_C", "oops").commit("Break the build");
    checkout.refuses(&["bisect", "HEAD~2", "HEAD", NBODY], &["does not build", "oops"]);
}

#[test]
fn ends_that_span_no_range_are_refused_before_anything_is_built() {
    let checkout = Checkout::new();
    checkout.harmless();
    checkout.sh("git checkout -qb side HEAD~");
    checkout.commit("Aside");
    checkout.refuses(&["bisect", "main", "main"], &["the same commit"]);
    checkout.refuses(&["bisect", "main", "main~"], &["must be the older"]);
    checkout.refuses(&["bisect", "side", "main"], &["their merge base", &checkout.sh("git rev-parse main~")]);
    checkout.refuses(&["bisect", "main~", "nowhere"], &["no commit named nowhere"]);
    assert_eq!(checkout.steps(), "");
}

#[test]
fn commits_that_cannot_be_judged_stay_candidates() {
    let checkout = Checkout::new();
    checkout.scratch.write("bench.py", "[ \"$in_lib\" != 1 ]");
    checkout.harmless();
    let broken = checkout.set("IN_C", "oops").commit("Break the build");
    let crashes = checkout.set("IN_C", "10").set("in_lib", "1").commit("Crash");
    let mended = checkout.set("in_lib", "0").commit("Mend it");
    checkout.harmless();
    let found = checkout.bisect(&["HEAD~5", "HEAD", "../bench.py"]);
    assert_eq!((&found["first_bad_commit"], &found["candidates"]), (&Value::Null, &json!([broken, crashes, mended])));
    let shown = checkout.exits(0, &["bisect", "HEAD~5", "HEAD", "../bench.py"]).stdout;
    assert_has(&shown, &["one of 3", "Break the build", "Crash", "Mend it"]);
}

#[test]
fn it_follows_only_the_benchmarks_and_rules_that_failed() {
    let checkout = Checkout::new();
    checkout.scratch.write("other.py", format!("echo >> {}; allocate \"-$in_lib\"", checkout.path("ran")));
    // In between, another rule fails for a while.
    checkout.set("in_lib", "-20").commit("Allocate less");
    checkout.harmless();
    checkout.set("in_lib", "0").commit("Revert that");
    let culprit = checkout.set("in_lib", "10").commit("Allocate more");
    let found = checkout.bisect(&["HEAD~4", "HEAD", NBODY, "../other.py", "--fail-on-each", "allocations < -5%"]);
    assert_eq!((&found["first_bad_commit"], &found["changes"]["benchmarks"]), (&json!(culprit), &json!(["nbody"])));
    assert_eq!(checkout.take("ran", "").len(), 6);
}

#[test]
fn a_change_in_several_steps_says_how_much_this_commit_explains() {
    let checkout = Checkout::new();
    checkout.set("in_lib", "1").commit("A little");
    let culprit = checkout.set("in_lib", "4").commit("More");
    checkout.set("in_lib", "10").commit("The rest");
    let found = checkout.bisect(&["HEAD~3", "HEAD", NBODY]);
    assert_eq!((&found["first_bad_commit"], &found["followed"][0]["explained"]), (&json!(culprit), &json!(0.3)));
    let shown = checkout.exits(0, &["bisect", "HEAD~3", "HEAD", NBODY]).stdout;
    assert_has(&shown, &["30.0%", "came in several steps", "Some came between", "More changed between"]);
}

#[test]
fn a_commit_of_a_merged_branch_is_compared_with_its_own_parent() {
    let checkout = Checkout::new();
    let fork = checkout.sh("git rev-parse HEAD");
    let good = checkout.set("IN_C", "1").commit("On main");
    checkout.sh("git checkout -qb side HEAD~");
    let culprit = checkout.set("in_lib", "10").commit("Aside");
    checkout.sh("git checkout -q main; git merge -q --no-edit side");
    let found = checkout.bisect(&[&good, "HEAD", NBODY]);
    assert_eq!(found["first_bad_commit"], culprit);
    assert!(fork.starts_with(found["changes"]["base"]["input"].as_str().unwrap()));
}
