// Drives pages in headless Chromium and Firefox. BROWSERS picks among them, and CHROMIUM or FIREFOX says where one is.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import puppeteer from "puppeteer-core";

export const [PHONE, LAPTOP, DESKTOP] = [390, 1024, 1440];
const HEIGHT = 800;

/** Both are set to a dark system theme. */
const LAUNCHES = {
  chromium: { browser: "chrome", programs: ["chromium"], pipe: true, args: ["--no-sandbox", "--disable-gpu", "--disable-quic", "--blink-settings=preferredColorScheme=0"] },
  firefox: { browser: "firefox", programs: ["firefox-esr", "firefox"], extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": 0, "fission.autostart": false } },
};
const chosen = process.env.BROWSERS?.split(",") ?? Object.keys(LAUNCHES);

/** One for each browser, which serves every test: a new tab takes longer than most of them. */
const tabs = new Map();

after(async () => {
  for (const tab of tabs.values()) await (await tab).page.browser().close();
});

async function openTab(name) {
  const { programs, ...options } = LAUNCHES[name];
  const onPath = process.env.PATH.split(path.delimiter).flatMap((folder) => programs.map((program) => path.join(folder, program)));
  const executablePath = process.env[name.toUpperCase()] ?? onPath.find((file) => fs.existsSync(file));
  assert.ok(executablePath, `${programs[0]} is not on the path`);
  const browser = await puppeteer.launch({ ...options, executablePath, timeout: 180_000 });
  // In Firefox the first tab never has the keyboard's focus.
  return new Tab(await browser.newPage());
}

/** What a reader can do and see. Each action returns when the view is drawn in full. */
class Tab {
  constructor(page) {
    Object.assign(this, { page, trouble: [], width: 0, file: "" });
    page.on("console", (message) => message.type() === "error" && this.trouble.push(message.text()));
    page.on("pageerror", (error) => this.trouble.push(error.message));
    page.on("dialog", (dialog) => this.trouble.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => [this.file, "about:", "data:"].some((start) => request.url().startsWith(start)) || this.trouble.push(request.url()));
  }

  evaluate(script, ...args) {
    return this.page.evaluate(script, ...args);
  }

  settle() {
    return this.evaluate(async () => {
      do await new Promise((resolve) => requestAnimationFrame(resolve));
      while (document.querySelector("[data-table] tbody:empty"));
    });
  }

  async resize(width) {
    if (width !== this.width) await this.page.setViewport({ width, height: HEIGHT });
    this.width = width;
  }

  /** Loads a page afresh, as a copied link does. */
  async open(address) {
    const [file] = address.split("#");
    if (file === this.file) await this.page.goto("about:blank");
    this.file = file;
    await this.page.goto(address);
    await this.settle();
  }

  /** The same, but a page that is already there only starts over, which takes far less time. */
  async start(address) {
    const [file, fragment = ""] = address.split("#");
    if (file !== this.file) return this.open(address);
    await this.evaluate((fragment) => {
      history.pushState(null, "", `#${fragment}`);
      document.querySelector(".picker")?.removeAttribute("open");
      document.activeElement.blur();
      return new Promise((resolve) => setTimeout(() => resolve(dispatchEvent(new Event("popstate")))));
    }, fragment);
    await this.settle();
  }

  address() {
    return this.evaluate(() => location.href);
  }

  async reopen() {
    await this.open(await this.address());
  }

  /** Goes to a view of the same page. */
  async show(settings) {
    await this.evaluate((fragment) => void (location.hash = fragment), String(new URLSearchParams(settings)));
    await this.settle();
  }

  /** Back for -1, and Forward for 1. */
  async go(steps) {
    await this.evaluate((steps) => new Promise((resolve) => addEventListener("popstate", () => resolve(), history.go(steps))), steps);
    await this.settle();
  }

  /** The middle of the first element with this text, after scrolling to it if it is hidden. */
  locate(selector, text) {
    return this.evaluate((selector, text) => {
      const element = Array.from(document.querySelectorAll(selector)).find((element) => !text || element.textContent === text);
      if (!element) throw new Error(`no ${selector} with the text ${text}`);
      const middle = () => {
        const { x, y, width, height } = element.getClientRects()[0];
        return [Math.round(x + width / 2), Math.round(y + height / 2)];
      };
      if (!element.contains(document.elementFromPoint(...middle()))) element.scrollIntoView({ block: "center", inline: "end" });
      return middle();
    }, selector, text);
  }

  async click(selector, text) {
    await this.page.mouse.click(...(await this.locate(selector, text)));
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  /** Sets a field or a menu in one go. */
  async fill(selector, value) {
    await this.page.$eval(selector, (field, value) => {
      field.focus({ preventScroll: true });
      field.value = value;
      field.dispatchEvent(new Event(field.tagName === "SELECT" ? "change" : "input"));
    }, value);
    await this.settle();
  }

  async scrollTo(top) {
    await this.evaluate((top) => scrollTo({ top }), top);
    await this.page.waitForFunction(() => location.hash.includes("scroll="));
  }

  /** Of the elements that are not hidden. */
  texts(selector) {
    return this.evaluate((selector) => {
      const shown = Array.from(document.querySelectorAll(selector)).filter((element) => element.checkVisibility());
      return shown.map((element) => element.textContent.replaceAll("\u00a0", " "));
    }, selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** The view's title, and whose figures it shows. */
  heading() {
    return this.evaluate(() => [document.querySelector("h2").firstChild.textContent, document.querySelector("#scope strong").textContent]);
  }

  /** Each row's text by its column's title. `name` is the first cell without its explanation. */
  rows(id) {
    return this.evaluate((id) => {
      const table = document.querySelector(`[data-table="${id}"] table`);
      const titles = Array.from(table?.tHead.rows[0].cells ?? [], (cell) => cell.textContent);
      const rows = Array.from(table?.querySelectorAll("tbody tr") ?? [], (row) => {
        const cells = Array.from(row.cells, (cell, at) => [titles[at], cell.textContent.replaceAll("\u00a0", " ")]);
        return { ...Object.fromEntries(cells), name: (row.cells[0].querySelector("div > *") ?? row.cells[0]).textContent };
      });
      // One string crosses to the test much faster than thousands.
      return JSON.stringify(rows);
    }, id).then(JSON.parse);
  }

  /** How far an element is below the top of the window. */
  top(selector) {
    return this.evaluate((selector) => document.querySelector(selector).getBoundingClientRect().top, selector);
  }
}

/** Runs `check` on a page in each browser, and fails on any console error, dialog or request for anything else. */
export function atWidths(widths, title, address, check) {
  for (const name of chosen) {
    for (const width of widths) {
      test(`${title} (${name}, ${width} px)`, async () => {
        if (!tabs.has(name)) tabs.set(name, openTab(name));
        const tab = await tabs.get(name);
        await tab.resize(width);
        tab.trouble.length = 0;
        await tab.start(address);
        await check(tab);
        assert.deepEqual(tab.trouble, []);
      });
    }
  }
}

export function atEachWidth(title, address, check) {
  atWidths([PHONE, LAPTOP, DESKTOP], title, address, check);
}

/** For figures, which no width changes. */
export function atOneWidth(title, address, check) {
  atWidths([DESKTOP], title, address, check);
}

export function table(id) {
  return `[data-table="${id}"]`;
}

/** What is cut off, too small, unlabelled or unexplained. Runs in the page. */
export function layoutFaults() {
  const faults = [];
  const check = (selector, isFaulty, fault) => {
    for (const element of document.querySelectorAll(selector)) {
      if (isFaulty(element, element.getBoundingClientRect())) faults.push(`${fault}: ${element.textContent.slice(0, 60)}`);
    }
  };
  check("html", (root) => root.scrollWidth > innerWidth, "pans");
  check(".table:not(.grid) td, .cards dd, .chart", (element, box) => box.right > innerWidth || element.scrollWidth > element.clientWidth + 1, "cut off");
  check(".folded", () => innerWidth > 640, "has a phone's layout");
  check(".table.grid", () => true, "scrolls sideways");
  check(".folded td:not(:empty)", (cell) => !/attr|\w\w/.test(getComputedStyle(cell, "::before").content.replace("none", "")) || !cell.dataset.label, "no label");
  check("main figure *", (element) => parseFloat(getComputedStyle(element).fontSize) < 11, "small text");
  check("main thead th", (heading) => !/\w \w.*\.$/.test(heading.title), "no sentence");
  for (const grid of document.querySelectorAll(".grid")) grid.scrollLeft = grid.scrollWidth;
  check("main tbody th", (_, box) => box.left < 0, "name out of view");
  return faults;
}
