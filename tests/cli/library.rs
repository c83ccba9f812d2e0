//! The public library gives what the command gives.

use pystats::{Io, Reader, Severity, Value};

use crate::support::*;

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
fn damage_is_data_unless_the_reader_is_strict() {
    let input = data("mishaps/3.12-disk-full-hole.txt");
    let stats = Reader::new().read(&input).unwrap();
    let places: Vec<_> = stats.diagnostics().iter().map(|one| (one.severity(), one.file(), one.line())).collect();
    assert_eq!(places, [(Severity::Damage, &*input, None), (Severity::Damage, &*input, Some(130))]);
    assert_has(&Reader::new().strict(true).read(&input).unwrap_err().to_string(), &["hole"]);
}
