// Drives each kind of page in headless Chromium. Set PYSTATS to the binary, and CHROMIUM if it is not on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const work = fs.mkdtempSync(path.join(os.tmpdir(), "pystats-pages-"));
const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";
let browser;

function pystats(...args) {
  execFileSync(process.env.PYSTATS ?? path.join(root, "target/release/pystats"), args, { cwd: root });
}

function write(name, ...args) {
  pystats(...args, "-o", path.join(work, name));
}

before(async () => {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file)) });
  const marked = path.join(work, "marked", '"><b>bench');
  fs.mkdirSync(marked, { recursive: true });
  fs.writeFileSync(path.join(marked, "a.txt"), `${fs.readFileSync(path.join(root, "testdata/mishaps/3.14-plain.txt"))}${MARKUP}: 5\n`);
  write("marked.html", path.dirname(marked));
  write("comparison.html", "testdata/dumps/3.14", "testdata/dumps/3.14-jit");
  write("changes.html", "changes", "testdata/dumps/3.12", "testdata/dumps/3.14");
  write("series.html", "series", "testdata/series/out");
  pystats("suite", "testdata/dumps/3.14-jit", "--out-dir", work);
});

after(async () => {
  await browser.close();
  fs.rmSync(work, { recursive: true });
});

/** Runs `check` on a page, and fails on any console error, dialog or request for anything else. */
async function visit(name, check, options = {}) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(path.join(work, name)).href;
  const trouble = [];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(url) || trouble.push(request.url()));
  await page.goto(url);
  await check(page);
  await page.close();
  assert.deepEqual(trouble, []);
}

async function column(table, index) {
  return table.locator(`tbody tr:visible td:nth-child(${index})`).allTextContents();
}

async function scrolledTo(page, selector) {
  await page.waitForFunction(
    (selector) => {
      const box = document.querySelector(selector).getBoundingClientRect();
      return box.height > 0 && box.top >= 0 && box.top < innerHeight / 2;
    },
    selector,
    { timeout: 10000 },
  );
}

test("each page opens on its overview, and every link has a target", async () => {
  const openings = { pystats: "Overview", comparison: "Caveats", changes: "Caveats", series: "Largest steps" };
  for (const [name, opening] of Object.entries(openings)) {
    await visit(`${name}.html`, async (page) => {
      assert.ok((await page.locator("h2").first().textContent()).startsWith(opening));
      const broken = await page.$$eval("a", (links) => links.map((a) => a.getAttribute("href")).filter((href) => !document.getElementById(href.slice(1))));
      assert.deepEqual(broken, []);
    });
  }
  await visit("pystats.html", async (page) => assert.equal(await page.locator("#overview svg").count(), 5));
});

test("columns sort by value, by mouse or keyboard, with blanks last", () =>
  visit("pystats.html", async (page) => {
    const table = page.locator("#execution-counts table");
    const counts = async () => (await column(table, 2)).map((text) => Number(text.replaceAll(",", "")));
    const ascending = (await counts()).sort((one, other) => one - other);
    await table.getByRole("button", { name: "Count" }).click();
    await page.keyboard.press("Enter");
    assert.deepEqual(await counts(), ascending);
    await table.getByRole("button", { name: "Miss ratio" }).click();
    const ratios = await column(table, 5);
    assert.ok(parseFloat(ratios[0]) > parseFloat(ratios[2]) && ratios.at(-1) === "");
  }));

test("search narrows every table, and a link out of the results shows its target", () =>
  visit("pystats.html", async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("load_attr_inst");
    assert.deepEqual(await column(page.locator("#execution-counts table"), 1), ["LOAD_ATTR_INSTANCE_VALUE"]);
    assert.ok(await page.locator("#gc-stats").isHidden());
    await page.locator("#execution-counts").getByRole("link", { name: "LOAD_ATTR_INSTANCE_VALUE" }).click();
    await scrolledTo(page, "#op-LOAD_ATTR_INSTANCE_VALUE");
    assert.ok(await page.locator("#gc-stats").isVisible());
  }));

test("an opcode leads to its neighbours, family, failure kinds and benchmarks", () =>
  visit("pystats.html", async (page) => {
    const opcode = page.locator("#op-LOAD_ATTR_INSTANCE_VALUE");
    assert.deepEqual(await opcode.locator("th:first-child").allTextContents(), ["Predecessors", "Successors", "Runs most in"]);
    await opcode.locator("p").getByRole("link", { name: "LOAD_ATTR" }).click();
    await scrolledTo(page, "#family-LOAD_ATTR");
    assert.ok((await page.locator("#family-LOAD_ATTR").textContent()).includes("Failure kind"));
    await opcode.getByRole("link", { name: "richards" }).click();
    await scrolledTo(page, "#benchmark-richards");
    await page.getByLabel("Benchmark").selectOption("nbody");
    assert.deepEqual([await page.locator("#benchmark-nbody dl").isVisible(), await page.locator("#benchmark-richards").isVisible()], [true, false]);
  }));

test("markup in a key or a folder's name stays text", () =>
  visit("marked.html", async (page) => {
    assert.deepEqual(await column(page.locator("#other-counters table"), 1), [MARKUP]);
    assert.equal(await page.locator("img, b").count(), 0);
    await page.getByLabel("Benchmark").selectOption('"><b>bench');
  }));

test("the theme follows the system, and the button overrides it", () =>
  visit(
    "series.html",
    async (page) => {
      const ground = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
      assert.notEqual(await ground(), "rgb(255, 255, 255)");
      await page.locator("#theme").click();
      assert.equal(await ground(), "rgb(255, 255, 255)");
    },
    { colorScheme: "dark" },
  ));

test("tables and benchmarks read with scripts off", () =>
  visit(
    "pystats.html",
    async (page) => {
      assert.ok((await column(page.locator("#execution-counts table"), 1)).length > 50);
      assert.ok(await page.locator("#search").isHidden());
      await page.locator("#benchmark-nbody summary").click();
      assert.ok(await page.locator("#benchmark-nbody dl").isVisible());
    },
    { javaScriptEnabled: false },
  ));
