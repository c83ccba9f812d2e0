// The page of a series.
import assert from "node:assert/strict";

import { PHONE, atEachWidth, atOneWidth, layoutFaults, table } from "./browser.mjs";
import { commit, day, folderOf, grouped, json, nightlyFiles, number, pageOf, plain, withoutScripts } from "./support.mjs";

const NIGHTS = 24;
const BENCHMARKS = {
  // It drifts a little, so that no night is at a median.
  slower: (night) => (night < 12 ? 10e6 : 12e6) + night * 100,
  twice: (night) => (night < 6 ? 40e6 : night < 18 ? 20e6 : 22e6),
  steady: () => 30e6,
  flaky: (night) => (night % 4 < 2 ? 10e6 : 15e6),
  added: (night) => night >= 10 && 5e6,
};
const tree = folderOf(nightlyFiles(NIGHTS, BENCHMARKS));
const history = pageOf("series", tree, "--metric", "instructions", "--metric", "allocations");
const event = json("series", tree, "--metric", "instructions").events.find(({ benchmark }) => benchmark === "slower");
const [slower] = json("series", tree, "--metric", "instructions", "--variant", "slower").series;
const step = (night) => `${day(night)} ${commit(night)}`;

atEachWidth("a history opens on its lasting changes, whose medians the chart shows", history, async (tab) => {
  assert.deepEqual(await tab.heading(), ["Lasting changes", "All 5 benchmarks"]);
  assert.deepEqual((await tab.rows("unstable")).map(({ name }) => name), ["flaky"]);
  assert.deepEqual(await tab.evaluate(layoutFaults), []);
  await tab.fill("#benchmark", "slower");
  const medians = [event.before, event.after].map(grouped);
  assert.deepEqual((await tab.texts("article tbody :is(th, td)")).slice(0, 4), ["slower", "instructions", ...medians]);
  assert.deepEqual((await tab.texts("article thead th")).slice(2, 4), ["Median before", "Median after"]);
  assert.equal(await tab.text(".read-out .medians"), ` Medians: ${medians.join(" → ")}`);
  assert.equal(await tab.page.$eval(".plot .levels", (path) => path.getAttribute("d").split("M").length - 1), 2);
  assert.equal(await tab.text("article code"), `git log ${commit(11)}..${commit(12)}`);
  assert.equal(await tab.text("article .command"), event.bisect);
  await tab.fill("#benchmark", "steady");
  assert.deepEqual(await tab.texts("article, [data-table=unstable]"), []);
});

atEachWidth("lasting changes can be narrowed to regressions, and ordered by date", history, async (tab) => {
  const assertShown = async (...nights) => assert.deepEqual(await tab.texts("article h3"), nights.map(step));
  await assertShown(6, 12, 18);
  await tab.click("button", "newest");
  await assertShown(18, 12, 6);
  await tab.click("button", "regressions");
  await tab.reopen();
  await assertShown(18, 12);
  await tab.click("button", "improvements");
  await assertShown(6);
});

atEachWidth("a row's link marks the row's commit, and the address holds the marked point", `${history}#order=newest`, async (tab) => {
  await tab.click("article tbody a", "twice");
  assert.equal(await tab.text(".read-out .step"), ` ${step(18)}`);
  await tab.page.focus(".plot");
  await tab.press("ArrowLeft", "ArrowLeft");
  await tab.reopen();
  assert.equal(await tab.text(".read-out .step"), ` ${step(16)}`);
});

atEachWidth("any point reads by keyboard, and by mouse or touch", `${history}#section=charts&benchmark=slower`, async (tab) => {
  const assertReads = async (night) => {
    const text = await tab.text(".read-out");
    assert.ok(text.startsWith(grouped(slower.points[night].mean)) && text.endsWith(step(night)), text);
  };
  await assertReads(12);
  await tab.page.focus(".plot");
  await tab.press("End");
  await assertReads(NIGHTS - 1);
  const [, y] = await tab.locate(".plot");
  const x = await tab.page.$eval(".plot", (plot) => Math.ceil(plot.getBoundingClientRect().left) + 2);
  await (tab.width === PHONE ? tab.page.touchscreen.tap(x, y) : tab.page.mouse.move(x, y));
  await tab.settle();
  await assertReads(0);
  await tab.page.mouse.move(0, 0);
});

