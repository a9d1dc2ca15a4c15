// Where a shadow run and the live one disagree, and which of them moderators bear out.

import { address, fill, filled, place } from "./address.js";
import { Failure, call, download, server } from "./api.js";
import { decisionPanel } from "./choices.js";
import { ago, number, percent, t, term } from "./language.js";
import { badge, button, byId, highlighted, link, make, show } from "./parts.js";

const PAGE = 20;
const KEPT_SECONDS = 3600; // so that the list holds still until the moderator asks for more
const LIST_MS = 10_000;
const form = byId("shadow-filters");
const sides = () => ({ before: t("Live was right"), after: t("Shadow was right"), neither: t("Neither"), undecided: t("Not decided") });
let asked = null; // null while there is no shadow run to show
let offset = 0;
let turn = 0;
let loading = 0;
let listedAt = 0;

export async function open(given) {
  const own = ++turn;
  const [before, known] = [asked, [...form.elements.name.options].map((option) => option.value)];
  [asked, offset, listedAt] = [null, 0, Date.now()];
  let names = known;
  try {
    if (!known.includes(given.name)) ({ shadows: names } = await call("v1/shadows"));
  } catch (error) {
    return fail(error);
  }
  if (own !== turn) return;
  if (names !== known) form.elements.name.replaceChildren(...names.map((name) => new Option(name, name)));
  byId("no-shadows").hidden = names.length > 0;
  byId("shadow-tools").hidden = !names.length;
  byId("shadow-status").textContent = "";
  if (!names.length) return;
  asked = { since: "24h", ...given, name: names.includes(given.name) ? given.name : names[0] };
  fill(form, asked);
  const same = before?.name === asked.name && before.since === asked.since;
  if (!same) byId("shadow-result").hidden = true;
  await load(same ? KEPT_SECONDS : undefined);
}

// Not awaited: a comparison can take a while, and must not hold up the banners.
export function refresh() {
  if (loading) return;
  if (asked) load(KEPT_SECONDS);
  else if (Date.now() - listedAt > LIST_MS) open(place().asked);
}

function fail(error) {
  if (!(error instanceof Failure)) throw error;
  byId("shadow-status").textContent = error.message;
}

async function load(maxAge) {
  const own = ++turn;
  const { name, ...filters } = asked;
  const query = new URLSearchParams({ ...filters, limit: PAGE, offset, ...(maxAge !== undefined && { max_age: maxAge }) });
  if (maxAge !== KEPT_SECONDS) byId("shadow-status").textContent = t("Comparing…");
  loading += 1;
  try {
    const found = await call(`v1/shadows/${name}?${query}`);
    if (own !== turn) return;
    if (found.comparing) byId("shadow-status").textContent = t("Comparing…");
    else draw(found);
  } catch (error) {
    if (own === turn) fail(error);
  } finally {
    loading -= 1;
  }
}

function draw({ compared, compared_at, changed, no_earlier_verdict, versions, right, kinds, matching, changes }) {
  const unpaired = no_earlier_verdict > 0 && t("{count} have no live verdict yet.", { count: number(no_earlier_verdict) });
  const status = [t("Compared {count} comments, {time}.", { count: number(compared), time: ago(compared_at) }), unpaired];
  byId("shadow-status").textContent = status.filter(Boolean).join(" ");
  byId("shadow-result").hidden = false;

  const share = compared ? ` (${changed && changed / compared < 0.005 ? "<1%" : percent(changed / compared)})` : "";
  const figures = [[t("Changed"), number(changed) + share], ...["before", "after", "undecided"].map((side) => [sides()[side], number(right[side])])];
  show(byId("shadow-figures"), figures, ([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value)));
  const differences = Object.entries(versions).flatMap(([name, pairs]) => pairs.map((pair) => [name, ...pair]));
  show(byId("shadow-versions"), differences, ([name, live, shadow]) => make("li", "text", `${name}: ${live ?? "–"} → ${shadow ?? "–"}`));

  const isChosen = ({ before, after }) => before === asked.before && after === asked.after;
  show(byId("shadow-kinds"), kinds.map((kind) => ({ ...kind, chosen: isChosen(kind), asked })), drawKind, ({ before, after }) => `${before} ${after}`);
  byId("shadow-kinds").parentElement.hidden = !kinds.length;

  // One comment may have been posted twice.
  const rows = [...new Map(changes.map((change) => [change.item, change])).values()];
  if (rows.length) show(byId("changes"), rows, drawChange, (change) => change.item);
  else show(byId("changes"), [null], () => make("li", "note", t("None yet.")));
  const last = Math.min(offset + PAGE, matching);
  byId("changes-range").textContent = offset < last ? `${number(offset + 1)}–${number(last)} / ${number(matching)}` : "";
  byId("changes-earlier").disabled = !offset;
  byId("changes-later").disabled = last >= matching;
}

