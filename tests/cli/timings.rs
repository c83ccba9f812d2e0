//! pyperf's timings, alone and beside counts.

use serde_json::{Value, json};

use crate::archives::gzip;
use crate::series_inputs::each;
use crate::support::*;

const SUITE: [&str; 6] = ["chaos", "float", "nbody", "scimark_fft", "scimark_lu", "telco"];
const SCRIPTS: [&str; 4] = ["chaos", "float", "nbody", "scimark"];

/// A file as pyperf writes it: a calibration, and then three processes that agree to a few parts in a thousand.
fn timings(seconds: &[(&str, f64)], metadata: Value) -> String {
    let benchmark = |(name, seconds): &(&str, f64)| {
        let processes = [0.998, 1.0, 1.002]
            .map(|factor| json!({"values": [seconds * factor, seconds * factor], "warmups": [[1, 99.0]]}));
        let runs = [json!({"warmups": [[1, 99.0]]})].into_iter().chain(processes);
        json!({"metadata": {"name": name}, "runs": Value::from_iter(runs)})
    };
    json!({"benchmarks": Value::from_iter(seconds.iter().map(benchmark)), "metadata": metadata, "version": "1.0"})
        .to_string()
}

fn commit(night: usize) -> String {
    format!("abcde{night:02}")
}

/// A bench_runner tree.
struct Tree(Scratch, Value);

impl Tree {
    fn new() -> Self {
        Self(Scratch::new(), Value::from_iter(counters(&json(&[&data("mishaps/3.14-plain.txt")]))))
    }

    fn folder(&self, night: usize) -> String {
        self.0.path(&format!("bm-202601{:02}-3.14.0a1-{}", night + 1, commit(night)))
    }

    fn write(&self, night: usize, flags: &str, machine: &str, suffix: &str, text: String) -> String {
        let run = format!("bm-202601{:02}-{machine}-arm64-python-main-3.14.0a1-{}", night + 1, commit(night));
        self.0.write(&format!("{}{flags}/{run}{suffix}.json", self.folder(night)), text)
    }

    /// `factor` gives how many times as long as usual a benchmark takes.
    fn time(&self, night: usize, [flags, machine]: [&str; 2], factor: impl Fn(&str) -> f64) -> String {
        let seconds = SUITE.into_iter().zip(1..).map(|(name, at)| {
            let jitter = 1.0 + 0.002 * ((night * 7 + at * 3) % 5) as f64;
            (name, 0.01 * at as f64 * jitter * factor(name))
        });
        self.write(night, flags, machine, "", timings(&Vec::from_iter(seconds), json!({"unit": "second"})))
    }

    fn count(&self, night: usize, millions: impl Fn(&str) -> u64) {
        for script in SCRIPTS {
            let mut saved = self.1.clone();
            saved["opcode[LOAD_FAST].execution_count"] = (millions(script) * 1_000_000).into();
            self.write(night, "", "unknown", &format!("-pystats-{script}"), saved.to_string());
        }
    }

    /// From the sixth night on, scimark does 20% more work in 30% more time, and nbody takes 15% longer for the same.
    fn with_changes(nights: usize) -> Self {
        let tree = Self::new();
        for night in 0..nights {
            tree.count(night, |script| if night >= 5 && script == "scimark" { 120 } else { 100 });
            tree.time(night, ["", "fast"], |name| match name {
                "scimark_fft" | "scimark_lu" if night >= 5 => 1.3,
                "nbody" if night >= 5 => 1.15,
                _ => 1.0,
            });
        }
        tree
    }

    fn json(&self, args: &[&str]) -> Value {
        json(&[&["series", &self.0.path("")], args].concat())
    }

    fn check(&self) -> Option<i32> {
        run(&["series", &self.0.path(""), "--check"]).status
    }
}

#[track_caller]
fn event<'a>(series: &'a Value, metric: &str, benchmark: &str) -> &'a Value {
    let mut events = series["events"].as_array().unwrap().iter();
    events.find(|event| event["metric"] == metric && event["benchmark"] == benchmark).unwrap()
}

#[track_caller]
fn assert_about(value: &Value, expected: f64) {
    assert!(value.as_f64().is_some_and(|value| (value - expected).abs() < 0.015), "{value} is not about {expected}");
}

