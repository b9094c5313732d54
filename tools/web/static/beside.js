// A small board for a game of the archive, beside the user's own.

import { closest, element } from "./dom.js";
import { act, onAnswer } from "./server.js";
import { Chessground } from "./vendor/chessground.min.js";

const ground = Chessground(element("beside-ground"), { viewOnly: true, coordinates: false });
/** @type {Record<string, any>} */
let game = { steps: [] };

/** @param {number} ply */
function go(ply) {
  game.ply = Math.max(0, Math.min(ply, game.steps.length - 1));
  const step = game.steps[game.ply];
  ground.set({ fen: step.fen, lastMove: step.last, orientation: game.flipped ? "black" : "white" });
  element("beside-move").textContent = step.text;
}

export function closeBeside() {
  element("beside").hidden = true;
}

/** @param {string} where @returns Whether the arrow keys are the small board's, which they are until the big one is used. */
export function stepBeside(where) {
  if (!element("beside").matches(".steered:not([hidden])")) return false;
  go({ start: 0, back: game.ply - 1, forward: game.ply + 1 }[where] ?? game.steps.length);
  return true;
}

for (const name of ["pointerdown", "focusin"]) {
  addEventListener(name, (event) => {
    if (closest(event, "#left, #middle, #beside")) element("beside").classList.toggle("steered", Boolean(closest(event, "#beside")));
  }, true);
}
element("beside").addEventListener("click", (event) => {
  const by = closest(event, "[data-by]")?.dataset.by;
  if (by) go(game.ply + Number(by));
});
element("beside-close").onclick = closeBeside;
element("beside-open").onclick = () => {
  closeBeside();
  act("open_game", { game: game.game, ply: String(game.ply) });
};
onAnswer((answer) => {
  if (!answer.beside) return;
  game = answer.beside;
  element("beside").hidden = false;
  element("beside").classList.add("steered");
  element("beside-title").textContent = game.title;
  ground.redrawAll();
  go(game.ply);
  element("beside").scrollIntoView({ block: "nearest" });
});
