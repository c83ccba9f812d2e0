// Long tables, and the reader's place in them.
import assert from "node:assert/strict";

import { atEachWidth, table } from "./browser.mjs";
import { dumpWith, folderOf, number, pageOf } from "./support.mjs";

const run = pageOf("testdata/dumps/3.14-jit");

function assertNear(after, before) {
  assert.ok(Math.abs(after - before) <= 2, `it moved from ${before} to ${after}`);
}

/** Rows are laid out only once they come into view, which can move what was scrolled to a few frames later. */
async function comeToRest(tab, selector) {
  const places = [];
  while (places.length < 3 || new Set(places.slice(-3)).size > 1) {
    assert.ok(places.length < 30, `${selector} keeps moving`);
    places.push(String(await tab.locate(selector)));
    await tab.settle();
  }
}

atEachWidth("a histogram's sizes sort as numbers", `${run}#section=trace-run-length&sort=trace-run-length:-Size`, async (tab) => {
  const sizes = (await tab.rows("trace-run-length")).map(({ name }) => number(name.slice("<= ".length)));
  assert.ok(sizes[0] > 1000);
  assert.deepEqual(sizes, sizes.toSorted((one, other) => other - one));
});

atEachWidth("a change of benchmark keeps the table in its place, though those above it change", `${run}#section=tier2`, async (tab) => {
  await tab.page.$eval(table("uop-pairs"), (element) => element.scrollIntoView());
  const before = await tab.top(table("uop-pairs"));
  await tab.fill("#benchmark", "nbody");
  assertNear(await tab.top(table("uop-pairs")), before);
});

atEachWidth("Show all and Show fewer keep the reader's place", `${run}#section=tier2`, async (tab) => {
  const lastRow = `${table("uops")} tbody tr:nth-child(50)`;
  await comeToRest(tab, "#rows-uops");
  const row = await tab.top(lastRow);
  await tab.click("#rows-uops", "Show all");
  assertNear(await tab.top(lastRow), row);
  await comeToRest(tab, "#rows-uops");
  const button = await tab.top("#rows-uops");
  await tab.click("#rows-uops", "Show fewer");
  assertNear(await tab.top("#rows-uops"), button);
});

atEachWidth("a sort leaves its heading in place, over the first rows", `${run}#section=tier2`, async (tab) => {
  await comeToRest(tab, `${table("uops")} tbody tr:nth-child(30) th`);
  await comeToRest(tab, "#sort-uops-4");
  const before = await tab.top("#sort-uops-4");
  await tab.click("#sort-uops-4");
  assertNear(await tab.top("#sort-uops-4"), before);
  const first = await tab.top(`${table("uops")} tbody tr`);
  assert.ok(first > before && first < before + 100, `${first}`);
});

const UOPS = Array.from({ length: 40 }, (_, at) => `_UOP_${at}`);
const pairs = UOPS.flatMap((first) => UOPS.map((second) => `uop[${first}].pair_count[${second}]`));
const manyPairs = pageOf(folderOf({ "a.txt": dumpWith(Object.fromEntries(pairs.map((key, at) => [key, at + 1]))) }));

atEachWidth("Show all returns at once, fills in the rest in line with the headings, and a link leads far down", `${manyPairs}#section=uop-pairs`, async (tab) => {
  const drawnAtOnce = await tab.evaluate(() => {
    document.querySelector("#rows-uop-pairs").click();
    return document.querySelectorAll("tbody tr").length;
  });
  assert.ok(drawnAtOnce <= 200);
  await tab.settle();
  assert.deepEqual((await tab.rows("uop-pairs")).map((row) => number(row.Executions)), pairs.map((_, at) => pairs.length - at));

  const far = "tbody:nth-of-type(12) tr:nth-child(50)";
  await tab.page.$eval(far, (row) => row.scrollIntoView());
  await tab.page.waitForFunction(() => /scroll=uop-pairs_1\d{3}_/.test(location.hash));
  const edges = (selector) => tab.page.$eval(selector, (row) => Array.from(row.cells, (cell) => Math.round(cell.getBoundingClientRect().right)));
  if (!(await tab.page.$(".folded"))) assert.deepEqual(await edges(far), await edges("thead tr"));
  const before = await tab.top(far);
  await tab.reopen();
  assertNear(await tab.top(far), before);
});
