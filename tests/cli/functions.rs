//! `where`, and the functions in other commands, on saved runs. `.ci/where` tests their collection.

use serde_json::{Value, json as value};

use crate::support::{Scratch, assert_has, clean, data, json, read, refused, run, value as metric};

const MISSES: &str = "opcode[LOAD_ATTR].specialization.miss";

fn runs() -> [String; 2] {
    ["base", "head"].map(|name| data(&format!("functions/{name}.json")))
}

/// A copy of a saved run whose one benchmark is edited.
fn edited(scratch: &Scratch, input: &str, edit: impl Fn(&mut Value)) -> String {
    let mut saved: Value = serde_json::from_str(&read(input)).unwrap();
    edit(&mut saved["_pystats_parts"][0]);
    scratch.write("edited.json", saved.to_string())
}

fn sum(found: &Value, field: &str) -> i64 {
    found["functions"].as_array().unwrap().iter().map(|row| row[field].as_i64().unwrap()).sum()
}

#[test]
fn functions_and_what_is_unaccounted_for_add_up_to_the_query() {
    let [base, _] = runs();
    for name in ["instructions", "allocations", "calls", "gc-visits", MISSES] {
        let found = json(&["where", &base, name]);
        assert_eq!(
            (sum(&found, "value") + found["unaccounted"].as_i64().unwrap()) as f64,
            metric(&base, name),
            "{name}"
        );
        let stacks = clean(&["where", &base, name, "--format", "folded"]);
        let folded: i64 = stacks.lines().map(|line| line.rsplit_once(' ').unwrap().1.parse::<i64>().unwrap()).sum();
        assert_eq!(folded, sum(&found, "value"), "{name}");
    }
}

