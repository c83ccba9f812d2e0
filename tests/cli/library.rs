//! The public library gives what the command gives.

use pystats::{ErrorKind, Gate, Io, Outcome, Reader, Severity, Value};

use crate::support::{Scratch, assert_has, clean, data, dump, json, read};

#[test]
fn reports_and_metrics_match_the_commands() {
    let (base, head) = (data("dumps/3.12"), data("dumps/3.14"));
    let reader = Reader::new().jobs(3).io(Io::Mmap).by_benchmark(true);
    let stats = reader.read(&base).unwrap();
    assert!(stats.to_json() + &stats.report() == clean(&[&base, "--json-output", "-"]));
    assert!(stats.compare(&reader.read(&head).unwrap()) == clean(&[&base, &head]));
    assert_eq!((stats.files(), stats.python().minor(), stats.benchmarks()[0].name()), (Some(9), 12, "nbody"));

    let frees = stats.counters().find(|(key, _)| *key == "Object frees").unwrap().1;
    assert_eq!(stats.metric("Object frees"), Ok(Value::Count(frees)));
    assert_eq!(stats.metric("hit-rate[SEND]"), Ok(Value::Undefined));
    assert_has(&stats.metric("Object *").unwrap_err().to_string(), &["matches"]);
}

#[test]
fn damage_is_an_error_that_names_the_file_and_the_line() {
    let input = data("mishaps/3.12-disk-full-hole.txt");
    let error = Reader::new().read(&input).unwrap_err();
    let places: Vec<_> = error.diagnostics().iter().map(|one| (one.severity(), one.file(), one.line())).collect();
    assert_eq!(places, [(Severity::Damage, &*input, None), (Severity::Damage, &*input, Some(130))]);

    let scratch = Scratch::new();
    scratch.write("good.txt", dump("3.12"));
    scratch.write("hole.txt", read(&input));
    let rest = Reader::new().skip_damaged(true).read(scratch.path("")).unwrap();
    assert_eq!((rest.files(), rest.skipped_dumps()), (Some(1), 1));
    assert!(Reader::new().strict(true).skip_damaged(true).read(scratch.path("")).is_err());
}

#[test]
fn a_caller_can_tell_errors_apart() {
    let scratch = Scratch::new();
    for (path, version) in
        [("a/north/nbody/1.txt", "3.14"), ("a/south/go/1.txt", "3.14"), ("b/1.txt", "3.12"), ("b/2.txt", "3.14")]
    {
        scratch.write(path, dump(version));
    }
    scratch.write("c/README", "Nothing here.");
    scratch.write("d.json", "{\"opcode[NOP].execution_count\": 1");
    for (input, kind) in [
        ("a", ErrorKind::Ambiguous),
        ("b", ErrorKind::Mismatch),
        ("c", ErrorKind::Empty),
        ("d.json", ErrorKind::Damaged),
        ("e", ErrorKind::Unreadable),
    ] {
        assert_eq!(Reader::new().by_benchmark(true).read(scratch.path(input)).unwrap_err().kind(), kind, "{input}");
    }
    let total = Reader::new().read(data("dumps/3.14")).unwrap();
    for error in
        [total.metric("nothing").err(), total.changes(&total, &Gate::new()).err(), Gate::new().fail_on("?").err()]
    {
        assert_eq!(error.unwrap().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn typed_results_are_those_of_the_commands() {
    let (base, head) = (data("dumps/3.14-jit"), data("dumps/3.14"));
    let [before, after] = [&base, &head].map(|input| Reader::new().merge([input]).unwrap());
    assert!(before.to_json_with_benchmarks().unwrap() == clean(&["merge", &base]));

    let changes =
        before.changes(&after, &Gate::new().allow("counting").unwrap().fail_on_each("calls > +1%").unwrap()).unwrap();
    let printed = json(&["changes", &base, &head, "--allow", "counting", "--fail-on-each", "calls > +1%"]);
    let column = |rows: &serde_json::Value, field: &str| {
        Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().to_owned()))
    };
    assert_eq!(changes.verdict.outcome, Outcome::Fail);
    let failures = Vec::from_iter(changes.verdict.failures.iter().map(|failure| failure.message.clone()));
    assert_eq!(failures, column(&printed["check"]["failures"], "message"));
    assert_eq!(
        Vec::from_iter(changes.movers.into_iter().map(|mover| mover.group)),
        column(&printed["movers"], "group")
    );

    let runs = [&*base, &base, &base, &base, &head];
    let events = Reader::new().history(runs, None).unwrap().events;
    let metrics = Vec::from_iter(events.into_iter().map(|event| event.metric));
    assert!(!metrics.is_empty() && metrics == column(&json(&[&["series"], &runs[..]].concat())["events"], "metric"));
}
