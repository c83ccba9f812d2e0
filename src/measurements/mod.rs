//! Readers for what other tools measure: perf, GHC, ghc-utils' `stats` files and pyperf. No I/O.
//!
//! A new format is a file that implements [`Format`], and an entry in [`FORMATS`].

mod ghc;
mod perf;
pub mod pyperf;
mod sample;
mod stats;

pub use sample::{Direction, Measurements, Quantity, Sample, Unit};

/// In the order in which they are tried.
const FORMATS: [&dyn Format; 4] = [&stats::Stats, &ghc::Ghc, &perf::Perf, &pyperf::Pyperf];

/// Why a file cannot be read with confidence, and the line that shows it.
pub type Refusal = (u64, String);

pub trait Format: Sync {
    /// What wrote the file. It tells a metric from another of the same name, as in `perf:instructions`.
    fn tool(&self) -> &'static str;

    /// Whether a file of this name should be in this format, so that it is damaged if it is not.
    fn claims_name(&self, file_name: &str) -> bool;

    /// Asked of the whole of a file that is not one JSON object.
    fn recognizes_text(&self, _text: &str) -> bool {
        false
    }

    /// Asked of the start of a file that is one JSON object.
    fn recognizes_json(&self, _start: &str) -> bool {
        false
    }

    fn read(&self, text: &str) -> Result<Measurements, Refusal>;
}

/// The format that `recognizes` a file's contents, or else the one that claims its name.
pub fn format_of(file_name: &str, recognizes: impl Fn(&dyn Format) -> bool) -> Option<&'static dyn Format> {
    let by_contents = FORMATS.into_iter().find(|format| recognizes(*format));
    by_contents.or_else(|| FORMATS.into_iter().find(|format| format.claims_name(file_name)))
}

fn numbered_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

/// The number of the first line that holds `words`.
fn line_with(text: &str, words: &str) -> Option<u64> {
    numbered_lines(text).find(|(_, line)| line.contains(words)).map(|(number, _)| number)
}

fn decimal_comma(line: u64, text: &str) -> Refusal {
    let text = crate::diagnostics::excerpt(text.trim().as_bytes());
    (line, format!("'{text}' has a decimal comma or a thousands separator, which is ambiguous; measure with LC_ALL=C"))
}

/// `Ok(None)` for text that is no number, and `Ok(Some(None))` for one that stands for "missing".
fn number(line: u64, text: &str) -> Result<Option<Option<f64>>, Refusal> {
    let text = text.trim();
    match text.parse::<f64>() {
        Ok(value) if value.is_nan() => Ok(Some(None)),
        Ok(value) => Ok(value.is_finite().then_some(Some(value))),
        Err(_) if matches!(text, "" | "<not supported>" | "<not counted>") => Ok(Some(None)),
        Err(_) if text.contains(',') && text.replace([',', '.'], "").parse::<f64>().is_ok() => {
            Err(decimal_comma(line, text))
        }
        Err(_) => Ok(None),
    }
}
