// Which game is open. Each game that is opened gets an entry in the browser's history, so that Back returns from it.

import { shownTab } from "./dom.js";

/** @typedef {{game?: string, path?: string[], flipped?: boolean, encoding?: string}} State */

export const unique = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

// An entry holds only a key to the storage, because browsers limit how often an entry may be rewritten.
let entry = String(history.state ?? unique());
history.replaceState(entry, "");

/** @returns {State} */
const stored = () => JSON.parse(sessionStorage.getItem(`game ${entry}`) ?? localStorage.getItem("game") ?? "{}");
export let state = stored();

/** @param {State} next @param {boolean} opens Whether the person has asked for another game. */
export function setState(next, opens) {
  if (opens && next.game !== (state.game ?? "")) {
    sessionStorage.setItem(`tab ${entry}`, shownTab());
    entry = unique();
    history.pushState(entry, "");
  }
  state = next;
  sessionStorage.setItem(`game ${entry}`, JSON.stringify(state));
  localStorage.setItem("game", JSON.stringify(state));
}

/** @param {string} key Of the entry that Back or Forward has led to. @returns The tab that was shown there. */
export function revisit(key) {
  entry = key;
  state = stored();
  return sessionStorage.getItem(`tab ${entry}`) ?? shownTab();
}
