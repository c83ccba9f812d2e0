//! Compiles the watcher, whose C is in `watcher/`, and puts a command under its watch.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

use crate::collect::benchmark::Runner;
use crate::collect::launch::{PRELOAD, library_folder};
use crate::collect::{compiler, variables};
use crate::diagnostics::{Error, Result, about};
use crate::version::Version;

const SOURCES: [(&str, &str); 6] = [
    ("counters.h", include_str!("watcher/counters.h")),
    ("functions.h", include_str!("watcher/functions.h")),
    ("output.h", include_str!("watcher/output.h")),
    ("watcher.c", include_str!("watcher/watcher.c")),
    ("gil.c", include_str!("watcher/gil.c")),
    ("describe.py", include_str!("watcher/describe.py")),
];

/// What a watched launch finds out.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Each function's counts, and the form of each site.
    Counts,
    /// How often each site runs.
    Sites,
}

pub struct Watcher {
    folder: TempDir,
    pub standard_library: PathBuf,
}

/// What `describe.py` writes.
#[derive(Deserialize)]
struct Description {
    opcodes_header: String,
    macros: Vec<String>,
    is_free_threaded: bool,
    standard_library: PathBuf,
}

impl Watcher {
    /// An error says why this interpreter cannot be watched.
    pub fn build(runner: &Runner) -> Result<Self> {
        let build = &runner.interpreter.build;
        if runner.interpreter.version == Version::V3_11 {
            return Err(Error::new("Python 3.11 has no sys.monitoring, which came with 3.12"));
        }
        let is_missing = |header: &&str| !build.include_folders.iter().any(|folder| folder.join(header).is_file());
        if let Some(header) = ["Python.h", "pyconfig.h"].into_iter().find(is_missing) {
            let folders = Vec::from_iter(build.include_folders.iter().map(|folder| folder.display().to_string()));
            return Err(Error::new(format!(
                "its C headers are missing: found no {header} in {}",
                folders.join(" or ")
            )));
        }
        let folder = library_folder()?;
        let at = |name: &str| folder.path().join(name);
        let write = |name: &str, text: &str| fs::write(at(name), text).map_err(about(at(name)));
        SOURCES.into_iter().try_for_each(|(name, text)| write(name, text))?;

        let mut describe = variables::for_program(&runner.interpreter.path);
        runner.bytecode.apply(describe.arg(at("describe.py")));
        let description: Description = runner
            .launcher
            .ask(describe, None)?
            .map_err(|fault| fault.fatal("listing its opcodes", runner.observer))?;
        if description.is_free_threaded {
            return Err(Error::new("a free-threaded build's threads count at once, and cannot be told apart"));
        }
        write("opcodes.h", &description.opcodes_header)?;

        let mut flags = Vec::from_iter(description.macros.iter().map(OsString::from));
        flags.extend(build.include_folders.iter().flat_map(|folder| ["-I".into(), folder.into()]));
        let linking = if cfg!(target_os = "macos") { ["-undefined", "dynamic_lookup"] } else { ["-pthread", "-ldl"] };
        flags.extend(linking.map(OsString::from));
        for (source, library) in [("watcher.c", "watcher.so"), ("gil.c", "gil.so")] {
            compiler::shared_library(&build.c_compiler, &at(source), &flags, &at(library))?;
        }
        Ok(Self { folder, standard_library: description.standard_library })
    }

    /// Each process of the command then writes its records to `records`. The start-up hook loads the watcher.
    pub fn apply(&self, command: &mut Command, pass: Pass, records: &Path) -> Result<()> {
        command.env("PYSTATS_WATCHER", self.folder.path().join("watcher.so")).env("PYSTATS_WATCH_FOLDER", records);
        // Watching ends each trace at a call, so with tier 2 only the loops that make calls would be seen.
        command.env("PYTHON_JIT", "0");
        if pass == Pass::Sites {
            command.env("PYSTATS_WATCH_SITES", "1");
        }
        variables::prepend(command, PRELOAD, &self.folder.path().join("gil.so"))
    }
}
