//! Finds the text of a function's lines, which no run holds.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Located;
use crate::limits;

/// A file counts as found only if it has the checksum that it had when it ran, so a line is never another's.
pub struct SourceTexts {
    folders: Vec<PathBuf>,
    /// The lines of each file that was looked for, by name and checksum. Empty if it was not found.
    files: HashMap<(String, u32), Vec<String>>,
}

impl SourceTexts {
    pub fn in_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders, files: HashMap::new() }
    }

    /// The text of a line in the function's file, without its indentation.
    pub fn line(&mut self, function: &Located, line: u32) -> Option<&str> {
        let (name, checksum) = (&*function.file, function.checksum?);
        let lines = self.files.entry((name.to_owned(), checksum)).or_insert_with(|| {
            let found = self.folders.iter().find_map(|folder| read(folder, Path::new(name), checksum));
            String::from_utf8_lossy(&found.unwrap_or_default()).lines().map(str::to_owned).collect()
        });
        lines.get(line.checked_sub(1)? as usize).map(|text| text.trim_start_matches('\u{feff}').trim())
    }
}

fn read(folder: &Path, name: &Path, checksum: u32) -> Option<Vec<u8>> {
    // The name comes from a saved file, and must not lead out of the folder.
    let path = name.components().all(|part| matches!(part, Component::Normal(_))).then(|| folder.join(name))?;
    fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= limits::TEXT_FILE_BYTES as u64)?;
    fs::read(path).ok().filter(|bytes| crate::run::functions::checksum(bytes) == checksum)
}
