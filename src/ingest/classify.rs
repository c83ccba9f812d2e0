//! Tells what a file holds, for every command alike.

use std::path::Path;

use memchr::memmem;

use crate::layout::names::without_compression;
use crate::layout::steps::Holds;
use crate::limits;
use crate::measurements::{self, Format, pyperf};
use crate::source::peek;
use crate::source::sniff::{self, Content};

/// Enough of a JSON file to get past the metadata that it may start with.
pub const JSON_START_BYTES: usize = 64 << 10;

pub enum Kind {
    Dump,
    SavedRun,
    Measurements(&'static dyn Format),
    Other,
}

impl Kind {
    /// `text` is the whole of a file that is not one JSON object. A log with a dump in it is a dump.
    pub fn of_text(file_name: &str, text: &str) -> Self {
        if sniff::opens_like_dump(text.as_bytes()) || text.contains("].specializable : ") {
            return Self::Dump;
        }
        Self::by_format(file_name, |format| format.recognizes_text(text))
    }

    pub fn of_json(file_name: &str, start: &[u8]) -> Self {
        const SAVED_KEYS: [&str; 4] =
            ["].specializable\":", "\"_pystats\":", "\"_specialized_instructions\":", "\"__nfiles__\":"];
        let start = &start[..start.len().min(JSON_START_BYTES)];
        if sniff::opens_like_saved_run(start)
            || SAVED_KEYS.iter().any(|key| memmem::find(start, key.as_bytes()).is_some())
        {
            return Self::SavedRun;
        }
        let start = String::from_utf8_lossy(start);
        Self::by_format(file_name, |format| format.recognizes_json(&start))
    }

    fn by_format(file_name: &str, recognizes: impl Fn(&dyn Format) -> bool) -> Self {
        let name = String::from_utf8_lossy(without_compression(file_name.as_bytes()));
        measurements::format_of(&name, recognizes).map_or(Self::Other, Self::Measurements)
    }
}

/// What the file at `path` holds. JSON that cannot be read counts as a saved run, so that reading it says what is wrong.
pub fn holds(path: &Path) -> Holds {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let start = |limit| path.is_file().then(|| peek::start_of(path, limit).ok()).flatten().unwrap_or_default();
    let head = start(JSON_START_BYTES);
    let kind = match sniff::sniff(&head) {
        Content::Json => Kind::of_json(&name, &head),
        Content::Text if sniff::opens_like_dump(&head) => Kind::Dump,
        Content::Text => Kind::of_text(&name, &encoding_rs::UTF_8.decode(&start(limits::TEXT_FILE_BYTES)).0),
        _ => return Holds::Archive,
    };
    let is_cut_short = || {
        head.len() < JSON_START_BYTES
            && serde_json::from_slice::<serde::de::IgnoredAny>(&head).is_err_and(|error| error.is_eof())
    };
    match kind {
        Kind::Dump => Holds::Dump,
        Kind::SavedRun => Holds::SavedRun,
        Kind::Measurements(format) if format.tool() == pyperf::TOOL => Holds::Timings,
        Kind::Measurements(_) => Holds::Measurements,
        Kind::Other if without_compression(name.as_bytes()).ends_with(b".json") && is_cut_short() => Holds::SavedRun,
        Kind::Other => Holds::Nothing,
    }
}
