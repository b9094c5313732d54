// The page's buttons, forms and keys. Each names its action with `data-do`.

import "./beside.js";
import "./editor.js";
import "./notes.js";
import { light, modes } from "./board.js";
import { all, closest, element, field, isShown, showTab } from "./dom.js";
import { draftFields, mayReplaceDraft } from "./draft.js";
import { fileFields } from "./files.js";
import { act } from "./server.js";

const REPLACE_DRAFT = new Set(["lesson", "new_draft", "open_draft", "undo_edit", "redo_edit"]);
const KEYS = { ArrowLeft: "back", ArrowRight: "forward", ArrowUp: "start", ArrowDown: "end", Home: "start", End: "end" };
const WATCH = 1500; // milliseconds

/** @param {HTMLElement} source @param {HTMLFormElement | null} form */
async function submit(source, form) {
  const { do: action = form?.dataset.do ?? "", ...own } = /** @type {Record<string, string>} */ ({ ...source.dataset });
  const busy = form ?? source;
  // A second click must not start a second job, nor play a second move. Stepping may be as quick as one likes.
  if ((busy.ariaBusy && !["step", "go", "undo", "redo"].includes(action)) || (REPLACE_DRAFT.has(action) && !mayReplaceDraft())) return;
  busy.ariaBusy = "true";
  /** @type {Record<string, string>} */
  const fields = {};
  for (const [name, value] of form ? new FormData(form) : []) {
    if (typeof value === "string") fields[name] = value;
    else if (value.name) Object.assign(fields, await fileFields(value));
  }
  const ofDraft = source.closest("#draft") ? draftFields : () => ({});
  // What is done to a draft that is about to be replaced would be lost.
  const replaces = REPLACE_DRAFT.has(action) || action === "save";
  if (replaces) element("draft").ariaBusy = "true";
  if (REPLACE_DRAFT.has(action)) field("controls").inert = field("draft-text").inert = true;
  await act(action, () => ({ ...fields, ...ofDraft(), ...own }), source);
  busy.ariaBusy = null;
  if (replaces) element("draft").ariaBusy = null;
  if (replaces) field("controls").inert = field("draft-text").inert = false;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  submit(event.submitter ?? form, form);
});
document.addEventListener("click", (event) => {
  const source = closest(event, "[data-do]:not(form, input, select, textarea)");
  if (source && !source.matches("form [type=submit]")) submit(source, null);
  const name = closest(event, "[data-shows]")?.dataset.shows;
  if (name) openTab(name);
});
field("open-file").onchange = async () => {
  const input = field("open-file");
  for (const file of input.files ?? []) await act("load", await fileFields(file), input);
  input.value = "";
};
field("game-search").oninput = () => act("games", { search: field("game-search").value });
field("engine").checked = localStorage.getItem("engine") !== "off";
field("engine").onchange = () => {
  localStorage.setItem("engine", field("engine").checked ? "on" : "off");
  act("view");
};

for (const name of ["pointerover", "focusin"]) {
  element("panels").addEventListener(name, (event) => {
    if (isShown("why")) light(closest(event, "[data-lights]")?.dataset.lights ?? "");
  });
}
element("panels").addEventListener("pointerleave", () => isShown("why") && light(""));

document.addEventListener("keydown", (event) => {
  const input = /** @type {HTMLInputElement | null} */ (closest(event, "textarea, select, input:not([type=checkbox], [type=file])"));
  const isFree = !input || (input.id === "typed" && !input.value);
  if (!isFree || modes.editing || event.altKey) return;
  const where = KEYS[/** @type {keyof typeof KEYS} */ (event.key)];
  if (event.ctrlKey || event.metaKey) {
    if (!"zy".includes(event.key.toLowerCase())) return;
    act(event.key === "z" && !event.shiftKey ? "undo" : "redo");
  } else if (where && !event.shiftKey) act("step", { where });
  else if (event.key === "f" && !input) act("flip");
  else return;
  event.preventDefault();
});

/** @param {string} name */
function openTab(name) {
  showTab(name);
  light("");
  if (name === "games") act("games", { search: field("game-search").value });
  if (name === "cases") act("cases", { search: field("case-search").value });
}

/** @param {Record<string, string> | null} before */
async function watch(before) {
  const { stamps = before } = await act("watch");
  const isTyping = all("[data-typing]").length > 0;
  if (before && stamps && !isTyping && (stamps.base !== before.base || stamps.game !== before.game)) {
    const isOwn = stamps.base === before.base && stamps.game === field("game-stamp").value;
    if (!isOwn) act("view");
    if (isShown("games") || (isShown("cases") && stamps.base !== before.base)) openTab(isShown("games") ? "games" : "cases");
  }
  setTimeout(watch, WATCH, isTyping ? before : stamps);
}

openTab(sessionStorage.getItem("tab") ?? "why");
act("view");
for (const action of ["reported", "puzzles"]) act(action);
for (const panel of ["lesson", "review", "report", "compare"]) act("job", { panel });
watch(null);
