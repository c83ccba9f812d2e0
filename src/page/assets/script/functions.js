// The Python functions behind a count, or behind its change, as `pystats where` ranks them.

import { changeBetween, changeLabel } from "./change_label.js";
import { addressOf } from "./address.js";
import { data } from "./data.js";
import { breakable, explanation, figureList, html, link } from "./dom.js";
import { compact, decimal, percent, wholeDifference } from "./format.js";
import { TOTAL, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable, numberColumn, textColumn } from "./table.js";

/** @import { FunctionRow, FunctionTopic } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Column, Listing } from "./table.js" */

export const functionTopics = data.functions ?? [];

const whole = (/** @type {number} */ count) => decimal(count, 0);

/**
 * @param {FunctionRow} row
 * @returns {HTMLElement}
 */
function siteList({ sites = [], areCandidates }) {
  const places = figureList(sites.map(([line, column, executions]) => [`${line}:${column}\u00a0×${compact(executions)}`]));
  return html("span", {}, areCandidates && html("span", { class: "behind" }, "Candidates:\u00a0"), places);
}

/**
 * @param {FunctionTopic} topic
 * @returns {Column<FunctionRow>[]}
 */
function figureColumns({ counted }) {
  if (!data.changes) {
    return [
      numberColumn("Count", `Its own ${counted}, without those of the functions that it calls.`, (row) => row.value ?? null, whole),
      numberColumn("Share", `Its share of all ${counted}.`, (row) => row.share ?? null, percent),
    ];
  }
  const size = (/** @type {FunctionRow} */ { base, head }) => (typeof base === "number" && typeof head === "number" ? changeBetween(base, head, false) : null);
  return [
    numberColumn("Base", `Its own ${counted} in base. Blank if they were too few to be saved.`, (row) => row.base ?? null, whole),
    numberColumn("Head", "The same in head, scaled to base's number of processes.", (row) => row.head ?? null, whole),
    numberColumn("Change", "How much larger head is than base.", size, (size) => changeLabel(size, false, "higher")),
    numberColumn("Difference", "Head less base, or the least that this can be.", (row) => row.effect ?? null, wholeDifference),
  ];
}

/**
 * One listing for a run. A comparison has one of the functions that grew, and one of those that shrank.
 * @param {FunctionTopic} topic
 * @param {(row: FunctionRow) => boolean} isKept
 * @returns {Listing<FunctionRow>[]} Those that have rows.
 */
export function functionListings(topic, isKept = () => true) {
  const { functions, caveats } = topic.lists[currentScope()];
  const rows = functions.filter(isKept);
  /** @type {(row: FunctionRow) => HTMLElement} */
  const drawName = ({ name, file, line }) => html("div", {}, html("span", {}, ...breakable(name)), html("p", { class: "about" }, `${file}:${line}`));
  /** @type {Column<FunctionRow>[]} */
  const columns = [textColumn("Function", "Its qualified name, over the file and line that define it.", (row) => row.name, drawName), ...figureColumns(topic)];
  if (currentScope() === TOTAL && benchmarkScopes.length > 1) {
    const draw = (/** @type {FunctionRow} */ { benchmark }) => link(addressOf({ section: topic.table, row: topic.row, benchmark }), benchmark);
    columns.push(textColumn("Benchmark", "Where it ran. A function has a row for each benchmark.", (row) => row.benchmark, draw));
  }
  if (rows.some((row) => row.sites)) {
    const about = "The line and column of its busiest sites, with their executions. Candidates only may be behind the count.";
    columns.push(textColumn("Sites", about, (row) => row.sites?.[0].join() ?? null, siteList));
  }
  const kinds = data.changes
    ? [{ id: "grew", title: `Functions whose ${topic.counted} grew most`, sign: 1 }, { id: "shrank", title: `Functions whose ${topic.counted} shrank most`, sign: -1 }]
    : [{ id: "functions", title: `Functions with the most ${topic.counted}`, sign: 0 }];
  const listings = kinds.map(({ id, title, sign }) => ({ id: `${id}-${topic.row}`, title, note: caveats?.join(" "), columns, rows: rows.filter(({ effect = 0 }) => Math.sign(effect) === sign) }));
  return listings.filter(({ rows }) => rows.length > 0);
}

/**
 * @param {string} table
 * @param {string} row
 * @returns {Listing<FunctionRow>[]}
 */
export function functionsBehind(table, row) {
  return functionTopics.filter((topic) => topic.table === table && topic.row === row).flatMap((topic) => functionListings(topic));
}

/**
 * The first few behind the instructions: in a comparison, of those that grew.
 * @param {number} limit
 * @returns {Child}
 */
export function leadingFunctions(limit) {
  const listing = functionsBehind("totals", "instructions").find(({ id }) => !id.startsWith("shrank"));
  return listing && drawTable({ ...listing, limit });
}

/** @returns {Child[]} */
export function functionsView() {
  const tables = functionTopics.filter(({ table }) => table !== "families").flatMap((topic) => functionListings(topic)).map(drawTable);
  const nothing = data.changes ? "No function's counts changed, of those that were saved." : "No functions were saved here.";
  return [
    explanation("The first few of each count. A family's view has those behind its misses, and `pystats where` has all."),
    ...(tables.length > 0 ? tables : [html("p", { class: "empty" }, nothing)]),
  ];
}
