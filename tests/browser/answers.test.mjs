// Verdicts, episodes, times and functions are on the page, as the commands give them.
import assert from "node:assert/strict";
import path from "node:path";

import { atEachWidth, layoutFaults, table } from "./browser.mjs";
import { commit, day, folderOf, grouped, json, nightStem, nightlyFiles, pageOf } from "./support.mjs";

const NIGHTS = 24;
const step = (night) => `${day(night)} ${commit(night)}`;
const percent = (fraction) => `${fraction > 0 ? "+" : ""}${(100 * fraction).toFixed(1)}%`;

/** By pyperf's names, of which the script `scimark` has several. */
const SECONDS = {
  nbody: (night) => (night < 12 ? 0.1 : 0.12),
  scimark_fft: (night) => (night < 8 ? 0.2 : 0.3),
  scimark_lu: () => 0.3,
  chaos: () => 0.05,
  float: () => 0.06,
  telco: () => 0.007,
};
const files = nightlyFiles(NIGHTS, {
  nbody: (night) => (night < 12 ? 10e6 : 12e6),
  scimark: () => 30e6,
  chaos: (night) => (night >= 10 && night < 12 ? 13e6 : 10e6),
  float: (night) => (night < NIGHTS - 1 ? 10e6 : 15e6),
});
for (let night = 0; night < NIGHTS; night++) {
  const benchmarks = Object.entries(SECONDS).map(([name, seconds], at) => {
    const mean = seconds(night) * (1 + 0.002 * ((night * 7 + at * 3) % 5));
    return { metadata: { name }, runs: [0.998, 1, 1.002].map((factor) => ({ values: [mean * factor] })) };
  });
  files[`${nightStem(night)}.json`] = JSON.stringify({ benchmarks, metadata: { unit: "second" }, version: "1.0" });
}
const tree = folderOf(files);
const history = pageOf("series", tree, "--check");
const series = json("series", tree, "--check");
const charted = (tab) => tab.page.$$eval(".stack", (stacks) => stacks.map((stack) => Array.from(stack.querySelectorAll(".plot"), (plot) => plot.ariaLabel)));

atEachWidth("a failed check of a series is on top", history, async (tab) => {
  assert.equal(await tab.text("main h3"), "Check failed");
  assert.match(await tab.text(".verdict li"), /float: instructions went from/);
  assert.ok((await tab.top(".verdict")) < 600);
  assert.deepEqual(await tab.evaluate(layoutFaults), []);
});

atEachWidth("an episode has both ranges of commits, and its link marks where it began", `${history}#benchmark=chaos`, async (tab) => {
  const episode = series.episodes.find(({ metric }) => metric === "instructions");
  const row = (await tab.rows("episodes")).find((row) => row.Metric === "instructions");
  assert.deepEqual([row.Change, row.Began, row.Ended], [percent(episode.change), `${commit(9)}..${commit(10)}`, `${commit(11)}..${commit(12)}`]);
  await tab.click(`${table("episodes")} tbody a`);
  assert.equal(await tab.text(".read-out .step"), ` ${step(10)}`);
});

atEachWidth("time is charted under the count that it goes with, and a change says what it did", `${history}#benchmark=nbody&only=regressions`, async (tab) => {
  const event = series.events.find(({ benchmark, metric }) => benchmark === "nbody" && metric === "instructions");
  assert.ok((await tab.texts("article td[data-label=Time]")).includes(percent(event.time_change)));
  assert.ok((await charted(tab)).some((stack) => stack.join() === "instructions of nbody,time of nbody"));

  await tab.fill("#benchmark", "scimark");
  assert.deepEqual([await tab.text("article tbody th"), await tab.text("article td[data-label=Counts]")], ["scimark_fft", "flat"]);
  await tab.show({ section: "charts", metric: "instructions", benchmark: "scimark" });
  assert.deepEqual(await charted(tab), [["instructions of scimark", "time of scimark_fft", "time of scimark_lu"]]);
  await tab.page.focus(".plot");
  await tab.press("Home");
  assert.deepEqual(await tab.texts(".read-out .step"), Array(3).fill(` ${step(0)}`));
  assert.match((await tab.texts(".read-out strong"))[1], /^20\d(\.\d+)? ms$/);

  await tab.show({ section: "charts", benchmark: "telco" });
  assert.deepEqual(await charted(tab), [["time of telco"]]);
});

const nights = [11, 12].map((night) => path.join(tree, path.dirname(nightStem(night))));

atEachWidth("a comparison of two timed runs says what the time did", pageOf("changes", ...nights), async (tab) => {
  const [{ benchmark, time_change: time, instructions_change: instructions }] = json("changes", ...nights).times;
  const [row] = await tab.rows("times");
  assert.deepEqual([row.name, row.Time, row.Instructions], [benchmark, percent(time), percent(instructions)]);
});

const [BASE, HEAD] = ["testdata/functions/base.json", "testdata/functions/head.json"];
const firstOf = (rows, cells) => rows.slice(0, 3).map(cells);

atEachWidth("a benchmark's and a family's top functions are those of where", pageOf(HEAD), async (tab) => {
  const [{ benchmark }] = json("where", HEAD, "instructions").functions;
  const assertShows = async (id, ...metrics) => {
    const sums = new Map();
    for (const row of metrics.flatMap((metric) => json("where", HEAD, metric, "--benchmark", benchmark).functions)) {
      const name = `${row.function}${row.file}:${row.line}`;
      sums.set(name, (sums.get(name) ?? 0) + row.value);
    }
    const functions = [...sums].sort(([, one], [, other]) => other - one);
    assert.ok(functions.length > 0);
    assert.deepEqual(firstOf(await tab.rows(id), (row) => [row.Function, row.Count]), firstOf(functions, ([name, value]) => [name, grouped(value)]));
    assert.deepEqual(await tab.evaluate(layoutFaults), []);
  };
  await tab.fill("#benchmark", benchmark);
  await assertShows("functions-instructions", "instructions");
  await tab.click(".bars a", "LOAD_ATTR");
  await assertShows("functions-LOAD_ATTR", "opcode[LOAD_ATTR].execution_count", "opcode[LOAD_ATTR].specialization.miss");
});

atEachWidth("a comparison opens with the functions that grew, and a search finds them", pageOf(BASE, HEAD), async (tab) => {
  const grown = json("where", BASE, HEAD, "instructions").functions.filter(({ effect }) => effect > 0);
  assert.deepEqual(firstOf(await tab.rows("grew-instructions"), (row) => [row.name, row.Difference]), firstOf(grown, (row) => [row.function, `+${grouped(row.effect)}`]));
  assert.deepEqual(await tab.evaluate(layoutFaults), []);
  await tab.fill("#search", grown[0].function);
  assert.equal((await tab.rows("grew-instructions"))[0].name, grown[0].function);
});
