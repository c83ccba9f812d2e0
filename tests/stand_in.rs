//! The stand-in for CPython's script.

#[allow(dead_code)]
#[path = "cli/support.rs"]
mod support;

use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use support::*;

/// The usual harness cannot report a test as skipped once it has been compiled.
fn main() {
    let has_python = cfg!(unix) && Command::new("python3").arg("--version").output().is_ok();
    let test = Trial::test("the_drop_in_script_hands_over_with_its_checkout", || {
        hands_over();
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), vec![test.with_ignored_flag(!has_python)]).exit();
}

/// The calls that bench_runner makes.
fn hands_over() {
    let scratch = Scratch::new();
    checkout(&scratch, "cpython", 14, |table| table.replace("\"VECTOR\"", "\"MY_CALL\""));
    scratch.write(
        "cpython/Tools/scripts/summarize_stats.py",
        read(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/summarize_stats.py")),
    );
    let script =
        |args: &str| shell(&format!("python3 cpython/Tools/scripts/summarize_stats.py {args}"), &scratch.path(""));

    let report = script(&format!("--json-output 'a+b,c%2d-pystats.json' '{}'", data("dumps/3.14")));
    assert_has(&report.stdout, &["(my call)"]);
    for base in ["3.12", "3.13", "3.14-jit"] {
        scratch.write("base.json", clean(&["merge", &data(&format!("dumps/{base}"))]));
        let comparison = script("base.json 'a+b,c%2d-pystats.json'");
        assert_eq!((comparison.status, &*comparison.stderr), (Some(0), ""));
        assert_has(&comparison.stdout, &["Base Count", "(my call)"]);
    }
    assert_eq!(script("missing.json").status, Some(2));

    // With no input, the default folder is read. A benchmark may have left it empty.
    let by_default = |folder: &str| {
        let call = "python3 cpython/Tools/scripts/summarize_stats.py --json-output default.json";
        shell(&format!("PYSTATS_DUMPS='{folder}' {call}"), &scratch.path(""))
    };
    std::fs::create_dir(scratch.path("empty")).unwrap();
    let empty = by_default("empty");
    assert_eq!((empty.status, &*empty.stdout), (Some(0), ""));
    assert_has(&by_default(&data("dumps/3.14")).stdout, &["## Execution counts"]);
    assert_eq!(value(&scratch.path("default.json"), "instructions"), value(&data("dumps/3.14"), "instructions"));
}
