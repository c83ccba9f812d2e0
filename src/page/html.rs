//! Puts a page together: one file, with its styles, its data and its script inside.

use askama::Template;
use serde::Serialize;

use super::plain::{Piece, Section};
use crate::compare;
use crate::diagnostics::printable;
use crate::document::Cell;
use crate::verdict;

const STYLES: [&str; 3] = [
    include_str!("assets/style/frame.css"),
    include_str!("assets/style/tables.css"),
    include_str!("assets/style/charts.css"),
];

macro_rules! modules {
    ($($name:literal),*) => { &[$(include_str!(concat!("assets/script/", $name, ".js"))),*] };
}

/// Each module imports only from those before it.
const MODULES: &[&str] = modules![
    "dom",
    "format",
    "data",
    "address",
    "table_body",
    "scroll",
    "theme",
    "controls",
    "table",
    "scopes",
    "search",
    "frame",
    "change_label",
    "verdict",
    "counts",
    "behind",
    "count_columns",
    "count_table",
    "cards",
    "functions",
    "row_view",
    "run_views",
    "movers",
    "times",
    "comparison_views",
    "count_site",
    "line_chart",
    "history_lines",
    "history_columns",
    "history_charts",
    "history_values",
    "history_changes",
    "history_search",
    "history_site",
    "main"
];

/// The total, or a benchmark: whose figures the page can show.
#[derive(Serialize)]
pub struct Scope {
    pub name: String,
    /// What the page says after the name.
    pub summary: String,
    /// On each side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<Option<u128>>,
}

#[derive(Serialize)]
pub struct Caveat {
    #[serde(skip)]
    pub text: String,
    /// It is hidden while only other benchmarks are picked. Empty if it is about all of them.
    pub benchmarks: Vec<String>,
}

impl From<&compare::Caveat> for Caveat {
    fn from(caveat: &compare::Caveat) -> Self {
        Self { text: caveat.message.to_string(), benchmarks: caveat.benchmarks.clone() }
    }
}

/// What `--check` decided.
#[derive(Serialize)]
pub struct Verdict {
    outcome: verdict::Outcome,
    title: &'static str,
    lines: Vec<String>,
}

impl From<&verdict::Verdict> for Verdict {
    fn from(verdict: &verdict::Verdict) -> Self {
        let lines = verdict.lines(usize::MAX).iter().map(Cell::to_string).collect();
        Self { outcome: verdict.outcome, title: verdict.title(), lines }
    }
}

/// All but the last field is embedded for the script.
#[derive(Serialize)]
pub struct Page<Figures> {
    pub title: String,
    /// The total first.
    pub scopes: Vec<Scope>,
    pub verdict: Option<Verdict>,
    #[serde(flatten)]
    pub figures: Figures,
    pub caveats: Vec<Caveat>,
    /// What shows with scripts off.
    #[serde(skip)]
    pub plain: Vec<Section>,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Markup<'a, Figures: Serialize> {
    page: &'a Page<Figures>,
    style: String,
    script: String,
}

impl<Figures: Serialize> Page<Figures> {
    pub fn render(&self) -> String {
        Markup { page: self, style: STYLES.concat(), script: script() }.to_string()
    }
}

/// The modules as one, which needs no imports. So an import takes one line, and no two modules may define one name.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}
