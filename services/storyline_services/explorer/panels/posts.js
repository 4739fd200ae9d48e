// The posts of a selection, newest first, a page at a time. The question's limits hold, unless it has its own.

import { openScreen, question, screen } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { get } from "../service/api.js";
import { postsMenu } from "../service/exports.js";
import { quoteCard } from "../story/quote.js";

/** A selection under the limits of the question, so that it has the posts that the answer counted. */
export function withLimits(selection) {
  const { since, until, topic, focus, avoid, kinds } = question();
  return { since, until, topic, ...(!screen().screen && { focus, avoid, kinds }), ...selection };
}

export function postList(query, entities, words, { size = 20, card = (quote) => quoteCard(quote, entities, words) } = {}) {
  const [total, list] = [h("p.muted", { role: "status" }, "Looking…"), h("div.stack")];
  const more = button("", "Show more", load, { hidden: true });
  const selection = withLimits(query);
  const { since, until, topic } = selection;
  const within = `${topic === undefined ? "" : " on this topic"}${since || until ? " in this period" : ""}`;
  const tools = h("div.row", { hidden: true }, button(".small", "Trace", () => openScreen("trace", selection)), postsMenu(selection, ".small"));

  async function load() {
    const offset = list.children.length;
    const page = await get("posts", { ...selection, offset, limit: size });
    if (page.status !== "ok") return fill(total, page.message);
    if (offset !== list.children.length) return; // a second click
    list.append(...page.posts.map(card));
    tools.hidden = !page.count;
    const left = page.count - list.children.length;
    fill(total, `${plural(page.count, "post")}${within}${page.count > 1 ? ", newest first" : ""}`);
    fill(more, `Show more (${count(left)} left)`).hidden = left <= 0;
  }

  load();
  return h("div.stack.posts", null, h("div.spread", null, total, tools), list, more);
}
