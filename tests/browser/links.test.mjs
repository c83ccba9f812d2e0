// Links and searches lead to what they name.
import assert from "node:assert/strict";

import { atEachWidth, atOneWidth, table } from "./browser.mjs";
import { grouped, json, pageOf } from "./support.mjs";

const RUN = "testdata/dumps/3.14-jit";
const run = pageOf(RUN);
const VERSIONS = ["testdata/dumps/3.12", RUN];
const comparison = pageOf(...VERSIONS);

async function searchAndEnter(tab, query) {
  await tab.fill("#search", query);
  await tab.press("Enter");
}

atEachWidth("an instruction has one view, whichever table leads there", run, async (tab) => {
  const [{ instruction }] = json("opportunities", RUN).misses;
  const [{ value }] = json("query", RUN, `opcode[${instruction}].execution_count`);
  await searchAndEnter(tab, instruction);
  assert.equal(await tab.text(".cards .figure"), grouped(value));
  assert.ok((await tab.rows("before")).length > 0 && (await tab.rows("after")).length > 0);
  const view = await tab.text("main");
  await tab.click("nav a", "Opportunities");
  await tab.click(`${table("misses")} tbody a`, instruction);
  assert.equal(await tab.text("main"), view);
  await tab.show({ section: "misses", row: instruction });
  assert.equal(await tab.text("main"), view);
});

atEachWidth("a family without a hit rate has its figures too", `${comparison}#section=families&row=LOAD_FAST`, async (tab) => {
  const { base, head } = json("changes", ...VERSIONS).movers.find(({ group, name }) => group === "family" && name === "LOAD_FAST");
  assert.equal(await tab.text(".cards .figure + dd"), `${grouped(base)} → ${grouped(head)}`);
  assert.equal((await tab.rows("by-benchmark")).length, 3);
});

atEachWidth("a uop is told from the instruction of its name", run, async (tab) => {
  for (const [name, kind] of [["_POP_TOP", "Uop"], ["POP_TOP", "Instruction"]]) {
    await searchAndEnter(tab, name);
    assert.equal(await tab.text("h2"), name + kind);
  }
});

atEachWidth("the titles of tables and columns are found, and lead to their table", run, async (tab) => {
  for (const [query, id] of [["Instructions to fuse", "pairs"], ["what to specialize", "opportunities"], ["Deopts", "attempts"]]) {
    await searchAndEnter(tab, query);
    const top = await tab.top(table(id));
    assert.ok(top > 0 && top < 700, `${query}: ${top}`);
  }
  await tab.open(comparison);
  await searchAndEnter(tab, "deopts");
  assert.equal(await tab.text(`${table("attempts")} [aria-pressed=true]`), "Deopts");
});

atEachWidth("with a benchmark picked, a search says that others have a match", `${run}#benchmark=richards`, async (tab) => {
  await searchAndEnter(tab, "_BINARY_OP_MULTIPLY_FLOAT_ _no_such");
  assert.deepEqual(await tab.texts(".elsewhere"), []);
  await tab.fill("#search", "BINARY_OP_MULTIPLY_FLOAT");
  assert.match(await tab.text(".elsewhere"), /^Other benchmarks have \d+ (more )?matching rows/);
  await tab.click(".elsewhere a");
  assert.deepEqual(await tab.heading(), ["BINARY_OP_MULTIPLY_FLOAT", "All 3 benchmarks"]);
});

atEachWidth("a name typed into the benchmark menu picks it", run, async (tab) => {
  await tab.reopen();
  await tab.page.focus("#benchmark");
  // The menu would take the `r` for the start of richards, if it forgot the letters before. A busy machine must not part them.
  await Promise.all(Array.from("pyflater", (key) => tab.page.keyboard.press(key)));
  assert.equal((await tab.heading())[1], "Only pyflate");
});

for (const [kind, address] of Object.entries({ run, comparison })) {
  atOneWidth(`no link in a ${kind}'s sections leads to a view without figures`, address, async (tab) => {
    const [visited, dead] = await tab.evaluate(() => {
      const visit = (hash) => {
        history.replaceState(null, "", hash);
        dispatchEvent(new Event("popstate"));
      };
      // The first and last link from each table to each kind of view.
      const links = new Set();
      for (const section of Array.from(document.querySelectorAll("nav a"), (link) => link.hash)) {
        visit(section);
        const found = document.querySelectorAll("main th a[href*='row=']");
        for (const group of Map.groupBy(found, (link) => link.closest("[data-place]").dataset.place + link.hash.split("&")[0]).values()) links.add(group[0].hash).add(group.at(-1).hash);
      }
      return [links.size, [...links].filter((hash) => visit(hash) ?? !document.querySelector("main .cards .figure"))];
    });
    assert.ok(visited > 30);
    assert.deepEqual(dead, []);
  });
}
