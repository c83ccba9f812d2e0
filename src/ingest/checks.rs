//! What was wrong with each file. Every worker keeps a list, and the lists are judged together at the end.

use std::sync::Arc;

use indexmap::IndexMap;

use super::survey::{Ruling, Survey};
use crate::counters::Counters;
use crate::diagnostics::{Diagnostic, Severity, counted};
use crate::origin::{Origin, PackedOrigins};
use crate::scan::{Damage, Findings, Quotes};
use crate::source::Use;

/// A file that needs a word, or that holds several dumps.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Remark {
    dumps: u64,
    damage: Option<Damage>,
    /// Why none of the file could be read.
    loss: Option<String>,
    bad_lines: Quotes,
    program_output: Quotes,
}

impl Remark {
    fn has_more_than_damage(&self) -> bool {
        self.dumps > 1 || self.loss.is_some() || self.bad_lines.count > 0 || self.program_output.count > 0
    }
}

#[derive(Default)]
pub struct Checks {
    pub survey: Survey,
    /// A development build may earn the same remark with each of its dumps, and most such come to nothing.
    remarks: IndexMap<Remark, PackedOrigins, ahash::RandomState>,
    /// Those of other workers.
    absorbed: Vec<(Remark, PackedOrigins)>,
}

/// Each list is in path order, and has a file with a number of dumps.
#[derive(Default)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    pub damaged: Vec<(Arc<Origin>, u64)>,
    pub suspect: Vec<(Arc<Origin>, u64)>,
    /// Dumps beyond the file's first.
    pub extra_dumps: Vec<(Arc<Origin>, u64)>,
}

impl Checks {
    /// Returns how many of the file's processes counted anything, and whether it seems whole.
    pub fn dump(&mut self, origin: &Arc<Origin>, findings: Findings) -> (u64, Use) {
        let assessment = findings.assess();
        self.survey.add(origin, &assessment, &findings.bad_lines);
        let Findings { bad_lines, program_output, .. } = findings;
        let is_whole = assessment.damage.is_none() && bad_lines.count == 0;
        let remark =
            Remark { dumps: assessment.dumps, damage: assessment.damage, loss: None, bad_lines, program_output };
        if remark.damage.is_some() || remark.has_more_than_damage() {
            self.remarks.entry(remark).or_default().push(origin);
        }
        (if assessment.is_idle { 0 } else { assessment.dumps }, if is_whole { Use::Whole } else { Use::Damaged })
    }

    pub fn lost(&mut self, origin: &Origin, cause: impl Into<String>) {
        let remark = Remark { dumps: 1, loss: Some(cause.into()), ..Remark::default() };
        self.remarks.entry(remark).or_default().push(origin);
    }

    pub fn absorb(&mut self, other: Checks) {
        self.survey.absorb(other.survey);
        self.absorbed.extend(other.absorbed.into_iter().chain(other.remarks));
    }

    /// The sums of all the files show which oddities are the build's own, and no damage.
    pub fn judge(self, total: &Counters) -> Checked {
        let mut files = Vec::new();
        for (remark, origins) in self.absorbed.iter().map(|(remark, origins)| (remark, origins)).chain(&self.remarks) {
            let weigh = |damage| self.survey.weigh(damage, remark.bad_lines.count > 0, total);
            let ruling = remark.damage.as_ref().map_or(Ruling::Sound, weigh);
            if ruling != Ruling::Sound || remark.has_more_than_damage() {
                files.extend(origins.iter().map(|origin| (Arc::new(origin), remark, ruling)));
            }
        }
        files.sort_by(|one, other| one.0.cmp(&other.0));

        let (mut checked, mut first_suspicion) = (Checked::default(), None);
        for (origin, remark, ruling) in files {
            let Remark { dumps, damage, loss, bad_lines, program_output } = remark.clone();
            let about_file = |severity, cause: String| Diagnostic::new(severity, &origin.name, cause);
            let has_bad_lines = bad_lines.count > 0;
            let cause = damage.map(|damage| damage.to_string());
            if loss.is_some() || ruling == Ruling::Damaged || has_bad_lines && !self.survey.has_same_bad_lines_in_all()
            {
                let causes = loss.into_iter().chain(cause.filter(|_| ruling != Ruling::Sound));
                checked.diagnostics.extend(causes.map(|cause| about_file(Severity::Damage, cause)));
                checked.diagnostics.extend(quoted(&origin, Severity::Damage, "bad line", bad_lines));
                if checked.damaged.last().is_none_or(|(last, _)| *last != origin) {
                    checked.damaged.push((origin, dumps));
                }
                continue;
            }
            if ruling == Ruling::Suspect || has_bad_lines {
                let cause = cause.clone().filter(|_| ruling == Ruling::Suspect);
                let bad_line =
                    bad_lines.first.first().map(|(_, text)| format!("'{text}' is no count, and is left out"));
                first_suspicion = first_suspicion.or(cause.or(bad_line));
                checked.suspect.push((origin.clone(), dumps));
            }
            checked
                .diagnostics
                .extend(cause.filter(|_| ruling == Ruling::Raced).map(|cause| about_file(Severity::Note, cause)));
            let output = quoted(&origin, Severity::Note, "non-counter line", program_output);
            checked.diagnostics.extend(output);
            if dumps > 1 {
                checked.extra_dumps.push((origin, dumps - 1));
            }
        }
        if let (Some(cause), [(first, _), others @ ..]) = (first_suspicion, &checked.suspect[..]) {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" (and {})", counted(others.len(), "more file"))
            };
            let message =
                format!("{cause}{more}; counted, since a development build may write that, but --strict refuses it");
            checked.diagnostics.push(Diagnostic::new(Severity::Warning, &first.name, message));
        }
        checked
    }
}

fn quoted(origin: &Origin, severity: Severity, what: &str, lines: Quotes) -> impl Iterator<Item = Diagnostic> {
    let verb = if severity == Severity::Damage { "has" } else { "skipped" };
    let about_file = move |message| Diagnostic::new(severity, &origin.name, format!("{verb} {message}"));
    let more = lines.count - lines.first.len() as u64;
    let quotes =
        lines.first.into_iter().map(move |(line, text)| about_file(format!("a {what}: '{text}'")).at_line(line));
    quotes.chain((more > 0).then(|| about_file(counted(more, &format!("more {what}")))))
}
