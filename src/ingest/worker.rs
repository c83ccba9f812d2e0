//! One worker's scanner and sums, and what becomes of each file that it is given.

use std::cell::LazyCell;
use std::io::{self, Read};
use std::sync::Arc;

use super::checks::Checks;
use super::folders::Folders;
use super::left_out::{LeftOut, for_each_dump};
use super::options::{Detail, ReadOptions};
use super::shared_scan::SharedScan;
use super::spare_parsers::SpareParsers;
use crate::counters::{Lines, Slot, Sums};
use crate::key;
use crate::layout::{DumpName, Launch, names};
use crate::origin::{Origin, is_same_folder};
use crate::saved::{self, Manifest, Problem, Wanted};
use crate::scan::{Findings, Keys, Reading, Scanner};
use crate::source::sniff::Opening;
use crate::source::{Failure, Outcome, Sink, Use, Visitor, refused};

/// Sums are fastest with files in path order. A long listing comes in a few ordered stretches, and starting afresh
/// for each pays; for an archive in no order at all it does not. So a fresh start costs this much credit, and each
/// file earns one.
const FRESH_START_COST: u64 = 256;
const FIRST_CREDIT: u64 = 8 * FRESH_START_COST;

/// A file that may be a saved run. That matters only if the input turns out to have no dumps.
pub type Candidate = (Arc<Origin>, Result<saved::File, Problem>);

/// What one worker found in one piece of a large file.
pub struct Piece {
    pub file: Arc<Origin>,
    pub offset: u64,
    pub findings: Findings,
    pub ending: io::Result<()>,
}

pub struct Worker {
    detail: Detail,
    /// Saved runs need none.
    scanner: LazyCell<Scanner, Box<dyn FnOnce() -> Scanner + Send>>,
    file_count: Option<Slot>,
    /// Of the files since the last change of folder. Without benchmarks, all files are in one folder.
    sums: Sums,
    latest_file: Option<Arc<Origin>>,
    credit: u64,
    /// The sums of a file that may turn out not to be a dump.
    tentative_sums: Sums,
    pub folders: Folders,
    pub checks: Checks,
    left_out: Arc<LeftOut>,
    pub manifests: Vec<(Arc<Origin>, Manifest)>,
    pub pieces: Vec<Piece>,
    spare_parsers: Option<Arc<SpareParsers>>,
    pub parser: Option<saved::Parser>,
    pub candidates: Vec<Candidate>,
}

impl Worker {
    pub fn new(options: &ReadOptions, shared: Arc<SharedScan>, left_out: Arc<LeftOut>) -> Self {
        let keeps_ranges = options.detail == Detail::Spreads;
        Self {
            detail: options.detail,
            scanner: LazyCell::new(Box::new(move || shared.scanner())),
            file_count: None,
            sums: Sums::new(keeps_ranges),
            latest_file: None,
            credit: FIRST_CREDIT,
            tentative_sums: Sums::new(keeps_ranges),
            folders: Folders::default(),
            checks: Checks::default(),
            left_out,
            manifests: Vec::new(),
            pieces: Vec::new(),
            spare_parsers: options.spare_parsers.clone(),
            parser: None,
            candidates: Vec::new(),
        }
    }

    pub fn has_dumps(&self) -> bool {
        self.checks.survey.dumps > 0 || !self.pieces.is_empty()
    }

    pub fn keys(&self) -> &Keys {
        self.scanner.keys()
    }

