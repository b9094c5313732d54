// The page's buttons, forms and keys. Each names its action with `data-do`.

import "./editor.js";
import "./notes.js";
import "./typing.js";
import { closeBeside, stepBeside } from "./beside.js";
import { ground, light, modes } from "./board.js";
import { all, closest, element, field, isShown, shownTab, showTab } from "./dom.js";
import { actOnDraft, checkDraft, isOfDraft } from "./draft.js";
import { fileFields } from "./files.js";
import { closeCase, showList } from "./lists.js";
import { act, onAnswer, usualFields } from "./server.js";
import { fill, now } from "./showing.js";
import { revisit } from "./visits.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", ArrowUp: "start", ArrowDown: "end", Home: "start", End: "end" };
const WATCH = 1500; // milliseconds
let hasMissedAnswers = false;

/** @param {HTMLElement} source @param {HTMLFormElement | null} form */
async function submit(source, form) {
  const { do: action = form?.dataset.do ?? "", repeats, ...own } = /** @type {Record<string, string>} */ ({ ...source.dataset });
  const busy = form ?? source;
  // A click that is repeated out of impatience must not act twice. Stepping may be as quick as one likes.
  if (busy.ariaBusy && repeats === undefined) return;
  busy.ariaBusy = "true";
  /** @type {Record<string, string>} */
  const fields = {};
  for (const [name, value] of form ? new FormData(form) : []) {
    if (typeof value === "string") fields[name] = value;
    else if (value.name) Object.assign(fields, await fileFields(value));
  }
  await (isOfDraft(action, source) ? actOnDraft : act)(action, { ...fields, ...own }, source);
  busy.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.do) submit(event.submitter ?? form, form);
});
document.addEventListener("click", (event) => {
  const source = closest(event, "[data-do]:not(form, input, select, textarea)");
  if (source && !source.matches("form [type=submit]")) submit(source, null);
  const name = closest(event, "[data-shows]")?.dataset.shows;
  if (name) openTab(name);
});

field("engine").checked = localStorage.getItem("engine") !== "off";
field("engine").onchange = () => {
  localStorage.setItem("engine", field("engine").checked ? "on" : "off");
  act("view");
};
usualFields.analyse = () => ({ engine: field("engine").checked ? "on" : "off" });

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
    if (!["z", "y"].includes(event.key.toLowerCase())) return;
    act(event.key === "z" && !event.shiftKey ? "undo" : "redo");
  } else if (where && !event.shiftKey) {
    if (!stepBeside(where)) act("step", { where });
  } else if (event.key === "Escape") closeBeside();
  else if (event.key === "f" && !input) act("flip");
  else return;
  event.preventDefault();
});

addEventListener("popstate", (event) => {
  all(":focus")[0]?.blur();
  act("view", () => {
    openTab(revisit(event.state));
    return {};
  });
});

// Nothing that was promised, or that is about the position before, may stay after its request has failed.
onAnswer((answer, action) => {
  hasMissedAnswers ||= Boolean(answer.lost);
  if (!answer.lost && !answer.error) return;
  if (["think", "reply"].includes(action)) fill("status", element("stalled").innerHTML, now());
  if (action !== "analyse") return;
  for (const id of ["lines", "depth", "gauge", "why", "precedents"]) fill(id, "", now());
  ground.setAutoShapes([]);
});

/** @param {string} name */
function openTab(name) {
  showTab(name);
  light("");
  showList();
}

function askForEverything() {
  for (const action of ["view", "reported", "puzzles"]) act(action);
  for (const panel of ["lesson", "trial", "review", "report", "diagnosis", "compare"]) act("job", { panel });
}

/** Notice what has been changed elsewhere, and that the server answers again. @param {Record<string, string> | null} before */
async function watch(before) {
  const { stamps, ready } = await act("watch");
  setTimeout(watch, WATCH, stamps ?? before);
  if (!stamps) return;
  if (hasMissedAnswers) askForEverything();
  hasMissedAnswers = false;
  if (ready && stamps.base !== before?.base) checkDraft();
  if (!before) return;
  const isBaseNew = stamps.base !== before.base;
  if (isBaseNew) closeCase();
  if (isBaseNew || (stamps.game !== before.game && stamps.game !== field("game-stamp").value)) act("view");
  if (isBaseNew || stamps.game !== before.game) showList();
}

openTab(shownTab());
askForEverything();
watch(null);
