//! Running the command, and making inputs for it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pystats");

pub fn data(relative: &str) -> String {
    format!("{}/testdata/{relative}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// A small whole dump of a version.
pub fn dump(version: &str) -> String {
    read(data(&format!("mishaps/{version}-plain.txt")))
}

/// Each file below `root`, with its path from there, in path order.
pub fn files(root: impl AsRef<Path>) -> Vec<(String, String)> {
    let mut entries: Vec<PathBuf> = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let found = entries.into_iter().flat_map(|path| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        match path.is_dir() {
            true => files(&path).into_iter().map(|(below, text)| (format!("{name}/{below}"), text)).collect(),
            false => vec![(name, read(path))],
        }
    });
    found.collect()
}

/// Rewrites each count of a dump.
pub fn map_counts(dump: &str, change: impl Fn(&str, u64) -> u64) -> String {
    let lines = dump.lines().map(|line| {
        let (key, count) = line.rsplit_once(':').unwrap();
        format!("{key}: {}\n", change(key.trim(), count.trim().parse().unwrap()))
    });
    lines.collect()
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> String {
        self.0.path().join(relative).to_str().unwrap().to_owned()
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Copies a folder, passing each file's path and text through `edit`.
    pub fn copy(&self, from: &str, to: &str, edit: impl Fn(&str, String) -> String) -> String {
        for (name, text) in files(from) {
            self.write(&format!("{to}/{name}"), edit(&name, text));
        }
        self.path(to)
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

pub fn command(args: &[&str]) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(BINARY);
    command.env_remove("PYSTATS_CPYTHON").args(args);
    command
}

pub fn run(args: &[&str]) -> Outcome {
    command(args).output().unwrap().into()
}

/// Runs a shell script in which `pystats` is the binary under test.
#[cfg(unix)]
pub fn shell(script: &str, directory: &str) -> Outcome {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script])
        .env("PATH", path)
        .env_remove("PYSTATS_CPYTHON")
        .current_dir(directory)
        .output()
        .unwrap()
        .into()
}

/// The output of a command that must succeed without a word on stderr.
#[track_caller]
pub fn clean(args: &[&str]) -> String {
    let outcome = run(args);
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{args:?}");
    outcome.stdout
}

/// The output of a command that must succeed, and say each of `words` on stderr.
#[track_caller]
pub fn warned(args: &[&str], words: &[&str]) -> String {
    let outcome = run(args);
    assert_eq!(outcome.status, Some(0), "{args:?}: {}", outcome.stderr);
    assert_has(&outcome.stderr, words);
    outcome.stdout
}

#[track_caller]
pub fn refused(args: &[&str], words: &[&str]) {
    let outcome = run(args);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(2), ""), "{args:?}: {}", outcome.stderr);
    assert_has(&outcome.stderr, words);
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no {word:?} in:\n{}", text.chars().take(4000).collect::<String>());
    }
}

#[track_caller]
pub fn json(args: &[&str]) -> Value {
    let outcome = run(&[args, &["--format", "json"]].concat());
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

#[track_caller]
pub fn value(input: &str, metric: &str) -> f64 {
    clean(&["query", input, metric, "--format", "value"]).trim().parse().unwrap()
}

/// The counters of saved JSON, in order.
pub fn counters(saved: &Value) -> Vec<(String, u64)> {
    saved.as_object().unwrap().iter().filter_map(|(key, sum)| Some((key.clone(), sum.as_u64()?))).collect()
}

/// The text from a top-level heading to the next.
#[track_caller]
pub fn section<'a>(report: &'a str, title: &str) -> &'a str {
    report.split_once(&format!("## {title}\n")).unwrap().1.split("\n## ").next().unwrap()
}

/// The cells of the first HTML-table row of a report that starts with `label`.
#[track_caller]
pub fn html_row(report: &str, label: &str) -> Vec<String> {
    let cell = |cell: &str| {
        cell.split_once('>')
            .unwrap()
            .1
            .split("<details>")
            .next()
            .unwrap()
            .split("</td>")
            .next()
            .unwrap()
            .trim()
            .to_owned()
    };
    let mut rows = report.split("<tr>").map(|row| row.split("<td").skip(1).map(cell).collect::<Vec<_>>());
    rows.find(|cells| cells.first().is_some_and(|first| first == label)).unwrap_or_else(|| panic!("no row {label}"))
}

/// Writes the source files of a checkout that has `tables`, as a 3.12 or a 3.14 tree would.
pub fn checkout(scratch: &Scratch, name: &str, minor: u8, edit: impl Fn(String) -> String) -> String {
    let table = read(format!("{}/src/version/data/3.{}.json", env!("CARGO_MANIFEST_DIR"), minor.min(15)));
    let tables: Value = serde_json::from_str(&edit(table)).unwrap();
    let write = |path: &str, text: String| scratch.write(&format!("{name}/{path}"), text);
    let defines = |prefix: &str, kinds: &Value| -> String {
        let kinds = kinds.as_object().unwrap().iter();
        kinds
            .flat_map(|(number, names)| {
                names
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(move |name| format!("#define {prefix}{} {number}\n", name.as_str().unwrap()))
            })
            .collect()
    };
    let opcodes = tables["opcodes"].as_object().unwrap();
    let families = format!("_specializations = {}\n", tables["families"]);
    write("Include/patchlevel.h", format!("#define PY_MINOR_VERSION {minor}\n"));
    write("Python/specialize.c", defines("SPEC_FAIL_", &tables["failure_kinds"]));
    write(
        if minor > 12 { "Include/cpython/pystats.h" } else { "Include/pystats.h" },
        defines("EVAL_CALL_", &tables["call_kinds"]),
    );
    if minor > 12 {
        write("Lib/_opcode_metadata.py", format!("{families}opmap = {}\n", tables["opcodes"]));
    } else {
        write(
            "Include/opcode.h",
            opcodes.iter().map(|(name, number)| format!("#define {name} {number}\n")).collect::<String>()
                + "#define NB_AND 1\n",
        );
        write(
            "Lib/opcode.py",
            opcodes.iter().map(|(name, number)| format!("def_op('{name}', {number})\n")).collect::<String>()
                + &families,
        );
    }
    scratch.path(name)
}
