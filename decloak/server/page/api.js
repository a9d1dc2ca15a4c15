// Calls to the server, and what it last said of itself.

import { t } from "./language.js";

const TIMEOUT_MS = 20_000;
const DOWNLOAD_MS = 600_000;

export const server = { status: null };

export class Failure extends Error {
  constructor(message, status = 0, code = "no_answer") {
    super(message);
    Object.assign(this, { status, code });
  }

  // Whether the same request may succeed later.
  get passing() {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

const EXPLANATIONS = {
  invalid_api_key: () => t("The key was not accepted."),
  held: () => t("Another moderator holds this comment."),
  already_decided: () => t("Someone has already decided this comment."),
  not_queued: () => t("This comment has left the queue."),
  own_decision: () => t("You made this decision, so another moderator must hear the appeal."),
  superseded: () => t("This decision has since been appealed or replaced."),
  unknown_item: () => t("This comment is no longer stored."),
  unknown_comment: () => t("No comment with this id is stored. Most allowed comments are not."),
};

// A header holds bytes, and fetch refuses any character above U+00FF.
const asBytes = (text) => Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

export async function request(path, body, timeout = TIMEOUT_MS) {
  const key = sessionStorage.getItem("key")?.replace(/\p{Cc}/gu, "");
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${asBytes(key)}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(timeout),
  }).catch(() => {
    throw new Failure(t("The server does not answer."));
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const message = EXPLANATIONS[error?.code]?.() ?? error?.message ?? `HTTP ${response.status}`;
  throw new Failure(message, response.status, error?.code);
}

export async function call(path, body, timeout) {
  const response = await request(path, body, timeout);
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw new Failure(t("The server does not answer."));
  });
}

export async function download(path, name) {
  const url = URL.createObjectURL(await (await request(path, undefined, DOWNLOAD_MS)).blob());
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}

// For work that is tried again anyway, while a banner tells of the outage. A fault of our own is still thrown.
export function quietly(error) {
  if (!(error instanceof Failure)) throw error;
}
