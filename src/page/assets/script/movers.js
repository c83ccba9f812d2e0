// What `pystats changes` found to have moved, in the picked benchmark or in the total.

import { addressOf, setting } from "./address.js";
import { behindColumn, compactDifference, leadingParts, partInRate } from "./behind.js";
import { card, cardRow, headlineMetrics, hitRateMetrics } from "./cards.js";
import { changeBetween, changeLabel } from "./change_label.js";
import { rowLink } from "./count_table.js";
import { countTable, countTables, linkToRow, rowAddress, rowSettings } from "./counts.js";
import { html, link } from "./dom.js";
import { decimal, percent, points, wholeDifference } from "./format.js";
import { functionsBehind } from "./functions.js";
import { TOTAL, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable, numberColumn, textColumn } from "./table.js";

/** @import { Metric } from "./cards.js" */
/** @import { Changes, Mover, MoverGroup } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

const MOVERS_SHOWN = 15;
const FUNCTIONS_SHOWN = 5;

/** For each headline metric, the groups of movers that can explain it. */
const GROUPS_BEHIND = new Map([
  ["instructions", ["family", "instruction"]],
  ["uops", ["uop"]],
  ["specialized-share", ["hit-rate", "instruction", "failure-kind", "family"]],
  ["allocations", ["allocation"]],
  ["freelist-share", ["allocation"]],
  ["calls", ["counter"]],
  ["gc-visits", ["counter"]],
  ["inlined-share", ["counter"]],
]);

/**
 * The view that has all of a mover's counts. For one that sums several instructions, it is their family's.
 * @param {MoverGroup} group
 * @param {Mover} mover
 * @returns {{section: string, row: string}}
 */
function homeOf(group, { name, family, isJoined }) {
  if (group.id === "instruction" && !isJoined) return { section: "instructions", row: name };
  if (["family", "instruction", "hit-rate"].includes(group.id)) return { section: "families", row: family ?? name };
  if (group.id === "failure-kind") return { section: "failure-kinds", row: name };
  if (group.id === "uop") return { section: "uops", row: name };
  const table = countTables.find((table) => table.isFixedList && table.rows.some((row) => row.name === name));
  return { section: table?.id ?? "other", row: name };
}

/**
 * @param {MoverGroup} group
 * @returns {Column<Mover>}
 */
function moverBenchmarks(group) {
  /** @type {(mover: Mover) => import("./behind.js").Parts} */
  const parts = ({ name, benchmarks = [] }) => {
    const rate = group.id === "hit-rate" && hitRateMetrics.find(({ row }) => row.name === name);
    return rate ? leadingParts(partInRate(rate.row, rate.column)) : benchmarks;
  };
  /** @type {(mover: Mover) => import("./address.js").Settings | undefined} */
  const view = (mover) => {
    const { section, row } = homeOf(group, mover);
    return rowSettings(section, row) ?? { section: "movers" };
  };
  const about = "The benchmarks that account for most of the difference, each with its own part.";
  return behindColumn(`${group.effectTitle} mostly in`, about, parts, compactDifference, view);
}

/**
 * @param {MoverGroup} group
 * @param {Mover[]} movers
 * @returns {Column<Mover>[]}
 */
function moverColumns(group, movers) {
  const isRate = group.id === "hit-rate";
  const figure = isRate ? percent : (/** @type {number} */ value) => decimal(value, 0);
  /** @type {(mover: Mover) => HTMLElement} */
  const drawName = (mover) => {
    const { section, row } = homeOf(group, mover);
    const name = section === "failure-kinds" ? rowLink(section, mover) : linkToRow(section, row, mover.name);
    const shift = mover.counterpart && `${mover.effect < 0 ? "to" : "from"} ${mover.counterpart}`;
    return html("div", {}, name, shift && html("p", { class: "about" }, shift));
  };
  const size = (/** @type {Mover} */ { base, head }) => changeBetween(base, head, isRate) ?? 0;
  /** @type {Column<Mover>[]} */
  const columns = [
    textColumn("Name", "What moved. Its link leads to all the counts behind it.", (mover) => mover.name, drawName),
    numberColumn("Base", "Its value in base.", (mover) => mover.base, figure),
    numberColumn("Head", "Its value in head, scaled to base's number of processes where a caveat says so.", (mover) => mover.head, figure),
    { title: "Change", about: isRate ? "Head less base, in percentage points." : "How much larger head is than base.", value: size, draw: (mover) => changeLabel(size(mover), isRate, mover.worse) },
    numberColumn(group.effectTitle, isRate ? "The hits that the change gained or lost." : "Head less base.", (mover) => mover.effect, wholeDifference),
  ];
  if (movers.some((mover) => mover.rateAndMix)) {
    columns.push(
      numberColumn("From rate", "The part that comes of benchmarks' own hit rates moving.", (mover) => mover.rateAndMix?.[0] ?? null, points),
      numberColumn("From mix", "The part that comes of benchmarks running the family more or less.", (mover) => mover.rateAndMix?.[1] ?? null, points),
    );
  }
  if (currentScope() === TOTAL && benchmarkScopes.length > 1) columns.push(moverBenchmarks(group));
  return columns;
}

/**
 * @param {Changes} changes
 * @param {number} limit
 * @param {(group: MoverGroup, mover: Mover) => boolean} isKept
 * @returns {Child[]}
 */
export function moverTables(changes, limit, isKept = () => true) {
  const tables = changes.groups.flatMap((group) => {
    const rows = (changes.movers[currentScope()][group.id] ?? []).filter((mover) => isKept(group, mover));
    if (rows.length === 0) return [];
    const note = group.id === "hit-rate" ? countTable("families")?.leftOut : undefined;
    return drawTable({ id: `movers-${group.id}`, title: group.title, about: group.about, note, columns: moverColumns(group, rows), rows, limit });
  });
  return tables.length > 0 ? tables : [html("p", { class: "empty" }, "Nothing moved noticeably beyond the spread between processes.")];
}

/**
 * @param {Metric} metric
 * @param {MoverGroup} group
 * @param {Mover} mover
 * @returns {boolean}
 */
function isBehind(metric, group, mover) {
  const groups = GROUPS_BEHIND.get(metric.name);
  if (!groups) return (mover.family ?? mover.name) === metric.row.name;
  return groups.includes(group.id) && (group.id !== "counter" || (metric.name === "gc-visits" ? /^GC/ : /^(Calls|Frame)/).test(mover.name));
}

/**
 * All the movers, or those behind the metric that the address names.
 * @param {Changes} changes
 * @returns {Child[]}
 */
export function moversView(changes) {
  const metric = [...headlineMetrics, ...hitRateMetrics].find(({ name }) => name === setting("metric"));
  if (!metric) return moverTables(changes, MOVERS_SHOWN);
  return [
    html("p", {}, `Only those behind ${metric.name}. `, link(addressOf({ section: "movers" }), "Show all the movers"), "."),
    cardRow([card(metric, rowAddress(metric.table.id, metric.row.name))]),
    ...functionsBehind(metric.table.id, metric.row.name).map((listing) => drawTable({ ...listing, limit: FUNCTIONS_SHOWN })),
    ...moverTables(changes, MOVERS_SHOWN, (group, mover) => isBehind(metric, group, mover)),
  ];
}
