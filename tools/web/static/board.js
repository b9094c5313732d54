// The board: chessground, with promotion, the keyboard, and the colours that cases put on squares.

import { all, closest, element, field } from "./dom.js";
import { act, onAnswer } from "./server.js";
import { Chessground } from "./vendor/chessground.min.js";
import { state } from "./visits.js";

/** @typedef {import("@lichess-org/chessground/types").Key} Key */

const FILES = "abcdefgh";
const ANALYSIS = ["lines", "why", "precedents"]; // each is dimmed while it is about an earlier position
/** @type {Record<string, any>} */
export let picture = {};
/** @type {Record<string, Map<Key, string>>} */
const layers = {};
/** @type {{ current: ((square: Key) => boolean)[] }} Each may take a click on a square for itself. */
export const takers = { current: [] };
export const modes = { editing: false };

export const ground = Chessground(element("ground"), {
  animation: { duration: 180 },
  premovable: { enabled: false },
  movable: { free: false, events: { after: moved } },
  events: { select: selected },
  drawable: {
    eraseOnMovablePieceClick: false,
    onChange(shapes) {
      const drawn = shapes.map((shape) => `${shape.brush?.[0].toUpperCase()}${shape.orig}${shape.dest ?? ""}`);
      // A plain click clears the drawing, which must not delete what a game was annotated with.
      if (!isDrawing) ground.setShapes(picture.shapes ?? []);
      else if (!modes.editing) act("shapes", { shapes: drawn.join(" ") });
    },
  },
});
let isDrawing = false;
element("ground").addEventListener("pointerdown", (event) => {
  isDrawing = event.button === 2 || event.shiftKey;
  ground.state.dom.bounds.clear();
}, true);

/** @param {string} layer @param {[string, string][]} squares Each with its class. */
export function paint(layer, squares) {
  layers[layer] = new Map(/** @type {[Key, string][]} */ (squares));
  ground.set({ highlight: { custom: new Map(Object.values(layers).flatMap((each) => [...each])) } });
}

/** @param {string} names */
export const light = (names) => paint("lit", names.split(" ").filter(Boolean).map((name) => [name, "lit"]));

let coloured = ""; // the square and the position that the colours are about

/** A second click on a piece puts its colours away. @param {Key} square */
function selected(square) {
  if (takers.current.some((take) => take(square))) return;
  paint("colours", []);
  const isMoveMade = picture.fen && ground.getFen() !== picture.fen.split(" ")[0];
  const isTarget = picture.targets?.[ground.state.selected ?? ""]?.includes(square);
  const asked = `${square} ${picture.fen}`;
  coloured = element("lines").textContent && asked !== coloured ? asked : "";
  if (!isMoveMade && !isTarget) act("belongs", { square, analysing: coloured ? "yes" : "" });
}

/** @param {Key} square */
function placeOf(square) {
  const [file, rank] = [FILES.indexOf(square[0]), Number(square[1]) - 1];
  return state.flipped ? [7 - file, rank] : [file, 7 - rank];
}

/** @param {Key} square @returns {Promise<string>} The piece's letter, or none if the choice is given up. */
function promotionOn(square) {
  const [column, row] = placeOf(square);
  const choice = element("promotion");
  choice.style.setProperty("--column", String(column));
  choice.classList.toggle("upward", row > 0);
  for (const piece of all("#promotion piece")) piece.className = `${picture.turn} ${piece.dataset.role}`;
  choice.hidden = false;
  all("#promotion button")[0].focus();
  return new Promise((resolve) => {
    /** @param {string} letter */
    const end = (letter) => {
      choice.hidden = true;
      resolve(letter);
    };
    choice.onclick = (event) => end(closest(event, "button")?.dataset.letter ?? "");
    choice.onkeydown = (event) => void (event.key === "Escape" && end(""));
  });
}

/** @param {Key} origin @param {Key} target */
async function moved(origin, target) {
  if (modes.editing) return;
  const promotes = ground.state.pieces.get(target)?.role === "pawn" && "18".includes(target[1]);
  const letter = promotes ? await promotionOn(target) : "";
  const answer = promotes && !letter ? {} : await act("move", { move: origin + target + letter }, element("status"));
  if (!answer.board) redraw();
}

export function redraw() {
  ground.set({
    fen: picture.fen,
    orientation: state.flipped ? "black" : "white",
    turnColor: picture.turn,
    check: picture.check,
    lastMove: picture.last,
    movable: { free: false, color: picture.turn, dests: /** @type {Map<Key, Key[]>} */ (new Map(Object.entries(picture.targets ?? {}))) },
    draggable: { deleteOnDropOff: false },
    drawable: { shapes: picture.shapes },
  });
  label();
}

/** The squares are also buttons, for the keyboard and for screen readers. */
export function label() {
  for (const [n, button] of all("#squares button").entries()) {
    const place = state.flipped ? 63 - n : n;
    const square = /** @type {Key} */ (`${FILES[place % 8]}${8 - Math.floor(place / 8)}`);
    const piece = ground.state.pieces.get(square);
    button.dataset.square = square;
    button.ariaLabel = piece ? `${square} ${piece.color} ${piece.role}` : square;
  }
}

element("squares").addEventListener("click", (event) => {
  const square = closest(event, "button")?.dataset.square;
  if (square) ground.selectSquare(/** @type {Key} */ (square));
});
element("squares").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 }[event.key];
  if (!step || !event.shiftKey) return;
  const buttons = all("#squares button");
  buttons[buttons.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
  event.preventDefault();
});

onAnswer((answer) => {
  if (answer.board) {
    const isSame = picture.fen === answer.board.fen;
    picture = answer.board;
    if (!modes.editing) redraw();
    if (!isSame) {
      for (const layer of ["lit", "colours"]) paint(layer, []);
      ground.setAutoShapes([]);
      ground.cancelMove();
      element("promotion").hidden = true;
      for (const id of ANALYSIS) element(id).classList.add("stale");
    }
    // Only the list scrolls, since on a phone the page would jump away from the board.
    const [list, here] = [element("moves"), all("#moves [aria-current]")[0]];
    list.scrollTop = here ? here.offsetTop - list.clientHeight / 2 : 0;
    if (!element("lines").textContent) ground.setAutoShapes([]);
  }
  for (const id of ANALYSIS) if (id in (answer.html ?? {})) element(id).classList.remove("stale");
  if (answer.arrows && !modes.editing) {
    const shown = field("engine").checked ? answer.arrows : [];
    const arrows = shown.map((/** @type {string} */ move, /** @type {number} */ n) => {
      return { orig: move.slice(0, 2), dest: move.slice(2, 4), brush: n ? "paleGrey" : "paleBlue", modifiers: { lineWidth: n ? 6 : 12 } };
    });
    ground.setAutoShapes(arrows);
  }
  if (answer.colours) paint("colours", Object.entries(/** @type {Record<string, string>} */ (answer.colours)));
  if (answer.lit !== undefined) light(answer.lit);
});
