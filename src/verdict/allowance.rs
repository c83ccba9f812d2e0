//! `--allow`: rules that are switched off, everywhere or in some benchmarks.

use std::str::FromStr;

use crate::diagnostics::{Error, Result};
use crate::metrics::Pattern;

/// Allowing this lets a check pass without a benchmark that ran on one side only.
pub const MISSING: &str = "missing";
/// Allowing this judges runs that were counted in unlike ways as if they were not.
pub const COUNTING: &str = "counting";

/// `RULES` or `BENCHMARK:RULES`, where `RULES` are patterns with commas between them.
#[derive(Debug, Clone)]
pub struct Allowance {
    pub text: String,
    /// perf's events have colons and commas in their names, as in `cycles:u`.
    whole: Pattern,
    pub(super) benchmark: Option<Pattern>,
    pub(super) rules: Vec<(String, Pattern)>,
}

impl FromStr for Allowance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (benchmark, rules) = text.rsplit_once(':').map_or((None, text), |(name, rules)| (Some(name), rules));
        if rules.split(',').chain(benchmark).any(|part| part.trim().is_empty()) {
            return Err(Error::new("expected RULE or BENCHMARK:RULE, such as 'gc' or 'async_tree*:allocations'"));
        }
        Ok(Self {
            text: text.to_owned(),
            whole: Pattern::new(text),
            benchmark: benchmark.map(Pattern::new),
            rules: rules.split(',').map(|rule| (rule.trim().to_owned(), Pattern::new(rule))).collect(),
        })
    }
}

impl Allowance {
    /// A wildcard without a benchmark covers only the default rules. Else `--allow '*'` would silently undo what the
    /// same command asks for with `--fail-on`, and let missing benchmarks pass.
    pub fn covers(&self, benchmark: &str, rule: &str, is_default: bool) -> bool {
        let names_it = |(text, pattern): &(String, Pattern)| {
            pattern.matches(rule) && (is_default || self.benchmark.is_some() || text != "*")
        };
        self.benchmark.as_ref().is_none_or(|pattern| pattern.matches(benchmark)) && self.rules.iter().any(names_it)
    }

    /// The same for a metric of perf or GHC, which is its own rule.
    pub fn covers_measurement(&self, variant: &str, metric: &str) -> bool {
        self.covers(variant, metric, true)
            || self.whole.matches(metric)
            || self.whole.matches(&format!("{variant}:{metric}"))
    }
}
