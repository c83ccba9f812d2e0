// Looks up the embedded counts, and divides one by another. They come already scaled and named.

import { addressOf } from "./address.js";
import { data } from "./data.js";
import { breakable, html, link } from "./dom.js";

/** @import { Amount, CountColumn, CountRow, CountTable, Strip } from "./data.js" */
/** @typedef {{table: CountTable, row: CountRow}} Found */

export const BASE = 0;
export const HEAD = 1;
export const sides = data.changes ? [BASE, HEAD] : [BASE];
export const countTables = (data.sections ?? []).flatMap((section) => section.tables);

/** @type {WeakMap<Strip, Amount[]>} */
const expandedStrips = new WeakMap();
/** @type {Map<CountTable, Map<string, CountRow>>} */
const rowsByName = new Map();

/**
 * @param {Strip} strip
 * @param {number} scope
 * @returns {Amount}
 */
function amountIn(strip, scope) {
  let amounts = expandedStrips.get(strip);
  if (!amounts) {
    amounts = [];
    for (const amount of strip) {
      if (typeof amount === "number" && amount < 0) amounts.length -= amount;
      else amounts.push(amount);
    }
    expandedStrips.set(strip, amounts);
  }
  return amounts[scope] ?? 0;
}

/**
 * @param {CountRow} row
 * @param {number} measure
 * @param {number} side
 * @param {number} scope
 * @returns {Amount}
 */
export function exactCount(row, measure, side, scope) {
  return amountIn(row.counts[side][measure], scope);
}

/**
 * @param {CountRow} row
 * @param {number} measure
 * @param {number} side
 * @param {number} scope
 * @returns {number}
 */
export function count(row, measure, side, scope) {
  return Number(exactCount(row, measure, side, scope));
}

/**
 * What a table's shares are of: its stated whole, or else the sum of its rows.
 * @param {CountTable} table
 * @param {number} side
 * @param {number} scope
 * @returns {number}
 */
function wholeOf(table, side, scope) {
  if (table.whole) return Number(amountIn(table.whole[side], scope));
  return table.rows.reduce((sum, row) => sum + count(row, 0, side, scope), 0);
}

/**
 * Reads a column of a table. A share of nothing is null.
 * @param {CountTable} table
 * @param {CountColumn} column
 * @param {number} side
 * @returns {(item: {row: CountRow, scope: number}) => number | null}
 */
export function reader(table, column, side) {
  /** @type {number[]} */
  const wholes = [];
  return ({ row, scope }) => {
    const part = count(row, column.of, side, scope);
    if (column.figure === "count") return part;
    const whole = column.over === undefined ? (wholes[scope] ??= wholeOf(table, side, scope)) : count(row, column.over, side, scope);
    return whole === 0 ? null : part / whole;
  };
}

/**
 * @param {string} id
 * @returns {CountTable | undefined}
 */
export function countTable(id) {
  return countTables.find((table) => table.id === id);
}

/**
 * Some of a table's rows as a table of their own, whose shares are of those rows alone.
 * @param {CountTable} table
 * @param {(row: CountRow) => boolean} isKept
 * @param {Partial<CountTable>} changes
 * @returns {CountTable}
 */
export function partOf(table, isKept, changes) {
  return { ...table, whole: undefined, rows: table.rows.filter(isKept), ...changes };
}

/**
 * A row that adds up the first count of some others.
 * @param {string} name
 * @param {CountRow[]} rows
 * @returns {CountRow}
 */
export function sumOf(name, rows) {
  /** @type {(side: number) => Strip} */
  const strip = (side) => data.scopes.map((_, scope) => rows.reduce((sum, row) => sum + count(row, 0, side, scope), 0));
  return { name, counts: sides.map((side) => [strip(side)]) };
}

/**
 * Whether a row has anything to show. A fixed list of counters also shows its zeros.
 * @param {CountTable} table
 * @param {CountRow} row
 * @param {number} scope
 * @returns {boolean}
 */
export function isCounted(table, row, scope) {
  return table.isFixedList || row.counts.some((measures) => measures.some((strip) => amountIn(strip, scope) !== 0));
}

/**
 * The sum of a family that the table of families lacks, such as `LOAD_FAST` with its variants.
 * @param {string} name
 * @returns {Found | undefined}
 */
function unspecializedFamily(name) {
  const instructions = countTable("instructions");
  const members = instructions?.rows.filter((row) => row.family === name) ?? [];
  if (!instructions || members.length === 0) return undefined;
  if (members.length === 1) return { table: instructions, row: members[0] };
  const columns = instructions.columns.filter(({ of }) => of === 0);
  return { table: { ...instructions, id: "families", rowsAre: "Family", columns }, row: sumOf(name, members) };
}

/**
 * The table and row whose view shows a name. It is the same whichever table leads there.
 * @param {string} tableId
 * @param {string} name
 * @returns {Found | undefined}
 */
export function findRow(tableId, name) {
  const table = countTable(tableId);
  if (table && !rowsByName.has(table)) rowsByName.set(table, new Map(table.rows.map((row) => [row.name, row])));
  const row = table && rowsByName.get(table)?.get(name);
  const home = table?.home === undefined ? undefined : findRow(table.home, name);
  return home ?? (row && { table, row }) ?? (tableId === "families" ? unspecializedFamily(name) : undefined);
}

/**
 * @param {string} tableId
 * @param {string} name
 * @returns {{section: string, row: string} | undefined}
 */
export function rowSettings(tableId, name) {
  const found = findRow(tableId, name);
  return found && { section: found.table.id, row: found.row.name };
}

/**
 * @param {string} tableId
 * @param {string} name
 * @returns {string}
 */
export function rowAddress(tableId, name) {
  return addressOf(rowSettings(tableId, name) ?? { section: tableId });
}

/**
 * A link to a row's view, or plain text if nothing was counted under its name.
 * @param {string} tableId
 * @param {string} name
 * @param {string} text
 * @returns {HTMLElement}
 */
export function linkToRow(tableId, name, text = name) {
  const settings = rowSettings(tableId, name);
  return settings ? link(addressOf(settings), text) : html("span", {}, ...breakable(text));
}
