//! Where each writer of a file stands. A log may interleave the lines of several containers.

use indexmap::IndexMap;

use super::evidence::Tag;

const MAX_WRITERS: usize = 100_000;

#[derive(Default)]
pub struct Writer {
    /// Empty for lines with no name in front, as in a plain dump.
    pub name: Vec<u8>,
    pub has_standard_lines: bool,
    /// The tag of the latest line that opens or closes a dump.
    pub opened_or_closed_by: Option<Tag>,
    pub gap: Option<Gap>,
}

/// The unknown lines before, between or after dumps. `retries: 3` there is a new counter if it
/// stands alone, and a program's output if it stands among lines that cannot be counters.
#[derive(Default)]
pub struct Gap {
    pub held: Vec<HeldLine>,
    pub is_program_output: bool,
}

pub struct HeldLine {
    pub number: u64,
    pub key: String,
    pub count: u64,
}

#[derive(Default)]
pub struct Writers {
    pub current: Writer,
    /// Only those that have begun a dump.
    others: IndexMap<Vec<u8>, Writer>,
}

impl Writers {
    pub fn switch_to(&mut self, name: Vec<u8>) -> Result<(), String> {
        let next = self.others.swap_remove(&name).unwrap_or_else(|| Writer { name, ..Writer::default() });
        let previous = std::mem::replace(&mut self.current, next);
        if previous.has_standard_lines {
            self.others.insert(previous.name.clone(), previous);
        }
        if self.others.len() > MAX_WRITERS {
            return Err(format!("past the limit of {MAX_WRITERS} containers or build steps with dumps in one log"));
        }
        Ok(())
    }

    /// Drops the current writer for another, if there is one.
    pub fn move_on(&mut self) -> bool {
        let Some((_, next)) = self.others.pop() else { return false };
        self.current = next;
        true
    }
}
