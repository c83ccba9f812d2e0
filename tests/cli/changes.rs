//! `changes`: its totals, caveats and layout.

mod movers;

use serde_json::{Value, json};

use crate::support::*;

/// The lines of an opcode that ran `count` times, with the pairs to balance.
pub fn executed(opcode: u32, count: u64) -> String {
    format!("opcode[{opcode}].execution_count : {count}\nopcode[{opcode}].pair_count[1] : {count}\n")
}

/// A 3.12 dump in which LOAD_ATTR hits, misses and runs generically as often as given, among `other` instructions.
pub fn attribute_loads(hits: u64, misses: u64, generic: u64, other: u64) -> String {
    let lines = [
        executed(78, hits + misses),
        format!("opcode[78].specialization.miss : {misses}\n"),
        executed(106, generic),
        executed(1, other),
    ];
    lines.concat() + &read(data("mishaps/3.12-never-on.txt"))
}

/// Writes each side's benchmarks, one dump for each process.
pub fn sides(scratch: &Scratch, benchmarks: &[(&str, &[&str], &[&str])]) -> [String; 2] {
    for (name, base, head) in benchmarks {
        for (side, dumps) in [("base", base), ("head", head)] {
            dumps.iter().enumerate().for_each(|(n, text)| _ = scratch.write(&format!("{side}/{name}/{n}.txt"), text));
        }
    }
    ["base", "head"].map(|side| scratch.path(side))
}

/// Real 3.13 runs with planted changes; see `testdata/README.md`.
pub fn planted<const N: usize>(scratch: &Scratch, sets: [&str; N]) -> [String; N] {
    let archive = std::fs::File::open(data("3.13-planted.tar.xz")).unwrap();
    tar::Archive::new(liblzma::read::XzDecoder::new(archive)).unpack(scratch.path("")).unwrap();
    sets.map(|set| scratch.path(set))
}

/// Saves a run after `edit` has changed its JSON.
pub fn saved_with(scratch: &Scratch, input: &str, file: &str, edit: impl Fn(&mut Value)) -> String {
    let mut saved: Value = serde_json::from_str(&clean(&["merge", input])).unwrap();
    edit(&mut saved);
    scratch.write(file, saved.to_string())
}

/// The messages of one kind of caveat, a line each.
pub fn caveat(changes: &Value, kind: &str) -> String {
    let of_kind = changes["caveats"].as_array().unwrap().iter().filter(|caveat| caveat["kind"] == kind);
    of_kind.map(|caveat| format!("{}\n", caveat["message"].as_str().unwrap())).collect()
}

#[test]
fn the_summary_fits_one_screen_and_opens_with_caveats() {
    let scratch = Scratch::new();
    let head = scratch.copy(&data("dumps/3.14"), "head", |_, text| text);
    scratch.write("head/nbody/cut.txt", &dump("3.14")[..5000]);
    let summary = warned(&["changes", &data("dumps/3.13"), &head, "--skip-damaged"], &["cut off"]);
    assert!((60..=80).contains(&summary.lines().count()), "{summary}");
    assert_eq!(summary.lines().nth(2), Some("## Caveats"));
    assert_has(
        section(&summary, "Caveats"),
        &[
            "from 3.13 to 3.14, between base and head",
            "Tier 2 runs on one side only (base)",
            "only in head: `pyflate`",
            "In head, 1 damaged dump left out",
        ],
    );
}

#[test]
fn totals_leave_out_lone_benchmarks_and_scale_within_each() {
    let scratch = Scratch::new();
    let [small, large, doubled] = [100, 9900, 200].map(|other| attribute_loads(0, 0, 0, other));
    let [base, head] = sides(
        &scratch,
        &[
            ("small", &[&small], &[&doubled, &doubled, &doubled]),
            ("large", &[&large], &[&large]),
            ("lone", &[], &[&large]),
        ],
    );
    let instructions = &json(&["changes", &base, &head])["headline"][0];
    assert_eq!((instructions["base"].as_f64(), instructions["head"].as_f64()), (Some(10_000.0), Some(10_100.0)));
    assert_has(
        &clean(&["changes", &base, &head]),
        &["| instructions | 10,000 | 10,100 | +1.0% | +41.4% | `small` 100.0% |"],
    );

    let flat = json(&["changes", &format!("{base}/small"), &format!("{head}/small")]);
    assert_eq!((flat["headline"][0]["head"].as_f64(), &flat["caveats"][0]["kind"]), (Some(600.0), &"processes".into()));
}

