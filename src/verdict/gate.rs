//! What to check, and which metrics that takes.

use indexmap::IndexSet;

use super::allowance::{Allowance, COUNTING, MISSING};
use super::checks::{Check, DefaultRule, Rule, Thresholds};
use super::findings::Findings;
use super::judge::Scope;
use super::limit::Limit;
use super::outcome::{Failure, Verdict};
use crate::compare::{Comparison, Matchup, Readings};
use crate::diagnostics::{Error, Result, suggestion};
use crate::document::Cell;
use crate::metrics::{self, Directions, Metric, general_forms};
use crate::run::{Run, TOTAL};

#[derive(Debug, Clone)]
pub struct Gate {
    pub thresholds: Thresholds,
    pub limits: Vec<Limit>,
    pub allowed: Vec<Allowance>,
    /// Whether a benchmark that ran on one side only is a failure, and not just unchecked.
    pub needs_same_benchmarks: bool,
    /// Patterns of metrics that must not get worse. They take the place of the default rules.
    pub watched: Vec<String>,
    /// How much worse, in percent or in points of a rate.
    pub least_worsening: f64,
    pub directions: Directions,
    /// If given, only these failures are looked for.
    pub followed: Option<Vec<Failure>>,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            thresholds: Thresholds::DEFAULT,
            limits: Vec::new(),
            allowed: Vec::new(),
            needs_same_benchmarks: false,
            watched: Vec::new(),
            least_worsening: 0.0,
            directions: Directions::default(),
            followed: None,
        }
    }
}

/// The metrics that a gate needs of one run.
#[derive(Default)]
pub struct Wanted {
    pub metrics: Vec<Metric>,
    /// What the pattern of each limit names in this run.
    of_limits: Vec<Result<Vec<Metric>>>,
    watched: Vec<Metric>,
    /// A note for each uop that a limit names and this run lacks.
    doubts: Vec<(Metric, String)>,
}

impl Wanted {
    /// Whether the gate has no rule for this run, as when it watches only a metric of perf.
    pub fn is_empty(&self) -> bool {
        self.metrics.is_empty()
    }
}

impl Gate {
    /// Judges head against base. An error is a fault in the rules, such as one that matches nothing.
    pub fn check(&self, comparison: &Comparison) -> Result<Verdict> {
        let runs = [comparison.base, comparison.head];
        let wanted = runs.map(|run| self.wanted(run));
        let metrics: Vec<Metric> = wanted.iter().flat_map(|wanted| wanted.metrics.iter().cloned()).collect();
        self.refuse_unknown_allowances(&metrics, |_| false)?;
        let (base, head) =
            rayon::join(|| Readings::with_noise(runs[0], &metrics), || Readings::with_noise(runs[1], &metrics));
        let (matchup, mut findings) = (comparison.matchup([&base, &head]), Findings::default());
        self.judge(&matchup, wanted.each_ref(), Scope::ALL, &mut findings)?;
        self.note_idle_allowances(&matchup.benchmarks().into_iter().collect::<Vec<_>>(), |_| false, &mut findings);
        Ok(findings.into_verdict())
    }

    /// The same gate, for just the benchmarks, rules and metrics of some earlier failures.
    pub fn following(&self, failures: &[Failure]) -> Self {
        Self { followed: Some(failures.to_vec()), ..self.clone() }
    }

    pub fn wanted(&self, run: &Run) -> Wanted {
        let of_limits: Vec<_> = self.limits.iter().map(|limit| metrics::select(&limit.pattern, &[run])).collect();
        // A series has checked these patterns, and they may name the measurements of perf or GHC.
        let watched: Vec<_> =
            self.watched.iter().flat_map(|pattern| metrics::select(pattern, &[run])).flatten().collect();
        let limited = of_limits.iter().flatten().flatten();
        let doubts =
            limited.clone().filter_map(|metric| Some((metric.clone(), metrics::doubt(metric, run)?))).collect();

        let mut metrics: Vec<Metric> = limited.chain(&watched).cloned().collect();
        if self.watched.is_empty() {
            metrics.extend([Metric::Allocations, Metric::GcVisits]);
            for family in run.specializable_names() {
                metrics.push(Metric::HitRate(family.to_owned()));
                metrics.extend(general_forms(family, run).next().map(|_| Metric::GeneralShare(family.to_owned())));
            }
        }
        if !metrics.is_empty() || !self.limits.is_empty() {
            metrics.push(Metric::Instructions);
        }
        Wanted { metrics, of_limits, watched, doubts }
    }

