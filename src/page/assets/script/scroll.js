// The reader's place. It is counted from a table, a chart or a row, and not from the top of the page, so that it holds
// when what is above changes, and on a screen of another width.

import { amend, setting, tableSetting } from "./address.js";
import { rowAbove, rowAt } from "./table_body.js";

const SETTLE_MILLISECONDS = 150;
/** How far down the window a reader is taken to look. */
const READING_LINE = 1 / 3;

/** @returns {HTMLElement[]} */
function landmarks() {
  return Array.from(document.querySelectorAll("main [data-place]"), (element) => /** @type {HTMLElement} */ (element));
}

/**
 * The tables that scroll by themselves, each with its name in the address.
 * @returns {[string, Element][]}
 */
function grids() {
  return Array.from(document.querySelectorAll("[data-table] > .grid"), (grid) => [grid.parentElement?.dataset.table ?? "", grid]);
}

/**
 * `LANDMARK_ROW_PIXELS`, where rows count from 1 and 0 is the landmark itself. Null at the top of the page.
 * @returns {string | null}
 */
export function currentPlace() {
  if (scrollY === 0) return null;
  const [marks, line] = [landmarks(), innerHeight * READING_LINE];
  const mark = marks.findLast((mark) => mark.getBoundingClientRect().top <= line) ?? marks[0];
  const found = mark.getBoundingClientRect().top < 0 ? rowAbove(mark, line) : undefined;
  return `${mark.dataset.place}_${found ? found.at + 1 : 0}_${-Math.round((found?.row ?? mark).getBoundingClientRect().top)}`;
}

/**
 * Takes what `currentPlace` gives, or a landmark's bare name.
 * @param {string | null} place
 * @returns {boolean} Whether this view has the place.
 */
export function goTo(place) {
  const [, name = place, row, past] = place?.match(/^(.*)_(\d+)_(-?\d+)$/s) ?? [];
  const mark = landmarks().find((mark) => mark.dataset.place === name);
  if (!mark) return false;
  const target = Number(row) > 0 ? rowAt(mark, Number(row) - 1) : undefined;
  if (target || row === "0") scrollBy(0, (target ?? mark).getBoundingClientRect().top + Number(past));
  else mark.scrollIntoView();
  return true;
}

/** @returns {void} */
export function saveScroll() {
  const moved = grids().filter(([, grid]) => grid.scrollLeft > 0 || grid.scrollTop > 0);
  const pan = moved.map(([id, grid]) => `${id}:${Math.round(grid.scrollLeft)}_${Math.round(grid.scrollTop)}`);
  amend({ scroll: currentPlace(), pan });
}

/** @returns {void} */
export function restoreGrids() {
  for (const [id, grid] of grids()) {
    const [left, top] = (tableSetting("pan", id) ?? "0_0").split("_").map(Number);
    grid.scrollTo(left, top);
  }
}

/** @returns {void} */
export function restoreScroll() {
  if (!goTo(setting("scroll"))) scrollTo(0, 0);
}

/**
 * Makes a change to the view without moving what the reader looks at.
 * @param {() => void} change
 * @param {string} [controlId] A control that is to stay where it is on the screen.
 * @returns {void}
 */
export function keepingPlace(change, controlId = "") {
  const [place, position, top] = [currentPlace(), scrollY, document.getElementById(controlId)?.getBoundingClientRect().top];
  change();
  const control = document.getElementById(controlId);
  if (control && top !== undefined) {
    // A column's heading may have been held at the top of the window. From here it is above its first rows.
    scrollTo(0, 0);
    control.closest(".grid")?.scrollTo({ top: 0 });
    scrollTo(0, control.getBoundingClientRect().top - top);
  } else if (!goTo(place)) {
    scrollTo(0, position);
  }
  saveScroll();
}

/** @returns {void} */
export function watchScroll() {
  history.scrollRestoration = "manual";
  let timer = 0;
  // Browsers limit how often an address may change, and not all of them say when scrolling has ended.
  const saveSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(saveScroll, SETTLE_MILLISECONDS);
  };
  window.addEventListener("scroll", saveSoon, { capture: true });
  window.addEventListener("scrollend", saveScroll, { capture: true });
  document.addEventListener("click", saveScroll, { capture: true });
}
