// Where the work comes from: the server, or the page itself when an assistant has it.

import { download, notice, setup } from "fieldlab/dom.js";

export const { shared } = setup;

export async function ask(what, content = null) {
  let reply;
  try {
    reply = await fetch(what, { method: "POST", body: JSON.stringify(content) });
  } catch {
    throw new Error(`Start “fieldlab mark ${setup.assignment}” again.`);
  }
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

export const bodies = new Map(Object.entries(shared?.bodies ?? {}));
const requested = new Set();

export async function fetchBodies(cards) {
  const ids = cards.map((card) => card.id).filter((id) => !(bodies.has(id) || requested.has(id)));
  if (!ids.length) return;
  for (const id of ids) requested.add(id);
  try {
    for (const [id, markup] of Object.entries(await ask("bodies", ids))) bodies.set(id, markup);
  } finally {
    for (const id of ids) requested.delete(id);
  }
}

export async function notebookOf(student) {
  const pieces = shared
    ? shared.notebooks[student].map((n) => shared.pieces[n])
    : await ask("notebook", student);
  return pieces.join("");
}

export function openFile(student, number, name) {
  if (!shared) return window.open(`file/${student}/${number}`, "_blank", "noopener");
  const encoded = shared.files[student][number];
  if (encoded === null) return notice("That file is not in this page. Your instructor has it.");
  return download(
    name,
    Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)),
  );
}
