//! Everything that goes to standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::diagnostics::{Diagnostic, Severity, counted};
use crate::source::Progress;

const SHOWN_OF_EACH_SEVERITY: usize = 10;
const PROGRESS_AFTER: Duration = Duration::from_millis(500);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

pub fn say(label: &str, message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = std::io::stderr().write_all(format!("pystats: {label}: {message}\n").as_bytes());
}

/// `diagnostics` are sorted by severity.
pub fn report(diagnostics: &[Diagnostic]) {
    report_as(diagnostics, None);
}

/// With `label` in place of "note" or "warning".
pub fn report_as(diagnostics: &[Diagnostic], label: Option<&str>) {
    for group in diagnostics.chunk_by(|one, other| one.severity() == other.severity()) {
        let label = label.unwrap_or(if group[0].severity() == Severity::Note { "note" } else { "warning" });
        let (shown, rest) = group.split_at(group.len().min(SHOWN_OF_EACH_SEVERITY));
        shown.iter().for_each(|diagnostic| say(label, diagnostic));
        if !rest.is_empty() {
            let files: ahash::HashSet<&str> = group.iter().map(Diagnostic::file).collect();
            say(
                label,
                format!(
                    "{} not shown; {} in all",
                    counted(rest.len(), &format!("more {label}")),
                    counted(files.len(), "file")
                ),
            );
        }
    }
}

/// Shows a bar if standard error is a terminal and `work` is still going after half a second.
pub fn with_progress<T>(progress: Option<&Progress>, work: impl FnOnce() -> T) -> T {
    let Some(progress) = progress.filter(|_| std::io::stderr().is_terminal()) else { return work() };
    let (finished, wait) = channel::<()>();
    std::thread::scope(|scope| {
        let watch = move || {
            let mut bar = None;
            while wait.recv_timeout(if bar.is_some() { PROGRESS_EVERY } else { PROGRESS_AFTER })
                == Err(RecvTimeoutError::Timeout)
            {
                let (done, found) = progress.get();
                // The size of an archive or a pipe is not known beforehand.
                let template =
                    if found > done { "reading {wide_bar} {pos}/{len}" } else { "reading {spinner} {pos} files" };
                let bar = bar.get_or_insert_with(ProgressBar::no_length);
                bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
                bar.set_length(found);
                bar.set_position(done);
                bar.tick();
            }
            bar.inspect(|bar| bar.finish_and_clear());
        };
        // The work matters more than the bar, if no thread can be had.
        let _ = std::thread::Builder::new().spawn_scoped(scope, watch);
        let _wakes_the_watcher = finished;
        work()
    })
}
