// Asking the server to act, and showing its answer.

const token = new URLSearchParams(location.search).get("token");
const saved = sessionStorage.getItem("precedent") ?? localStorage.getItem("precedent");
export let state = JSON.parse(saved ?? "{}");
let changes = 0;
let queue = Promise.resolve();
// These change the board, so each must start from the state that the one before it left.
const inTurn = new Set(["view", "move", "step", "go", "flip", "load", "precedent", "put", "finish_setup", "play", "take_back"]);

function clearComplaints() {
  for (const note of document.querySelectorAll(".error[role=alert]")) note.remove();
}

function complain(message, field, source) {
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  const form = source?.closest("form");
  const place = form?.elements[field] ?? source ?? document.getElementById("status");
  (place.closest(".row, label") ?? place).after(note);
}

function show(answer) {
  if (answer.state) {
    state = answer.state;
    changes += 1;
    for (const storage of [sessionStorage, localStorage]) storage.setItem("precedent", JSON.stringify(state));
  }
  for (const [id, html] of Object.entries(answer.html ?? {})) {
    const element = document.getElementById(id);
    if (element.shown === html && id !== "squares") continue;
    const open = [...element.querySelectorAll("details")].map((details) => details.open);
    element.innerHTML = html;
    element.shown = html;
    if (id !== "why") continue;
    // Each round of analysis writes this afresh, and must not fold what the reader has opened.
    for (const [n, details] of element.querySelectorAll("details").entries()) details.open = open[n];
  }
  for (const [id, value] of Object.entries(answer.values ?? {})) document.getElementById(id).value = value;
  document.dispatchEvent(new CustomEvent("answer", { detail: answer }));
}

async function post(action, fields) {
  const headers = { "Content-Type": "application/json", "X-Token": token };
  try {
    const response = await fetch(`/do/${action}`, { method: "POST", headers, body: JSON.stringify({ state, fields }) });
    if (response.status === 413) return { error: "That is more than the page takes; use the command line." };
    return await response.json();
  } catch {
    return { error: "The server does not answer. Open the address that `precedent board` last printed." };
  }
}

async function run(action, fields, source) {
  const before = changes;
  const answer = await post(action, fields);
  // Analysis of a position that is no longer shown is of no use.
  if (before !== changes && ["analyse", "reply", "hint", "why"].includes(action)) return answer;
  if (answer.error && action === "view" && Object.keys(state).length && answer.field !== undefined) {
    state = {};
    return run(action, fields, source);
  }
  if (answer.error && action !== "watch") {
    clearComplaints();
    complain(answer.error, answer.field, source);
    if (action === "move" && !source) act("view");
  }
  show(answer);
  const next = answer.then;
  const now = changes;
  if (next) setTimeout(() => (next.action === "job" || now === changes) && act(next.action, next.fields), next.after);
  return answer;
}

export function act(action, fields = {}, source = null) {
  if (source) clearComplaints();
  if (!inTurn.has(action)) return run(action, fields, source);
  queue = queue.then(() => run(action, fields, source));
  return queue;
}
