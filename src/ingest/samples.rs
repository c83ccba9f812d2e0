//! Takes the measurement files out of an input, and leaves the rest to the [`Worker`].

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::sync::Arc;

use super::classify::{JSON_START_BYTES, Kind};
use super::options::{OnDamage, Sampling};
use super::worker::Worker;
use crate::diagnostics::{Diagnostic, Error, Result, Severity, counted, first_few};
use crate::layout::{DumpName, names};
use crate::limits;
use crate::measurements::{Format, Measurements, pyperf};
use crate::origin::{Origin, components};
use crate::source::sniff::{self, Opening};
use crate::source::{Failure, Outcome, Sink, Use, Visited, Visitor, read_up_to, refused};

/// What an input holds besides its run.
#[derive(Default)]
pub struct Samples {
    /// In path order.
    pub files: Vec<MeasurementFile>,
    /// Whether there are timings too, which were not asked for.
    pub has_unread_timings: bool,
}

pub struct MeasurementFile {
    pub origin: Arc<Origin>,
    /// See [`Format::tool`].
    pub tool: &'static str,
    /// The folders between the input and the file, with slashes.
    pub folder: String,
    pub found: Measurements,
}

pub struct Sampler {
    worker: Worker,
    sampling: Sampling,
    samples: Samples,
    /// Whether any file is, or was meant to be, a dump or a saved run.
    saw_counts: bool,
    /// The first two folders seen at the top of the input. Its own files count as lying in an empty one.
    top_folders: BTreeSet<Vec<u8>>,
}

impl Sampler {
    pub fn new(worker: Worker, sampling: Sampling) -> Self {
        Self { worker, sampling, samples: Samples::default(), saw_counts: false, top_folders: BTreeSet::new() }
    }

    fn see(&mut self, origin: &Origin) {
        if self.sampling.measurements && self.top_folders.len() < 2 {
            self.top_folders.insert(components(origin.folder()).next().unwrap_or_default().to_vec());
        }
    }

    /// `text` is called only if the file is wanted.
    fn take(
        &mut self,
        origin: &Arc<Origin>,
        format: &dyn Format,
        text: impl FnOnce() -> Outcome<Vec<u8>>,
    ) -> Outcome<Use> {
        let is_timings = format.tool() == pyperf::TOOL;
        if !(if is_timings { self.sampling.timings } else { self.sampling.measurements }) {
            self.samples.has_unread_timings |= is_timings;
            return Ok(if self.sampling.measurements { Use::Whole } else { Use::Skipped });
        }
        let bytes = text()?;
        limits::check_text_file(bytes.len()).map_err(|cause| refused(origin, cause))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        if !text.contains('\n') && text.trim_end().contains('\r') && !is_timings {
            return Err(refused(origin, "its lines end in a carriage return alone; convert them to LF or CRLF"));
        }
        let at_line = |(line, cause)| Failure::Refused(Error::in_file(format!("{}:{line}", origin.name), cause));
        let mut found = format.read(&text).map_err(at_line)?;
        if found.samples.is_empty() && found.damage.is_empty() && !is_timings {
            found.damage.push((1, "empty: it holds no measurements".to_owned()));
        }
        let used = if found.damage.is_empty() { Use::Whole } else { Use::Damaged };
        self.samples.files.push(MeasurementFile {
            origin: origin.clone(),
            tool: format.tool(),
            folder: String::new(),
            found,
        });
        Ok(used)
    }
}

impl Visitor for Sampler {
    fn text(&mut self, origin: &Arc<Origin>, opening: Opening, read: impl FnOnce(Sink) -> Outcome) -> Outcome<Use> {
        self.see(origin);
        let is_wanted = self.sampling.measurements || self.sampling.timings && names::is_timings(origin.file_name());
        if !is_wanted || opening.like_dump || DumpName::of(origin).is_some() {
            self.saw_counts = true;
            return self.worker.text(origin, opening, read);
        }
        // A program's output may come first, so it takes the whole file to tell. A log can be of any size.
        let mut copy = tempfile::spooled_tempfile(limits::TEXT_FILE_BYTES);
        read(&mut |bytes| {
            copy.write_all(bytes).map_err(|error| refused(origin, format!("cannot keep a copy: {error}")))
        })?;
        copy.rewind()?;
        let start = read_up_to(&mut copy, limits::TEXT_FILE_BYTES + 1)?;
        let kind = Kind::of_text(origin.last_name(), &encoding_rs::UTF_8.decode(&start).0);
        if let Kind::Measurements(format) = kind
            && !names::is_report(origin.file_name())
        {
            return self.take(origin, format, || Ok(start));
        }
        self.worker.text(origin, opening, |sink| {
            let mut whole = BufReader::new(start.chain(copy));
            while let bytes @ [_, ..] = whole.fill_buf()? {
                let length = bytes.len();
                sink(bytes)?;
                whole.consume(length);
            }
            Ok(())
        })
    }

