// The comment, the mark and the names. What is typed is saved as it comes, for the move at which the typing began.

import { all, closest, element, field } from "./dom.js";
import { act, state } from "./server.js";

const PAUSE = 800; // milliseconds after the last key
/** @type {{input: HTMLInputElement, at: string, former: string, sent: string | null} | null} */
let edit = null;
let timer = 0;

/** @param {NonNullable<typeof edit>} own @param {string} text */
async function save(own, text) {
  const fields = () => ({ [own.input.name]: text, at: own.at, former: own.former, continues: own.sent === null ? "" : "yes" });
  const answer = await act(own.input.dataset.do ?? "", fields, own.input);
  if (!answer.board) return false;
  own.sent = text;
  // If another tab wrote there meanwhile, the comment now holds both.
  if (answer.merged && edit === own && own.input.value === text) own.input.value = answer.comment;
  if (!answer.merged || own.input.value === answer.comment) own.former = answer.comment;
  return true;
}

element("notes").addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement | null} */ (closest(event, "[data-do]"));
  if (!input) return;
  if (input.id === "glyph") return void act("glyph", { glyph: input.value }, input);
  if (edit?.input !== input) edit = { input, at: (state.path ?? []).join(" "), former: field("former").value, sent: null };
  const own = edit;
  input.dataset.typing = "yes";
  clearTimeout(timer);
  if (input.id === "comment") timer = setTimeout(() => save(own, input.value), PAUSE);
});
element("notes").addEventListener("focusout", async () => {
  const own = edit;
  if (!own) return;
  clearTimeout(timer);
  edit = null;
  const text = own.input.value;
  delete own.input.dataset.typing;
  if (await save(own, text)) return;
  // It was not saved, so it stays in its field to be tried again.
  edit = own;
  own.input.value = text;
  own.input.dataset.typing = "yes";
});
// The board takes no focus of its own accord, and the field would stay open over the moves that follow.
element("board").addEventListener("pointerdown", () => all(":focus")[0]?.blur(), true);
addEventListener("beforeunload", (event) => edit && edit.sent !== edit.input.value && event.preventDefault());
