// What every kind of page does: its address, search, theme, layout, and its care with text.
import assert from "node:assert/strict";

import { DESKTOP, LAPTOP, PHONE, atEachWidth, atOneWidth, atWidths, layoutFaults, table } from "./browser.mjs";
import { dumpWith, folderOf, pageOf, withoutScripts } from "./support.mjs";

const run = pageOf("testdata/dumps/3.14-jit");
const comparison = pageOf("changes", "testdata/dumps/3.14", "testdata/dumps/3.14-jit");
const series = pageOf("series", "testdata/series/out");

atEachWidth("Back, Forward, reload and a copied link restore the view and its scroll position", run, async (tab) => {
  const state = async () => ({
    heading: await tab.heading(),
    search: await tab.page.$eval("#search", (box) => box.value),
    first: await tab.text("main tbody tr"),
    position: await tab.evaluate(() => Math.round(scrollY / 4)),
  });
  await tab.click("nav a", "Instructions");
  await tab.fill("#benchmark", "pyflate");
  await tab.click(`${table("instructions")} th button`, "Misses");
  await tab.scrollTo(600);
  const [sorted, copied] = [await state(), await tab.address()];
  await tab.press(..."/load");
  await tab.scrollTo(300);
  const searched = await state();
  assert.deepEqual([sorted.position, searched.position, searched.search], [150, 75, "load"]);

  await tab.go(-1);
  assert.deepEqual(await state(), sorted);
  await tab.go(1);
  assert.deepEqual(await state(), searched);
  await tab.page.reload();
  assert.deepEqual(await state(), searched);
  await tab.open(copied);
  assert.deepEqual(await state(), sorted);
});

atOneWidth("an address that names nothing still shows a page, and says whose figures", run, async (tab) => {
  await tab.show({ section: "nowhere", benchmark: "constructor", sort: "x", scroll: "9999_y" });
  assert.deepEqual(await tab.heading(), ["Overview", "All 3 benchmarks"]);
  assert.match(await tab.text("#scope"), /cannot show a benchmark called “constructor”/);
});

atEachWidth("search finds sections, metrics, benchmarks and rows, an exact match first", run, async (tab) => {
  const cases = { "garbage coll": "Garbage collection", "freelist-sh": "freelist-share", nbod: "nbody", call: "CALL", swap: "SWAP", "hit-rate[call]": "hit-rate[CALL]" };
  for (const [query, first] of Object.entries(cases)) {
    await tab.fill("#search", query);
    assert.equal(await tab.text("main a"), first);
  }
  await tab.fill("#search", "load_attr");
  assert.equal((await tab.rows("instructions"))[0].name, "LOAD_ATTR");
  await tab.press("Enter");
  assert.equal((await tab.heading())[0], "LOAD_ATTR");
  await tab.fill("#search", "no such thing");
  assert.equal(await tab.text("[role=status]"), "Nothing matches “no such thing”.");
});

atOneWidth("the theme follows the system until it is chosen, and is then remembered", series, async (tab) => {
  const isWhite = () => tab.page.$eval("body", (body) => getComputedStyle(body).backgroundColor === "rgb(255, 255, 255)");
  assert.equal(await isWhite(), false);
  await tab.click("#theme");
  await tab.page.reload();
  assert.equal(await isWhite(), true);
});

atWidths([LAPTOP, DESKTOP], "column headings stay in view", `${comparison}#section=instructions`, async (tab) => {
  await tab.scrollTo(700);
  const isOnTop = await tab.page.$eval(`${table("instructions")} th button`, (button) => {
    const { x, y } = button.getBoundingClientRect();
    return document.elementFromPoint(x + 2, y + 2) === button;
  });
  assert.ok(isOnTop);
});

for (const [kind, address] of Object.entries({ run, comparison, series })) {
  atWidths([PHONE, LAPTOP, 1280, DESKTOP], `nothing on the page of a ${kind} is cut off, only a phone folds rows, and each figure has its label`, address, async (tab) => {
    const sections = await tab.page.$$eval("nav a", (links) => links.map((link) => link.hash.slice(1)));
    assert.ok(sections.length >= 5);
    for (const view of [...sections, "section=families&row=LOAD_ATTR", "section=instructions&row=LOAD_FAST_BORROW_LOAD_FAST_BORROW", "search=l"]) {
      await tab.show(view);
      assert.deepEqual(await tab.evaluate(layoutFaults), [], view);
    }
  });
}

const MARKUP = "</script><!--<script><img src=x onerror=alert(1)>`&amp;`";
const BENCHMARK = '"><b>&row=#%';
const [marked, markedAgain] = [5, 5e6].map((count) => folderOf({ [`${BENCHMARK}/a.txt`]: dumpWith({ [MARKUP]: count }), "__proto__/a.txt": dumpWith({}) }));
const markedPages = { run: pageOf(marked), comparison: pageOf(marked, markedAgain), series: pageOf("series", marked, markedAgain) };

for (const [kind, address] of Object.entries(markedPages)) {
  atOneWidth(`markup in a key or a benchmark's name stays text on the page of a ${kind}`, address, async (tab) => {
    await tab.fill("#benchmark", BENCHMARK);
    await tab.reopen();
    assert.equal((await tab.heading())[1], `Only ${BENCHMARK}`);
    if (kind !== "series") {
      await tab.click("nav a", "Other counters");
      await tab.click("main a", MARKUP);
      assert.deepEqual(await tab.heading(), [MARKUP, `Only ${BENCHMARK}`]);
    }
    await tab.fill("#search", MARKUP);
    assert.equal((await tab.page.$$("img, b")).length, 0);
  });
  const assertNoMarkup = async (tab) => assert.equal((await tab.page.$$("img, b")).length, 0);
  atOneWidth(`and so it does with scripts off, for a ${kind}`, withoutScripts(address), assertNoMarkup);
}
