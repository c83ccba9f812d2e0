// What a history opens on: its lasting changes by commit, its episodes, and the benchmarks that are too unstable to have any.

import { addressOf, adjust, setting } from "./address.js";
import { changeBetween, changeLabel, judgement } from "./change_label.js";
import { switcher } from "./controls.js";
import { breakable, explanation, figureList, html, link } from "./dom.js";
import { counted, decimal } from "./format.js";
import { chartGroup } from "./history_charts.js";
import { levelColumn, lineColumns, metricOf, moveColumns } from "./history_columns.js";
import { lineAddress, pickedLineTest, roundedValue, stepText } from "./history_lines.js";
import { largestSteps } from "./history_values.js";
import { drawTable, numberColumn, textColumn } from "./table.js";
import { verdictBox } from "./verdict.js";

/** @import { Episode, History, LastingChange, Move } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Column, Listing } from "./table.js" */

const CHANGES_PER_COMMIT = 6;
const CHARTS_PER_COMMIT = 3;
const EPISODES_SHOWN = 10;
const UNSTABLE_SHOWN = 10;
/** The values of the settings `only` and `order`. The first is the default. */
const KINDS = ["all", "regressions", "improvements"];
const ORDERS = ["largest", "newest", "oldest"];

/**
 * @param {LastingChange["movers"][number]} mover
 * @returns {Child[]}
 */
function moverFigure([name, before, after]) {
  const label = changeLabel(changeBetween(before, after, false) ?? 0, false, undefined);
  label.title = `${roundedValue(before, false)} → ${roundedValue(after, false)}`;
  return [...breakable(name), "\u00a0", label];
}

/**
 * @template {LastingChange} Row
 * @param {History} history
 * @param {string} id
 * @param {string} title
 * @param {Row[]} changes
 * @returns {Listing<Row>}
 */
export function changeListing(history, id, title, changes) {
  /** @type {Column<Row>[]} */
  const columns = moveColumns(
    history,
    ["Median before", "The median of the steps at the old level, which the chart draws as a bar."],
    ["Median after", "The median of the steps at the new level, which the chart draws as a bar."],
  );
  if (changes.some(({ timeChange }, at) => timeChange !== null && !metricOf(history, changes[at]).isTime)) {
    const value = (/** @type {LastingChange} */ change) => (metricOf(history, change).isTime ? null : change.timeChange);
    columns.push(numberColumn("Time", "What the benchmark's time did at the same step.", value, (size) => changeLabel(size, false, "higher")));
  }
  if (changes.some(({ countsFlat }) => countsFlat !== null)) {
    const about = "Whether the counts moved with the time. If they stayed flat, look at C code, the compiler or the machine.";
    columns.push(textColumn("Counts", about, ({ countsFlat }) => (countsFlat === null ? null : countsFlat ? "flat" : "moved")));
  }
  if (changes.some((change) => change.movers.length > 0)) {
    const draw = (/** @type {LastingChange} */ { movers }) => figureList(movers.map(moverFigure));
    columns.push(textColumn("Moved with it", "What moved most at the same step: instructions, counters, or for a mean time its benchmarks.", (change) => change.movers[0]?.[0] ?? null, draw));
  }
  return { id, title, columns, rows: changes, limit: CHANGES_PER_COMMIT };
}

/**
 * @param {History} history
 * @param {Episode[]} episodes
 * @returns {Listing<Episode>}
 */
export function episodeListing(history, episodes) {
  /** @type {(title: string, about: string, at: number, step: (episode: Episode) => number) => Column<Episode>} */
  const range = (title, about, at, step) => {
    const draw = (/** @type {Episode} */ episode) => html("a", { href: lineAddress(history, history.lines[episode.line], step(episode)) }, episode.ranges[at]);
    return { title, about: `${about} Its link marks the step in the chart.`, isText: true, value: step, draw };
  };
  const listing = changeListing(history, "episodes", "Episodes", episodes);
  const [benchmark, metric, before, during, ...rest] = listing.columns;
  const ranges = [range("Began", "The commits among which it began.", 0, ({ step }) => step), range("Ended", "The commits among which it was undone.", 1, ({ end }) => end)];
  const columns = [benchmark, metric, before, { ...during, title: "Median during" }, ...rest.slice(0, 1), ...ranges, ...rest.slice(1)];
  return { ...listing, about: "Changes that were undone within a few runs, such as a regression that was fixed.", columns, limit: EPISODES_SHOWN };
}

