//! Follows what the start-up hook logs about a launch's processes, to tell whether any of their work is lost.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Instant;

use crate::diagnostics::counted;

#[derive(Default)]
pub struct ProcessLog {
    file: Option<File>,
    /// The start of an entry whose end has not been read.
    partial: Vec<u8>,
    /// Those that have not logged their end, by id.
    unfinished: HashMap<i32, Process>,
    /// Processes that were followed by another with the same id before they had dumped.
    replaced: usize,
    dumps_due: usize,
    has_counted_twice: bool,
    /// Whether any counted process ran the hook.
    pub is_hooked: bool,
    /// The modules that imports compiled.
    pub compiled: Vec<PathBuf>,
}

#[derive(Default)]
struct Process {
    /// Whether it began with its parent's counts.
    is_copy: bool,
    /// Whether the program has its own use for SIGTERM.
    has_handler: bool,
    /// When it was sent a SIGTERM that is to end it.
    terminated: Option<Instant>,
}

impl ProcessLog {
    pub fn of(file: File) -> Self {
        Self { file: Some(file), ..Self::default() }
    }

    /// Reads the entries that have come since the last call.
    pub fn update(&mut self) {
        let mut bytes = std::mem::take(&mut self.partial);
        if let Some(file) = &mut self.file {
            // What cannot be read shows as lost work.
            let _ = file.read_to_end(&mut bytes);
        }
        self.partial = bytes.split_off(memchr::memrchr(0, &bytes).map_or(0, |end| end + 1));
        for entry in String::from_utf8_lossy(&bytes).split_terminator('\0') {
            self.add(entry);
        }
    }

    /// An entry is an event, the id of the process that wrote it, and perhaps a detail.
    fn add(&mut self, entry: &str) -> Option<()> {
        let mut words = entry.splitn(3, ' ');
        let (event, id, detail) = (words.next()?, words.next()?.parse().ok()?, words.next().unwrap_or_default());
        match event {
            "start" | "copy" => {
                let process = Process { is_copy: event == "copy", ..Process::default() };
                self.replaced += usize::from(self.unfinished.insert(id, process).is_some());
                self.is_hooked = true;
            }
            "dump" => {
                self.has_counted_twice |= self.unfinished.remove(&id)?.is_copy;
                self.dumps_due += 1;
            }
            "end" => drop(self.unfinished.remove(&id)),
            "unhooked" => self.dumps_due += 1,
            "compile" => self.compiled.push(detail.into()),
            "handler" => {
                let process = self.unfinished.get_mut(&id)?;
                process.has_handler = detail != "default";
                process.terminated.take_if(|_| process.has_handler);
            }
            "terminate" => {
                let target = self.unfinished.get_mut(&detail.parse().ok()?).filter(|target| !target.has_handler)?;
                target.terminated.get_or_insert_with(Instant::now);
            }
            _ => {}
        }
        Some(())
    }

    /// As far as the log shows, which is not whether one has crashed.
    pub fn has_running(&self) -> bool {
        self.unfinished.values().any(|process| process.terminated.is_none())
    }

    /// The processes that SIGTERM has yet to end, and when each was sent it.
    pub fn terminated(&self) -> impl Iterator<Item = (i32, Instant)> {
        self.unfinished.iter().filter_map(|(&id, process)| Some((id, process.terminated?)))
    }

    /// Why the `dumps` of a launch that has ended do not hold its work exactly once.
    pub fn miscount(&self, dumps: usize) -> Option<String> {
        let lost = self.unfinished.len() + self.replaced + self.dumps_due.saturating_sub(dumps);
        if self.has_counted_twice || self.unfinished.values().any(|process| process.is_copy) {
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

    fn log(entries: &str) -> ProcessLog {
        let mut log = ProcessLog { partial: (entries.replace(',', "\0") + "\0dum").into(), ..ProcessLog::default() };
        log.update();
        log
    }

    #[test]
    fn only_a_sigterm_that_the_program_does_not_handle_must_end_a_process() {
        for (entries, expected) in [
            ("start 2,terminate 1 2", 1),
            ("start 2,handler 2 own,handler 2 default,terminate 2 2", 1),
            ("start 2,terminate 1 2,dump 2", 0),
            ("start 2,terminate 1 2,handler 2 own", 0),
            ("start 2,handler 2 own,terminate 1 2,handler 2 default", 0),
            ("start 2,terminate 1 3", 0),
        ] {
            assert_eq!(log(entries).terminated().count(), expected, "{entries}");
        }
    }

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
            let miscount = log(entries).miscount(dumps);
            assert_eq!(miscount.is_some(), expected.is_some(), "{entries}");
            assert!(miscount.unwrap_or_default().contains(expected.unwrap_or_default()), "{entries}");
        }
    }
}
