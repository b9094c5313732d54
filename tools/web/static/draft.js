// The one draft of a case. Its text is the draft; the controls and the sentence are read from it by the server.

import { ground, paint, takers } from "./board.js";
import { all, closest, element, field, isShown } from "./dom.js";
import { act, onAnswer } from "./server.js";

const PARTS = ["name", "text", "opened", "version", "saved"];
const PAUSE = 500; // milliseconds after the last key, before the text is read
let timer = 0;
/** @type {{fen: string, picked: string[]} | null} */
let about = null;

/** @returns {Record<string, string>} */
export const draftFields = () => Object.fromEntries(PARTS.map((part) => [part, field(`draft-${part}`).value]));
const isUnsaved = () => field("draft-text").value.trim() !== field("draft-saved").value.trim();
export const mayReplaceDraft = () => !isUnsaved() || confirm("Your draft has not been saved. Replace it?");

function remember() {
  sessionStorage.setItem("draft", JSON.stringify(draftFields()));
  element("draft").hidden = !field("draft-text").value && !field("draft-name").value;
  element("draft-state").textContent = isUnsaved() || field("draft-name").value !== field("draft-opened").value ? "Not saved" : "Saved";
  for (const output of all("#controls output")) output.textContent = field(output.dataset.of ?? "").value;
  const isOnBoard = about?.fen.split(" ")[0] === ground.getFen();
  element("draft-show").hidden = isOnBoard;
  paint("picked", isOnBoard && isShown("teach") ? (about?.picked ?? []).map((name) => [name, "lit"]) : []);
}

/** @param {string} control @param {string} value @param {HTMLElement} source */
async function change(control, value, source) {
  clearTimeout(timer);
  const answer = await act("draft", () => ({ ...draftFields(), control, value }), source);
  // Controls that no longer tell the truth about the text must not be used.
  if (control === "text") field("controls").disabled = Boolean(answer.error);
  else if (answer.error && control !== "name") act("draft", draftFields);
}

field("draft-text").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => change("text", "", element("draft-text")), PAUSE);
});
element("draft").addEventListener("input", remember);
element("controls").addEventListener("change", (event) => {
  const control = /** @type {HTMLInputElement} */ (closest(event, "[name]"));
  if (control) change(control.name, control.type === "checkbox" ? String(control.checked) : control.value, control);
});
element("draft-show").onclick = () => about && act("open_game", { game: `fen:${about.fen}` });
element("tabs").addEventListener("click", () => setTimeout(remember));
takers.current.push((square) => {
  const isPicking = isShown("teach") && field("picking").checked && !element("draft").hidden && element("draft-show").hidden;
  if (isPicking) {
    setTimeout(ground.cancelMove);
    change("square", square, element("picking"));
  }
  return isPicking;
});
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

onAnswer((answer) => {
  if (answer.draft === null) for (const part of PARTS) field(`draft-${part}`).value = "";
  if (answer.draft) field("controls").disabled = false;
  if (answer.draft !== undefined) about = answer.draft;
  if (answer.draft !== undefined || answer.board || answer.values?.["draft-saved"] !== undefined) remember();
  if (answer.stamps && !about && field("draft-text").value && !field("controls").disabled && answer.ready) change("text", "", element("draft-text"));
});
for (const [part, value] of Object.entries(JSON.parse(sessionStorage.getItem("draft") ?? "{}"))) field(`draft-${part}`).value = value;
remember();
