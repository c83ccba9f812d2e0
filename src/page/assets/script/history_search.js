// Finds a history's changes and steps: by their words, or by a range of commits.

import { addressOf } from "./address.js";
import { explanation, html } from "./dom.js";
import { changeListing, episodeListing, unstableListing } from "./history_changes.js";
import { metricOf } from "./history_columns.js";
import { lineName, pickedLineTest, stepText } from "./history_lines.js";
import { commitListing } from "./history_values.js";
import { drawTable, textColumn } from "./table.js";

/** @import { History, Step } from "./data.js" */
/** @import { Matcher, Matches } from "./search.js" */

/**
 * Whether a step is in a range such as `55bc312..5c3555b`, which as in git leaves its start out.
 * @param {History} history
 * @param {string} query
 * @returns {((step: number) => boolean) | undefined} Nothing unless the query is a range between two steps.
 */
function rangeTest(history, query) {
  const ends = query.replace(/^git log\s+/, "").split(/\s*\.{2,3}\s*/);
  /** @type {(end: string) => (step: Step) => boolean} */
  const isNamed = (end) => (step) => step.label === end || (end !== "" && step.commit !== null && (step.commit.startsWith(end) || end.startsWith(step.commit)));
  if (ends.length !== 2) return undefined;
  const [from, to] = [history.steps.findIndex(isNamed(ends[0])), history.steps.findLastIndex(isNamed(ends[1]))];
  return from >= 0 && to >= 0 ? (step) => from < step && step <= to : undefined;
}

/**
 * @param {History} history
 * @param {Matcher} matcher
 * @returns {Matches}
 */
export function matchingHistory(history, matcher) {
  const isInRange = rangeTest(history, matcher.query);
  const isPicked = (/** @type {{line: number}} */ { line }) => pickedLineTest()(history.lines[line]);
  const lineWords = (/** @type {{line: number}} */ row) => `${lineName(history.lines[row.line])} ${metricOf(history, row).name}`;
  const stepWords = (/** @type {Step} */ step) => `${stepText(step)} ${step.commit ?? ""} ${step.subject ?? ""}`;

  const changes = history.commits.flatMap(({ range, changes }) =>
    changes.filter((change) => {
      const words = [lineWords(change), stepWords(history.steps[change.step]), range, ...change.movers.map(([name]) => name)];
      return isInRange?.(change.step) ?? matcher.matches(words.join(" "));
    }),
  );
  const episodes = history.episodes.filter((episode) => {
    const steps = [episode.step, episode.end];
    const words = [lineWords(episode), ...steps.map((at) => stepWords(history.steps[at])), ...episode.ranges];
    return isInRange ? steps.some(isInRange) : matcher.matches(words.join(" "));
  });
  const unstable = history.unstable.filter((row) => matcher.matches(lineWords(row)));
  const steps = history.steps.filter((step, at) => isInRange?.(at) ?? matcher.matches(stepWords(step)));

  /** @type {(change: import("./data.js").LastingChange) => HTMLElement} */
  const drawStep = ({ step, confirmed }) => html("span", { class: "name" }, stepText(history.steps[step]), !confirmed && explanation("Not yet confirmed."));
  const found = changeListing(history, "changes", "Lasting changes", changes.filter(isPicked));
  found.columns.push(textColumn("Step", "The date and commit at which it changed.", ({ step }) => stepText(history.steps[step]), drawStep));
  const exact = history.commits.flatMap(({ range, changes }, at) => {
    const isWanted = isInRange?.(changes[0].step) && changes.some(isPicked);
    return isWanted ? { name: range, kind: "In Lasting changes", address: addressOf({ section: "changes", scroll: `commit-${at}` }) } : [];
  });
  /** @type {<Row>(listing: import("./table.js").Listing<Row>) => HTMLElement[]} */
  const drawn = (listing) => (listing.rows.length > 0 ? [drawTable(listing)] : []);
  return {
    exact,
    tables: [...drawn(found), ...drawn(episodeListing(history, episodes.filter(isPicked))), ...drawn(unstableListing(history, unstable.filter(isPicked))), ...drawn(commitListing(steps))],
    elsewhere: [...changes, ...episodes, ...unstable].filter((row) => !isPicked(row)).length,
  };
}
