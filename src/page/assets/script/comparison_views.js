// What only the page of a comparison has: its overview, and heat maps of benchmarks by metrics.

import { addressOf } from "./address.js";
import { headlineCards, headlineMetrics, hitRateMetrics } from "./cards.js";
import { changeLabel, judgement } from "./change_label.js";
import { changeColumn, figureColumn, isPercentage, worseIn } from "./count_columns.js";
import { BASE, HEAD, count, countTable, sides } from "./counts.js";
import { data } from "./data.js";
import { html } from "./dom.js";
import { leadingFunctions } from "./functions.js";
import { moverTables } from "./movers.js";
import { processesColumn } from "./run_views.js";
import { TOTAL, benchmarkColumn, benchmarkOf, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable } from "./table.js";
import { timesTable } from "./times.js";
import { verdictBox } from "./verdict.js";

/** @import { Metric } from "./cards.js" */
/** @import { Changes } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { NumberColumn } from "./table.js" */

const MOVERS_IN_OVERVIEW = 5;
const BENCHMARKS_IN_OVERVIEW = 8;
const BENCHMARKS_IN_FULL = 200;
/** The change, relative or in points, at which a cell has its strongest colour. */
const HOTTEST = 0.3;

/**
 * @param {Metric} metric
 * @returns {NumberColumn<{scope: number}>}
 */
function heatColumn({ name, about, table, column, row }) {
  const [base, head] = [figureColumn(table, column, BASE), figureColumn(table, column, HEAD)];
  const [changed, worse] = [changeColumn(table, column), worseIn(column, row)];
  /** @type {(row: {scope: number}) => number | null} */
  const value = ({ scope }) => changed.value({ row, scope });
  /** @type {(row: {scope: number}) => HTMLElement} */
  const draw = ({ scope }) => {
    const size = value({ scope }) ?? 0;
    const [before, after] = [base, head].map((side) => (side.value({ row, scope }) === null ? "none" : side.draw({ row, scope })));
    const attributes = {
      href: addressOf({ section: "movers", metric: name, benchmark: benchmarkOf(scope) }),
      class: `heat ${judgement(size, worse)}`,
      style: `--heat: ${Math.sqrt(Math.min(1, Math.abs(size) / HOTTEST)).toFixed(2)}`,
      title: `${name} in ${data.scopes[scope].name}: ${before} → ${after}`,
    };
    return html("a", attributes, changeLabel(size, isPercentage(column), worse).textContent);
  };
  return { title: table.id === "families" ? row.name : name, about, value, draw };
}

/**
 * The benchmarks that changed most come first. A metric that neither side counted has no column.
 * @param {string} id
 * @param {string} title
 * @param {Metric[]} metrics
 * @param {number} limit
 * @returns {import("./table.js").Listing<{scope: number}>}
 */
function heatMap(id, title, metrics, limit) {
  const columns = metrics.filter(({ row }) => row.counts.flat(2).length > 0).map(heatColumn);
  const rows = benchmarkScopes.map((scope) => {
    const sizes = columns.map((column) => Math.abs(column.value({ scope }) ?? 0));
    return { scope, heat: sizes.reduce((sum, size) => sum + Math.min(size, 1), 0) };
  });
  const picked = currentScope();
  return {
    id,
    title,
    about: "Orange is worse, blue is better, and grey is neither in itself. A cell leads to what moved behind it.",
    columns: [benchmarkColumn({}), ...columns],
    rows: rows.sort((one, other) => other.heat - one.heat),
    limit,
    isCurrent: ({ scope }) => scope === picked,
  };
}

/** @returns {Child[]} */
export function comparisonBenchmarks() {
  const headline = heatMap("benchmarks", "Change in the headline metrics of every benchmark", headlineMetrics, BENCHMARKS_IN_FULL);
  headline.columns.push(processesColumn(BASE, "Processes in base"), processesColumn(HEAD, "Processes in head"));
  const size = (/** @type {Metric} */ { row }) => Math.max(...sides.map((side) => count(row, 0, side, TOTAL)));
  const families = hitRateMetrics.toSorted((one, other) => size(other) - size(one));
  const hitRates = heatMap("hit-rates", "Change in the hit rates of every benchmark", families, BENCHMARKS_IN_FULL);
  return [drawTable(headline), drawTable({ ...hitRates, note: countTable("families")?.leftOut, isGrid: true })];
}

/**
 * @param {Changes} changes
 * @returns {Child[]}
 */
export function comparisonOverview(changes) {
  const hasMap = currentScope() === TOTAL && benchmarkScopes.length > 1;
  return [
    verdictBox(),
    headlineCards(),
    hasMap && drawTable(heatMap("benchmarks", "The benchmarks that changed most", headlineMetrics, BENCHMARKS_IN_OVERVIEW)),
    changes.times && timesTable(changes.times, MOVERS_IN_OVERVIEW),
    leadingFunctions(MOVERS_IN_OVERVIEW),
    ...moverTables(changes, MOVERS_IN_OVERVIEW),
  ];
}
