// Finds sections, tables, columns, metrics, benchmarks and rows by name.

import { addressOf } from "./address.js";
import { data } from "./data.js";
import { explanation, html, link } from "./dom.js";
import { counted } from "./format.js";
import { benchmarkScopes, pickedScopes } from "./scopes.js";

/** @import { Site } from "./frame.js" */
/** @typedef {{name: string, kind: string, address: string, about?: string}} Place */
/** @typedef {{query: string, matches: (name: string) => boolean, isExact: (name: string) => boolean}} Matcher */
/**
 * @typedef {object} Matches The rows that match.
 * @property {Place[]} exact
 * @property {HTMLElement[]} tables
 * @property {number} elsewhere How many more there are in the benchmarks that are not picked.
 */

/** @type {Map<string, {tables: Place[], columns: Place[]}>} */
const headingsByPick = new Map();

/**
 * Case does not matter, nor whether words are parted by a space, an underscore or a hyphen.
 * @param {string} text
 * @returns {string}
 */
function plain(text) {
  return text.toLowerCase().replace(/[\s_-]+/g, " ").trim();
}

/**
 * @param {string} query
 * @returns {Matcher}
 */
function matcherFor(query) {
  const [wanted, words] = [plain(query), query.split(/\s+/).map(plain)];
  return {
    query,
    matches: (name) => words.every((word) => plain(name).includes(word)),
    // Only a leading underscore tells the uop `_POP_TOP` from the instruction.
    isExact: (name) => plain(name) === wanted && name.startsWith("_") === query.startsWith("_"),
  };
}

/**
 * The titles of tables and columns. They are read off the sections as drawn, so that none can be missed.
 * @param {Site} site
 * @returns {{tables: Place[], columns: Place[]}}
 */
function headings(site) {
  /** @type {Record<"tables" | "columns", Map<string, Place>>} */
  const found = { tables: new Map(), columns: new Map() };
  // The opening section comes last, since it repeats the first rows of other sections' tables.
  for (const { id: section, title, draw } of [...site.sections.slice(1), site.sections[0]]) {
    for (const heading of html("div", {}, ...draw()).querySelectorAll("[data-place] h3")) {
      const [block, table] = [/** @type {HTMLElement} */ (heading.closest("[data-place]")), heading.textContent ?? ""];
      const settings = { section, scroll: block.dataset.place ?? null };
      if (!found.tables.has(table)) found.tables.set(table, { name: table, kind: `In ${title}`, address: addressOf(settings) });
      for (const button of block.querySelectorAll(".switcher button, .table thead button")) {
        const name = button.textContent ?? "";
        const address = addressOf({ ...settings, compare: button.closest(".switcher") && `${block.dataset.table}:${name}` });
        if (!found.columns.has(`${section} ${name}`)) found.columns.set(`${section} ${name}`, { name, kind: `Column of ${table}`, address });
      }
    }
  }
  return { tables: [...found.tables.values()], columns: [...found.columns.values()] };
}

/**
 * @param {Site} site
 * @returns {{places: Place[], columns: Place[]}}
 */
function allPlaces(site) {
  const sections = site.sections.map(({ id, title }) => ({ name: title, kind: "Section", address: addressOf({ section: id }) }));
  const benchmarks = benchmarkScopes.map((scope) => {
    const { name } = data.scopes[scope];
    return { name, kind: "Benchmark", address: addressOf({ benchmark: name, section: data.history ? "charts" : null }) };
  });
  const pick = pickedScopes().join();
  const { tables, columns } = headingsByPick.get(pick) ?? headings(site);
  headingsByPick.set(pick, { tables, columns });
  return { places: [...sections, ...benchmarks, ...site.places(), ...tables], columns };
}

/**
 * @param {Place[]} places
 * @returns {import("./dom.js").Child}
 */
function placeList(places) {
  const distinct = Array.from(Map.groupBy(places, ({ name, address }) => `${address} ${name}`).values(), ([first]) => first);
  const items = distinct.map(({ name, kind, address, about }) => html("li", {}, link(address, name), html("span", { class: "kind" }, kind), about && explanation(about)));
  return items.length > 0 && html("ul", { class: "places" }, ...items);
}

/**
 * Exact matches come first, then the other places, each table's matching rows, and last the other columns.
 * @param {Site} site
 * @param {string} query
 * @returns {import("./dom.js").Child[]}
 */
export function searchResults(site, query) {
  const matcher = matcherFor(query);
  const all = allPlaces(site);
  const [places, columns] = [all.places, all.columns].map((places) => places.filter(({ name }) => matcher.matches(name)));
  const isExact = (/** @type {Place} */ { name }) => matcher.isExact(name);
  const rows = site.matchingRows(matcher);
  const parts = [
    placeList([...places.filter(isExact), ...rows.exact, ...columns.filter(isExact), ...places]),
    ...rows.tables,
    placeList(columns.filter((column) => !isExact(column))),
  ].filter(Boolean);
  const everywhere = link(addressOf({ search: query, benchmark: null }), "Search all benchmarks");
  return [
    parts.length === 0 && html("p", { class: "empty", role: "status" }, `Nothing ${rows.elsewhere > 0 ? "here " : ""}matches “${query}”.`),
    rows.elsewhere > 0 && html("p", { class: "elsewhere" }, `Other benchmarks have ${counted(rows.elsewhere, parts.length > 0 ? "more matching row" : "matching row")}. `, everywhere, "."),
    ...parts,
  ];
}
