// What a moderator can say about a comment, and the buttons for it outside the queue.

import { server } from "./api.js";
import { t, term } from "./language.js";
import { LABELS, button, make, rewriteOf, rewritesOf, tone } from "./parts.js";
import { save } from "./saves.js";

export function choices() {
  const further = server.status.actions.filter((action) => !["allow", "block"].includes(action));
  return [
    { key: "a", name: t("Allow"), action: "allow" },
    { key: "b", name: t("Block"), action: "block" },
    ...further.map((action, index) => ({ key: index < 6 ? String(index + 4) : "", name: term(action), action })),
    { key: "1", name: t("Allow as normal"), action: "allow", label: "normal" },
    { key: "2", name: t("Block as offensive"), action: "block", label: "offensive" },
    { key: "3", name: t("Block as hate"), action: "block", label: "hate" },
  ];
}

export const rejection = ({ surface, word }) => t("Reject {surface} → {word}", { surface, word });

export function saveDecision(id, item, { name, action, label }, more) {
  return save("v1/decisions", { item, action, label, ...more }, { id, what: name });
}

export function saveCorrection({ id, text, versions }, correction, what) {
  return save("internal/corrections", { id, text, versions, ...correction }, { id, what });
}

function panel(buttonsFor) {
  const status = Object.assign(make("span", "note"), { role: "status" });
  const offer = (name, send, done, className) => {
    const press = async () => {
      status.textContent = t("Saving…");
      status.textContent = (await send()) ? done : t("Not saved yet");
    };
    return button(name, press, className);
  };
  return make("div", "line corrections", ...buttonsFor(offer), status);
}

const rejectButtons = (verdict, offer) =>
  rewritesOf(verdict).map((span) => {
    const send = () => saveCorrection(verdict, { rejected: [rewriteOf(span)] }, rejection(span));
    return offer(rejection(span), send, t("Rewrite rejected"), "text");
  });

// For training only: there is no comment to act on, or no queue to keep a decision in.
export function correctionPanel(verdict, saved = () => {}) {
  return panel((offer) => [
    make("span", "note", t("Right label")),
    ...LABELS.map((label) => {
      const send = async () => {
        const answer = await saveCorrection(verdict, { label }, term(label));
        if (answer) saved(answer);
        return answer;
      };
      return offer(term(label), send, t("Saved as {label}", { label: term(label) }));
    }),
    ...rejectButtons(verdict, offer),
  ]);
}

// `replaces` is the decision that the moderator can see, so that one made since is not overwritten unseen.
export function decisionPanel(verdict, item, replaces, saved) {
  const note = Object.assign(make("input"), { placeholder: t("Note"), ariaLabel: t("Note"), maxLength: 2000 });
  return panel((offer) => [
    note,
    ...choices().map((choice) => {
      const send = async () => {
        const decision = await saveDecision(verdict.id, item, choice, { replaces, note: note.value.trim() });
        if (decision) saved(decision);
        return decision;
      };
      return offer(choice.name, send, t("Saved"), `toned ${tone(choice.action)}`);
    }),
    ...rejectButtons(verdict, offer),
  ]);
}
