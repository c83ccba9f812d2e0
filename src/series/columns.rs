//! Turns what each step measured into lines across the steps. `compare` lines the pystats runs up.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;

use super::lines::{Line, Origin, Point, Track};
use super::measure::{ALWAYS_READ, KeptRun, Measured};
use super::repeats;
use super::selection::Selection;
use super::steps::Step;
use super::time::TimedLines;
use crate::compare::{self, CaveatKind, Difference, Lineup, Readings};
use crate::diagnostics::first_few;
use crate::document::Cell;
use crate::key::Key;
use crate::layout::steps::StepInput;
use crate::metrics::{HEADLINE, Metric};
use crate::run::TOTAL;
use crate::verdict::Wanted;

#[derive(Serialize)]
pub struct Caveat {
    pub n: u64,
    #[serde(flatten)]
    pub caveat: compare::Caveat,
}

#[derive(Default)]
pub struct Columns {
    pub lines: Vec<Line>,
    pub tracks: Vec<Track>,
    pub caveats: Vec<Caveat>,
    /// Chosen or not.
    pub variants: IndexSet<String>,
}

/// The pystats runs of one variant, in the order of their steps.
pub struct LinedUp<'a> {
    pub lineup: Lineup,
    pub runs: Vec<PlacedRun<'a>>,
    metrics: IndexSet<Metric>,
}

pub struct PlacedRun<'a> {
    /// The position of its step.
    pub step: usize,
    pub source: &'a StepInput,
    pub readings: Readings,
    pub wanted: Wanted,
    /// From the run before.
    differences: Vec<Difference>,
}

impl PlacedRun<'_> {
    /// The end of the name of its bench_runner folder, such as `JIT`.
    pub fn build_flags(&self) -> Vec<&str> {
        let folder = self.source.path.iter().filter_map(|name| name.to_str()).rfind(|name| name.starts_with("bm-"));
        folder.and_then(|folder| folder.rsplit('-').next()).map_or(Vec::new(), |flags| flags.split(',').collect())
    }
}

/// Takes the runs out of `measured`, and lines up those of each variant.
pub fn line_up<'a>(measured: &mut [Measured<'a>], baseline: usize) -> IndexMap<&'a str, LinedUp<'a>> {
    let mut by_variant = IndexMap::<&str, Vec<(usize, KeptRun)>>::new();
    for (step, measured) in measured.iter_mut().enumerate() {
        for run in measured.runs.drain(..) {
            by_variant.entry(&run.source.variant).or_default().push((step, run));
        }
    }
    by_variant.into_iter().map(|(variant, runs)| (variant, LinedUp::new(runs, baseline))).collect()
}

