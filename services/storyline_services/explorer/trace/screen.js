// The screens on a selection of posts: how they spread, and which accounts acted together.

import { openScreen, question, screen, selectionIn } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { nameBox } from "../question/names.js";
import { postsMenu } from "../service/exports.js";
import { conditionChips } from "./conditions.js";
import { coordinationView } from "./coordination.js";
import { spreadView } from "./spread.js";

const SCREENS = { trace: ["Who posted it", spreadView], coordination: ["Who acted together", coordinationView] };

export const isTracing = () => Object.hasOwn(SCREENS, screen().screen);

export async function traceScreen() {
  const { screen: name, by } = screen();
  const { from, since, until, topic } = question();
  const own = selectionIn("trace");
  const selection = { ...own, since, until, topic };
  const change = (changed) => openScreen(name, changed, by);
  const tabs = Object.entries(SCREENS).map(([each, [label]]) =>
    button("", label, () => openScreen(each, own, by), { "aria-pressed": String(each === name) }));
  return [
    h("header.title", null, h("h1", null, "Trace"),
      h("div.row", null, button("", from ? "Back to the story" : "Close", () => openScreen()), postsMenu(selection))),
    h("section.card.stack", { "aria-label": "Which posts" },
      conditionsForm(own, change),
      h("div.row.limits", null, conditionChips({ ...own, text: undefined }, (rest) => change({ ...rest, text: own.text }))),
      h("div.row", null, h("div.segments", { role: "group", "aria-label": "View" }, tabs))),
    await SCREENS[name][1](selection, by),
  ];
}

function conditionsForm(own, change) {
  const words = h("input", { type: "search", value: own.text, placeholder: 'Words, "a phrase", #hashtag or link' });
  const author = h("input", { placeholder: "@account" });
  const typed = () => ({
    ...own,
    text: words.value.trim() || undefined,
    authors: [...new Set([...(own.authors ?? []), ...author.value.split(/[\s,]+/).filter(Boolean)])],
  });
  const withEntity = (id) => change({ ...typed(), entities: [...new Set([...(own.entities ?? []), id].filter(Boolean))] });
  const entity = nameBox("About", "A name", ({ id }) => withEntity(id));
  const onsubmit = (event) => {
    event.preventDefault();
    withEntity(entity.value());
  };
  return h("form.conditions", { onsubmit },
    h("label.field", null, "Words", words), entity.element, h("label.field", null, "Author", author), h("button.primary", null, "Trace"));
}
