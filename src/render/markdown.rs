//! Markdown: the two dialects of CPython's scripts, and a plain one for everything else.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::escape::{push_code_span, push_comment, push_markdown};
use crate::diagnostics::printable;
use crate::document::{Block, Cell, Document, Section, Table};

const ENCODED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Folded sections with pipe tables, as 3.11 and 3.12 print them.
    Classic,
    /// Folded sections with HTML tables, as 3.13 and later print them.
    HtmlTables,
    /// A title, open sections and pipe tables.
    Plain,
}

pub fn render(document: &Document, dialect: Dialect) -> String {
    let mut writer = Writer {
        out: String::with_capacity(if dialect == Dialect::Plain { 0 } else { 512 << 10 }),
        dialect,
        is_in_table: false,
    };
    if dialect == Dialect::Plain {
        writer.heading(&document.title, 1);
    }
    writer.blocks(&document.blocks, 2);
    match dialect {
        Dialect::Plain => writer.out.truncate(writer.out.trim_end().len()),
        _ => writer.out += &format!("---\nStats gathered on: {}", chrono::Local::now().date_naive()),
    }
    writer.out + "\n"
}

struct Writer {
    out: String,
    dialect: Dialect,
    is_in_table: bool,
}

impl Writer {
    fn blocks(&mut self, blocks: &[Block], level: usize) {
        for block in blocks {
            match block {
                Block::Section(section) => self.section(section, level),
                Block::Heading(title) => self.heading(title, level),
                Block::Table(table) if self.dialect == Dialect::Classic => self.pipe_table(table),
                Block::Table(table) if table.rows.is_empty() => {}
                Block::Table(table) if self.dialect == Dialect::HtmlTables => self.html_table(table),
                Block::Table(table) => self.pipe_table(table),
                Block::Explanation(text) => self.out.extend([text, "\n\n"]),
                Block::Line(cells) => {
                    cells.iter().for_each(|cell| self.cell(cell));
                    self.out += "\n\n";
                }
                Block::Command(parts) => self.out.extend(["```sh\n", &printable(&parts.join(" ")), "\n```\n\n"]),
                Block::List(items) => {
                    for item in items {
                        self.out += "- ";
                        self.cell(item);
                        self.out += "\n";
                    }
                    self.out += "\n";
                }
            }
        }
    }

    fn wrapped(&mut self, before: &str, text: &str, after: &str) {
        self.out += before;
        self.text(text);
        self.out += after;
    }

    fn text(&mut self, text: &str) {
        match self.dialect {
            Dialect::Plain => push_comment(&mut self.out, text, self.is_in_table),
            _ => push_markdown(&mut self.out, text),
        }
    }

    fn heading(&mut self, title: &str, level: usize) {
        self.out.extend(std::iter::repeat_n('#', level));
        self.wrapped(" ", title, "\n\n");
    }

    fn section(&mut self, section: &Section, level: usize) {
        self.heading(&section.title, level);
        if self.dialect == Dialect::Plain {
            return self.blocks(&section.blocks, level + 1);
        }
        self.wrapped("<details>\n<summary> ", &section.caption, " </summary>\n\n");
        self.blocks(&section.blocks, level + 1);
        self.out += "\n</details>\n\n";
    }

    fn cell(&mut self, cell: &Cell) {
        match (cell, cell.words()) {
            (Cell::Explained(label, explanation), _) if self.dialect == Dialect::HtmlTables => {
                self.wrapped("\n", label, "\n<details>\n<summary>ⓘ</summary>\n\n");
                self.out.extend([explanation, "\n</details>\n"]);
            }
            (Cell::Link(label, file), _) => {
                let start = self.out.len();
                push_markdown(&mut self.out, label);
                let label = self.out.split_off(start).replace('[', "&#91;").replace(']', "&#93;");
                self.out += &format!("[{label}]({})", utf8_percent_encode(file, ENCODED_IN_LINKS));
            }
            (Cell::Phrase(text, names), _) => {
                let mut written = 0;
                for name in names.iter().filter(|name| !name.is_empty()) {
                    self.text(&text[written..name.start]);
                    push_code_span(&mut self.out, &text[name.clone()], self.is_in_table);
                    written = name.end;
                }
                self.text(&text[written..]);
            }
            (_, Some(words)) => self.text(words),
            _ => cell.push_to(&mut self.out),
        }
    }

    fn pipe_table(&mut self, table: &Table) {
        let is_classic = self.dialect == Dialect::Classic;
        self.is_in_table = true;
        self.out += "|";
        for column in &table.columns {
            self.wrapped(if is_classic { "" } else { " " }, &column.title, if is_classic { " | " } else { " |" });
        }
        self.out += "\n|";
        self.out.extend(table.columns.iter().map(|column| if column.aligns_right { "---:|" } else { "---|" }));
        self.out += "\n";
        for row in &table.rows {
            for cell in row {
                self.out += "| ";
                self.cell(cell);
                self.out += " ";
            }
            self.out += "|\n";
        }
        self.is_in_table = false;
        self.out += "\n";
    }

    fn html_table(&mut self, table: &Table) {
        self.out += "<table>\n<thead>\n<tr>\n";
        for column in &table.columns {
            let open = if column.aligns_right { "<th align=\"right\">" } else { "<th align=\"left\">" };
            self.wrapped(open, &column.title, "</th>\n");
        }
        self.out += "</tr>\n</thead>\n<tbody>\n";
        for row in &table.rows {
            self.out += "<tr>\n";
            for (cell, column) in row.iter().zip(&table.columns) {
                self.out += if column.aligns_right { "<td align=\"right\">" } else { "<td align=\"left\">" };
                self.cell(cell);
                self.out += "</td>\n";
            }
            self.out += "</tr>\n";
        }
        self.out += "</tbody>\n</table>\n\n";
    }
}
