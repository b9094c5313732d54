// The comment and the names. What is typed is saved as it comes, for the game and the move at which the typing began.

import { all, closest, element, field } from "./dom.js";
import { released } from "./pressing.js";
import { act, settled } from "./server.js";
import { clearComplaint } from "./showing.js";
import { state } from "./visits.js";

/** @typedef {{game: string, at: string, encoding: string}} Place */
/** @typedef {{input: HTMLInputElement, place: Place, title: string, former: string, saved: string | null, sent?: string, hasFailed?: boolean, box?: HTMLElement}} Edit */

const PAUSE = 800; // milliseconds after the last key
/** @type {Edit | null} It lasts until its field has been left and its text has been saved. */
let edit = null;
let timer = 0;
let wasEmpty = true;

/** @returns {Place} */
const here = () => ({ game: state.game ?? "", at: (state.path ?? []).join(" "), encoding: state.encoding ?? "" });

/** Names the field, its move and its game. @param {HTMLInputElement} input */
function titleOf(input) {
  const move = all("#moves [aria-current]")[0]?.textContent ?? "the starting position";
  const what = input.id === "comment" ? `The comment on ${move}` : `The field “${input.name}”`;
  return `${what} in the game “${all("#heading b")[0]?.textContent}”`;
}

const isPending = () => Boolean(edit && edit.saved !== edit.input.value);

/** The heading says "saved" only when all that was typed is saved. */
function showKeeping() {
  const hasFailed = edit?.hasFailed || element("unsaved").children.length;
  element("heading").dataset.typed = hasFailed ? "failed" : isPending() ? "pending" : "";
}

/** @param {HTMLInputElement} input @returns {Edit} */
function begin(input) {
  const own = { input, place: here(), title: titleOf(input), former: field("former").value, saved: null };
  // Words typed into an empty field just after a move are about that move, even if its answer has not come yet.
  if (wasEmpty) settled().then(() => Object.assign(own, { place: here(), title: titleOf(input), former: "" }));
  return own;
}

/** @param {Edit} own @param {string} text @param {HTMLElement | null} source @returns {Promise<boolean>} */
async function save(own, text, source) {
  const fields = () => ({ [own.input.name]: text, ...own.place, former: own.former, continues: own.saved === null ? "" : "yes" });
  own.sent = text;
  const { written, lost } = await act(own.input.dataset.do ?? "", fields, source);
  own.hasFailed = !written;
  if (written) noteSaved(own, text, written);
  else if (lost) setAside(own, own.input.hasAttribute("data-unsent") && edit === own ? own.input.value : text);
  showKeeping();
  return Boolean(written);
}

/** @param {Edit} own @param {string} text @param {{game: string, text?: string, merged?: boolean}} written */
function noteSaved(own, text, written) {
  own.saved = text;
  own.box?.remove();
  own.box = undefined;
  clearComplaint(own.input);
  // The first change of a precedent, or of a file that the board did not write, is saved under a new name.
  if (written.game !== own.place.game) own.place = { ...own.place, game: written.game, encoding: "" };
  // If another tab wrote there meanwhile, the comment now holds both.
  const isUntouched = edit === own && own.input.hasAttribute("data-unsent") && own.input.value === text;
  if (written.merged && isUntouched) own.input.value = own.saved = written.text ?? "";
  if (!written.merged || isUntouched) own.former = written.text ?? "";
}

/** Words that could not be saved get a box of their own, so that they cannot land in another game. @param {Edit} own @param {string} text */
function setAside(own, text) {
  if (own.box) return;
  const box = /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (element("unsaved-note")).content.children[0].cloneNode(true));
  const [words] = box.getElementsByTagName("textarea");
  const [again, discard] = box.getElementsByTagName("button");
  box.getElementsByTagName("span")[0].textContent = own.title;
  words.value = text;
  again.onclick = () => save(own, words.value, again);
  discard.onclick = () => {
    box.remove();
    showKeeping();
  };
  own.box = box;
  element("unsaved").append(box);
  box.scrollIntoView({ block: "nearest" });
}

function saveTyped() {
  clearTimeout(timer);
  if (edit?.input.hasAttribute("data-unsent")) save(edit, edit.input.value, edit.input);
}

element("notes").addEventListener("beforeinput", (event) => {
  wasEmpty = !(/** @type {HTMLInputElement} */ (event.target).value);
});
element("notes").addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement | null} */ (closest(event, "[data-do]"));
  if (!input) return;
  if (edit?.input !== input) edit = begin(input);
  input.dataset.unsent = "";
  if (edit.box?.isConnected) edit.box.getElementsByTagName("textarea")[0].value = input.value;
  else edit.box = undefined;
  clearTimeout(timer);
  timer = setTimeout(saveTyped, PAUSE);
  showKeeping();
});
element("notes").addEventListener("focusout", async (event) => {
  const own = edit;
  if (!own || event.target !== own.input || !own.input.hasAttribute("data-unsent")) return;
  clearTimeout(timer);
  const text = own.input.value;
  delete own.input.dataset.unsent;
  // Text that was saved at a pause is not sent again, since a failure would call it unsaved.
  const wasSaved = own.sent === text && own.saved === text && !own.hasFailed;
  if (wasSaved) act("view");
  const isSaved = wasSaved || (await save(own, text, own.input));
  if (own.input.hasAttribute("data-unsent") && edit === own) return; // the typing has gone on
  if (edit === own) edit = null;
  if (!isSaved) {
    await released();
    setAside(own, text);
    if (!own.input.hasAttribute("data-unsent")) own.input.value = "";
    act("view");
  }
  showKeeping();
});
// The board takes no focus of its own accord, and the field would stay open over the moves that follow.
element("board").addEventListener("pointerdown", () => all(":focus")[0]?.blur(), true);
addEventListener("beforeunload", (event) => {
  if (isPending()) saveTyped();
  if (isPending() || element("unsaved").children.length) event.preventDefault();
});
