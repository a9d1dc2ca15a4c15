// Decisions, corrections and appeals on their way to the server.
//
// Each is kept in the browser until the server has it, so neither an outage nor a closed tab loses one. They go
// one at a time, which keeps their order and leaves the browser's other connections free.

import { Failure, call, server } from "./api.js";
import { t } from "./language.js";
import { button, byId, link, make, show } from "./parts.js";

const RETRY_MS = 4000;
const waiting = new Map(); // a save's name → what to call when it has been tried
const unstorable = new Map(); // saves that the browser had no room for
let sending = Promise.resolve();
let triedAt = 0;
let made = 0;

const prefix = () => `save:${JSON.stringify([server.status.stream, server.status.moderator])}:`;

function put(save) {
  try {
    localStorage.setItem(save.name, JSON.stringify(save));
  } catch {
    unstorable.set(save.name, save);
  }
}

function drop({ name }) {
  localStorage.removeItem(name);
  unstorable.delete(name);
}

function kept() {
  if (!server.status) return [];
  const names = new Set([...Object.keys(localStorage).filter((name) => name.startsWith(prefix())), ...unstorable.keys()]);
  return [...names].sort().map((name) => unstorable.get(name) ?? JSON.parse(localStorage.getItem(name))).filter(Boolean);
}

// Resolves to the server's answer, or to null if the save failed and now shows as not saved.
export function save(path, body, { id, what }) {
  const name = `${prefix()}${Date.now()}:${String(made++).padStart(6, "0")}`;
  put({ name, path, body, id, what });
  const tried = new Promise((resolve) => waiting.set(name, resolve));
  sendAll();
  return tried;
}

export const isUnsaved = (item) => kept().some((each) => each.body.item === item && !each.refused);

export function resend() {
  if (Date.now() - triedAt > RETRY_MS) sendAll();
  showUnsaved();
}

function sendAll() {
  triedAt = Date.now();
  sending = sending.then(async () => {
    let outage = null;
    for (const each of kept().filter((each) => !each.refused)) {
      let answer = null;
      try {
        if (outage) throw outage;
        answer = await call(each.path, each.body);
        drop(each);
        dispatchEvent(new CustomEvent("saved", { detail: { ...each, answer } }));
      } catch (error) {
        if (error.passing) outage = error;
        put({ ...each, problem: error.message, refused: error instanceof Failure && !error.passing });
      }
      waiting.get(each.name)?.(answer);
      waiting.delete(each.name);
    }
    // Whatever still waits here and is no longer kept was sent by another tab.
    const left = new Set(kept().filter((each) => !each.refused).map((each) => each.name));
    for (const [name, resolve] of waiting) if (!left.has(name)) waiting.delete(name) && resolve(null);
    triedAt = Date.now();
    showUnsaved();
  });
}

function showUnsaved() {
  const failed = kept().filter((each) => each.problem);
  const row = (each) => {
    const retry = () => {
      put({ ...each, refused: false });
      sendAll();
    };
    const discard = () => {
      drop(each);
      showUnsaved();
    };
    const subject = each.id.startsWith("page:") ? make("span", "text", each.body.text.slice(0, 40)) : link(each.id, "history", { id: each.id });
    const tools = make("span", "line end", button(t("Retry"), retry), each.refused && button(t("Discard"), discard));
    return make("li", "line", make("strong", "text", each.what), subject, make("span", "", each.problem), tools);
  };
  byId("unsaved").hidden = !failed.length;
  show(byId("unsaved-list"), failed, row, (each) => each.name);
}

addEventListener("beforeunload", (event) => unstorable.size && event.preventDefault());
