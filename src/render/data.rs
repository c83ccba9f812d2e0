//! CSV and JSON, for programs to read.

use serde::Serialize;

use crate::diagnostics::printable;

pub enum Field<'a> {
    Text(&'a str),
    /// Empty for a missing value.
    Number(String),
}

impl Field<'_> {
    pub fn number(value: Option<impl ToString>) -> Self {
        Field::Number(value.map(|value| value.to_string()).unwrap_or_default())
    }

    fn into_text(self) -> String {
        match self {
            // A spreadsheet would run these as formulas.
            Field::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{}", printable(text)),
            Field::Text(text) => printable(text).into_owned(),
            Field::Number(number) => number,
        }
    }
}

const CANNOT_FAIL: &str = "plain data serializes into memory";

pub fn csv<'a, const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [Field<'a>; N]>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header).expect(CANNOT_FAIL);
    for row in rows {
        writer.write_record(row.map(Field::into_text)).expect(CANNOT_FAIL);
    }
    String::from_utf8(writer.into_inner().expect(CANNOT_FAIL)).expect(CANNOT_FAIL)
}

/// A table from [`csv`] with one more column, which has the same number in each row. No field holds a line break.
pub fn with_column(table: &str, title: &str, number: u64) -> String {
    let cells = std::iter::once(title.to_owned()).chain(std::iter::repeat(number.to_string()));
    table.lines().zip(cells).map(|(row, cell)| format!("{row},{cell}\n")).collect()
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect(CANNOT_FAIL) + "\n"
}
