// Why a comment got its verdict, in words that a moderator can use.

import { percent, t, term } from "./language.js";

const WORTH_SAYING = 0.3;
const MOST_WORDS = 4;

export function unread({ unassessed }) {
  const causes = {
    too_long: t("It is too long to be read, so nothing in it was checked."),
    language: t("Some or all of it is in a language that the model cannot read."),
    budget: t("It has so many possible disguises that not all were checked."),
  };
  return unassessed && (causes[unassessed] ?? t("It could not be read in full."));
}

export function reasons(verdict) {
  return [...harms(verdict), score(verdict), ...words(verdict), unread(verdict), rule(verdict)].filter(Boolean);
}

function harms({ harms }) {
  const sentences = {
    threat: (chance) => t("It may threaten, urge or wish violence ({chance}).", { chance }),
    doxxing: (chance) => t("It may call for exposing someone's identity or address ({chance}).", { chance }),
    sexual: (chance) => t("It may degrade someone sexually ({chance}).", { chance }),
  };
  return Object.entries(sentences).map(([harm, say]) => harms?.[harm] >= WORTH_SAYING && say(percent(harms[harm])));
}

function score({ label, scores, domain }) {
  if (!scores) return null;
  const chance = percent(1 - scores.normal);
  if (label === "normal") return t("The model leans towards harmless, with a {chance} chance of abuse.", { chance });
  if (label === "offensive") return t("The model reads it as insulting or abusive ({chance}).", { chance });
  if (!domain || domain === "general") return t("The model reads it as an attack on a group ({chance}).", { chance });
  return t("The model reads it as an attack on a group, by {domain} ({chance}).", { chance, domain: term(domain) });
}

function words({ spans }) {
  const sentences = spans
    .filter((span) => span.severity > 0)
    .sort((a, b) => b.severity - a.severity)
    .map(({ surface, word, cloak, category }) =>
      cloak === "none"
        ? t("“{surface}” is a listed word ({category}).", { surface, category: term(category) })
        : t("“{surface}” looks like a disguise for “{word}” ({cloak}).", { surface, word, cloak: term(cloak) }),
    );
  return [...new Set(sentences)].slice(0, MOST_WORDS);
}

function rule({ rule, action }) {
  if (rule === "unassessed") return null;
  if (rule === "default") return t("No rule of the policy applied, and its default is: {action}.", { action: term(action) });
  return t("The policy's rule “{rule}” says: {action}.", { rule, action: term(action) });
}
