// The frame: signing in, choosing a view, and saying so when something is down.

import { address, place } from "./address.js";
import { Failure, call, quietly, server } from "./api.js";
import * as authors from "./authors.js";
import * as check from "./check.js";
import * as history from "./history.js";
import { language, number, switchLanguage, t, translatePage } from "./language.js";
import * as live from "./live.js";
import { byId, make, show } from "./parts.js";
import * as proposals from "./proposals.js";
import * as queue from "./queue.js";
import { resend } from "./saves.js";
import * as shadows from "./shadows.js";

// A view may have `open(asked)`, called when the address changes, and `refresh()`, called while it shows.
const VIEWS = { queue, live, authors, proposals, shadows, check, history };
const NEED_THE_STORE = ["queue", "authors", "proposals", "history"];
const POLL_MS = 1500;
const links = [...document.querySelectorAll("nav a")];
let current = null;
let timer = null;
let polling = false;

function route() {
  if (!server.status) return;
  const { queue_off, kafka } = server.status;
  const off = [...(queue_off ? NEED_THE_STORE : []), ...(kafka ? [] : ["shadows"])];
  let { view, asked } = place();
  if (!Object.hasOwn(VIEWS, view) || off.includes(view)) view = queue_off ? "check" : "queue";
  sessionStorage.setItem(`view:${view}`, address(view, asked));
  for (const link of links) {
    const name = link.dataset.view;
    link.href = sessionStorage.getItem(`view:${name}`) ?? address(name);
    link.hidden = off.includes(name);
    link.ariaCurrent = name === view ? "page" : null;
    byId(`${name}-view`).hidden = name !== view;
  }
  const nav = document.querySelector("nav"); // on a phone it scrolls sideways
  const chosen = nav.querySelector("[aria-current]");
  nav.scrollLeft = chosen.offsetLeft - (nav.clientWidth - chosen.offsetWidth) / 2;
  current = VIEWS[view];
  current.open?.(asked)?.catch(quietly);
}

function showBanners(problem) {
  const { queue_off, database_problem, kafka, progress } = server.status ?? {};
  const count = number((progress?.unpublished.decisions ?? 0) + (progress?.unpublished.feedback ?? 0));
  const kept = t("Keep working: decisions are saved, and are sent when it is back. Waiting to be sent: {count}.", { count });
  const banners = problem
    ? [["block", problem, t("Trying again…")]]
    : [
        database_problem && ["block", t("The database does not answer."), database_problem],
        kafka?.problem && ["review", t("Kafka is interrupted, so new comments may be missing."), progress && kept, kafka.problem],
        queue_off && ["unassessed", t("The queue is off."), queue_off],
      ].filter(Boolean);
  const banner = ([tone, headline, ...rest]) =>
    make("p", `banner ${tone}`, make("strong", "", headline), ...rest.filter(Boolean).map((part) => make("span", "", part)));
  show(byId("banners"), banners, banner);
}

function showStatus() {
  const { moderator, progress } = server.status;
  const signedIn = moderator !== "local";
  byId("who").textContent = signedIn ? moderator : "";
  byId("sign-out").hidden = !signedIn;
  byId("queue-count").textContent = progress?.pending ? number(progress.pending) : "";
  byId("pile-on-count").textContent = progress?.pile_ons ? number(progress.pile_ons) : "";
  document.title = progress?.pending ? `(${number(progress.pending)}) decloak` : "decloak";
}

function setLocked(locked) {
  const opening = locked && byId("unlock").hidden;
  byId("unlock").hidden = !locked;
  document.querySelector("main").hidden = document.querySelector("nav").hidden = locked;
  if (!locked) return;
  server.status = current = null;
  byId("who").textContent = "";
  byId("sign-out").hidden = true;
  byId("unlock-problem").textContent = sessionStorage.getItem("key") ? t("The key was not accepted.") : "";
  if (opening) byId("key").focus();
}

async function poll() {
  if (polling) return;
  polling = true;
  clearTimeout(timer);
  const key = sessionStorage.getItem("key");
  try {
    server.status = await call(`internal/status?since=${new Date().setHours(0, 0, 0, 0)}`);
    setLocked(false);
    showStatus();
    showBanners();
    resend();
    await (current ? current.refresh?.()?.catch(quietly) : route());
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.status === 401 && key === sessionStorage.getItem("key")) setLocked(true);
    showBanners(error.status === 401 ? null : error.message);
  } finally {
    polling = false;
    timer = setTimeout(poll, document.hidden ? 10 * POLL_MS : POLL_MS);
  }
}

function setRevealed(revealed) {
  localStorage.setItem("reveal", revealed ? "yes" : "");
  document.body.classList.toggle("revealed", revealed);
  for (const box of document.querySelectorAll(".reveal")) box.checked = revealed;
}

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("key", byId("key").value.trim());
  byId("unlock-problem").textContent = "";
  event.target.reset();
  poll();
};
byId("sign-out").onclick = async () => {
  await queue.leave().catch(quietly);
  sessionStorage.clear();
  location.reload();
};
Object.assign(byId("language"), language === "zh" ? { textContent: "English", lang: "en" } : { textContent: "中文", lang: "zh" });
byId("language").onclick = switchLanguage;
for (const box of document.querySelectorAll(".reveal")) box.onchange = () => setRevealed(box.checked);
addEventListener("hashchange", route);
addEventListener("saved", poll);
document.addEventListener("visibilitychange", poll);

translatePage();
setRevealed(Boolean(localStorage.getItem("reveal")));
poll();
