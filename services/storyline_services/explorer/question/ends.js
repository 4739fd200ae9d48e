// The two names.

import { ask, askAnew, question } from "../core/address.js";
import { h } from "../core/dom.js";
import { on } from "../core/events.js";
import { iconButton } from "../core/icons.js";
import { nameBox } from "./names.js";

export function endsForm() {
  const from = nameBox("From", "A name or an @account", () => (to.value() ? submit() : to.input.focus()));
  const to = nameBox("To", "Another, or none for leads", () => submit());
  const boxes = [from, to];

  function submit(event) {
    event?.preventDefault();
    const [start, end] = boxes.map((box) => box.value()).filter(Boolean);
    if (!question().from || asked !== JSON.stringify([start, end])) askAnew(start, end);
  }

  function swap() {
    const { from: start, to: end, via = [] } = question();
    if (start && end) ask({ from: end, to: start, via: via.toReversed() });
  }

  let asked; // what the boxes held when the page last filled them
  function showEnds(ends = []) {
    [question().from, question().to].forEach((text, at) => {
      if (ends[at] || text !== boxes[at].value()) boxes[at].set(ends[at] ?? (text && { id: text, name: text }));
    });
    asked = JSON.stringify(boxes.map((box) => box.value() || undefined));
  }

  let fresh = false; // a reply to the same question must not undo what is being typed
  on("question", () => (fresh = true));
  on("answer", (answer) => {
    const typing = boxes.some((box) => box.input === document.activeElement) && !answer;
    if (fresh && !typing) showEnds(answer?.reply.ends);
    fresh = false;
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    from.input.select();
  });

  return h("form.ends", { onsubmit: submit },
    from.element, iconButton("swap", "Swap the two", swap), to.element, h("button.primary", null, "Connect"));
}
