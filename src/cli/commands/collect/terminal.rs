//! Shows what happens while benchmarks run.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::console;
use crate::collect::Observer;
use crate::diagnostics::printable;

/// Shows a progress bar with messages above it, or lines of progress if standard error is no terminal.
pub struct Terminal {
    bar: ProgressBar,
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(None, target);
        Self { bar: bar.with_style(style(0)).with_message("checking"), quiet }
    }

    /// Takes the bar off the screen.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn say_unless_quiet(&self, label: &str, message: &str) {
        if !self.quiet {
            self.bar.suspend(|| console::say(label, printable(message)));
        }
    }
}

impl Observer for Terminal {
    fn start_stage(&self, name: &str, steps: usize) {
        self.bar.set_style(style(steps));
        self.bar.set_message(name.to_owned());
        self.bar.set_position(0);
        self.bar.set_length(steps as u64);
        self.bar.enable_steady_tick(Duration::from_millis(500));
        if steps > 0 {
            self.progress(name);
        }
    }

    fn progress(&self, message: &str) {
        if self.bar.is_hidden() {
            self.say_unless_quiet("progress", message);
        }
    }

    fn finish_step(&self) {
        self.bar.inc(1);
    }

    fn note(&self, message: &str) {
        self.say_unless_quiet("note", message);
    }

    fn warn(&self, message: &str) {
        self.say_unless_quiet("warning", message);
    }

    fn failure(&self, message: &str, output: &str) {
        self.bar.suspend(|| console::say("error", format!("{}{}", printable(message), indented(output))));
    }

    fn output(&self, output: &str) {
        if !output.is_empty() {
            self.bar.suspend(|| console::say("error", format!("a command printed:{}", indented(output))));
        }
    }
}

/// A stage whose steps are not known, such as a build, has a spinner.
fn style(steps: usize) -> ProgressStyle {
    let template = if steps == 0 { "{msg} {spinner} {elapsed}" } else { "{msg} {wide_bar} {pos}/{len} {elapsed}" };
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

fn indented(output: &str) -> String {
    output.lines().map(|line| format!("\n    {}", printable(line))).collect()
}