impl<'a> LinedUp<'a> {
    fn new(kept: Vec<(usize, KeptRun<'a>)>, baseline: usize) -> Self {
        let reference = kept.iter().position(|(step, _)| *step == baseline).unwrap_or(0);
        let (mut summaries, mut runs, mut all_metrics) = (Vec::new(), Vec::new(), IndexSet::new());
        for (step, KeptRun { source, metrics, summary, readings, wanted }) in kept {
            all_metrics.extend(metrics);
            summaries.push(summary);
            runs.push(PlacedRun { step, source, readings, wanted, differences: Vec::new() });
        }
        let lineup = Lineup::new(summaries, reference);
        for (at, run) in runs.iter_mut().enumerate().skip(1) {
            run.differences = lineup.differences([at - 1, at], [""; 2]);
        }
        Self { lineup, runs, metrics: all_metrics }
    }

    /// bench_runner's flags say what a build was meant to do. Only the counts say what it did.
    fn idle_tier2(&self) -> Option<compare::Caveat> {
        let flag = self.runs.last()?.build_flags().into_iter().find(|flag| ["PYTHON_UOPS", "JIT"].contains(flag))?;
        let message = Cell::text(format!(
            "Tier 2 never ran: no run of this {flag} line executed a uop, so these are the counts of tier 1 alone."
        ));
        let is_idle = (0..self.runs.len()).all(|run| !self.lineup.summary(run).runs_tier2());
        is_idle.then_some(compare::Caveat { kind: CaveatKind::Tier2, run: 0, message, benchmarks: Vec::new() })
    }

    pub fn has_benchmark(&self, name: &str) -> bool {
        self.lineup.benchmarks().any(|benchmark| benchmark == name)
    }

    pub fn points(&self, steps: &[Step], metric: &Metric, benchmark: Option<&str>) -> Vec<Point> {
        let mut points: Vec<Point> = steps.iter().map(|step| Point::of(step.n, &[])).collect();
        let mut repeats = Vec::new();
        for (at, run) in self.runs.iter().enumerate() {
            repeats.extend(self.value(at, metric, benchmark));
            if self.runs.get(at + 1).is_none_or(|next| next.step != run.step) {
                points[run.step] = Point::of(steps[run.step].n, &repeats);
                repeats.clear();
            }
        }
        points
    }

    /// Whether a run was made so differently from the one before that a metric does not compare, by a difference
    /// that `counts`. A total fails to if any benchmark does.
    pub fn breaks_at(
        &self,
        run: usize,
        metric: &Metric,
        benchmark: Option<&str>,
        counts: fn(&Difference) -> bool,
    ) -> bool {
        self.runs[run].differences.iter().filter(|difference| counts(difference)).any(|difference| {
            let affects = |name| difference.affects(name, metric.grows_with_processes());
            benchmark.map_or_else(|| self.lineup.common().chain([TOTAL]).any(affects), affects)
        })
    }

    /// What a change of 1 in a metric amounts to at a step, as a share of all that the benchmark executes.
    pub fn weight(&self, step: usize, metric: &Metric, benchmark: Option<&str>) -> Option<f64> {
        let run = self.runs.partition_point(|run| run.step < step);
        let readings = &self.runs.get(run)?.readings;
        let executed =
            self.value(run, &Metric::Instructions, benchmark)? + self.value(run, &Metric::Uops, benchmark)?;
        let count = match metric {
            Metric::Formula(_) => return None,
            _ if metric.is_rate() => self.lineup.whole_of(run, readings, metric, benchmark)?,
            _ => 1.0,
        };
        Some(count / executed).filter(|weight| weight.is_finite())
    }

    /// In the run at this position.
    pub fn value(&self, at: usize, metric: &Metric, benchmark: Option<&str>) -> Option<f64> {
        let readings = &self.runs[at].readings;
        let read = |metric| match benchmark {
            Some(benchmark) => self.lineup.value(at, readings, metric, benchmark),
            None => self.lineup.total(at, readings, metric),
        };
        read(metric).or_else(|| {
            // An instruction's counter is written only when it is not zero, so a pattern can miss it in a run.
            let may_be_zero =
                matches!(metric, Metric::Counter(key) if matches!(Key::parse(key), Key::Instruction { .. }));
            (may_be_zero && read(&ALWAYS_READ).is_some()).then_some(0.0)
        })
    }
}

impl Columns {
    /// The lines of perf, GHC and pyperf. A script's name picks the times of its benchmarks too.
    pub fn add_repeats(
        &mut self,
        steps: &[Step],
        measured: &mut [Measured],
        selection: &Selection,
        timed: &TimedLines,
    ) {
        let runs = || measured.iter().flat_map(|step| &step.runs);
        let ours = runs().flat_map(|run| &run.metrics).chain(runs().next().map_or(&[][..], |_| &HEADLINE));
        let ours: IndexSet<String> = IndexSet::<&Metric>::from_iter(ours).into_iter().map(Metric::to_string).collect();
        let is_chosen = selection.variant_filter();
        let mut all: Vec<_> = measured.iter_mut().map(|step| std::mem::take(&mut step.repeats)).collect();
        for repeats in &mut all {
            repeats.retain(|name, _| {
                let names = [Some(&*name.variant), timed.script_of(&name.variant)].into_iter().flatten();
                self.variants.extend(names.clone().map(str::to_owned));
                names.into_iter().any(&is_chosen)
            });
        }
        for mut line in repeats::lines(steps, all, |metric| ours.contains(metric)) {
            line.worse = selection.directions.given(&line.metric).or(line.worse);
            self.tracks.push(line.track(None));
            self.lines.push(line);
        }
    }

