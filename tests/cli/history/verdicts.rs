//! `series --check`, episodes, and what a history must not be read as.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{MAIN, Tree, commit, day, each};
use crate::changes::attribute_loads;
use crate::gate::defaults::{of_failures, regressions, saved};
use crate::gate::unchecked::unjudged;
use crate::support::*;

/// A results tree of totals, from each night's counts.
fn totals(nights: &[&[(&str, u64)]], edit: impl Fn(usize, &mut Value)) -> Tree {
    let tree = Tree::new();
    for (night, counts) in nights.iter().enumerate() {
        let mut run = saved(&[counts, &[("Object allocations", 1), ("Calls to PyEval_EvalDefault", 1)][..]].concat());
        run["metadata"] = json!({"commit_id": commit(night), "commit_date": day(night), "benchmark_hash": "aaaaaa"});
        edit(night, &mut run);
        tree.write(night, &day(night), [MAIN, ""], "", run.to_string());
    }
    tree
}

fn work(nights: &[u64], edit: impl Fn(usize, &mut Value)) -> Tree {
    let counts: Vec<[(&str, u64); 1]> = nights.iter().map(|millions| [("POP_TOP", millions * 1_000_000)]).collect();
    totals(&counts.iter().map(|night| &night[..]).collect::<Vec<_>>(), edit)
}

#[test]
fn an_unstable_metric_mutes_no_other_and_not_its_own_new_ground() {
    let nights = [60, 102, 100, 100, 100, 100, 112, 112, 100, 100, 100, 100, 117, 115, 115, 115];
    let tripled =
        work(&nights, |night, run| run["Object allocations"] = json!(if night == 15 { 3e7 } else { 1e7 } as u64));
    assert_eq!(of_failures(&json(&["series", &tripled.root(), "--check"]), "rule"), ["allocations".to_owned()].into());
    for (newest, status) in [(1000, 0), (1300, 1)] {
        let nights = [&super::FLAKY[..], &[800, newest]].concat();
        assert_eq!(work(&nights, |_, _| ()).check().status, Some(status), "{newest}");
    }
}

#[test]
fn a_missing_benchmark_is_news_once_and_is_checked_when_it_is_back() {
    let tree = |beta: &[u64], nights| Tree::new().with("alpha", &vec![100; nights]).with("beta", beta);
    let vanished = tree(&[50; 4], 5);
    unjudged(&["series", &vanished.root(), "--check"], &[&format!("missing from {}: beta", commit(4))]);
    warned(&["series", &vanished.root(), "--allow", "beta:missing"], &["beta"]);
    clean(&["series", &vanished.root(), "--check", "--exclude-benchmark", "beta"]);
    warned(&["series", &tree(&[50; 4], 6).root(), "--check"], &["before too: beta"]);
    for (millions, status) in [(50, 0), (55, 1)] {
        let back = tree(&[50; 4], 6);
        back.add(5, [MAIN, ""], "beta", &[("LOAD_FAST", millions)]);
        assert_eq!(back.check().status, Some(status));
        assert_eq!(back.check().stderr.contains(&format!("{}..{}", commit(3), commit(5))), status == 1);
    }
}

#[test]
fn a_newest_run_that_cannot_be_checked_does_not_pass() {
    let newest = |edit: fn(&mut Value)| {
        work(&[100; 5], |night, run| {
            run["_pystats"] = json!({"format_version": 2, "python": "3.13", "built_in_tables": true, "benchmark_loops": {"nbody": 4}});
            if night == 4 {
                edit(run);
            }
        })
    };
    let empty = newest(|run| *run = json!({"__nfiles__": 0, "_defines": {}, "metadata": run["metadata"]}));
    unjudged(&["series", &empty.root(), "--check"], &["recorded nothing"]);
    let crashed = newest(|run| run["_pystats"]["failures"] = json!([{"benchmark": "go", "cause": "it crashed"}]));
    unjudged(&["series", &crashed.root(), "--check"], &["was collected: go"]);
    let damaged = newest(|run| run["_pystats"]["damaged_files"] = json!(1));
    unjudged(&["series", &damaged.root(), "--check"], &["damaged"]);
    let other_loops = newest(|run| run["_pystats"]["benchmark_loops"]["nbody"] = json!(2));
    unjudged(&["series", &other_loops.root(), "--check"], &["nbody (4 to 2)"]);
    unjudged(&["series", &work(&[100], |_, _| ()).root(), "--check"], &["no sound run before"]);
}

#[test]
fn totals_do_not_compare_across_another_suite_or_process_count() {
    let tree = work(&[100, 100, 100, 100, 116], |night, run| {
        if night == 4 {
            run["metadata"]["benchmark_hash"] = json!("bbbbbb");
        }
    });
    let series = tree.json(&[]);
    assert_eq!((&series["events"], &series["largest_steps"]), (&json!([]), &json!([])));
    assert!(each(&series["caveats"], "kind").contains(&"suite".to_owned()));
    unjudged(&["series", &tree.root(), "--check"], &["benchmark_hash"]);

    let both: &[(&str, u64)] = &[("LOAD_FAST", 600_000)];
    let fewer = totals(&[both, both], |night, run| run["__nfiles__"] = json!([10_000, 2000][night]));
    assert_eq!(each(&fewer.json(&[])["caveats"], "kind"), ["spread", "processes"]);
}

