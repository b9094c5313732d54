// Asking the server to act, and showing its answer.

import { element, showTab } from "./dom.js";
import { released } from "./pressing.js";
import { clearComplaints, complain, fill, now, reveal, setValue } from "./showing.js";
import { setState, state, unique } from "./visits.js";

/** @typedef {Record<string, string>} Fields */
/** @typedef {Record<string, any>} Answer */

const token = new URLSearchParams(location.search).get("token") ?? "";
// A reload is the same tab. A copy of a tab inherits its storage, but must not share its history.
const wasReloaded = performance.getEntriesByType("navigation").some((entry) => "type" in entry && entry.type === "reload");
const tab = (wasReloaded && sessionStorage.getItem("id")) || unique();
sessionStorage.setItem("id", tab);

// These only look, and may be slow. All others take turns, each starting from what the one before it left.
const OF_POSITION = new Set(["analyse", "think", "hint", "why", "belongs", "reviewed"]);
const LOOKING = new Set([...OF_POSITION, "job", "watch", "cases", "index", "games", "puzzles", "reported"]);
// These take their turn, but nothing is lost if the page is left before it comes.
const VIEWING = new Set(["view", "step", "go", "flip", "stored"]);
const NOT_SAVING = "What was saved before is safe, but nothing is being saved now.";
const RETRIES = [200, 800, 2000];
let views = 0;
let changesOnTheirWay = 0;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Map<string, number>} The timer of the next request of each kind. */
const waiting = new Map();
/** @type {Map<string, number>} When the last request of each kind was made. */
const latest = new Map();
/** @type {((answer: Answer, action: string) => void)[]} */
const listeners = [];
/** @type {Record<string, () => Fields>} Fields that go with an action, whoever asks for it. */
export const usualFields = {};

/** @param {(answer: Answer, action: string) => void} listener */
export const onAnswer = (listener) => listeners.push(listener);

/** Resolves when all that has been asked for so far is done. */
export const settled = () => queue;

/** @param {string} action @param {Fields} fields */
const kindOf = (action, fields) => action + (fields.panel ?? "");

/** @param {Answer} answer @param {string} action @param {number} asked */
function show(answer, action, asked) {
  if (answer.state) {
    setState(answer.state, Boolean(answer.opens));
    views += 1;
  }
  for (const [id, html] of Object.entries(answer.html ?? {})) fill(id, html, asked);
  for (const [id, value] of Object.entries(answer.values ?? {})) setValue(id, value, asked);
  if (answer.tab) showTab(answer.tab);
  for (const listener of listeners) listener(answer, action);
  if (answer.reveal) reveal(answer.reveal);
}

/** @param {string} action @param {Fields} fields @returns {Promise<Answer>} */
async function post(action, fields) {
  const body = JSON.stringify({ tab, state, fields, serial: LOOKING.has(action) ? "" : unique() });
  for (const pause of [...RETRIES, 0]) {
    try {
      const headers = { "Content-Type": "application/json", "X-Token": token };
      const response = await fetch(`/do/${action}`, { method: "POST", headers, body });
      if (response.status === 413) return { error: "That is more than the 5 MB that the board takes." };
      if (response.status === 403) return { lost: `The board has been restarted. Open the address that it printed. ${NOT_SAVING}` };
      return await response.json();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
  return { lost: `The board does not answer. If you have stopped it, start it again. ${NOT_SAVING}` };
}

/** @param {string} action @param {Fields} fields @param {HTMLElement | null} source @param {number} asked */
async function run(action, fields, source, asked) {
  const before = views;
  latest.set(kindOf(action, fields), asked);
  const answer = await post(action, { ...usualFields[action]?.(), ...fields });
  await released();
  element("lost").textContent = answer.lost ?? "";
  // An answer is of no use if it is about a position that is no longer shown, or if its question has been asked again.
  if ((before !== views && OF_POSITION.has(action)) || latest.get(kindOf(action, fields)) !== asked) return answer;
  if (answer.lost && source) complain("That was not done, because the board did not answer.", "", source);
  else if (answer.error && action !== "watch") complain(answer.error, answer.field ?? "", source);
  else if (source || (answer.state && JSON.stringify(answer.state) !== JSON.stringify(state))) clearComplaints();
  show(answer, action, asked);
  const after = views;
  for (const next of answer.then ?? []) {
    const kind = kindOf(next.action, next.fields);
    const isStale = () => OF_POSITION.has(next.action) && after !== views;
    clearTimeout(waiting.get(kind));
    waiting.set(kind, setTimeout(() => isStale() || act(next.action, next.fields), next.after));
  }
  return answer;
}

/**
 * Fields that are given as a function are read when the action's turn comes. If it gives none, nothing is asked.
 * @param {string} action @param {Fields | (() => Fields | null)} fields @param {HTMLElement | null} source
 * @returns {Promise<Answer>}
 */
export function act(action, fields = {}, source = null) {
  const asked = now();
  const start = async () => {
    const given = typeof fields === "function" ? fields() : fields;
    return given ? run(action, given, source, asked) : {};
  };
  if (LOOKING.has(action)) return start();
  const changes = VIEWING.has(action) ? 0 : 1;
  changesOnTheirWay += changes;
  const done = queue.then(start).finally(() => {
    changesOnTheirWay -= changes;
  });
  queue = done.catch(console.error);
  return done;
}

addEventListener("beforeunload", (event) => changesOnTheirWay && event.preventDefault());
