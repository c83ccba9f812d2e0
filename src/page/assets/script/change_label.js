// A change between two figures, as a number and as a label.

import { html } from "./dom.js";
import { change, points, relativeChange } from "./format.js";

/** @import { Worse } from "./data.js" */

/**
 * In points for a percentage, and otherwise relative. What only one side has is an infinite change.
 * @param {number | null} base
 * @param {number | null} head
 * @param {boolean} inPoints
 * @returns {number | null}
 */
export function changeBetween(base, head, inPoints) {
  if (base === null) return head === null ? null : Infinity;
  if (head === null) return -Infinity;
  return inPoints ? head - base : relativeChange(base, head);
}

/**
 * @param {number} size
 * @param {Worse} worse
 * @returns {"worse" | "better" | "neutral"}
 */
export function judgement(size, worse) {
  if (!worse) return "neutral";
  return size > 0 === (worse === "higher") ? "worse" : "better";
}

/**
 * A word or a signed figure, coloured if it is for the better or the worse.
 * @param {number} size
 * @param {boolean} inPoints
 * @param {Worse} worse
 * @returns {HTMLElement}
 */
export function changeLabel(size, inPoints, worse) {
  const text = inPoints && Number.isFinite(size) ? points(size) : change(size === -Infinity ? -1 : size);
  return html("span", { class: text.startsWith("0.0") ? "zero" : `${judgement(size, worse)}${/\d/.test(text) ? "" : " word"}` }, text);
}