#[test]
fn other_loop_counts_are_a_caveat() {
    let scratch = Scratch::new();
    let [fewer, more, base, head] = planted(&scratch, ["loops-a", "loops-b", "base", "no-for-iter-list"]);
    let expected = ["loop counts", "deltablue (×2.26)", "json_loads (×2.00)", "unpack_sequence (×2.22)"];
    assert_has(&caveat(&json(&["changes", &fewer, &more]), "loops"), &expected);
    assert_has(&caveat(&json(&["changes", &more, &fewer]), "loops"), &["json_loads (×0.50)"]);
    assert_eq!(json(&["changes", &base, &head])["caveats"], json!([]));
}

#[test]
fn growth_of_one_instruction_is_not_put_down_to_loops() {
    let scratch = Scratch::new();
    let [before, after] = [1_000_000, 2_000_000].map(|other| attribute_loads(1000, 0, 0, other));
    let [base, head] = sides(&scratch, &[("one", &[&before], &[&after])]);
    assert_eq!(json(&["changes", &base, &head])["caveats"], json!([]));
}

#[test]
fn a_run_without_spread_is_a_caveat() {
    let (sums, dumps) = (data("saved/v1-3.12.json"), data("dumps/3.12/nbody"));
    assert_has(&caveat(&json(&["changes", &sums, &dumps]), "spread"), &["no spread", "for base (only sums"]);
    assert_has(&caveat(&json(&["changes", &sums, &sums]), "spread"), &["for base and head"]);
    assert_eq!(json(&["changes", &dumps, &dumps])["caveats"], json!([]));

    let scratch = Scratch::new();
    for (name, text) in files(data("dumps/3.12")) {
        scratch.write(&format!("flat/{}", name.replace('/', "-")), text);
    }
    assert_has(&caveat(&json(&["changes", &dumps, &scratch.path("flat")]), "spread"), &["for head", "too unlike"]);
}

#[cfg(unix)]
#[test]
fn names_are_code_spans_and_so_never_mentions_or_links() {
    let scratch = Scratch::new();
    let (before, after) = (attribute_loads(20_000, 0, 0, 0), attribute_loads(0, 0, 30_000, 0) + "ask @me: 500\n");
    let both: [&[&str]; 2] = [&[&before], &[&after]];
    let [base, head] = sides(
        &scratch,
        &[
            ("@someone", both[0], both[1]),
            ("a|b", both[0], both[1]),
            ("`x` y", both[0], both[1]),
            ("#12", both[0], &[]),
        ],
    );
    let renamed = scratch.path("#7");
    std::fs::rename(base, &renamed).unwrap();
    let summary = run(&["changes", &renamed, &head, "--same-benchmarks"]).stdout;
    assert_has(section(&summary, "Caveats"), &["only in base: `#12`"]);
    assert_has(section(&summary, "Check failed"), &["- `#12`: ", "- `@someone`: ", "- `a|b`: ", "- `` `x` y ``: "]);
    assert_has(&summary, &["`@someone` 33.3%", "`a\\|b` 33.3%", "| ask `@me` |", "from `#7` to head"]);
    assert_has(&clean(&["changes", &renamed, &head, "--format", "table"]), &["only in base: #12", " @someone 33.3%"]);
}

#[test]
fn a_change_shows_no_signed_zero_and_no_false_hundred_percent() {
    let scratch = Scratch::new();
    let side = |swaps, other| executed(99, swaps) + &attribute_loads(0, 0, 0, other);
    let [base, head] = sides(&scratch, &[("one", &[&side(100_000, 1_000_000_000)], &[&side(1, 1_000_000_000)])]);
    assert_has(&clean(&["changes", &base, &head]), &["| 1,000,000,001 | 0.0% |", "| SWAP | 100,000 | 1 | -99.9% |"]);
}
