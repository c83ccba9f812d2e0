//! Records the user's working tree as a tree object in the copy, through an index of our own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::git::{self, Run};
use super::repository::Repository;
use crate::diagnostics::{Error, Result, about};

/// What a build in place leaves. CPython's `.gitignore` lists these, but its source releases lack that file.
const BUILD_PRODUCTS: &str = "*.o *.a *.so *.so.* *.dylib *.dSYM/ *.gcda *.pyc /python /python.exe /python-config* \
    /python*-gdb.py /_bootstrap_python /Makefile /Makefile.pre /config.cache /config.log /config.status /pyconfig.h \
    /platform /pybuilddir.txt /profile-*-stamp /jit_stencils*.h /build/ /Misc/python*.pc /Misc/python-config.sh \
    /Modules/config.c /Modules/ld_so_aix /Modules/Setup.bootstrap /Modules/Setup.local /Modules/Setup.stdlib \
    /Programs/_freeze_module /Programs/_testembed /Python/frozen_modules/*.h /Python/deepfreeze/*.c";

/// A folder with one of these is another build or a virtual environment.
const MARKS_OF_A_BUILD: [&str; 2] = ["config.status", "pyvenv.cfg"];

pub fn take(repository: &Repository, cache: &Path) -> Result<String> {
    let top = repository.original().args(["rev-parse", "--show-toplevel"]).path();
    let top = top.map_err(|error| Error::new(format!("{error}; name both revisions, as there is no working tree")))?;
    let index = repository.copy_folder().join("snapshot-index");
    let users_index = repository.file("index")?;
    copy_with_its_time(&users_index, &index).map_err(about(&users_index))?;
    // In the user's repository, so that its rules for ignored files and line ends apply.
    let git = || {
        let mut git = git::command(&top);
        git.env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", repository.copy_folder().join("objects"));
        git
    };
    // This also finds the edits in files that are marked as "assume unchanged".
    git().args(["update-index", "-q", "--unmerged", "--really-refresh"]).output().map_err(about("git"))?;
    git().args(["add", "--update"]).bytes()?;

    let excluded = BUILD_PRODUCTS.split(' ').map(|pattern| format!("--exclude={pattern}"));
    let mut new_files = git().args(["ls-files", "-z", "--others", "--exclude-standard"]).args(excluded).paths()?;
    let cache = cache.canonicalize().map_err(about(cache))?;
    new_files.retain(|file| is_source(&top, file) && !top.join(file).starts_with(&cache));
    let listing = git::listing(&new_files).map_err(about(std::env::temp_dir()))?;
    git().args(["update-index", "--add", "--remove", "-z", "--stdin"]).stdin(listing).bytes()?;
    git().args(["write-tree", "--missing-ok"]).text()
}

/// Git trusts an entry only if the file is older than the index, so a newer index would hide a recent edit.
fn copy_with_its_time(from: &Path, to: &Path) -> std::io::Result<()> {
    let time = fs::metadata(from)?.modified()?;
    fs::write(to, fs::read(from)?)?;
    File::options().write(true).open(to)?.set_modified(time)
}

fn is_source(top: &Path, file: &Path) -> bool {
    // Git lists a repository within the repository as one folder.
    let is_repository = file.as_os_str().as_encoded_bytes().ends_with(b"/");
    let folders = file.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    let mut marks = folders.flat_map(|folder| MARKS_OF_A_BUILD.map(|mark| top.join(folder).join(mark)));
    !is_repository && !marks.any(|mark: PathBuf| mark.exists())
}
