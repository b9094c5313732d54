// The lists of games and of cases. Each keeps its search and its length when it is written afresh.

import { all, closest, element, field, isShown } from "./dom.js";
import { act, onAnswer, usualFields } from "./server.js";
import { fill, now } from "./showing.js";

/** @type {HTMLElement | null} The card of the case that is open. */
let card = null;

usualFields.games = () => ({ search: field("game-search").value, count: String(all("#game-list .card").length) });
usualFields.cases = () => ({ search: field("case-search").value, count: String(all("#case-list .card").length) });

/** Bring the list up to date, if its tab is shown. */
export function showList() {
  for (const name of ["games", "cases"].filter(isShown)) act(name);
}

export function closeCase() {
  fill("case", "", now());
  element("case-view").hidden = true;
}

field("game-search").oninput = () => act("games", { count: "" });
element("case-searching").addEventListener("submit", closeCase);
element("case-list").addEventListener("click", (event) => {
  card = closest(event, ".card");
});
element("case-close").onclick = () => {
  closeCase();
  showList();
  card?.focus();
};
onAnswer((answer) => {
  if (answer.html?.case) element("case-view").hidden = false;
});
