// Clicking and dragging. Each square says where its man may go, so no rule of chess is here.

import { act, state } from "./server.js";

const squares = document.getElementById("squares");
const picked = document.getElementById("picked");
const promotion = document.getElementById("promotion");
let chosen = null;
let drag = null;
let focused = null;

export function mark(name, list) {
  const names = list.split(" ");
  for (const square of squares.children) square.classList.toggle(name, names.includes(square.dataset.square));
}

function choose(square) {
  chosen = square;
  mark("chosen", square?.dataset.square ?? "");
  mark("target", square?.dataset.targets ?? "");
}

function moveTo(target) {
  const origin = chosen;
  const move = origin.dataset.square + target.dataset.square;
  choose(null);
  if ("promotes" in origin.dataset) {
    promotion.returnValue = "";
    promotion.onclose = () => promotion.returnValue && act("move", { move: move + promotion.returnValue });
    promotion.showModal();
    return;
  }
  target.querySelector("svg")?.remove();
  target.append(origin.querySelector("svg"));
  act("move", { move });
}

function press(square) {
  const name = square.dataset.square;
  if (state.setup) {
    act("put", { square: name, man: document.getElementById("setup").elements.man.value });
  } else if (document.getElementById("by-hand").open && picked.checkVisibility()) {
    const names = new Set(picked.value.split(" ").filter(Boolean));
    if (!names.delete(name)) names.add(name);
    picked.value = [...names].join(" ");
    mark("picked", picked.value);
  } else if (square.classList.contains("target")) {
    moveTo(square);
  } else {
    choose(square.dataset.targets ? square : null);
  }
}

squares.addEventListener("pointerdown", (event) => {
  const square = event.target.closest(".square");
  if (!square || event.button) return;
  press(square);
  if (chosen) drag = { man: chosen.querySelector("svg"), x: event.clientX, y: event.clientY };
});
document.addEventListener("pointermove", (event) => {
  if (drag) drag.man.style.translate = `${event.clientX - drag.x}px ${event.clientY - drag.y}px`;
});
document.addEventListener("pointerup", (event) => {
  if (!drag) return;
  drag.man.style.translate = "";
  drag = null;
  const square = document.elementFromPoint(event.clientX, event.clientY)?.closest(".target");
  if (square && chosen) moveTo(square);
});

// With the keyboard's focus on the board, the arrows move between squares and Enter presses one.
squares.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 }[event.key];
  if (event.key === "Enter" || event.key === " ") press(event.target);
  else if (step) squares.children[[...squares.children].indexOf(event.target) + step]?.focus();
  else return;
  focused = document.activeElement.dataset.square;
  event.preventDefault();
  event.stopPropagation();
});
squares.addEventListener("mousedown", (event) => {
  focused = null;
  document.activeElement.blur();
  event.preventDefault();
});
document.addEventListener("answer", ({ detail }) => {
  if (!detail.state) return;
  choose(null);
  mark("picked", picked.value);
  if (focused && document.activeElement === document.body) squares.querySelector(`[data-square=${focused}]`).focus();
});
