// A few figures shown large, each with its sentence.

import { changeColumn, figureColumn } from "./count_columns.js";
import { countTable, rowAddress, sides } from "./counts.js";
import { data } from "./data.js";
import { explanation, html, link } from "./dom.js";
import { change } from "./format.js";
import { TOTAL, currentScope } from "./scopes.js";

/** @import { CountColumn, CountRow, CountTable } from "./data.js" */
/** @typedef {{name: string, about: string, table: CountTable, column: CountColumn, row: CountRow}} Metric */

/**
 * @param {string} tableId
 * @param {(row: CountRow) => string} nameOf
 * @returns {Metric[]}
 */
function metricsIn(tableId, nameOf) {
  const table = countTable(tableId);
  if (!table) return [];
  const column = table.columns[0];
  return table.rows.map((row) => ({ name: nameOf(row), about: row.about ?? column.about, table, column, row }));
}

export const headlineMetrics = ["totals", "shares"].flatMap((id) => metricsIn(id, (row) => row.name));
export const hitRateMetrics = metricsIn("families", (row) => `hit-rate[${row.name}]`);

/**
 * @param {Metric} metric
 * @param {string} [address]
 * @returns {HTMLElement}
 */
export function card({ name, about, table, column, row }, address) {
  const item = { row, scope: currentScope() };
  const columns = sides.map((side) => figureColumn(table, column, side));
  const [base, head] = columns.map((side) => (side.value(item) === null ? "none" : side.draw(item)));
  const figures = [html("dd", { class: "figure" }, base)];
  if (data.changes) {
    const changed = changeColumn(table, column);
    const mean = item.scope === TOTAL && address !== undefined ? data.changes.geometricMeans[name] : null;
    const meanAbout = "The geometric mean of head / base over the benchmarks, in which each counts the same.";
    figures[0].replaceChildren((changed.value(item) !== null && changed.draw(item)) || "none");
    figures.push(html("dd", {}, base, " → ", head));
    if (typeof mean === "number") figures.push(html("dd", { title: meanAbout }, `${change(mean)} as a geometric mean`));
  }
  return html("div", {}, html("dt", {}, address ? link(address, name) : name), ...figures, html("dd", {}, explanation(about)));
}

/**
 * @param {HTMLElement[]} cards
 * @returns {HTMLElement}
 */
export function cardRow(cards) {
  return html("dl", { class: "cards" }, ...cards);
}

/** @returns {HTMLElement} */
export function headlineCards() {
  const cards = headlineMetrics.map((metric) => card(metric, rowAddress(metric.table.id, metric.row.name)));
  return html("dl", { class: "cards headline" }, ...cards);
}