    fn piece(&mut self, file: &Arc<Origin>, offset: u64, read: impl FnOnce(Sink) -> Outcome) -> Outcome {
        self.worker.piece(file, offset, read)
    }

    fn json(&mut self, origin: &Arc<Origin>, start: &[u8], rest: &mut dyn Read) -> Outcome<Use> {
        self.see(origin);
        let longer;
        let start = if start.len() >= JSON_START_BYTES || sniff::opens_like_saved_run(start) {
            start
        } else {
            longer = read_up_to(&mut start.chain(&mut *rest), JSON_START_BYTES)?;
            &longer
        };
        match Kind::of_json(origin.last_name(), start) {
            Kind::Measurements(format) => {
                self.take(origin, format, || Ok(read_up_to(&mut start.chain(rest), limits::TEXT_FILE_BYTES + 1)?))
            }
            kind => {
                self.saw_counts |= matches!(kind, Kind::SavedRun);
                self.worker.json(origin, start, rest)
            }
        }
    }

    fn finish(&mut self) -> Outcome {
        self.worker.finish()
    }
}

/// Parts the workers from the samples. Also returns a note, if measurements are all that was found among other files.
pub fn separate(visited: Visited<Sampler>) -> (Visited<Worker>, Samples, Option<String>) {
    let Visited { visitors, mut notes, is_folder } = visited;
    let (mut workers, mut all, mut has_counts, mut top_folders) =
        (Vec::new(), Samples::default(), false, BTreeSet::new());
    for sampler in visitors {
        has_counts |= sampler.saw_counts || sampler.worker.has_dumps() || !sampler.sampling.measurements;
        top_folders.extend(sampler.top_folders);
        all.files.extend(sampler.samples.files);
        all.has_unread_timings |= sampler.samples.has_unread_timings;
        workers.push(sampler.worker);
    }
    all.files.sort_by(|one, other| one.origin.cmp(&other.origin));
    // The one folder that an archive holds is the input itself.
    let wrapping = usize::from(!is_folder && top_folders.len() == 1);
    for file in &mut all.files {
        let folders: Vec<_> = components(file.origin.folder()).skip(wrapping).map(String::from_utf8_lossy).collect();
        file.folder = folders.join("/");
    }
    let mut skipped = None;
    if !has_counts && (!all.files.is_empty() || all.has_unread_timings) {
        // Beside measurements alone, an empty `stdout.txt` is no lost dump, and a `config.json` no broken run.
        workers.drain(..).flat_map(|worker| worker.candidates).for_each(|(origin, _)| notes.skip(&origin));
        notes.forget_reports();
        skipped = notes.skipped_files();
    }
    (Visited { visitors: workers, notes, is_folder }, all, skipped)
}

impl Samples {
    /// What there is to say of the files. Damage is refused, unless it may be left out.
    pub(super) fn check(&self, input: &str, on_damage: OnDamage) -> Result<Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        for MeasurementFile { origin, found, .. } in &self.files {
            let say = |severity, message: &str| Diagnostic::new(severity, &origin.name, message);
            diagnostics.extend(found.damage.iter().map(|(line, cause)| say(Severity::Damage, cause).at_line(*line)));
            diagnostics.extend(found.notes.iter().map(|note| say(Severity::Note, note)));
            if !found.samples.is_empty()
                && found.damage.is_empty()
                && found.samples.iter().all(|one| one.value.is_none())
            {
                diagnostics
                    .push(say(Severity::Warning, "nothing in it has a value: all is <not counted> or <not supported>"));
            }
        }
        let damaged: Vec<&str> = self.damaged().map(|file| file.origin.last_name()).collect();
        let advice = match on_damage {
            _ if damaged.is_empty() => return Ok(diagnostics),
            OnDamage::Skip => return Ok(diagnostics),
            OnDamage::Strict => "which --strict refuses",
            OnDamage::Refuse => "of which --skip-damaged keeps what is whole",
        };
        let cause = format!("{} ({}), {advice}", counted(damaged.len(), "damaged file"), first_few(&damaged, 3));
        Err(Error::in_file(input, cause).damaged(diagnostics))
    }

    pub fn damaged(&self) -> impl Iterator<Item = &MeasurementFile> {
        self.files.iter().filter(|file| !file.found.damage.is_empty())
    }
}