#[test]
fn a_generic_site_has_its_line_column_and_executions_in_every_repeat() {
    let found = json(&["where", &runs()[0], "opcode[BINARY_SUBSCR].execution_count", "--top", "1"]);
    let [top] = &found["functions"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!([&top["benchmark"], &top["function"], &top["file"]], ["tokens", "count_endings", "tokens.py"]);
    // 40 times 400 tokens, in each of 3 repeats.
    assert_eq!(
        top["sites"],
        value!([{"line": 22, "column": 19, "instruction": "BINARY_SUBSCR", "executions": 48_000}])
    );
    assert_eq!(top["sites_are_candidates"], false);
    assert_has(&clean(&["where", &runs()[0], MISSES]), &["Candidate sites", "tokens.py:22:19"]);
}

#[test]
fn a_line_is_shown_only_from_the_file_that_ran() {
    let scratch = Scratch::new();
    let input = scratch.write("run.json", read(&runs()[0]));
    // Nor is it found where `collect` saw it.
    let screen = || {
        let mut command = crate::support::command(&["where", &input, MISSES, "--format", "markdown"]);
        String::from_utf8(command.env("PYSTATS_CACHE", scratch.path("cache")).output().unwrap().stdout).unwrap()
    };
    let source = read(data("functions/tokens.py"));
    scratch.write("tokens.py", &source);
    assert_has(&screen(), &["endings += token.text[-1]"]);
    scratch.write("tokens.py", format!("# One more line.\n{source}"));
    assert!(!screen().contains("| Source |"));
}

#[test]
fn two_runs_match_functions_whose_lines_have_moved() {
    let [base, head] = runs();
    let found = json(&["where", &base, &head, "instructions"]);
    let top = &found["functions"][0];
    assert_eq!([&top["function"], &top["file"]], ["_compile_charset", "re/_compiler.py"]);
    assert_eq!(top["effect"].as_i64().unwrap(), top["head"].as_i64().unwrap() - top["base"].as_i64().unwrap());
    assert_eq!(top["effect"].as_f64().unwrap(), metric(&head, "instructions") - metric(&base, "instructions"));
    assert_eq!(found["functions"].as_array().unwrap().len(), 1);
    assert_eq!(sum(&json(&["where", &head, &base, "instructions"]), "effect"), -sum(&found, "effect"));
}

#[test]
fn a_function_that_may_have_been_too_small_to_save_is_not_called_new() {
    let (scratch, [base, head]) = (Scratch::new(), runs());
    let emptied = edited(&scratch, &base, |part| {
        part["functions"] = value!({"launches": 1, "texts": ["instructions"], "largest_omitted": [[0, 1000]]});
    });
    let found = json(&["where", &emptied, &head, "instructions"]);
    for row in found["functions"].as_array().unwrap() {
        assert_eq!(row["base"], Value::Null);
        assert_eq!(row["effect"].as_i64().unwrap(), row["head"].as_i64().unwrap() - 3000);
    }
    assert!(sum(&found, "effect") > 0);
}

#[test]
fn functions_add_up_in_merge() {
    let (scratch, [base, head]) = (Scratch::new(), runs());
    let merged = scratch.path("merged.json");
    clean(&["merge", &base, &head, "-o", &merged]);
    let [one, other, both] =
        [&base, &head, &merged].map(|input| sum(&json(&["where", input, "instructions"]), "value"));
    assert_eq!(both, one + other);
}

#[test]
fn other_commands_name_the_top_functions() {
    let [base, head] = runs();
    let found = json(&["opportunities", &base]);
    assert_eq!(found["misses"][0]["functions"][0]["function"], "count_endings");
    for name in ["out of range", "SPEC_FAIL_OUT_OF_RANGE", "BINARY_SUBSCR", "LOAD_ATTR_INSTANCE_VALUE"] {
        assert_eq!(json(&["explain", &base, name])["functions"][0]["function"], "count_endings", "{name}");
        assert_has(&clean(&["explain", &base, name]), &["count_endings (tokens.py:19)"]);
    }
    assert_has(&clean(&["changes", &base, &head]), &["Functions behind the changes", "`_compile_charset`"]);
    let checked = run(&["changes", &base, &head, "--check", "--format", "json"]);
    let failure = &serde_json::from_str::<Value>(&checked.stdout).unwrap()["check"]["failures"][0];
    assert_eq!(failure["functions"][0]["function"], "_compile_charset");
    assert_has(&checked.stderr, &["Top functions: _compile_charset (re/_compiler.py:"]);
}

#[test]
fn explain_takes_a_failure_kind_without_functions_too() {
    let input = data("dumps/3.14");
    let found = json(&["explain", &input, "list slice"]);
    let rows = found["failure_kinds"].as_array().unwrap();
    assert!(
        rows.iter().any(|row| row["family"] == "STORE_SUBSCR") && rows.iter().all(|row| row["kind"] == "list slice")
    );
    refused(&["explain", &input, "list slise"], &["did you mean list slice?"]);
}

#[test]
fn what_cannot_be_followed_is_refused_with_its_cause() {
    let (scratch, [base, head]) = (Scratch::new(), runs());
    for other in ["uops", "Object frees", "hit-rate[CALL]", "calls / instructions", "opcode[LOAD_FAST].execution_count"]
    {
        refused(&["where", &base, other], &["not counted by function", "instructions, allocations, calls, gc-visits"]);
    }
    refused(&["where", &base, "opcode[RESUME].execution_count"], &["watching replaces"]);
    refused(&["where", &data("dumps/3.13"), "instructions"], &["no functions", "--functions"]);
    refused(&["where", &base, &head], &["a metric"]);
    refused(&["where", &base, &head, "calls", "--format", "folded"], &["one run"]);
    let renamed = edited(&scratch, &head, |part| part["benchmark"] = value!("other"));
    refused(&["where", &base, &renamed, "calls"], &["no benchmark has functions in both"]);
    let broken = edited(&scratch, &head, |part| part["functions"]["texts"] = value!([]));
    refused(&["where", &broken, "calls"], &["edited.json", "do not list"]);
}
