//! `series` over many runs: results trees, lasting changes and the alarm.

mod bisect_command;
mod verdicts;

use serde_json::{Value, json};

use crate::support::*;

const MAIN: &str = "linux-x86_64-python-main";

/// Writes runs whose counts are those of one real dump, but for the instructions that a test adds.
struct Tree {
    scratch: Scratch,
    plain: serde_json::Map<String, Value>,
}

fn commit(night: usize) -> String {
    // Falling, so that no test passes by the order of names.
    format!("{:x}", 0xfff_ffff - night * 0x1_0101)
}

fn day(night: usize) -> String {
    format!("2026-{:02}-{:02}", 1 + night / 28, 1 + night % 28)
}

impl Tree {
    fn new() -> Self {
        let saved = json(&[&data("mishaps/3.14-plain.txt")]);
        let plain = counters(&saved).into_iter().map(|(key, count)| (key, count.into())).collect();
        Self { scratch: Scratch::new(), plain }
    }

    fn root(&self) -> String {
        self.scratch.path("results")
    }

    /// `millions` of each opcode.
    fn saved(&self, night: usize, time: &str, millions: &[(&str, u64)]) -> String {
        let mut saved = self.plain.clone();
        for (opcode, millions) in millions {
            saved.insert(format!("opcode[{opcode}].execution_count"), (millions * 1_000_000).into());
        }
        saved.insert("metadata".into(), json!({"commit_id": commit(night), "commit_date": time}));
        serde_json::to_string_pretty(&saved).unwrap()
    }

    fn write(&self, night: usize, day: &str, [runner, flags]: [&str; 2], suffix: &str, text: String) {
        let (day, commit) = (day.replace('-', ""), commit(night));
        let run = format!("bm-{day}-{runner}-3.14.0-{commit}");
        self.scratch.write(&format!("results/bm-{day}-3.14.0-{commit}{flags}/{run}-pystats{suffix}.json"), text);
    }

    fn add(&self, night: usize, config: [&str; 2], benchmark: &str, millions: &[(&str, u64)]) {
        let saved = self.saved(night, &format!("{}T03:00:00+00:00", day(night)), millions);
        self.write(night, &day(night), config, &format!("-{benchmark}"), saved);
    }

    /// A benchmark that loads this many million locals on each night.
    fn with(self, benchmark: &str, nights: &[u64]) -> Self {
        for (night, millions) in nights.iter().enumerate() {
            self.add(night, [MAIN, ""], benchmark, &[("LOAD_FAST", *millions)]);
        }
        self
    }

    fn json(&self, args: &[&str]) -> Value {
        json(&[&["series", &self.root(), "--metric", "instructions"], args].concat())
    }

    fn check(&self) -> Outcome {
        run(&["series", &self.root(), "--check"])
    }
}

fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

const FLAKY: [u64; 12] = [800, 800, 1000, 800, 1000, 1000, 1000, 800, 1000, 800, 800, 1000];

#[test]
fn lasting_changes_lead_and_noise_does_not() {
    let tree = Tree::new()
        .with("slower", &[100, 100, 100, 100, 100, 120, 120, 120, 120, 120, 120, 120])
        .with("faster", &[100, 100, 100, 100, 100, 100, 100, 100, 50, 50, 50, 50])
        .with("slightly", &[100, 100, 100, 100, 100, 103, 103, 103, 103, 103, 103, 103])
        .with("blip", &[100, 100, 100, 88, 100, 100, 100, 100, 100, 100, 100, 100])
        .with("lately", &[100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 110, 110])
        .with("flaky", &FLAKY);
    let series = tree.json(&[]);
    let events = &series["events"];
    assert_eq!(each(events, "benchmark"), ["faster", "slower", "slightly", "lately"]);
    assert_eq!(each(events, "commit"), [8, 5, 5, 10].map(commit));
    assert_eq!(each(events, "previous_commit"), [7, 4, 4, 9].map(commit));
    assert_eq!(each(events, "confirmed"), ["true", "true", "true", "false"]);
    assert_eq!(events[1]["after"].as_f64().unwrap() - events[1]["before"].as_f64().unwrap(), 20e6);
    let mover = &events[1]["movers"][0];
    assert_eq!(mover["name"], "LOAD_FAST");
    assert_eq!(mover["after"].as_f64().unwrap() - mover["before"].as_f64().unwrap(), 20e6);
    assert_eq!(each(&series["unstable"], "benchmark"), ["flaky"]);
    assert_eq!(each(&tree.json(&["--min-change", "5", "--variant", "s*"])["events"], "benchmark"), ["slower"]);

    let screen = clean(&["series", &tree.root()]);
    let lines: Vec<&str> = screen.lines().collect();
    assert_eq!(lines[2], format!("{}..{}  2026-01-09", commit(7), commit(8)));
    assert_has(lines[3], &["faster", "instructions", "-50.0%", "LOAD_FAST -50M"]);
    assert_has(screen.split_once("Not yet confirmed").unwrap().1, &["lately", "Unstable", "flaky"]);
}

