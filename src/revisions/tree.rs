//! Brings the files of a build folder to another revision, and deletes what make would wrongly keep.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::git::Run;
use super::repository::Repository;
use super::{Revision, cache, digest};
use crate::diagnostics::Result;

/// What `configure` and the Makefile are made from. Make does not rebuild all that a change to these affects.
const BUILD_SYSTEM: &str = "configure config.guess config.sub install-sh Makefile.pre.in pyconfig.h.in setup.py \
    Modules/makesetup Modules/config.c.in Modules/Setup Modules/Setup.bootstrap.in Modules/Setup.stdlib.in \
    Modules/Setup.local";

/// Equal for two revisions of which one can be built on top of the other. Nothing if there is no `configure`.
pub fn build_system(repository: &Repository, revision: &Revision) -> Result<Option<String>> {
    let files = repository.copy().args(["ls-tree", &revision.tree, "--"]).args(BUILD_SYSTEM.split(' ')).text()?;
    Ok(files.lines().any(|file| file.ends_with("\tconfigure")).then(|| digest(files)))
}

/// A folder of source files, with git's index of them.
pub struct Tree<'a> {
    pub repository: &'a Repository,
    pub folder: &'a Path,
    pub index: PathBuf,
}

impl Tree<'_> {
    /// Writes only the files that differ, so that make rebuilds only what depends on those.
    pub fn check_out(&self, revision: &Revision) -> Result<()> {
        // Git would write every file of a folder that was copied, had it not looked at them again.
        self.git().args(["update-index", "-q", "--ignore-missing", "--refresh"]).bytes()?;
        self.git().args(["read-tree", "--reset", "-u", "--no-sparse-checkout", &revision.tree]).bytes()?;

        let products = self.git().args(["ls-files", "-z", "--others", "--", "*.d", "*.pyc"]).paths()?;
        let mut times = HashMap::new();
        for product in products.iter().map(|product| self.folder.join(product)) {
            if product.extension().is_some_and(|extension| extension == "pyc") {
                // Python would go on using bytecode from before a change to its compiler.
                cache::remove(&product)?;
            } else if let Some(object) = self.outdated_object(&product, &mut times) {
                cache::remove(&object)?;
            }
        }
        Ok(())
    }

    /// CPython's Makefile leaves many headers out of its rules, so this asks the list that the compiler wrote.
    fn outdated_object(&self, list: &Path, times: &mut HashMap<String, Option<SystemTime>>) -> Option<PathBuf> {
        let object = list.with_extension("o");
        let made = modified(&object)?;
        let rule = fs::read_to_string(list).unwrap_or_default();
        let mut is_unchanged = |source: String| {
            let time = times.entry(source).or_insert_with_key(|source| modified(&self.folder.join(source)));
            time.is_some_and(|time| time <= made)
        };
        (!sources(&rule).is_some_and(|sources| sources.into_iter().all(&mut is_unchanged))).then_some(object)
    }

    fn git(&self) -> Command {
        let mut git = self.repository.copy();
        git.arg("-C").arg(self.folder).env("GIT_WORK_TREE", self.folder).env("GIT_INDEX_FILE", &self.index);
        git
    }
}

/// The files after the colon of a rule of make.
fn sources(rule: &str) -> Option<Vec<String>> {
    // No path holds a NUL, so that can stand for a space within one.
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let (_, sources) = rule.lines().next()?.split_once(": ")?;
    Some(sources.split_whitespace().map(|source| source.replace('\0', " ")).collect())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// Python's bytecode cache, and make on some systems, see no change within one second.
pub fn wait_for_the_second_after(path: &Path) {
    // The clock that dates files can lag the system's by a tick.
    const TICK: Duration = Duration::from_millis(20);
    let Some(seconds) = modified(path).and_then(|time| time.duration_since(UNIX_EPOCH).ok()) else { return };
    let next = UNIX_EPOCH + Duration::from_secs(seconds.as_secs() + 1) + TICK;
    std::thread::sleep(next.duration_since(SystemTime::now()).unwrap_or_default().min(Duration::from_secs(1) + TICK));
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_may_span_lines_and_name_files_with_spaces() {
        let rule = "Objects/a.o: Objects/a.c \\\n /my\\ cache/b.h Include/c.h\nInclude/c.h:\n";
        assert_eq!(super::sources(rule).unwrap(), ["Objects/a.c", "/my cache/b.h", "Include/c.h"]);
        assert_eq!(super::sources(""), None);
    }
}
