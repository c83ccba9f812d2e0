//! Functions as results name them, each with its part of one count.

use std::sync::Arc;

use serde::Serialize;

/// A function in one benchmark.
#[derive(Debug, Clone, Serialize)]
pub struct Located {
    pub benchmark: String,
    pub function: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    /// Most executions first.
    pub sites: Vec<SiteRow>,
    /// Whether the sites only may be behind the count. If not, each of their executions is one of it.
    pub sites_are_candidates: bool,
    /// Of its file.
    #[serde(skip)]
    pub checksum: Option<u32>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SiteRow {
    pub line: u32,
    pub column: u32,
    pub instruction: Arc<str>,
    pub executions: u128,
}

#[derive(Debug, Clone, Serialize)]
pub struct FunctionRow {
    #[serde(flatten)]
    pub at: Located,
    pub value: u128,
    /// Of the run's own count, or of the functions' sum if that is larger.
    pub share: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChangedFunction {
    /// As in head, or for a function that is gone as in base.
    #[serde(flatten)]
    pub at: Located,
    /// `None` if that run may have had the function, and found it too small to save.
    pub base: Option<u128>,
    pub head: Option<u128>,
    /// Head less base, or the least that this can be.
    pub effect: i128,
}
