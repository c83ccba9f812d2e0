// The columns that are drawn from counts: as they are for one run, and base beside head for a comparison.

import { difference, mostlyColumn } from "./behind.js";
import { changeBetween, changeLabel } from "./change_label.js";
import { BASE, HEAD, count, exactCount, reader, sides } from "./counts.js";
import { html } from "./dom.js";
import { decimal, percent, wholeDifference } from "./format.js";
import { numberColumn, textColumn } from "./table.js";

/** @import { CountColumn, CountRow, CountTable } from "./data.js" */
/** @import { Column, NumberColumn } from "./table.js" */
/** @typedef {{row: CountRow, scope: number}} Item One row's counts in one benchmark, or in the total. */

/**
 * @param {CountColumn} column
 * @returns {boolean}
 */
export function isPercentage(column) {
  return column.figure === "rate" || column.figure === "share";
}

/**
 * One side's figure, for the columns that can be compared.
 * @param {CountTable} table
 * @param {CountColumn} column
 * @param {number} side
 * @returns {NumberColumn<Item>}
 */
export function figureColumn(table, column, side) {
  const value = reader(table, column, side);
  /** @type {(item: Item) => string} */
  const draw = (item) => {
    if (column.figure === "count") return decimal(exactCount(item.row, column.of, side, item.scope), 0);
    return isPercentage(column) ? percent(value(item) ?? 0) : decimal(value(item) ?? 0, 1);
  };
  return { title: column.title, about: column.about, value, draw };
}

/**
 * @param {CountColumn} column
 * @param {CountRow} row
 * @returns {import("./data.js").Worse}
 */
export function worseIn(column, row) {
  return column.worse === "byRow" ? row.worse : column.worse;
}

/**
 * How a column changed. A row that only one side counted is new or has vanished, in its shares too.
 * @param {CountTable} table
 * @param {CountColumn} column
 * @returns {NumberColumn<Item>}
 */
export function changeColumn(table, column) {
  const [inPoints, readers] = [isPercentage(column), sides.map((side) => reader(table, column, side))];
  /** @type {(item: Item) => number | null} */
  const value = (item) => {
    const [inBase, inHead] = sides.map((side) => count(item.row, 0, side, item.scope) > 0);
    if (inPoints && column.of === 0 && inBase !== inHead) return inHead ? Infinity : -Infinity;
    return changeBetween(readers[BASE](item), readers[HEAD](item), inPoints);
  };
  const about = `${inPoints ? "Head less base, in percentage points." : "How much larger head is than base."} What only one side has is new, or vanished.`;
  return { title: "Change", about, value, draw: (item) => changeLabel(value(item) ?? 0, inPoints, worseIn(column, item.row)) };
}

/**
 * A share, over a bar as long as it is.
 * @param {NumberColumn<Item>} column
 * @param {Item[]} items
 * @returns {Column<Item>}
 */
export function withBars(column, items) {
  const largest = items.reduce((largest, item) => Math.max(largest, column.value(item) ?? 0), Number.MIN_VALUE);
  /** @type {(item: Item) => HTMLElement} */
  const draw = (item) => html("span", { class: "bar", style: `--length: ${(column.value(item) ?? 0) / largest}` }, column.draw(item));
  return { ...column, draw };
}

/**
 * @param {CountTable} table
 * @param {Item[]} items In the table's own order, which the cumulative share follows.
 * @param {boolean} namesBenchmarks
 * @returns {Column<Item>[]}
 */
export function singleColumns(table, items, namesBenchmarks) {
  return table.columns.flatMap((column) => {
    const { title, about, of } = column;
    switch (column.figure) {
      case "mostly":
        return namesBenchmarks ? mostlyColumn(table.id, column) : [];
      case "doubt":
        return textColumn(title, about, ({ row, scope }) => (count(row, of, BASE, scope) > 0 ? "uncertain" : "certain"));
      case "cumulative":
        return cumulativeColumn(table, column, items);
      case "share":
        return withBars(figureColumn(table, column, BASE), items);
      default:
        return figureColumn(table, column, BASE);
    }
  });
}

/**
 * @param {CountTable} table
 * @param {CountColumn} column
 * @param {Item[]} items
 * @returns {Column<Item>}
 */
function cumulativeColumn(table, column, items) {
  const share = reader(table, column, BASE);
  let soFar = 0;
  const sums = new Map(items.map((item) => [item, (soFar += share(item) ?? 0)]));
  return numberColumn(column.title, column.about, (item) => sums.get(item) ?? null, percent);
}

/**
 * One of a table's columns on both sides, and how it changed.
 * @param {CountTable} table
 * @param {CountColumn} column
 * @param {boolean} namesBenchmarks
 * @returns {Column<Item>[]}
 */
export function comparedColumns(table, column, namesBenchmarks) {
  const [base, head] = [figureColumn(table, column, BASE), figureColumn(table, column, HEAD)];
  /** @type {Column<Item>[]} */
  const columns = [
    { ...base, title: "Base", about: `${column.title} in base. ${column.about}` },
    { ...head, title: "Head", about: `${column.title} in head, scaled to base's number of processes where a caveat says so.` },
    changeColumn(table, column),
  ];
  if (column.figure === "count") {
    columns.push(numberColumn("Difference", "Head less base.", ({ row, scope }) => difference(row, column.of, scope), wholeDifference));
  } else {
    const weight = table.columns.find(({ figure, of }) => figure === "count" && of === (column.over ?? column.of));
    if (weight) columns.push({ ...figureColumn(table, weight, HEAD), title: `${weight.title} in head` });
  }
  if (namesBenchmarks && ["count", "rate"].includes(column.figure)) columns.push(mostlyColumn(table.id, column));
  return columns;
}
