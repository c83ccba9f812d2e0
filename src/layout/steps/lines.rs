//! The lines of history in a bench_runner tree, the timings that go with each, and which one to follow.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::StepInput;
use crate::diagnostics::{Error, Result};

const MAIN_FORK: &str = "python";
/// The name of having no flags.
const PLAIN: &str = "plain";

/// What must be the same, besides the machine, for two runs to belong to one history.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build {
    /// As the folder's name has them, such as `JIT` or `JIT,NOGIL`.
    pub flags: String,
    pub fork: String,
    /// A maintenance branch such as `3.13`, whose dates interleave with main's.
    pub branch: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Machine {
    pub nickname: String,
    pub architecture: String,
}

/// The counts, or the timings, of one commit.
pub struct Night {
    pub build: Build,
    pub machine: Machine,
    pub source: StepInput,
}

/// What one machine measured of one build, by the first seven digits of the commit.
#[derive(Default)]
struct Results {
    counts: ByCommit,
    timings: ByCommit,
}

type ByCommit = BTreeMap<String, Vec<StepInput>>;

struct Line<'a> {
    build: &'a Build,
    /// The machine that the line is named after, and then the one whose results joined its own, if any.
    machines: Vec<&'a Machine>,
    counts: &'a ByCommit,
    timings: &'a ByCommit,
}

pub struct Choice {
    pub name: String,
    pub steps: Vec<Vec<StepInput>>,
    /// The name of each other line, and its number of runs.
    pub others: Vec<(String, usize)>,
}

/// The line that `wanted` names. What it leaves open is as in the usual line: the plainest with counts, and of those
/// the longest. There is at least one night.
pub fn choose(nights: Vec<Night>, wanted: Option<&str>) -> Result<Choice> {
    let mut builds = BTreeMap::<Build, BTreeMap<Machine, Results>>::new();
    for Night { build, machine, source } in nights {
        let results = builds.entry(build).or_default().entry(machine).or_default();
        let commit = source.commit.iter().flat_map(|commit| commit.chars()).take(7).collect();
        if source.is_timings { &mut results.timings } else { &mut results.counts }
            .entry(commit)
            .or_default()
            .push(source);
    }
    let mut lines: Vec<Line> = builds.iter().flat_map(|(build, machines)| lines_of(build, machines)).collect();
    lines.sort_by_cached_key(|line| (line.counts.is_empty(), line.build.remoteness(), Reverse(line.runs())));
    let names: Vec<String> = lines.iter().map(|line| line.name(&lines)).collect();

    let candidates = (0..lines.len()).filter(|&at| wanted.is_none_or(|wanted| lines[at].answers_to(wanted)));
    let best = candidates.min_by_key(|&at| {
        let is_named = wanted.map_or(at == 0, |wanted| names[at] == wanted);
        (!is_named, lines[at].build.remoteness(), !lines[0].machines.contains(&lines[at].machines[0]))
    });
    let Some(best) = best else {
        let wanted = wanted.unwrap_or_default();
        return Err(Error::new(format!("--config {wanted} names no line of history; there are: {}", names.join(" "))));
    };
    let others = (0..lines.len()).filter(|&at| at != best).map(|at| (names[at].clone(), lines[at].runs()));
    Ok(Choice { name: names[best].clone(), steps: lines[best].steps(), others: others.collect() })
}

/// Counts hardly depend on the machine, and bench_runner often names another for them than for the timings.
/// So a machine that has only one of the two takes the other from a second machine, if there is just one candidate.
fn lines_of<'a>(build: &'a Build, machines: &'a BTreeMap<Machine, Results>) -> Vec<Line<'a>> {
    let can_join = |counted: &Results, timed: &Results| {
        counted.counts.keys().any(|commit| timed.timings.contains_key(commit) && !timed.counts.contains_key(commit))
    };
    let only = |fits: &dyn Fn(&Results) -> bool| {
        let mut candidates = machines.iter().filter(|(_, other)| fits(other));
        candidates.next().filter(|_| candidates.next().is_none())
    };
    let (mut lines, mut joined) = (Vec::new(), BTreeSet::new());
    for (machine, own) in machines {
        let mut line = Line { build, machines: vec![machine], counts: &own.counts, timings: &own.timings };
        if own.timings.is_empty()
            && let Some((other, theirs)) = only(&|other| can_join(own, other))
        {
            line.machines.push(other);
            line.timings = &theirs.timings;
            joined.extend(theirs.counts.is_empty().then_some(other));
        } else if own.counts.is_empty()
            && let Some((_, theirs)) = only(&|other| can_join(other, own))
        {
            line.counts = &theirs.counts;
        }
        lines.push(line);
    }
    lines.retain(|line| !joined.contains(line.machines[0]));
    // Of lines with the same counts, the machine that took them comes first.
    lines.sort_by_key(|line| machines[line.machines[0]].counts.is_empty());
    lines
}

impl Build {
    fn parts(&self) -> [&str; 3] {
        let flags = if self.flags.is_empty() { PLAIN } else { &self.flags };
        [flags, &self.fork, if self.branch.is_empty() { "main" } else { &self.branch }]
    }

    /// Least for a plain build of the main fork's main branch.
    fn remoteness(&self) -> (bool, bool, usize) {
        (self.fork != MAIN_FORK, !self.branch.is_empty(), self.flags.split_terminator(',').count())
    }
}

impl Machine {
    fn name(&self) -> String {
        format!("{}-{}", self.nickname, self.architecture)
    }
}

impl Line<'_> {
    fn runs(&self) -> usize {
        if self.counts.is_empty() { self.timings } else { self.counts }.values().map(Vec::len).sum()
    }

    /// The parts in which it differs from the usual line, which is the first of `all`.
    fn name(&self, all: &[Line]) -> String {
        let usual = &all[0];
        let parts = self.build.parts().into_iter().zip(usual.build.parts());
        let mut differing: Vec<String> =
            parts.filter(|(ours, usual)| ours != usual).map(|(ours, _)| ours.to_owned()).collect();
        let of_this_build = |machine| all.iter().find(|line| line.build == self.build && line.machines[0] == machine);
        let on_usual_machine = usual.machines.iter().find_map(|machine| of_this_build(*machine));
        if on_usual_machine.is_none_or(|line| line.machines != self.machines) {
            differing.push(self.machines[0].name());
        }
        if differing.is_empty() { self.build.parts()[0].to_owned() } else { differing.join("/") }
    }

    fn answers_to(&self, name: &str) -> bool {
        let machines =
            self.machines.iter().flat_map(|one| [one.name(), one.nickname.clone(), one.architecture.clone()]);
        let parts = self.build.parts().into_iter().chain(self.build.flags.split(','));
        let known: Vec<String> = parts.map(str::to_owned).chain(machines).collect();
        let mut words = name.trim_start_matches('-').split(['/', ',']).map(str::trim);
        words.all(|word| known.iter().any(|part| part.eq_ignore_ascii_case(word)))
    }

    /// Each run's counts and then its timings, in the order of their folders.
    fn steps(&self) -> Vec<Vec<StepInput>> {
        let mut steps: Vec<Vec<StepInput>> = Vec::new();
        for commit in self.counts.keys().chain(self.timings.keys()).collect::<BTreeSet<_>>() {
            let [counts, timings] =
                [self.counts, self.timings].map(|all| all.get(commit).map_or(&[][..], Vec::as_slice));
            for at in 0..counts.len().max(timings.len()) {
                steps.push(counts.get(at).into_iter().chain(timings.get(at)).cloned().collect());
            }
        }
        steps.sort_by(|one, other| one[0].path.cmp(&other[0].path));
        steps
    }
}
