//! The documented examples, help, completions and manual page.

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The commands that clap lists in the help, but for its own `help`.
fn commands() -> Vec<String> {
    let help = clean(&["-h"]);
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect()
}

/// In a `console` block, each `$` line runs, and the lines below it must come in its output, in order.
#[cfg(unix)]
#[test]
fn the_documented_examples_run_and_print_what_the_docs_show() {
    let pages = std::fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .chain([format!("{ROOT}/README.md").into()])
    {
        let scratch = Scratch::new();
        std::os::unix::fs::symlink(data(""), scratch.path("testdata")).unwrap();
        for block in
            read(&page).replace("\r\n", "\n").split("```console").skip(1).map(|rest| rest.split("```").next().unwrap())
        {
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let outcome = shell(command, &scratch.path(""));
                assert_eq!(outcome.status, Some(0), "{}: {command}: {}", page.display(), outcome.stderr);
                let mut printed = outcome.stderr.lines().chain(outcome.stdout.lines());
                for line in shown.lines().filter(|line| *line != "...") {
                    assert!(
                        printed.any(|printed| printed.trim_end() == line),
                        "{command} does not print:\n{line}\n{}",
                        outcome.stdout
                    );
                }
                examples += 1;
            }
        }
    }
    assert!(examples >= 15, "{examples}");
}

#[test]
fn every_command_has_examples_completions_and_a_part_of_the_manual() {
    let manual = clean(&["man"]);
    assert!(
        manual == read(format!("{ROOT}/docs/pystats.1")).replace("\r\n", "\n"),
        "run: pystats man -o docs/pystats.1"
    );
    assert_has(&clean(&["--help"]), &["Examples:"]);
    let commands = commands();
    let commands: Vec<&str> = commands.iter().map(String::as_str).collect();
    assert!(commands.contains(&"changes"), "{commands:?}");
    for command in &commands {
        assert_has(&clean(&[command, "--help"]), &[&format!("Examples:\n  pystats {command}")]);
        assert_has(&manual, &[&format!(".SH \"PYSTATS {}\"", command.to_uppercase())]);
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(&clean(&["completions", shell]), &commands);
    }
}

#[test]
fn every_command_is_suggested_when_it_is_mistyped() {
    for command in commands() {
        refused(&[&format!("{command}x"), "base", "head"], &[&format!("did you mean {command}?")]);
    }
}
