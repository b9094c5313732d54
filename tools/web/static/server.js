// Asking the server to act, and showing its answer.

import { all, element, field, showTab } from "./dom.js";

/** @typedef {Record<string, string>} Fields */
/** @typedef {Record<string, any>} Answer */

const token = new URLSearchParams(location.search).get("token") ?? "";
const unique = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
// A reload is the same tab. A copy of a tab inherits its storage, but must not share its history.
const wasReloaded = performance.getEntriesByType("navigation").some((entry) => "type" in entry && entry.type === "reload");
const tab = (wasReloaded && sessionStorage.getItem("id")) || unique();
sessionStorage.setItem("id", tab);

/** @type {{game?: string, path?: string[], flipped?: boolean, encoding?: string}} */
export let state = JSON.parse(sessionStorage.getItem("game") ?? localStorage.getItem("game") ?? "{}");
// These only look, and may be slow. All others take turns, each starting from what the one before it left.
const OF_POSITION = new Set(["analyse", "think", "hint", "why", "belongs", "reviewed"]);
const LOOKING = new Set([...OF_POSITION, "job", "watch", "cases", "index", "games", "puzzles", "reported"]);
const RETRIES = [200, 800, 2000];
let views = 0;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Map<string, number>} */
const waiting = new Map();
/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();
/** @type {((answer: Answer) => void)[]} */
const listeners = [];

/** @param {(answer: Answer) => void} listener */
export const onAnswer = (listener) => listeners.push(listener);

function clearComplaints() {
  for (const note of all(".error[role=alert]")) note.remove();
}

/** @param {string} message @param {string} name @param {HTMLElement | null} source */
function complain(message, name, source) {
  clearComplaints();
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  const named = source?.closest("form, section")?.querySelector(`[name="${CSS.escape(name)}"]`);
  const place = [named, source].find((each) => each?.checkVisibility()) ?? element("status");
  (place.closest(".row, label") ?? place).after(note);
  note.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} place @param {string} html */
function fill(place, html) {
  if (shown.get(place) === html) return;
  // Each round of analysis writes its panel afresh, and must not fold what the reader has opened.
  const open = place.id === "why" ? [...place.querySelectorAll("details")].map((details) => details.open) : [];
  place.innerHTML = html;
  shown.set(place, html);
  for (const [n, details] of [...place.querySelectorAll("details")].entries()) details.open = open[n] ?? details.open;
}

/** @param {Answer} answer */
function show(answer) {
  if (answer.state) {
    state = answer.state;
    views += 1;
    for (const storage of [sessionStorage, localStorage]) storage.setItem("game", JSON.stringify(state));
  }
  for (const [id, html] of Object.entries(answer.html ?? {})) fill(element(id), html);
  for (const [id, value] of Object.entries(answer.values ?? {})) {
    const input = field(id);
    if (typeof value === "boolean") input.checked = value;
    // What a person is in the middle of typing is theirs.
    else if (!input.dataset.typing) input.value = value;
  }
  if (answer.tab) showTab(answer.tab);
  for (const listener of listeners) listener(answer);
}

/** @param {string} action @param {Fields} fields @returns {Promise<Answer>} */
async function post(action, fields) {
  const body = JSON.stringify({ tab, state, fields, serial: LOOKING.has(action) ? "" : unique() });
  for (const pause of [...RETRIES, 0]) {
    try {
      const headers = { "Content-Type": "application/json", "X-Token": token };
      const response = await fetch(`/do/${action}`, { method: "POST", headers, body });
      if (response.status === 413) return { error: "That is more than the 5 MB that the board takes." };
      if (response.status === 403) return { lost: "The board has been restarted. Open the address that it printed; your games are safe." };
      return await response.json();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
  return { lost: "The board does not answer, so that was not done. If you have stopped it, start it again; your games are safe." };
}

/** @param {string} action @param {Fields} fields @param {HTMLElement | null} source */
async function run(action, fields, source) {
  const before = views;
  const answer = await post(action, action === "analyse" && !field("engine").checked ? { engine: "off" } : fields);
  element("lost").textContent = answer.lost ?? "";
  // What is said of a position that is no longer shown is of no use.
  if (before !== views && OF_POSITION.has(action)) return answer;
  if (answer.error && action !== "watch") complain(answer.error, answer.field ?? "", source);
  else if (answer.state && JSON.stringify(answer.state) !== JSON.stringify(state)) clearComplaints();
  show(answer);
  const now = views;
  for (const next of answer.then ?? []) {
    const key = next.action + (next.fields.panel ?? "");
    const isStale = () => OF_POSITION.has(next.action) && now !== views;
    clearTimeout(waiting.get(key));
    waiting.set(key, setTimeout(() => isStale() || act(next.action, next.fields), next.after));
  }
  return answer;
}

/**
 * Fields that are given as a function are read when the action's turn comes.
 * @param {string} action @param {Fields | (() => Fields)} fields @param {HTMLElement | null} source
 * @returns {Promise<Answer>}
 */
export function act(action, fields = {}, source = null) {
  if (source) clearComplaints();
  const start = () => run(action, typeof fields === "function" ? fields() : fields, source);
  if (LOOKING.has(action)) return start();
  const done = queue.then(start);
  queue = done.catch(console.error);
  return done;
}
