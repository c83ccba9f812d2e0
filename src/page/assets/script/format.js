// Numbers as text, digit for digit as the commands print them.

/** The least fraction that does not print as 0.0%. */
export const LEAST_VISIBLE = 0.0005;

/** @type {Map<number, Intl.NumberFormat>} */
const formatsByPlaces = new Map();
const compactFormat = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * Rounds the exact binary value half to even, as Python does. Zero never has a sign.
 * @param {import("./data.js").Amount} value
 * @param {number} places
 * @returns {string}
 */
export function decimal(value, places) {
  const format =
    formatsByPlaces.get(places) ??
    new Intl.NumberFormat("en-US", {
      minimumFractionDigits: places,
      maximumFractionDigits: places,
      roundingMode: "halfEven",
      signDisplay: "negative",
    });
  formatsByPlaces.set(places, format);
  // Given a number, the format would round its shortest spelling and not its exact value.
  return format.format(/** @type {`${number}`} */ (typeof value === "string" ? value : value.toFixed(60)));
}

/**
 * @param {number} value
 * @param {number} places
 * @returns {string}
 */
function signed(value, places) {
  const text = decimal(value, places);
  return value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

/**
 * The difference between two counts, which scaling may have left with a half.
 * @param {number} difference
 * @returns {string}
 */
export function wholeDifference(difference) {
  return signed(Math.sign(difference) * Math.round(Math.abs(difference)), 0);
}

/**
 * @param {number} fraction
 * @returns {string}
 */
export function percent(fraction) {
  return `${decimal(fraction * 100, 1)}%`;
}

/**
 * The difference between two rates.
 * @param {number} difference
 * @returns {string}
 */
export function points(difference) {
  return `${signed(difference * 100, 1)} pt`;
}

/**
 * Infinite for what is new, and -1 for what vanished, so that both sort where they belong.
 * @param {number} base
 * @param {number} head
 * @returns {number}
 */
export function relativeChange(base, head) {
  return head === base ? 0 : (head - base) / Math.abs(base);
}

/**
 * @param {number} fraction
 * @returns {string}
 */
export function change(fraction) {
  if (!Number.isFinite(fraction)) return "new";
  if (fraction === -1) return "vanished";
  // What still runs has not fallen by 100%.
  return `${signed((fraction > -1 ? Math.max(fraction, -0.999) : fraction) * 100, 1)}%`;
}

/**
 * Such as 1.25M, where there is no room for every digit.
 * @param {number} value
 * @returns {string}
 */
export function compact(value) {
  return compactFormat.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${decimal(count, 0)} ${noun}${count === 1 ? "" : "s"}`;
}
