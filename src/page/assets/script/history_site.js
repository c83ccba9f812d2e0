// The sections of a history's page.

import { addressOf, adjust, setting, tableSetting } from "./address.js";
import { menu, switcher } from "./controls.js";
import { data } from "./data.js";
import { explanation, html } from "./dom.js";
import { lastingChanges } from "./history_changes.js";
import { chartGroup } from "./history_charts.js";
import { lineAddress, lineName, pickedLineTest, showsRatios, stepText } from "./history_lines.js";
import { matchingHistory } from "./history_search.js";
import { commitListing, largestSteps, valuesTable } from "./history_values.js";
import { benchmarkOf, benchmarkScopes, pickedScopes } from "./scopes.js";
import { drawTable, extent } from "./table.js";

/** @import { History, Line } from "./data.js" */
/** @import { Child } from "./dom.js" */

const CHARTS_SHOWN = 24;

/** The list of benchmarks stays open while one after another is ticked. */
let isPickerOpen = false;

/** @returns {HTMLElement} */
function benchmarkPicker() {
  const picked = new Set(pickedScopes());
  const boxes = benchmarkScopes.map((scope) => {
    const box = html("input", { type: "checkbox", id: `pick-${scope}`, checked: picked.has(scope) });
    box.addEventListener("change", () => {
      const scopes = box.checked ? [...picked, scope] : [...picked].filter((other) => other !== scope);
      adjust({ benchmark: scopes.flatMap((scope) => benchmarkOf(scope) ?? []) });
    });
    return html("label", {}, box, data.scopes[scope].name);
  });
  const picker = html("details", { class: "picker", open: isPickerOpen }, html("summary", {}, "Pick several benchmarks"), html("div", {}, ...boxes));
  picker.addEventListener("toggle", () => (isPickerOpen = picker.open));
  return picker;
}

/**
 * The chosen metric's lines, and the controls that choose them.
 * @param {History} history
 * @returns {{lines: Line[], controls: Child[]}}
 */
function chosenLines(history) {
  const names = history.metrics.map(({ name }) => name);
  const isPicked = pickedLineTest();
  const named = names.indexOf(setting("metric") ?? "");
  // A benchmark may have only been timed.
  const metric = named >= 0 ? named : Math.max(0, names.findIndex((_, at) => history.lines.some((line) => line.metric === at && isPicked(line))));
  const choices = html(
    "div",
    { class: "choices" },
    menu("metric", "Metric", names, metric, (at) => adjust({ metric: names[at] })),
    switcher("as", "Show as", ["values", "ratios"], showsRatios(history) ? "ratios" : "values", (as) => adjust({ as })),
  );
  const baseline = showsRatios(history) && html("p", { class: "about" }, `Ratios are to the baseline, ${stepText(history.steps[history.baseline])}.`);
  return {
    lines: history.lines.filter((line) => line.metric === metric && isPicked(line)),
    controls: [choices, explanation(history.metrics[metric].about), baseline, benchmarkScopes.length > 1 && benchmarkPicker()],
  };
}

/**
 * The total comes first, and then the lines with lasting changes.
 * @param {History} history
 * @returns {Child[]}
 */
function chartsView(history) {
  const { lines, controls } = chosenLines(history);
  const changed = [...history.commits.flatMap(({ changes }) => changes), ...history.episodes].map(({ line }) => history.lines[line]);
  const isChosen = new Set(lines);
  const ordered = [...new Set([...lines.filter(({ scope }) => benchmarkOf(scope) === null), ...changed, ...lines])].filter((line) => isChosen.has(line));
  return [
    ...controls,
    explanation("Point at a chart to read it. A click, a touch or the arrow keys mark a step. A dashed line is a change, between bars at its two medians."),
    lines.length === 0 && html("p", { class: "empty" }, "This metric was not measured here."),
    chartGroup(history, "charts", ordered.slice(0, tableSetting("rows", "charts") === "all" ? Infinity : CHARTS_SHOWN)),
    extent("charts", CHARTS_SHOWN, lines.length, "chart"),
  ];
}

/**
 * @param {History} history
 * @returns {Child[]}
 */
function valuesView(history) {
  const { lines, controls } = chosenLines(history);
  return [...controls, ...valuesTable(history, lines)];
}

/**
 * @param {History} history
 * @returns {Child[]}
 */
function stepsView(history) {
  const [names, isPicked] = [history.metrics.map(({ name }) => name), pickedLineTest()];
  const metric = names.indexOf(setting("metric") ?? "");
  const choice = menu("metric", "Metric", ["Every metric", ...names], metric + 1, (at) => adjust({ metric: names[at - 1] ?? null }));
  return [html("div", { class: "choices" }, choice), largestSteps(history, (line) => isPicked(line) && (metric < 0 || line.metric === metric))];
}

/**
 * @param {History} history
 * @returns {import("./frame.js").Site}
 */
export function historySite(history) {
  return {
    sections: [
      { id: "changes", title: "Lasting changes", draw: () => lastingChanges(history) },
      { id: "charts", title: "Charts", draw: () => chartsView(history) },
      { id: "values", title: "Values", draw: () => valuesView(history) },
      { id: "steps", title: "Largest steps", draw: () => stepsView(history) },
      { id: "commits", title: "Commits", showsEveryBenchmark: true, draw: () => [drawTable(commitListing(history.steps))] },
    ],
    carried: () => ({ metric: setting("metric"), as: setting("as") }),
    places: () => [
      ...history.metrics.map(({ name, about }) => ({ name, about, kind: "Metric", address: addressOf({ section: "charts", metric: name }) })),
      ...history.lines.filter(({ name, metric }) => name && history.metrics[metric].isTime).map((line) => ({ name: lineName(line), kind: "Time", address: lineAddress(history, line) })),
    ],
    matchingRows: (matcher) => matchingHistory(history, matcher),
  };
}
