// The stream: rates, the commonest disguises and recent verdicts.

import { address, fill, filled } from "./address.js";
import { call, download, server } from "./api.js";
import { correctionPanel, decisionPanel } from "./choices.js";
import { clock, number, percent, t, term } from "./language.js";
import { LABELS, arrange, badges, bar, bothTexts, button, byId, make, tone } from "./parts.js";

const KINDS = [...LABELS, "unassessed"];
const feed = byId("feed");
const filters = byId("filters");
let rows = new Map();
let shownQuery = null;
let pointedAt = false;

// Rows stay put under a mouse and while a correction is open. A finger leaves `:hover` on, so that is not used.
const held = () => byId("pause").checked || pointedAt || feed.querySelector(".corrections");
const query = () => new URLSearchParams(filled(filters)).toString();

export function open(asked) {
  const [mildest, ...harsher] = server.status.actions;
  offer(filters.elements.action, [mildest, "review", ...harsher, asked.action]);
  offer(filters.elements.cloak, [asked.cloak]);
  fill(filters, asked);
  pointedAt = false;
  return refresh();
}

export async function refresh() {
  const asked = query();
  const view = await call(`internal/live?${asked}`);
  if (asked !== query()) return;
  const still = asked === shownQuery && rows.size > 0 && held();
  const state = view.problem ? t("interrupted") : still ? t("held") : t("following");
  const seen = t("{count} seen", { count: number(view.seen) });
  byId("live-status").textContent = [view.topic, seen, state].filter(Boolean).join(" · ");
  byId("offline").hidden = Boolean(view.topic);
  showRates(view.rates, view.bucket_seconds);
  showDisguises(view.disguises);
  offer(filters.elements.cloak, view.cloaks);
  offer(filters.elements.action, view.verdicts.map((verdict) => verdict.action));
  if (!still) showFeed(view.verdicts);
  for (const verdict of view.verdicts) rows.get(rowKey(verdict))?.update(verdict.decision);
  shownQuery = asked;
}

function offer(select, values) {
  const known = [...select.options].map((option) => option.value);
  select.append(...[...new Set(values)].filter((each) => each && !known.includes(each)).map((each) => new Option(term(each), each)));
}

function showRates(buckets, seconds) {
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const totals = buckets.map((counts) => sum(Object.values(counts)));
  const peak = Math.max(...totals);
  const column = (counts, index) => {
    const pieces = KINDS.map((kind) => {
      const piece = make("span", kind);
      piece.style.height = `${(100 * (counts[kind] ?? 0)) / (peak || 1)}%`;
      return piece;
    });
    return Object.assign(make("div", "", ...pieces), { title: number(totals[index] / seconds) });
  };
  const share = (kind) => sum(buckets.map((counts) => counts[kind] ?? 0)) / sum(totals);
  const key = (kind) => make("span", `key ${kind}`, `${term(kind)} ${percent(share(kind))}`);
  byId("rates").replaceChildren(...buckets.map(column));
  byId("peak").textContent = t("peak {rate}", { rate: number(peak / seconds) });
  byId("legend").replaceChildren(...KINDS.filter(share).map(key));
}

function showDisguises(disguises) {
  const items = disguises.map(({ surface, word, cloak, count }) =>
    make(
      "li",
      "",
      make("span", "text abusive", `${surface} → ${word}`),
      make("span", "note", term(cloak)),
      bar(count / disguises[0].count, "kept"),
      make("span", "number", number(count)),
    ),
  );
  byId("disguises").replaceChildren(...(items.length ? items : [make("li", "note", t("None yet."))]));
}

const rowKey = (verdict) => `${verdict.number} ${verdict.item}`;

function showFeed(verdicts) {
  const focused = [...rows].filter(([, { node }]) => node.contains(document.activeElement));
  const latest = verdicts.map((verdict) => [rowKey(verdict), rows.get(rowKey(verdict)) ?? row(verdict)]);
  rows = new Map([...latest, ...focused]); // the row with the focus stays, however many have come since
  arrange(feed, rows.size ? [...rows.values()].map(({ node }) => node) : [make("li", "note", t("No such verdicts yet."))]);
}

function row(verdict) {
  const listed = verdict.spans.some((span) => span.severity > 0);
  const abusive = verdict.label !== "normal" || verdict.action !== "allow" || listed;
  const text = Object.assign(bothTexts(verdict), { className: abusive ? "abusive" : "", onclick: () => reveal(true) });
  const outcome = make("span", "outcome");
  let standing = null;

  const reveal = (force) => (show.textContent = node.classList.toggle("revealed", force) ? t("Hide") : t("Show"));
  const mark = (word, by) => {
    node.classList.toggle("corrected", Boolean(word));
    outcome.replaceChildren(word ? make("span", `badge solid text ${tone(word)}`, `✓ ${term(word)} · ${by}`) : "");
  };
  const update = (decision) => {
    if (decision?.decision === standing?.decision) return;
    standing = decision;
    mark(decision?.action, decision?.moderator);
  };
  const close = () => {
    const panel = node.querySelector(".corrections");
    if (panel?.contains(document.activeElement)) correct.focus();
    panel?.remove();
    correct.ariaExpanded = "false";
  };
  const panel = () =>
    server.status.queue_off
      ? correctionPanel(verdict, ({ label }) => (mark(label, server.status.moderator), close()))
      : decisionPanel(verdict, verdict.item, standing?.decision, (decision) => (update(decision), close()));

  const show = button(t("Show"), () => reveal(), "show");
  const correct = button(t("Correct"), () => {
    if (node.querySelector(".corrections")) return close();
    reveal(true);
    correct.ariaExpanded = "true";
    node.append(panel());
  });
  correct.ariaExpanded = "false";
  const time = Object.assign(make("time", "note", clock(verdict.processed_at)), { title: `${verdict.id} · ${verdict.rule}` });
  const judgement = make("div", "line", ...badges(verdict), outcome);
  const node = make("li", "verdict", time, text, judgement, make("div", "line buttons", abusive && show, correct));
  return { node, update };
}

byId("export").onclick = () => {
  const problem = byId("export-problem");
  problem.textContent = "";
  download("internal/corrections", "corrections.jsonl").catch(({ message }) => (problem.textContent = t("Not exported: {message}", { message })));
};
feed.onpointerenter = (event) => (pointedAt = event.pointerType === "mouse");
feed.onpointerleave = () => (pointedAt = false);
filters.onchange = () => (location.hash = address("live", filled(filters)));
