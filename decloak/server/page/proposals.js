// Words that `decloak discover` found, and phrases whose rewrites moderators keep rejecting.

import { Failure, call } from "./api.js";
import { number, t, term } from "./language.js";
import { button, byId, make, show } from "./parts.js";

const CATEGORIES = ["insult", "slur", "profanity", "sexual", "threat", "neutral"];
const STEADY = 1.5; // a trend within this factor is noise
const RELOAD_MS = 30_000; // proposals change seldom, and listing them reads every correction
let loadedAt = 0;

export async function open() {
  const { lexicon, proposals } = await call("v1/proposals");
  loadedAt = Date.now();
  byId("proposals-note").textContent = lexicon
    ? t("Accepted words are written to {file}, which workers reload.", { file: lexicon })
    : t("To accept a word, start the server and the workers with a list of your own: --lexicon bundled --lexicon site.csv");
  const none = () => make("li", "note", t("Nothing is proposed. Run “decloak discover” on recent comments."));
  if (proposals.length) show(byId("proposals"), proposals, (each) => draw(each, Boolean(lexicon)), (each) => each.proposal);
  else show(byId("proposals"), [null], none);
}

export async function refresh() {
  if (Date.now() - loadedAt > RELOAD_MS) await open();
}

async function decide({ proposal, surface }, choice, problem) {
  try {
    await call(`v1/proposals/${proposal}`, choice);
    const status = byId("proposals-status");
    const takeBack = button(t("Take it back"), () => decide({ proposal, surface }, { state: "pending" }, status));
    const said = {
      accepted: [t("“{surface}” is in the lexicon now.", { surface })],
      rejected: [t("“{surface}” will not be proposed again.", { surface }), takeBack],
      pending: [],
    };
    status.replaceChildren(...said[choice.state]);
    await open();
    status.focus({ preventScroll: true });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    problem.textContent = error.message;
  }
}

function draw(each, canAccept) {
  const { kind, surface, word, cloak, count, allowed, trend, examples } = each;
  const isWord = kind === "word";
  const problem = make("p", "problem");
  problem.role = "alert";
  const accept = Object.assign(make("button", "toned allow end", t("Accept")), { disabled: !canAccept });
  const reject = button(t("Reject"), () => decide(each, { state: "rejected" }, problem), "toned block");
  const form = make("form", "line", ...(isWord ? fields(word) : []), accept, reject);
  form.onsubmit = (event) => {
    event.preventDefault();
    decide(each, { state: "accepted", ...Object.fromEntries(new FormData(form)) }, problem);
  };
  const heading = make("h3", "text", surface, isWord && word && " → ", isWord && word && make("mark", "word", word));
  const chip = isWord ? cloak && term(cloak) : t("allow phrase");
  const figures = isWord
    ? t("In {count} comments, of which {allowed} were allowed.", { count: number(count), allowed: number(allowed) })
    : t("Moderators rejected its rewrite to “{word}” in {count} comments.", { word, count: number(count) });
  return make(
    "li",
    "proposal",
    make("div", "line", heading, chip && make("span", "chip", chip), isWord && make("span", "note end", movement(trend))),
    make("p", "note text", figures),
    make("ul", "examples", ...examples.map((text) => make("li", isWord ? "text abusive" : "text", ...withMarks(text, surface)))),
    form,
    problem,
  );
}

function fields(word) {
  const option = (value, name) => Object.assign(make("option", "", name), { value });
  const select = (name, ariaLabel, options) => Object.assign(make("select", "", ...options), { name, ariaLabel });
  const reading = Object.assign(make("input"), { name: "word", value: word ?? "", maxLength: 32, autocomplete: "off" });
  reading.placeholder = t("nothing else");
  const severity = select("severity", t("Severity"), [option(1, t("rude")), option(2, t("abusive")), option(3, t("extreme"))]);
  severity.value = 2;
  const category = select("category", t("Category"), CATEGORIES.map((name) => option(name, term(name))));
  return [make("label", "", t("Stands for"), " ", reading), category, severity];
}

function movement(trend) {
  const times = number(trend);
  if (trend >= STEADY) return t("rising ×{times}", { times });
  return trend <= 1 / STEADY ? t("falling ×{times}", { times }) : t("steady");
}

function withMarks(text, surface) {
  const pattern = new RegExp(`(${surface.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})`, "iu");
  return text.split(pattern).map((part, index) => (index % 2 ? make("mark", "cloak", part) : part));
}
