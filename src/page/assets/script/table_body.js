// A table's rows, and how they fit the screen.
//
// Thousands of rows would freeze the page. So they come in batches, a `tbody` each, which are filled one after another
// between the reader's actions. The first sets the columns' widths, and the browser lays out the rest only in view.

import { html } from "./dom.js";

const BATCH_ROWS = 100;
const PHONE = "(max-width: 40rem)";

/** @type {WeakMap<Element, () => HTMLElement[]>} */
const unfilledBatches = new WeakMap();

/**
 * @param {Element} batch
 * @returns {void}
 */
function fillBatch(batch) {
  batch.append(...(unfilledBatches.get(batch)?.() ?? []));
  unfilledBatches.delete(batch);
}

/**
 * @template Row
 * @param {Row[]} rows At least one.
 * @param {(row: Row) => HTMLElement} drawRow
 * @returns {HTMLElement[]}
 */
export function tableBodies(rows, drawRow) {
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH_ROWS) }, (_, at) => {
    const own = rows.slice(at * BATCH_ROWS, (at + 1) * BATCH_ROWS);
    const batch = html("tbody", { style: `--rows: ${own.length}` });
    unfilledBatches.set(batch, () => own.map(drawRow));
    return batch;
  });
  const fillNext = () => {
    const waiting = batches.filter((batch) => unfilledBatches.has(batch) && batch.isConnected);
    if (waiting.length === 0) return;
    // From the reader's place on, and then those above it.
    fillBatch(waiting.find((batch) => batch.getBoundingClientRect().bottom > 0) ?? waiting[waiting.length - 1]);
    setTimeout(fillNext);
  };
  fillBatch(batches[0]);
  if (batches.length > 1) setTimeout(fillNext);
  return batches;
}

/**
 * A row by its position, or the last if there are fewer.
 * @param {Element} container
 * @param {number} at
 * @returns {Element | undefined}
 */
export function rowAt(container, at) {
  const batches = container.querySelectorAll("tbody");
  if (batches.length === 0) return undefined;
  const index = Math.min(Math.floor(at / BATCH_ROWS), batches.length - 1);
  const { rows } = batches[index];
  fillBatch(batches[index]);
  return rows[Math.min(at - index * BATCH_ROWS, rows.length - 1)];
}

/**
 * The last row that starts above a line across the window. None in a table that scrolls by itself.
 * @param {Element} container
 * @param {number} line
 * @returns {{row: Element, at: number} | undefined}
 */
export function rowAbove(container, line) {
  const isAbove = (/** @type {Element} */ element) => element.getBoundingClientRect().top <= line;
  const batches = Array.from(container.querySelectorAll(":scope > :not(.grid) > table > tbody"));
  const index = batches.findLastIndex(isAbove);
  const rows = Array.from(batches[index]?.children ?? []);
  const at = rows.findLastIndex(isAbove);
  return at < 0 ? undefined : { row: rows[at], at: index * BATCH_ROWS + at };
}

/**
 * A table that is too wide is set tighter. If that is not enough, it folds each row on a phone, and elsewhere scrolls
 * sideways and says so.
 * @returns {void}
 */
export function fitTables() {
  const places = Array.from(document.querySelectorAll("main [data-table] > div:has(> table)"), (place) => /** @type {HTMLElement} */ (place));
  const tooWide = () => places.filter((place) => place.scrollWidth > place.clientWidth);
  for (const place of places) place.className = place.dataset.kind ?? "";
  for (const place of tooWide()) place.classList.add("tight");
  for (const place of tooWide()) {
    place.classList.add(...(place.dataset.kind === "table" && matchMedia(PHONE).matches ? ["folded"] : ["grid", "wide"]));
  }
  for (const place of places.filter((place) => place.querySelector("tbody + tbody"))) {
    const widths = Array.from(place.querySelectorAll("thead th"), (heading) => heading.getBoundingClientRect().width);
    const first = /** @type {HTMLElement} */ (place.querySelector("tbody"));
    place.style.setProperty("--columns", widths.map((width) => `minmax(min-content, ${width}fr)`).join(" "));
    place.style.setProperty("--width", `${first.getBoundingClientRect().width}px`);
    place.style.setProperty("--row-height", `${first.offsetHeight / BATCH_ROWS}px`);
    place.classList.add("long");
  }
}
