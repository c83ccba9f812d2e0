//! Plain text that fits a terminal.

mod table;

use crate::diagnostics::printable;
use crate::document::{Block, Cell, Document, Section};

const INDENT: &str = "  ";
const WIDTH_OF_A_FILE: usize = 100;
const NARROWEST: usize = 20;

/// The terminal's width if the text goes to standard output and that is one, or else that of a file or a pipe.
pub fn width(is_for_stdout: bool) -> usize {
    let terminal = terminal_size::terminal_size_of(std::io::stdout()).filter(|_| is_for_stdout);
    terminal.map_or(WIDTH_OF_A_FILE, |(width, _)| usize::from(width.0))
}

/// No line is wider than `width` columns.
pub fn render(document: &Document, width: usize) -> String {
    Page { width, is_compact: false }.render(document)
}

/// Like [`render`], but a section inside another is set tight, and its tables have no headings.
pub fn render_compact(document: &Document, width: usize) -> String {
    Page { width, is_compact: true }.render(document)
}

#[derive(Clone, Copy)]
struct Page {
    width: usize,
    is_compact: bool,
}

impl Page {
    fn render(self, document: &Document) -> String {
        let mut paragraphs = Vec::new();
        Page { width: self.width.max(NARROWEST), ..self }.collect(&document.blocks, 0, &mut paragraphs);
        paragraphs.join("\n\n") + "\n"
    }

    /// `depth` counts the sections around the blocks.
    fn collect(self, blocks: &[Block], depth: usize, paragraphs: &mut Vec<String>) {
        for block in blocks {
            match block {
                Block::Section(section) if self.is_compact && depth > 0 => paragraphs.push(self.tight(section, depth)),
                Block::Section(section) => {
                    paragraphs.push(self.wrapped(&printable(&section.title), ""));
                    self.collect(&section.blocks, depth + 1, paragraphs);
                }
                Block::Table(table) if !table.rows.is_empty() => {
                    paragraphs.push(table::render(table, self.width, !self.is_compact || depth < 2));
                }
                Block::Heading(text) | Block::Explanation(text) => {
                    paragraphs.push(self.wrapped(&text.replace('`', ""), ""));
                }
                Block::Line(cells) => paragraphs.push(self.wrapped(&cells.iter().map(text).collect::<String>(), "")),
                Block::List(items) => {
                    let items = items.iter().map(|item| self.wrapped(&format!("- {}", text(item)), INDENT));
                    paragraphs.push(items.collect::<Vec<_>>().join("\n"));
                }
                Block::Command(parts) => paragraphs.push(self.command(parts)),
                Block::Table(_) => {}
            }
        }
    }

    fn tight(self, section: &Section, depth: usize) -> String {
        let mut paragraphs = Vec::new();
        let narrower = Page { width: self.width.saturating_sub(INDENT.len()), ..self };
        narrower.collect(&section.blocks, depth + 1, &mut paragraphs);
        let title = self.wrapped(&printable(&section.title), INDENT);
        format!("{title}\n{}", textwrap::indent(&paragraphs.join("\n"), INDENT))
    }

    /// A backslash ends each line but the last, so that it still runs when it is pasted.
    fn command(self, parts: &[String]) -> String {
        const CONTINUED: &str = " \\";
        let mut lines: Vec<String> = Vec::new();
        for part in parts.iter().map(|part| printable(part)) {
            match lines.last_mut() {
                Some(line) if line.len() + 1 + part.len() + CONTINUED.len() <= self.width => line.extend([" ", &part]),
                Some(_) => lines.push(format!("{INDENT}{part}")),
                None => lines.push(part.into_owned()),
            }
        }
        lines.join(&format!("{CONTINUED}\n"))
    }

    fn wrapped(self, text: &str, indent: &str) -> String {
        textwrap::fill(text, at_spaces(self.width).subsequent_indent(indent))
    }
}

/// Names such as `hit-rate` stay whole. Only a word that is wider than `width` by itself is broken.
fn at_spaces<'a>(width: usize) -> textwrap::Options<'a> {
    let separator = textwrap::WordSeparator::Custom(|text| Box::new(words(text).map(textwrap::core::Word::from)));
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation).word_separator(separator)
}

/// Each with the space after it. A percentage stays with the word before it, as in `nbody 12.5%`.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut pieces = text.split_inclusive(' ');
        let first = pieces.next()?;
        let percentage = pieces.next().filter(|next| next.contains('%') && !first.contains(['%', ',']));
        let (word, rest) = text.split_at(first.len() + percentage.map_or(0, str::len));
        text = rest;
        Some(word)
    })
}

fn text(cell: &Cell) -> String {
    printable(&cell.to_string()).into_owned()
}