function drawKind({ before, after, changed, right, chosen }) {
  const name = before === after ? t("{action}, with another label or text", { action: term(before) }) : `${term(before)} → ${term(after)}`;
  const choose = link(chosen ? `${name} ✕` : name, "shadows", { ...asked, before: chosen ? "" : before, after: chosen ? "" : after });
  const counts = [changed, right.before, right.after].map((count) => make("td", "number", number(count)));
  return make("tr", "", Object.assign(make("th", "", choose), { scope: "row" }), ...counts);
}

function drawChange({ id, item, text, before, after, decision, right }) {
  const side = (name, verdict, won) =>
    make(
      "div",
      won ? "side won" : "side",
      make("div", "line", make("h3", "", name), badge(verdict.label ?? "unassessed"), badge(verdict.action, "outline"), won && make("span", "note", t("✓ right"))),
      before.unveiled !== after.unveiled && make("div", "text abusive", highlighted({ text, ...verdict }, true)),
    );
  const decided = decision && make("span", "line", badge(decision.action, "solid"), link(decision.moderator, "history", { id }));
  const decide = button(decision ? t("Correct") : t("Decide"), () => {
    const panel = node.querySelector(".corrections");
    decide.ariaExpanded = String(!panel);
    node.classList.add("revealed");
    if (panel) return panel.remove();
    const saved = async () => {
      const index = [...byId("changes").children].indexOf(node);
      decide.focus();
      await load(KEPT_SECONDS);
      // A filter may have taken the row away, and the next has its place.
      if (document.activeElement === document.body) byId("changes").children[index]?.querySelector("button")?.focus();
    };
    node.append(decisionPanel({ id, text, ...before }, item, decision?.decision, saved));
  });
  decide.ariaExpanded = "false";
  const node = make(
    "li",
    "change",
    Object.assign(make("div", "text abusive", text), { onclick: () => node.classList.add("revealed") }),
    side(t("Live run"), before, right === "before"),
    side(t("Shadow"), after, right === "after"),
    make("div", "line buttons", !server.status.queue_off && decide, decided),
  );
  return node;
}

function exportAs(format) {
  const query = new URLSearchParams({ since: asked.since, max_age: KEPT_SECONDS, format });
  byId("changes-problem").textContent = "";
  download(`v1/shadows/${asked.name}/changes?${query}`, `${asked.name}-changes.${format}`).catch(({ message }) => {
    byId("changes-problem").textContent = t("Not exported: {message}", { message });
  });
}

function turnPage(step) {
  offset = Math.max(offset + step, 0);
  if (asked) load(KEPT_SECONDS);
}

form.onchange = ({ target }) => {
  const { before, after } = target.name === "right" ? asked : {};
  location.hash = address("shadows", { ...filled(form), before, after });
};
byId("compare-again").onclick = async () => {
  const names = (await call("v1/shadows").catch(fail))?.shadows ?? [];
  const known = [...form.elements.name.options].map((option) => option.value);
  form.elements.name.append(...names.filter((name) => !known.includes(name)).map((name) => new Option(name, name)));
  if (asked) load(0);
};
byId("changes-earlier").onclick = () => turnPage(-PAGE);
byId("changes-later").onclick = () => turnPage(PAGE);
byId("changes-csv").onclick = () => exportAs("csv");
byId("changes-jsonl").onclick = () => exportAs("jsonl");
