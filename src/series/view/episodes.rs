//! The episodes, each with its two ranges of commits.

use super::changes::benchmark;
use super::{View, WHOLE_FORMATS};
use crate::diagnostics::counted;
use crate::document::{Block, Cell, left, right, section, table, text};
use crate::series::Episode;

const ROWS_ON_A_SCREEN: usize = 5;

impl View<'_> {
    pub(super) fn episodes(self) -> Option<Block> {
        let all = &self.series.episodes;
        let mut shown: Vec<&Episode> = all.iter().collect();
        if self.width.is_some() {
            // The largest change of a benchmark stands for its others.
            shown.sort_by(|one, other| other.start.size().total_cmp(&one.start.size()));
            let mut seen = indexmap::IndexSet::new();
            shown.retain(|episode| seen.insert((&episode.start.benchmark, episode.start.steps)));
            shown.truncate(ROWS_ON_A_SCREEN);
        }
        let rows = shown.iter().map(|episode| {
            let (start, [began, ended]) = (&episode.start, self.series.ranges(episode).map(Cell::text));
            vec![benchmark(&start.benchmark), Cell::text(&*start.metric), start.change_cell(), began, ended]
        });
        let columns = [left("Benchmark"), left("Metric"), right("Change"), left("Began in"), left("Ended in")];
        let mut blocks = vec![table(columns, rows)];
        if shown.len() < all.len() {
            blocks.push(text(format!("{}; {WHOLE_FORMATS}.", counted(all.len() - shown.len(), "smaller one"))));
        }
        (!all.is_empty()).then(|| section("Episodes: undone within two runs", "", blocks))
    }
}
