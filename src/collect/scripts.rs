//! Benchmarks that the user brings: scripts, or one command line for the interpreter.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Observer;
use crate::diagnostics::{Error, Result, about};

#[derive(Clone)]
pub struct Program {
    pub name: String,
    /// All that follows the interpreter on the command line.
    pub arguments: Vec<OsString>,
}

/// `arguments` follow each script. Without scripts they are the whole command line.
pub fn programs(
    scripts: &[PathBuf],
    arguments: &[OsString],
    name: Option<&str>,
    observer: &dyn Observer,
) -> Result<Vec<Program>> {
    if scripts.is_empty() {
        return match name {
            None if arguments.is_empty() => Ok(Vec::new()),
            None => Err(Error::new("the command line after -- needs a --name")),
            Some(_) if arguments.is_empty() => Err(Error::new("--name needs a script, or a command line after --")),
            Some(name) => Ok(vec![Program { name: name.to_owned(), arguments: arguments.to_vec() }]),
        };
    }
    if name.is_some() && scripts.len() > 1 {
        return Err(Error::new(format!("--name names one benchmark, but there are {} scripts", scripts.len())));
    }
    let mut programs = Vec::new();
    for script in scripts {
        script.metadata().map_err(about(script))?;
        if uses_pyperf(script) && !arguments.iter().any(|argument| argument == "--worker") {
            observer.warn(&format!(
                "{} uses pyperf, which chooses its loops by the clock; for fixed work, add `-- --worker --loops N --warmups 0`",
                script.display()
            ));
        }
        let name = name.map_or_else(|| name_among(script, scripts), str::to_owned);
        // The interpreter would take a leading dash for an option.
        let is_like_option = script.as_os_str().as_encoded_bytes().starts_with(b"-");
        let path = if is_like_option { Path::new(".").join(script) } else { script.clone() };
        programs.push(Program { name, arguments: [&[path.into()], arguments].concat() });
    }
    Ok(programs)
}

fn uses_pyperf(script: &Path) -> bool {
    script.is_file() && fs::read(script).is_ok_and(|source| memchr::memmem::find(&source, b"pyperf.Runner(").is_some())
}

/// The file's stem, after its folder's name if another script has that stem too.
fn name_among(script: &Path, scripts: &[PathBuf]) -> String {
    let stem = script.file_stem().unwrap_or_default();
    let is_shared = scripts.iter().filter(|other| other.file_stem() == Some(stem)).count() > 1;
    match script.parent().and_then(|folder| folder.components().next_back()) {
        Some(Component::Normal(folder)) if is_shared => format!("{}-{}", folder.display(), stem.display()),
        _ => stem.display().to_string(),
    }
}
