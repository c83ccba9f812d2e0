//! Looks up commit subjects.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::diagnostics::{Error, Result};

/// The subject of each commit that git knows. The names travel on git's standard input, never as arguments.
pub fn subjects(repo: &Path, commits: &[Option<&str>]) -> Result<Vec<Option<String>>> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::in_file(repo.display(), format!("cannot ask git for subjects: {cause}"));
    let is_plain = |name: &str| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c))
    };
    let asked: Vec<Option<&str>> = commits.iter().map(|commit| commit.filter(|name| is_plain(name))).collect();
    let request: String = asked.iter().flatten().map(|name| format!("{name}^{{commit}}\n")).collect();

    let mut git = Command::new("git");
    git.args(["cat-file", "--batch"])
        .current_dir(repo)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // A hook's environment would send git to another repository than the one named.
    let mut git = git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").spawn().map_err(|error| failed(&error))?;
    let stdin = git.stdin.take();
    let output = std::thread::scope(|scope| {
        // If git stops reading, its exit status says why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(request.as_bytes())));
        git.wait_with_output()
    });
    let output = output.map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("it failed")));
    }
    let mut replies = &output.stdout[..];
    Ok(asked.iter().map(|name| name.and_then(|_| next_subject(&mut replies))).collect())
}

/// A reply is `<hash> commit <size>` and the commit, or else one line that says why not.
fn next_subject(replies: &mut &[u8]) -> Option<String> {
    let (header, rest) = replies.split_at(memchr::memchr(b'\n', replies)? + 1);
    *replies = rest;
    let size: usize = str::from_utf8(header).ok()?.split_once(" commit ")?.1.trim().parse().ok()?;
    let (commit, rest) = rest.split_at_checked(size + 1)?;
    *replies = rest;
    let commit = String::from_utf8_lossy(commit);
    let message = commit.split_once("\n\n")?.1;
    Some(message.lines().map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" "))
}
