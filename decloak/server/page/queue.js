// The queue: claim a comment, decide it with one key, and get the next.

import { address, fill, filled } from "./address.js";
import { Failure, call, quietly, server } from "./api.js";
import { choices, rejection, saveCorrection, saveDecision } from "./choices.js";
import { drawItem } from "./item.js";
import { number, t } from "./language.js";
import { button, byId, make, rewriteOf, rewritesOf, tone } from "./parts.js";
import { showProgress, showQuality, showWaiting } from "./progress.js";
import { isUnsaved } from "./saves.js";

const AWAY_MS = 10 * 60_000; // with no key or pointer for so long, a lease is left to run out
const filters = byId("queue-filters");
const note = byId("note");
const undoable = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");
let entry = null;
let rejected = new Set();
let shortcuts = {};
let heldAt = 0;
let activeAt = Date.now();
let work = Promise.resolve();
let inHand = 0;

const isAway = () => document.hidden || Date.now() - activeAt > AWAY_MS;
const say = (message) => (byId("last").textContent = message);

// Steps run in turn. A key that is pressed meanwhile is dropped: it was not meant for the next comment.
function inTurn(step, visibly = true) {
  inHand += visibly;
  byId("item").ariaBusy = String(inHand > 0);
  const done = work.then(step).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    if (visibly) say(error.message);
  });
  work = done.catch(() => {});
  return done.finally(() => {
    inHand -= visibly;
    byId("item").ariaBusy = String(inHand > 0);
  });
}

const onPress = (step) => () => inHand || inTurn(step).then(refreshPanels);

export async function open(asked) {
  fill(filters, asked);
  const scope = asked.author ?? asked.thread;
  Object.assign(byId("queue-scope"), { hidden: !scope, textContent: `${scope} ✕`, title: t("Remove this filter") });
  byId("undo").disabled = !undoable.length;
  await inTurn(async () => {
    const held = JSON.parse(sessionStorage.getItem("held"));
    if (held?.filters === JSON.stringify(filled(filters))) await renew(held.item);
    else await leave();
    if (!entry) await claim();
  });
  await refreshPanels();
}

export async function refresh() {
  const due = Date.now() - heldAt > (server.status.settings.lease_seconds * 1000) / 3;
  if (!inHand && !isAway()) {
    if (!entry) await inTurn(() => entry || claim(), false);
    else if (due) await inTurn(() => entry && renew(entry.item), false);
  }
  await refreshPanels();
}

async function refreshPanels() {
  if (!server.status) return;
  showProgress();
  await Promise.all([showWaiting(filled(filters), entry?.item, take), showQuality()]).catch(quietly);
}

export async function leave() {
  const held = JSON.parse(sessionStorage.getItem("held"));
  present(null);
  if (held) await call("v1/queue/release", { item: held.item }).catch(quietly);
}

async function claim() {
  const claimed = await call("v1/queue/claim", filled(filters));
  if (claimed && isUnsaved(claimed.item)) return claim(); // it is decided already, and now held until that is sent
  if (claimed) present(claimed);
  else showEmpty();
}

async function renew(item) {
  try {
    const held = await call("v1/queue/hold", { item });
    heldAt = Date.now();
    if (entry?.item !== item) present(held);
  } catch (error) {
    if (!(error instanceof Failure) || error.passing) throw error;
    say(error.message);
    present(null);
  }
}

const take = (item) =>
  onPress(async () => {
    if (item === entry?.item) return;
    const held = await call("v1/queue/hold", { item });
    await leave();
    present(held);
    byId("item").focus();
  })();

function present(next) {
  const hadFocus = ["desk", "item"].some((id) => byId(id).contains(document.activeElement));
  [entry, heldAt, rejected, shortcuts, note.value] = [next, Date.now(), new Set(), {}, ""];
  if (entry) sessionStorage.setItem("held", JSON.stringify({ item: entry.item, filters: JSON.stringify(filled(filters)) }));
  else sessionStorage.removeItem("held");
  byId("desk").inert = !entry;
  byId("item").dataset.id = entry?.verdict.id ?? "";
  byId("item").replaceChildren(...(entry ? drawItem(entry) : []));
  if (hadFocus) byId("item").focus({ preventScroll: true });
  if (!entry) return;
  byId("desk").hidden = false;
  drawChoices();
  if (byId("item").getBoundingClientRect().top < 0) byId("item").scrollIntoView();
}

