//! Each benchmark's part in a total or a change.

use serde::Serialize;

use crate::document::Cell;
pub use crate::document::SHOWS_AS_NONZERO;

/// A benchmark's part of some total or change.
#[derive(Debug, Clone, Serialize)]
pub struct Contribution {
    pub benchmark: String,
    pub amount: f64,
    /// Of the whole. Above 1, or negative, where benchmarks pull in opposite directions.
    pub share: f64,
}

/// The non-zero amounts as shares of their sum, those that contribute most first.
pub fn contributions<'a>(amounts: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<Contribution> {
    let amounts: Vec<_> = amounts.into_iter().filter(|(_, amount)| *amount != 0.0).collect();
    let total: f64 = amounts.iter().map(|(_, amount)| amount).sum();
    let shares = amounts.into_iter().map(|(name, amount)| Contribution {
        benchmark: name.to_owned(),
        amount,
        share: amount / total,
    });
    let mut shares: Vec<_> = shares.filter(|contribution| contribution.share.is_finite()).collect();
    shares.sort_by(|one, other| other.share.total_cmp(&one.share));
    shares
}

/// `scimark 37.4%, pyflate 26.5%, nbody 22.4%`.
///
/// Where benchmarks pull in opposite directions, shares would pass 100%. It then gives their amounts:
/// `scimark +5,260, partly offset by nbody -3,260`.
pub fn leading(contributions: &[Contribution]) -> Cell {
    const NAMED: usize = 3;
    let named = || contributions.iter().take(NAMED).filter(|one| one.share >= SHOWS_AS_NONZERO);
    let beside = |one: &Contribution, figure| Cell::phrase([Cell::name(&one.benchmark), Cell::text(" "), figure]);
    match contributions.last() {
        Some(opposed) if named().map(|one| one.share).sum::<f64>() > 1.0 + SHOWS_AS_NONZERO => {
            let with_amount = |one: &Contribution| beside(one, Cell::difference(one.amount));
            let largest = Cell::first_few(named().take(NAMED - 1).map(with_amount), NAMED);
            Cell::phrase([largest, Cell::text(", partly offset by "), with_amount(opposed)])
        }
        _ => Cell::first_few(named().map(|one| beside(one, Cell::percent(Some(one.share)))), NAMED),
    }
}

pub fn fraction(part: f64, whole: f64) -> Option<f64> {
    Some(part / whole).filter(|fraction| fraction.is_finite())
}
