// A table of counts, in the picked benchmark or in the total.

import { adjust, changedTable, tableSetting } from "./address.js";
import { switcher } from "./controls.js";
import { comparedColumns, isPercentage, singleColumns } from "./count_columns.js";
import { BASE, HEAD, count, isCounted, linkToRow, reader, sides } from "./counts.js";
import { data } from "./data.js";
import { explanation, html } from "./dom.js";
import { TOTAL, benchmarkScopes, currentScope } from "./scopes.js";
import { textColumn } from "./table.js";

/** @import { Item } from "./count_columns.js" */
/** @import { CountColumn, CountRow, CountTable } from "./data.js" */

/**
 * A row's name, leading to its own view. One such as `FOR_ITER: list` also leads to its family.
 * @param {string} tableId
 * @param {{name: string, family?: string}} row
 * @returns {HTMLElement}
 */
export function rowLink(tableId, { name, family }) {
  const prefix = `${family}: `;
  if (family === undefined || !name.startsWith(prefix)) return linkToRow(tableId, name);
  return html("span", {}, linkToRow("families", family), ": ", linkToRow(tableId, name, name.slice(prefix.length)));
}

/**
 * A comparison shows one of a table's columns at a time, and a switch for the others.
 * @param {CountTable} table
 * @param {string} id
 * @returns {{column: CountColumn, controls: HTMLElement | false}}
 */
export function comparedChoice(table, id) {
  const comparable = table.columns.filter(({ figure }) => ["count", "share", "rate", "quotient"].includes(figure));
  const column = comparable.find(({ title }) => title === tableSetting("compare", id)) ?? comparable[0];
  const titles = comparable.map(({ title }) => title);
  const choose = (/** @type {string} */ title) => adjust(changedTable("compare", id, title));
  return { column, controls: titles.length > 1 && switcher(`compare-${id}`, "What to compare", titles, column.title, choose) };
}

/**
 * Largest first. In a comparison, by the size of the difference; a rate's counts for as much as it is a rate of.
 * @param {CountTable} table
 * @param {Item[]} items
 * @param {CountColumn} [compared]
 * @returns {Item[]}
 */
export function byWeight(table, items, compared) {
  /** @type {(item: Item) => number} */
  const size = ({ row, scope }) => Math.max(...sides.map((side) => count(row, 0, side, scope)));
  /** @type {(item: Item) => number} */
  let difference = () => 0;
  if (compared) {
    const [base, head] = [reader(table, compared, BASE), reader(table, compared, HEAD)];
    const over = isPercentage(compared) ? compared.over : undefined;
    difference = (item) => Math.abs((head(item) ?? 0) - (base(item) ?? 0)) * (over === undefined ? 1 : count(item.row, over, HEAD, item.scope));
  }
  const keyed = items.map((item) => ({ item, difference: difference(item), size: size(item) }));
  return keyed.sort((one, other) => other.difference - one.difference || other.size - one.size).map(({ item }) => item);
}

/**
 * @param {CountTable} table
 * @param {object} [options]
 * @param {string} [options.id] For a view that has several parts of one table.
 * @param {number} [options.limit]
 * @param {string[]} [options.without] The titles or the figures of columns to leave out.
 * @param {(row: CountRow) => Node} [options.drawName]
 * @returns {import("./table.js").Listing<Item>}
 */
export function countListing(table, { id = table.id, limit, without = [], drawName = (row) => rowLink(table.id, row) } = {}) {
  const shown = { ...table, columns: table.columns.filter(({ title, figure }) => !without.includes(title) && !without.includes(figure)) };
  const scope = currentScope();
  const choice = data.changes && comparedChoice(shown, id);
  const counted = table.rows.filter((row) => isCounted(table, row, scope)).map((row) => ({ row, scope }));
  const items = table.isFixedList ? counted : byWeight(table, counted, choice?.column);

  /** @type {import("./table.js").Column<Item>} */
  const names = textColumn(
    table.rowsAre,
    "What was counted. Its link leads to its own view, with every benchmark's figures.",
    ({ row }) => row.name,
    ({ row }) => html("div", {}, drawName(row), row.about && explanation(row.about)),
  );
  const namesBenchmarks = scope === TOTAL && benchmarkScopes.length > 1;
  const figures = choice ? comparedColumns(shown, choice.column, namesBenchmarks) : singleColumns(shown, items, namesBenchmarks);
  return { id, title: table.title, about: table.about, note: table.leftOut, columns: [names, ...figures], rows: items, limit, controls: choice?.controls };
}
