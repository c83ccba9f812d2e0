// A history's lines as charts. Charts that stand together mark the same step, which the address holds.

import { amend, changedTable, tableSetting } from "./address.js";
import { html, link } from "./dom.js";
import { counted, decimal } from "./format.js";
import { exactValue, hasRatios, lineAddress, lineName, measure, ratioAt, ratioText, showsRatios, stepName, stepText } from "./history_lines.js";
import { drawLineChart } from "./line_chart.js";

/** @import { History, Line, Move } from "./data.js" */
/** @import { Child } from "./dom.js" */

/** Beside other benchmarks' charts, a script that pyperf times under many names shows only this many. */
const TIMES_UNDER_A_COUNT = 2;
const MAGNITUDES = /** @type {const} */ ([[1e12, "T"], [1e9, "B"], [1e6, "M"], [1e3, "K"], [0, ""]]);

/**
 * With just the digits that tell one tick from the next.
 * @param {number} value
 * @param {number} spacing
 * @returns {string}
 */
function tickText(value, spacing) {
  const [magnitude, letter] = MAGNITUDES.find(([magnitude]) => spacing * 100 >= magnitude && Math.abs(value) >= magnitude) ?? [0, ""];
  const unit = magnitude || 1;
  const places = value === 0 ? 0 : Math.ceil(-Math.log10(spacing / unit) - 1e-9);
  return decimal(value / unit, Math.max(0, Math.min(20, places))) + letter;
}

/**
 * A line's lasting changes, and then the starts of its episodes.
 * @param {History} history
 * @param {Line} line
 * @returns {Move[]}
 */
function shiftsOf(history, line) {
  return [...history.commits.flatMap(({ changes }) => changes), ...history.episodes].filter((move) => history.lines[move.line] === line);
}

/**
 * @param {History} history
 * @param {Line} line
 * @param {number} at
 * @param {Move | undefined} shift One that began at this step.
 * @returns {Child[]}
 */
function readOut(history, line, at, shift) {
  const metric = history.metrics[line.metric];
  const [value, ratio, deviation, step] = [line.values[at], ratioAt(history, line, at), line.deviations?.[at], history.steps[at]];
  return [
    html("strong", {}, value === null ? "Not measured" : exactValue(history, line, value)),
    typeof deviation === "number" && html("span", { title: "The standard deviation of the repeats" }, ` ± ${measure(deviation, metric)}`),
    ratio !== null && ` (${ratioText(ratio)} × baseline)`,
    shift && html("span", { class: "medians" }, ` Medians: ${measure(shift.before, metric)} → ${measure(shift.after, metric)}`),
    html("span", { class: "step" }, ` ${stepText(step)} ${step.subject ?? ""}`.trimEnd()),
  ];
}

/**
 * @param {History} history
 * @param {Line} line
 * @param {number} opening
 * @param {(step: number) => void} onMark
 * @returns {ReturnType<typeof drawLineChart>}
 */
function lineChart(history, line, opening, onMark) {
  const { name: metric, isRate, unit: measuredIn } = history.metrics[line.metric];
  const [name, shifts] = [lineName(line), shiftsOf(history, line)];
  const asRatios = showsRatios(history) && hasRatios(history, line);
  const unit = asRatios ? (line.values[history.baseline] ?? 1) : 1;
  const note = showsRatios(history) && !asRatios ? `${metric}, in values: the baseline has none to divide by` : `${metric}${measuredIn && !asRatios ? `, in ${measuredIn}` : ""}`;
  return drawLineChart({
    caption: (step) => html("span", {}, link(lineAddress(history, line, step), name), html("span", { class: "kind" }, note)),
    name: `${metric} of ${name}`,
    values: line.values.map((value) => (value === null ? null : value / unit)),
    breaks: line.breaks ?? [],
    stepLabels: history.steps.map((step) => step.date ?? step.label),
    shifts: shifts.map(({ step, before, after }) => ({ step, before: before / unit, after: after / unit })),
    opening,
    onMark,
    formatTick: (value, spacing) => (isRate && !asRatios ? `${tickText(value * 100, spacing * 100)}%` : tickText(value, spacing)),
    readOut: (at) => readOut(history, line, at, shifts.find(({ step }) => step === at)),
  });
}

/**
 * The line, and for a count the times of its benchmark below it. Those that changed come first.
 * @param {History} history
 * @param {Line} line
 * @returns {Line[]}
 */
function withTimes(history, line) {
  if (history.metrics[line.metric].isTime) return [line];
  const times = history.lines.filter(({ metric, scope }) => scope === line.scope && history.metrics[metric].isTime);
  return [line, ...times.sort((one, other) => shiftsOf(history, other).length - shiftsOf(history, one).length)];
}

/**
 * A chart for each line.
 * @param {History} history
 * @param {string} id Names the charts in the address.
 * @param {Line[]} lines
 * @param {number} [step] Marked until the reader marks another. Without it, each line's largest change or newest value is.
 * @returns {HTMLElement}
 */
export function chartGroup(history, id, lines, step) {
  const named = history.steps.findIndex((_, at) => stepName(history, at) === tableSetting("step", id));
  /** @type {((step: number) => void)[]} */
  const markers = [];
  const onMark = (/** @type {number} */ at) => {
    amend(changedTable("step", id, stepName(history, at)));
    for (const mark of markers) mark(at);
  };
  const isRoomy = step === undefined && lines.length <= 2;
  const isUnderAnother = (/** @type {Line} */ line) => lines.some((other) => other !== line && withTimes(history, other).slice(1, 1 + TIMES_UNDER_A_COUNT).includes(line));
  const stacks = lines.filter((line) => step === undefined || !isUnderAnother(line)).map((line) => {
    const opening = named >= 0 ? named : (step ?? shiftsOf(history, line)[0]?.step ?? Math.max(0, line.values.findLastIndex((value) => value !== null)));
    const stacked = withTimes(history, line);
    const shown = isRoomy ? stacked : stacked.slice(0, 1 + TIMES_UNDER_A_COUNT);
    const more = link(lineAddress(history, line, opening), counted(stacked.length - shown.length, "more time"));
    const charts = shown.map((drawn) => lineChart(history, drawn, opening, onMark));
    markers.push(...charts.map(({ mark }) => mark));
    return html("div", { class: "stack", "data-place": `${id}-${history.lines.indexOf(line)}` }, ...charts.map(({ figure }) => figure), shown.length < stacked.length && html("p", { class: "extent" }, more));
  });
  return html("div", { class: isRoomy ? "charts few" : "charts" }, ...stacks);
}
