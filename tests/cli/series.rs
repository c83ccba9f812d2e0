//! `series`.

use std::collections::BTreeMap;

use crate::support::*;

type Rows = Vec<BTreeMap<String, String>>;

fn parse(csv: &str) -> Rows {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn rows(args: &[&str]) -> Rows {
    parse(&warned(&[&["series", "--format", "csv"], args].concat(), &[]))
}

fn column(args: &[&str], name: &str) -> Vec<String> {
    rows(args).iter().map(|row| row[name].clone()).collect()
}

fn stats(commit: &str, values: &[(&str, &str)]) -> String {
    values.iter().map(|(metric, value)| format!("{commit}-o1//run//rts//{metric}\t{value}\r\n")).collect()
}

#[test]
fn means_and_ratios_are_pandas_from_stats_and_from_raw_files() {
    for (folder, least) in [("out", 80), ("raw", 16)] {
        let ours = rows(&[&data(&format!("series/{folder}"))]);
        for figure in ["mean", "relative"] {
            let mut compared = 0;
            for expected in parse(&read(data(&format!("series/expected-{figure}.csv")))) {
                let is_same = |row: &&BTreeMap<String, String>| {
                    (&row["metric"], &row["variant"], &row["n"])
                        == (&expected["metric"], &expected["opt"], &expected["n"])
                };
                let Some(row) = ours.iter().find(is_same) else { continue };
                match expected["value"].parse::<f64>().unwrap() {
                    value if value.is_finite() => {
                        assert!((row[figure].parse::<f64>().unwrap() - value).abs() <= 1e-12 * value.abs(), "{row:?}")
                    }
                    _ => assert_eq!(row[figure], ""),
                }
                assert_eq!(row["samples"], "3");
                compared += 1;
            }
            assert_eq!(compared, least);
        }
    }
}

#[test]
fn the_first_screen_names_the_commit_and_a_plot_is_drawn() {
    let scratch = Scratch::new();
    let args =
        ["series", &data("series/out"), "--metric", "bytes*", "--variant", "o1", "--plot", &scratch.path("plot.svg")];
    let table = clean(&args);
    assert_has(&table, &["1c0d310..b8dd810\n  o1  bytes allocated  +134.6%"]);
    assert_has(&table, &["1.0000   1.2746   1.2752   2.9913   2.2586"]);
    refused(&[&args[..7], &["plot.png"]].concat(), &["draws SVG"]);
    assert_has(&read(scratch.path("plot.svg")), &[">bytes allocated (o1)</text>", ">b8dd810</text>", ">3.0</text>"]);
    assert_has(&clean(&[&args[..6], &["--baseline", "b8dd81"]].concat()), &["1.0000   0.7551"]);
}

#[test]
fn steps_sort_as_numbers_and_missing_values_are_blank() {
    let scratch = Scratch::new();
    scratch.write("10-ccc/deep/er/stats", stats("ccc", &[("time", "5e-05"), ("zero", "3.0")]));
    scratch.write("2-aaa/stats", stats("aaa", &[("time", "1.0"), ("zero", "0.0")]));
    scratch.write("2-again/stats", stats("aaa", &[("time", "3.0")]));
    scratch.write("9-bbb/stats", stats("bbb", &[("zero", "0.0")]));
    let csv = clean(&["series", &scratch.path(""), "--format", "csv"]);
    let expected = "metric,variant,n,commit,subject,samples,mean,stddev,relative\n\
        time,o1,2,aaa,,2,2,1.4142135623730951,1\ntime,o1,9,bbb,,0,,,\ntime,o1,10,ccc,,1,0.00005,,0.000025\n\
        zero,o1,2,aaa,,1,0,,\nzero,o1,9,bbb,,1,0,,\nzero,o1,10,ccc,,1,3,,\n";
    assert_eq!(csv, expected);
    let list = scratch.write("list", "ccc\r\naaa\r\nbbb\r\n");
    assert_eq!(column(&[&scratch.path(""), "--commits", &list, "--metric", "zero"], "commit"), ["ccc", "aaa", "bbb"]);
    refused(&["series", &scratch.path(""), "--metric", "tmie"], &["did you mean time?"]);
    refused(&["series", &scratch.path(""), "--variant", "o3"], &["no variant matches"]);
    refused(&["series", &scratch.path(""), "--baseline", "7"], &["--baseline 7"]);
}

#[test]
fn only_steps_beyond_the_spread_are_listed() {
    let scratch = Scratch::new();
    scratch.write("0-a/stats", stats("a", &[("noisy", "10"), ("noisy", "30"), ("steady", "100"), ("steady", "101")]));
    scratch.write("1-b/stats", stats("b", &[("noisy", "25"), ("noisy", "45"), ("steady", "110"), ("steady", "111")]));
    let steps = &json(&["series", &scratch.path("")])["largest_steps"];
    assert_eq!(
        (steps.as_array().unwrap().len(), &steps[0]["metric"], &steps[0]["commit"]),
        (1, &"steady".into(), &"b".into())
    );
}

#[test]
fn one_sample_has_no_range_and_a_metric_may_start_at_zero() {
    let scratch = Scratch::new();
    scratch.write("0-a/stats", stats("a", &[("sparks", "0.0"), ("time", "2.0")]));
    scratch.write("1-b/stats", stats("b", &[("sparks", "35.0"), ("time", "3.0")]));
    let table = clean(&["series", &scratch.path("")]);
    let words: Vec<String> = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in ["time o1 +50.0% 2 3 1 b", "sparks o1 new 0 35 1 b", "sparks o1 =0 =35"] {
        assert!(words.iter().any(|line| line == row), "no {row} in:\n{table}");
    }
}

#[test]
fn metrics_may_be_arithmetic() {
    let scratch = Scratch::new();
    let run = |cycles: u32| format!("{cycles},,cycles,9,100.00,,\n600,,instructions,9,100.00,,\n");
    let file = scratch.write("a.csv", run(200) + &run(300));
    let row = &rows(&[&file, "--metric", "instructions / cycles"])[0];
    assert_eq!((&*row["mean"], &*row["samples"]), ("2.5", "2"));
    refused(&["series", &file, "--metric", "instructions / cylces"], &["did you mean cycles?"]);

    let (input, formula) = (data("dumps/3.14"), "allocations / instructions");
    assert_eq!(column(&[&input, "--metric", formula], "mean"), [value(&input, formula).to_string()]);
}

#[test]
fn different_nofib_tests_are_not_averaged_together() {
    let scratch = Scratch::new();
    let file = scratch
        .write("stats", "a-o1//imaginary/x//run//rts//time\t1.0\n\"a-o1//real/\"\"y\"\"//run//rts//time\"\t3.0\n");
    assert_eq!(column(&[&file], "variant"), ["o1/imaginary/x/run/rts", "o1/real/\"y\"/run/rts"]);
}

#[test]
fn each_real_variant_is_read_rightly_or_refused() {
    let read_as = [
        ("append.perf.csv", "page-faults", "49.5", "2"),
        ("brackets-in-command.rts", "bytes allocated", "42080008", "1"),
        ("comma-in-event.perf.csv", "software/config=2,period=1000/", "48", "1"),
        ("default-events.perf.csv", "cpu-migrations", "0", "1"),
        ("interval.perf.csv", "page-faults", "56", "1"),
        ("interval.perf.json", "page-faults", "59", "1"),
        ("modifiers.perf.csv", "page-faults:k", "3", "1"),
        ("nonmoving.rts", "gc_alloc_block_sync_spin", "0", "1"),
        ("plain.perf.json", "task-clock", "1.071018", "1"),
        ("repeat-last-run.perf.csv", "duration_time", "905449798", "1"),
        ("repeat.perf.csv", "task-clock", "0.86", "1"),
        ("repeat.perf.json", "page-faults", "49", "1"),
        ("semicolon.perf.csv", "task-clock", "1.1", "1"),
        ("stderr.rts", "bytes allocated", "331872", "1"),
    ];
    let refusals = [
        ("one-line.rts", "--machine-readable"),
        ("delayed.perf.csv", "not counted"),
        ("not-counted-group.perf.csv", "not counted"),
    ];
    assert_eq!(read_as.len() + refusals.len(), files(data("series/variants")).len());
    for (name, metric, mean, samples) in read_as {
        let rows = rows(&[&data(&format!("series/variants/{name}")), "--strict"]);
        let row = rows.iter().find(|row| row["metric"] == metric).unwrap();
        assert_eq!((&*row["mean"], &*row["samples"]), (mean, samples), "{name}");
        assert!(rows.iter().all(|row| !["a", "cycles"].contains(&&*row["metric"])), "{name}");
    }
    for (name, cause) in refusals {
        refused(&["series", &data(&format!("series/variants/{name}"))], &[name, cause]);
    }
}

#[test]
fn perf_may_use_any_separator() {
    let scratch = Scratch::new();
    for separator in [" ", "\t", "|", ":", "::"] {
        let text = "<not counted>,,cycles,0,100.00,,\n1.5,msec,task-clock:u,900,100.00,0.7,CPUs utilized\n,,,,,0.5,stalled cycles\n49,,page-faults,900,100.00,,\n";
        assert_eq!(
            column(&[&scratch.write("a.txt", text.replace(',', separator)), "--strict"], "mean"),
            ["1.5", "49"],
            "{separator:?}"
        );
    }
}

#[test]
fn perfs_rows_of_derived_figures_are_not_malformed() {
    for case in ["perf-topdown", "perf-topdown-json"] {
        let args = [&data(&format!("series/cases/{case}")), "--strict", "--metric", "*cycles*"];
        assert_eq!(column(&args, "relative"), ["1", "2"]);
    }
}

#[test]
fn a_time_is_the_same_in_any_unit() {
    assert_eq!(column(&[&data("series/cases/perf-units")], "mean"), ["1500.25", "1500.25"]);
    let scratch = Scratch::new();
    let json = r#"{"counter-value" : "2500000.000000", "unit" : "ns", "event" : "cpu-clock:u"}"#;
    assert_eq!(column(&[&scratch.write("a.json", json)], "mean"), ["2.5"]);
}

#[test]
fn an_event_in_two_groups_is_one_repeat() {
    let first = |input: &str| {
        let row = &rows(&[input, "--strict"])[0];
        format!("{} x{}", row["mean"], row["samples"])
    };
    assert_eq!(first(&data("series/cases/perf-groups")), "100 x1");
    assert_eq!(first(&data("series/cases/perf-groups-plain")), "1005 x1");

    let scratch = Scratch::new();
    let run = "100,,cycles,900,90.00,,\n7,,branches,50,5.00,,\n200,,cycles,100,10.00,,\n";
    let appended = scratch.write("a.csv", run.repeat(2));
    assert_eq!(first(&appended), "110 x2");
    warned(&["series", &appended], &["only part of the time, so their counts are estimates: branches (5%)\n"]);
}

#[test]
fn a_stats_file_cut_in_mid_number_is_no_step() {
    let scratch = Scratch::new();
    let whole = stats("a", &[("time", "2.0"), ("bytes", "41000.0")]);
    scratch.write("0-a/stats", &whole);
    scratch.write("1-b/stats", whole.strip_suffix("1000.0\r\n").unwrap());
    refused(&["series", &scratch.path("")], &["stats:2: ", "cut off", "--skip-damaged"]);
    let csv = warned(&["series", &scratch.path(""), "--skip-damaged", "--format", "csv"], &["stats:2: ", "cut off"]);
    assert_eq!(parse(&csv)[0]["left_out"], "1");
    assert_has(
        &warned(&["series", &scratch.path(""), "--skip-damaged"], &[]),
        &["Left out of a as damaged: 1 row of stats."],
    );
    assert_eq!(parse(&csv).iter().map(|row| &row["mean"]).collect::<Vec<_>>(), ["2", "2", "41000", ""]);
    refused(&["series", &scratch.path(""), "--strict"], &["--strict"]);
}

#[test]
fn ambiguous_files_are_refused_and_malformed_rows_are_placed() {
    let scratch = Scratch::new();
    for (name, text, cause) in [
        ("stats", "a-o1//run//rts//time\t1,5\n", "decimal comma"),
        ("a.csv", "0,97,msec,task-clock,968937,100,00,0,761,CPUs utilized\n", "decimal comma"),
        ("a.csv", "49;;page-faults;968937;100,00;50,571;K/sec\n", "decimal comma"),
        (
            "a.json",
            "{\"counter-value\" : \"1,07\", \"event\" : \"task-clock\", \"pcnt-running\" : 100,00}\n",
            "decimal comma",
        ),
        ("a.rts", " [(\"time\", \"0,5\")\n ]\n", "decimal comma"),
        ("a.csv", "CPU0,49,,page-faults,968937,100.00,,\n", "per CPU"),
        ("a.txt", " Performance counter stats for 'ls':\n", "-x"),
    ] {
        refused(&["series", &scratch.write(name, text)], &[&format!("{name}:1: "), cause]);
    }
    for (name, text) in [
        ("stats", "a-o1//run//rts//time\t1.5\noops\n"),
        ("b.csv", "49,,page-faults,9,100.00,,\n49,,page-fa"),
        ("b.rts", " [(\"a\", \"1\")\n ,(\"b\", \"x\")\n ]\n"),
    ] {
        let file = scratch.write(name, text);
        refused(&["series", &file], &[&format!("{name}:2: malformed row")]);
        warned(&["series", &file, "--skip-damaged"], &[&format!("{name}:2: malformed row")]);
        refused(&["series", &file, "--strict"], &["--strict"]);
    }
}

#[test]
fn pystats_runs_make_a_series_too() {
    let scratch = Scratch::new();
    let mut saved = json(&[&data("dumps/3.14-jit")]);
    saved["metadata"] = serde_json::json!({"commit_id": "0fd3891"});
    let (base, head) = (data("dumps/3.14"), scratch.write("head.json", saved.to_string()));
    let headline = rows(&[&base, &head]);
    assert_eq!((headline.len(), &*headline[1]["metric"], &*headline[1]["commit"]), (16, "instructions", "0fd3891"));
    assert_eq!(headline[1]["mean"], clean(&["query", &head, "instructions", "--format", "value"]).trim());
    assert_eq!(
        column(&[&base, &data("dumps/3.12"), "--metric", "hit-rate[LOAD_ATTR]", "--variant", "n*"], "variant"),
        ["nbody", "nbody"]
    );
}

#[cfg(unix)]
#[test]
fn subjects_come_from_git_and_names_never_reach_it_as_options() {
    let scratch = Scratch::new();
    let script = "unset GIT_DIR; git init -q repo && cd repo && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
        commit -q --allow-empty -m '=Add \"<b>\"' -m body && git rev-parse HEAD";
    let made = shell(script, &scratch.path(""));
    assert_eq!(made.status, Some(0), "this test needs git: {}", made.stderr);
    let commit = made.stdout.trim();
    for (n, name) in ["--output=pwned", "0123456789abcdef", commit].iter().enumerate() {
        scratch.write(&format!("out/{n}-{name}/a.csv"), "49,,page-faults,9,100.00,,\n");
    }
    let args = [&*scratch.path("out"), "--repo", &scratch.path("repo")];
    assert_eq!(column(&args, "subject"), ["", "", "'=Add \"<b>\""]);
    assert_eq!(column(&args, "commit"), ["'--output=pwned", "0123456789abcdef", commit]);
    assert!(!std::path::Path::new(&scratch.path("repo/pwned")).exists());
    refused(&["series", args[0], "--repo", &scratch.path("missing")], &["cannot ask git"]);
}