    fn folder_of<'a>(&self, origin: &'a Origin) -> &'a [u8] {
        if self.detail < Detail::Benchmarks { &[] } else { Launch::group_of(origin) }
    }

    /// Makes `self.sums` those that the file at `origin` adds to.
    fn turn_to(&mut self, origin: &Arc<Origin>) -> Outcome {
        if let Some(latest) = &self.latest_file {
            let starts_afresh = self.credit >= FRESH_START_COST && origin < latest;
            if starts_afresh || !is_same_folder(self.folder_of(latest), self.folder_of(origin)) {
                self.credit -= FRESH_START_COST * u64::from(starts_afresh);
                self.put_sums_away()?;
            }
        }
        self.latest_file = Some(origin.clone());
        Ok(())
    }

    fn put_sums_away(&mut self) -> Outcome {
        let Some(latest) = self.latest_file.take() else { return Ok(()) };
        let folder = self.folder_of(&latest);
        self.folders
            .add(folder, self.sums.drain(), &self.scanner.keys().interner())
            .map_err(|cause| refused(&latest, cause))
    }

    /// What precedes an I/O error still counts.
    fn scan(
        scanner: &mut Scanner,
        sums: &mut Sums,
        origin: &Arc<Origin>,
        read: impl FnOnce(Sink) -> Outcome,
    ) -> Outcome<(Findings, io::Result<()>)> {
        let mut reading = Reading::new(scanner, sums, origin);
        let ending = match read(&mut |bytes| reading.feed(bytes).map_err(|cause| refused(origin, cause))) {
            Ok(()) => Ok(()),
            Err(Failure::Io(error)) => Err(error),
            Err(refusal) => return Err(refusal),
        };
        Ok((reading.finish().map_err(|cause| refused(origin, cause))?, ending))
    }

    /// Enters a dump whose lines have been counted in the checks and the file count.
    pub fn conclude(&mut self, origin: &Arc<Origin>, findings: Findings) -> Outcome<Use> {
        self.credit += 1;
        self.count_file(origin)?;
        let (busy_dumps, used) = self.checks.dump(origin, findings);
        self.sums.add_busy_processes(busy_dumps);
        if self.detail >= Detail::Facts
            && let Some(name) = DumpName::of(origin)
        {
            self.folders.name_dump(Launch::group_of(origin), name);
        }
        Ok(used)
    }

    /// The script's JSON has its file count after the first file's keys, so it is summed like one more key.
    fn count_file(&mut self, origin: &Arc<Origin>) -> Outcome {
        const AFTER_EVERY_LINE: u64 = 1 << 63;
        self.turn_to(origin)?;
        let intern = || self.scanner.keys().intern(key::FILE_COUNT).map_err(|cause| refused(origin, cause));
        let slot = *self.file_count.insert(self.file_count.map_or_else(intern, Ok)?);
        self.sums.grow(self.scanner.keys().slot_count());
        self.sums.add(Lines { slots: &[slot], counts: &[1], origin, position: AFTER_EVERY_LINE });
        Ok(())
    }

    fn dump(&mut self, origin: &Arc<Origin>, opening: Opening, read: impl FnOnce(Sink) -> Outcome) -> Outcome<Use> {
        if self.left_out.contains(origin) {
            return Ok(Use::Damaged);
        }
        let (findings, ending);
        if opening.is_dump {
            self.turn_to(origin)?;
            (findings, ending) = Self::scan(&mut self.scanner, &mut self.sums, origin, read)?;
        } else {
            let scanned = Self::scan(&mut self.scanner, &mut self.tentative_sums, origin, read);
            let tally = self.tentative_sums.drain();
            (findings, ending) = scanned?;
            if !findings.is_dump() {
                ending?;
                return self.not_a_dump(origin, opening, &findings);
            }
            let folder = self.folder_of(origin);
            self.folders.add(folder, tally, &self.scanner.keys().interner()).map_err(|cause| refused(origin, cause))?;
        }
        let used = self.conclude(origin, findings)?;
        Ok(ending.map(|()| used)?)
    }

    fn not_a_dump(&mut self, origin: &Arc<Origin>, opening: Opening, findings: &Findings) -> Outcome<Use> {
        let name = origin.file_name();
        let could_be_dump = origin.is_input() || names::may_be_empty_dump(name);
        let is_named_like_dump = !origin.is_input() && DumpName::of(origin).is_some();
        let loss = if findings.lines == 0 && could_be_dump {
            "empty: the file has no lines"
        } else if opening.like_dump && opening.has_bare_returns {
            "unreadable: its lines end in a carriage return alone; convert them to LF or CRLF"
        } else if findings.is_stub() && (opening.like_dump || is_named_like_dump) {
            "cut off: it has no whole count"
        } else if is_named_like_dump {
            "unreadable: it is named like a dump but has no counters"
        } else if names::is_manifest(name) {
            return Err(refused(origin, "cut off or damaged, so it is not known how the dumps beside it were made"));
        } else if opening.json_error.is_some() || name.ends_with(b".json") {
            let cause = opening.json_error.map_or("it holds no object".to_owned(), |error| error.to_string());
            self.candidates.push((origin.clone(), Err(Problem::Broken(format!("bad JSON: {cause}")))));
            return Ok(Use::Damaged);
        } else {
            return Ok(Use::Skipped);
        };
        self.checks.lost(origin, loss);
        Ok(Use::Damaged)
    }
}

impl Visitor for Worker {
    fn text(&mut self, origin: &Arc<Origin>, opening: Opening, read: impl FnOnce(Sink) -> Outcome) -> Outcome<Use> {
        if !self.left_out.is_damaged(origin) {
            return self.dump(origin, opening, read);
        }
        for_each_dump(read, |offset, bytes| {
            self.dump(&Arc::new(Origin { offset, ..Origin::clone(origin) }), Opening::of(bytes), |sink| sink(bytes))
                .map(drop)
        })?;
        Ok(Use::Damaged)
    }

    fn piece(&mut self, file: &Arc<Origin>, offset: u64, read: impl FnOnce(Sink) -> Outcome) -> Outcome {
        let origin = Arc::new(Origin { offset, ..Origin::clone(file) });
        self.turn_to(&origin)?;
        let (mut findings, ending) = Self::scan(&mut self.scanner, &mut self.sums, &origin, read)?;
        if let Some(previous) = self.pieces.last_mut().filter(|previous| previous.file == *file) {
            findings.take_evidence(&mut previous.findings);
        }
        self.pieces.push(Piece { file: file.clone(), offset, findings, ending });
        Ok(())
    }

    fn json(&mut self, origin: &Arc<Origin>, start: &[u8], rest: &mut dyn Read) -> Outcome<Use> {
        if names::is_manifest(origin.file_name()) {
            let manifest = Manifest::read(start.chain(rest)).map_err(|cause| refused(origin, cause))?;
            self.manifests.push((origin.clone(), manifest));
            return Ok(Use::Whole);
        }
        if self.has_dumps() {
            return Ok(Use::Skipped);
        }
        let wanted = Wanted { benchmarks: self.detail >= Detail::Facts, spreads: self.detail == Detail::Spreads };
        let spare = || self.spare_parsers.as_ref().and_then(|spares| spares.take()).unwrap_or_default();
        let file = self.parser.get_or_insert_with(spare).read(start, rest, wanted)?;
        let used = if file.is_ok() { Use::Whole } else { Use::Damaged };
        self.candidates.push((origin.clone(), file));
        Ok(used)
    }

    fn finish(&mut self) -> Outcome {
        self.put_sums_away()
    }
}
