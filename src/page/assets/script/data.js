// What the page has embedded. The Rust types of the same names say what each field means.

import { byId } from "./dom.js";

/** @typedef {number | string} Amount A count that a number would round comes as its digits. */
/** @typedef {Amount[]} Strip One amount for each scope, with `-n` in place of n zeros and none at the end. */
/** @typedef {"higher" | "lower" | null | undefined} Worse */
/** @typedef {"count" | "share" | "cumulative" | "rate" | "quotient" | "mostly" | "doubt"} Figure */
/** @typedef {{title: string, about: string, figure: Figure, of: number, over?: number, worse?: Worse | "byRow"}} CountColumn */
/** @typedef {{name: string, family?: string, about?: string, worse?: Worse, counts: Strip[][]}} CountRow */
/**
 * @typedef {object} CountTable
 * @property {string} id
 * @property {string} title
 * @property {string} about
 * @property {string} [leftOut]
 * @property {string} [home]
 * @property {string} rowsAre
 * @property {CountColumn[]} columns
 * @property {CountRow[]} rows
 * @property {Strip[]} [whole]
 * @property {boolean} isFixedList
 */
/** @typedef {{id: string, title: string, tables: CountTable[]}} CountSection */

/** @typedef {{id: string, title: string, about: string, effectTitle: string}} MoverGroup */
/**
 * @typedef {object} Mover
 * @property {string} name
 * @property {number} base
 * @property {number} head
 * @property {number} effect
 * @property {string} [family]
 * @property {Worse} [worse]
 * @property {boolean} [isJoined]
 * @property {string} [counterpart]
 * @property {[number, number]} [rateAndMix]
 * @property {[string, number][]} [benchmarks]
 */
/** @typedef {{summary: string, rows: {benchmark: string, machine: string | null, time: number, instructions: number | null}[]}} Times */
/**
 * @typedef {object} Changes
 * @property {Times | null} times
 * @property {MoverGroup[]} groups
 * @property {Record<string, Mover[]>[]} movers
 * @property {Record<string, number | null>} geometricMeans
 */

/**
 * @typedef {object} FunctionRow A run's has a value and a share, and a comparison's base, head and an effect.
 * @property {string} name
 * @property {string} file
 * @property {number} line
 * @property {string} benchmark
 * @property {[number, number, number][]} [sites]
 * @property {boolean} [areCandidates]
 * @property {number} [value]
 * @property {number | null} [share]
 * @property {number | null} [base]
 * @property {number | null} [head]
 * @property {number} [effect]
 */
/** @typedef {{table: string, row: string, counted: string, lists: {functions: FunctionRow[], caveats?: string[]}[]}} FunctionTopic */

/** @typedef {{n: number, label: string, commit: string | null, date: string | null, subject: string | null}} Step */
/** @typedef {{name: string, about: string, isRate: boolean, isTime: boolean, unit: string, worse: Worse}} HistoryMetric */
/** @typedef {{metric: number, scope: number, name?: string, values: (number | null)[], deviations?: (number | null)[], ranges?: number[], breaks?: number[]}} Line */
/** @typedef {{line: number, step: number, before: number, after: number}} Move */
/** @typedef {Move & {size: number, confirmed: boolean, timeChange: number | null, countsFlat: boolean | null, bisect?: string, movers: [string, number, number][]}} LastingChange */
/** @typedef {LastingChange & {end: number, ranges: [string, string]}} Episode */
/**
 * @typedef {object} History
 * @property {Step[]} steps
 * @property {number} baseline
 * @property {boolean} opensOnValues
 * @property {HistoryMetric[]} metrics
 * @property {Line[]} lines
 * @property {{range: string, changes: LastingChange[]}[]} commits
 * @property {Episode[]} episodes
 * @property {{line: number, jumps: number, least: number, greatest: number}[]} unstable
 */

/** @typedef {{name: string, summary: string, processes?: (number | null)[]}} Scope The first is the total, and the rest are benchmarks. */
/**
 * @typedef {object} Data
 * @property {string} title
 * @property {Scope[]} scopes
 * @property {{outcome: string, title: string, lines: string[]} | null} verdict
 * @property {{benchmarks: string[]}[]} caveats In the order in which the page lists them.
 * @property {CountSection[]} [sections]
 * @property {FunctionTopic[]} [functions]
 * @property {Changes} [changes]
 * @property {History} [history]
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");
