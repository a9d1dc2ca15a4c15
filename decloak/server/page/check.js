// One typed comment, with the evidence on it.

import { call, server } from "./api.js";
import { correctionPanel } from "./choices.js";
import { percent, t, term } from "./language.js";
import { LABELS, badge, badges, bar, byId, highlighted, make, marked } from "./parts.js";
import { unread } from "./reasons.js";

const SHOWN_CANDIDATES = 30;
const CHECK_MS = 120_000;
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
  byId("check-status").textContent = t("Checking…");
  try {
    const explanation = await call("internal/explain", byId("comment").value || " ", CHECK_MS);
    if (turn !== asked) return;
    show(explanation);
    byId("check-status").textContent = "";
  } catch (error) {
    if (turn !== asked) return;
    byId("result").hidden = true;
    byId("check-status").textContent = error.message;
  }
});

function show({ verdict, candidates, attention }) {
  const facts = [t("rule {rule}", verdict), verdict.language, verdict.domain && term(verdict.domain)].filter(Boolean);
  byId("judgement").replaceChildren(...badges(verdict), make("span", "note end", facts.join(" · ")));
  byId("written").replaceChildren(highlighted(verdict));
  byId("restored").replaceChildren(highlighted(verdict, true));
  byId("attention").replaceChildren(shaded(verdict.text, attention));
  const scores = verdict.scores ? LABELS.map((label) => [label, verdict.scores[label]]) : [];
  const rows = [...scores, ...Object.entries(verdict.harms ?? {})].flatMap(score);
  byId("scores").replaceChildren(...(rows.length ? rows : [t("Not assessed.")]));

  const ranked = [...candidates].sort((a, b) => b.kept - a.kept || b.confidence - a.confidence);
  const more = ranked.length - SHOWN_CANDIDATES;
  const remarks = [
    more > 0 && t("and {count} less likely", { count: more }),
    unread(verdict) || (!ranked.length && t("Nothing here resembles a listed word.")),
  ];
  byId("candidates").replaceChildren(
    ...ranked.slice(0, SHOWN_CANDIDATES).map(candidate),
    ...remarks.filter(Boolean).map((remark) => make("li", "note", remark)),
  );

  const { queue_off, kafka } = server.status;
  byId("correct").hidden = (queue_off && !kafka) || !verdict.text.trim() || verdict.unassessed === "too_long";
  byId("correct").replaceChildren(correctionPanel({ ...verdict, id: `page:${Date.now()}` }));
  byId("result").hidden = false;
}

const score = ([name, value]) => [
  make("span", "", term(name)),
  bar(value, LABELS.includes(name) ? name : "block"),
  make("span", "number", percent(value)),
];

function shaded(text, attention) {
  const most = attention.reduce((most, { weight }) => Math.max(most, weight), 1e-9);
  return marked(text, attention, ({ weight }, piece) => {
    const node = make("span", "attended", piece);
    node.style.setProperty("--weight", percent((0.4 * weight) / most));
    return node;
  });
}

function outcome({ kept, cloak, reason }) {
  if (kept) return cloak === "none" ? t("It is written openly.") : t("In this sentence, it is likely to be a disguise.");
  if (reason.startsWith("overlaps")) return t("Another word was found in the same place.");
  return reason.startsWith("not weighed") ? t("It was not weighed.") : t("It is likelier to mean what it says.");
}

function candidate(each) {
  const { surface, word, cloak, confidence, kept, evidence } = each;
  const summary = make(
    "summary",
    "line",
    make("span", "text", `${surface} → ${word}`),
    make("span", "note", term(cloak === "none" ? "written openly" : cloak)),
    make("span", "note", outcome(each)),
    make("span", "number end", percent(confidence)),
    kept ? badge("kept") : make("span", "badge unassessed", t("dropped")),
  );
  // The model's own numbers are for whoever tunes it, so they stay folded away.
  const weights = Object.entries(evidence).map(([name, value]) =>
    make("span", "chip", `${name.replaceAll("_", " ")} ${+value.toFixed(2)}`),
  );
  return make("li", "", make("details", "", summary, make("p", "note text", each.reason), make("div", "line", ...weights)));
}
