// What only the page of one run has: its overview, its benchmarks, and the pairs to fuse.

import { addressOf } from "./address.js";
import { headlineCards, headlineMetrics } from "./cards.js";
import { figureColumn } from "./count_columns.js";
import { countListing } from "./count_table.js";
import { BASE, count, countTable, partOf, rowAddress } from "./counts.js";
import { data } from "./data.js";
import { html, link } from "./dom.js";
import { decimal, percent } from "./format.js";
import { leadingFunctions } from "./functions.js";
import { TOTAL, benchmarkColumn, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable, numberColumn } from "./table.js";

/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

const OPPORTUNITIES_IN_OVERVIEW = 6;
const INSTRUCTIONS_IN_OVERVIEW = 20;
const FUNCTIONS_IN_OVERVIEW = 6;
const PAIRS_TO_FUSE = 15;
/** Which of a pair's counts says that it cannot be fused. */
const IS_UNFUSABLE = 1;
/** The columns of the families' table that add up to their executions. */
const OUTCOMES = ["Hits", "Misses", "Generic"];

/**
 * A table's rows as bars, the busiest first, which are plain text and boxes so that they fit any width.
 * @param {string} tableId
 * @param {string} title
 * @param {string} figureTitle The column that is written beside each bar.
 * @param {string[]} stack The columns that each bar is divided into. Without any, a bar is as long as its count.
 * @param {number} limit
 * @returns {Child}
 */
function barChart(tableId, title, figureTitle, stack, limit) {
  const table = countTable(tableId);
  const items = table ? countListing(table).rows : [];
  if (!table || items.length === 0) return null;
  const [figure, ...parts] = [figureTitle, ...stack].flatMap((title) => table.columns.filter((column) => column.title === title));
  const label = figureColumn(table, figure, BASE);
  const bars = items.slice(0, limit).map((item) => {
    const { row, scope } = item;
    const full = count(parts.length > 0 ? row : items[0].row, 0, BASE, scope);
    const boxes = (parts.length > 0 ? parts : [figure]).map((part, at) => {
      const length = count(row, part.of, BASE, scope) / full;
      return html("i", { class: `series-${at}`, style: `width: ${100 * length}%`, title: parts.length > 0 && `${part.title}: ${percent(length)}` });
    });
    return html("li", {}, link(rowAddress(tableId, row.name), row.name), ...(row.about ? [html("em", {}, row.about)] : [html("span", {}, ...boxes), html("span", {}, label.draw(item))]));
  });
  const legend = parts.map((part, at) => html("span", { class: `key series-${at}`, title: part.about }, part.title));
  const rest = link(addressOf({ section: tableId }), `all ${items.length}`);
  const extent = items.length > bars.length && html("p", { class: "extent" }, `The busiest ${bars.length}. See `, rest, ".");
  return html("figure", { class: "bars", "data-place": `${tableId}-bars` }, html("figcaption", {}, html("h3", {}, title), ...legend), html("ul", {}, ...bars), extent);
}

/** @returns {Child[]} */
export function runOverview() {
  const opportunities = countTable("opportunities");
  return [
    headlineCards(),
    html(
      "div",
      { class: "beside" },
      barChart("families", "Hit rate by family", "Hit rate", OUTCOMES, Infinity),
      barChart("instructions", "Instruction mix", "Share", [], INSTRUCTIONS_IN_OVERVIEW),
    ),
    opportunities && drawTable({ ...countListing(opportunities, { limit: OPPORTUNITIES_IN_OVERVIEW }), title: "What to specialize next" }),
    leadingFunctions(FUNCTIONS_IN_OVERVIEW),
  ];
}

/** @returns {Child[]} */
export function pairsToFuse() {
  const about =
    "Pairs by the dispatches that one instruction for both would save. Those whose first instruction jumps, calls, returns or yields are left out.";
  const scope = currentScope();
  return [
    ["pairs", "Instructions to fuse"],
    ["uop-pairs", "Uops to fuse"],
  ].map(([id, title]) => {
    const table = countTable(id);
    const fusable = table && partOf(table, (row) => count(row, IS_UNFUSABLE, BASE, scope) === 0, { title, about, whole: table.whole });
    return fusable && drawTable(countListing(fusable, { limit: PAIRS_TO_FUSE, without: ["Cumulative"] }));
  });
}

/**
 * @param {number} side
 * @param {string} title
 * @returns {Column<{scope: number}>}
 */
export function processesColumn(side, title) {
  const processes = (/** @type {{scope: number}} */ { scope }) => data.scopes[scope].processes?.[side] ?? null;
  return numberColumn(title, "How many processes were counted.", processes, (value) => decimal(value, 0));
}

/** @returns {Child[]} */
export function runBenchmarks() {
  /** @type {Column<{scope: number}>[]} */
  const [instructions, ...others] = headlineMetrics.map(({ name, about, table, column, row }) => {
    const { value, draw } = figureColumn(table, column, BASE);
    return { title: name, about, value: ({ scope }) => value({ row, scope }), draw: ({ scope }) => draw({ row, scope }) };
  });
  const size = (/** @type {{scope: number}} */ row) => Number(instructions.value(row));
  const total = size({ scope: TOTAL });
  const share = numberColumn("Share", "The benchmark's share of all instructions.", (row) => (total > 0 ? size(row) / total : null), percent);
  const picked = currentScope();
  return [
    drawTable({
      id: "benchmarks",
      title: "Headline metrics of every benchmark",
      columns: [benchmarkColumn({}), instructions, share, ...others, processesColumn(BASE, "Processes")],
      rows: benchmarkScopes.map((scope) => ({ scope })).sort((one, other) => size(other) - size(one)),
      limit: 200,
      isCurrent: ({ scope }) => scope === picked,
    }),
  ];
}
