// Beside the queue: what is done, what is waiting, and how the model is doing.

import { call, server } from "./api.js";
import { ago, number, percent, t, term } from "./language.js";
import { badge, bar, button, byId, make, show, tone } from "./parts.js";

const PAGE_SIZE = 6;
const QUALITY_MS = 10_000;
let cursors = [""]; // where each page up to the shown one starts
let shownFilters = null;
let turn = 0;
let qualityAt = 0;

export function showProgress() {
  const { progress } = server.status;
  if (!progress) return;
  const { pending, decided, decided_by_you, kinds } = progress;
  const figures = [[t("Left"), pending], [t("Done today"), decided], [t("By you"), decided_by_you]];
  show(byId("progress"), figures, ([name, count]) => make("div", "", make("dt", "", name), make("dd", "", number(count))));
  byId("progress-bar").replaceChildren(bar(decided / (decided + pending || 1), "kept"));
  const present = Object.entries(kinds).filter(([, count]) => count);
  show(byId("kinds"), present, ([kind, count]) => make("span", `badge ${tone(kind)}`, `${term(kind)} ${number(count)}`));
}

export async function showWaiting(filters, heldItem, take) {
  if (shownFilters !== JSON.stringify(filters)) [cursors, shownFilters] = [[""], JSON.stringify(filters)];
  const own = ++turn;
  const { items, next } = await call(`v1/queue?${new URLSearchParams({ ...filters, limit: PAGE_SIZE, after: cursors.at(-1) })}`);
  if (own !== turn) return;
  const turnPage = (move) => () => {
    byId("earlier").onclick = byId("later").onclick = null;
    move();
    showWaiting(filters, heldItem, take).catch(() => {}); // the next poll tries again
  };
  if (!items.length && cursors.length > 1) return turnPage(() => cursors.pop())();

  const rows = items.map(({ item, kind, verdict, holder, posted_at }) => ({
    item,
    text: verdict.text.slice(0, 200).toWellFormed(),
    mark: kind === "review" ? (verdict.label ?? "unassessed") : kind,
    state: item === heldItem ? t("open now") : (holder ?? ago(posted_at)),
    current: item === heldItem,
  }));
  const draw = ({ item, text, mark, state, current }) => {
    const node = button(make("span", "text abusive", text), () => take(item), "brief");
    node.append(badge(mark), make("span", "note text", state));
    node.ariaCurrent = current ? "true" : null;
    return make("li", "", node);
  };
  show(byId("waiting"), rows, draw, (row) => row.item);
  const first = (cursors.length - 1) * PAGE_SIZE;
  byId("waiting-range").textContent = items.length ? `${number(first + 1)}–${number(first + items.length)}` : t("Nothing is waiting.");
  Object.assign(byId("earlier"), { disabled: cursors.length === 1, onclick: turnPage(() => cursors.pop()) });
  Object.assign(byId("later"), { disabled: !next, onclick: turnPage(() => cursors.push(next)) });
}

export async function showQuality() {
  if (Date.now() - qualityAt < QUALITY_MS) return;
  qualityAt = Date.now();
  const { precision, recall, judged, days } = await call("v1/quality");
  const basis = t("Precision and recall, from decisions on {allow} allowed, {review} reviewed and {block} blocked comments of the last {days} days. Ranges are 95% intervals.", {
    ...judged,
    days,
  });
  byId("quality").replaceChildren(
    estimate(t("Blocks that were right"), precision),
    estimate(t("Abuse that was caught"), recall),
    make("p", "note", basis),
  );
}

function estimate(name, found) {
  if (!found) return make("div", "line", name, make("span", "note end", t("needs spot checks")));
  const range = bar(found.high - found.low, "kept");
  range.firstChild.style.marginLeft = `${found.low * 100}%`;
  const figures = [make("strong", "end", percent(found.value)), make("span", "note", `${percent(found.low)}–${percent(found.high)}`)];
  return make("div", "", make("div", "line", name, ...figures), range);
}
