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

element("beside").addEventListener("click", (event) => {
  const by = closest(event, "[data-by]")?.dataset.by;
  if (by) go(game.ply + Number(by));
});
element("beside-close").onclick = () => {
  element("beside").hidden = true;
};
element("beside-open").onclick = () => {
  element("beside").hidden = true;
  act("open_game", { game: game.game, ply: String(game.ply) });
};
onAnswer((answer) => {
  if (!answer.beside) return;
  game = answer.beside;
  element("beside").hidden = false;
  element("beside-title").textContent = game.title;
  ground.redrawAll();
  go(game.ply);
  element("beside").scrollIntoView({ block: "nearest" });
});
