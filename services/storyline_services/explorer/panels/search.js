// Finds posts by their words, among those of some entities or among all.

import { show } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { get } from "../service/api.js";
import { postList } from "./posts.js";

export async function searchPanel(text, about) {
  const found = await Promise.all(about.map((id) => get("clusters", { entity: id, layers: 2, limit: 1 })));
  const entities = found.map(({ entity }) => entity);
  const input = h("input", { type: "search", value: text, "aria-label": "Words", placeholder: 'Words, "a phrase" or @account' });
  const onsubmit = (event) => {
    event.preventDefault();
    show({ search: input.value.trim(), about });
  };
  const without = (id) => show({ search: text, about: about.filter((each) => each !== id) });
  const words = [...text.matchAll(/["“”]([^"“”]*)["“”]|(\S+)/g)].map((match) => match[1] ?? match[2]);
  return {
    title: "Posts",
    focus: about.length ? null : input,
    content: [
      h("form.search", { role: "search", onsubmit }, input, h("button", null, "Search")),
      about.length > 0 && h("div.row", null, about.map((id, at) =>
        button(".chip", [h("span", null, entities[at]?.name ?? id), icon("close")], () => without(id)))),
      postList({ text: text || undefined, entities: about }, entities.filter(Boolean), words),
    ],
  };
}
