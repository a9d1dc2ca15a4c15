// Pieces that several views show. Text only ever enters the page as a text node.

import { address } from "./address.js";
import { ago, dateTime, term } from "./language.js";

export const LABELS = ["normal", "offensive", "hate"];
const TONES = [...LABELS, "allow", "review", "block", "unassessed", "threat", "appeal", "spot_check", "kept"];

export const byId = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export function button(text, onclick, className = "") {
  return Object.assign(make("button", className, text), { type: "button", onclick });
}

export function link(text, view, asked) {
  return Object.assign(make("a", "text", text), { href: address(view, asked) });
}

export const when = (time) => Object.assign(make("time", "note", ago(time)), { title: dateTime(time) });

// A policy's further actions look like `block`.
export const tone = (word) => (TONES.includes(word) ? word : "block");
export const badge = (word, className = "") => make("span", `badge ${tone(word)} ${className}`, term(word));

export function badges({ label, action, unassessed }) {
  return [label && badge(label), unassessed && badge("unassessed"), badge(action, "outline")].filter(Boolean);
}

export function bar(share, className) {
  const fill = make("span", className);
  fill.style.width = `${share * 100}%`;
  return make("span", "bar", fill);
}

const drawn = new WeakMap();

// Shows a list that is polled. An unchanged entry keeps its node, and a redrawn one keeps the focus.
export function show(parent, entries, draw, identify = JSON.stringify) {
  const before = drawn.get(parent) ?? new Map();
  const after = new Map();
  const controls = (node) => [...node.querySelectorAll("a, button")];
  let refocus = null;
  for (const entry of entries) {
    const [id, state] = [identify(entry), JSON.stringify(entry)];
    const old = before.get(id);
    const node = old?.state === state ? old.node : draw(entry);
    if (old && old.node !== node) refocus ??= controls(node)[controls(old.node).indexOf(document.activeElement)];
    after.set(id, { state, node });
  }
  drawn.set(parent, after);
  arrange(parent, [...after.values()].map(({ node }) => node));
  refocus?.focus({ preventScroll: true });
}

// Nodes that stay in order are not moved, since moving one would take its focus and selection.
export function arrange(parent, wanted) {
  const focused = document.activeElement;
  [...parent.children].filter((node) => !wanted.includes(node)).forEach((node) => node.remove());
  wanted.forEach((node, index) => parent.children[index] === node || parent.insertBefore(node, parent.children[index]));
  if (parent.contains(focused) && focused !== document.activeElement) focused.focus({ preventScroll: true });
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
    const title = `${term(span.cloak === "none" ? "written openly" : span.cloak)}, ${term(span.category)}`;
    return Object.assign(make("mark", kind, kind === "word" ? span.word : surface), { title });
  });
}

// The comment as written, and under it the restored text if that differs.
export function bothTexts(verdict) {
  const restored = verdict.unveiled !== verdict.text && make("div", "text restored", highlighted(verdict, true));
  return make("div", "", make("div", "text written", highlighted(verdict)), restored);
}

export const rewritesOf = (verdict) => verdict.spans.filter((span) => span.cloak !== "none").slice(0, 20);
export const rewriteOf = ({ start, end, word }) => ({ start, end, word });
