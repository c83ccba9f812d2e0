//! Documents and records into text.

mod bar_chart;
pub mod data;
mod escape;
pub mod line_chart;
pub mod markdown;
pub mod page;
pub mod terminal;

/// At most `letters` long, for a chart's label.
fn shortened(text: &str, letters: usize) -> String {
    match text.chars().count() {
        length if length <= letters => text.to_owned(),
        _ => text.chars().take(letters - 1).chain(['…']).collect(),
    }
}
