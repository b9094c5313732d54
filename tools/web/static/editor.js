// Setting up a position. The open game is not touched, and is shown again if the set-up is given up.

import { ground, label, modes, picture, redraw, takers } from "./board.js";
import { all, closest, element, field } from "./dom.js";
import { act } from "./server.js";

/** @typedef {import("@lichess-org/chessground/types").Piece} Piece */

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq";
const rights = () => /** @type {HTMLInputElement[]} */ (all("[data-right]"));
/** @type {HTMLElement | null} The spare piece, or the bin, that a click on a square uses. */
let held = null;

/** @param {HTMLElement} spare */
const pieceOf = (spare) => /** @type {Piece} */ ({ role: spare.dataset.role, color: spare.dataset.colour });

/** @param {HTMLElement | null} spare */
function hold(spare) {
  held = spare;
  for (const each of all("#spares button")) each.ariaPressed = String(each === spare);
}

/** @param {string} fen */
function fill(fen) {
  const [placement, turn, castling] = fen.split(" ");
  ground.set({ fen: placement, lastMove: [], check: false, movable: { free: true, color: "both", dests: new Map() } });
  ground.set({ draggable: { deleteOnDropOff: true }, drawable: { autoShapes: [], shapes: [] } });
  field("turn").value = turn;
  for (const right of rights()) right.checked = castling.includes(right.dataset.right ?? "");
  label();
}

/** @param {boolean} editing */
function setMode(editing) {
  modes.editing = editing;
  ground.set({ autoCastle: !editing });
  document.body.classList.toggle("setup", editing);
  hold(null);
  field("chess960").checked = picture.chess960;
  if (editing) fill(picture.fen);
  else redraw();
}

async function finish() {
  const [placement, turn, castling] = picture.fen.split(" ");
  const chess960 = field("chess960").checked;
  const kept = rights().filter((right) => right.checked).map((right) => right.dataset.right).join("");
  const isSame = ground.getFen() === placement && field("turn").value === turn && kept === castling.replace(/[^KQkq]/g, "");
  const fen = `${ground.getFen()} ${field("turn").value} ${kept || "-"} - 0 1`;
  const fields = { fen, chess960: chess960 ? "yes" : "" };
  if ((isSame && chess960 === picture.chess960) || (await act("set_up", fields, element("setup-done"))).board) setMode(false);
}

takers.current.push((square) => {
  if (modes.editing && held) {
    ground.cancelMove();
    ground.setPieces(new Map([[square, held.dataset.role ? pieceOf(held) : undefined]]));
    // Chessground selects the square after it has told us, and would move the piece at the next click.
    setTimeout(ground.cancelMove);
  }
  if (modes.editing) setTimeout(label);
  return modes.editing;
});
for (const name of /** @type {const} */ (["mousedown", "touchstart"])) {
  element("spares").addEventListener(name, (event) => {
    const spare = closest(event, "[data-role]");
    ground.state.dom.bounds.clear();
    if (spare) ground.dragNewPiece(pieceOf(spare), /** @type {any} */ (event), true);
  });
}
// Chessground takes a touch for the start of a drag, and no click follows it. So a tap is told by where the finger lifts.
/** @type {HTMLElement | null} */
let pressed = null;
element("spares").addEventListener("pointerdown", (event) => {
  pressed = closest(event, "button");
});
element("spares").addEventListener("pointerup", (event) => {
  if (pressed?.contains(document.elementFromPoint(event.clientX, event.clientY))) hold(pressed === held ? null : pressed);
  pressed = null;
});
element("spares").addEventListener("keydown", (event) => {
  const spare = closest(event, "button");
  if (["Enter", " "].includes(event.key)) hold(spare === held ? null : spare);
});
ground.set({ events: { change: label } });
element("setup-open").onclick = () => setMode(true);
element("setup-cancel").onclick = () => setMode(false);
element("setup-clear").onclick = () => fill(`8/8/8/8/8/8/8/8 ${field("turn").value} -`);
element("setup-start").onclick = () => fill(START);
element("setup-done").onclick = finish;
