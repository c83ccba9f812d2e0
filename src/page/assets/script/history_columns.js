// The columns that a history's tables share.

import { changeBetween, changeLabel } from "./change_label.js";
import { html, link } from "./dom.js";
import { lineAddress, lineName, measure } from "./history_lines.js";
import { textColumn } from "./table.js";

/** @import { History, HistoryMetric, Move } from "./data.js" */
/** @import { Column } from "./table.js" */

/**
 * @param {History} history
 * @param {{line: number}} row
 * @returns {HistoryMetric}
 */
export function metricOf(history, { line }) {
  return history.metrics[history.lines[line].metric];
}

/**
 * @template {{line: number, step?: number}} Row
 * @param {History} history
 * @returns {Column<Row>[]}
 */
export function lineColumns(history) {
  const name = (/** @type {Row} */ row) => lineName(history.lines[row.line]);
  const metric = (/** @type {Row} */ row) => metricOf(history, row);
  return [
    textColumn("Benchmark", "Where it was measured. Its link leads to the chart.", name, (row) => link(lineAddress(history, history.lines[row.line], row.step), name(row))),
    textColumn("Metric", "What was measured. Its chart says what it means.", (row) => metric(row).name, (row) => html("span", { class: "name", title: metric(row).about }, metric(row).name)),
  ];
}

/**
 * @template {{line: number}} Row
 * @param {History} history
 * @param {string} title
 * @param {string} about
 * @param {(row: Row) => number} value
 * @returns {Column<Row>}
 */
export function levelColumn(history, title, about, value) {
  return { title, about, value, draw: (row) => measure(value(row), metricOf(history, row)) };
}

/**
 * @template {Move} Row
 * @param {History} history
 * @param {[string, string]} before The column's title and its sentence.
 * @param {[string, string]} after
 * @returns {Column<Row>[]}
 */
export function moveColumns(history, before, after) {
  const value = (/** @type {Row} */ move) => changeBetween(move.before, move.after, metricOf(history, move).isRate);
  const draw = (/** @type {Row} */ move) => changeLabel(value(move) ?? 0, metricOf(history, move).isRate, metricOf(history, move).worse);
  return [
    ...lineColumns(history),
    levelColumn(history, ...before, (/** @type {Row} */ move) => move.before),
    levelColumn(history, ...after, (/** @type {Row} */ move) => move.after),
    { title: "Change", about: "Relative to the figure before; for a rate, in percentage points.", value, draw },
  ];
}
