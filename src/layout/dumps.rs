//! What a file's name says about the dumps in it: which dump it is, of which launch, and whether another file repeats it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::origin::Origin;

/// The 160 random bits that an interpreter names a dump after. Equal contents are normal; an equal name is the same dump.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DumpName([u8; 20]);

impl DumpName {
    /// Also of a copy, such as `Copy of NAME.txt`, `NAME (1).txt` or `NAME.txt.gz`.
    pub fn of(origin: &Origin) -> Option<Self> {
        let name = origin.last_name().as_bytes();
        let name = name.strip_prefix(b"Copy of ").unwrap_or(name);
        let (digits, rest) = name[Launch::prefix_length(name)..].split_first_chunk()?;
        let is_marked_copy = matches!(rest, [b' ' | b'(', ..]) && memchr::memmem::find(rest, b".txt").is_some();
        if rest.starts_with(b".txt") || is_marked_copy { Self::from_hex(digits) } else { None }
    }

    fn from_hex(digits: &[u8; 40]) -> Option<Self> {
        // A branch between digits and letters would be a guess each time.
        const NO_DIGIT: u8 = 0xff;
        static VALUES: [u8; 256] = {
            let (mut values, mut byte) = ([NO_DIGIT; 256], 0);
            while byte < values.len() {
                if let Some(value) = (byte as u8 as char).to_digit(16) {
                    values[byte] = value as u8;
                }
                byte += 1;
            }
            values
        };
        let values = digits.map(|digit| VALUES[usize::from(digit)]);
        (!values.contains(&NO_DIGIT)).then(|| Self(std::array::from_fn(|at| values[2 * at] << 4 | values[2 * at + 1])))
    }
}

impl From<DumpName> for String {
    fn from(name: DumpName) -> Self {
        let digits: [u8; 40] =
            std::array::from_fn(|at| b"0123456789abcdef"[usize::from(name.0[at / 2] >> (4 - at % 2 * 4) & 15)]);
        String::from_utf8_lossy(&digits).into_owned()
    }
}

impl TryFrom<String> for DumpName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.as_bytes().try_into().ok().and_then(Self::from_hex).ok_or("a dump's name is 40 hex digits")
    }
}

impl fmt::Display for DumpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from(*self))
    }
}

/// One start of a benchmark. If it and its children wrote several dumps, those are named `launch-<12 hex digits>-NAME`,
/// and together are one repeat.
pub struct Launch;

impl Launch {
    const WORD: &str = "launch-";
    const DIGITS: usize = 12;

    /// What to put before the file name of each dump of one launch, given those names.
    pub fn prefix(dumps: &[impl AsRef<str>]) -> String {
        let [first, _, ..] = dumps else { return String::new() };
        let digits: String = first.as_ref().chars().rev().filter(char::is_ascii_hexdigit).take(Self::DIGITS).collect();
        format!("{}{digits:0>width$}-", Self::WORD, width = Self::DIGITS)
    }

    fn prefix_length(name: &[u8]) -> usize {
        match name.strip_prefix(Self::WORD.as_bytes()).and_then(|rest| rest.split_at_checked(Self::DIGITS)) {
            Some((digits, [b'-', ..])) if digits.iter().all(u8::is_ascii_hexdigit) => {
                Self::WORD.len() + Self::DIGITS + 1
            }
            _ => 0,
        }
    }

    /// The start of the path that a file shares with the rest of its launch, or else with the rest of its folder.
    pub fn group_of(origin: &Origin) -> &[u8] {
        let folder = origin.folder().len();
        &origin.path[..folder + Self::prefix_length(&origin.path[folder..])]
    }

    /// Whether a result of [`Self::group_of`] stands for a launch, and not for a folder.
    pub fn is_launch(group: &[u8]) -> bool {
        group.last().is_some_and(|last| *last != 0)
    }
}

/// A file of GitHub Actions' logs, which have each line twice: in `0_build.txt`, and in `build/3_Run tests.txt`.
#[derive(Debug, PartialEq, Eq)]
pub enum ActionsLog<'a> {
    /// Each has the folder that the job's file lies in, and the job's name.
    Job(&'a str, &'a str),
    Step(&'a str, &'a str),
}

/// The ways to read `path` as such a file.
pub fn actions_log(path: &str) -> impl Iterator<Item = ActionsLog<'_>> {
    fn split(path: &str) -> (&str, &str) {
        path.rsplit_once(['/', '\\']).unwrap_or(("", path))
    }
    let (folder, name) = split(path);
    let title = name.trim_start_matches('-').trim_start_matches(|letter: char| letter.is_ascii_digit());
    let title = title.strip_prefix('_').filter(|_| title.len() < name.len()).and_then(|rest| rest.strip_suffix(".txt"));
    title.into_iter().flat_map(move |title| {
        let (above, job) = split(folder);
        [ActionsLog::Job(folder, title), ActionsLog::Step(above, job)]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "0123456789abcdef0123456789abcdef01234567";

    fn origin(pattern: &str) -> Origin {
        let name = pattern.replace('*', NAME);
        Origin { path: name.replace('/', "\0").into_bytes(), name, offset: 0 }
    }

    #[test]
    fn a_copy_has_its_dumps_name_and_a_file_named_after_a_commit_has_none() {
        let copies = ["* (1).txt", "*(2).txt", "* - Kopie.txt", "Copy of *.txt", "*.txt~", "launch-0123456789ab-*.txt"];
        for copy in ["a/*.txt", "*.txt.gz"].iter().chain(&copies) {
            assert_eq!(DumpName::of(&origin(copy)).unwrap().to_string(), NAME, "{copy}");
        }
        for other in ["*-nbody.txt", "*.log", "*0.txt", "*/a.txt", "* (1).log", "launch-1-*.txt"] {
            assert_eq!(DumpName::of(&origin(other)), None, "{other}");
        }
    }

    #[test]
    fn only_a_launch_of_several_dumps_is_a_group() {
        let names = [format!("{NAME}.txt"), "f.txt".to_owned()];
        assert_eq!(Launch::prefix(&names[..1]), "");
        let prefix = Launch::prefix(&names);
        for (path, group) in [(format!("a/{prefix}*.txt"), format!("a\0{prefix}")), ("a/*.txt".into(), "a\0".into())] {
            assert_eq!(Launch::group_of(&origin(&path)), group.as_bytes());
            assert_eq!(Launch::is_launch(group.as_bytes()), path.contains("launch"));
        }
    }

    #[test]
    fn a_steps_log_names_its_job() {
        let job = actions_log("logs.zip!/0_build (x86).txt").next();
        assert_eq!(job, Some(ActionsLog::Job("logs.zip!", "build (x86)")));
        let step = actions_log("logs.zip!/build (x86)/12_Run it.txt").last();
        assert_eq!(step, Some(ActionsLog::Step("logs.zip!", "build (x86)")));
        for other in ["build/system.txt", "a/_b.txt", "1_a.log", "a/12.txt"] {
            assert_eq!(actions_log(other).count(), 0, "{other}");
        }
    }
}
