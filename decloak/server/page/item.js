// A queued comment with all that a moderator needs to decide it.

import { dateTime, number, t, term } from "./language.js";
import { badge, highlighted, link, make, when } from "./parts.js";
import { reasons } from "./reasons.js";

export function drawItem(entry) {
  const { kind, verdict, parent, author, thread, edits } = entry;
  const blind = kind === "spot_check";
  const facts = make(
    "div",
    "line facts",
    kind !== "review" && badge(kind, "solid"),
    verdict.label && badge(verdict.label),
    verdict.unassessed && badge("unassessed"),
    thread && make("span", "note", t("in"), " ", link(thread.name, "authors", { thread: thread.name })),
    thread?.pile_on && badge("pile-on", "outline"),
    when(entry.posted_at),
    make("span", "note end", blind ? make("span", "text", verdict.id) : link(verdict.id, "history", { id: verdict.id })),
  );
  const restored = verdict.unveiled !== verdict.text;
  return [
    facts,
    parent && drawParent(parent),
    make("div", "text comment", highlighted(verdict)),
    restored && make("div", "reading", make("h3", "", t("Restored")), make("div", "text", highlighted(verdict, true))),
    edits.length > 0 && make("section", "", make("h3", "", t("Other versions of this comment")), drawComments(edits)),
    make("div", "context", drawReasons(entry), author && drawAuthor(author)),
  ].filter(Boolean);
}

function drawParent({ given, text, author }) {
  const heading = author ? t("In reply to {author}", { author }) : t("In reply to");
  return make("blockquote", "", make("h3", "text", heading), make("div", "text", text ?? given));
}

function drawReasons({ kind, verdict, appeals, decision }) {
  const lines = [];
  if (kind === "appeal") {
    lines.push(...appeals.map(({ reason }) => (reason ? t("Appealed: “{reason}”", { reason }) : t("Appealed, with no reason given."))));
    if (decision) {
      const { moderator, action, decided_at, note } = decision;
      lines.push(t("{moderator} decided on {time}: {action}.", { moderator, time: dateTime(decided_at), action: term(action) }));
      if (note) lines.push(t("Their note: “{note}”", { note }));
    }
  }
  if (kind === "spot_check") {
    lines.push(t("It was picked at random, to measure the model. The verdict is hidden so that it cannot sway you."));
  } else {
    lines.push(...reasons(verdict));
  }
  const list = make("ul", "reasons", ...lines.map((line) => make("li", "", make("span", "text", line))));
  return make("section", "", make("h3", "", t("Why it is here")), list);
}

function drawAuthor({ name, strikes, allowed_by_moderators, days, earlier }) {
  const record = strikes
    ? t("Other abusive comments in {days} days: {count}.", { count: number(strikes), days })
    : t("No other abusive comments in {days} days.", { days });
  const cleared = allowed_by_moderators > 0 && t("Allowed by moderators: {count}.", { count: number(allowed_by_moderators) });
  return make(
    "section",
    "",
    make("h3", "", t("Author")),
    make("p", "", link(name, "authors", { author: name })),
    make("p", "", record, " ", cleared),
    drawComments(earlier),
  );
}

function drawComments(comments) {
  const row = ({ text, action, posted_at }) => make("li", "brief", make("span", "text", text), badge(action, "outline"), when(posted_at));
  return make("ul", "rows", ...comments.map(row));
}
