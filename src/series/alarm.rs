//! `--check`: whether the newest run breaks from a stable history, for the worse.

use indexmap::IndexSet;

use super::detect::CONFIRMING_RUNS;
use super::{Event, Series, Track};
use crate::metrics::{Direction, Metric};

impl Series {
    /// The events that fail the check. `is_picked` says that the user named the metrics.
    pub fn alarms(&self, is_picked: bool) -> Vec<&Event> {
        // Where the work itself goes back and forth, any other metric may follow it.
        let instructions = Metric::Instructions.to_string();
        let flaky = self.unstable.iter().filter(|unstable| unstable.is_current && unstable.metric == instructions);
        let flaky: IndexSet<&str> = flaky.map(|unstable| &*unstable.benchmark).collect();
        let is_alarm = |event: &&Event| {
            let track = &self.tracks[event.track];
            let worse = match track.origin.as_ref().map(|origin| &origin.metric) {
                Some(metric) if is_picked => metric.worse(),
                // The other headline metrics often move the wrong way when work is saved.
                Some(metric @ (Metric::Instructions | Metric::Allocations | Metric::HitRate(_))) => metric.worse(),
                Some(_) => None,
                None if track.is_timing() => None,
                None => track.quantity.and_then(super::repeats::worse),
            };
            let direction = if event.after > event.before { Direction::Higher } else { Direction::Lower };
            let is_newest = event.steps[1] + 1 == self.steps.len();
            let has_history = track.values.iter().flatten().count() > CONFIRMING_RUNS;
            let is_excused = event.is_harmless || flaky.contains(&*event.benchmark);
            is_newest && has_history && worse == Some(direction) && !is_excused
        };
        self.events.iter().filter(is_alarm).chain(self.time_alarms(self.steps.len().saturating_sub(2))).collect()
    }

    /// The metrics of which neither more nor less is known to be worse.
    pub fn undirected_metrics(&self) -> IndexSet<&str> {
        let is_undirected =
            |track: &&Track| track.origin.as_ref().is_some_and(|origin| origin.metric.worse().is_none());
        self.tracks.iter().filter(is_undirected).map(|track| &*track.metric).collect()
    }

    /// Why the check has nothing to go on, if so.
    pub fn why_unchecked(&self) -> Option<String> {
        let newest = self.steps.last()?.label();
        let mut measured =
            self.tracks.iter().filter(|track| track.values.last().is_some_and(Option::is_some)).peekable();
        if measured.peek().is_none() {
            Some(format!("nothing was checked: the newest run, {newest}, has no values"))
        } else if measured.all(|track| track.values.iter().flatten().count() <= CONFIRMING_RUNS) {
            Some(format!("nothing was checked: that takes {CONFIRMING_RUNS} runs before {newest}"))
        } else {
            None
        }
    }
}