atEachWidth("the metric, the benchmarks and values or ratios can be picked, and stay in the address", `${history}#section=values`, async (tab) => {
  await tab.click(".picker summary");
  for (const name of ["slower", "steady"]) await tab.click(".picker label", name);
  const newest = async () => (await tab.rows("values"))[0];
  assert.deepEqual(Object.keys(await newest()), ["Step", "slower", "steady", "name"]);
  assert.equal((await newest()).slower, slower.points.at(-1).relative.toFixed(4));
  await tab.click("button", "values");
  assert.equal((await newest()).slower, grouped(slower.points.at(-1).mean));
  await tab.fill("#metric", "allocations");
  await tab.reopen();
  assert.equal(number((await newest()).steady), plain["Object allocations"] + plain["Object allocations from freelist"]);
  await tab.click("nav a", "Charts");
  assert.deepEqual(await tab.page.$$eval(".plot", (plots) => plots.map((plot) => plot.ariaLabel)), ["allocations of slower", "allocations of steady"]);
});

atEachWidth("values open on the newest night, and have a benchmark that was added after the baseline", `${history}#section=values`, async (tab) => {
  assert.deepEqual(Object.keys((await tab.rows("values"))[0]).slice(1, 3), ["Total of 4 benchmarks", "added (values)"]);
  await tab.fill("#benchmark", "added");
  const rows = await tab.rows("values");
  assert.deepEqual([rows[0].Step, rows.at(-1).Step], [step(NIGHTS - 1), step(10)]);
  assert.ok(rows.every((row) => number(row["added (values)"]) >= 5e6));
});

atEachWidth("a benchmark has its own largest steps, which are the command's", `${history}#section=steps&benchmark=twice`, async (tab) => {
  const jumps = json("series", tree, "--metric", "instructions", "--variant", "twice").largest_steps;
  assert.equal(jumps.length, 2);
  assert.deepEqual((await tab.rows("steps")).map((row) => [row.Before, row.After]), jumps.map((jump) => [jump.before, jump.after].map(grouped)));
});

atEachWidth("a range of commits is found, also in a benchmark that is not picked", `${history}#benchmark=steady`, async (tab) => {
  await tab.fill("#search", `${commit(10)}..${commit(12)}`);
  assert.deepEqual((await tab.rows("commits")).map(({ name }) => name), [commit(12), commit(11)]);
  await tab.click(".elsewhere a");
  assert.deepEqual((await tab.rows("changes")).map(({ name }) => name), ["slower"]);
  await tab.page.focus("#search");
  await tab.press("Enter");
  const top = await tab.top(`${table("commit-1")} h3`);
  assert.ok(top > 0 && top < 400, `${top}`);
  assert.equal(await tab.text(`${table("commit-1")} h3`), step(12));
});

const GHC = "testdata/series/out";

atOneWidth("every line of a GHC series can be shown, with its measured values and largest steps", pageOf("series", GHC), async (tab) => {
  const { series, largest_steps: jumps } = json("series", GHC);
  for (const [metric, lines] of Object.entries(Object.fromEntries(series.map(({ metric }) => [metric, series.filter((line) => line.metric === metric)])))) {
    await tab.show({ section: "values", as: "values", metric });
    const rows = (await tab.rows("values")).toReversed();
    for (const { variant, points } of lines) {
      const [shown, means] = [rows.map((row) => row[variant]).filter(Boolean), points.map(({ mean }) => mean).filter((mean) => mean !== null)];
      assert.equal(shown.length, means.length);
      means.forEach((mean, at) => assert.ok(Math.abs(number(shown[at]) - mean) <= 1e-12 * Math.abs(mean), metric));
    }
  }
  await tab.show({ section: "steps" });
  assert.deepEqual((await tab.rows("steps")).slice(0, 5).map((row) => [row.name, row.Metric]), jumps.slice(0, 5).map((jump) => [jump.variant, jump.metric]));
});

atOneWidth("the lasting changes read with scripts off", withoutScripts(history), async (tab) => {
  assert.ok((await tab.texts("main tbody th")).includes("slower"));
});
