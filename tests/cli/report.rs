//! The main job: dumps in, the script's report out.

use crate::support::*;

fn undated(report: &str) -> &str {
    report.rsplit_once("Stats gathered on: ").unwrap().0
}

/// The lines of a 3.13+ report, without our own explanations.
fn without_prose(report: &str) -> Vec<&str> {
    let (mut in_table, mut in_explanation) = (false, false);
    let kept = undated(report).lines().filter(|line| {
        in_table = *line == "<table>" || in_table && *line != "</table>";
        in_explanation = *line == "<summary>ⓘ</summary>" || in_explanation && *line != "</details>";
        !line.is_empty()
            && !in_explanation
            && (in_table || line.starts_with(['<', '#', '-']) || line.starts_with("Not included"))
    });
    kept.collect()
}

#[test]
fn classic_reports_are_the_scripts_byte_for_byte() {
    for (input, expected) in [("3.11/nbody", "3.11-nbody"), ("3.12/nbody", "3.12-nbody"), ("3.12", "3.12")] {
        let expected = read(data(&format!("expected/{expected}.md")));
        assert_eq!(undated(&clean(&[&data(&format!("dumps/{input}"))])), undated(&expected), "{input}");
    }
}

#[test]
fn a_classic_comparison_is_the_scripts_but_for_tied_rows() {
    let ours = clean(&[&data("dumps/3.12"), &data("dumps/3.12-devmode")]);
    let expected = read(data("expected/3.12--3.12-devmode.md"));
    let [ours, expected] = [&ours, &expected].map(|report| {
        let (counts, rest) = undated(report).split_once("## Specialization stats").unwrap();
        let mut rows: Vec<&str> = counts.lines().collect();
        let sizes: Vec<String> = rows.iter().filter_map(|row| Some(row.rsplit('|').nth(1)?.replace('-', ""))).collect();
        rows.sort_unstable();
        (rows, sizes, rest)
    });
    assert_eq!(ours, expected);
}

#[test]
fn modern_reports_are_the_scripts_but_for_the_explanations() {
    let cases = [
        (&["3.13/nbody"][..], "3.13-nbody"),
        (&["3.14-jit/nbody"], "3.14-jit-nbody"),
        (&["3.13/nbody", "3.13/richards"], "3.13-nbody--3.13-richards"),
    ];
    for (inputs, expected) in cases {
        let inputs: Vec<String> = inputs.iter().map(|input| data(&format!("dumps/{input}"))).collect();
        let ours = clean(&inputs.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(without_prose(&ours), without_prose(&read(data(&format!("expected/{expected}.md")))), "{expected}");
    }
}

#[test]
fn workers_and_io_modes_give_the_same_bytes() {
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.14-jit"), "run", |_, text| text);
    let all: String = files(&input).into_iter().map(|(_, text)| text).collect();
    scratch.write("run/pyflate/0-large.txt", all.repeat(20));
    let both = |flags: &[&str]| clean(&[&[&*input, "--json-output", "-"], flags].concat());
    let expected = both(&[]);
    for jobs in 1..=16 {
        for io in ["mmap", "read"] {
            assert!(both(&["-j", &jobs.to_string(), "--io", io]) == expected, "{jobs} workers, {io}");
        }
    }
}

#[test]
fn a_large_file_is_summed_exactly_and_its_bad_lines_are_placed() {
    let (scratch, one) = (Scratch::new(), dump("3.12"));
    let (first_line, rest) = one.split_once('\n').unwrap();
    let large =
        scratch.write("large.txt", format!("{}{first_line}\noops\n{rest}{}", one.repeat(1500), one.repeat(499)));
    let whole = scratch.write("whole.txt", one.repeat(2000));
    let single = counters(&json(&[&data("mishaps/3.12-plain.txt")]));
    let expected: Vec<_> =
        single.into_iter().map(|(key, sum)| if key == "__nfiles__" { (key, 1) } else { (key, 2000 * sum) }).collect();
    for io in ["auto", "mmap", "read"] {
        refused(
            &[&large, "--io", io],
            &[&format!("large.txt:{}: has a bad line: 'oops'", 1500 * one.lines().count() + 2)],
        );
        assert_eq!(counters(&json(&[&whole, "--io", io])), expected);
    }
    assert_eq!(json(&[&large, "--skip-damaged"])["__nfiles__"], 1999);
}

#[test]
fn sums_are_exact_past_64_bits() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(
            &format!("run/{name}.txt"),
            map_counts(&dump("3.12"), |key, count| if key == "Object frees" { u64::MAX } else { count }),
        );
    }
    let saved = scratch.path("run.json");
    assert_has(&clean(&[&scratch.path("run"), "--json-output", &saved]), &["| Frees | 55,340,232,221,128,654,845 |"]);
    assert_has(&read(&saved), &["\"Object frees\": 55340232221128654845,"]);
    assert_eq!(clean(&["query", &saved, "Object frees", "--format", "value"]), "55340232221128654845\n");
}

#[test]
fn a_report_comes_out_where_the_script_would_crash() {
    let scratch = Scratch::new();
    let zeros = data("mishaps/3.12-never-on.txt");
    assert_has(&clean(&[&zeros, &zeros]), &["| Calls to PyEval_EvalDefault | 0 |  | 0 |  |"]);
    let sparse = scratch.write(
        "sparse.json",
        r#"{"opcode[1].execution_count": 5, "Calls via PyEval_EvalFrame[77]": 2, "Object frees": 1}"#,
    );
    assert_has(&clean(&[&sparse]), &["| POP_TOP | 5 | 100.0% |", "(kind 77) | 2 |  |", "| Number of data files |  |"]);
}

#[test]
fn unusable_arguments_get_one_line() {
    let scratch = Scratch::new();
    scratch.write("empty/README.md", "nothing here\n");
    let (dumps, bad) = (data("dumps/3.12"), scratch.write("bad.json", "{\"a\": 1,, }"));
    let cases: [(&[&str], &str); 7] = [
        (&[&scratch.path("missing")], "missing: "),
        (&[&scratch.path("empty")], "no pystats dumps"),
        (&[&bad], "bad.json: bad JSON"),
        (&[&scratch.write("other.json", "{\"a\": 1}")], "no pystats counters"),
        (&[&scratch.write("prose.txt", "Dear reader\n")], "not a pystats dump"),
        (&[&dumps, &dumps, &dumps], "at most two inputs"),
        (&[&dumps, &dumps, "--json-output", &bad], "saves one run"),
    ];
    for (args, cause) in cases {
        refused(args, &[cause]);
        assert_eq!(run(args).stderr.lines().count(), 1);
    }
}