#[test]
fn the_alarm_is_for_the_newest_run_getting_worse() {
    for (nights, status) in [
        (&[100, 100, 100, 100, 100, 105][..], 1),
        (&[100, 100, 100, 100, 100, 95], 0),
        (&[100, 100, 100, 100, 105, 105], 0),
        (&[100, 100, 100, 100, 80, 100], 0),
        (&FLAKY, 0),
    ] {
        let outcome = Tree::new().with("nbody", nights).check();
        assert_eq!(outcome.status, Some(status), "{nights:?}");
        let failure = format!("check failed: In {}..{}, nbody: instructions went from", commit(4), commit(5));
        assert_eq!(outcome.stderr.contains(&failure), status == 1, "{}", outcome.stderr);
    }
    assert_eq!(Tree::new().with("nbody", &[100, 200]).check().status, Some(1));
}

#[test]
fn a_hit_rate_sounds_the_alarm_when_slow_executions_grow() {
    for (hits, generic, status) in [(50, 50, 1), (10, 10, 0)] {
        let tree = Tree::new();
        for night in 0..5 {
            tree.add(night, [MAIN, ""], "nbody", &[("FOR_ITER_LIST", 90), ("FOR_ITER", 10)]);
        }
        tree.add(5, [MAIN, ""], "nbody", &[("FOR_ITER_LIST", hits), ("FOR_ITER", generic)]);
        let outcome = tree.check();
        assert_eq!(outcome.status, Some(status), "{}", outcome.stderr);
        assert_eq!(outcome.stderr.contains("nbody: the hit rate of FOR_ITER fell from 90.0% to 50.0%"), status == 1);
    }
}

#[test]
fn a_rare_family_sounds_no_alarm_and_one_in_an_unstable_benchmark_does() {
    let flaky = [&FLAKY[..], &[800]].concat();
    for (nights, status) in [(&[800; 13][..], 1), (&[80_000; 13], 0), (&flaky, 1)] {
        let tree = Tree::new();
        for (night, loads) in nights.iter().enumerate() {
            let generic = if night == 12 { 50 } else { 10 };
            let millions = [("LOAD_FAST", *loads), ("FOR_ITER_LIST", 100 - generic), ("FOR_ITER", generic)];
            tree.add(night, [MAIN, ""], "nbody", &millions);
        }
        assert_eq!(tree.check().status, Some(status), "{nights:?}");
    }
}

#[test]
fn commit_dates_order_the_steps_and_an_empty_run_is_a_gap() {
    let tree = Tree::new();
    // By the clock on the wall, the second is the earlier.
    for (night, time) in [(0, "2026-01-09T12:00:00+09:00"), (1, "2026-01-09T01:00:00-07:00")] {
        tree.write(night, "2026-01-09", [MAIN, ""], "-nbody", tree.saved(night, time, &[]));
    }
    let metadata = json!({"commit_id": commit(2), "commit_date": "2026-01-08T23:00:00Z"});
    let empty = json!({"__nfiles__": 0, "_specialized_instructions": [], "_defines": {}, "metadata": metadata});
    tree.write(2, "2026-01-08", [MAIN, ""], "", empty.to_string());
    tree.scratch
        .write("results/bm-20260110-3.14.0-abcdef0/bm-20260110-linux-x86_64-python-main-3.14.0-abcdef0.json", "{}");

    let series = tree.json(&[]);
    assert_eq!(each(&series["steps"], "commit"), [2, 0, 1].map(commit));
    assert_eq!(each(&series["series"][0]["points"], "relative"), ["null", "1.0", "1.0"]);
    assert_has(&warned(&["series", &tree.root(), "--strict"], &["note: ", "recorded nothing"]), &["2026-01-09"]);
}

