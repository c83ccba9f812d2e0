//! The Python functions behind the headline counts and each family, as `where` ranks them.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::analysis::functions::{Breakdown, Count, Difference, Located, has_functions};
use crate::compare::Comparison;
use crate::metrics::{HEADLINE, Metric};
use crate::run::Run;

/// How many functions a list has. Each benchmark has twenty lists, so theirs are kept short.
const FUNCTIONS_OF_THE_TOTAL: usize = 15;
const FUNCTIONS: usize = 10;
const FUNCTIONS_OF_A_FAMILY: usize = 5;
const SITES: usize = 3;

/// The functions behind one row of a table of counts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionTopic {
    table: &'static str,
    row: String,
    /// What is counted, as words in a sentence.
    counted: String,
    /// One for each scope.
    lists: Vec<FunctionList>,
}

#[derive(Serialize)]
struct FunctionList {
    functions: Vec<Function>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    name: Arc<str>,
    file: Arc<str>,
    line: u32,
    benchmark: String,
    /// Each one's line, column and executions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sites: Vec<(u32, u32, u128)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    are_candidates: bool,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figures {
    OfRun { value: f64, share: Option<f64> },
    OfComparison { base: Option<f64>, head: Option<f64>, effect: f64 },
}

impl Function {
    fn new(at: Located, figures: Figures) -> Self {
        let sites = at.sites.iter().take(SITES).map(|site| (site.line, site.column, site.executions)).collect();
        let Located { function: name, file, line, benchmark, sites_are_candidates: are_candidates, .. } = at;
        Self { name, file, line, benchmark, sites, are_candidates, figures }
    }
}

pub fn of_run(run: &Run) -> Vec<FunctionTopic> {
    let scopes: Vec<&Run> = std::iter::once(run).chain(&run.benchmarks).collect();
    topics(&[run], &scopes, |run, count, limit| {
        let Breakdown { functions, caveats, .. } = Breakdown::of(run, count);
        let rows = functions.into_iter().take(limit);
        let functions =
            rows.map(|row| Function::new(row.at, Figures::OfRun { value: row.value as f64, share: row.share }));
        FunctionList { functions: functions.collect(), caveats }
    })
}

/// Each list has those that grew most, and as many of those that shrank most.
pub fn of_comparison(comparison: &Comparison) -> Vec<FunctionTopic> {
    let pairs = if comparison.has_benchmarks() { comparison.pairs() } else { &[] };
    let benchmarks: Vec<Comparison> = pairs.iter().map(|pair| comparison.only(pair)).collect();
    let scopes: Vec<&Comparison> = std::iter::once(comparison).chain(&benchmarks).collect();
    let on_top_of_the_page: Vec<String> = comparison.caveats().iter().map(|one| one.message.to_string()).collect();
    topics(&[comparison.base, comparison.head], &scopes, |comparison, count, limit| {
        let Difference { functions, mut caveats, .. } = Difference::of(comparison, count);
        caveats.retain(|caveat| !on_top_of_the_page.contains(caveat));
        let (grown, shrunk): (Vec<_>, Vec<_>) = functions.into_iter().partition(|row| row.effect > 0);
        let functions = [grown, shrunk].into_iter().flat_map(|rows| rows.into_iter().take(limit)).map(|row| {
            let [base, head] = [row.base, row.head].map(|side| side.map(|count| count as f64));
            Function::new(row.at, Figures::OfComparison { base, head, effect: row.effect as f64 })
        });
        FunctionList { functions: functions.collect(), caveats }
    })
}

/// None unless all of `runs` were collected with functions.
fn topics<Scope: Sync>(
    runs: &[&Run],
    scopes: &[&Scope],
    list: impl Fn(&Scope, &Count, usize) -> FunctionList + Sync,
) -> Vec<FunctionTopic> {
    if !runs.iter().all(|run| has_functions(run)) {
        return Vec::new();
    }
    let families = runs[0].family_names().map(|family| Metric::HitRate(family.to_owned()));
    let topics = HEADLINE.into_iter().chain(families).filter_map(|metric| {
        let count = Count::behind(&metric, runs)?;
        let (table, row, counted, limit) = match metric {
            Metric::HitRate(family) => {
                let counted = format!("misses and generic executions of {family}");
                ("families", family, counted, FUNCTIONS_OF_A_FAMILY)
            }
            Metric::SpecializedShare => {
                ("shares", metric.to_string(), "misses and generic executions".to_owned(), FUNCTIONS)
            }
            _ => ("totals", metric.to_string(), metric.to_string(), FUNCTIONS),
        };
        let lists = scopes
            .par_iter()
            .enumerate()
            .map(|(at, scope)| list(scope, &count, if at == 0 { FUNCTIONS_OF_THE_TOTAL } else { limit }));
        Some(FunctionTopic { table, row, counted, lists: lists.collect() })
    });
    topics.filter(|topic| !topic.lists[0].functions.is_empty()).collect()
}
