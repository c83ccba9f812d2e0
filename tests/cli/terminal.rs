//! What every command shows in a terminal.

use crate::support::{assert_has, clean, data, run};

#[test]
fn every_table_fits_a_pipe() {
    let (base, head) = (data("dumps/3.13"), data("dumps/3.14"));
    let commands: [&[&str]; 6] = [
        &["opportunities", &head],
        &["explain", &head, "LOAD_ATTR"],
        &["explain", &head, "CALL"],
        &["changes", &base, &head],
        &["query", &head, "opcode[LOAD_ATTR*].pair_count[*]", "--by-benchmark"],
        &["series", &base, &head],
    ];
    for command in commands {
        let screen = run(&[command, &["--format", "table"]].concat()).stdout;
        let widest = screen.lines().map(|line| line.chars().count()).max().unwrap();
        assert!((40..=100).contains(&widest), "{command:?} is {widest} wide:\n{screen}");
    }
}

#[test]
fn no_row_of_misses_reads_as_nothing() {
    let page = clean(&["opportunities", &data("dumps/3.14"), "--format", "markdown"]);
    let misses = page.split("## ").find(|section| section.starts_with("Specialized, but missing")).unwrap();
    assert_has(misses, &["| 0.00"]);
    assert!(!misses.contains("| 0.0% |"), "{misses}");
}

#[test]
fn a_member_is_explained_without_its_family() {
    let screen = clean(&["explain", &data("dumps/3.14"), "LOAD_ATTR_INSTANCE_VALUE"]);
    assert_has(&screen, &["LOAD_ATTR_INSTANCE_VALUE ran", "Its family, LOAD_ATTR,", "Hits and misses"]);
    assert!(!screen.contains("LOAD_ATTR_NONDESCRIPTOR") && !screen.contains("Failure kinds"), "{screen}");
}