    /// Each rule with each of its metrics. What keeps a rule from having any goes into `findings`.
    pub(super) fn checks(
        &self,
        matchup: &Matchup,
        wanted: [&Wanted; 2],
        findings: &mut Findings,
    ) -> Result<Vec<Check<'_>>> {
        let mut checks = Vec::new();
        if self.watched.is_empty() {
            let mut add = |rule, metric| checks.push(Check { rule: Rule::Default(rule), metric });
            add(DefaultRule::Instructions, Metric::Instructions);
            add(DefaultRule::Allocations, Metric::Allocations);
            add(DefaultRule::Gc, Metric::GcVisits);
            for (family, _) in matchup.families() {
                add(DefaultRule::HitRate, Metric::HitRate(family.to_owned()));
            }
            for (family, _) in matchup.families().into_iter().filter(|(_, has_general_forms)| *has_general_forms) {
                add(DefaultRule::General, Metric::GeneralShare(family.to_owned()));
            }
        }
        for metric in wanted.iter().flat_map(|wanted| &wanted.watched).collect::<IndexSet<_>>() {
            match self.directions.worse(metric) {
                Some(worse) => {
                    checks.push(Check { rule: Rule::Worsening(worse, self.least_worsening), metric: metric.clone() })
                }
                None if self.allows("", &metric.to_string(), true) => {}
                None => findings.lacks_direction(&metric.to_string()),
            }
        }
        for (at, limit) in self.limits.iter().enumerate() {
            let [in_base, in_head] = wanted.map(|wanted| wanted.of_limits[at].as_ref());
            in_base.or(in_head).map_err(|cause| limit.error(cause))?;
            for metric in in_head.into_iter().chain(in_base).flatten().collect::<IndexSet<_>>() {
                limit.refuse_if_meaningless(metric)?;
                checks.push(Check { rule: Rule::Limit(limit), metric: metric.clone() });
            }
        }
        for (metric, doubt) in &wanted[1].doubts {
            if wanted[0].doubts.iter().any(|(theirs, _)| theirs == metric) {
                findings.note(Cell::text(&**doubt));
            }
        }
        Ok(checks)
    }

    /// Whether a check applies to a benchmark, or else to the total over them.
    pub(super) fn is_on(&self, check: &Check, benchmark: Option<&str>) -> bool {
        let (rule, metric) = (check.rule_name(), check.metric.to_string());
        let is_followed = |failure: &Failure| {
            failure.benchmark.as_deref() == benchmark && failure.rule == rule && failure.metric == metric
        };
        let is_default = !matches!(check.rule, Rule::Limit(_));
        // `--allow instructions` must leave `--fail-on 'instructions > +5%'` in force.
        let is_allowed = |name| self.allows(name, &rule, is_default) || is_default && self.allows(name, &metric, true);
        self.followed.as_ref().is_none_or(|failures| failures.iter().any(is_followed))
            && !benchmark.is_some_and(is_allowed)
    }

    pub fn allows(&self, benchmark: &str, rule: &str, is_default: bool) -> bool {
        self.allowed.iter().any(|allowance| allowance.covers(benchmark, rule, is_default))
    }

    /// A misspelt rule would stay on. `is_known` vouches for allowances that name something else.
    pub fn refuse_unknown_allowances(&self, metrics: &[Metric], is_known: impl Fn(&Allowance) -> bool) -> Result<()> {
        let rules: Vec<&str> = DefaultRule::ALL.map(DefaultRule::name).into_iter().chain([MISSING, COUNTING]).collect();
        let others = metrics.iter().map(Metric::to_string).chain(self.limits.iter().map(Limit::to_string));
        let names: Vec<String> = rules.iter().map(|rule| (*rule).to_owned()).chain(others).collect();
        for allowance in self.allowed.iter().filter(|allowance| !is_known(allowance)) {
            if let Some((typed, _)) =
                allowance.rules.iter().find(|(_, rule)| !names.iter().any(|name| rule.matches(name)))
            {
                return Err(Error::new(format!(
                    "--allow '{}': '{typed}' is no rule ({}), and a benchmark is written 'NAME:*'{}",
                    allowance.text,
                    rules.join(", "),
                    suggestion(typed, &names)
                )));
            }
        }
        Ok(())
    }

    /// Only a note, as benchmarks come and go.
    pub fn note_idle_allowances(
        &self,
        benchmarks: &[&str],
        is_known: impl Fn(&Allowance) -> bool,
        findings: &mut Findings,
    ) {
        let names = || benchmarks.iter().copied().chain([TOTAL]);
        for allowance in self.allowed.iter().filter(|allowance| !is_known(allowance)) {
            if allowance.benchmark.as_ref().is_some_and(|pattern| !names().any(|name| pattern.matches(name))) {
                findings.note(Cell::text(format!("--allow '{}' matches no benchmark.", allowance.text)));
            }
        }
    }
}
