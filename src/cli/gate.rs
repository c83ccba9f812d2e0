//! The gate's options, which every command that judges shares, and the way from a verdict to an exit status.

use super::context::Context;
use super::{Status, console};
use crate::diagnostics::printable;
use crate::verdict::{Allowance, Gate, Limit, Outcome, Thresholds, Verdict};

const FAILURES_IN_LOG: usize = 10;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Options of the gate")]
pub struct GateArgs {
    /// Switch off a rule (instructions, allocations, gc, hit-rate, general), or accept 'missing' benchmarks or unlike
    /// 'counting'; * matches any text; implies --check
    #[arg(long, value_name = "[BENCHMARK:]RULE")]
    pub allow: Vec<Allowance>,
    /// Also check this on the total, such as 'calls > +2%'; implies --check
    #[arg(long, value_name = "RULE")]
    pub fail_on: Vec<Limit>,
    /// Also check this on each benchmark; implies --check
    #[arg(long, value_name = "RULE")]
    pub fail_on_each: Vec<Limit>,
    /// Count a benchmark that ran on one side only as a regression; implies --check
    #[arg(long)]
    pub same_benchmarks: bool,
    /// hit-rate fails on a fall of more than this many points
    #[arg(long, value_name = "POINTS", default_value_t = Thresholds::DEFAULT.drop, value_parser = threshold)]
    pub max_drop: f64,
    /// hit-rate needs this many executions per process on both sides
    #[arg(long, value_name = "N", default_value_t = Thresholds::DEFAULT.executions, value_parser = threshold)]
    pub min_executions: f64,
    /// hit-rate needs non-hits to grow by this percentage of the benchmark's instructions
    #[arg(long, value_name = "PERCENT", default_value_t = Thresholds::DEFAULT.impact, value_parser = threshold)]
    pub min_impact: f64,
}

impl GateArgs {
    pub fn gate(&self) -> Gate {
        Gate {
            thresholds: Thresholds { drop: self.max_drop, executions: self.min_executions, impact: self.min_impact },
            limits: self
                .fail_on
                .iter()
                .cloned()
                .chain(self.fail_on_each.iter().cloned().map(Limit::for_each))
                .collect(),
            allowed: self.allow.clone(),
            needs_same_benchmarks: self.same_benchmarks,
            ..Gate::default()
        }
    }

    /// The gate, if `--check` was given or one of these options implies it.
    pub fn gate_if(&self, check: bool) -> Option<Gate> {
        let has_rules = !self.fail_on.is_empty() || !self.fail_on_each.is_empty() || !self.allow.is_empty();
        (check || has_rules || self.same_benchmarks).then(|| self.gate())
    }
}

/// Repeats the verdict on standard error, since the result may have gone to a file and a build log should say why it
/// is red.
pub fn conclude(context: &Context, verdict: &Verdict) -> Status {
    for note in &verdict.notes {
        context.note(printable(&note.to_string()));
    }
    for unchecked in &verdict.unchecked {
        console::say("cannot judge", printable(&unchecked.message.to_string()));
    }
    for line in verdict.failure_lines(FAILURES_IN_LOG) {
        console::say("check failed", printable(&line.to_string()));
    }
    match verdict.outcome {
        Outcome::Pass => Status::Done,
        Outcome::Fail => Status::Regression,
        Outcome::CannotJudge => Status::CannotJudge,
    }
}

/// NaN would make every comparison false, and so every check pass.
pub fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("expected a number, zero or more")
}
