//! The largest moves from one step to the next, lasting or not.

use serde::Serialize;

use super::{Line, Step};

const KEPT: usize = 100;

/// A change from one measured step to the next that is larger than both steps' ranges together.
#[derive(Serialize)]
pub struct Jump {
    pub metric: String,
    pub variant: String,
    pub n: u64,
    pub commit: String,
    pub subject: Option<String>,
    pub before: f64,
    pub after: f64,
    /// Relative to `before`, unless that is zero.
    pub change: Option<f64>,
    pub spread: f64,
    /// Single samples have no range, which is not a range of zero.
    #[serde(skip)]
    pub has_repeats: bool,
    #[serde(skip)]
    pub is_rate: bool,
}

/// Largest first, a halving as large as a doubling, but none above what is at stake. Steps from or to zero have no
/// such size, and come last.
pub fn largest(steps: &[Step], lines: &[Line]) -> Vec<Jump> {
    let mut found = Vec::new();
    for line in lines {
        let measured: Vec<_> =
            line.points.iter().zip(0..).filter_map(|(point, at)| Some((point.mean?, point, at))).collect();
        for pair in measured.windows(2) {
            let ((before, earlier, previous), (after, later, at)) = (pair[0], pair[1]);
            let (difference, step) = ((after - before).abs(), &steps[at]);
            if difference > earlier.range + later.range
                && !line.breaks.iter().any(|step| (previous + 1..=at).contains(step))
            {
                let size = Some((after / before).ln().abs()).filter(|size| size.is_finite()).unwrap_or(0.0);
                let size = earlier.weight.map_or(size, |weight| size.min(weight * difference));
                found.push((size, line, step, (before, earlier), (after, later)));
            }
        }
    }
    found.sort_by(|one, other| other.0.total_cmp(&one.0));
    let jumps = found.into_iter().take(KEPT).map(|(_, line, step, (before, earlier), (after, later))| Jump {
        metric: line.metric.clone(),
        variant: line.variant.clone(),
        n: step.n,
        commit: step.commit_or_name(),
        subject: step.subject.clone(),
        before,
        after,
        change: relative_change(before, after),
        spread: earlier.range + later.range,
        has_repeats: earlier.samples > 1 || later.samples > 1,
        is_rate: line.is_rate,
    });
    jumps.collect()
}

pub fn relative_change(before: f64, after: f64) -> Option<f64> {
    Some((after - before) / before.abs()).filter(|change| change.is_finite())
}
