//! The environment variables of the processes that we start, and those among them that a run records.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::diagnostics::{Error, Result};

/// What pyperf passes to its workers (`create_environ`), what bench_runner adds, and what an interpreter may need to
/// start at all. A final `*` stands for any ending.
const FOR_WORKERS: &[&str] = &[
    "PATH",
    "HOME",
    "TEMP",
    "LANG",
    "LC_*",
    "PYTHONPATH",
    "PYTHON_CPU_COUNT",
    "PYTHON_GIL",
    "PYPERF_PERF_RECORD_*",
    "PYTHON_JIT",
    "PYTHONHASHSEED",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
];

/// The interpreter's own variables that change its counts. No other is ever saved: it might hold a secret.
const RECORDED: &[&str] = &[
    "PYTHONASYNCIODEBUG",
    "PYTHONDEVMODE",
    "PYTHONIOENCODING",
    "PYTHONMALLOC",
    "PYTHONNODEBUGRANGES",
    "PYTHONNOUSERSITE",
    "PYTHONOPTIMIZE",
    "PYTHONPERFSUPPORT",
    "PYTHONPROFILEIMPORTTIME",
    "PYTHONSAFEPATH",
    "PYTHONTRACEMALLOC",
    "PYTHONUOPS",
    "PYTHONUTF8",
    "PYTHONVERBOSE",
    "PYTHONWARNDEFAULTENCODING",
    "PYTHONWARNINGS",
    "PYTHON_CONTEXT_AWARE_WARNINGS",
    "PYTHON_CPU_COUNT",
    "PYTHON_FROZEN_MODULES",
    "PYTHON_GIL",
    "PYTHON_JIT",
    "PYTHON_JIT_JUMP_BACKWARD_INITIAL_BACKOFF",
    "PYTHON_JIT_JUMP_BACKWARD_INITIAL_VALUE",
    "PYTHON_JIT_RESUME_INITIAL_BACKOFF",
    "PYTHON_JIT_RESUME_INITIAL_VALUE",
    "PYTHON_JIT_SIDE_EXIT_INITIAL_BACKOFF",
    "PYTHON_JIT_SIDE_EXIT_INITIAL_VALUE",
    "PYTHON_JIT_STRESS",
    "PYTHON_LAZY_IMPORTS",
    "PYTHON_PERF_JIT_SUPPORT",
    "PYTHON_SPECIALIZATION_OFF",
    "PYTHON_THREAD_INHERIT_CONTEXT",
    "PYTHON_TLBC",
    "PYTHON_UOPS",
    "PYTHON_UOPS_OPTIMIZE",
];

/// A command with those of our variables that it `inherits`. All are set on it, so [`get`] sees them.
fn command(program: &Path, inherits: impl Fn(&str) -> bool) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| inherits(&name.to_string_lossy())));
    command
}

/// The user's own program may need any variable.
pub fn for_program(interpreter: &Path) -> Command {
    command(interpreter, |_| true)
}

/// pip needs its proxies and indexes, but nothing may change how Python runs it.
pub fn for_installing(interpreter: &Path) -> Command {
    command(interpreter, |name| !name.starts_with("PYTHON"))
}

pub fn for_worker(interpreter: &Path, also_inherited: &[String]) -> Command {
    let matches = |name: &str, pattern: &str| wildmatch::WildMatch::new(pattern).matches(name);
    command(interpreter, |name| {
        also_inherited.iter().any(|also| also.trim() == name) || FOR_WORKERS.iter().any(|listed| matches(name, listed))
    })
}

/// As for Python, an empty variable is not set.
pub fn get<'a>(command: &'a Command, name: &str) -> Option<&'a OsStr> {
    command.get_envs().find(|(key, _)| *key == name)?.1.filter(|value| !value.is_empty())
}

/// Puts `path` first in a list of paths.
pub fn prepend(command: &mut Command, name: &str, path: &Path) -> Result<()> {
    let others = get(command, name).into_iter().flat_map(std::env::split_paths);
    let paths: OsString = std::env::join_paths(std::iter::once(path.to_owned()).chain(others))
        .map_err(|error| Error::in_file(path.display(), format!("cannot be put in {name}: {error}")))?;
    command.env(name, paths);
    Ok(())
}

/// Gives repeat N the same hash seed in every run, unless the user has chosen one.
pub fn seed(command: &mut Command, repeat: usize) {
    if get(command, "PYTHONHASHSEED").is_none() {
        command.env("PYTHONHASHSEED", repeat.to_string());
    }
}

/// What to save about a command that has not been seeded.
pub fn recorded(command: &Command) -> BTreeMap<String, String> {
    let value = |name| Some(get(command, name)?.to_string_lossy().into_owned());
    let seed = value("PYTHONHASHSEED").unwrap_or_else(|| "1, 2, 3 and so on".to_owned());
    // One setting for all, so that a variable which only one run has is a difference too.
    let set: Vec<String> = RECORDED.iter().filter_map(|&name| Some(format!("{name}={}", value(name)?))).collect();
    let environment = if set.is_empty() { "default".to_owned() } else { set.join(" ") };
    [("environment".to_owned(), environment), ("hash seed".to_owned(), seed)].into()
}
