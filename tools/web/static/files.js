// Files in and out.

import { element } from "./dom.js";
import { act } from "./server.js";

/** The server is given the bytes, since it knows better than a browser how old PGN is encoded. @param {File} file */
export async function fileFields(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return { file: String(reader.result).split("base64,")[1] ?? "", "file-name": file.name };
}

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