#[test]
fn gc_work_and_code_size_are_costs_and_any_metric_can_be_given_a_worse_side() {
    let tree = work(&[100; 5], |night, run| {
        for key in ["GC[0] object visits", "JIT code size", "Frames pushed"] {
            run[key] = json!(if night == 4 { 500_000_000 } else { 100_000_000 });
        }
    });
    let status = |flags: &[&str]| run(&[&["series", &tree.root(), "--check"], flags].concat()).status.unwrap();
    assert_eq!(
        [status(&[]), status(&["--metric", "GC[0] object visits"]), status(&["--metric", "JIT code size"])],
        [1; 3]
    );
    unjudged(&["series", &tree.root(), "--check", "--metric", "Frames pushed"], &["--higher-is-worse"]);
    assert_eq!(status(&["--metric", "Frames pushed", "--higher-is-worse", "Frames*"]), 1);
    assert_eq!(status(&["--metric", "Frames pushed", "--lower-is-worse", "Frames*"]), 0);
    refused(&["series", &tree.root(), "--higher-is-worse", "ups"], &["did you mean uops?"]);
}

#[test]
fn a_regression_that_was_soon_fixed_is_an_episode() {
    let tree = work(&[100, 100, 100, 100, 100, 100, 137, 137, 100, 100, 100, 100], |_, _| ());
    let series = tree.json(&[]);
    assert_eq!((&series["events"], series["episodes"].as_array().unwrap().len()), (&json!([]), 1));
    let episode = &series["episodes"][0];
    let commits = ["previous_commit", "commit", "last_commit", "ended_commit"].map(|field| episode[field].clone());
    assert_eq!(commits, [5, 6, 7, 8].map(|night| json!(commit(night))));
    assert_eq!((&episode["change"], &episode["movers"][0]["name"]), (&json!(0.37), &json!("POP_TOP")));
    let ranges = [[5, 6], [7, 8]].map(|nights| nights.map(commit).join(".."));
    assert_has(&clean(&["series", &tree.root()]), &["Episodes", "+37.0%", &ranges[0], &ranges[1]]);
}

#[test]
fn changes_rank_by_what_is_at_stake() {
    let [before, after] = [(100, 40), (121, 120)].map(|(millions, generic)| {
        [("POP_TOP", millions * 1_000_000), ("STORE_SUBSCR", generic), ("STORE_SUBSCR_DICT", 140)]
    });
    let tree = totals(&[&before, &before, &before, &after, &after, &after], |_, _| ());
    let series = tree.json(&["--metric", "hit-rate[STORE_SUBSCR]"]);
    for list in ["events", "largest_steps"] {
        assert_eq!(each(&series[list], "metric"), ["instructions", "hit-rate[STORE_SUBSCR]"]);
    }
}

#[test]
fn since_checks_every_run_after_a_commit() {
    let tree = work(&[100, 100, 100, 100, 121, 121], |_, _| ());
    assert_eq!(tree.check().status, Some(0));
    let outcome = run(&["series", &tree.root(), "--since", &commit(3)]);
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (Some(1), 1));
    assert_has(&outcome.stderr, &[&format!("{}..{}", commit(3), commit(4))]);
    clean(&["series", &tree.root(), "--since", &commit(4)]);
    warned(&["series", &tree.root(), "--since", &commit(5)], &["no run after"]);
    refused(&["series", &tree.root(), "--since", "abcdef0"], &["--since abcdef0"]);
}

#[test]
fn a_tier_2_line_without_uops_gets_a_caveat() {
    let tree = Tree::new().with("nbody", &[100]);
    tree.add(0, [MAIN, "-NOGIL,PYTHON_UOPS"], "nbody", &[]);
    let has_caveat =
        |flags: &[&str]| each(&tree.json(flags)["caveats"], "message").concat().contains("Tier 2 never ran");
    assert_eq!((has_caveat(&["--config", "NOGIL,PYTHON_UOPS"]), has_caveat(&[])), (true, false));
}

#[test]
fn a_joined_name_without_specialized_forms_stays_out_of_a_hit_rate() {
    let (old, new) = (data("dumps/3.13/nbody"), data("dumps/3.14/nbody"));
    let series = json(&["series", &old, &new, "--metric", "hit-rate[LOAD_CONST]"]);
    assert_eq!(series["series"][0]["points"][1]["mean"], value(&new, "hit-rate[LOAD_CONST]"));
}

