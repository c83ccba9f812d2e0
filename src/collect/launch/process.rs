//! Runs one command to its end, and keeps the end of what it printed.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::descendants::Family;
use super::process_log::ProcessLog;
use super::{Fault, Outcome};
use crate::collect::interrupt;
use crate::diagnostics::{Error, Result};

const KEPT_BYTES: usize = 4096;
const KEPT_LINES: usize = 20;
/// How long children may outlive the command. multiprocessing's resource tracker, for one, ends just after it.
pub const GRACE: Duration = Duration::from_secs(5);
const TERMINATE_AGAIN_AFTER: Duration = Duration::from_millis(20);
const KILL_AFTER: Duration = Duration::from_secs(10);

pub struct Ending {
    /// What went wrong, to follow the benchmark's name.
    failure: Option<String>,
    /// The last lines of standard output and standard error together.
    output: String,
    /// Whether some descendants had to be killed.
    pub left_children: bool,
}

/// Descendants that outlive the command get [`GRACE`], or all that is left of the timeout while `log` shows that
/// one of them is counted.
pub fn run(mut command: Command, timeout: Option<Duration>, log: &mut ProcessLog) -> Result<Ending> {
    interrupt::check()?;
    let program = command.get_program().display().to_string();
    let cannot_run = |error: io::Error| Error::in_file(&program, format!("cannot run: {error}"));
    let (reader, writer) = io::pipe().map_err(cannot_run)?;
    command.stdin(Stdio::null()).stdout(writer.try_clone().map_err(cannot_run)?).stderr(writer);
    let tail = Tail::follow(reader).map_err(cannot_run)?;
    let mut family = Family::spawn(command).map_err(cannot_run)?;

    let started = Instant::now();
    let timed_out = || {
        let seconds = timeout.filter(|timeout| started.elapsed() > *timeout)?.as_secs_f64();
        let failure = Some(format!("passed the timeout of {seconds} s"));
        Some(Ending { failure, output: tail.text(), left_children: false })
    };
    let status = loop {
        if let Some(status) = family.first_status().map_err(cannot_run)? {
            break status;
        }
        if let Some(ending) = timed_out() {
            return Ok(ending);
        }
        follow(&family, log)?;
    };

    let ended = Instant::now();
    let has_children = |family: &mut Family| !family.has_ended() || !tail.reader.is_finished();
    while has_children(&mut family) {
        if ended.elapsed() > GRACE {
            if timeout.is_none() || !status.success() || !log.has_running() {
                break;
            }
            if let Some(ending) = timed_out() {
                return Ok(ending);
            }
        }
        follow(&family, log)?;
    }
    let failure = (!status.success()).then(|| format!("ended with {status}"));
    Ok(Ending { failure, output: tail.text(), left_children: has_children(&mut family) })
}

/// One turn of waiting. The hook turns SIGTERM into a Python handler, which a process can miss if it is just going
/// to sleep, as a pool's worker often is, and which cannot run inside a long call of C. The process must still end.
fn follow(family: &Family, log: &mut ProcessLog) -> Result<()> {
    log.update();
    for (id, sent) in log.terminated().filter(|(_, sent)| sent.elapsed() > TERMINATE_AGAIN_AFTER) {
        family.terminate(id, sent.elapsed() > KILL_AFTER);
    }
    interrupt::pause()
}

impl Ending {
    pub fn success(&self) -> Outcome<()> {
        self.failure.as_ref().map_or(Ok(()), |reason| Err(self.fault(reason)))
    }

    pub fn fault(&self, reason: impl ToString) -> Fault {
        Fault { reason: reason.to_string(), output: self.output.clone() }
    }

    /// The JSON that the command was to write to `file`.
    pub fn answer<T: serde::de::DeserializeOwned>(&self, file: &Path) -> Outcome<T> {
        self.success()?;
        serde_json::from_slice(&std::fs::read(file).unwrap_or_default()).map_err(|_| self.fault("gave no answer"))
    }
}

/// The last bytes that came through a pipe.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    reader: JoinHandle<()>,
}

impl Tail {
    fn follow(mut pipe: PipeReader) -> io::Result<Self> {
        let bytes = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::clone(&bytes);
        let reader = std::thread::Builder::new().spawn(move || {
            let mut buffer = [0; KEPT_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&buffer[..length]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
            }
        })?;
        Ok(Self { bytes, reader })
    }

    fn text(&self) -> String {
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        let lines: Vec<&str> = text.trim_end().lines().collect();
        lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n")
    }
}
