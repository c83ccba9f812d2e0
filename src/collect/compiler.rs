//! Compiles our C code on the user's machine, where it must fit the interpreter.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::diagnostics::{Error, Result};

/// Uses `$CC` if that is set, or else the compiler that built the interpreter, or else `cc`.
pub fn shared_library(c_compiler: &[String], source: &Path, flags: &[OsString], output: &Path) -> Result<()> {
    let chosen: Vec<String> = std::env::var("CC").unwrap_or_default().split_whitespace().map(str::to_owned).collect();
    let usual = ["cc".to_owned()];
    let candidates = if chosen.is_empty() { vec![c_compiler, &usual] } else { vec![&chosen[..]] };
    let mut tried = Vec::new();
    for (program, options) in candidates.into_iter().filter_map(<[String]>::split_first) {
        let mut command = Command::new(program);
        command.args(options).args(["-shared", "-fPIC", "-O2", "-o"]).args([output, source]).args(flags);
        match command.output() {
            Ok(done) if done.status.success() => return Ok(()),
            Ok(done) => {
                let said = String::from_utf8_lossy(&done.stderr);
                let cause = said.lines().find(|line| line.contains("error")).or(said.lines().last());
                let cause = cause.map_or_else(|| done.status.to_string(), str::to_owned);
                return Err(Error::new(format!("the C compiler {program} failed: {cause}")));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => tried.push(program.as_str()),
            Err(error) => return Err(Error::new(format!("cannot run the C compiler {program}: {error}"))),
        }
    }
    Err(Error::new(format!("found no C compiler (tried {}); install one, or set CC", tried.join(" and "))))
}