#[test]
fn a_renamed_perf_event_and_a_ratio_of_costs_are_not_passed() {
    let nights = |instructions: u64, suffix: &str| {
        let scratch = Scratch::new();
        for night in 0..5 {
            let (count, suffix) = if night == 4 { (instructions, suffix) } else { (1000, "") };
            let rows = format!("{count},,instructions,9,100.00,,\n1000,,cycles{suffix},9,100.00,,\n");
            scratch.write(&format!("{night}-{}/perf.csv", commit(night)), rows);
        }
        scratch
    };
    let renamed = nights(1000, ":u");
    unjudged(&["series", &renamed.path(""), "--check"], &["but not at", ": cycles."]);
    clean(&["series", &renamed.path(""), "--allow", "cycles", "--allow", "cycles:u"]);
    for (instructions, status) in [(2000, 0), (500, 1)] {
        let scratch = nights(instructions, "");
        let ratio = ["series", &scratch.path(""), "--check", "--metric", "instructions / cycles"];
        unjudged(&ratio, &["--lower-is-worse"]);
        assert_eq!(run(&[&ratio[..], &["--lower-is-worse", "instructions / cycles"]].concat()).status, Some(status));
    }
}

/// The exit status, what failed, and the benchmarks that were and were not checked.
fn verdict(args: &[&str]) -> Value {
    let outcome = run(&[args, &["--check", "--format", "json"]].concat());
    let result: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
    let check = &result["check"];
    let failures = ["benchmark", "rule", "metric", "base", "head"].map(|field| each(&check["failures"], field));
    json!([outcome.status, check["outcome"], failures, check["covered"], each(&check["unchecked"], "benchmarks")])
}

fn both_verdicts(base: &str, head: &str, options: &[&str]) -> [Value; 2] {
    [&["changes", base, head][..], &["series", base, base, base, base, head]]
        .map(|args| verdict(&[args, options].concat()))
}

#[test]
fn a_failure_in_a_series_names_the_functions_that_changes_does() {
    let [base, head] = ["base", "head"].map(|side| data(&format!("functions/{side}.json")));
    let functions = |args: &[&str]| each(&json(&[args, &["--check"]].concat())["check"]["failures"], "functions");
    let of_two = functions(&["changes", &base, &head]);
    assert_has(&of_two.concat(), &["\"function\":"]);
    assert_eq!(functions(&["series", &base, &base, &head]), of_two);
}

#[test]
fn a_picked_metric_that_has_lost_its_value_is_not_passed() {
    let tree = work(&[100; 5], |night, run| run["Frames pushed"] = json!(u64::from(night < 4)));
    let ratio = "allocations / Frames pushed";
    unjudged(&["series", &tree.root(), "--check", "--metric", ratio, "--higher-is-worse", "*"], &["no value", ratio]);
}

#[test]
fn real_regressions_get_one_verdict() {
    let scratch = Scratch::new();
    let path = regressions(&scratch);
    for name in ["float-malloc", "call-general", "gc-threshold", "guard-misses", "no-superinstructions"] {
        let [of_two, of_series] = both_verdicts(&path("base"), &path(name), &[]);
        assert_eq!((&of_two[0], &of_two), (&json!(1), &of_series), "{name}");
    }
}

/// One benchmark on one side: hits, generic executions, other instructions and allocations, in tens of thousands;
/// then its processes, of which there may be none, and by how many percent each does more than the one before.
type Side = ([u64; 4], u64, u64);

fn sides() -> impl Strategy<Value = [Side; 2]> {
    let near = |usual: u64| prop_oneof![5 => Just(usual), 2 => usual - 1..=usual + 3, 1 => 0..3 * usual];
    let processes = || prop_oneof![1 => Just(0), 15 => 1..4_u64];
    let side = || ([near(50), near(2), near(100), near(40)], processes(), prop_oneof![3 => Just(0), 1 => 1..30_u64]);
    [side(), side()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 20, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn two_runs_and_a_series_of_them_get_one_verdict(
        benchmarks in prop::collection::btree_map(prop::sample::select(vec!["2to3", "go", "json"]), sides(), 0..3),
        options in prop::sample::select(vec![
            &[][..],
            &["--allow", "go:*"],
            &["--allow", "missing", "--max-drop", "0.5"],
            &["--same-benchmarks"],
            &["--exclude-benchmark", "json"],
            &["--allow", "*", "--fail-on", "allocations / instructions > +1%", "--fail-on-each", "hit-rate[*] < -1pt"],
        ]),
    ) {
        let scratch = Scratch::new();
        let steady = [([50, 2, 100, 40], 1, 0); 2];
        for (name, sides) in benchmarks.into_iter().chain([("nbody", steady)]) {
            for (side, (counts, processes, percent)) in ["base", "head"].into_iter().zip(sides) {
                for process in 0..processes {
                    let [hits, generic, other, allocations] = counts.map(|count| count * 100 * (100 + process * percent));
                    let text = attribute_loads(hits, 0, generic, other);
                    let text = map_counts(&text, |key, count| if key == "Object allocations" { allocations } else { count });
                    scratch.write(&format!("{side}/{name}/{process}.txt"), text);
                }
            }
        }
        let [of_two, of_series] = both_verdicts(&scratch.path("base"), &scratch.path("head"), options);
        prop_assert_eq!(of_two, of_series);
    }
}
