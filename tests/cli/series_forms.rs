//! A history gives the same series and the same verdict in every form, whatever its benchmarks are called.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::archives::{gzip, tar, zip};
use crate::support::*;

const NIGHTS: usize = 5;

#[derive(Debug)]
struct Recipe {
    benchmarks: Vec<String>,
    /// The benchmark that does twice the work, and from which night on.
    slower: Option<(prop::sample::Index, usize)>,
}

/// Names that could be taken for a step, a shard, a commit, a date or a saved run's, and any others.
fn name() -> impl Strategy<Value = String> {
    let awkward = [
        "3-body",
        "test_pystats",
        "pystats",
        "pystats-a",
        "db_shard",
        "shard_io",
        "deadbeef",
        "fix_20260109",
        "results",
    ];
    prop_oneof![3 => prop::sample::select(awkward.to_vec()).prop_map(str::to_owned), 1 => "[a-z]{3}[a-z0-9_+,. -]{0,6}[a-z]"]
}

fn recipe() -> impl Strategy<Value = Recipe> {
    let slower = prop::option::weighted(0.8, (any::<prop::sample::Index>(), 3..NIGHTS));
    (prop::collection::btree_set(name(), 2..4), slower)
        .prop_map(|(benchmarks, slower)| Recipe { benchmarks: benchmarks.into_iter().collect(), slower })
}

fn dumps(recipe: &Recipe, night: usize) -> Vec<(String, String)> {
    let real = files(data("dumps/3.14/nbody"));
    let mut dumps = Vec::new();
    for (at, benchmark) in recipe.benchmarks.iter().enumerate() {
        let is_slower =
            recipe.slower.is_some_and(|(which, from)| which.index(recipe.benchmarks.len()) == at && night >= from);
        for (process, (_, text)) in real.iter().take(2).enumerate() {
            let text = map_counts(text, |key, count| {
                if is_slower && key.starts_with("Object allocations") { 2 * count + 100_000 } else { count }
            });
            dumps.push((format!("{benchmark}/{:040x}.txt", 100 * night + 10 * at + process), text));
        }
    }
    dumps
}

/// The arguments that give the history in each form. The folder of dumps comes first.
fn forms(scratch: &Scratch, recipe: &Recipe) -> Vec<Vec<String>> {
    let (mut all, mut in_turn) = (Vec::new(), Vec::new());
    for night in 0..NIGHTS {
        let (day, dumps) = (format!("2026-01-0{}", night + 1), dumps(recipe, night));
        for (name, text) in &dumps {
            scratch.write(&format!("dated/{day}/{name}"), text);
            scratch.write(&format!("numbered/{night}-abcdef{night}/{name}.gz"), gzip(text.as_bytes()));
            all.push((format!("history/{day}/{name}"), text.clone()));
        }
        let run = scratch.path(&format!("dated/{day}"));
        let saved = scratch.write(&format!("saved/{day}.json"), clean(&["merge", &run]));
        let zipped = scratch.write(&format!("zips/{day}.zip"), zip(&dumps));
        clean(&["suite", &run, "--out-dir", &scratch.path("suites"), "--prefix", &day]);
        in_turn.push([run, saved, zipped][night % 3].clone());
    }
    scratch.write("history.tgz", gzip(&tar(&all)));
    let mut piped = in_turn.clone();
    piped[NIGHTS - 1] = "-".to_owned();
    let whole = ["dated", "numbered", "saved", "zips", "suites", "history.tgz"].map(|name| vec![scratch.path(name)]);
    whole.into_iter().chain([in_turn, piped]).collect()
}

/// What does not depend on the steps' names.
fn answers(inputs: &[String], options: &[&str], newest: &str) -> Value {
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    let mut command = command(&[&["series", "--format", "json"], options, &inputs].concat());
    let outcome = Outcome::from(command.write_stdin(newest).output().unwrap());
    let series: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
    let fields = |event: &Value| {
        Value::from_iter(["metric", "benchmark", "n", "before", "after"].map(|field| event[field].clone()))
    };
    let events = Value::from_iter(series["events"].as_array().unwrap().iter().map(fields));
    Value::from_iter([outcome.status.into(), events, series["series"].clone()])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_form_gives_the_same_series_and_verdict(recipe in recipe()) {
        let scratch = Scratch::new();
        let forms = forms(&scratch, &recipe);
        let newest = read(scratch.path(&format!("saved/2026-01-0{NIGHTS}.json")));
        for options in [&["--variant", "*"][..], &["--check"]] {
            let expected = answers(&forms[0], options, &newest);
            let starts_now = recipe.slower.is_some_and(|(_, from)| from == NIGHTS - 1);
            prop_assert_eq!(&expected[0], i32::from(starts_now && options == ["--check"]));
            prop_assert_eq!(expected[1].as_array().unwrap().is_empty(), recipe.slower.is_none());
            for form in &forms[1..] {
                prop_assert!(answers(form, options, &newest) == expected, "{options:?} for {form:?}");
            }
        }
        let queried = value(&scratch.path("dated/2026-01-05"), "instructions");
        let series = json(&["series", &forms[0][0], "--metric", "instructions"]);
        prop_assert_eq!(&series["series"][0]["points"][NIGHTS - 1]["mean"], queried);
    }
}
