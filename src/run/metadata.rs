//! The `metadata` object that bench_runner and `collect` save with a run.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

const COMMIT: &str = "commit_id";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct Metadata {
    /// `None` stands for an entry on which two shards disagree. A run's files mostly share them.
    entries: Option<Arc<IndexMap<String, Option<Value>>>>,
    /// A value that is no object is kept as it is.
    other: Option<Value>,
}

impl From<Value> for Metadata {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(object) => {
                let entries = object.into_iter().map(|(key, value)| (key, Some(value)));
                Self { entries: Some(Arc::new(entries.collect())), other: None }
            }
            other => Self { entries: None, other: Some(other) },
        }
    }
}

impl Metadata {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.entries.as_ref()?.get(key)?.as_ref()?.as_str()
    }

    pub fn commit(&self) -> Option<&str> {
        self.text(COMMIT)
    }

    /// Both commits, if they differ.
    pub fn other_commits<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a str)> {
        self.commit().zip(other.commit()).filter(|(ours, theirs)| !is_same_commit(ours, theirs))
    }

    /// Keeps the entries that the two do not disagree on, and the longer spelling of their commit.
    pub fn merge(&mut self, other: Self) {
        self.other = self.other.take().or(other.other);
        let Some(theirs) = other.entries else { return };
        let entries = self.entries.get_or_insert_with(|| theirs.clone());
        if Arc::ptr_eq(entries, &theirs) {
            return;
        }
        let entries = Arc::make_mut(entries);
        for (key, theirs) in Arc::unwrap_or_clone(theirs) {
            let is_commit = key == COMMIT;
            let ours = entries.entry(key).or_insert_with(|| theirs.clone());
            match (&*ours, &theirs) {
                (Some(Value::String(one)), Some(Value::String(other))) if is_commit && is_same_commit(one, other) => {
                    *ours = Some(Value::from(&**one.max(other)));
                }
                _ if *ours != theirs => *ours = None,
                _ => {}
            }
        }
    }

    pub fn to_value(&self) -> Option<Value> {
        let Some(entries) = &self.entries else { return self.other.clone() };
        Some(Value::Object(entries.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?))).collect()))
    }
}

/// git's short hash grows as more history is fetched, also within one run.
fn is_same_commit(one: &str, other: &str) -> bool {
    one.starts_with(other) || other.starts_with(one)
}
