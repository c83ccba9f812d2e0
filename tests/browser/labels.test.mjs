// The words around the figures are true.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { atEachWidth, atOneWidth } from "./browser.mjs";
import { dumpWith, folderOf, json, number, pageOf } from "./support.mjs";

/** A run in which each benchmark has these hits, misses and generic executions of STORE_SUBSCR. */
function storing(benchmarks, others = {}) {
  const dump = ([hits, misses, generic]) =>
    dumpWith({
      "opcode[STORE_SUBSCR_DICT].execution_count": hits + misses,
      "opcode[STORE_SUBSCR_DICT].specialization.miss": misses,
      "opcode[STORE_SUBSCR].execution_count": generic,
      ...others,
    });
  return folderOf(Object.fromEntries(Object.entries(benchmarks).map(([name, counts]) => [`${name}/a.txt`, dump(counts)])));
}

// `grew` keeps its own low rate and runs far more, which lowers the total's more than the fall of `fell` does.
const base = storing({ busy: [9e6, 0, 0], fell: [1e6, 0, 0], grew: [0, 0, 1e5], rose: [0, 1e5, 0], alone: [1e3, 0, 0] });
const head = storing({ busy: [9e6, 0, 0], fell: [5e5, 5e5, 0], grew: [0, 0, 6e6], rose: [1e5, 0, 0] }, { "Object method cache hits": 1e6, "Object method cache misses": 1e6 });
const comparison = pageOf("changes", base, head);
const names = (text) => text.split(", ").map((part) => part.split(" ")[0]);
const storeSubscr = async (tab, id) => (await tab.rows(id)).find(({ name }) => name === "STORE_SUBSCR");

atEachWidth("beside a hit rate stand the benchmarks that hold it down", `${pageOf(head)}#section=families`, async (tab) => {
  assert.deepEqual(names((await storeSubscr(tab, "families"))["Misses and generic mostly in"]), ["grew", "fell"]);
});

atEachWidth("beside lost hits stand the benchmarks that lost them, by their rate or by their weight", `${comparison}#section=movers`, async (tab) => {
  const { effect } = json("changes", base, head).movers.find(({ group, name }) => group === "hit-rate" && name === "STORE_SUBSCR");
  const behind = (await storeSubscr(tab, "movers-hit-rate"))["Difference in hits mostly in"];
  assert.deepEqual(names(behind), ["grew", "fell"]);
  // With the 100,000 that `rose` gained, the parts add up to the command's figure.
  assert.match(behind, /^grew -[\d.]+M, fell -500K$/);
  assert.ok(Math.abs(number(behind.slice("grew ".length)) * 1e6 - 5e5 + 1e5 - effect) < 5e3);
  await tab.click("nav a", "Specialization");
  assert.deepEqual(names((await storeSubscr(tab, "families"))["Change mostly in"]), ["grew", "fell"]);
});

atEachWidth("a comparison's total says which benchmarks and processes it sums, and no input's folder", comparison, async (tab) => {
  assert.match(await tab.text("#scope"), /^4 common benchmarks · base is CPython [\d.]+, 4 processes; head is CPython [\d.]+, 4 processes$/);
  assert.equal(await tab.text("h1"), `Changes from ${path.basename(base)} to ${path.basename(head)}`);
});

atEachWidth("a change has the colour of worse only if it is", `${comparison}#section=objects`, async (tab) => {
  const colours = await tab.page.$$eval("tbody tr", (rows) => rows.map((row) => [row.cells[0].textContent, row.cells[3].firstChild.classList[0]]));
  assert.deepEqual(colours.filter(([, colour]) => colour !== "zero").sort(), [["Object method cache hits", "better"], ["Object method cache misses", "worse"]]);
});

const ghc = (productivity) => ` [("bytes allocated", "1000")\n ,("productivity_cpu_percent", "${productivity}")\n ]\n`;
const productivity = folderOf({ "0-aaaaaaa/stderr.rts": ghc(0.5), "1-bbbbbbb/stderr.rts": ghc(0.75), "2-ccccccc/stderr.rts": ghc(0.6) });

atEachWidth("higher productivity is better", `${pageOf("series", productivity)}#section=steps`, async (tab) => {
  assert.deepEqual([await tab.texts("td .better"), await tab.texts("td .worse")], [["+50.0%"], ["-20.0%"]]);
});

