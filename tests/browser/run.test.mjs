// The page of one run says what the commands say.
import assert from "node:assert/strict";

import { atEachWidth, atOneWidth, table } from "./browser.mjs";
import { dumpWith, folderOf, grouped, json, number, pageOf, withoutScripts } from "./support.mjs";

const RUN = "testdata/dumps/3.14-jit";
const run = pageOf(RUN);

atOneWidth("a benchmark filters the whole page, which says so", run, async (tab) => {
  for (const [input, whose] of [[RUN, "All 3 benchmarks"], [`${RUN}/richards`, "Only richards"]]) {
    assert.deepEqual(await tab.heading(), ["Overview", whose]);
    const [names, figures] = [await tab.texts(".cards dt"), await tab.texts(".cards .figure")];
    assert.ok(names.length >= 7);
    assert.deepEqual(figures, json("query", input, ...names).map(({ metric, value }) => (metric.endsWith("-share") ? `${(100 * value).toFixed(1)}%` : grouped(value))));
    await tab.fill("#benchmark", "richards");
  }
  await tab.click(".bars a", "LOAD_ATTR_INSTANCE_VALUE");
  assert.deepEqual(await tab.heading(), ["LOAD_ATTR_INSTANCE_VALUE", "Only richards"]);
  const [{ value }] = json("query", `${RUN}/richards`, "opcode[LOAD_ATTR_INSTANCE_VALUE].execution_count");
  assert.equal(await tab.text(".cards .figure"), grouped(value));
  const links = await tab.page.$$eval("nav a, main a", (links) => links.map((link) => link.hash));
  assert.deepEqual(links.filter((link) => !link.includes("benchmark=")), []);
});

atOneWidth("the opportunities are the command's, and a cut table says so", run, async (tab) => {
  for (const benchmark of ["", "pyflate"]) {
    const found = json("opportunities", `${RUN}/${benchmark}`);
    const picked = benchmark ? [["benchmark", benchmark]] : [];
    await tab.show(picked);
    assert.equal(await tab.text(`${table("opportunities")} .extent`), `The first 6 of ${found.opportunities.length} rows. Show all`);
    await tab.show([...picked, ["section", "opportunities"], ...["opportunities", "misses", "pairs"].map((id) => ["rows", `${id}:all`])]);
    const shown = async (id, ...titles) => (await tab.rows(id)).map((row) => [row.name, ...titles.map((title) => row[title])].join()).sort();
    const order = (row) => (row.order_is_certain ? "certain" : "uncertain");
    const opportunity = (row) => [`${row.family}: ${row.kind}`, ...[row.executions, row.at_least, row.at_most].map(grouped), order(row)].join();
    assert.deepEqual(await shown("opportunities", "Executions", "At least", "At most", "Order"), found.opportunities.map(opportunity).sort());
    assert.deepEqual(await shown("misses", "Misses"), found.misses.map((row) => `${row.instruction},${grouped(row.misses)}`).sort());
    assert.deepEqual(await shown("pairs", "Executions"), found.pairs.map((row) => `${row.first} ${row.second},${grouped(row.executions)}`).sort());
  }
});

atOneWidth("the overview leads to a family's view, which is explain", run, async (tab) => {
  await tab.click(".bars a", "LOAD_ATTR");
  const explained = json("explain", RUN, "LOAD_ATTR");
  const members = explained.members.filter((member) => member.executions > 0);
  assert.deepEqual(
    (await tab.rows("instructions")).map((row) => [row.name, ...[row.Executions, row.Hits, row.Misses].map(number), row["Executions mostly in"].split(" ")[0]]).sort(),
    members.map((member) => [member.name, member.executions, member.hits, member.misses, member.benchmarks[0].benchmark]).sort(),
  );
  const [[kind], [missing]] = [await tab.rows("opportunities"), await tab.rows("misses")];
  const { benchmark, share } = explained.failure_kinds[0].benchmarks[0];
  assert.equal(kind.name, `LOAD_ATTR: ${explained.failure_kinds[0].kind}`);
  assert.ok(kind["Executions mostly in"].startsWith(`${benchmark} ${(100 * share).toFixed(1)}%`));
  assert.ok(missing["Misses mostly in"].startsWith(members.find(({ name }) => name === missing.name).miss_benchmarks[0].benchmark));
  const successors = (await tab.rows("after")).map((row) => [row.name, number(row.Executions)]);
  assert.deepEqual(successors, explained.successors.map((one) => [one.name, one.executions]));
});

atOneWidth("uops for each trace are a ratio, and RESUME does not take its forms' misses", run, async (tab) => {
  const [traces, uops] = json("query", RUN, "Optimization traces executed", "Optimization uops executed").map(({ value }) => value);
  await tab.show({ section: "tier2" });
  assert.equal((await tab.rows("running"))[1]["Per trace"], (uops / traces).toFixed(1));
  await tab.show({ section: "families", row: "RESUME" });
  assert.equal((await tab.rows("instructions")).find(({ name }) => name === "RESUME").Misses, "0");
});

const variants = pageOf(folderOf({ "a.txt": dumpWith({ "uops[_SET_IP_r00].execution_count": 30, "uops[_SET_IP_r11].execution_count": 12, "uop[_SET_IP_r00].pair_count[_SET_IP_r11]": 5, "uop[_SET_IP_r11].pair_count[_SET_IP_r00]": 4 }) }));

atOneWidth("a uop's register variants are one uop", `${variants}#section=tier2`, async (tab) => {
  const shown = async (id) => (await tab.rows(id)).map((row) => [row.name, row.Executions]);
  assert.deepEqual([await shown("uops"), await shown("uop-pairs")], [[["_SET_IP", "42"]], [["_SET_IP _SET_IP", "9"]]]);
});

const edges = pageOf(folderOf({ "a.txt": dumpWith({ Wrapped: 18446744073709551615n, "Object allocations": 1, "Object allocations from freelist": 15 }) }));

atOneWidth("counts past 2^53 are exact, and ties round as in the commands", edges, async (tab) => {
  await tab.show({ section: "other" });
  assert.equal((await tab.rows("other"))[0].Count, "18,446,744,073,709,551,615");
  await tab.show({ section: "objects" });
  assert.equal((await tab.rows("objects")).find(({ name }) => name === "Object allocations").Ratio, "6.2%");
});

atEachWidth("the main tables read with scripts off", withoutScripts(run), async (tab) => {
  const [{ value }] = json("query", RUN, "instructions");
  assert.deepEqual(await tab.texts("#search"), []);
  assert.equal(await tab.text("#overview td"), grouped(value));
  for (const [id, least] of Object.entries({ benchmarks: 3, opportunities: 10, families: 10, instructions: 90, tier2: 100 })) {
    assert.ok((await tab.page.$$eval(`#${id} tbody tr`, (rows) => rows.length)) >= least, id);
  }
  assert.match(await tab.text("#pairs > p:last-child"), /The first 300 of [\d,]+ rows/);
  assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