    /// Shows the total, or the benchmarks that were asked for. A total hides too much to look for changes in.
    pub fn add_runs(&mut self, steps: &[Step], variant: &str, lined_up: &LinedUp, selection: &Selection) {
        let LinedUp { lineup, runs, metrics } = lined_up;
        let is_chosen = selection.variant_filter();
        let mut chosen = Vec::new();
        for benchmark in [None].into_iter().chain(lineup.benchmarks().map(Some)) {
            let name = match benchmark {
                None => variant.to_owned(),
                Some(benchmark) if variant.is_empty() => benchmark.to_owned(),
                Some(benchmark) => format!("{variant}/{benchmark}"),
            };
            self.variants.insert(name.clone());
            if is_chosen(&name) || benchmark.is_some_and(&is_chosen) {
                chosen.extend(metrics.iter().map(|metric| (name.clone(), benchmark, metric)));
            }
        }
        let track_and_line = |(name, benchmark, metric): (String, Option<&str>, &Metric)| {
            let breaks =
                (1..runs.len()).filter(|&run| lined_up.breaks_at(run, metric, benchmark, |one| one.is_recorded));
            let mut line = Line {
                metric: metric.to_string(),
                variant: name,
                is_rate: metric.is_rate(),
                quantity: None,
                points: lined_up.points(steps, metric, benchmark),
                worse: selection.directions.worse(metric),
                benchmarks_summed: (benchmark.is_none() && lineup.has_benchmarks()).then(|| lineup.common().count()),
                breaks: breaks.map(|run| runs[run].step).collect(),
            };
            let track = (line.is_measured() && (benchmark.is_some() || !lineup.has_benchmarks())).then(|| {
                let (variant, benchmark) = (variant.to_owned(), benchmark.map(str::to_owned));
                line.track(Some(Origin { metric: metric.clone(), variant, benchmark }))
            });
            if benchmark.is_some() && selection.variants.is_empty() {
                return (track, None);
            }
            for (step, point) in line.points.iter_mut().enumerate() {
                point.weight = lined_up.weight(step, metric, benchmark);
            }
            (track, Some(line))
        };
        for (track, line) in chosen.into_par_iter().with_max_len(1).map(track_and_line).collect::<Vec<_>>() {
            self.tracks.extend(track);
            self.lines.extend(line);
        }
        for caveat in lineup.caveats(|run| steps[runs[run].step].label()).into_iter().chain(lined_up.idle_tier2()) {
            self.caveats.push(Caveat { n: steps[runs[caveat.run].step].n, caveat });
        }
    }

    /// Says what `--skip-damaged` left out, where no line-up of runs has said it.
    pub fn add_omissions(&mut self, steps: &mut [Step], measured: &[Measured]) {
        for (run, (step, measured)) in steps.iter_mut().zip(measured).enumerate() {
            step.left_out = measured.left_out;
            if !measured.omissions.is_empty() {
                let message =
                    format!("Left out of {} as damaged: {}.", step.label(), first_few(&measured.omissions, 5));
                let caveat = compare::Caveat {
                    kind: CaveatKind::Damaged,
                    run,
                    message: Cell::text(message),
                    benchmarks: Default::default(),
                };
                self.caveats.push(Caveat { n: step.n, caveat });
            }
        }
        self.caveats.sort_by_key(|caveat| caveat.n);
    }

    /// By metric, in the order in which they were met but with time last, and then by variant.
    pub fn sort(&mut self) {
        self.lines.sort_by_key(Line::is_timing);
        let lines = self.lines.iter().map(|line| line.metric.clone());
        let metrics: IndexSet<String> = lines.collect();
        self.lines.sort_by_cached_key(|line| (metrics.get_index_of(&line.metric), line.variant.clone()));
        self.tracks.sort_by_cached_key(|track| (metrics.get_index_of(&track.metric), track.benchmark.clone()));
    }
}
