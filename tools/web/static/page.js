// Forms, buttons, tabs and keys. An element's `data-do` names the action, and its other data are the fields.

import { mark } from "./board.js";
import { act, state } from "./server.js";

const keys = { ArrowLeft: "back", ArrowRight: "forward", ArrowUp: "start", ArrowDown: "end" };
let stamp = null;

function openTab(name) {
  document.querySelector(`[name=tab][value=${name}]`).checked = true;
  for (const section of document.querySelectorAll("[data-tab]")) section.hidden = section.dataset.tab !== name;
  if (name === "cases") document.querySelector("form[data-do=cases]").requestSubmit();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.do) return;
  event.preventDefault();
  form.ariaBusy = "true";
  const fields = Object.fromEntries(new FormData(form, event.submitter));
  await act(event.submitter?.dataset.do ?? form.dataset.do, fields, event.submitter ?? form);
  form.ariaBusy = null;
});
document.addEventListener("click", (event) => {
  const source = event.target.closest("[type=button][data-do], rect[data-do]");
  if (source) act(source.dataset.do, { ...source.closest("[data-text]")?.dataset, ...source.dataset }, source);
});
document.addEventListener("input", ({ target }) => {
  if (target.name === "tab") openTab(target.value);
  if (target.type === "range") target.nextElementSibling.value = target.value;
  if (target.name === "picked") mark("picked", target.value);
  // Under a new name it is a new case, and no longer a change to the one that was opened.
  if (target.id === "case-name") document.getElementById("case-version").value = "";
});
document.addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.altKey || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  act("step", { where: keys[event.key] });
});
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => mark("lit", target.closest("[data-lights]")?.dataset.lights ?? ""));
}
document.addEventListener("answer", ({ detail }) => {
  document.body.classList.toggle("setup", Boolean(state.setup));
  if (detail.tab) openTab(detail.tab);
  const here = detail.state && document.querySelector("#moves [aria-current]");
  const list = document.getElementById("moves");
  if (here) list.scrollTop = here.offsetTop - list.offsetTop - 40;
  if (detail.stamp && stamp && stamp !== detail.stamp) {
    if (!state.opponent && !state.answer && !state.setup) act("analyse");
    if (document.querySelector("[name=tab]:checked").value === "cases") openTab("cases");
  }
  stamp = detail.stamp ?? stamp;
});

act("view");
act("watch");
setInterval(() => document.hidden || act("watch"), 1500);
