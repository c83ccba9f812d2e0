//! Bar charts as inline SVG, coloured by the page's style sheet.

use super::escape::html;
use crate::document::{Bars, Cell};

const WIDTH: f64 = 560.0;
const ROW: f64 = 21.0;
const FIGURE_WIDTH: f64 = 52.0;
/// Of the chart's monospaced labels.
const LETTER_WIDTH: f64 = 7.25;
const LONGEST_LABEL: usize = 36;

/// `link` gives the address that a label leads to, if any.
pub fn render(chart: &Bars, link: impl Fn(&Cell) -> Option<String>) -> String {
    let labels: Vec<String> =
        chart.bars.iter().map(|bar| super::shortened(&bar.label.to_string(), LONGEST_LABEL)).collect();
    let start = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f64 * LETTER_WIDTH + 10.0;
    let longest = chart.bars.iter().map(|bar| bar.values.iter().sum()).fold(f64::MIN_POSITIVE, f64::max);
    let height = chart.bars.len() as f64 * ROW;

    let title = html(&chart.title);
    let legend: String =
        chart.legend.iter().enumerate().map(|(at, name)| format!("<span class=\"key s{at}\">{name}</span>")).collect();
    let mut svg = format!(
        "<figure><figcaption>{title}{legend}</figcaption><svg class=\"bars\" viewBox=\"0 0 {WIDTH} {height}\" role=\"group\" aria-label=\"{title}\">"
    );
    for ((bar, label), row) in chart.bars.iter().zip(&labels).zip(0..) {
        let (top, baseline) = (f64::from(row) * ROW + 3.0, f64::from(row) * ROW + 15.0);
        let text =
            format!("<text x=\"{:.1}\" y=\"{baseline}\" text-anchor=\"end\">{}</text>", start - 8.0, html(label));
        svg += &link(&bar.label).map(|address| format!("<a href=\"{address}\">{text}</a>")).unwrap_or(text);
        let mut x = start;
        for (at, value) in bar.values.iter().enumerate().filter(|(_, value)| **value > 0.0) {
            let width = value / longest * (WIDTH - start - FIGURE_WIDTH);
            let hint = chart
                .legend
                .get(at)
                .map(|name| format!("<title>{name}: {}</title>", Cell::percent(Some(*value))))
                .unwrap_or_default();
            svg += &format!(
                "<rect class=\"s{at}\" x=\"{x:.1}\" y=\"{top}\" width=\"{width:.1}\" height=\"15\">{hint}</rect>"
            );
            x += width;
        }
        svg += &format!("<text x=\"{:.1}\" y=\"{baseline}\">{}</text>", x + 5.0, bar.figure);
    }
    svg + "</svg></figure>\n"
}
