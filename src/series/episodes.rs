//! Changes that were undone before they could last, such as a regression that was fixed two nights later.

use serde::Serialize;

use super::{Event, Series, Step};

/// The change that began it, and the step that ended it.
#[derive(Serialize)]
pub struct Episode {
    #[serde(flatten)]
    pub start: Event,
    /// The first step that is back.
    pub ended_n: u64,
    pub ended_commit: String,
    /// The last step of the episode.
    pub last_n: u64,
    pub last_commit: String,
    /// The positions of those two, the last first.
    #[serde(skip)]
    pub(super) end_steps: [usize; 2],
}

impl Episode {
    pub(super) fn new(start: Event, steps: &[Step], end_steps: [usize; 2]) -> Self {
        let [last, ended] = end_steps.map(|at| &steps[at]);
        Self {
            start,
            ended_n: ended.n,
            ended_commit: ended.commit_or_name(),
            last_n: last.n,
            last_commit: last.commit_or_name(),
            end_steps,
        }
    }
}

impl Series {
    /// The commits among which it began, and those among which it ended, each as `git log` takes them.
    pub fn ranges(&self, episode: &Episode) -> [String; 2] {
        [episode.start.steps, episode.end_steps].map(|steps| steps.map(|at| self.steps[at].label()).join(".."))
    }
}

/// Takes the events that begin an episode out of `events`, in their order.
pub fn split_off(events: &mut Vec<Event>, steps: &[Step]) -> Vec<Episode> {
    let undone = events.extract_if(.., |event| event.undone_in.is_some());
    undone.filter_map(|event| event.undone_in.map(|end| Episode::new(event, steps, end))).collect()
}
