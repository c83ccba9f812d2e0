//! Finds the ways in which two runs were not made alike.

use indexmap::IndexMap;

use super::caveats::{CaveatKind, listing, with_detail};
use super::counting::{CLASSES_AT_START_UP, START_UP, VALUES};
use super::difference::{Difference, Spoils};
use super::lineup::Lineup;
use super::summary::{BenchmarkSummary, RunSummary};
use crate::document::Cell;
use crate::run::TOTAL;

/// Totals whose process counts differ by no more than this percentage still compare: a suite varies by a few dumps.
const PROCESS_TOLERANCE: u128 = 1;

/// An earlier and a later run of a line-up.
pub(super) struct Neighbours<'a> {
    pub runs: [&'a RunSummary; 2],
    pub labels: [&'a str; 2],
    pub has_benchmarks: bool,
}

impl Lineup {
    pub(super) fn neighbours<'a>(&'a self, runs: [usize; 2], labels: [&'a str; 2]) -> Neighbours<'a> {
        Neighbours { runs: runs.map(|run| self.summary(run)), labels, has_benchmarks: self.has_benchmarks() }
    }

    /// Between the runs at two positions. `labels` name them in a sentence.
    pub fn differences(&self, runs: [usize; 2], labels: [&str; 2]) -> Vec<Difference> {
        self.neighbours(runs, labels).differences()
    }
}

impl Neighbours<'_> {
    /// The benchmarks that both runs have, or else their totals.
    pub fn shared(&self) -> impl Iterator<Item = (&str, [&BenchmarkSummary; 2])> {
        let [before, after] = self.runs;
        before.compared(self.has_benchmarks).into_iter().filter_map(move |(name, earlier)| {
            let later = if self.has_benchmarks { after.benchmarks.get(name)? } else { &after.whole };
            Some((name, [earlier, later]))
        })
    }

    pub fn differences(&self) -> Vec<Difference> {
        let (start_up, processes) = (self.start_up(), self.unscaled_processes());
        // Either of those changes the work of an average process, with the same loops.
        let inferred_loops = if start_up.is_none() && processes.is_none() { self.inferred_loops() } else { None };
        let builds = [self.tier2(), start_up, self.tail_calls(), self.free_threading(), self.suite()];
        let work = [processes, self.recorded_loops(), inferred_loops, self.odd_process(), self.lost_work()];
        builds.into_iter().flatten().chain(self.settings()).chain(work.into_iter().flatten()).collect()
    }

    /// The label of the one side for which `holds` is true.
    fn only(&self, holds: [bool; 2]) -> Option<&str> {
        (holds[0] != holds[1]).then_some(self.labels[usize::from(holds[1])])
    }

    fn tier2(&self) -> Option<Difference> {
        let side = self.only(self.runs.map(RunSummary::runs_tier2))?;
        let message = format!(
            "Tier 2 runs on one side only ({side}). \
             Work that it takes over leaves the instruction counts and hit rates, and shows up as uops."
        );
        let with_uops =
            self.shared().filter(|(_, sides)| self.has_benchmarks && sides.iter().any(|one| one.runs_tier2));
        let benchmarks = with_uops.map(|(name, _)| name.to_owned()).collect();
        Some(Difference { benchmarks, ..Difference::new(CaveatKind::Tier2, Spoils::CountsAndRates, message) })
    }

    /// Where the runs do not say: one side defines more classes in every benchmark, and the other has a benchmark
    /// with too few for a start-up.
    fn start_up(&self) -> Option<Difference> {
        if self.shared().all(|(_, sides)| sides.iter().all(|side| side.settings.contains_key(START_UP))) {
            return None;
        }
        let classes = || self.shared().map(|(_, sides)| sides.map(|side| side.classes_per_process));
        let side = self.only([0, 1].map(|with| {
            classes().all(|classes| classes[with] >= classes[1 - with] + CLASSES_AT_START_UP)
                && classes().any(|classes| classes[1 - with] < CLASSES_AT_START_UP)
        }))?;
        let message = format!(
            "Start-up and imports are counted on one side only ({side}), as with -X pystats against pyperf's hook. \
             They add to every count, and lower the hit rates."
        );
        Some(Difference::new(CaveatKind::Counting, Spoils::CountsAndRates, message))
    }

    fn tail_calls(&self) -> Option<Difference> {
        let [before, after] = self.runs.map(|run| run.counts_misses_twice);
        let side = self.only([before?, after?])?;
        let message = format!(
            "Each miss counts again as a generic execution on one side only ({side}), as in a tail-calling build. \
             That adds to the instructions, and lowers the hit rates."
        );
        Some(Difference::new(CaveatKind::Counting, Spoils::CountsAndRates, message))
    }

    fn free_threading(&self) -> Option<Difference> {
        let [before, after] = self.runs.map(|run| run.is_free_threaded);
        let side = self.only([before?, after?])?;
        let message = format!("The builds were configured in unlike ways: only {side} is free-threaded.");
        Some(Difference::new(CaveatKind::Counting, Spoils::Nothing, message))
    }

    fn settings(&self) -> Vec<Difference> {
        let mut differing = IndexMap::<[&String; 3], Vec<&str>>::new();
        for (benchmark, [earlier, later]) in self.shared() {
            for (name, one) in self.runs[0].whole.settings.iter().chain(&earlier.settings) {
                let other = later.settings.get(name).or_else(|| self.runs[1].whole.settings.get(name));
                if let Some(other) = other.filter(|other| *other != one) {
                    differing.entry([name, one, other]).or_default().push(benchmark);
                }
            }
        }
        let [before, after] = self.labels;
        let difference = |([name, one, other], mut benchmarks): ([&String; 3], Vec<&str>)| {
            let spoils = match &**name {
                START_UP => Spoils::CountsAndRates,
                VALUES => Spoils::Counts,
                _ => Spoils::Nothing,
            };
            benchmarks.dedup();
            if benchmarks.len() == self.shared().count() {
                benchmarks.clear();
            }
            let values = format!("{name} is '{one}' in {before} and '{other}' in {after}");
            let names = listing(", for ", benchmarks.iter().map(|name| Cell::name(name)), "");
            let parts =
                [Cell::text(format!("The runs were counted in unlike ways: {values}"))].into_iter().chain(names);
            let benchmarks = benchmarks.into_iter().map(str::to_owned).collect();
            let message = Cell::phrase(parts.chain([Cell::text(".")]));
            Difference { kind: CaveatKind::Counting, spoils, is_recorded: true, benchmarks, message }
        };
        differing.into_iter().map(difference).collect()
    }

    fn suite(&self) -> Option<Difference> {
        let ([before, after], [one, other]) = (self.labels, self.runs.map(|run| run.suite.as_ref()));
        let (one, other) = one.zip(other).filter(|(one, other)| one != other)?;
        let (spoils, outcome) = match self.has_benchmarks {
            true => (Spoils::Nothing, "Benchmarks are matched by name, and one of them may have been edited"),
            false => (Spoils::CountsAndRates, "Totals do not compare across that; files for each benchmark would"),
        };
        let message =
            format!("The suite changed: benchmark_hash is {one} in {before} and {other} in {after}. {outcome}.");
        Some(Difference::new(CaveatKind::Suite, spoils, message).recorded())
    }

    fn unscaled_processes(&self) -> Option<Difference> {
        let [before, after] = self.labels;
        let (one, other) =
            self.runs[0].whole.differing_processes(&self.runs[1].whole).filter(|_| !self.has_benchmarks)?;
        let is_near = 100 * u128::from(one.abs_diff(other)) <= PROCESS_TOLERANCE * u128::from(one);
        let message = format!(
            "Process counts differ ({one} in {before}, {other} in {after}). Without benchmarks to match, nothing is scaled."
        );
        Some(Difference::new(CaveatKind::Processes, if is_near { Spoils::Nothing } else { Spoils::Counts }, message))
    }

    fn recorded_loops(&self) -> Option<Difference> {
        let [before, after] = self.labels;
        let opening = format!("Loop counts differ from {before} to {after}, so only rates can be compared in: ");
        let closing = ". Collect with --loops-from to pin them.";
        let [ours, theirs] = self.runs.map(|run| &run.loops);
        let recorded = ours.iter().filter_map(|(name, one)| Some((&**name, *one, *theirs.get(name)?)));
        let of_total = self.runs[0].whole.loops.zip(self.runs[1].whole.loops).filter(|_| !self.has_benchmarks);
        let all = recorded.chain(of_total.map(|(one, other)| (TOTAL, one, other)));
        let differing =
            all.filter(|(_, one, other)| one != other).map(|(name, one, other)| (name, format!("{one} to {other}")));
        self.in_counts(CaveatKind::Loops, &opening, closing, differing.collect()).map(Difference::recorded)
    }

    fn inferred_loops(&self) -> Option<Difference> {
        let [before, after] = self.labels;
        let opening = format!("From {before} to {after}, all counts changed by about one factor in: ");
        let closing = ". The loop counts probably differ, and then only rates can be compared.";
        self.in_counts_of(CaveatKind::Loops, &opening, closing, |earlier, later| {
            let is_recorded = if self.has_benchmarks {
                earlier.loops.is_some() && later.loops.is_some()
            } else {
                self.runs.iter().all(|run| run.whole.loops.is_some() || !run.loops.is_empty())
            };
            // `collect` records the loops wherever there are any, so a script of its runs that does more has changed.
            let is_collected = [earlier, later].iter().all(|side| side.settings.contains_key(START_UP));
            let factor = earlier.workload.common_factor(&later.workload).filter(|_| !is_recorded && !is_collected)?;
            Some(format!("×{factor:.2}"))
        })
    }

    /// Scaling takes processes to be alike, so an odd one must weigh the same on both sides.
    fn odd_process(&self) -> Option<Difference> {
        let opening = "A process that is unlike the rest, as pyperf's calibration process is, distorts the counts in: ";
        self.in_counts_of(CaveatKind::OddProcess, opening, ". Pin the loops to avoid it.", |earlier, later| {
            let has_odd = [earlier, later].map(|side| side.uniformity.has_odd_process());
            let weighs_differently = has_odd == [true; 2] && earlier.differing_processes(later).is_some();
            let is_unknown = [earlier, later].iter().any(|side| !side.uniformity.is_known());
            match self.only(has_odd) {
                Some(side) if !is_unknown || earlier.differing_processes(later).is_some() => {
                    Some(format!("{side} only"))
                }
                _ => weighs_differently.then(|| "among unequal numbers".to_owned()),
            }
        })
    }

    fn lost_work(&self) -> Option<Difference> {
        let opening = "Damaged dumps were left out that the others cannot stand in for, in: ";
        self.in_counts_of(CaveatKind::Damaged, opening, ".", |earlier, later| {
            [earlier, later].iter().rposition(|side| side.lacks_work).map(|side| self.labels[side].to_owned())
        })
    }

    /// A difference in the counts of those benchmarks for which `detail` has something to say.
    fn in_counts_of(
        &self,
        kind: CaveatKind,
        opening: &str,
        closing: &str,
        detail: impl Fn(&BenchmarkSummary, &BenchmarkSummary) -> Option<String>,
    ) -> Option<Difference> {
        let found: Vec<_> =
            self.shared().filter_map(|(name, [earlier, later])| Some((name, detail(earlier, later)?))).collect();
        self.in_counts(kind, opening, closing, found)
    }

    fn in_counts(
        &self,
        kind: CaveatKind,
        opening: &str,
        closing: &str,
        found: Vec<(&str, String)>,
    ) -> Option<Difference> {
        let benchmarks = found.iter().filter(|_| self.has_benchmarks).map(|(name, _)| (*name).to_owned()).collect();
        let message = listing(opening, found.into_iter().map(|(name, detail)| with_detail(name, detail)), closing)?;
        Some(Difference { kind, spoils: Spoils::Counts, is_recorded: false, benchmarks, message })
    }
}
