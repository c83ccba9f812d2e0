// Everything around a view: the menus, the heading that says whose figures these are, and drawing from the address.

import { addressOf, adjust, amend, setting, settingList } from "./address.js";
import { menu } from "./controls.js";
import { data } from "./data.js";
import { byId, html, link, printable } from "./dom.js";
import { counted } from "./format.js";
import { TOTAL, benchmarkOf, benchmarkScopes, pickedScopes } from "./scopes.js";
import { keepingPlace, restoreGrids, restoreScroll, watchScroll } from "./scroll.js";
import { searchResults } from "./search.js";
import { fitTables } from "./table_body.js";

/** @import { Child } from "./dom.js" */
/** @import { Matcher, Matches, Place } from "./search.js" */
/** @typedef {{id: string, title: string, draw: () => Child[], showsEveryBenchmark?: boolean}} Section */
/** @typedef {{within: string, title: string, kind?: string, parts: Child[], showsEveryBenchmark?: boolean}} View */
/**
 * @typedef {object} Site What one kind of page has to show.
 * @property {Section[]} sections The page opens on the first.
 * @property {(id: string, isSection: boolean) => View | undefined} [detail] Any view that is not a whole section.
 * @property {() => import("./address.js").Settings} [carried] What goes along from one section to the next, besides the benchmarks.
 * @property {() => Place[]} places What a search finds besides what every page has.
 * @property {(matcher: Matcher) => Matches} matchingRows
 */

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * @param {Site} site
 * @returns {View}
 */
function currentView(site) {
  const query = setting("search")?.trim();
  if (query) return { within: "", title: query, kind: "Search", parts: searchResults(site, query) };
  const id = setting("section") ?? "";
  const named = site.sections.find((section) => section.id === id);
  const section = named ?? site.sections[0];
  return site.detail?.(id, named !== undefined) ?? { ...section, within: section.id, parts: section.draw() };
}

/**
 * @param {View} view
 * @returns {HTMLElement}
 */
function whoseFigures(view) {
  const picked = pickedScopes();
  const shown = picked.length === 0 || view.showsEveryBenchmark ? [TOTAL] : picked;
  const names = shown.map((scope) => data.scopes[scope].name).join(", ");
  const known = new Set(picked.map(benchmarkOf));
  const unknown = settingList("benchmark").find((name) => !known.has(name));
  return html(
    "p",
    { id: "scope", class: shown[0] !== TOTAL && "filtered" },
    html("strong", {}, shown[0] === TOTAL ? names : `Only ${names}`),
    ` · ${data.scopes[shown.length === 1 ? shown[0] : TOTAL].summary}`,
    unknown !== undefined && html("em", {}, ` This page cannot show a benchmark called “${unknown}”.`),
  );
}

/** @returns {Child} */
function benchmarkMenu() {
  const picked = pickedScopes();
  const options = data.scopes.map(({ name }) => name);
  const chosen = picked.length > 1 ? options.push(counted(picked.length, "benchmark")) - 1 : (picked[0] ?? TOTAL);
  return benchmarkScopes.length > 0 && menu("benchmark", "Benchmark", options, chosen, (scope) => adjust({ benchmark: benchmarkOf(scope) }));
}

/**
 * Hides the caveats that are only about benchmarks which are not picked.
 * @param {View} view
 * @returns {void}
 */
function showCaveats(view) {
  const picked = view.showsEveryBenchmark ? [] : pickedScopes().map((scope) => data.scopes[scope].name);
  // A history with variants calls a benchmark `VARIANT/NAME`.
  const isPicked = (/** @type {string} */ benchmark) => picked.some((name) => name === benchmark || name.endsWith(`/${benchmark}`));
  document.querySelectorAll("#caveats li").forEach((item, at) => {
    const { benchmarks } = data.caveats[at];
    item.toggleAttribute("hidden", picked.length > 0 && benchmarks.length > 0 && !benchmarks.some(isPicked));
  });
}

/**
 * @param {Site} site
 * @returns {void}
 */
function drawPage(site) {
  const focused = document.activeElement?.id;
  const view = currentView(site);
  const sections = site.sections.map(({ id, title }) => {
    const item = link(addressOf({ section: id, ...site.carried?.() }), title);
    item.ariaCurrent = id === view.within ? "page" : null;
    return item;
  });
  byId("sections").replaceChildren(...sections);
  byId("benchmark-menu").replaceChildren(benchmarkMenu() || "");
  const heading = html("h2", {}, view.title, view.kind && html("span", { class: "kind" }, view.kind));
  byId("view").replaceChildren(html("div", { "data-place": "top" }, heading, whoseFigures(view), ...view.parts));
  document.title = printable([view.title, ...pickedScopes().map(benchmarkOf), data.title].join(" · "));
  searchBox.value = setting("search") ?? "";
  showCaveats(view);
  fitTables();
  restoreGrids();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {Site} site
 * @returns {void}
 */
function setUpSearch(site) {
  searchBox.addEventListener("input", () => {
    const changes = { search: searchBox.value || null, scroll: null };
    // A whole search is one step for Back, however many letters it took.
    if (setting("search") === null) {
      adjust(changes);
    } else {
      amend(changes);
      drawPage(site);
    }
    scrollTo(0, 0);
  });
  searchBox.addEventListener("keydown", (event) => {
    const first = document.querySelector("main :is(.places, tbody) a") ?? document.querySelector("main .elsewhere a");
    if (event.key === "Enter" && searchBox.value && first instanceof HTMLElement) first.click();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === searchBox || event.defaultPrevented) return;
    event.preventDefault();
    searchBox.select();
    searchBox.focus();
  });
}

/**
 * @param {Site} site
 * @returns {void}
 */
export function showSite(site) {
  const arrive = () => {
    drawPage(site);
    restoreScroll();
  };
  const focusView = () => byId("view").focus({ preventScroll: true });
  window.addEventListener("popstate", () => {
    arrive();
    // The link that was followed is gone, and the keyboard goes on from the new view.
    if (document.activeElement === document.body) focusView();
  });
  window.addEventListener("adjusted", (event) => keepingPlace(() => drawPage(site), /** @type {CustomEvent} */ (event).detail.controlId));
  // A phone changes the window's height as it scrolls, which no table needs to fit.
  let width = innerWidth;
  window.addEventListener("resize", () => {
    if (width !== innerWidth) keepingPlace(fitTables);
    width = innerWidth;
  });
  byId("skip").addEventListener("click", (event) => {
    event.preventDefault();
    focusView();
  });
  setUpSearch(site);
  arrive();
  watchScroll();
}
