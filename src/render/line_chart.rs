//! A line chart as SVG. It stands alone, and a page's style sheet can recolour it by class.

use super::escape::html;
use super::shortened;
use crate::document::{Cell, Lines, Notation};

const WIDTH: f64 = 1100.0;
const LEFT: f64 = 130.0;
const RIGHT: f64 = 780.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = 410.0;
const MOST_X_LABELS: usize = 24;
const X_LABEL_LETTERS: usize = 28;
const MOST_MARKERS: usize = 60;
/// Told apart on light and dark grounds; the dashes help where colour does not.
const COLOURS: [&str; 5] = ["#2f7ed8", "#e8710a", "#1e9e6a", "#d0457f", "#8b6bd1"];
const DASHES: [&str; 2] = ["none", "7 4"];

/// Round numbers that span some values.
struct Axis {
    first: f64,
    step: f64,
    steps: u32,
}

impl Axis {
    fn spanning(values: impl Iterator<Item = f64>) -> Self {
        let (least, most) =
            values.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)));
        let (least, most) = match most - least {
            span if !span.is_finite() => (0.0, 1.0),
            span if span <= most.abs() * 1e-9 => {
                (least - least.abs().max(1.0) / 10.0, most + most.abs().max(1.0) / 10.0)
            }
            _ => (least, most),
        };
        let rough = (most - least) / 6.0;
        let power = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= rough).unwrap_or(10.0 * power);
        let first = (least / step).floor() * step;
        Self { first, step, steps: (((most - first) / step).ceil() as u32).clamp(1, 12) }
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (value - self.first) / (self.step * f64::from(self.steps)) * (BOTTOM - TOP)
    }

    fn label(&self, value: f64) -> Cell {
        let (scale, unit) = [(1e12, "T"), (1e9, "G"), (1e6, "M")]
            .into_iter()
            .find(|(scale, _)| self.step >= scale / 10.0)
            .unwrap_or((1.0, ""));
        let places = (-(self.step / scale).log10().floor()).clamp(0.0, 12.0) as usize;
        Cell::Real(value / scale + 0.0, Notation { places, unit, ..Notation::GROUPED })
    }
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!("<text class=\"ink\" fill=\"#1f2328\" x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{}</text>\n", html(words))
}

fn rule(class: &str, colour: &str, [x1, y1, x2, y2]: [f64; 4]) -> String {
    format!(
        "<line class=\"{class}\" stroke=\"{colour}\" x1=\"{x1:.1}\" y1=\"{y1:.1}\" x2=\"{x2:.1}\" y2=\"{y2:.1}\"/>\n"
    )
}

pub fn render(chart: &Lines) -> String {
    let axis = Axis::spanning(chart.lines.iter().flat_map(|(_, values)| values.iter().flatten().copied()));
    let x = |at: usize| LEFT + (at as f64 + 0.5) / chart.x_labels.len() as f64 * (RIGHT - LEFT);
    let longest_label =
        chart.x_labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(X_LABEL_LETTERS);
    let height = BOTTOM + 32.0 + 4.5 * longest_label as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"lines\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"sans-serif\" font-size=\"12\" role=\"img\">\n<title>{}</title>\n\
         <rect class=\"ground\" fill=\"#fff\" width=\"100%\" height=\"100%\"/>\n",
        html(&chart.title)
    );
    svg += &text(LEFT, 28.0, "font-size=\"15\" font-weight=\"bold\"", &chart.title);
    let middle = (TOP + BOTTOM) / 2.0;
    svg += &text(40.0, middle, &format!("text-anchor=\"middle\" transform=\"rotate(-90 40 {middle})\""), chart.y_label);
    for value in (0..=axis.steps).map(|tick| axis.first + f64::from(tick) * axis.step) {
        svg += &rule("grid", "#e2e5e9", [LEFT, axis.y(value), RIGHT, axis.y(value)]);
        svg += &text(LEFT - 8.0, axis.y(value) + 4.0, "text-anchor=\"end\"", &axis.label(value).to_string());
    }
    for (at, label) in chart.x_labels.iter().enumerate().step_by(chart.x_labels.len().div_ceil(MOST_X_LABELS).max(1)) {
        svg += &rule("axis", "#6a737d", [x(at), BOTTOM, x(at), BOTTOM + 5.0]);
        let slanted = format!("text-anchor=\"end\" transform=\"rotate(-40 {:.1} {})\"", x(at), BOTTOM + 16.0);
        svg += &text(x(at), BOTTOM + 16.0, &slanted, &shortened(label, X_LABEL_LETTERS));
    }
    svg += &rule("axis", "#6a737d", [LEFT, TOP, LEFT, BOTTOM]);
    svg += &rule("axis", "#6a737d", [LEFT, BOTTOM, RIGHT, BOTTOM]);

    for (index, (name, values)) in chart.lines.iter().enumerate() {
        let (colour, dashes) = (COLOURS[index % COLOURS.len()], DASHES[index / COLOURS.len() % DASHES.len()]);
        let stroke = format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\"");
        let (mut path, mut markers) = (String::new(), String::new());
        for (at, value) in values.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?))) {
            let continues = at > 0 && values[at - 1].is_some();
            path += &format!("{}{:.1} {:.1}", if continues { 'L' } else { 'M' }, x(at), axis.y(value));
            if values.len() <= MOST_MARKERS || !continues {
                let hint = html(&format!("{name} at {}: {}", chart.x_labels[at], Cell::decimal(Some(value), 4)));
                markers += &format!(
                    "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3\" fill=\"{colour}\"><title>{hint}</title></circle>\n",
                    x(at),
                    axis.y(value)
                );
            }
        }
        let y = TOP + 10.0 + 22.0 * index as f64;
        svg += &format!("<path {stroke} d=\"{path}\"/>\n{markers}<path {stroke} d=\"M{} {y}h26\"/>\n", RIGHT + 18.0);
        svg += &text(RIGHT + 52.0, y + 4.0, "", &shortened(name, 40));
    }
    svg + "</svg>\n"
}
