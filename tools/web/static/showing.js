// Putting the server's HTML, values and complaints on the page, without disturbing what a person is entering.

import { element, field } from "./dom.js";

let clock = 0;
/** Events are numbered in order, so that an edit can be told to have come after a request. */
export const now = () => ++clock;

/** @type {WeakMap<EventTarget, number>} */
const edited = new WeakMap();
addEventListener("input", (event) => event.target && edited.set(event.target, now()), true);

/** @param {Element} input @param {number} asked */
const isEditedSince = (input, asked) => (edited.get(input) ?? 0) > asked;

/** A field is `unsent` while it holds something that the server has not accepted yet. @param {Element} input */
const isUnsent = (input) => input.hasAttribute("data-unsent");

/** @param {string} id @param {string | boolean} value @param {number} asked When its request was made. */
export function setValue(id, value, asked) {
  const input = field(id);
  if (isUnsent(input) || isEditedSince(input, asked)) return;
  if (typeof value === "boolean") input.checked = value;
  else if (input.value !== value) {
    const { selectionStart, selectionEnd } = input;
    input.value = value;
    if (input.matches(":focus") && typeof selectionStart === "number") input.setSelectionRange(selectionStart, selectionEnd);
  }
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/** @param {string} id @param {string} html @param {number} asked When its request was made. */
export function fill(id, html, asked) {
  const place = element(id);
  const focused = place.querySelector(":focus");
  if (shown.get(place) === html || (focused && isEditedSince(focused, asked))) return;
  // Some panels are written afresh again and again, and must not fold what the reader has opened.
  const open = "unfolded" in place.dataset ? [...place.querySelectorAll("details")].map((details) => details.open) : [];
  const buttons = () => [...place.querySelectorAll("button")];
  const number = buttons().indexOf(/** @type {HTMLButtonElement} */ (focused));
  place.innerHTML = html;
  shown.set(place, html);
  for (const [n, details] of [...place.querySelectorAll("details")].entries()) details.open = open[n] ?? details.open;
  // Someone at the keyboard keeps their place, unless another action now stands there.
  const heir = buttons()[number];
  if (heir && heir.dataset.do === focused?.getAttribute("data-do") && !("repeats" in heir.dataset)) heir.focus({ preventScroll: true });
}

/** @param {string} id */
export function reveal(id) {
  const place = element(id);
  place.scrollIntoView({ block: place.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

/** @type {Map<Element, HTMLElement>} Each complaint, by what it is about. */
const complaints = new Map();

/** @param {Element} about */
export function clearComplaint(about) {
  complaints.get(about)?.remove();
  complaints.delete(about);
}

/** A complaint stays for as long as its field holds what was refused. */
export function clearComplaints() {
  for (const about of complaints.keys()) if (!isUnsent(about)) clearComplaint(about);
}

/** @param {string} message @param {string} name Of the field at fault. @param {HTMLElement | null} source */
export function complain(message, name, source) {
  clearComplaints();
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  const named = source?.closest("form, section")?.querySelector(`[name="${CSS.escape(name)}"]`);
  const about = [named, source].find((each) => each?.checkVisibility()) ?? element("status");
  clearComplaint(about);
  complaints.set(about, note);
  (about.closest(".row, label") ?? about).after(note);
  note.scrollIntoView({ block: "nearest" });
}
