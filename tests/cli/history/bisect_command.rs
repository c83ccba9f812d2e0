//! The `pystats bisect` command beside a lasting change for the worse.

use super::*;

fn step_up(from: u64, to: u64) -> Vec<u64> {
    [[from; 6], [to; 6]].concat()
}

fn commands(series: &Value) -> Vec<&str> {
    series["events"].as_array().unwrap().iter().filter_map(|event| event["bisect"].as_str()).collect()
}

#[test]
fn it_names_the_range_and_the_benchmarks_that_got_worse_in_every_format() {
    let tree = Tree::new().with("b", &step_up(100, 130)).with("a", &step_up(100, 120)).with("c", &step_up(100, 70));
    let tree = tree.with("slight", &step_up(100, 102));
    let command = format!("pystats bisect {} {} --pyperformance a,b", commit(5), commit(6));
    assert_eq!(commands(&tree.json(&[])), [&command]);
    for (format, shown) in [("table", format!(" {command}\n")), ("markdown", format!("```sh\n{command}\n```"))] {
        assert_has(&run(&["series", &tree.root(), "--format", format]).stdout, &[&shown]);
    }
}

#[test]
fn a_change_for_the_better_gets_none() {
    let series = Tree::new().with("a", &step_up(100, 70)).json(&[]);
    assert_eq!((series["events"].as_array().unwrap().is_empty(), commands(&series)), (false, vec![]));
}

#[test]
fn it_has_the_rule_and_the_build_that_it_takes_for_the_bad_end_to_fail() {
    let tree = Tree::new();
    for (night, millions) in step_up(1000, 1016).into_iter().enumerate() {
        tree.add(night, [MAIN, "-NOGIL"], "a", &[("LOAD_FAST", millions)]);
    }
    let ending = "--pyperformance a --fail-on-each 'instructions > +0.80%' --configure --disable-gil";
    assert_eq!(commands(&tree.json(&[])), [format!("pystats bisect {} {} {ending}", commit(5), commit(6))]);
}

#[cfg(unix)]
#[test]
fn pasted_from_a_screen_it_passes_each_name_on_as_it_is() {
    let name = format!("it's $(touch expanded) {}", "long".repeat(12));
    let tree = Tree::new().with(&name, &step_up(100, 130));
    let screen = run(&["series", &tree.root(), "--metric", "instructions", "--format", "table"]).stdout;
    let mut lines = screen.lines().skip_while(|line| !line.contains("pystats bisect"));
    let pasted = [lines.next().unwrap(), lines.next().unwrap()].join("\n");
    let echoed = shell(&format!("pystats() {{ printf '%s\\n' \"$@\"; }}\n{pasted}"), &tree.scratch.path(""));
    assert_eq!(Vec::from_iter(echoed.stdout.lines()), ["bisect", &commit(5), &commit(6), "--pyperformance", &name]);
}
