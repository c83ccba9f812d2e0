// A history as tables: each step's values, the largest steps, and the commits.

import { explanation, html } from "./dom.js";
import { LEAST_VISIBLE, decimal } from "./format.js";
import { changeBetween } from "./change_label.js";
import { moveColumns } from "./history_columns.js";
import { exactValue, hasRatios, lineName, ratioAt, ratioText, showsRatios, stepText } from "./history_lines.js";
import { drawTable, numberColumn, textColumn } from "./table.js";

/** @import { History, Line, Move, Step } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Column, Listing } from "./table.js" */

const STEPS_SHOWN = 100;

/**
 * @param {History} history
 * @param {Line[]} lines
 * @returns {Child[]}
 */
export function valuesTable(history, lines) {
  const lacksRatios = (/** @type {Line} */ line) => showsRatios(history) && !hasRatios(history, line);
  const columns = lines.map((line) => {
    const name = lineName(line);
    if (showsRatios(history) && hasRatios(history, line)) {
      return numberColumn(name, `The ratio in ${name}.`, (/** @type {number} */ step) => ratioAt(history, line, step), ratioText);
    }
    return numberColumn(lacksRatios(line) ? `${name} (values)` : name, `The value in ${name}.`, (/** @type {number} */ step) => line.values[step], (value) => exactValue(history, line, value));
  });
  /** @type {Column<number>} */
  const steps = { title: "Step", about: "Its date and commit.", isText: true, value: (step) => step, draw: (step) => stepText(history.steps[step]) };
  const rows = Array.from(history.steps.keys()).filter((step) => lines.some((line) => line.values[step] !== null));
  const blank = history.steps.length - rows.length;
  const about = blank > 0 ? `Steps without a value here are left out: ${blank} of ${history.steps.length}.` : undefined;
  return [
    lines.some(lacksRatios) && explanation("A column marked (values) has no ratios, as the baseline has nothing to divide it by."),
    drawTable({ id: "values", title: "At each step, newest first", about, columns: [steps, ...columns], rows: rows.reverse(), limit: STEPS_SHOWN, isGrid: true }),
  ];
}

/**
 * The rule and the order are those of `largest_steps` in the command's JSON, which has only the lines that it prints.
 * @param {History} history
 * @param {(line: Line) => boolean} isKept
 * @returns {Move[]}
 */
function largestMoves(history, isKept) {
  const moves = history.lines.flatMap((line, at) => {
    if (!isKept(line)) return [];
    const measured = line.values.flatMap((value, step) => (value === null ? [] : { value, step, range: line.ranges?.[step] ?? 0 }));
    return measured.slice(1).flatMap(({ value: after, step, range }, earlier) => {
      const before = measured[earlier].value;
      const isVisible = Math.abs(changeBetween(before, after, history.metrics[line.metric].isRate) ?? 0) >= LEAST_VISIBLE;
      const isAcrossBreak = line.breaks?.some((at) => measured[earlier].step < at && at <= step);
      if (!isVisible || isAcrossBreak || Math.abs(after - before) <= range + measured[earlier].range) return [];
      const size = Math.abs(Math.log(after / before));
      return { line: at, step, before, after, size: Number.isFinite(size) ? size : 0 };
    });
  });
  return moves.sort((one, other) => other.size - one.size);
}

/**
 * @param {History} history
 * @param {(line: Line) => boolean} isKept
 * @returns {HTMLElement}
 */
export function largestSteps(history, isKept) {
  const rows = largestMoves(history, isKept);
  if (rows.length === 0) return html("p", { class: "empty" }, "Nothing moved from one step to the next, beyond the range of the repeats.");
  /** @type {Column<Move>} */
  const step = { title: "Step", about: "The date and commit at which it moved.", isText: true, value: (move) => move.step, draw: (move) => stepText(history.steps[move.step]) };
  const about = "The largest moves that go beyond the range of the repeats, whether or not they lasted.";
  const columns = moveColumns(history, ["Before", "Its value at the last step before that has one."], ["After", "Its value at the step."]);
  return drawTable({ id: "steps", title: "From one step to the next", about, columns: [...columns, step], rows });
}

/**
 * @param {Step[]} steps Oldest first.
 * @returns {Listing<Step>}
 */
export function commitListing(steps) {
  /** @type {Column<Step>[]} */
  const all = [
    textColumn("Commit", "The commit that was measured, or the name of the step.", (step) => step.commit ?? step.label),
    numberColumn("n", "The step's number, which --baseline takes.", (step) => step.n, (n) => decimal(n, 0)),
    textColumn("Date", "The day of the commit.", (step) => step.date),
    textColumn("Subject", "The first line of the commit's message.", (step) => step.subject),
  ];
  const columns = all.filter((column) => steps.some((step) => column.value(step) !== null));
  return { id: "commits", title: "Steps, newest first", columns, rows: steps.toReversed(), limit: STEPS_SHOWN };
}