/**
 * @param {History} history
 * @param {History["unstable"]} rows
 * @returns {Listing<History["unstable"][number]>}
 */
export function unstableListing(history, rows) {
  /** @type {Column<History["unstable"][number]>[]} */
  const columns = [
    ...lineColumns(history),
    numberColumn("Jumps", "How many times it changed level.", (row) => row.jumps, (jumps) => decimal(jumps, 0)),
    levelColumn(history, "Least", "Its lowest value.", (row) => row.least),
    levelColumn(history, "Greatest", "Its highest value.", (row) => row.greatest),
  ];
  const about = "These move back and forth by themselves, so no commit is blamed.";
  return { id: "unstable", title: "Unstable", about, columns, rows, limit: UNSTABLE_SHOWN };
}

/**
 * @param {History} history
 * @param {{id: string, range: string, changes: LastingChange[]}} commit
 * @returns {HTMLElement}
 */
function commitArticle(history, { id, range, changes }) {
  const [{ step: at, confirmed }] = changes;
  const step = history.steps[at];
  const table = drawTable({
    ...changeListing(history, id, `${stepText(step)} ${step.subject ?? ""}`.trimEnd(), changes),
    about: confirmed ? undefined : "Not yet confirmed: a change in the newest few runs may still go back.",
    controls: html("p", {}, step.commit ? "Commits: " : "Steps: ", html("code", {}, step.commit ? `git log ${range}` : range)),
  });
  const bisect = changes.find((change) => change.bisect)?.bisect;
  const howToFind = bisect && html("p", {}, "To find the commit, in a CPython checkout: ", html("code", { class: "command" }, bisect));
  return html("article", {}, table, howToFind, chartGroup(history, id, changes.slice(0, CHARTS_PER_COMMIT).map(({ line }) => history.lines[line]), at));
}

/**
 * @param {History} history
 * @returns {Child[]}
 */
export function lastingChanges(history) {
  const isPicked = pickedLineTest();
  const [kind, order] = [KINDS.find((kind) => kind === setting("only")) ?? KINDS[0], ORDERS.find((order) => order === setting("order")) ?? ORDERS[0]];
  /** @type {(move: Move) => boolean} */
  const isShown = (move) =>
    isPicked(history.lines[move.line]) && (kind === "all" || judgement(move.after - move.before, metricOf(history, move).worse) === (kind === "regressions" ? "worse" : "better"));
  /** @type {(one: LastingChange, other: LastingChange) => number} */
  const inOrder = (one, other) => {
    if (order === "largest") return Number(other.confirmed) - Number(one.confirmed) || other.size - one.size;
    return order === "newest" ? other.step - one.step : one.step - other.step;
  };

  const all = history.commits.map(({ range, changes }, at) => ({ id: `commit-${at}`, range, changes: changes.filter(isShown) }));
  const commits = all.filter(({ changes }) => changes.length > 0).sort((one, other) => inOrder(one.changes[0], other.changes[0]));
  const episodes = episodeListing(history, history.episodes.filter(isShown).sort(inOrder));
  const toEpisodes = link(addressOf({ only: setting("only"), order: setting("order"), scroll: "episodes" }), counted(episodes.rows.length, "episode"));
  const unstable = unstableListing(history, history.unstable.filter(({ line }) => isPicked(history.lines[line])));
  const choices = [switcher("only", "Which changes", KINDS, kind, (only) => adjust({ only })), switcher("order", "Which come first", ORDERS, order, (order) => adjust({ order }))];
  return [
    verdictBox(),
    explanation(`Changes that came with a commit and stayed, ${order} first.${order === "largest" ? " A count that is a small part of its benchmark's work ranks low, and what is not yet confirmed comes last." : ""}`),
    commits.length > 0 && episodes.rows.length > 0 && html("p", { class: "about" }, "Below them: ", toEpisodes, " that did not last."),
    history.commits.length + history.episodes.length > 0 && html("div", { class: "choices" }, ...choices),
    kind !== "all" && explanation("A metric of which neither more nor less is worse shows only under all."),
    ...commits.map((commit) => commitArticle(history, commit)),
    commits.length === 0 && html("p", { class: "empty" }, kind === "all" ? "No lasting change was found." : `No lasting ${kind} were found.`),
    episodes.rows.length > 0 && drawTable(episodes),
    commits.length === 0 && kind === "all" && largestSteps(history, isPicked),
    unstable.rows.length > 0 && drawTable(unstable),
  ];
}
