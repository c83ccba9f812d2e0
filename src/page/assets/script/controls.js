// Buttons and menus. Each has an id, by which it keeps the focus when the view is drawn again.

import { html } from "./dom.js";

/** A longer pause between two keys starts a new name. */
const TYPING_MILLISECONDS = 1000;

/** What has been typed into a menu. The browser would forget it, since each choice draws the menu again. */
let typed = { text: "", at: -Infinity };

/**
 * @param {string} id
 * @param {string} label
 * @param {() => void} press
 * @returns {HTMLButtonElement}
 */
export function button(id, label, press) {
  const element = html("button", { id, type: "button" }, label);
  element.addEventListener("click", press);
  return element;
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} id
 * @param {string} label
 * @param {string[]} options
 * @param {string} chosen
 * @param {(option: string) => void} choose
 * @returns {HTMLElement}
 */
export function switcher(id, label, options, chosen, choose) {
  const buttons = options.map((option, at) => {
    const element = button(`${id}-${at}`, option, () => choose(option));
    element.ariaPressed = String(option === chosen);
    return element;
  });
  return html("div", { class: "switcher", role: "group", "aria-label": label }, ...buttons);
}

/**
 * The first option that starts with what has been typed. One letter, again and again, goes through its options in turn.
 * @param {KeyboardEvent} event
 * @param {string[]} options
 * @param {number} chosen
 * @returns {number | undefined} Nothing for a key that is no part of a name.
 */
function typedOption(event, options, chosen) {
  const before = event.timeStamp - typed.at < TYPING_MILLISECONDS ? typed.text : "";
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey || (before === "" && " /".includes(event.key));
  if (event.key.length > 1 || isShortcut) return undefined;
  const letter = event.key.toLowerCase();
  typed = { text: before + letter, at: event.timeStamp };
  const startingWith = (/** @type {string} */ text) => options.flatMap((option, at) => (option.toLowerCase().startsWith(text) ? at : []));
  const turns = typed.text.replaceAll(letter, "") === "" ? startingWith(letter) : [];
  return (before === "" ? undefined : startingWith(typed.text)[0]) ?? turns.find((at) => at > chosen) ?? turns[0] ?? chosen;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(at: number) => void} choose
 * @returns {HTMLSelectElement}
 */
export function menu(id, label, options, chosen, choose) {
  const element = html("select", { id, "aria-label": label }, ...options.map((option) => html("option", {}, option)));
  element.selectedIndex = chosen;
  element.addEventListener("change", () => choose(element.selectedIndex));
  element.addEventListener("keydown", (event) => {
    const option = typedOption(event, options, chosen);
    if (option === undefined) return;
    event.preventDefault();
    if (option !== chosen) choose(option);
  });
  return element;
}
