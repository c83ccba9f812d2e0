"use strict";

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(root, selector) {
  return Array.from(root.querySelectorAll(selector));
}

/**
 * The number that a cell shows, such as 1,024, +3.5%, -2.0 pt or "<= 16"; NaN for words.
 * @param {string} text
 * @returns {number}
 */
function numberIn(text) {
  const digits = /^(?:<= )?([+-]?[\d,]+(?:\.\d+)?)(?:%| pt)?$/.exec(text);
  if (digits) return Number(digits[1].replaceAll(",", ""));
  return { new: Infinity, vanished: -100 }[text] ?? NaN;
}

/**
 * Numbers sort largest first and words from A, then the other way. Blanks stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} header
 * @returns {void}
 */
function sortBy(table, header) {
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const text = row.cells[header.cellIndex].textContent ?? "";
    return { row, text, number: numberIn(text) };
  });
  const numeric = entries.every(({ text, number }) => text === "" || !Number.isNaN(number));
  const previous = header.getAttribute("aria-sort");
  const ascending = previous ? previous === "descending" : !numeric;
  entries.sort((one, other) => {
    if (one.text === "" || other.text === "") return Number(one.text === "") - Number(other.text === "");
    const order = numeric ? one.number - other.number : one.text.localeCompare(other.text);
    return (ascending ? order : -order) || 0;
  });
  for (const other of all(table, "th")) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  table.tBodies[0].append(...entries.map(({ row }) => row));
}

/**
 * Keeps the rows that hold the searched text, and whole subsections whose heading does.
 * @returns {void}
 */
function filter() {
  const wanted = search.value.trim().toLowerCase();
  /** @type {(element: Element | null | undefined) => boolean} */
  const matches = (element) => (element?.textContent ?? "").toLowerCase().includes(wanted);
  for (const table of all(document, ".table")) {
    const whole = wanted === "" || matches(table.closest("section")?.querySelector(":scope > h3"));
    const rows = all(table, "tbody tr");
    for (const row of rows) row.hidden = !whole && !Array.from(row.children).some(matches);
    table.hidden = rows.every((row) => row.hidden);
  }
  /** @type {(root: ParentNode) => number} */
  const shownIn = (root) => all(root, "tbody tr:not([hidden])").filter((row) => !row.closest("details[hidden]")).length;
  for (const section of all(document, "main section")) section.hidden = wanted !== "" && shownIn(section) === 0;
  for (const extra of all(document, "figure, .figures, .explanation")) extra.hidden = wanted !== "";
  const found = shownIn(document);
  for (const status of all(document, "#matches")) status.textContent = wanted ? `${found} row${found === 1 ? "" : "s"}` : "";
}

/**
 * Replaces a list of folds with a menu that shows one of them.
 * @param {HTMLElement} choice
 * @returns {void}
 */
function addPicker(choice) {
  const folds = all(choice, ":scope > details");
  const menu = document.createElement("select");
  menu.append(new Option("Pick one", ""), ...folds.map((fold) => new Option(fold.querySelector("summary")?.textContent ?? "", fold.id)));
  const show = () => {
    for (const fold of folds) fold.hidden = !fold.toggleAttribute("open", fold.id === menu.value);
    if (search.value) filter();
  };
  menu.addEventListener("change", show);
  const label = document.createElement("label");
  label.append(`${choice.dataset.label} `, menu);
  choice.prepend(label);
  show();
}

/**
 * Brings a link's target into view, even if the search or a menu has hidden it.
 * @param {string} hash
 * @returns {void}
 */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (search.value) {
    search.value = "";
    filter();
  }
  const menu = target.closest(".choice")?.querySelector("select");
  if (menu) {
    menu.value = target.id;
    menu.dispatchEvent(new Event("change"));
  }
  // After the browser's own jump, which would leave a menu under the header.
  requestAnimationFrame(() => (menu ?? target).scrollIntoView());
}

for (const table of document.querySelectorAll("table")) {
  for (const header of table.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => sortBy(table, header));
  }
}
all(document, ".choice").forEach(addPicker);
search.addEventListener("input", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
  if (link) reveal(link.getAttribute("href") ?? "");
});
window.addEventListener("hashchange", () => reveal(location.hash));
document.getElementById("theme")?.addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});
document.getElementById("controls")?.removeAttribute("hidden");
reveal(location.hash);
