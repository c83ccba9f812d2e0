// One line over the steps of a history. Any point can be read by mouse, touch or keyboard.
// Each line has a chart of its own, so that none hides another.

import { html, svg } from "./dom.js";

/**
 * @typedef {object} Chart
 * @property {(step: number) => Node} caption For the marked step.
 * @property {string} name
 * @property {(number | null)[]} values
 * @property {number[]} breaks The steps that are not joined to the one before, as their values do not compare.
 * @property {string[]} stepLabels
 * @property {{step: number, before: number, after: number}[]} shifts Where it changed level, and the two levels.
 * @property {number} opening The step that is marked at first.
 * @property {(step: number) => void} onMark Called when the reader marks a step.
 * @property {(value: number, spacing: number) => string} formatTick
 * @property {(step: number) => import("./dom.js").Child[]} readOut
 */

/** A line that varies by less than this fraction of its level is drawn nearly flat, as it is. */
const LEAST_SPAN = 0.02;
const MOST_DOTS = 80;
/** The length of the bar that shows a level, in percent of the width, unless the next change is nearer. */
const LEVEL_LENGTH = 9;
/** The part of the width that is left free at each end, in percent. */
const MARGIN = 2;

/**
 * A few round numbers that span the values.
 * @param {number[]} values
 * @returns {{ticks: number[], spacing: number}}
 */
function ticksFor(values) {
  const least = values.reduce((least, value) => Math.min(least, value), Infinity);
  const most = values.reduce((most, value) => Math.max(most, value), -Infinity);
  const span = Math.max(most - least, Math.abs(most) * LEAST_SPAN) || 1;
  const low = Math.max((least + most - span) / 2, Math.min(least, 0));
  const power = 10 ** Math.floor(Math.log10(span / 3));
  const spacing = power * ([1, 2, 5].find((digit) => digit * power >= span / 3) ?? 10);
  const [first, last] = [Math.floor(low / spacing), Math.ceil((low + span) / spacing)];
  return { ticks: Array.from({ length: last - first + 1 }, (_, at) => (first + at) * spacing), spacing };
}

/**
 * The line, broken where a step has no value, in units of a hundredth of the plot.
 * @param {Chart} chart
 * @param {(step: number) => number} x
 * @param {(value: number) => number} y
 * @returns {SVGElement[]}
 */
function linePaths({ values, breaks }, x, y) {
  let [line, dots] = ["", ""];
  for (const [step, value] of values.entries()) {
    if (value === null) continue;
    const point = `${x(step).toFixed(2)} ${y(value).toFixed(2)}`;
    const continues = typeof values[step - 1] === "number" && !breaks.includes(step);
    line += `${continues ? "L" : "M"}${point}`;
    if (values.length <= MOST_DOTS || !continues) dots += `M${point}h0`;
  }
  return [svg("path", { class: "line", d: line }), svg("path", { class: "dots", d: dots })];
}

/**
 * Pointing reads a step, and a click, a touch or a key marks it.
 * @param {HTMLElement} plot
 * @param {number} steps
 * @param {(step?: number) => void} show Without a step, the marked one.
 * @param {(step: number) => void} mark
 * @returns {void}
 */
function listenForSteps(plot, steps, show, mark) {
  const nearest = (/** @type {number} */ step) => Math.max(0, Math.min(steps - 1, Math.round(step)));
  /** @type {(event: PointerEvent) => number} */
  const stepUnder = (event) => {
    const box = plot.getBoundingClientRect();
    return nearest((((100 * (event.clientX - box.left)) / box.width - MARGIN) / (100 - 2 * MARGIN)) * (steps - 1));
  };
  plot.addEventListener("pointermove", (event) => show(stepUnder(event)));
  plot.addEventListener("pointerup", (event) => mark(stepUnder(event)));
  plot.addEventListener("pointerleave", () => show());

  /** @type {Record<string, number | undefined>} */
  const moves = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -steps, End: steps };
  const moveOf = (/** @type {KeyboardEvent} */ event) => (event.altKey || event.metaKey ? undefined : moves[event.key]);
  plot.addEventListener("keydown", (event) => {
    const move = moveOf(event);
    if (move === undefined) return;
    event.preventDefault();
    show(nearest(Number(plot.ariaValueNow) + move));
  });
  // Not while the key is held, as browsers limit how often an address may change.
  plot.addEventListener("keyup", (event) => moveOf(event) && mark(Number(plot.ariaValueNow)));
}

/**
 * The drawing stretches to any width. Its words are ordinary text beside it, and keep their size.
 * @param {Chart} chart
 * @returns {{figure: HTMLElement, mark: (step: number) => void}}
 */
export function drawLineChart(chart) {
  const { values, stepLabels, shifts } = chart;
  const measured = values.filter((value) => value !== null);
  const caption = html("figcaption", {}, chart.caption(chart.opening));
  if (measured.length === 0) return { figure: html("figure", { class: "chart" }, caption, html("p", { class: "empty" }, "No step has a value.")), mark: () => {} };

  const { ticks, spacing } = ticksFor(measured);
  const x = (/** @type {number} */ step) => (values.length > 1 ? MARGIN + (step / (values.length - 1)) * (100 - 2 * MARGIN) : 50);
  const y = (/** @type {number} */ value) => 100 - ((value - ticks[0]) / (spacing * (ticks.length - 1))) * 100;
  /** @type {(step: number, value: number, direction: number) => string} */
  const level = (step, value, direction) => {
    const room = [0, 100, ...shifts.map((other) => x(other.step))].map((end) => (end - x(step)) * direction).filter((length) => length > 0);
    return `M${x(step)} ${y(value)}h${direction * Math.min(LEVEL_LENGTH, ...room)}`;
  };
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { class: "rules", d: ticks.map((tick) => `M0 ${y(tick)}H100`).join("") }),
    svg("path", { class: "marks", d: shifts.map(({ step }) => `M${x(step)} 0V100`).join("") }),
    svg("path", { class: "levels", d: shifts.map(({ step, before, after }) => level(step, before, -1) + level(step, after, 1)).join("") }),
    ...linePaths(chart, x, y),
  );
  const [cursor, point, readOut] = [html("i", { class: "cursor" }), html("i", { class: "point" }), html("p", { class: "read-out" })];
  const slider = { role: "slider", tabindex: 0, "aria-label": chart.name, "aria-valuemin": 0, "aria-valuemax": values.length - 1 };
  const plot = html("div", { class: "plot", ...slider }, drawing, cursor, point);

  /** @type {(step: number) => void} */
  const show = (step) => {
    const value = values[step];
    cursor.style.left = point.style.left = `${x(step)}%`;
    point.hidden = value === null;
    point.style.top = `${y(value ?? 0)}%`;
    readOut.replaceChildren(html("span", {}, ...chart.readOut(step)));
    plot.ariaValueNow = String(step);
    plot.ariaValueText = readOut.textContent;
  };
  let marked = chart.opening;
  const mark = (/** @type {number} */ step) => {
    marked = step;
    caption.replaceChildren(chart.caption(step));
    show(step);
  };
  show(marked);
  listenForSteps(plot, values.length, (step) => show(step ?? marked), chart.onMark);

  const yAxis = html("div", { class: "y-axis" }, ...ticks.toReversed().map((tick) => html("span", {}, chart.formatTick(tick, spacing))));
  const xAxis = html("div", { class: "x-axis" }, html("span", {}, stepLabels[0]), values.length > 1 && html("span", {}, stepLabels.at(-1)));
  return { figure: html("figure", { class: "chart" }, caption, yAxis, plot, xAxis, readOut), mark };
}