#[test]
fn a_process_is_a_repeat_and_the_mean_is_that_of_all_values() {
    let scratch = Scratch::new();
    let runs =
        json!([{"warmups": [[1, 50.0]]}, {"values": [1.0, 1.0, 1.0], "warmups": [[1, 50.0]]}, {"values": [5.0]}]);
    let one = json!({"version": "1.0", "metadata": {"name": "one"}, "benchmarks": [{"runs": runs}]}).to_string();
    scratch.write("a.json", &one);
    scratch.write("b.json.gz", gzip(one.as_bytes()));
    scratch.write("c.json", timings(&[("one", 4096.0)], json!({"unit": "byte"})));
    let csv = warned(&["series", &scratch.path(""), "--format", "csv"], &["ordered by name"]);
    assert_has(&csv, &["\ntime,one,0,a.json,,2,2,", "\ntime,one,1,b.json.gz,,2,2,", "\nbyte,one,2,c.json,,3,4096,"]);
    refused(&["series", &scratch.path(""), "--metric", "instructions"], &["only pyperf's results"]);
    refused(&["query", &scratch.path("a.json"), "instructions"], &["not a pystats dump"]);

    scratch.write("d.json", &one[..one.len() - 9]);
    refused(&["series", &scratch.path("")], &["d.json", "cut off"]);
    assert_has(&warned(&["series", &scratch.path(""), "--skip-damaged"], &[]), &["as damaged: all of d.json"]);
}

#[test]
fn a_change_in_counts_says_what_the_time_did_and_one_in_time_whether_counts_moved() {
    let tree = Tree::with_changes(9);
    let series = tree.json(&[]);
    let counted = event(&series, "instructions", "scimark");
    assert_about(&counted["time_change"], 0.3);
    assert_eq!(event(&tree.json(&["--metric", "instructions"]), "instructions", "scimark"), counted);
    for series in [&series, &tree.json(&["--metric", "time"])] {
        let flat = event(series, "time", "nbody");
        assert_about(&flat["change"], 0.15);
        assert_eq!((&flat["commit"], &flat["counts_flat"]), (&json!(commit(5)), &json!(true)));
        assert_eq!(event(series, "time", "scimark_lu")["counts_flat"], false);
    }
    assert_eq!(
        each(&tree.json(&["--metric", "time", "--variant", "scimark"])["series"], "variant"),
        ["scimark_fft", "scimark_lu"]
    );
    let screen = clean(&["series", &tree.0.path("")]);
    let row = |name: &str| screen.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
    assert_has(row("scimark "), &["instructions", "+20.0%", "time +"]);
    assert_has(row("nbody"), &["time", " ms", "counts flat"]);
}

#[test]
fn timings_are_not_read_unless_they_are_needed() {
    let tree = Tree::with_changes(12);
    tree.write(11, "", "fast", "", "{\"benchmarks\": [{\"runs\": [".to_owned());
    refused(&["series", &tree.0.path("")], &["cut off"]);
    assert_about(&event(&tree.json(&["--metric", "instructions"]), "instructions", "scimark")["time_change"], 0.3);
}

#[test]
fn two_machines_times_are_never_mixed() {
    let tree = Tree::with_changes(9);
    tree.time(6, ["", "slow"], |_| 3.0);
    let series = tree.json(&[]);
    assert_eq!(event(&series, "instructions", "scimark")["time_change"], Value::Null);
    assert_eq!(series["other_configs"], json!(["fast-arm64", "slow-arm64"]));
    assert_about(&event(&tree.json(&["--config", "fast"]), "instructions", "scimark")["time_change"], 0.3);

    let scratch = Scratch::new();
    for night in 0..9 {
        let (host, seconds) = if night < 5 { ("old", 1.0) } else { ("new", 2.0) };
        scratch.write(&format!("{night}.json"), timings(&[("nbody", seconds)], json!({"hostname": host})));
    }
    let series = json(&["series", &scratch.path("")]);
    assert_eq!(
        (each(&series["series"], "variant"), &series["events"]),
        (vec!["nbody".into(), "nbody@new".into()], &json!([]))
    );
}

#[test]
fn a_line_of_history_needs_no_counts_and_a_shared_step_is_one_event() {
    let tree = Tree::new();
    tree.count(0, |_| 100);
    for night in 0..9 {
        tree.time(night, ["-JIT", "fast"], |name| {
            if night < 5 {
                1.0
            } else if name == "telco" {
                1.8
            } else {
                1.1
            }
        });
    }
    let series = tree.json(&["--config", "JIT"]);
    assert_eq!(each(&series["events"], "benchmark"), ["telco", ""]);
    assert_eq!(each(&series["events"], "counts_flat"), ["null", "null"]);
    assert_has(&warned(&["series", &tree.0.path(""), "--config", "JIT"], &[]), &["most benchmarks"]);
}

#[test]
fn a_slow_night_is_one_note_about_the_machine() {
    let tree = Tree::new();
    for night in 0..9 {
        tree.count(night, |_| 100);
        tree.time(night, ["", "fast"], |name| if night == 5 && name != "telco" { 2.0 } else { 1.0 });
        assert!(night < 3 || tree.check() == Some(0), "night {night}");
    }
    let series = tree.json(&[]);
    assert_eq!(series["events"], json!([]));
    let notes: Vec<_> =
        series["caveats"].as_array().unwrap().iter().filter(|caveat| caveat["kind"] == "machine").collect();
    assert_eq!(notes.len(), 1);
    assert_has(notes[0]["message"].as_str().unwrap(), &[&commit(5), "5 benchmarks", "2.0 times", "the machine"]);
}

