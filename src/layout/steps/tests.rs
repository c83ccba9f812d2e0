//! Tables of trees, and the steps that each holds.

use std::collections::BTreeMap;

use super::*;

/// Paths of files. Each holds what its name suggests.
struct Paths(Vec<PathBuf>);

impl Tree for Paths {
    fn entries(&self, folder: &Path) -> Result<Vec<Entry>> {
        let below = self.0.iter().filter_map(|path| path.strip_prefix(folder).ok());
        let names: BTreeMap<_, _> =
            below.filter_map(|path| Some((path.iter().next()?, path.iter().count() > 1))).collect();
        Ok(names.into_iter().map(|(name, is_folder)| Entry { path: folder.join(name), is_folder }).collect())
    }

    fn holds(&self, file: &Path) -> Holds {
        let kinds = [
            ("notes", Holds::Nothing),
            ("loops", Holds::Nothing),
            ("time", Holds::Timings),
            (".txt", Holds::Dump),
            (".json", Holds::SavedRun),
            (".csv", Holds::Measurements),
            (".tar", Holds::Archive),
        ];
        kinds.into_iter().find(|(word, _)| names::file_name(file).contains(word)).map_or(Holds::Nothing, |kind| kind.1)
    }
}

fn plan(paths: impl IntoIterator<Item = String>, config: Option<&str>) -> Result<Option<Plan>> {
    let tree = Paths(paths.into_iter().map(|path| Path::new("root").join(path)).collect());
    find(&tree, &[Entry { path: "root".into(), is_folder: true }], config)
}

/// `+` joins the sources of a step, and a number in brackets counts a source's files.
fn steps(paths: &str) -> String {
    let source = |source: &StepInput| match source.files.len() {
        0 => names::file_name(&source.path).into_owned(),
        files => format!("{}[{files}]", names::file_name(&source.path)),
    };
    let step = |place: &PlannedStep| place.sources.iter().map(source).collect::<Vec<_>>().join("+");
    match plan(paths.split(' ').map(str::to_owned), None) {
        Ok(Some(plan)) => plan.places.iter().map(step).collect::<Vec<_>>().join(" "),
        Ok(None) => "one run".to_owned(),
        Err(_) => "refused".to_owned(),
    }
}

#[test]
fn a_folder_is_steps_or_one_run_or_is_refused() {
    for (paths, expected) in [
        ("10-ccc/a.csv 2-aaa/a.csv 2-again/a.csv plots/notes", "2-aaa+2-again 10-ccc"),
        ("0-base/a.txt 1-head/a.txt", "0-base 1-head"),
        ("out/0-abcdef0/nbody/a.txt out/7-abcdef1/nbody/a.txt", "0-abcdef0 7-abcdef1"),
        ("3-body/a.txt nbody/a.txt", "one run"),
        ("3-body/a.txt", "one run"),
        ("2-threads/a.csv o1/a.csv", "one run"),
        ("parse_20260109/a.txt nbody/a.txt", "one run"),
        ("2-body/a.txt 3-body/a.txt collect-facts-0.json", "one run"),
        ("2-body/a.txt 3-body/a.txt", "refused"),
        ("3-body/a.txt 8-queens/a.txt", "refused"),
        ("shard-1/run.json shard-2/run.json", "one run"),
        ("run.json nbody/a.txt", "one run"),
        ("run.json loops.json", "one run"),
        ("run.json times.json", "one run"),
        ("1-old.json 2026-01-01.json 2026-01-02.json", "1-old.json 2026-01-01.json 2026-01-02.json"),
        ("1-notes.txt 2026-01-01/a.txt 2026-01-02/a.txt backup.tar", "2026-01-01 2026-01-02"),
        ("1-abcdef0.json 2-abcdef1.json 2026-01-02.json", "refused"),
        ("2026-01-01/nbody/a.txt 2026-01-02/nbody/a.txt newest/nbody/a.txt", "refused"),
        ("run-10.json run-9.json loops.json", "run-9.json run-10.json"),
        ("b/run.json a/run.json", "a b"),
        ("time-a.json time-b.json.gz", "time-a.json time-b.json.gz"),
        ("pystats.json pystats-41.json", "pystats-41.json pystats.json"),
        ("pystats.json pystats-41.json pystats-nbody.json pystats.md", "one run"),
        ("a-pystats.json a-pystats-41.json b-pystats.json b-pystats-41.json", "a-pystats.json[2] b-pystats.json[2]"),
        (
            "1-a-pystats.json 1-a-pystats-test_pystats.json 2-b-pystats.json 2-b-pystats-pystats-x.json",
            "1-a-pystats.json[2] 2-b-pystats.json[2]",
        ),
    ] {
        assert_eq!(steps(paths), expected, "{paths}");
    }
}