#[test]
fn flags_machines_and_forks_are_other_lines_of_history() {
    let tree = Tree::new().with("nbody", &[100, 100, 100]);
    let others = [
        ("JIT", [MAIN, "-JIT"], 10),
        ("JIT,NOGIL", [MAIN, "-JIT,NOGIL"], 20),
        ("darwin-arm64", ["darwin-arm64-python-main", ""], 30),
        ("some-one", ["linux-x86_64-some%2done-idea", ""], 40),
        ("3.13", ["linux-x86_64-python-3.13", ""], 50),
        ("JIT/darwin-arm64", ["darwin-arm64-python-main", "-JIT"], 60),
    ];
    for (_, config, millions) in others {
        tree.add(1, config, "nbody", &[("LOAD_FAST", millions)]);
    }
    let millions = |args: &[&str]| {
        let means = each(&tree.json(args)["series"][0]["points"], "mean");
        means.iter().map(|mean| mean.parse::<f64>().unwrap() as u64 / 1_000_000).collect::<Vec<_>>()
    };
    assert_eq!(millions(&[]), [100, 100, 100]);
    for (name, _, expected) in others {
        assert_eq!(millions(&["--config", name]), [expected]);
        warned(&["series", &tree.root()], &[&format!(" {name} (1 run)")]);
    }
    assert_eq!(millions(&["--config", "darwin"]), [30]);
    refused(&["series", &tree.root(), "--config", "TAILCALL"], &["there are: plain ", " JIT "]);
    refused(&["series", &data("series/out"), "--config", "JIT"], &["bench_runner"]);
}

#[test]
fn a_benchmark_that_misses_a_night_is_a_caveat_and_no_step() {
    let tree = Tree::new().with("nbody", &[100, 100, 100]);
    tree.add(0, [MAIN, ""], "chaos", &[("LOAD_FAST", 70)]);
    tree.add(2, [MAIN, ""], "chaos", &[("LOAD_FAST", 70)]);
    let series = tree.json(&[]);
    assert_eq!((&series["largest_steps"], &series["events"]), (&json!([]), &json!([])));
    let caveat = series["caveats"].as_array().unwrap().iter().find(|caveat| caveat["kind"] == "benchmarks").unwrap();
    assert_eq!(caveat["n"], 1);
    let message = caveat["message"].as_str().unwrap();
    assert_has(message, &["chaos"]);
    for format in ["table", "markdown", "html"] {
        assert_has(&clean(&["series", &tree.root(), "--format", format]), &["chaos"]);
    }
    warned(&["series", &tree.root(), "--format", "csv"], &[message]);
}

#[test]
fn process_counts_are_lined_up_as_changes_does() {
    let (one, three) = (data("dumps/3.14-no-tier2"), data("dumps/3.14"));
    let scratch = Scratch::new();
    scratch.copy(&format!("{one}/nbody"), "one/nbody", |_, text| text);
    scratch.copy(&format!("{one}/nbody"), "one/again", |_, text| text);
    let series = json(&["series", &scratch.path("one"), &three, "--metric", "instructions"]);
    let relative = series["series"][0]["points"][1]["relative"].as_f64().unwrap();
    assert!((relative - 1.0).abs() < 0.001, "{relative}");
    assert!(each(&series["caveats"], "kind").contains(&"processes".to_owned()));
    assert_has(&clean(&["series", &scratch.path("one"), &three]), &["repeats\n\nNone."]);
}

