//! The user's repository, which is only read, and a temporary copy of it for all that writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::git::{self, Run};
use super::{Revision, snapshot};
use crate::diagnostics::{Error, Result, about};

/// A branch may have been rebased on a remote's main that the local one has not caught up with.
const PLACES_OF_MAIN: [&str; 3] = ["refs/heads", "refs/remotes/upstream", "refs/remotes/origin"];

/// Sources that a plain `make` does not read, the files that are generated from them, and the target that does that.
const GENERATORS: [(&str, &[&str], &str); 3] = [
    ("Python/bytecodes.c", &["Python/generated_cases.c.h", "Python/executor_cases.c.h"], "regen-cases"),
    ("Python/optimizer_bytecodes.c", &["Python/optimizer_cases.c.h"], "regen-cases"),
    ("configure.ac", &["configure"], "regen-configure"),
];

pub struct Repository {
    folder: PathBuf,
    /// A bare repository that borrows the objects of the user's, so it takes no time to make.
    copy: TempDir,
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(folder).map_err(about(folder))?;
        let format = git::command(&folder).args(["rev-parse", "--show-object-format"]).text();
        let format = format.map_err(|error| {
            Error::in_file(folder.display(), format!("{error}; --repo names a git checkout of CPython"))
        })?;
        let copy = tempfile::tempdir().map_err(about(std::env::temp_dir()))?;
        git::command(copy.path()).args(["init", "--bare", "--template=", "--object-format", &format]).bytes()?;
        let repository = Self { folder, copy };
        repository.borrow_objects()?;
        Ok(repository)
    }

    fn borrow_objects(&self) -> Result<()> {
        let write = |name: &str, contents: &[u8]| {
            let path = self.copy.path().join(name);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, contents))
                .map_err(about(&path))
        };
        write("objects/info/alternates", self.file("objects")?.as_os_str().as_encoded_bytes())?;
        // Files are checked out as they were committed, whatever the user's settings for line ends.
        write("info/attributes", b"* -text -filter\n")?;
        if let Ok(cut_off_commits) = fs::read(self.file("shallow")?) {
            write("shallow", &cut_off_commits)?;
        }
        // What a partial clone lacks is fetched into the copy.
        let remotes = r"^remote\..*\.(url|promisor|partialclonefilter)$";
        let settings = self.original().args(["config", "--get-regexp", remotes]).text().unwrap_or_default();
        if settings.contains(".promisor ") {
            for (name, value) in settings.lines().filter_map(|setting| setting.split_once(' ')) {
                self.copy().args(["config", "--", name, value]).bytes()?;
            }
        }
        Ok(())
    }

    /// Git in the user's repository, for commands that change nothing.
    pub(super) fn original(&self) -> Command {
        git::command(&self.folder)
    }

    /// Git in the copy.
    pub(super) fn copy(&self) -> Command {
        let mut git = git::command(self.copy.path());
        git.env("GIT_DIR", self.copy.path());
        git
    }

    /// A file of the user's `.git` folder, wherever a linked worktree keeps it.
    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.folder.join(self.original().args(["rev-parse", "--git-path", name]).path()?))
    }

    pub(super) fn copy_folder(&self) -> &Path {
        self.copy.path()
    }

    /// The commit that a branch, a tag or any other of git's names leads to.
    pub fn find(&self, name: &str) -> Option<String> {
        let verify = |name: &str| self.original().args(["rev-parse", "--verify", "--end-of-options", name]).text().ok();
        // In two steps, because a name such as `:/subject` would take the suffix for its own.
        verify(&format!("{}^{{commit}}", verify(name).filter(|object| !object.starts_with('^'))?))
    }

    pub fn revision(&self, name: &str) -> Result<Revision> {
        let Some(commit) = self.find(name) else {
            let hint = if self.file("shallow")?.exists() { "; this clone is shallow, so fetch more of it" } else { "" };
            return Err(Error::in_file(self.folder.display(), format!("has no commit named {name}{hint}")));
        };
        let format = "--format=%T%n%h%n%cI%n%s";
        let facts =
            self.copy().args(["log", "-1", "--no-show-signature", "--encoding=UTF-8", format, &commit]).text()?;
        let mut facts = facts.lines().map(str::to_owned);
        let [tree, name, date, subject] = std::array::from_fn(|_| facts.next().unwrap_or_default());
        Ok(Revision { name, commit, tree, date, subject, has_edits: false })
    }

    /// The files as they are now, with uncommitted changes and new files. `cache` is none of them.
    pub fn working_tree(&self, cache: &Path) -> Result<Revision> {
        let head = self.revision("HEAD")?;
        let tree = snapshot::take(self, cache)?;
        Ok(Revision { name: "the working tree".to_owned(), has_edits: tree != head.tree, tree, ..head })
    }

    /// Where the current branch left main.
    pub fn fork_point(&self) -> Result<Revision> {
        let head = self.revision("HEAD")?.commit;
        let tips = |branch: &str| -> Vec<String> {
            PLACES_OF_MAIN.iter().filter_map(|place| self.find(&format!("{place}/{branch}"))).collect()
        };
        let tips = ["main", "master"].into_iter().map(tips).find(|tips| !tips.is_empty());
        match tips.and_then(|tips| self.merge_base(&head, &tips)) {
            Some(commit) => self.revision(&commit),
            None => Err(Error::in_file(
                self.folder.display(),
                "HEAD has no merge base with a branch named main; name the base, as in `pystats ab HEAD~1`",
            )),
        }
    }

    /// The newest ancestor of `commit` that is one of some of the `others` too.
    pub fn merge_base(&self, commit: &str, others: &[String]) -> Option<String> {
        self.copy().args(["merge-base", commit]).args(others).text().ok()
    }

    /// A reason why comparing the two may show less than the user expects.
    pub fn doubt(&self, base: &Revision, head: &Revision) -> Result<Option<String>> {
        let changed = self.copy().args(["diff-tree", "-r", "-z", "--name-only", &base.tree, &head.tree]).paths()?;
        if changed.is_empty() {
            return Ok(Some(format!("{} and {} have the same files", base.name, head.name)));
        }
        let has_changed = |file: &str| changed.iter().any(|changed| changed == Path::new(file));
        let forgotten = GENERATORS
            .iter()
            .find(|(source, made, _)| has_changed(source) && !made.iter().any(|file| has_changed(file)));
        Ok(forgotten.map(|(source, _, target)| {
            format!(
                "{source} differs, but not the code that is generated from it; does {} need `make {target}`?",
                head.name
            )
        }))
    }
}
