// The benchmarks behind a figure. Each column of them is headed by the figure that it is about.

import { addressOf } from "./address.js";
import { BASE, HEAD, count, rowSettings } from "./counts.js";
import { data } from "./data.js";
import { figureList, link } from "./dom.js";
import { LEAST_VISIBLE, compact, percent, points } from "./format.js";
import { TOTAL, benchmarkScopes } from "./scopes.js";
import { textColumn } from "./table.js";

/** @import { CountColumn, CountRow } from "./data.js" */
/** @import { Column } from "./table.js" */
/** @typedef {[string, number][]} Parts Benchmarks, each with its part of an amount. */

const BENCHMARKS_NAMED = 3;

/**
 * The few benchmarks that pull hardest the way that the total went.
 * @param {(scope: number) => number} amountIn
 * @returns {Parts}
 */
export function leadingParts(amountIn) {
  const total = amountIn(TOTAL);
  // Scaling leaves fractions of a count.
  if (Math.abs(total) < 0.5) return [];
  /** @type {Parts} */
  const parts = benchmarkScopes.map((scope) => [data.scopes[scope].name, amountIn(scope)]);
  const visible = parts.filter(([, amount]) => amount / total >= LEAST_VISIBLE && Math.abs(amount) >= 0.5);
  return visible.sort(([, one], [, other]) => (other - one) / total).slice(0, BENCHMARKS_NAMED);
}

/**
 * A benchmark's part in the change of a rate: what it gained, beyond what base's overall rate would have given it. So
 * it has a part if its own rate moved, and also if it has an unusual rate and ran more or less. The parts add up to
 * the total's, which for a hit rate is the hits that `changes` says were gained or lost.
 * @param {CountRow} row
 * @param {CountColumn} rate
 * @returns {(scope: number) => number}
 */
export function partInRate(row, { of, over = 0 }) {
  const baseRate = count(row, of, BASE, TOTAL) / count(row, over, BASE, TOTAL);
  return (scope) => difference(row, of, scope) - baseRate * difference(row, over, scope);
}

/**
 * @param {CountRow} row
 * @param {number} measure
 * @param {number} scope
 * @returns {number}
 */
export function difference(row, measure, scope) {
  return count(row, measure, HEAD, scope) - count(row, measure, BASE, scope);
}

/**
 * @param {number} amount
 * @returns {string}
 */
export function compactDifference(amount) {
  return `${amount > 0 ? "+" : ""}${compact(Math.round(amount))}`;
}

/**
 * @template Row
 * @param {string} title
 * @param {string} about
 * @param {(row: Row) => Parts} partsOf
 * @param {(amount: number, row: Row) => string} format
 * @param {(row: Row) => import("./address.js").Settings | undefined} viewOf Where each benchmark's link leads.
 * @returns {Column<Row>}
 */
export function behindColumn(title, about, partsOf, format, viewOf) {
  /** @type {(row: Row) => HTMLElement} */
  const draw = (row) => figureList(partsOf(row).map(([benchmark, amount]) => [link(addressOf({ ...viewOf(row), benchmark }), benchmark), `\u00a0${format(amount, row)}`]));
  return textColumn(title, about, (row) => partsOf(row)[0]?.[0] ?? null, draw);
}

/**
 * For one run's count, for the difference of a count, or for the change of a rate.
 * @param {string} tableId
 * @param {CountColumn} column
 * @returns {Column<{row: CountRow}>}
 */
export function mostlyColumn(tableId, column) {
  const { title, about, of, over } = column;
  const view = (/** @type {{row: CountRow}} */ { row }) => rowSettings(tableId, row.name);
  if (!data.changes) {
    return behindColumn(title, about, ({ row }) => leadingParts((scope) => count(row, of, BASE, scope)), (amount, { row }) => percent(amount / count(row, of, BASE, TOTAL)), view);
  }
  if (over === undefined) {
    const aboutDifference = "The benchmarks that account for most of the difference, each with its own.";
    return behindColumn("Difference mostly in", aboutDifference, ({ row }) => leadingParts((scope) => difference(row, of, scope)), compactDifference, view);
  }
  /** @type {(amount: number, item: {row: CountRow}) => number} */
  const inPoints = (amount, { row }) => amount / count(row, over, HEAD, TOTAL);
  /** @type {(item: {row: CountRow}) => Parts} */
  const parts = (item) => {
    const [part, isVisible] = [partInRate(item.row, column), (/** @type {number} */ amount) => Math.abs(inPoints(amount, item)) >= LEAST_VISIBLE];
    return Number.isFinite(inPoints(part(TOTAL), item)) && isVisible(part(TOTAL)) ? leadingParts(part).filter(([, amount]) => isVisible(amount)) : [];
  };
  const aboutRate = "The benchmarks that moved it most, by their own rate or by running more or less, each with its part of the change.";
  return behindColumn("Change mostly in", aboutRate, parts, (amount, item) => points(inPoints(amount, item)), view);
}
