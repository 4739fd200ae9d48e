// Short messages: a toast for everyone, a line for screen readers, and a card in place of an answer.

import { button, fill, h } from "./dom.js";

const TOAST_MS = 10_000;
let timer;

/** `action` is `{ label, run }`. */
export function toast(message, action) {
  const element = document.getElementById("toast");
  const act = () => {
    fill(element);
    action.run();
  };
  fill(element, message, action && button(".link", action.label, act));
  clearTimeout(timer);
  timer = setTimeout(() => fill(element), TOAST_MS);
}

export function speak(message) {
  fill(document.getElementById("spoken"), message);
}

export function noticeCard(title, ...content) {
  return h("div.card.notice", null, h("h2", null, title), content);
}
