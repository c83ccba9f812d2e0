//! The questions that the report does not answer. Each result is plain data with a document view.

pub mod changes;
pub mod explain;
pub mod functions;
pub mod opportunities;
pub mod pairs;
pub mod query;
pub mod times;
pub mod weights;
