// The page of a comparison, against the dumps themselves and against `changes`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { atEachWidth, atOneWidth, table } from "./browser.mjs";
import { dumpWith, folderOf, grouped, json, number, pageOf, root } from "./support.mjs";

const [BASE, HEAD] = ["testdata/dumps/3.14", "testdata/dumps/3.14-jit"];
const BENCHMARKS = ["nbody", "pyflate", "richards"];
const comparison = pageOf(BASE, HEAD);

/** Adds up the lines of some benchmarks' dumps, without pystats. */
function sums(input, benchmarks, factor = 1) {
  const found = new Map();
  for (const folder of benchmarks.map((benchmark) => path.join(root, input, benchmark))) {
    for (const file of fs.readdirSync(folder)) {
      for (const [, key, count] of fs.readFileSync(path.join(folder, file), "utf8").matchAll(/^\s*(.*?)\s*: (\d+)$/gm)) {
        found.set(key, (found.get(key) ?? 0) + factor * Number(count));
      }
    }
  }
  return found;
}

/** For each table, the keys that it must have a row for, and how a key's parts name that row. */
const TABLES = {
  instructions: /^opcode\[(\w+)\]\.execution_count$/,
  pairs: /^opcode\[(\w+)\]\.pair_count\[(\w+)\]$/,
  uops: /^uops\[(\w+)\]\.execution_count$/,
  "uop-pairs": /^uop\[(\w+)\]\.pair_count\[(\w+)\]$/,
  unsupported: /^unsupported_opcode\[(\w+)\]\.count$/,
  calls: /^(Calls to .*|Frame.*)$/,
  objects: /^(Object .*)$/,
  gc: /^(GC\[.*)$/,
  "rare-events": /^(Rare event .*)$/,
  tracing: /^(Optimization (?:attempts|traces created|trace .*|inner loop|low confidence))$/,
  running: /^(Optimization \w+ executed)$/,
};

function assertChange(row, base, head) {
  assert.ok(Math.abs(number(row.Difference) - (head - base)) <= 0.5, row.name);
  if (base === head || (base > 0 && head > 0)) {
    assert.ok(Math.abs(number(row.Change) - (base === head ? 0 : (100 * (head - base)) / base)) <= 0.1001, row.name);
    assert.doesNotMatch(row.Change, /^([+-]0\.0|-100\.0)%$/);
  } else {
    assert.equal(row.Change, base === 0 ? "new" : "vanished", row.name);
  }
}

async function assertTable(tab, id, benchmark, [base, head]) {
  await tab.show({ section: id, rows: `${id}:all`, ...(benchmark && { benchmark }) });
  const keys = [...new Set([...base.keys(), ...head.keys()])].filter((key) => TABLES[id].test(key));
  const rows = new Map(keys.length > 0 ? (await tab.rows(id)).map((row) => [row.name, row]) : []);
  for (const key of keys) {
    const row = rows.get(key.match(TABLES[id]).slice(1).join(" "));
    const counts = [base.get(key) ?? 0, head.get(key) ?? 0];
    assert.deepEqual([row?.Base, row?.Head], counts.map(grouped), key);
    assertChange(row, ...counts);
  }
  if (!["calls", "tracing"].includes(id)) assert.equal(rows.size, keys.length);
}

atOneWidth("every cell of the total and of each benchmark is what the dumps hold", comparison, async (tab) => {
  for (const benchmark of [null, ...BENCHMARKS]) {
    const sides = [BASE, HEAD].map((input) => sums(input, benchmark ? [benchmark] : BENCHMARKS));
    for (const id of Object.keys(TABLES)) await assertTable(tab, id, benchmark, sides);

    await tab.show({ section: "failure-kinds", rows: "failure-kinds:all", ...(benchmark && { benchmark }) });
    const rows = await tab.rows("failure-kinds");
    for (const [at, title] of ["Base", "Head"].entries()) {
      const counted = [...sides[at]].filter(([key]) => key.includes("failure_kinds")).map(([key, count]) => `${key.match(/\w+(?=\])/)} ${count}`);
      assert.deepEqual(rows.filter((row) => row[title] !== "0").map((row) => `${row.name.split(":")[0]} ${number(row[title])}`).sort(), counted.sort());
    }
  }
});

/** The columns that a switch shows: their table, their title, and the key of a row's count. */
const OTHER_COLUMNS = [
  ["instructions", "Misses", (name, counts) => (counts.has(`opcode[${name}].specializable`) || name === "RESUME" ? "" : `opcode[${name}].specialization.miss`)],
  ["uops", "Misses", (name) => `uops[${name}].specialization.miss`],
  ["families", "Generic", (name) => `opcode[${name}].execution_count`],
  ["attempts", "Deferred", (name) => `opcode[${name}].specialization.deferred`],
  ["attempts", "Successes", (name) => `opcode[${name}].specialization.success`],
  ["attempts", "Failures", (name) => `opcode[${name}].specialization.failure`],
  ["attempts", "Deopts", (name) => `opcode[${name}].specialization.deopt`],
  ["trace-length", "Count", (name) => `Trace length[${number(name.slice(3))}]`],
  ["trace-run-length", "Count", (name) => `Trace run length[${number(name.slice(3))}]`],
];

atOneWidth("so is every cell of the columns that a switch shows", comparison, async (tab) => {
  const sides = [BASE, HEAD].map((input) => sums(input, BENCHMARKS));
  const rowsIn = async (id, title) => {
    await tab.show({ section: id, rows: `${id}:all`, compare: `${id}:${title}` });
    return tab.rows(id);
  };
  for (const [id, title, keyOf] of OTHER_COLUMNS) {
    for (const row of await rowsIn(id, title)) {
      const counts = sides.map((side) => side.get(keyOf(row.name, side)) ?? 0);
      assert.deepEqual([row.Base, row.Head], counts.map(grouped), `${title} of ${row.name}`);
      assertChange(row, ...counts);
    }
  }
  const totals = sides.map((side) => [...side].reduce((sum, [key, count]) => sum + (TABLES.instructions.test(key) ? count : 0), 0));
  for (const row of await rowsIn("instructions", "Share")) {
    const shares = sides.map((side, at) => (100 * (side.get(`opcode[${row.name}].execution_count`) ?? 0)) / totals[at]);
    assert.deepEqual([row.Base, row.Head], shares.map((share) => `${share.toFixed(1)}%`), row.name);
  }
});

atOneWidth("head is scaled in every table, as the caveat says", pageOf("testdata/dumps/3.12", "testdata/dumps/3.12-devmode"), async (tab) => {
  assert.match(await tab.text("#caveats"), /scaled/);
  const sides = [sums("testdata/dumps/3.12", BENCHMARKS), sums("testdata/dumps/3.12-devmode", BENCHMARKS, 3 / 2)];
  for (const id of ["calls", "objects"]) await assertTable(tab, id, null, sides);
  await tab.show({ section: "instructions", rows: "instructions:all" });
  const rows = await tab.rows("instructions");
  assert.ok(rows.filter((row) => row.Change === "-33.3%").length < 3 && rows.some((row) => row.Change === "0.0%"));
  await tab.fill("#search", "LOAD_FAST");
  assert.match(await tab.text("#caveats"), /scaled/);
});

const [before, after] = [
  { gone: 5, fresh: 0, trickle: 1e7, "up a little": 1e6, "up less": 1e6, "down a little": 1e6, same: 3 },
  { gone: 0, fresh: 5, trickle: 1, "up a little": 1e6 + 9, "up less": 1e6 + 2, "down a little": 1e6 - 2, same: 3 },
].map((counters) => folderOf({ "a.txt": dumpWith(counters) }));

atOneWidth("changes sort by their exact size, with the new and the vanished at the ends", `${pageOf(before, after)}#section=other`, async (tab) => {
  const shown = async () => (await tab.rows("other")).map((row) => `${row.name} ${row.Change}`);
  const falling = ["fresh new", "up a little 0.0%", "up less 0.0%", "same 0.0%", "down a little 0.0%", "trickle -99.9%", "gone vanished"];
  await tab.click(`${table("other")} th button`, "Change");
  assert.deepEqual(await shown(), falling);
  await tab.press("Enter");
  assert.deepEqual(await shown(), falling.toReversed());
});

atEachWidth("a cell of the heat map leads to its movers, which are those of changes", comparison, async (tab) => {
  await tab.click("nav a", "Benchmarks");
  const { headline, movers } = json("changes", `${BASE}/nbody`, `${HEAD}/nbody`);
  const cell = `${table("benchmarks")} td a[href*=nbody]`;
  assert.equal(await tab.text(cell), `${(100 * headline[0].change).toFixed(1)}%`.replace("-100.0", "-99.9"));
  await tab.click(cell);
  assert.deepEqual(await tab.heading(), ["Movers", "Only nbody"]);
  const shown = (await tab.rows("movers-family")).map((row) => [row.name, number(row.Base), number(row.Head)]);
  assert.deepEqual(shown.slice(0, 5), movers.filter(({ group }) => group === "family").slice(0, 5).map(({ name, base, head }) => [name, base, head]));
  assert.deepEqual(await tab.rows("movers-uop"), []);
});

atEachWidth("Back returns to the same corner of a heat map that scrolls", `${comparison}#section=benchmarks`, async (tab) => {
  const [grid, cell] = [`${table("hit-rates")} .grid`, `${table("hit-rates")} td:nth-last-child(-n + 3) a`];
  assert.match(await tab.text(`${table("hit-rates")} .sideways`), /scroll sideways/);
  await tab.locate(cell);
  const position = () => tab.page.$eval(grid, (element) => [element.scrollLeft, scrollY / 4].map(Math.round));
  const scrolled = await position();
  assert.ok(scrolled[0] > 0);
  await tab.click(cell);
  await tab.go(-1);
  assert.deepEqual(await position(), scrolled);
});

const VERSIONS = ["testdata/dumps/3.12", "testdata/dumps/3.14"];

atOneWidth("a mover that sums several instructions leads to all of them", `${pageOf(...VERSIONS)}#section=movers&rows=movers-family:all`, async (tab) => {
  for (const { name, base, head } of json("changes", ...VERSIONS).movers.filter(({ group }) => group === "family").slice(0, 8)) {
    await tab.click(`${table("movers-family")} th a`, name);
    const members = (await tab.rows("instructions")).map((row) => [row.Base, row.Head]);
    const counts = members.length > 0 ? members : [(await tab.text(".cards .figure + dd")).split(" → ")];
    assert.deepEqual([0, 1].map((side) => counts.reduce((sum, row) => sum + number(row[side]), 0)), [base, head], name);
    await tab.go(-1);
  }
});

atOneWidth("hit rates are those of changes, across versions too", `${pageOf(...VERSIONS)}#section=families`, async (tab) => {
  const rows = await tab.rows("families");
  const rates = json("changes", ...VERSIONS).movers.filter(({ group }) => group === "hit-rate");
  assert.ok(rates.length > 0);
  for (const { name, base, head } of rates) {
    const row = rows.find((row) => row.name === name);
    assert.deepEqual([row.Base, row.Head], [base, head].map((rate) => `${(100 * rate).toFixed(1)}%`), name);
  }
});