#[test]
fn saved_runs_and_dated_folders_are_steps_in_a_folder_or_an_archive() {
    let tree = Tree::new();
    for (night, millions) in [100, 100, 100, 100, 130, 130, 130].into_iter().enumerate() {
        let saved = tree.saved(night, &format!("{}T03:00:00Z", day(night)), &[("LOAD_FAST", millions)]);
        tree.scratch.write(&format!("saved/pystats-{}.json", commit(night)), saved);
        let more = |key: &str, count| if key.contains("_count") { count * millions } else { count };
        tree.scratch.write(&format!("dated/{}/a.txt", day(night)), map_counts(&dump("3.14"), more));
    }
    tree.scratch.write("saved/loops.json", "{\"nbody\": 4}");
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("dated", tree.scratch.path("dated")).unwrap();
    tree.scratch.write("dated.tar", archive.into_inner().unwrap());

    for (input, name) in [("saved", commit(4)), ("dated", day(4)), ("dated.tar", day(4))] {
        let series = json(&["series", &tree.scratch.path(input), "--metric", "instructions"]);
        assert_eq!(each(&series["events"], "commit"), [name], "{input}");
        assert!(each(&series["steps"], "input").iter().all(|step| step.starts_with(&tree.scratch.path(input))));
    }
}

#[test]
fn merged_runs_are_steps_and_other_loop_counts_are_no_change() {
    let scratch = Scratch::new();
    for night in 0..7 {
        let factor = if night < 4 { 1 } else { 2 };
        for benchmark in ["nbody", "chaos"] {
            let more = |key: &str, count| if key.contains("_count") { count * factor } else { count };
            scratch.write(&format!("dumps/{benchmark}/a.txt"), map_counts(&dump("3.14"), more));
        }
        let mut saved = serde_json::from_str::<Value>(&clean(&["merge", &scratch.path("dumps")])).unwrap();
        assert_eq!(saved["_pystats_parts"][0]["benchmark"], "chaos");
        saved["_pystats_parts"][0]["loops"] = factor.into();
        scratch.write(&format!("runs/{}.json", day(night)), saved.to_string());
    }
    let series = json(&["series", &scratch.path("runs"), "--metric", "instructions"]);
    assert_eq!(each(&series["events"], "benchmark"), ["nbody"]);
    assert_eq!(each(&series["events"], "commit"), [format!("{}.json", day(4))]);
    assert_has(&each(&series["caveats"], "message").concat(), &["Loop counts differ", "chaos (1 to 2)"]);
}

#[test]
fn saved_runs_are_steps_under_any_names() {
    let tree = Tree::new();
    let layouts =
        [["pystats-b.json", "pystats-a.json"], ["b/run.json", "a/run.json"], ["20260109-b.json", "20260109-a.json"]];
    for (layout, names) in layouts.iter().enumerate() {
        for (night, name) in names.iter().enumerate() {
            let saved = tree.saved(night, &format!("2026-01-09T0{night}:00:00Z"), &[]);
            tree.scratch.write(&format!("{layout}/{name}"), saved);
        }
        let series = json(&["series", &tree.scratch.path(&layout.to_string())]);
        assert_eq!(each(&series["steps"], "commit"), [0, 1].map(commit), "{names:?}");
    }

    for name in ["run-10.json", "run-9.json"] {
        tree.scratch.write(&format!("undated/{name}"), Value::from(tree.plain.clone()).to_string());
    }
    let csv = warned(&["series", &tree.scratch.path("undated"), "--format", "csv"], &["note: ", "ordered by name"]);
    assert_has(&csv, &[",0,run-9.json,", ",1,run-10.json,"]);
}

#[test]
fn a_year_of_noisy_timings_fits_a_terminal_and_shows_its_one_step() {
    let scratch = Scratch::new();
    let mut seed = 1_u64;
    for night in 0..365 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let time = if night < 200 { 1000 } else { 1200 } + (seed >> 58);
        let rows = format!("{time}.25,msec,task-clock,9,100.00,,\n{},,cycles,9,100.00,,\n", 5000 + (seed >> 40) % 200);
        scratch.write(&format!("{night}-{}/perf.csv", commit(night)), rows);
    }
    let events = &json(&["series", &scratch.path("")])["events"];
    assert_eq!((each(events, "metric"), each(events, "n")), (vec!["task-clock".into()], vec!["200".into()]));
    let screen = clean(&["series", &scratch.path(""), "--check"]);
    assert!(screen.lines().all(|line| line.len() <= 100) && screen.lines().count() < 40, "{screen}");
    assert_has(&screen, &[&commit(0), &commit(364), "of 365 steps"]);
}
