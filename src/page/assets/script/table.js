// A table that sorts by value, explains its columns, and says when it shows only some of its rows.

import { adjust, changedTable, tableSetting } from "./address.js";
import { button } from "./controls.js";
import { explanation, html } from "./dom.js";
import { counted } from "./format.js";
import { tableBodies } from "./table_body.js";

const USUAL_ROWS = 50;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} about One plain sentence.
 * @property {(row: Row) => number | string | null} value What the column sorts by. Null is a blank cell.
 * @property {(row: Row) => import("./dom.js").Child} draw Called only for the cells that are shown and not blank.
 * @property {boolean} [isText]
 */

/**
 * @template Row
 * @typedef {Omit<Column<Row>, "value"> & {value: (row: Row) => number | null}} NumberColumn
 */

/**
 * @template Row
 * @typedef {object} Listing
 * @property {string} id Names the table in the address.
 * @property {string} title
 * @property {string} [about]
 * @property {string} [note] About these rows, such as which are left out. It may hold the input's words.
 * @property {Column<Row>[]} columns The first holds the rows' names.
 * @property {Row[]} rows
 * @property {number} [limit] How many rows show until the reader asks for all.
 * @property {import("./dom.js").Child} [controls]
 * @property {(row: Row) => boolean} [isCurrent] Marks the picked benchmark among the others.
 * @property {boolean} [isGrid] Whether it has many columns of one kind, and so scrolls sideways even on a phone.
 */

/**
 * @template Row
 * @param {string} title
 * @param {string} about
 * @param {(row: Row) => number | null} value
 * @param {(value: number) => import("./dom.js").Child} format
 * @returns {Column<Row>}
 */
export function numberColumn(title, about, value, format) {
  return { title, about, value, draw: (row) => format(value(row) ?? 0) };
}

/**
 * @template Row
 * @param {string} title
 * @param {string} about
 * @param {(row: Row) => string | null} value
 * @param {(row: Row) => import("./dom.js").Child} draw
 * @returns {Column<Row>}
 */
export function textColumn(title, about, value, draw = value) {
  return { title, about, value, draw, isText: true };
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {Column<Row>} column
 * @returns {"ascending" | "descending" | undefined}
 */
function sortDirection(listing, column) {
  const sort = tableSetting("sort", listing.id);
  if (sort === column.title) return "ascending";
  return sort === `-${column.title}` ? "descending" : undefined;
}

/**
 * Blank cells stay last in either direction.
 * @template Row
 * @param {Listing<Row>} listing
 * @returns {Row[]}
 */
function sortedRows(listing) {
  const column = listing.columns.find((column) => sortDirection(listing, column));
  if (!column) return listing.rows;
  const sign = sortDirection(listing, column) === "ascending" ? 1 : -1;
  const collator = new Intl.Collator("en", { numeric: true });
  // Without its commas, the collator takes the 1,024 in a name for one number.
  const sortKey = (/** @type {string | number | null} */ value) => (typeof value === "string" ? value.replace(/(?<=\d),(?=\d{3})/g, "") : value);
  const keyed = listing.rows.map((row) => ({ row, key: sortKey(column.value(row)) }));
  keyed.sort(({ key: one }, { key: other }) => {
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    if (typeof one === "string") return sign * collator.compare(one, String(other));
    return one === other ? 0 : sign * (one - Number(other));
  });
  return keyed.map(({ row }) => row);
}

/**
 * Numbers sort largest first and words from A, and then the other way.
 * @template Row
 * @param {Listing<Row>} listing
 * @param {Column<Row>} column
 * @param {number} at
 * @returns {HTMLElement}
 */
function columnHeading(listing, column, at) {
  const direction = sortDirection(listing, column);
  const descendsNext = direction ? direction === "ascending" : !column.isText;
  const id = `sort-${listing.id}-${at}`;
  const sort = () => adjust(changedTable("sort", listing.id, `${descendsNext ? "-" : ""}${column.title}`), id);
  const attributes = { scope: "col", class: column.isText && "text", title: column.about, "aria-sort": direction };
  return html("th", attributes, button(id, column.title, sort));
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {Row} row
 * @returns {HTMLElement}
 */
function tableRow(listing, row) {
  const cells = listing.columns.map((column, at) => {
    const content = column.value(row) !== null && column.draw(row);
    if (at === 0) return html("th", { scope: "row" }, content);
    return html("td", { class: column.isText ? "text" : content === "0" && "zero", "data-label": !listing.isGrid && column.title }, content);
  });
  return html("tr", { "aria-current": listing.isCurrent?.(row) }, ...cells);
}

/**
 * Says that a list is cut, beside the button that shows the rest.
 * @param {string} id
 * @param {number} limit
 * @param {number} length
 * @param {string} noun
 * @returns {import("./dom.js").Child}
 */
export function extent(id, limit, length, noun) {
  const [showsAll, buttonId] = [tableSetting("rows", id) === "all", `rows-${id}`];
  const toggle = showsAll
    ? button(buttonId, "Show fewer", () => adjust(changedTable("rows", id, null), buttonId))
    : button(buttonId, "Show all", () => adjust(changedTable("rows", id, "all")));
  return length > limit && html("p", { class: "extent" }, `${showsAll ? "All" : `The first ${limit} of`} ${counted(length, noun)}. `, toggle);
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @returns {HTMLElement}
 */
export function drawTable(listing) {
  const { id, columns, rows, limit = USUAL_ROWS } = listing;
  const notes = [listing.about && explanation(listing.about), listing.note && html("p", { class: "about note" }, listing.note)];
  const section = html("section", { "data-table": id, "data-place": id }, html("h3", {}, listing.title), ...notes);
  if (rows.length === 0) {
    section.append(html("p", { class: "empty" }, "Nothing was counted."));
    return section;
  }
  const showsAll = tableSetting("rows", id) === "all";
  const bodies = tableBodies(sortedRows(listing).slice(0, showsAll ? Infinity : limit), (row) => tableRow(listing, row));
  const head = html("thead", {}, html("tr", {}, ...columns.map((column, at) => columnHeading(listing, column, at))));

  const kind = listing.isGrid ? "grid" : "table";
  const meanings = columns.flatMap((column) => [html("dt", {}, column.title), html("dd", {}, column.about)]);
  section.append(
    listing.controls || "",
    html("p", { class: "about sideways" }, `${counted(columns.length - 1, "column")}: scroll sideways for the rest.`),
    html("div", { class: kind, "data-kind": kind }, html("table", { "aria-label": listing.title }, head, ...bodies)),
    html(
      "footer",
      {},
      extent(id, limit, rows.length, "row"),
      html("details", {}, html("summary", {}, "What the columns mean"), html("dl", {}, ...meanings)),
    ),
  );
  return section;
}
