// One row's own view: its figures, what belongs to it, and each benchmark's part in it.

import { card, cardRow } from "./cards.js";
import { comparedColumns, singleColumns, withBars } from "./count_columns.js";
import { byWeight, comparedChoice, countListing } from "./count_table.js";
import { BASE, count, countTable, countTables, findRow, isCounted, linkToRow, partOf, sumOf } from "./counts.js";
import { data } from "./data.js";
import { explanation, html } from "./dom.js";
import { percent } from "./format.js";
import { functionsBehind } from "./functions.js";
import { benchmarkColumn, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable } from "./table.js";

/** @import { Item } from "./count_columns.js" */
/** @import { CountRow, CountTable } from "./data.js" */
/** @import { Child } from "./dom.js" */

const NEIGHBOURS_SHOWN = 5;
const ROWS_SHOWN = 15;
/** These never run, and come before the first instruction of a call from C. */
const ENTRIES_FROM_C = ["CACHE", "<0>"];
/** For each table of instructions, the table of their pairs. */
const PAIR_TABLES = new Map([["instructions", "pairs"], ["uops", "uop-pairs"]]);

/**
 * The rows of a table that `isKept`, or nothing if the picked benchmark has none.
 * @param {string} tableId
 * @param {(row: CountRow) => boolean} isKept
 * @param {Partial<CountTable>} changes
 * @param {Parameters<typeof countListing>[1]} [options]
 * @returns {Child}
 */
function drawPart(tableId, isKept, changes, options) {
  const table = countTable(tableId);
  const listing = table && countListing(partOf(table, isKept, changes), { without: ["Cumulative"], ...options });
  return listing && listing.rows.length > 0 && drawTable(listing);
}

/**
 * @param {string} tableId
 * @param {string} name
 * @returns {HTMLElement}
 */
function neighbourLink(tableId, name) {
  return ENTRIES_FROM_C.includes(name) ? html("span", {}, "(called from C)") : linkToRow(tableId, name);
}

/**
 * @param {string} tableId
 * @param {string[]} names
 * @returns {Child}
 */
function drawNeighbours(tableId, names) {
  const pairs = countTable(PAIR_TABLES.get(tableId) ?? "");
  const directions = [
    { id: "before", title: "Predecessors", about: "What ran just before.", own: 1 },
    { id: "after", title: "Successors", about: "What ran just after.", own: 0 },
  ];
  /** @type {(row: CountRow) => Node} */
  const drawName = ({ name }) => neighbourLink(tableId, name);
  const tables = directions.map(({ id, title, about, own }) => {
    if (!pairs) return null;
    const touching = pairs.rows.filter((row) => names.includes(row.name.split(" ")[own]));
    const byNeighbour = Map.groupBy(touching, (row) => row.name.split(" ")[1 - own]);
    const rows = Array.from(byNeighbour, ([name, rows]) => sumOf(name, rows));
    const neighbours = { ...pairs, title, about, rowsAre: "Neighbour", rows, whole: undefined };
    return drawTable(countListing(neighbours, { id, limit: NEIGHBOURS_SHOWN, without: ["Cumulative", "mostly"], drawName }));
  });
  return html("div", { class: "beside" }, ...tables);
}

/**
 * What `pystats explain` says of a family. In a comparison, any instructions that a mover sums are one too.
 * @param {string} family
 * @returns {Child[]}
 */
function familyParts(family) {
  /** @type {(row: CountRow) => boolean} */
  const belongs = (row) => row.family === family;
  const members = countTable("instructions")?.rows.filter(belongs) ?? [];
  const whole = countTable("instructions")?.whole;
  return [
    drawPart("instructions", belongs, { title: "Members", about: "The forms that this family's executions took. Shares are of the family." }),
    ...functionsBehind("families", family).map(drawTable),
    drawPart("misses", belongs, { title: "Misses", whole }),
    drawPart("opportunities", belongs, { whole }, { limit: ROWS_SHOWN, without: ["Order"] }),
    drawPart("failure-kinds", belongs, {}, { limit: ROWS_SHOWN }),
    drawPart("attempts", belongs, {}, { without: ["Share"] }),
    drawNeighbours("instructions", members.map((row) => row.name)),
  ];
}

/**
 * Links to what a row is part of, or is made of.
 * @param {CountTable} table
 * @param {CountRow} row
 * @returns {Child}
 */
function relatives(table, row) {
  const [singles] = Array.from(PAIR_TABLES).find(([, pairs]) => pairs === table.id) ?? [];
  if (singles) {
    const [first, second] = row.name.split(" ").map((name) => neighbourLink(singles, name));
    return html("p", {}, first, " and then ", second, ".");
  }
  const family = row.family === undefined ? undefined : findRow("families", row.family);
  return family && family.row !== row && html("p", {}, "Of the family ", linkToRow("families", family.row.name), ".");
}

/**
 * @param {CountTable} table
 * @param {CountRow} row
 * @returns {Child}
 */
function drawByBenchmark(table, row) {
  const id = "by-benchmark";
  const shown = { ...table, columns: table.columns.filter(({ figure }) => figure !== "cumulative") };
  const choice = data.changes && comparedChoice(shown, id);
  const counted = benchmarkScopes.filter((scope) => isCounted(table, row, scope)).map((scope) => ({ row, scope }));
  const items = byWeight(table, counted, choice?.column);
  const columns = choice ? comparedColumns(shown, choice.column, false) : singleColumns(shown, items, false);

  const sum = items.reduce((sum, { scope }) => sum + count(row, 0, BASE, scope), 0);
  const counts = table.columns.find(({ figure, of }) => figure === "count" && of === 0);
  if (!choice && counts && sum > 0) {
    const value = (/** @type {Item} */ { scope }) => count(row, 0, BASE, scope) / sum;
    const about = `This benchmark's part of the sum of the column ${counts.title}.`;
    columns.push(withBars({ title: `${counts.title}, of all`, about, value, draw: (item) => percent(value(item)) }, items));
  }
  const picked = currentScope();
  return (
    items.length > 0 &&
    drawTable({
      id,
      title: "In each benchmark",
      about: "Every benchmark that counted it, whichever one is picked. Shares and rates are within that benchmark.",
      columns: [benchmarkColumn({ section: table.id, row: row.name }), ...columns],
      rows: items,
      limit: ROWS_SHOWN,
      controls: choice?.controls,
      isCurrent: ({ scope }) => scope === picked,
    })
  );
}

/**
 * What the other tables that lead to this view have to say.
 * @param {CountRow} own
 * @returns {Child[]}
 */
function otherTables(own) {
  const others = countTables.filter(({ id, home }) => home !== undefined && findRow(id, own.name)?.row === own);
  return others.map(({ id, whole }) => drawPart(id, (row) => row.name === own.name && row !== own, { whole }, { without: ["Share"] }));
}

/**
 * @param {import("./counts.js").Found} found
 * @returns {Child[]}
 */
export function rowView({ table, row }) {
  const figures = table.columns.filter(({ figure }) => !["cumulative", "mostly", "doubt"].includes(figure));
  return [
    row.about && explanation(row.about),
    relatives(table, row),
    cardRow(figures.map((column) => card({ name: column.title, about: column.about, table, column, row }))),
    ...(table.id === "families" ? familyParts(row.name) : otherTables(row)),
    PAIR_TABLES.has(table.id) && drawNeighbours(table.id, [row.name]),
    drawByBenchmark(table, row),
    ...(table.id === "families" ? [] : functionsBehind(table.id, row.name).map(drawTable)),
  ];
}