#[test]
fn inputs_given_in_turn_are_named_after_commits_only_where_that_is_clear() {
    for (inputs, expected) in [
        ("0-base 1-head", "base head"),
        ("base/3-body head/3-body", "- -"),
        ("3-body", "-"),
        ("5-abcdef0 pystats-2023-05-21-99b6418.json", "abcdef0 99b6418"),
    ] {
        let plan = Plan::in_turn(&inputs.split(' ').map(PathBuf::from).collect::<Vec<_>>());
        let commits: Vec<_> =
            plan.places.iter().map(|place| place.sources[0].commit.as_deref().unwrap_or("-")).collect();
        assert_eq!(commits.join(" "), expected, "{inputs}");
    }
}

/// Each run is `day:machine:kind`, and perhaps `:version` and `:flags`. `c` is counts, and `t` timings.
/// Returns the line's name, its steps in the same notation, and the other lines' names.
fn line(runs: &str, config: Option<&str>) -> String {
    let paths = runs.split(' ').map(|run| {
        let fields: Vec<&str> = run.split(':').collect();
        let (day, version) = (fields[0], fields.get(3).unwrap_or(&"3.14.0a1"));
        let (flags, kind) = (fields.get(4).unwrap_or(&""), if fields[2] == "c" { "-pystats" } else { "" });
        let file = format!("bm-2026010{day}-{}-arm-python-abcdef{day}-{version}-abcdef{day}{kind}.json", fields[1]);
        format!("results/bm-2026010{day}-{version}-abcdef{day}{flags}/{file}")
    });
    let plan = plan(paths, config).unwrap().unwrap();
    let source = |source: &StepInput| {
        let name = names::file_name(&source.files[0].0);
        format!("{}:{}:{}", &name[10..11], &name[12..13], if source.is_timings { "t" } else { "c" })
    };
    let steps = plan.places.iter().map(|place| place.sources.iter().map(source).collect::<Vec<_>>().join("+"));
    format!(
        "{} = {} | {}",
        plan.config.as_ref().unwrap(),
        steps.collect::<Vec<_>>().join(" "),
        plan.other_configs.join(" ")
    )
}

#[test]
fn timings_join_counts_but_never_another_machines_timings() {
    for (runs, config, expected) in [
        ("1:u:c 1:a:t 2:a:t 3:u:c", None, "plain = 1:u:c+1:a:t 2:a:t 3:u:c | "),
        ("1:a:c 1:a:t 1:b:t", None, "plain = 1:a:c+1:a:t | b-arm"),
        ("1:u:c 2:u:c 1:a:t 2:b:t", None, "plain = 1:u:c 2:u:c | a-arm b-arm"),
        ("1:u:c 2:u:c 1:a:t 2:b:t", Some("b"), "b-arm = 1:u:c 2:u:c+2:b:t | plain a-arm"),
        ("1:a:c 1:a:t 1:b:c", Some("b"), "b-arm = 1:b:c | plain"),
        ("1:u:c 1:a:t 1:a:t:3.14.0a1:-JIT", Some("JIT"), "JIT = 1:a:t | plain"),
        ("1:u:c:3.14.0a1:-JIT 1:a:t", None, "JIT = 1:u:c | plain/a-arm"),
    ] {
        assert_eq!(line(runs, config), expected, "{runs}");
    }
}

#[test]
fn an_older_version_is_another_line_unless_main_moved_on_from_it() {
    for (runs, expected) in [
        ("1:a:c:3.13.0a6+ 2:a:c 3:a:c", "plain = 1:a:c 2:a:c 3:a:c | "),
        ("1:a:c 2:a:c:3.13.0a6+ 3:a:c", "plain = 1:a:c 3:a:c | 3.13"),
        ("1:a:c:3.13.1+ 2:a:c 3:a:c", "plain = 2:a:c 3:a:c | 3.13"),
    ] {
        assert_eq!(line(runs, None), expected, "{runs}");
    }
}
