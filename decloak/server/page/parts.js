// Pieces that both halves of the page show. Text only ever enters the page as a text node.

import { call } from "./api.js";

export const LABELS = ["normal", "offensive", "hate"];
export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(share * 100)}%`;

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function button(text, onclick) {
  return Object.assign(make("button", "", text), { type: "button", onclick });
}

export function bar(share, className) {
  const fill = make("span", className);
  fill.style.width = `${share * 100}%`;
  return make("span", "bar", fill);
}

// Offsets count code points, where JavaScript's strings count UTF-16 units.
export function marked(text, ranges, mark) {
  const characters = [...text];
  const between = (start, end) => characters.slice(start, end).join("");
  const nodes = document.createDocumentFragment();
  let done = 0;
  for (const range of ranges) {
    if (range.start < done) continue;
    nodes.append(between(done, range.start), mark(range, between(range.start, range.end)));
    done = range.end;
  }
  nodes.append(between(done));
  return nodes;
}

export function highlighted(verdict, restored = false) {
  return marked(verdict.text, verdict.spans, (span, surface) => {
    if (span.cloak === "none" && !span.severity) return surface; // a group's name, or an ordinary word
    const kind = span.cloak === "none" ? "open" : restored ? "word" : "cloak";
    const title = `${span.cloak === "none" ? "written openly" : span.cloak}, ${span.category}`;
    return Object.assign(make("mark", kind, kind === "word" ? span.word : surface), { title });
  });
}

export function badges(verdict) {
  const nodes = [make("span", `badge outline ${verdict.action}`, verdict.action)];
  if (verdict.label) nodes.unshift(make("span", `badge ${verdict.label}`, verdict.label));
  if (verdict.unassessed) nodes.push(make("span", "badge unassessed", `unassessed: ${verdict.unassessed}`));
  return nodes;
}

export function corrections(verdict) {
  const status = make("span", "note");
  status.role = "status";
  const offer = (text, correction, done) =>
    button(text, async () => {
      const { id, text, versions } = verdict;
      status.textContent = "Sending…";
      status.textContent = await call("v1/feedback", { id, text, versions, ...correction }).then(
        () => done,
        (error) => `Not saved: ${error.message}`,
      );
    });
  const labels = LABELS.map((label) => offer(label, { label }, `Saved as ${label}`));
  const rewrites = verdict.spans
    .filter((span) => span.cloak !== "none")
    .slice(0, 20)
    .map(({ start, end, surface, word }) =>
      offer(`Reject ${surface} → ${word}`, { rejected: [{ start, end, word }] }, "Rewrite rejected"),
    );
  return make("div", "line corrections", make("span", "note", "Right label"), ...labels, ...rewrites, status);
}
