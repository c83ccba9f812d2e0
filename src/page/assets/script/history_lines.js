// A history's lines as figures, in values or as ratios to the baseline.

import { addressOf, setting } from "./address.js";
import { data } from "./data.js";
import { decimal } from "./format.js";
import { benchmarkOf, pickedScopes } from "./scopes.js";

/** @import { History, HistoryMetric, Line, Step } from "./data.js" */

const RATIO_PLACES = 4;
const TIME_UNITS = /** @type {const} */ ([[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]]);
const exactFormat = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

/**
 * @param {History} history
 * @returns {boolean}
 */
export function showsRatios(history) {
  return (setting("as") ?? (history.opensOnValues ? "values" : "ratios")) === "ratios";
}

/**
 * Whether a line is of a picked benchmark. With none picked, every line is.
 * @returns {(line: Line) => boolean}
 */
export function pickedLineTest() {
  const picked = new Set(pickedScopes());
  return (line) => picked.size === 0 || picked.has(line.scope);
}

/**
 * @param {Line} line
 * @returns {string}
 */
export function lineName(line) {
  return line.name ?? data.scopes[line.scope].name;
}

/**
 * Not if it is zero at the baseline, or was added after it.
 * @param {History} history
 * @param {Line} line
 * @returns {boolean}
 */
export function hasRatios(history, line) {
  return Boolean(line.values[history.baseline]);
}

/**
 * @param {History} history
 * @param {Line} line
 * @param {number} step
 * @returns {number | null}
 */
export function ratioAt(history, line, step) {
  const [value, base] = [line.values[step], line.values[history.baseline]];
  return value === null || !base ? null : value / base;
}

/**
 * @param {number} ratio
 * @returns {string}
 */
export function ratioText(ratio) {
  return decimal(ratio, RATIO_PLACES);
}

/**
 * A value with every digit that was measured.
 * @param {History} history
 * @param {Line} line
 * @param {number} value
 * @returns {string}
 */
export function exactValue(history, line, value) {
  const metric = history.metrics[line.metric];
  if (metric.isRate) return `${decimal(value * 100, RATIO_PLACES)}%`;
  // The further digits of a mean time are noise.
  if (metric.isTime) return measure(value, metric);
  return Number.isInteger(value) ? decimal(value, 0) : exactFormat.format(value);
}

/**
 * A value as the command prints it: to five significant digits, and never fewer than its whole part has.
 * @param {number} value
 * @param {boolean} isRate
 * @returns {string}
 */
export function roundedValue(value, isRate) {
  if (isRate) return `${decimal(value * 100, 2)}%`;
  const places = Number.isInteger(value) ? 0 : 4 - Math.floor(Math.log10(Math.abs(value)));
  return decimal(value, Math.max(0, Math.min(12, places)));
}

/**
 * A rounded value with its unit.
 * @param {number} value
 * @param {HistoryMetric} metric
 * @returns {string}
 */
export function measure(value, { isRate, isTime, unit }) {
  const [size, shown] = (isTime && TIME_UNITS.find(([size]) => Math.abs(value) >= size)) || [1, unit];
  return [roundedValue(value / size, isRate), shown].filter(Boolean).join("\u00a0");
}

/**
 * @param {Step} step
 * @returns {string}
 */
export function stepText(step) {
  return [step.date, step.label].filter(Boolean).join(" ");
}

/**
 * What the address calls a step: its label, and its number too if an earlier step has the same label.
 * @param {History} history
 * @param {number} at
 * @returns {string}
 */
export function stepName(history, at) {
  const { label, n } = history.steps[at];
  return history.steps.findIndex((step) => step.label === label) === at ? label : `${label}.${n}`;
}

/**
 * @param {History} history
 * @param {Line} line
 * @param {number} [step] The one to mark.
 * @returns {string}
 */
export function lineAddress(history, line, step) {
  const marked = step === undefined ? null : `charts:${stepName(history, step)}`;
  return addressOf({ section: "charts", metric: history.metrics[line.metric].name, benchmark: benchmarkOf(line.scope), as: setting("as"), step: marked });
}