#[test]
fn the_check_fails_on_time_once_when_the_third_run_confirms_it() {
    for (slower, faster) in [(1.2, false), (0.8, true)] {
        let tree = Tree::new();
        let mut alarms = Vec::new();
        for night in 0..12 {
            // The nights between counts are no runs that recorded nothing.
            if night < 4 || night % 2 == 0 {
                tree.count(night, |_| 100);
            }
            tree.time(night, ["", "fast"], |name| {
                if name == "telco" && night >= 6 || name == "float" && night == 4 { slower } else { 1.0 }
            });
            alarms.extend((night >= 3 && tree.check() != Some(0)).then_some(night));
        }
        assert_eq!(alarms, if faster { vec![] } else { vec![8] });
    }
}

#[test]
fn timings_in_a_folder_of_files_go_with_the_counts_of_their_commit() {
    let tree = Tree::new();
    for night in 0..7 {
        let metadata = json!({"commit_id": commit(night), "commit_date": format!("2026-01-0{}T03:00:00Z", night + 1)});
        let mut saved = tree.1.clone();
        saved["opcode[LOAD_FAST].execution_count"] = json!(if night < 4 { 100_000_000 } else { 120_000_000 });
        saved["metadata"] = metadata.clone();
        tree.0.write(&format!("counts-{night}.json"), saved.to_string());
        tree.0
            .write(&format!("times-{night}.json"), timings(&[("nbody", if night < 4 { 1.0 } else { 1.1 })], metadata));
    }
    for series in [tree.json(&[]), tree.json(&["--metric", "instructions"])] {
        assert_eq!(each(&series["steps"], "commit"), Vec::from_iter((0..7).map(commit)));
        assert_about(&event(&series, "instructions", "")["time_change"], 0.1);
    }
}

#[test]
fn changes_shows_the_time_beside_the_counts() {
    let tree = Tree::with_changes(6);
    let args = ["changes", &tree.folder(0), &tree.folder(5)];
    let times = &json(&args)["times"];
    assert_eq!(each(times, "benchmark")[..2], ["scimark", "nbody"]);
    for (at, time, instructions) in [(0, 0.3, 0.2), (1, 0.15, 0.0)] {
        assert_about(&times[at]["time_change"], time);
        assert_about(&times[at]["instructions_change"], instructions);
    }
    assert_has(section(&clean(&args), "Time"), &["2 of 5 timed benchmarks moved", "+30.0%", "+20.0%"]);

    tree.count(6, |_| 100);
    tree.time(6, ["", "slow"], |_| 3.0);
    let args = ["changes", &tree.folder(0), &tree.folder(6)];
    assert_eq!(json(&args)["time_change"], Value::Null);
    assert_has(&clean(&args), &["their times do not compare"]);
}

#[test]
fn slow_nights_are_no_part_of_what_the_time_did() {
    let tree = Tree::with_changes(10);
    for night in [5, 6] {
        tree.time(night, ["", "fast"], |_| 3.0);
    }
    for series in [tree.json(&[]), tree.json(&["--metric", "instructions"])] {
        assert_about(&event(&series, "instructions", "scimark")["time_change"], 0.3);
    }
}

#[test]
fn a_commit_fails_one_check_even_if_a_second_benchmark_confirms_it_later() {
    let tree = Tree::new();
    let mut alarms = Vec::new();
    for night in 0..11 {
        tree.time(night, ["", "fast"], |name| match (name, night) {
            ("nbody", 6) => 2.0,
            ("nbody" | "telco", 5..) => 1.2,
            _ => 1.0,
        });
        alarms.extend((night >= 3 && tree.check() != Some(0)).then_some(night));
    }
    assert_eq!(alarms, [7]);
    assert_eq!(each(&tree.json(&[])["events"], "commit"), [commit(5), commit(5)]);
}

#[test]
fn benchmarks_are_picked_by_their_own_names_or_their_scripts() {
    let tree = Tree::with_changes(6);
    let timed = |args: &[&str]| each(&tree.json(&[&["--metric", "time"], args].concat())["series"], "variant");
    assert_eq!(timed(&["--benchmark", "scimark"]), ["scimark_fft", "scimark_lu"]);
    assert_eq!(timed(&["--exclude-benchmark", "scimark", "--exclude-benchmark", "*a*"]), ["nbody", "telco"]);
    let changes = json(&["changes", &tree.folder(0), &tree.folder(5), "--benchmark", "nbody"]);
    assert_eq!(each(&changes["times"], "benchmark"), ["nbody"]);
}
