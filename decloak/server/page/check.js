// One comment, with the evidence on it.

import { call } from "./api.js";
import { LABELS, badges, bar, byId, corrections, highlighted, make, marked, percent } from "./parts.js";

const SHOWN_CANDIDATES = 30;
let asked = 0;

byId("comment").addEventListener("keydown", (event) => {
  // While an input method is composing, Enter picks a word.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  byId("ask").requestSubmit();
});

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const turn = ++asked;
  byId("check-status").textContent = "Checking…";
  try {
    const response = await call("internal/explain", byId("comment").value.toWellFormed() || " ");
    const explanation = await response.json();
    if (turn !== asked) return;
    show(explanation);
    byId("check-status").textContent = "";
  } catch (error) {
    byId("result").hidden = true;
    byId("check-status").textContent = error.message;
  }
});

function show({ verdict, candidates, attention }) {
  const facts = [`rule ${verdict.rule}`, verdict.language, verdict.domain].filter(Boolean).join(" · ");
  byId("judgement").replaceChildren(...badges(verdict), make("span", "note end", facts));
  byId("written").replaceChildren(highlighted(verdict));
  byId("restored").replaceChildren(highlighted(verdict, true));
  byId("attention").replaceChildren(shaded(verdict.text, attention));
  byId("scores").replaceChildren(...(verdict.scores ? LABELS.flatMap(score(verdict.scores)) : ["Not assessed."]));

  const ranked = [...candidates].sort((a, b) => b.kept - a.kept || b.confidence - a.confidence);
  const more = ranked.length - SHOWN_CANDIDATES;
  byId("candidates").replaceChildren(...ranked.slice(0, SHOWN_CANDIDATES).map(candidate));
  if (more > 0) byId("candidates").append(make("li", "note", `and ${more} less likely`));
  if (!ranked.length) byId("candidates").append(make("li", "note", "Nothing here resembles a listed word."));

  byId("correct").replaceChildren(corrections({ ...verdict, id: `page:${Date.now()}` }));
  byId("result").hidden = false;
}

const score = (scores) => (label) => [
  make("span", "", label),
  bar(scores[label], label),
  make("span", "number", percent(scores[label])),
];

function shaded(text, attention) {
  const most = attention.reduce((most, { weight }) => Math.max(most, weight), 1e-9);
  return marked(text, attention, ({ weight }, piece) => {
    const node = make("span", "attended", piece);
    node.style.setProperty("--weight", percent((0.6 * weight) / most));
    return node;
  });
}

function candidate({ surface, word, cloak, confidence, kept, reason, evidence }, rank) {
  const summary = make(
    "summary",
    "line",
    make("span", "text", `${surface} → ${word}`),
    make("span", "note", cloak === "none" ? "written openly" : cloak),
    make("span", "number end", percent(confidence)),
    make("span", `badge ${kept ? "kept" : "unassessed"}`, kept ? "kept" : "dropped"),
  );
  const weights = Object.entries(evidence).map(([name, value]) =>
    make("span", "chip", `${name.replaceAll("_", " ")} ${+value.toFixed(2)}`),
  );
  const details = make("details", "", summary, make("p", "note", reason), make("div", "line", ...weights));
  details.open = rank === 0;
  return make("li", "", details);
}
