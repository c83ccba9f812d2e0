//! `suite` and `merge`.

use crate::support::*;

const BENCHMARKS: [&str; 3] = ["nbody", "pyflate", "richards"];

#[test]
fn each_report_of_a_suite_is_the_one_for_its_folder() {
    let scratch = Scratch::new();
    for set in ["3.12", "3.14-jit"] {
        let input = data(&format!("dumps/{set}"));
        clean(&["suite", &input, "--out-dir", &scratch.path(set), "-j3"]);
        for (suffix, folder) in
            BENCHMARKS.map(|name| (format!("-{name}"), name)).into_iter().chain([(String::new(), "")])
        {
            let [report, saved] =
                ["md", "json"].map(|extension| read(scratch.path(&format!("{set}/pystats{suffix}.{extension}"))));
            let folder = format!("{input}/{folder}");
            assert!(report == clean(&[&folder]), "{folder}");
            assert_eq!(counters(&serde_json::from_str(&saved).unwrap()), counters(&json(&[&folder])), "{folder}");
        }
        let nbody = format!("{input}/nbody");
        let shares =
            [value(&nbody, "instructions") / value(&input, "instructions"), value(&nbody, "specialized-share")];
        let index = read(scratch.path(&format!("{set}/index.md")));
        assert_has(
            &index,
            &[
                "[nbody](pystats-nbody.md)",
                "(pystats.html)",
                &format!("| {:.1}% | {:.1}% | 3 |", 100.0 * shares[0], 100.0 * shares[1]),
            ],
        );
    }
}

#[test]
fn a_saved_suite_is_a_suite_and_its_total_counts_once() {
    let scratch = Scratch::new();
    let (input, out) = (data("dumps/3.14"), scratch.path("out"));
    clean(&["suite", &input, "--out-dir", &out, "--prefix", "bm-3.14.0a1+,x%2dy"]);
    scratch.write("out/bm-timings.json", "{\"benchmarks\": []}");
    let same = |args: &[&str]| {
        assert!(warned(&[args, &[&out]].concat(), &[]) == clean(&[args, &[&input]].concat()), "{args:?}")
    };
    same(&[]);
    same(&["opportunities", "--format", "csv"]);

    std::fs::remove_file(scratch.path("out/bm-3.14.0a1+,x%2dy-pystats-nbody.json")).unwrap();
    refused(&[&out], &["not the sum"]);
    assert_eq!(html_row(&warned(&[&out, "--skip-damaged"], &["not the sum"]), "Number of data files")[1], "6");
    clean(&["suite", &input, "--out-dir", &out]);
    refused(&[&out], &["several runs"]);
}

#[test]
fn a_broken_file_of_a_saved_suite_is_an_error() {
    let scratch = Scratch::new();
    clean(&["suite", &data("dumps/3.12"), "--out-dir", &scratch.path("")]);
    for contents in ["", "{\"Frames pushed\": 1", "{oops"] {
        scratch.write("pystats-nbody.json", contents);
        refused(&[&scratch.path("")], &["pystats-nbody.json: bad JSON"]);
    }
}

#[test]
fn merge_refuses_other_versions_and_tables() {
    let scratch = Scratch::new();
    refused(
        &["merge", &data("dumps/3.13"), &data("dumps/3.14")],
        &["different CPython versions", "dumps/3.13", "dumps/3.14"],
    );
    let tree = checkout(&scratch, "tree", 12, |table| table.replace("\"POP_TOP\"", "\"DROP\""));
    let saved = scratch.write("hacked.json", clean(&["merge", &data("dumps/3.12"), "--cpython", &tree]));
    refused(&["merge", &data("dumps/3.12"), &saved], &["hacked.json", "tables differ"]);
}

#[test]
fn benchmarks_add_up_to_the_total() {
    let scratch = Scratch::new();
    let input = scratch.copy(&data("dumps/3.12"), "run", |_, text| text);
    scratch.write("run/loose.txt", dump("3.12"));
    scratch.write("run/nbody/deeper/a.txt", dump("3.12"));
    let rows = json(&["query", &input, "instructions", "--by-benchmark"]);
    let rows = rows.as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| row["benchmark"].as_str().unwrap()).collect::<Vec<_>>(),
        ["(ungrouped)", "nbody", "pyflate", "richards"]
    );
    assert_eq!(rows.iter().map(|row| row["value"].as_f64().unwrap()).sum::<f64>(), value(&input, "instructions"));
}

#[test]
fn a_flat_input_points_to_collect() {
    let scratch = Scratch::new();
    warned(&["suite", &data("dumps/3.12/nbody"), "--out-dir", &scratch.path("out")], &["note", "pystats collect"]);
    std::fs::create_dir(scratch.path("empty")).unwrap();
    refused(&[&scratch.path("empty")], &["no pystats dumps found", "pystats collect"]);
}
