// Pile-ons and repeat offenders, and the stored comments of the one that is chosen.

import { address } from "./address.js";
import { call, server } from "./api.js";
import { ago, number, percent, t } from "./language.js";
import { badge, bar, byId, link, make, show } from "./parts.js";

const SHOWN = 100;
let subject = null;

export async function open({ author, thread }) {
  subject = author ? { author } : thread ? { thread } : null;
  byId("subject").hidden = !subject;
  byId("subject-title").textContent = author ?? thread ?? "";
  byId("subject-queue").href = address("queue", subject ?? {});
  show(byId("subject-comments"), []);
  await refresh();
  if (subject) byId("subject-title").focus();
}

export async function refresh() {
  const asked = subject;
  const { author_field, thread_field, offender_strikes, offender_days } = server.status.settings;
  const [{ authors }, { threads }, comments] = await Promise.all([
    call(`v1/authors?limit=${SHOWN}`),
    call(`v1/threads?limit=${SHOWN}`),
    asked ? call(`internal/comments?${new URLSearchParams(asked)}`) : [],
  ]);
  byId("threads-note").textContent = thread_field
    ? t("Threads whose share of abuse has jumped above their usual rate.")
    : t("Start the server with --thread-field NAME to watch threads.");
  byId("offenders-note").textContent = author_field
    ? t("Authors with {count} or more abusive comments in {days} days. One that a moderator allowed does not count.", {
        count: offender_strikes,
        days: offender_days,
      })
    : t("Start the server with --author-field NAME to keep authors' records.");

  const aged = (each) => ({ ...each, since: ago(each.first_at), last: ago(each.last_at) });
  list("threads", threads.map(aged), drawPileOn, (each) => each.alert);
  const shares = authors.map((each) => ({ ...aged(each), share: each.strikes / authors[0].strikes }));
  list("offenders", shares, drawOffender, (each) => each.author);
  if (asked === subject) list("subject-comments", comments.map((each) => ({ ...each, age: ago(each.posted_at) })), drawComment);
}

function list(id, entries, draw, identify) {
  if (entries.length) show(byId(id), entries, draw, identify);
  else show(byId(id), [null], () => make("li", "note", t("None yet.")));
}

function drawPileOn({ thread, state, comments, abusive, usual_rate, since, last }) {
  const going = state === "raised";
  const figures = t("{abusive} of {comments} comments are abusive ({rate}). Usually: {usual}.", {
    abusive: number(abusive),
    comments: number(comments),
    rate: percent(abusive / comments),
    usual: percent(usual_rate),
  });
  return make(
    "li",
    "pile-on",
    make(
      "div",
      "line",
      link(thread, "authors", { thread }),
      make("span", `badge ${going ? "solid block" : "unassessed"}`, going ? t("happening now") : t("ended")),
      make("span", "note end", going ? t("began {time}", { time: since }) : last),
    ),
    bar(abusive / comments, going ? "block" : "unassessed"),
    make("div", "line", figures, going && make("span", "end", link(t("Review what is waiting"), "queue", { thread }))),
  );
}

function drawOffender({ author, strikes, share, last }) {
  const count = make("strong", "number", number(strikes));
  return make("li", "offender", link(author, "authors", { author }), bar(share, "block"), count, make("span", "note number", last));
}

function drawComment({ id, text, author, action, decided, age }) {
  return make(
    "li",
    "stored",
    make("span", action === "allow" ? "text" : "text abusive", text),
    make("span", "note", author && link(author, "authors", { author })),
    make("span", "line", badge(action, decided ? "solid" : "outline"), decided && make("span", "note", t("by a moderator"))),
    make("span", "note", age),
    make("span", "note", link(id, "history", { id })),
  );
}
