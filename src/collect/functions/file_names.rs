//! Names source files so that the name is the same on every machine, and tells nothing of this one.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::run::functions::checksum;

const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
const UNNAMED: &str = "<string>";

pub struct FileNames {
    standard_library: PathBuf,
    /// The folders that names are relative to, besides those of installed packages.
    roots: Vec<PathBuf>,
    home: Option<PathBuf>,
    /// By the name that code objects have.
    known: HashMap<String, Arc<str>>,
    checksums: HashMap<Arc<str>, u32>,
    /// The folders that any name has been made relative to.
    pub used_roots: BTreeSet<PathBuf>,
}

impl FileNames {
    pub fn new(standard_library: &Path, script_folder: &Path, home: Option<&Path>) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self {
            standard_library: real(standard_library),
            roots: vec![real(standard_library), real(script_folder)],
            home: home.map(real),
            known: HashMap::new(),
            checksums: HashMap::new(),
            used_roots: BTreeSet::new(),
        }
    }

    pub fn checksum(&self, name: &str) -> Option<u32> {
        self.checksums.get(name).copied()
    }

    /// `file` is a code object's `co_filename`.
    pub fn relative(&mut self, file: &str) -> Arc<str> {
        if let Some(name) = self.known.get(file) {
            return name.clone();
        }
        let name = self.path_of(file).map_or_else(|| without_folders(file).into(), |path| self.name_of(&path));
        self.known.insert(file.to_owned(), name.clone());
        name
    }

    fn path_of(&self, file: &str) -> Option<PathBuf> {
        let path = match file.strip_prefix("<frozen ").and_then(|rest| rest.strip_suffix('>')) {
            Some(module) => self.standard_library.join(module.replace('.', "/") + ".py"),
            None => PathBuf::from(file),
        };
        // A member of a zip archive, or a file that the program has removed, has no real path.
        let is_below_a_root = || self.roots.iter().any(|root| path.starts_with(root)) && !file.starts_with('<');
        path.canonicalize().ok().filter(|real| real.is_file()).or_else(|| is_below_a_root().then(|| path.clone()))
    }

    fn name_of(&mut self, path: &Path) -> Arc<str> {
        let is_root = |folder: &Path| {
            self.roots.iter().any(|root| root == folder) || PACKAGE_FOLDERS.iter().any(|name| folder.ends_with(name))
        };
        // A folder above the home folder would put the user's name in the file's.
        let is_allowed = |folder: &&Path| {
            !self.home.as_ref().is_some_and(|home| path.starts_with(home) && !folder.starts_with(home))
        };
        let folders = || path.ancestors().skip(1).take_while(is_allowed);
        let above_its_package = || folders().find(|folder| !folder.join("__init__.py").exists());
        let root =
            folders().find(|folder| is_root(folder)).or_else(above_its_package).or(path.parent()).unwrap_or(path);
        let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        let name: Arc<str> = parts.collect::<Vec<_>>().join("/").into();
        if let Ok(source) = fs::read(path) {
            // Two files of one name get a checksum that neither has, so that neither lends its text to the other.
            let own = checksum(&source);
            self.checksums
                .entry(name.clone())
                .and_modify(|known| *known = if *known == own { own } else { 0 })
                .or_insert(own);
            self.used_roots.insert(root.to_owned());
        }
        name
    }
}

/// For code that has no file. Its name can be any text, such as a path that is gone or the source itself.
fn without_folders(file: &str) -> &str {
    let name = file.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_label = name.starts_with('<') && name.ends_with('>');
    let is_file_name = name.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
    if (is_label || is_file_name) && (1..=100).contains(&name.len()) { name } else { UNNAMED }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_relative_and_hold_no_home_folder() {
        let top = tempfile::tempdir().unwrap();
        let at = |name: &str| top.path().join(name);
        let files = [
            ("home/ada/cpython/Lib/re/_parser.py", "re/_parser.py"),
            ("home/ada/cpython/Lib/os.py", "os.py"),
            ("home/ada/cpython/Lib/site-packages/attr/_make.py", "attr/_make.py"),
            ("home/ada/elsewhere/package/__init__.py", "package/__init__.py"),
            ("home/ada/elsewhere/package/module.py", "package/module.py"),
            ("home/ada/loose.py", "loose.py"),
            ("helpers/bench.py", "helpers/bench.py"),
        ];
        for (path, _) in files {
            fs::create_dir_all(at(path).parent().unwrap()).unwrap();
            fs::write(at(path), path).unwrap();
        }
        let mut names = FileNames::new(&at("home/ada/cpython/Lib"), top.path(), Some(&at("home/ada")));
        for (path, name) in files {
            assert_eq!(&*names.relative(at(path).to_str().unwrap()), name);
            assert_eq!(names.checksum(name), Some(checksum(path.as_bytes())));
        }
        for (file, name) in [
            ("<frozen os>", "os.py"),
            ("<frozen missing>", "<frozen missing>"),
            ("<string>", "<string>"),
            ("/home/ada/gone.py", "gone.py"),
            ("<template /home/ada/page>", UNNAMED),
            ("x = secret + 1", UNNAMED),
        ] {
            assert_eq!(&*names.relative(file), name);
        }
    }
}
