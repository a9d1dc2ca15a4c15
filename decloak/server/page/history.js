// One stored comment with its whole history, and the means to appeal or change what was decided.

import { address, fill, filled } from "./address.js";
import { Failure, call } from "./api.js";
import { decisionPanel } from "./choices.js";
import { dateTime, t } from "./language.js";
import { badge, badges, bothTexts, button, byId, link, make } from "./parts.js";
import { reasons } from "./reasons.js";
import { save } from "./saves.js";

const form = byId("find");
let turn = 0;

export async function open(asked, message = "") {
  const own = ++turn;
  fill(form, asked);
  let parts = [];
  try {
    const history = asked.id && (await call(`internal/history?${new URLSearchParams({ id: asked.id })}`));
    if (history) parts = history.items.map((item) => drawText(history, item)).reverse();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    message = error.message;
  }
  if (own !== turn) return;
  if (!asked.id || byId("history").contains(document.activeElement)) form.elements.id.focus();
  byId("history").replaceChildren(...parts);
  byId("history-status").textContent = message;
}

function drawText({ id, verdicts, decisions, appeals }, { item, action, decision, queued, author, thread }) {
  const own = (records) => records.filter((record) => record.item === item);
  const verdict = own(verdicts).at(-1);
  const steps = [
    ...own(verdicts).map((each) => [each.processed_at, t("Verdict"), badges(each), reasons(each).join(" ")]),
    ...own(decisions).map((each) => [
      each.decided_at,
      each.undoes ? t("Undone by {moderator}", each) : t("Decided by {moderator}", each),
      [each.label && badge(each.label), badge(each.action, "solid")],
      each.note,
    ]),
    ...own(appeals).map((each) => [each.appealed_at, t("Appealed"), [], each.reason]),
  ].sort(([a], [b]) => a - b);
  const step = ([time, title, marks, detail]) =>
    make(
      "li",
      "",
      make("div", "line", make("strong", "text", title), ...marks, make("time", "note end", dateTime(time))),
      detail && make("p", "text", detail),
    );

  const reason = Object.assign(make("input"), { placeholder: t("Reason for the appeal"), maxLength: 2000 });
  reason.ariaLabel = reason.placeholder;
  const appeal = async () => {
    const filed = await save("v1/appeals", { id, item, reason: reason.value.trim() }, { id, what: t("Appeal") });
    if (filed) open({ id }, t("The appeal is in the queue."));
  };
  return make(
    "article",
    "footer",
    make(
      "div",
      "line facts",
      make("span", "note", t("Now:")),
      badge(action, "solid"),
      queued && make("span", "note", t("waiting in the queue")),
      make("span", "line note end", author && link(author, "authors", { author }), thread && link(thread, "authors", { thread })),
    ),
    bothTexts(verdict),
    make("ol", "timeline", ...steps.map(step)),
    make("h3", "", t("Decide it now")),
    decisionPanel(verdict, item, decision, () => open({ id }, t("Saved"))),
    queued !== "appeal" && make("h3", "", t("Or have another moderator look")),
    queued !== "appeal" && make("div", "line corrections", reason, button(t("Appeal"), appeal)),
  );
}

form.onsubmit = (event) => {
  event.preventDefault();
  const asked = { id: filled(form).id?.trim() };
  if (location.hash === address("history", asked)) open(asked);
  else location.hash = address("history", asked);
};
