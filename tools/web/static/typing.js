// Moves that are typed. They are played in order, and none is played after one that was refused.

import { element, field } from "./dom.js";
import { act, onAnswer } from "./server.js";
import { clearComplaint, complain } from "./showing.js";
import { state } from "./visits.js";

const input = field("typed");
/** @type {string[]} The moves that have been entered and not yet played. */
let entered = [];
let game = state.game;

/** @param {string} error */
function giveBack(error) {
  // The refused move stays at the front of the box, so another Enter cannot get past it.
  input.value = [...entered, input.value].join(" ");
  input.scrollLeft = 0;
  input.dataset.unsent = "";
  entered = [];
  if (error) complain(`${error} Correct or delete it in the box, and press Enter.`, "", input);
}

function forgetRefusal() {
  delete input.dataset.unsent;
  clearComplaint(input);
}

/** @param {string[]} moves The list that its move is in. If that list has been given back, nothing is played. */
async function playNext(moves) {
  const answer = await act("move", () => (moves === entered ? { move: moves[0] } : null), input);
  if (moves !== entered) return;
  if (answer.board) moves.shift();
  else giveBack(answer.error ?? "");
}

// The box is emptied at once, so that the next move can be typed while this one is on its way.
element("moving").addEventListener("submit", () => {
  // One move may have a space in it, as in "e2 e4", so only what was given back is read as a list.
  const moves = input.value.trim().match(input.hasAttribute("data-unsent") ? /\S+/g : /.+/g) ?? [];
  input.value = "";
  delete input.dataset.unsent;
  for (const move of moves) {
    entered.push(move);
    playNext(entered);
  }
});
input.addEventListener("input", () => input.value.trim() || forgetRefusal());
addEventListener("beforeunload", (event) => input.value.trim() && event.preventDefault());

onAnswer((answer, action) => {
  if (!answer.board) return;
  // A game gets a new name when it is first saved, and is still the same game.
  const isOtherGame = answer.opens || (state.game !== game && action !== "move" && !answer.written);
  game = state.game;
  if (!isOtherGame || !input.hasAttribute("data-unsent")) return;
  input.value = "";
  forgetRefusal();
});
