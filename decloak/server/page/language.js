// The page's language. English sentences are their own keys, and chinese.js translates them.

import { CHINESE } from "./chinese.js";

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
const locale = language === "zh" ? "zh-CN" : "en";

export function t(english, values = {}) {
  const sentence = language === "zh" && Object.hasOwn(CHINESE, english) ? CHINESE[english] : english;
  return sentence.replace(/\{(\w+)\}/g, (whole, name) => (Object.hasOwn(values, name) ? values[name] : whole));
}

// A label, an action, a cloak or another of the records' words. One that we do not know is shown as it is.
export const term = (word) => t(String(word).replaceAll("_", " "));

export const number = (count) => count.toLocaleString(locale);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const clock = (time) => new Date(time).toLocaleTimeString(locale, { hourCycle: "h23" });
export const dateTime = (time) =>
  new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export function ago(time) {
  const seconds = (Date.now() - time) / 1000;
  const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat(locale).format(-Math.floor(seconds / size), unit) : t("just now");
}

export function translatePage() {
  document.documentElement.lang = locale;
  for (const node of document.querySelectorAll("[data-t]")) node.textContent = t(node.textContent);
  for (const name of ["aria-label", "placeholder"]) {
    for (const node of document.querySelectorAll(`[${name}]`)) node.setAttribute(name, t(node.getAttribute(name)));
  }
}

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
}