const JIT = "testdata/dumps/3.14-jit";
const FAMILIES = `BINARY_OP BINARY_SLICE CALL CALL_KW COMPARE_OP CONTAINS_OP FOR_ITER JUMP_BACKWARD LOAD_ATTR LOAD_CONST LOAD_GLOBAL
  LOAD_SUPER_ATTR RESUME SEND STORE_ATTR STORE_SLICE STORE_SUBSCR TO_BOOL UNPACK_SEQUENCE`.split(/\s+/);
const everyFamily = folderOf({ "a.txt": dumpWith(Object.fromEntries(FAMILIES.map((family) => [`opcode[${family}].execution_count`, 1000]))) });

atEachWidth("the overview has every family, and says which have no specialized form", pageOf(everyFamily), async (tab) => {
  assert.deepEqual((await tab.texts("[data-place=families-bars] a:has(+ em)")).filter((name) => FAMILIES.includes(name)).sort(), ["BINARY_SLICE", "STORE_SLICE"]);
  assert.equal(await tab.text("[data-place=families-bars] em"), "Has no specialized form.");
  const shown = await tab.texts("[data-place=families-bars] li a");
  assert.deepEqual(FAMILIES.filter((family) => !shown.includes(family)), []);
});

const someUops = folderOf({ "hot/a.txt": dumpWith({ "Optimization uops executed": 42, "Optimization traces executed": 1, "uops[_SET_IP].execution_count": 42 }), "cold/a.txt": dumpWith({}) });
const noUops = folderOf({ "hot/a.txt": dumpWith({}), "cold/a.txt": dumpWith({}) });

for (const [kind, address] of Object.entries({ run: pageOf(someUops), comparison: pageOf(noUops, someUops), series: pageOf("series", noUops, someUops) })) {
  atEachWidth(`tier 2 is no caveat for a benchmark without uops, in a ${kind}`, address, async (tab) => {
    for (const [benchmark, isShown] of [["cold", false], ["hot", true]]) {
      await tab.fill("#benchmark", benchmark);
      assert.equal((await tab.texts("#caveats li")).some((text) => text.startsWith("Tier 2")), isShown, benchmark);
    }
  });
}

const versions = pageOf("testdata/dumps/3.12", "testdata/dumps/3.14");

atEachWidth("shares mark new and vanished rows, and families of one version are named", `${versions}#section=instructions&compare=instructions:Share`, async (tab) => {
  const changes = Object.fromEntries((await tab.rows("instructions")).map((row) => [row.name, row.Change]));
  assert.deepEqual([changes.LOAD_FAST_BORROW, changes.LOAD_FAST__LOAD_FAST], ["new", "vanished"]);
  for (const section of ["families", "benchmarks"]) {
    await tab.show({ section });
    assert.match(await tab.text(".note"), /only one version specializes them: .*TO_BOOL.* in head\.$/);
  }
});

/** Each table that the page has for readers without scripts: its title, and its cells by row and column. Runs in the page. */
function plainTables(markup) {
  const tables = Array.from(new DOMParser().parseFromString(markup, "text/html").querySelectorAll("section:not([id^=part]) table"), (table) => {
    let heading = table.parentElement;
    while (!/^H[23]$/.test(heading.tagName)) heading = heading.previousElementSibling;
    return [heading.textContent, Array.from(table.rows, (row) => Array.from(row.cells, (cell) => cell.textContent))];
  });
  return JSON.stringify(tables);
}

for (const [kind, address] of Object.entries({ run: pageOf(JIT), comparison: pageOf("testdata/dumps/3.12", JIT) })) {
  atOneWidth(`each cell that a ${kind} has with scripts off is the same with scripts on`, address, async (tab) => {
    const markup = fs.readFileSync(new URL(address), "utf8");
    const ids = await tab.evaluate(() => JSON.parse(document.querySelector("#data").textContent).sections.flatMap(({ tables }) => tables.map(({ title, id }) => [title, id])));
    const tables = JSON.parse(await tab.evaluate(plainTables, markup.slice(0, markup.indexOf('<script id="data"'))));
    assert.ok(tables.length > 15);
    for (const [title, [titles, ...rows]] of tables) {
      const id = new Map([...ids, ["Benchmarks", "benchmarks"]]).get(title);
      await tab.show({ section: id, rows: `${id}:all` });
      const drawn = new Map((await tab.rows(id)).map((row) => [row.name, row]));
      const renamed = { Instructions: "instructions", "Share of instructions": "Share", "Specialized share": "specialized-share" };
      const columns = kind === "run" ? titles.slice(1).map((title) => renamed[title] ?? title) : ["Base", "Head", "Change"];
      for (const [name, ...cells] of rows) assert.deepEqual(columns.map((column) => drawn.get(name)?.[column]), cells, `${title}: ${name}`);
    }
  });
}
