// Makes inputs and pages, and asks the commands for their figures. Set PYSTATS to the binary.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const work = fs.mkdtempSync(path.join(os.tmpdir(), "pystats-pages-"));

process.on("exit", () => fs.rmSync(work, { recursive: true }));

function pystats(...args) {
  const binary = process.env.PYSTATS ?? path.join(root, "target/release/pystats");
  const { status, stdout, stderr, error } = spawnSync(binary, [...args, "--quiet"], { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ok(status === 0 || (args.includes("--check") && status <= 2), error ?? stderr);
  return stdout;
}

export function json(...args) {
  return JSON.parse(pystats(...args, "--format", "json"));
}

const pages = new Map();

/** The address of the page that a command writes. */
export function pageOf(...args) {
  const command = args.join(" ");
  if (pages.has(command)) return pages.get(command);
  const file = path.join(fs.mkdtempSync(path.join(work, "page-")), "page.html");
  pystats(...args, "-o", file);
  pages.set(command, pathToFileURL(file).href);
  return pages.get(command);
}

/** A new folder with these files, each given by its path and its text. */
export function folderOf(files) {
  const folder = fs.mkdtempSync(path.join(work, "input-"));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/** A small whole dump, with some counters added or replaced. */
export function dumpWith(counters) {
  const lines = fs.readFileSync(path.join(root, "testdata/mishaps/3.14-plain.txt"), "utf8").trimEnd().split("\n");
  const kept = lines.filter((line) => !Object.hasOwn(counters, line.slice(0, line.lastIndexOf(":")).trim()));
  return [...Object.entries(counters).map(([key, count]) => `${key}: ${count}`), ...kept, ""].join("\n");
}

/** A page as a browser with scripts off has it. */
export function withoutScripts(address) {
  const markup = fs.readFileSync(new URL(address), "utf8").replaceAll(/<script( type="module")?>/g, '<script type="text/plain">');
  return pathToFileURL(path.join(folderOf({ "page.html": markup }), "page.html")).href;
}

export const commit = (night) => (0xabc0000 + night).toString(16);
export const day = (night) => new Date(Date.UTC(2026, 2, night + 1)).toISOString().slice(0, 10);
/** The counters of a small saved run. */
export const plain = Object.fromEntries(Object.entries(json(folderOf({ "a.txt": dumpWith({}) }))).filter(([key]) => key !== "_pystats"));

/** Where bench_runner keeps a night's files, less their endings. */
export function nightStem(night) {
  const date = day(night).replaceAll("-", "");
  return `bm-${date}-3.14.0-${commit(night)}/bm-${date}-linux-x86_64-python-main-3.14.0-${commit(night)}`;
}

/** A bench_runner tree's files. Each benchmark gives its loads on a night, or nothing if it did not run. */
export function nightlyFiles(nights, benchmarks) {
  const files = {};
  for (let night = 0; night < nights; night++) {
    for (const [benchmark, loads] of Object.entries(benchmarks).filter(([, loads]) => loads(night))) {
      const metadata = { commit_id: commit(night), commit_date: `${day(night)}T03:00:00+00:00` };
      files[`${nightStem(night)}-pystats-${benchmark}.json`] = JSON.stringify({ ...plain, "opcode[LOAD_FAST_BORROW_LOAD_FAST_BORROW].execution_count": loads(night), metadata });
    }
  }
  return files;
}

export function number(text) {
  return parseFloat(text.replaceAll(",", ""));
}

export function grouped(count) {
  return count.toLocaleString("en-US", { maximumFractionDigits: 0, roundingMode: "halfEven" });
}
