//! ghc-utils' `stats` files: `<commit>-<variant>//run//rts//<metric>`, a tab, a number.

use super::{Format, Measurements, Refusal, Sample, ghc, number, numbered_lines, perf};

const EXPECTED: &str = "'<commit>-<variant>//...//<metric>', a tab and a number";

pub struct Stats;

impl Format for Stats {
    fn tool(&self) -> &'static str {
        "stats"
    }

    fn claims_name(&self, file_name: &str) -> bool {
        file_name == "stats"
    }

    fn recognizes_text(&self, text: &str) -> bool {
        let first_row = numbered_lines(text).next().and_then(|(_, line)| line.rsplit_once('\t'));
        first_row.is_some_and(|(label, _)| label.matches("//").count() >= 2)
    }

    fn read(&self, text: &str) -> Result<Measurements, Refusal> {
        read_rows(text)
    }
}

fn read_rows(text: &str) -> Result<Measurements, Refusal> {
    let mut found = Measurements::default();
    let mut dialect = csv::ReaderBuilder::new();
    dialect.delimiter(b'\t').has_headers(false).buffer_capacity(256);
    // The writer ends every line, so a last line without an end may have lost digits.
    let cut_line = (!text.ends_with(['\n', '\r'])).then(|| text.lines().count() as u64);
    // Line by line, so that one stray quote cannot swallow the rows after it.
    for (line, row) in numbered_lines(text) {
        let mut fields: Vec<String> = match row.contains('"') {
            true => dialect.from_reader(row.as_bytes()).deserialize().next().and_then(Result::ok).unwrap_or_default(),
            false => row.split('\t').map(str::to_owned).collect(),
        };
        while fields.len() > 2 && fields.last().is_some_and(|field| field.trim().is_empty()) {
            fields.pop();
        }
        if Some(line) == cut_line {
            found.skip(line, "the line to end, but the file is cut off", row);
            if let [label, _, ..] = &fields[..] {
                add(&mut found, label, None);
            }
            continue;
        }
        let added = match &fields[..] {
            [label, value] => number(line, value)?.and_then(|value| add(&mut found, label, value)),
            _ => None,
        };
        if added.is_none() {
            found.skip(line, EXPECTED, row);
        }
    }
    Ok(found)
}

/// `None` if the label is malformed.
fn add(found: &mut Measurements, label: &str, value: Option<f64>) -> Option<()> {
    let (rest, metric) = label.trim_start().rsplit_once("//").filter(|(_, metric)| !metric.trim().is_empty())?;
    let (build, context) = rest.split_once("//").unwrap_or((rest, ""));
    let (commit, variant) = build.split_once('-').unwrap_or((build, ""));
    if found.commits.last().is_none_or(|last| last != commit) {
        found.commits.push(commit.to_owned());
    }
    let quantity = if context.ends_with("perf") { perf::quantity(metric) } else { ghc::quantity(metric) };
    let (variant, context) = (Some(variant.to_owned()), context.replace("//", "/"));
    found.samples.push(Sample { variant, context, ..Sample::new(metric, quantity, value) });
    Some(())
}
