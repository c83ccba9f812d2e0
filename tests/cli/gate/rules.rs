//! `--fail-on`.

use serde_json::json;

use super::unchecked::unjudged;
use crate::changes::{attribute_loads, caveat, saved_with, sides};
use crate::support::*;

#[test]
fn rules_take_percentages_points_and_absolute_values() {
    let scratch = Scratch::new();
    let [base, head] =
        sides(&scratch, &[("one", &[&attribute_loads(90, 0, 10, 900)], &[&attribute_loads(87, 0, 13, 930)])]);
    let cases = [
        ("instructions > +2%", 1),
        ("instructions>3%", 0),
        ("instructions >= +3%", 1),
        ("instructions < -1%", 0),
        ("instructions > +29", 1),
        ("instructions > 1030", 0),
        ("instructions < 1_031", 1),
        ("hit-rate[LOAD_ATTR] < -2pt", 1),
        ("hit-rate[*] < -4 points", 0),
        ("hit-rate[LOAD_ATTR] < 0.88", 1),
        ("hit-rate[LOAD_ATTR] < 86%", 0),
        ("hit-rate[LOAD_ATTR] > 2pt", 0),
        ("opcode[LOAD_ATTR].execution_count / instructions > +26%", 1),
        ("opcode[LOAD_ATTR].execution_count / instructions > +27%", 0),
        ("opcode[LOAD_ATTR].execution_count / instructions > 0.012", 1),
        ("1 - hit-rate[LOAD_ATTR] > +2pt", 1),
        ("1 - hit-rate[LOAD_ATTR] > 14%", 0),
        ("1000 - instructions < -1", 1),
        ("instructions / uops > 1", 2),
        ("instructions > +2pt", 2),
        ("hit-rate[SEND] < -1pt", 2),
        ("nothing* > +1%", 2),
        ("instructions = 3", 2),
        ("instructions > nan", 2),
    ];
    for (rule, expected) in cases {
        assert_eq!(run(&["changes", &base, &head, "--allow", "*", "--fail-on", rule]).status, Some(expected), "{rule}");
    }
}

#[test]
fn a_fall_without_a_sign_is_refused() {
    let run = data("dumps/3.12");
    let spellings = ["'hit-rate[CALL] < -3pt'", "'hit-rate[CALL] < 3%'"];
    refused(&["changes", &run, &run, "--fail-on", "hit-rate[CALL] < 3pt"], &spellings);
    refused(&["changes", &run, &run, "--fail-on", "instructions <= 3%"], &["'instructions < -3%'"]);
    for rule in spellings {
        clean(&["changes", &run, &run, "--fail-on", rule.trim_matches('\'')]);
    }
}

#[test]
fn a_rule_on_heads_value_sees_all_of_head() {
    let scratch = Scratch::new();
    let text = attribute_loads(0, 0, 0, 1000);
    let [base, head] = sides(&scratch, &[("common", &[&text], &[&text, &text]), ("added", &[], &[&text])]);
    let changes = json(&["changes", &base, &head, "--fail-on", "instructions > 2999"]);
    assert_eq!(changes["check"]["failures"][0]["head"], value(&head, "instructions"));
    let rules = ["--fail-on", "instructions > 3000", "--fail-on", "instructions > +0%", "--allow", "missing"];
    warned(&[&["changes", &base, &head], &rules[..]].concat(), &["added"]);
}

#[test]
fn a_rule_on_a_count_needs_totals_of_as_many_processes() {
    let scratch = Scratch::new();
    let text = attribute_loads(90, 0, 10, 900);
    let [base, near, far] = [100, 101, 102].map(|processes| {
        for process in 0..processes {
            scratch.write(&format!("{processes}/{process}.txt"), &text);
        }
        scratch.path(&processes.to_string())
    });
    clean(&["changes", &base, &near, "--fail-on", "instructions > +5%"]);
    unjudged(&["changes", &base, &far, "--fail-on", "instructions > +5%"], &["100 in base, 102 in head"]);
    unjudged(
        &["changes", &far, &base, "--allow", "*", "--fail-on", "instructions * 2 > +1000"],
        &["cannot be trusted"],
    );
    for rule in ["hit-rate[LOAD_ATTR] < -1pt", "calls / instructions > +1%", "instructions > 102000"] {
        clean(&["changes", &base, &far, "--allow", "*", "--fail-on", rule]);
    }
}

#[test]
fn a_rule_on_a_count_needs_the_same_loops() {
    let scratch = Scratch::new();
    let [base, head] = [4, 8].map(|loops| {
        saved_with(&scratch, &data("dumps/3.12"), &format!("{loops}.json"), |saved| {
            saved["_pystats_parts"][0]["loops"] = json!(loops);
        })
    });
    assert_has(&caveat(&json(&["changes", &base, &head]), "loops"), &["nbody (4 to 8)"]);
    unjudged(&["changes", &base, &head, "--fail-on", "instructions > +2%"], &["nbody (4 to 8)", "--loops-from"]);
    clean(&["changes", &base, &head, "--allow", "*", "--fail-on", "specialized-share < -1pt"]);
    clean(&["changes", &base, &base, "--fail-on", "instructions > +2%"]);
}

#[test]
fn a_rule_on_a_uop_that_never_ran_gets_a_note() {
    let run = data("dumps/3.14-jit");
    let note = ["the uop _SET_PI never ran, or is misspelt; did you mean _SET_IP?"];
    warned(&["changes", &run, &run, "--fail-on", "uops[_SET_PI].execution_count > +1%"], &note);
    clean(&["changes", &run, &run, "--fail-on", "uops[_SET_IP].execution_count > +1%"]);
}
