// Clicks as people make them: a press lasts a while, and a double click means one thing.

import { closest } from "./dom.js";

const TAP = 100; // milliseconds from lifting a finger to its click, at most
/** @type {Promise<unknown>} */
let pressing = Promise.resolve();
/** @type {((value?: unknown) => void) | null} */
let endPress = null;

/** A button that is redrawn or moved between press and release gets no click, so the page waits for this. */
export const released = () => pressing;

function press() {
  if (endPress) return;
  pressing = new Promise((resolve) => {
    endPress = resolve;
  });
}

/** @param {number} after In milliseconds, so that the click comes first. */
function release(after) {
  if (endPress) setTimeout(endPress, after);
  endPress = null;
}

// The board may change under a piece that is dragged, and a menu that opens never reports its release.
addEventListener("pointerdown", (event) => event.button === 0 && !closest(event, "#board, select") && press(), true);
addEventListener("pointerup", (event) => release(event.pointerType === "mouse" ? 0 : TAP), true);
addEventListener("pointermove", (event) => event.buttons || release(0), true);
for (const name of ["pointercancel", "keyup", "blur"]) addEventListener(name, () => release(0));

const ONCE = "button:not([data-repeats])";
addEventListener("keydown", (event) => {
  if (event.key === " " && closest(event, "button")) press();
  if (event.key === "Enter" && event.repeat && closest(event, ONCE)) event.preventDefault();
}, true);
// The second click of a double click would land on whatever the first one has put there.
addEventListener("click", (event) => {
  if (event.detail < 2 || !closest(event, ONCE)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
