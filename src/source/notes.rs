//! What was lost, left out or odd among an input's files. Each worker keeps its own, and they are combined.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::diagnostics::{Diagnostic, Severity, counted};
use crate::layout::names;
use crate::origin::Origin;

/// A full suite runs for hours, not for more than a day.
const STALE_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Some files: how many, and the first few names.
#[derive(Default, Clone)]
struct Files {
    count: u64,
    first: BTreeSet<String>,
}

impl Files {
    const NAMED: usize = 5;

    fn add(&mut self, name: String) {
        self.absorb(Self { count: 1, first: [name].into() });
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.first.extend(other.first);
        while self.first.len() > Self::NAMED {
            self.first.pop_last();
        }
    }

    /// `sentence` gets `3 files` and their names.
    fn describe(&self, sentence: impl FnOnce(String, String) -> String) -> Option<String> {
        let more = if self.count > self.first.len() as u64 { ", ..." } else { "" };
        let names = self.first.iter().map(String::as_str).collect::<Vec<_>>().join(", ") + more;
        (self.count > 0).then(|| sentence(counted(self.count, "file"), names))
    }
}

#[derive(Default)]
pub struct Notes {
    /// Files whose counts are missing, each with the cause.
    pub lost: Vec<(Arc<Origin>, String)>,
    skipped: Files,
    reports: Files,
    copies: Files,
    replaced: Files,
    archives: Files,
    unmapped: Files,
    oldest: Option<(SystemTime, Arc<Origin>)>,
    newest: Option<(SystemTime, Arc<Origin>)>,
}

impl Notes {
    pub fn skip(&mut self, origin: &Origin) {
        let name = origin.file_name();
        let files =
            if names::is_report(name) || names::is_timings(name) { &mut self.reports } else { &mut self.skipped };
        files.add(origin.relative_path());
    }

    /// Reports belong beside saved runs, and need no mention there.
    pub fn forget_reports(&mut self) {
        self.reports = Files::default();
    }

    pub fn unreadable(&mut self, origin: Arc<Origin>, error: &io::Error) {
        let what = if error.kind() == io::ErrorKind::NotFound { "gone" } else { "unreadable" };
        self.lost.push((origin, format!("{what}: {error}")));
    }

    pub(super) fn copy(&mut self, origin: &Origin) {
        self.copies.add(origin.name.clone());
    }

    pub(super) fn replaced(&mut self, origin: &Origin) {
        self.replaced.add(origin.name.clone());
    }

    pub(super) fn archive_among_files(&mut self, origin: &Origin) {
        self.archives.add(origin.name.clone());
    }

    pub(super) fn could_not_map(&mut self, origin: &Origin) {
        self.unmapped.add(origin.name.clone());
    }

    pub(super) fn written_at(&mut self, origin: &Arc<Origin>, time: SystemTime) {
        if self.oldest.as_ref().is_none_or(|(oldest, first)| (time, origin) < (*oldest, first)) {
            self.oldest = Some((time, origin.clone()));
        }
        if self.newest.as_ref().is_none_or(|(newest, last)| (time, origin) > (*newest, last)) {
            self.newest = Some((time, origin.clone()));
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.lost.extend(other.lost);
        self.skipped.absorb(other.skipped);
        self.reports.absorb(other.reports);
        self.copies.absorb(other.copies);
        self.replaced.absorb(other.replaced);
        self.archives.absorb(other.archives);
        self.unmapped.absorb(other.unmapped);
        for (time, origin) in other.oldest.iter().chain(&other.newest) {
            self.written_at(origin, *time);
        }
    }

    /// A warning for each lost file, in path order.
    pub fn losses(mut self) -> Vec<Diagnostic> {
        self.lost.sort();
        self.lost.into_iter().map(|(origin, cause)| Diagnostic::new(Severity::Damage, &origin.name, cause)).collect()
    }

    pub fn skipped_the_input(&self) -> bool {
        self.skipped.first.contains("")
    }

    pub fn skipped_files(&self) -> Option<String> {
        let mut all = self.skipped.clone();
        all.absorb(self.reports.clone());
        all.describe(|files, names| format!("skipped {files} (not a dump, or a second link to one): {names}"))
    }

    /// The notes about the input as a whole.
    pub fn sentences(&self) -> impl Iterator<Item = String> + use<> {
        let sentences = [
            self.skipped_files(),
            self.copies.describe(|files, names| format!("skipped {files} (a second copy, by its name): {names}")),
            self.replaced.describe(|files, names| format!("skipped {files} (replaced later in its archive): {names}")),
            self.staleness(),
            self.archives.describe(|_, names| format!("the sums include what is inside {names}")),
            self.unmapped.describe(|files, names| format!("read {files} that the system would not map: {names}")),
        ];
        sentences.into_iter().flatten()
    }

    fn staleness(&self) -> Option<String> {
        let ((first_time, first), (last_time, last)) = (self.oldest.as_ref()?, self.newest.as_ref()?);
        let apart = last_time.duration_since(*first_time).ok().filter(|apart| *apart > STALE_AFTER)?;
        Some(format!(
            "these dumps were written {:.1} days apart, from {} to {}; are some stale files of an earlier run?",
            apart.as_secs_f64() / STALE_AFTER.as_secs_f64(),
            first.name,
            last.name
        ))
    }
}
