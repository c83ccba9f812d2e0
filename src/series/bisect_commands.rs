//! The `pystats bisect` command that finds the commit behind a lasting change for the worse.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexMap;

use super::columns::LinedUp;
use super::events::{self, Event};
use super::lines::Track;
use super::steps::Step;
use crate::layout::steps::{is_hash, same_commit};
use crate::measurements::Direction;
use crate::metrics::Metric;

/// Each one is run under every commit that is tried.
const MOST_BENCHMARKS: usize = 3;
/// The default gate fails more instructions than this with room to spare. Any other change gets a rule of its own.
const SURE_TO_FAIL: f64 = 0.04;

/// The flags in the name of a bench_runner folder, and what `configure` needs for each.
const BUILD_FLAGS: [(&str, &str); 4] = [
    ("JIT", "--enable-experimental-jit"),
    ("PYTHON_UOPS", "--enable-experimental-jit=interpreter"),
    ("NOGIL", "--disable-gil"),
    ("TAILCALL", "--with-tail-call-interp"),
];

pub struct Known<'a> {
    pub steps: &'a [Step],
    pub tracks: &'a [Track],
    pub variants: &'a IndexMap<&'a str, LinedUp<'a>>,
    pub repo: Option<&'a Path>,
}

/// Gives one event of each range of commits the command, if a count got worse there. `events` are sorted.
pub fn add(events: &mut [Event], known: &Known) {
    for group in events.chunk_by_mut(events::is_same_group).filter(|group| group[0].confirmed) {
        // Where fewer instructions run, a rate that falls is mostly the mix of those that are left.
        let gains = group.iter().filter(|event| known.is_instructions(event) && event.after < event.before);
        let has_gained = |event: &Event| gains.clone().any(|gain| gain.benchmark == event.benchmark);
        let is_loss = |event: &Event| known.is_worse(event) && !(event.is_rate && has_gained(event));
        let mut worse = Vec::from_iter((0..group.len()).filter(|&at| is_loss(&group[at])));
        // Other counts mostly follow the instructions, and one benchmark is quicker to run than the total.
        worse.sort_by_key(|&at| (known.benchmark(&group[at]).is_none(), !known.is_instructions(&group[at])));
        let Some(&leader) = worse.first() else { continue };
        let kind = |event: &Event| (event.metric.clone(), known.benchmark(event).is_some());
        let is_alike =
            |event: &&Event| kind(event) == kind(&group[leader]) && 2.0 * event.size() >= group[leader].size();
        let alike = worse.iter().map(|&at| &group[at]).filter(is_alike);
        group[leader].bisect = known.command(&Vec::from_iter(alike.take(MOST_BENCHMARKS))).unwrap_or_default();
    }
}

impl Known<'_> {
    fn is_worse(&self, event: &Event) -> bool {
        let track = &self.tracks[event.track];
        let direction = if event.after > event.before { Direction::Higher } else { Direction::Lower };
        track.origin.is_some() && track.worse == Some(direction)
    }

    fn is_instructions(&self, event: &Event) -> bool {
        self.tracks[event.track].origin.as_ref().is_some_and(|origin| origin.metric == Metric::Instructions)
    }

    fn benchmark(&self, event: &Event) -> Option<&str> {
        self.tracks[event.track].origin.as_ref()?.benchmark.as_deref()
    }

    /// In parts that a line may break between. Nothing if a name could be taken for an option, or for two names.
    fn command(&self, events: &[&Event]) -> Option<Vec<String>> {
        let leader = events.first()?;
        let [good, bad] = leader.steps.map(|at| &self.steps[at]);
        let (good_commit, bad_commit) = (good.commit.as_deref()?, bad.commit.as_deref()?);
        let names = BTreeSet::from_iter(events.iter().filter_map(|event| self.benchmark(event)));
        let is_plain = |name: &str| !name.starts_with('-') && !name.contains(',');
        if same_commit(good_commit, bad_commit)
            || !names.iter().chain([&good_commit, &bad_commit]).all(|name| is_plain(name))
        {
            return None;
        }
        let [good, bad] = [(good, good_commit), (bad, bad_commit)]
            .map(|(step, commit)| if is_hash(commit) { step.label() } else { commit.to_owned() });
        let mut parts = vec![vec!["pystats".to_owned(), "bisect".to_owned(), good, bad]];
        let mut option = |name: &str, value: String| parts.push(vec![name.to_owned(), value]);

        let lined_up = &self.variants[&*self.tracks[leader.track].origin.as_ref()?.variant];
        let run = lined_up.runs.iter().position(|run| run.step == leader.steps[1])?;
        let (scripts, suite): (Vec<&str>, _) = names.iter().partition(|name| lined_up.lineup.is_script(run, name));
        if !suite.is_empty() {
            option("--pyperformance", suite.join(","));
        }
        if let Some(rule) = self.rule(events) {
            option(if names.is_empty() { "--fail-on" } else { "--fail-on-each" }, rule);
        }
        let flags = lined_up.runs[run].build_flags();
        for (_, argument) in BUILD_FLAGS.iter().filter(|(flag, _)| flags.contains(flag)) {
            option("--configure", (*argument).to_owned());
        }
        if let Some(repo) = self.repo {
            option("--repo", repo.to_str()?.to_owned());
        }
        // A script's benchmark is named after its file.
        parts.extend(scripts.iter().map(|name| vec![format!("{name}.py")]));
        parts.iter().map(|words| quoted(words)).collect()
    }

    /// A rule that trips on half of the smallest of these changes, unless the default ones will do.
    fn rule(&self, events: &[&Event]) -> Option<String> {
        let size = |event: &&Event| {
            if event.is_rate { (event.after - event.before).abs() } else { event.change.map_or(1.0, f64::abs) }
        };
        let (leader, smallest) = (events[0], events.iter().map(size).fold(f64::INFINITY, f64::min));
        if self.is_instructions(leader) && leader.after > leader.before && smallest >= SURE_TO_FAIL {
            return None;
        }
        let limit = 100.0 * smallest / 2.0;
        let places = (1.0 - limit.log10().floor()).clamp(0.0, 9.0) as usize;
        let (sign, unit) =
            (if leader.after > leader.before { "> +" } else { "< -" }, if leader.is_rate { "pt" } else { "%" });
        Some(format!("{} {sign}{limit:.places$}{unit}", self.tracks[leader.track].origin.as_ref()?.metric))
    }
}

/// For a POSIX shell. Nothing for a control character, which no output shows as it is.
fn quoted(words: &[String]) -> Option<String> {
    let quote = |word: &String| match word {
        _ if word.contains(char::is_control) => None,
        // shlex would quote the commas between names and the = of an option, which no shell needs.
        _ if word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,=".contains(c)) && !word.starts_with('=') => {
            Some(word.clone())
        }
        _ => shlex::try_quote(word).ok().map(String::from),
    };
    Some(words.iter().map(quote).collect::<Option<Vec<_>>>()?.join(" "))
}
