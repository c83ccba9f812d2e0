// The address holds the whole view, as `#section=families&row=CALL&benchmark=nbody`. Nothing else holds any of it.

/** @typedef {Record<string, string | string[] | null>} Settings A null removes a setting. */

/** @returns {URLSearchParams} */
function currentSettings() {
  const fragment = location.hash.slice(1);
  // With scripts off, a section's address is its bare name.
  return new URLSearchParams(fragment === "" || fragment.includes("=") ? fragment : `section=${fragment}`);
}

/**
 * @param {string} name
 * @returns {string | null}
 */
export function setting(name) {
  return currentSettings().get(name);
}

/**
 * The values of a setting that may repeat.
 * @param {string} name
 * @returns {string[]}
 */
export function settingList(name) {
  return currentSettings().getAll(name);
}

/**
 * The address of this view with some settings changed.
 * @param {Settings} changes
 * @param {URLSearchParams} settings
 * @returns {string}
 */
function changedAddress(changes, settings = currentSettings()) {
  for (const [name, values] of Object.entries(changes)) {
    settings.delete(name);
    for (const value of [values ?? []].flat()) settings.append(name, value);
  }
  return `#${settings}`;
}

/**
 * The address of another view, of the same benchmarks unless it says otherwise.
 * @param {Settings} settings
 * @returns {string}
 */
export function addressOf(settings) {
  const benchmark = "benchmark" in settings ? settings.benchmark : settingList("benchmark");
  return changedAddress({ ...settings, benchmark }, new URLSearchParams());
}

/**
 * Changes the address without a step for Back, and without drawing again.
 * @param {Settings} changes
 * @returns {void}
 */
export function amend(changes) {
  const address = changedAddress(changes);
  if (address !== (location.hash || "#")) history.replaceState(null, "", address);
}

/**
 * Changes the view in place, as a step that Back undoes.
 * @param {Settings} changes
 * @param {string} [controlId] A control that is to stay where it is on the screen.
 * @returns {void}
 */
export function adjust(changes, controlId) {
  history.pushState(null, "", changedAddress(changes));
  window.dispatchEvent(new CustomEvent("adjusted", { detail: { controlId } }));
}

/**
 * A setting that each table has for itself, as `sort=pairs:count`.
 * @param {string} name
 * @param {string} table
 * @returns {string | undefined}
 */
export function tableSetting(name, table) {
  return settingList(name).find((value) => value.startsWith(`${table}:`))?.slice(table.length + 1);
}

/**
 * The changes that set it for one table, and keep it for the others.
 * @param {string} name
 * @param {string} table
 * @param {string | null} value
 * @returns {Settings}
 */
export function changedTable(name, table, value) {
  const others = settingList(name).filter((other) => !other.startsWith(`${table}:`));
  return { [name]: value === null ? others : [...others, `${table}:${value}`] };
}
