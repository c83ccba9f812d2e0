// What `--check` decided, for the top of the opening view.

import { data } from "./data.js";
import { html } from "./dom.js";
import { pickedScopes } from "./scopes.js";

/** @returns {import("./dom.js").Child} */
export function verdictBox() {
  if (!data.verdict) return null;
  const { outcome, title, lines } = data.verdict;
  const heading = html("h3", {}, title, pickedScopes().length > 0 && html("span", { class: "kind" }, "for all benchmarks"));
  return html("section", { class: `verdict ${outcome}`, "data-place": "verdict" }, heading, html("ul", {}, ...lines.map((line) => html("li", {}, line))));
}
