// The one draft of a case. Its text is the draft; the controls and the sentence are read from it by the server.

import { ground, paint, takers } from "./board.js";
import { all, closest, element, field, isShown } from "./dom.js";
import { act, onAnswer } from "./server.js";
import { clearComplaints, fill, now } from "./showing.js";

/** @typedef {import("./server.js").Fields} Fields */

// `version` is that of the file that was opened or saved, `saved` is its text, and `stored` is the version on disk now.
const PARTS = ["name", "text", "opened", "version", "saved", "stored"];
const REPLACING = new Set(["new_draft", "open_draft", "take_lesson", "take_finding", "undo_edit", "redo_edit"]);
const PAUSE = 500; // milliseconds after the last key, before the text is read
let timer = 0;
/** @type {{fen: string, picked: string[]} | null} */
let about = null;

/** @returns {Fields} */
const draftFields = () => Object.fromEntries(PARTS.map((part) => [part, field(`draft-${part}`).value]));
/** The controls whose values are not in the text yet. */
const unsent = () => /** @type {HTMLInputElement[]} */ (all("#controls [data-unsent]"));
/** @param {HTMLInputElement} control */
const readControl = (control) => (control.type === "checkbox" ? String(control.checked) : control.value);

/** @returns {string} Why the draft is not saved, or nothing if it is saved or there is none. */
function whyUnsaved() {
  const { name, text, opened, version, saved, stored } = draftFields();
  if (!text && !name) return "";
  if (version && stored !== version) return `Not saved: its file has been ${stored ? "changed" : "removed"} since`;
  return text.trim() !== saved.trim() || name.trim() !== opened || unsent().length ? "Not saved" : "";
}

function remember() {
  const controls = unsent().map((control) => [control.id, control.value, control.checked]);
  sessionStorage.setItem("draft", JSON.stringify({ parts: draftFields(), controls }));
  element("draft").hidden = !field("draft-text").value && !field("draft-name").value;
  element("draft").classList.toggle("unsaved", Boolean(whyUnsaved()));
  element("draft-state").textContent = whyUnsaved() || "Saved";
  for (const output of all("#controls output")) output.textContent = field(output.dataset.of ?? "").value;
  const isOnBoard = about?.fen.split(" ")[0] === ground.getFen();
  element("draft-show").hidden = isOnBoard;
  paint("picked", isOnBoard && isShown("teach") ? (about?.picked ?? []).map((name) => [name, "lit"]) : []);
}

async function readText() {
  clearTimeout(timer);
  timer = 0;
  const answer = await act("draft", draftFields, element("draft-text"));
  element("draft").classList.toggle("unread", !answer.draft);
}

/** Many quick changes of one control become one request, with its last value. @param {HTMLInputElement} control */
async function send(control) {
  let value = "";
  const fields = () => {
    value = readControl(control);
    return unsent().includes(control) ? { ...draftFields(), control: control.name, value } : null;
  };
  const answer = await act("draft", fields, control);
  // If the text was typed in meanwhile, the change is not in it, and is sent again later.
  const isInText = answer.values?.["draft-text"] === field("draft-text").value;
  // Refused words stay in their field to be put right. Any other control goes back to what the text says.
  const goesBack = answer.field === control.name && control.type !== "text";
  if ((isInText || goesBack) && readControl(control) === value) delete control.dataset.unsent;
  if (isInText) clearComplaints();
  if (goesBack) act("draft", draftFields);
  remember();
}

function sendAll() {
  if (timer) readText();
  for (const control of unsent()) send(control);
}

/** What is typed into a draft that is about to be replaced would be lost. @param {boolean} isLocked */
function lock(isLocked) {
  for (const id of ["controls", "draft-text", "draft-name"]) element(id).inert = isLocked;
}

/** @param {string} action @param {HTMLElement} source */
export const isOfDraft = (action, source) => REPLACING.has(action) || Boolean(source.closest("#draft"));

/** @param {string} action @param {Fields} own @param {HTMLElement} source */
export async function actOnDraft(action, own, source) {
  if (!REPLACING.has(action)) {
    sendAll();
    // Saving or trying the text alone would silently leave out a control that was refused.
    const isWhole = () => !(["save", "try_draft", "fit_draft", "judge_draft"].includes(action) && unsent().length);
    return act(action, () => (isWhole() ? { ...draftFields(), ...own } : null), source);
  }
  if (action !== "take_lesson" && whyUnsaved() && !confirm("Your draft has not been saved. Replace it?")) return {};
  lock(true);
  return act(action, () => ({ ...draftFields(), ...own }), source).finally(() => lock(false));
}

element("draft").addEventListener("input", (event) => {
  closest(event, "#controls [name]")?.setAttribute("data-unsent", "");
  if (closest(event, "#draft-text")) {
    clearTimeout(timer);
    timer = setTimeout(readText, PAUSE);
  }
  remember();
});
for (const name of ["change", "focusout"]) element("draft").addEventListener(name, sendAll);
element("draft-show").onclick = () => about && act("open_game", { game: `fen:${about.fen}` }, element("draft-show"));
element("tabs").addEventListener("click", () => setTimeout(remember));
takers.current.push((square) => {
  const isPicking = isShown("teach") && field("picking").checked && !element("draft").hidden && element("draft-show").hidden;
  if (isPicking) {
    setTimeout(ground.cancelMove);
    act("draft", () => ({ ...draftFields(), control: "square", value: square }), element("picking"));
  }
  return isPicking;
});
addEventListener("beforeunload", (event) => whyUnsaved() && event.preventDefault());

/** Call this when the base has changed, and when the engine has become ready. */
export function checkDraft() {
  if (element("draft").hidden) return;
  act("stored", draftFields);
  if (!about) readText();
}

onAnswer((answer, action) => {
  // Beside a refusal, the note on the step before would read as if this one had been done.
  if (answer.error && REPLACING.has(action)) fill("draft-note", "", now());
  if (answer.begun) {
    for (const control of unsent()) {
      const value = answer.values[control.id];
      Object.assign(control, typeof value === "boolean" ? { checked: value } : { value });
      delete control.dataset.unsent;
    }
    clearComplaints();
  }
  if (answer.draft) {
    about = answer.draft;
    element("draft").classList.remove("unread");
  }
  if (answer.draft || answer.board || answer.values?.["draft-stored"] !== undefined) remember();
  // A lesson that would replace someone's work waits behind its button.
  const isInUse = whyUnsaved() || element("draft").querySelector("input:focus, textarea:focus");
  if (answer.lesson && !isInUse) actOnDraft("take_lesson", {}, element("lesson-result"));
});

const { parts = {}, controls = [] } = JSON.parse(sessionStorage.getItem("draft") ?? "{}");
for (const [part, value] of Object.entries(parts)) field(`draft-${part}`).value = value;
for (const [id, value, checked] of controls) Object.assign(field(id), { value, checked }).dataset.unsent = "";
remember();
