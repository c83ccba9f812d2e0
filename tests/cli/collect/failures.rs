//! Benchmarks that fail, runs that cannot start, and Ctrl-C.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::Bench;
use crate::support::*;

fn is_running(pid: &str) -> bool {
    test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
}

#[test]
fn the_others_are_saved_and_the_gate_refuses_the_run() {
    let bench = Bench::with_scripts(&[
        ("good.py", ""),
        ("crash.py", "seq 100; printf 'ValueError: \\033[31mbad' >&2; exit 3"),
        ("second.py", "if [ -e ran ]; then kill -KILL $$; fi; touch ran"),
        ("silent.py", "exit 0"),
    ]);
    let outcome =
        bench.run(&["good.py", "crash.py", "second.py", "silent.py", "-o", "run.json", "--keep-dumps", "kept"]);
    assert_eq!(outcome.status, Some(2));
    let crash = "crash: ended with exit status: 3\n    82\n";
    let words = [crash, "ValueError: \\u{1b}[31mbad", "second: ended with signal: 9", "silent: left no dump"];
    assert_has(&outcome.stderr, &words);
    assert_eq!((bench.dumps_in("run.json"), bench.dumps_in("kept")), ("good=3".into(), "good=3".into()));
    assert_eq!(bench.calls("crash.py").len(), 1);

    bench.scratch.write("crash.py", "");
    bench.collect(&["good.py", "crash.py", "-o", "base.json"]);
    for head in ["run.json", "kept"] {
        bench.cannot_judge(&["base.json", head, "--check"], &["crash"]);
    }
}

#[test]
fn a_run_in_which_everything_fails_replaces_the_one_before() {
    let bench = Bench::with_scripts(&[("good.py", ""), ("crash.py", "exit 1")]);
    bench.collect(&["good.py", "-o", "base.json"]);
    bench.collect(&["good.py", "-o", "head.json"]);
    bench.fails(&["crash.py", "-o", "head.json"], &["crash failed"]);
    bench.cannot_judge(&["base.json", "head.json", "--check"], &["crash"]);
}

#[test]
fn a_timeout_stops_the_children_too() {
    let bench = Bench::with_scripts(&[("slow.py", "echo started; sleep 600 & echo $! > child; wait")]);
    bench
        .fails(&["slow.py", "--timeout", "1.5", "-o", "run.json"], &["slow: passed the timeout of 1.5 s\n    started"]);
    assert!(!is_running(read(bench.path("child")).trim()));
    for timeout in ["0", "nan", "1e99", "1m"] {
        bench.fails(&["slow.py", "--timeout", timeout], &["expected a number of seconds"]);
    }
}

#[test]
fn an_interrupt_stops_every_child_and_keeps_the_old_file() {
    let leave_group = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let script = format!("sleep 600 & child=$!; {leave_group} sleep 600 & echo $$ $child $! > new; mv new pids; wait");
    for (signal, isolation) in [(Signal::INT, "auto"), (Signal::TERM, "shared")] {
        let bench = Bench::with_scripts(&[("slow.py", &script), ("run.json", "old"), ("temporary/other", "")]);
        let mut command = bench.command(&["slow.py", "--isolation", isolation, "-o", "run.json"]);
        let mut collect = command.env("TMPDIR", bench.path("temporary")).stderr(Stdio::piped()).spawn().unwrap();
        while !Path::new(&bench.path("pids")).exists() {
            assert!(collect.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&collect), signal).unwrap();
        let outcome = Outcome::from(collect.wait_with_output().unwrap());
        assert_eq!(outcome.status, Some(2));
        assert_has(&outcome.stderr, &["interrupted"]);
        assert!(!read(bench.path("pids")).split_whitespace().any(is_running));
        assert_eq!(read(bench.path("run.json")), "old");
        assert_eq!(std::fs::read_dir(bench.path("temporary")).unwrap().count(), 1);
    }
}

#[test]
fn what_cannot_work_is_refused_before_any_benchmark_runs() {
    let mut bench = Bench::with_scripts(&[("a.py", "touch ran")]);
    bench.fails(&["a.py", "missing.py"], &["missing.py: No such file"]);
    bench.fails(&["a.py", "-o", "missing/run.json"], &["missing/run.json: cannot write"]);
    bench.fails(&["a.py", "-o", "a.py"], &["will not be overwritten"]);
    bench.fails(&["a.py", "--keep-dumps", "a.py"], &["a.py: "]);
    bench.fails(&[], &["--pyperformance"]);
    let script = bench.path("a.py");
    refused(&["collect", "--interpreter", &bench.path("nothing"), &script], &["nothing: cannot run"]);
    refused(&["collect", "--interpreter", "true", &script], &["true: not a working Python 3"]);
    bench.build = r#""counts": false"#.to_owned();
    bench.fails(&["a.py"], &["built without --enable-pystats", "./configure --enable-pystats"]);
    assert!(!Path::new(&bench.path("ran")).exists());
}
