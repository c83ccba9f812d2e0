// The sections and the search of a page that is drawn from counts: that of one run, or of a comparison.

import { addressOf, setting } from "./address.js";
import { headlineMetrics, hitRateMetrics } from "./cards.js";
import { comparisonBenchmarks, comparisonOverview } from "./comparison_views.js";
import { countListing } from "./count_table.js";
import { countTable, countTables, findRow, isCounted, rowAddress } from "./counts.js";
import { data } from "./data.js";
import { html } from "./dom.js";
import { functionListings, functionTopics, functionsView } from "./functions.js";
import { moversView } from "./movers.js";
import { rowView } from "./row_view.js";
import { pairsToFuse, runBenchmarks, runOverview } from "./run_views.js";
import { TOTAL, benchmarkScopes, currentScope } from "./scopes.js";
import { drawTable } from "./table.js";

/** @import { CountSection } from "./data.js" */
/** @import { Section, Site, View } from "./frame.js" */
/** @import { Matcher, Matches, Place } from "./search.js" */

const MATCHING_ROWS_SHOWN = 10;

/**
 * @param {CountSection} section
 * @returns {Section}
 */
function tableSection({ id, title, tables }) {
  const draw = () => [...tables.map((table) => drawTable(countListing(table))), ...(id === "opportunities" ? pairsToFuse() : [])];
  return { id, title, draw };
}

/** @returns {Section[]} */
function countSections() {
  const { changes } = data;
  /** @type {Section[]} */
  const sections = [{ id: "overview", title: "Overview", draw: () => (changes ? comparisonOverview(changes) : runOverview()) }];
  if (changes) sections.push({ id: "movers", title: "Movers", draw: () => moversView(changes) });
  if (benchmarkScopes.length > 0) {
    sections.push({ id: "benchmarks", title: "Benchmarks", showsEveryBenchmark: true, draw: changes ? comparisonBenchmarks : runBenchmarks });
  }
  if (functionTopics.length > 0) sections.push({ id: "functions", title: "Functions", draw: functionsView });
  // The overview has the headline metrics.
  return [...sections, ...(data.sections ?? []).filter(({ id }) => id !== "overview").map(tableSection)];
}

/**
 * The view of one row, or of one table of a section.
 * @param {string} id
 * @param {boolean} isSection
 * @returns {View | undefined}
 */
function countDetail(id, isSection) {
  const name = setting("row");
  const found = name === null ? undefined : findRow(id, name);
  const table = found?.table ?? countTable(id);
  if (!table || (name === null && isSection)) return undefined;
  const within = data.sections?.find((section) => section.tables.some((one) => one.id === table.id))?.id ?? "";
  if (found) return { within, title: found.row.name, kind: table.rowsAre, parts: rowView(found) };
  const missing = name !== null && html("p", { class: "empty" }, `Nothing was counted under the name “${name}”.`);
  return { within, title: table.title, parts: [missing, drawTable(countListing(table))] };
}

/** @returns {Place[]} */
function countPlaces() {
  const metrics = [...headlineMetrics, ...hitRateMetrics].map(({ name, about, table, row }) => ({ name, about, kind: "Metric", address: rowAddress(table.id, row.name) }));
  const neighbours = { name: "Predecessors and successors", kind: "Table", about: "Follow an instruction's name for its own.", address: addressOf({ section: "instructions" }) };
  return [...metrics, neighbours];
}

/**
 * @param {Matcher} matcher
 * @returns {Matches}
 */
function matchingCounts(matcher) {
  const scope = currentScope();
  /** @type {Matches} */
  const found = { exact: [], tables: [], elsewhere: 0 };
  for (const table of countTables) {
    const anywhere = table.rows.filter((row) => matcher.matches(row.name));
    const matching = new Set(anywhere.filter((row) => isCounted(table, row, scope)));
    found.elsewhere += anywhere.length - matching.size;
    if (matching.size === 0) continue;
    // Listed whole and then narrowed, so that shares stay those of the whole table.
    const listing = countListing(table, { limit: MATCHING_ROWS_SHOWN, without: ["Cumulative"] });
    const rows = listing.rows.filter(({ row }) => matching.has(row));
    const exact = rows.filter(({ row }) => matcher.isExact(row.name));
    const drawn = drawTable({ ...listing, about: undefined, note: undefined, rows: [...new Set([...exact, ...rows])] });
    found.exact.push(...exact.map(({ row }) => ({ name: row.name, kind: findRow(table.id, row.name)?.table.rowsAre ?? table.rowsAre, address: rowAddress(table.id, row.name) })));
    found.tables.splice(exact.length > 0 ? found.exact.length - exact.length : found.tables.length, 0, drawn);
  }
  const isMatch = (/** @type {import("./data.js").FunctionRow} */ { name, file }) => matcher.matches(`${name} ${file}`);
  for (const topic of functionTopics) {
    found.tables.push(...functionListings(topic, isMatch).map((listing) => drawTable({ ...listing, note: undefined })));
    if (scope !== TOTAL) found.elsewhere += topic.lists[TOTAL].functions.filter((row) => isMatch(row) && row.benchmark !== data.scopes[scope].name).length;
  }
  return found;
}

/** @returns {Site} */
export function countSite() {
  return { sections: countSections(), detail: countDetail, places: countPlaces, matchingRows: matchingCounts };
}