function showEmpty() {
  const { pending = 0, skipped = 0 } = server.status?.progress ?? {};
  const narrowed = Object.keys(filled(filters)).length > 0;
  const detail = !pending
    ? t("New comments appear here as they arrive.")
    : narrowed
      ? t("Nothing that is free matches these filters.")
      : t("What is left is with other moderators, was skipped, or is an appeal of your own decision.");
  const unskip = onPress(() => call("internal/unskip", {}).then(claim));
  const offer = skipped > 0 && button(t("Bring back the {count} that you skipped", { count: number(skipped) }), unskip);
  const empty = make("div", "empty", make("h3", "", pending ? t("Nothing for you right now") : t("The queue is empty")), make("p", "", detail), offer);
  byId("desk").hidden = true;
  if (byId("item").textContent !== empty.textContent) byId("item").replaceChildren(empty);
}

function keyed(key, name, press, className) {
  // The second click of a double click would decide the next comment unseen.
  const node = button(make("span", "text", name), (event) => event.detail > 1 || press(), className);
  if (!key) return node;
  node.prepend(Object.assign(make("kbd", "", key.toUpperCase()), { ariaHidden: "true" }));
  node.ariaKeyShortcuts = key;
  shortcuts[key] = press;
  return node;
}

function drawChoices() {
  const offer = (choice) =>
    keyed(choice.key, choice.name, onPress(() => decide(choice)), `${choice.label ? "toned" : "solid"} ${tone(choice.action)}`);
  const toggles = rewritesOf(entry.verdict).map((span) => {
    const toggle = () => (node.ariaPressed = String(!rejected.delete(span) && Boolean(rejected.add(span))));
    const node = Object.assign(keyed("r", rejection(span), toggle), { ariaPressed: "false" });
    return node;
  });
  // R rejects the rewrites one after another, and then accepts them all again.
  shortcuts.r = () => {
    const next = toggles.find((node) => node.ariaPressed === "false");
    for (const node of next ? [next] : toggles) node.click();
  };
  byId("choices").replaceChildren(
    make("div", "line actions", ...choices().filter((each) => !each.label).map(offer), keyed("s", t("Skip"), onPress(skip))),
    make("div", "line", ...choices().filter((each) => each.label).map(offer), ...toggles),
  );
}

async function decide(choice) {
  if (!entry) return;
  const { item, verdict } = entry;
  const more = { note: note.value.trim(), rejected: [...rejected].map(rewriteOf) };
  const saved = await saveDecision(verdict.id, item, choice, more);
  if (!saved) say("");
  present(null);
  await claim();
}

async function skip() {
  if (!entry) return;
  const { item, verdict } = entry;
  if (rejected.size) saveCorrection(verdict, { rejected: [...rejected].map(rewriteOf) }, rejection([...rejected][0]));
  await call("v1/queue/release", { item, skip: true });
  remember({ item, id: verdict.id, what: t("Skip") });
  present(null);
  await claim();
}

async function undo() {
  const last = undoable.at(-1);
  if (!last) return;
  try {
    if (last.decision) await call(`v1/decisions/${last.decision}/undo`, {});
    const held = await call("v1/queue/hold", { item: last.item });
    if (entry?.item !== last.item) await leave();
    present(held);
    note.value = last.note ?? "";
    remember(null);
    say(t("Undone: {what} · {id}", last));
  } catch (error) {
    if (!error.passing) remember(null);
    throw error;
  }
}

// Adds to what can be undone or, given null, drops the latest.
function remember(step) {
  if (step) undoable.push(step);
  else undoable.pop();
  undoable.splice(0, undoable.length - 50);
  sessionStorage.setItem("undoable", JSON.stringify(undoable));
  byId("undo").disabled = !undoable.length;
  if (step) say(`${step.what} · ${step.id}`);
}

addEventListener("saved", ({ detail: { path, what, answer } }) => {
  if (path !== "v1/decisions" || !answer.reason) return;
  const { item, id, decision, note } = answer;
  remember({ item, id, decision, note, what });
});

addEventListener("keydown", (event) => {
  activeAt = Date.now();
  if (!byId("queue-view").checkVisibility() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === note && ["Enter", "Escape"].includes(event.key)) return byId("item").focus();
  if (event.target.matches("input:not([type=checkbox]), textarea, select") || event.repeat) return;
  const press = { ...shortcuts, u: onPress(undo), n: () => note.focus() }[event.key.toLowerCase()];
  if (!press) return;
  event.preventDefault();
  press();
});

for (const name of ["pointerdown", "pointermove"]) addEventListener(name, () => (activeAt = Date.now()));
document.addEventListener("visibilitychange", () => (activeAt = Date.now()));
byId("undo").onclick = onPress(undo);
byId("queue-scope").onclick = () => (location.hash = address("queue", { ...filled(filters), author: "", thread: "" }));
filters.onchange = () => (location.hash = address("queue", filled(filters)));
// After a choice with the mouse, the next letter is a shortcut and not a search of the options.
filters.onpointerdown = () => filters.addEventListener("change", () => byId("item").focus({ preventScroll: true }), { once: true });
