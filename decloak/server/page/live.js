// The stream: rates, the commonest disguises and recent verdicts, asked for once a second.

import { call } from "./api.js";
import { LABELS, badges, bar, button, byId, corrections, highlighted, make, percent } from "./parts.js";

const KINDS = [...LABELS, "unassessed"];
const feed = byId("feed");
const filters = byId("filters");
let rows = new Map();

// Rows stay put while a moderator points at them or has a correction open.
const held = () => byId("pause").checked || feed.matches(":hover") || feed.querySelector(".corrections");
const query = () => new URLSearchParams(new FormData(filters)).toString();
let shownQuery = null;

async function refresh() {
  const asked = query();
  const view = await (await call(`internal/live?${asked}`)).json();
  if (asked !== query()) return;
  byId("live").hidden = false;
  const still = asked === shownQuery && rows.size > 0 && held();
  const state = view.problem ?? (still ? "held" : "following");
  byId("live-status").textContent = `${view.topic} · ${view.seen.toLocaleString()} seen · ${state}`;
  showRates(view.rates, view.bucket_seconds);
  showDisguises(view.disguises);
  const known = [...filters.elements.cloak.options].map((option) => option.value);
  filters.elements.cloak.append(...view.cloaks.filter((c) => !known.includes(c)).map((c) => new Option(c)));
  if (!still) showFeed(view.verdicts);
  shownQuery = asked;
}

async function poll() {
  try {
    await refresh();
  } catch (error) {
    if (error.code === "no_broker") return (byId("offline").hidden = false);
    byId("live-status").textContent = `No answer from the server: ${error.message}`;
  }
  setTimeout(poll, 1000);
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
    return Object.assign(make("div", "", ...pieces), { title: `${totals[index] / seconds} a second` });
  };
  const share = (kind) => sum(buckets.map((counts) => counts[kind] ?? 0)) / sum(totals);
  const key = (kind) => make("span", `key ${kind}`, `${kind} ${percent(share(kind))}`);
  byId("rates").replaceChildren(...buckets.map(column));
  byId("peak").textContent = `peak ${peak / seconds}`;
  byId("legend").replaceChildren(...KINDS.filter(share).map(key));
}

function showDisguises(disguises) {
  const items = disguises.map(({ surface, word, cloak, count }) =>
    make(
      "li",
      "",
      make("span", "text abusive", `${surface} → ${word}`),
      make("span", "note", cloak),
      bar(count / disguises[0].count, "kept"),
      make("span", "number", count.toLocaleString()),
    ),
  );
  byId("disguises").replaceChildren(...(items.length ? items : [make("li", "note", "None yet.")]));
}

function showFeed(verdicts) {
  const key = (verdict) => `${verdict.number} ${verdict.processed_at}`;
  rows = new Map(verdicts.map((verdict) => [key(verdict), rows.get(key(verdict)) ?? row(verdict)]));
  const wanted = rows.size ? [...rows.values()] : [make("li", "note", "No such verdicts yet.")];
  // Rows that stay are not moved, so that the focus and a selection survive.
  [...feed.children].filter((node) => !wanted.includes(node)).forEach((node) => node.remove());
  wanted.forEach((node, index) => feed.children[index] === node || feed.insertBefore(node, feed.children[index]));
}

function row(verdict) {
  const listed = verdict.spans.some((span) => span.severity > 0);
  const abusive = verdict.label !== "normal" || verdict.action !== "allow" || listed;
  const text = make("div", abusive ? "abusive" : "", make("div", "text", highlighted(verdict)));
  if (verdict.unveiled !== verdict.text) text.append(make("div", "text restored", highlighted(verdict, true)));
  text.onclick = () => reveal(true);

  const reveal = (force) => (show.textContent = item.classList.toggle("revealed", force) ? "Hide" : "Show");
  const show = button("Show", () => reveal());
  const correct = button("Correct", () => {
    const open = item.querySelector(".corrections");
    reveal(!open);
    correct.textContent = open ? "Correct" : "Done";
    open ? open.remove() : item.append(corrections(verdict));
  });
  const time = make("time", "note", new Date(verdict.processed_at).toLocaleTimeString([], { hourCycle: "h23" }));
  time.title = `${verdict.id}, rule ${verdict.rule}`;
  const tools = make("div", "line", ...(abusive ? [show] : []), correct);
  const item = make("li", "", time, text, make("div", "line", ...badges(verdict)), tools);
  return item;
}

async function exportCorrections() {
  const url = URL.createObjectURL(await (await call("v1/feedback")).blob());
  Object.assign(make("a"), { href: url, download: "corrections.jsonl" }).click();
  URL.revokeObjectURL(url);
}

byId("export").onclick = () => exportCorrections().catch((error) => alert(`Not exported: ${error.message}`));
filters.onchange = () => refresh().catch(() => {}); // the next poll reports a failure
poll();
