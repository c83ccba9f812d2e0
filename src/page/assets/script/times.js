// What the time did in a comparison whose two sides have pyperf's timings.

import { addressOf } from "./address.js";
import { changeLabel } from "./change_label.js";
import { data } from "./data.js";
import { link } from "./dom.js";
import { TOTAL, currentScope } from "./scopes.js";
import { drawTable, numberColumn, textColumn } from "./table.js";

/** @import { Times } from "./data.js" */

/**
 * @param {Times} times
 * @param {number} limit
 * @returns {import("./dom.js").Child}
 */
export function timesTable({ summary, rows: all }, limit) {
  const scope = currentScope();
  const rows = all.filter(({ benchmark }) => scope === TOTAL || benchmark === data.scopes[scope].name);
  const label = (/** @type {number} */ size) => changeLabel(size, false, "higher");
  /** @type {(row: Times["rows"][number]) => import("./dom.js").Child} */
  const drawName = ({ benchmark }) => (data.scopes.some(({ name }) => name === benchmark) ? link(addressOf({ benchmark }), benchmark) : benchmark);
  /** @type {import("./table.js").Column<Times["rows"][number]>[]} */
  const columns = [
    textColumn("Benchmark", "The name that its counts have, or else pyperf's.", (row) => row.benchmark, drawName),
    numberColumn("Time", "How much longer it took in head. One run's time can be off by several percent.", (row) => row.time, label),
    numberColumn("Instructions", "How many more instructions it ran. Blank if it was not counted.", (row) => row.instructions, label),
  ];
  if (all.some(({ machine }) => machine !== null)) columns.push(textColumn("Machine", "Where both sides were timed.", (row) => row.machine));
  if (scope !== TOTAL) return rows.length > 0 && drawTable({ id: "times", title: "Time", columns, rows });
  return drawTable({ id: "times", title: "Time", note: summary, columns, rows, limit });
}
