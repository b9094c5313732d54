// Files in and out.

import { element, field } from "./dom.js";
import { act } from "./server.js";

/** The server is given the bytes, since it knows better than a browser how old PGN is encoded. @param {File} file */
export async function fileFields(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return { file: String(reader.result).split("base64,")[1] ?? "", "file-name": file.name };
}

field("open-file").onchange = async () => {
  const input = field("open-file");
  for (const file of input.files ?? []) await act("load", await fileFields(file), input);
  input.value = "";
};
field("report-file").onchange = () => {
  element("report-file-remove").hidden = !field("report-file").value;
};
element("report-file-remove").onclick = () => {
  field("report-file").value = "";
  element("report-file-remove").hidden = true;
};
element("copy").onclick = async () => {
  const { pgn } = await act("export", {}, element("copy"));
  if (!pgn) return;
  await navigator.clipboard.writeText(pgn.text);
  element("copy").textContent = "Copied";
  setTimeout(() => element("copy").replaceChildren("Copy PGN"), 1500);
};
element("download").onclick = async () => {
  const { pgn } = await act("export", {}, element("download"));
  if (!pgn) return;
  const href = URL.createObjectURL(new Blob([pgn.text], { type: "application/x-chess-pgn" }));
  Object.assign(document.createElement("a"), { href, download: pgn.name }).click();
  URL.revokeObjectURL(href);
};
