//! Reads what the start-up hook logged about a launch's processes, to tell whether any of their work was lost.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostics::counted;

#[derive(Default)]
pub struct ProcessLog {
    /// The processes that have not logged their end, and whether each began with a copy of its parent's counts.
    unfinished: HashMap<String, bool>,
    /// Processes that were followed by another with the same id before they had dumped.
    replaced: usize,
    has_counted_twice: bool,
    dumps_due: usize,
    /// The modules that imports compiled.
    pub compiled: Vec<PathBuf>,
}

impl ProcessLog {
    pub fn read(file: &Path) -> Self {
        Self::parse(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default()))
    }

    /// An entry is an event, a process id and perhaps a path, and ends in a zero byte.
    fn parse(text: &str) -> Self {
        let mut log = Self::default();
        for entry in text.split_terminator('\0') {
            let Some((event, (id, path))) =
                entry.split_once(' ').and_then(|(event, rest)| Some((event, rest.split_once(' ')?)))
            else {
                continue;
            };
            match event {
                "start" | "copy" => {
                    log.replaced += usize::from(log.unfinished.insert(id.to_owned(), event == "copy").is_some());
                }
                "dump" => {
                    if let Some(is_copy) = log.unfinished.remove(id) {
                        log.dumps_due += 1;
                        log.has_counted_twice |= is_copy;
                    }
                }
                "end" => drop(log.unfinished.remove(id)),
                "unhooked" => log.dumps_due += 1,
                "compile" => log.compiled.push(path.into()),
                _ => {}
            }
        }
        log
    }

    pub fn has_unfinished(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// Why the `dumps` of a launch that has ended do not hold its work exactly once.
    pub fn miscount(&self, dumps: usize) -> Option<String> {
        let lost = self.unfinished.len() + self.replaced + self.dumps_due.saturating_sub(dumps);
        if self.has_counted_twice || self.unfinished.values().any(|&is_copy| is_copy) {
            Some("forked, and before Python 3.12 a forked child's work cannot be told from its parent's".to_owned())
        } else if lost > 0 {
            let processes = counted(lost, "process");
            Some(format!("lost the work of {processes} that left no dump, as after SIGKILL or a crash"))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_miscounted_unless_each_process_ends_with_its_own_dump() {
        for (entries, dumps, expected) in [
            ("start 1,start 2,dump 2,dump 1", 2, None),
            ("start 1,dump 1,start 1,dump 1", 2, None),
            ("start 1,start 2,end 2,dump 2,dump 1", 1, None),
            ("start 1,copy 2,end 2,dump 1", 1, None),
            ("start 1,start 2,dump 1", 2, Some("1 process ")),
            ("start 1,start 1,dump 1", 1, Some("1 process ")),
            ("start 1,unhooked 1,start 2,dump 2,dump 1", 1, Some("2 processes")),
            ("start 1,copy 2,dump 2,dump 1", 2, Some("forked")),
            ("start 1,copy 2,dump 1", 1, Some("forked")),
        ] {
            let miscount = ProcessLog::parse(&(entries.replace(',', " \0") + " \0")).miscount(dumps);
            assert_eq!(miscount.is_some(), expected.is_some(), "{entries}");
            assert!(miscount.unwrap_or_default().contains(expected.unwrap_or_default()), "{entries}");
        }
    }
}
