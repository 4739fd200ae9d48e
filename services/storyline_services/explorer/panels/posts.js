// Posts of the question's period, newest first, a page at a time.

import { question } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { get } from "../service/api.js";
import { quoteCard } from "../story/quote.js";

const PAGE = 20;

export function postList(query, entities, words) {
  const [total, list] = [h("p.muted", { role: "status" }, "Looking…"), h("div.stack")];
  const more = button("", "Show more", load, { hidden: true });
  const { since, until } = question();

  async function load() {
    const offset = list.children.length;
    const page = await get("posts", { ...query, since, until, offset, limit: PAGE });
    if (page.status !== "ok") return fill(total, page.message);
    if (offset !== list.children.length) return; // a second click
    list.append(...page.posts.map((quote) => quoteCard(quote, entities, words)));
    const left = page.count - list.children.length;
    fill(total, `${plural(page.count, "post")}${since || until ? " in this period" : ""}${page.count > 1 ? ", newest first" : ""}`);
    fill(more, `Show more (${count(left)} left)`).hidden = left <= 0;
  }

  load();
  return h("div.stack.posts", null, total, list, more);
}
