// All the topics, or one with its entities and its posts.

import { question } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { days, plural } from "../core/format.js";
import { ownChart } from "../core/histogram.js";
import { openPanel } from "../core/navigation.js";
import { get } from "../service/api.js";
import { entityChips } from "../story/entity.js";
import { quoteCard } from "../story/quote.js";
import { limitButton, topicList, wordsOf } from "../story/topics.js";
import { postList } from "./posts.js";

export async function topicsPanel() {
  const { since, until } = question();
  const none = h("p.muted", null, "No subject has enough posts to be a topic.");
  return { title: `Topics${since || until ? " in this period" : ""}`, content: (await topicList({ limit: 20 })) ?? none };
}

export async function topicPanel(id) {
  const found = await get("topics", { topic: id, bins: 60 });
  if (found.status !== "ok") return { title: "No such topic", content: h("p", null, found.message) };
  const [topic] = found.topics;
  return {
    title: wordsOf(topic),
    content: [
      h("p.muted", null, [`Topic ${id}`, plural(topic.posts, "post"), topic.first && days(topic.first, topic.last)].filter(Boolean).join(" · ")),
      h("div.row", null, limitButton(topic, "Use only this topic"), button(".small", "All topics", () => openPanel({ topics: true }))),
      topic.first && ownChart(found.edges, topic.counts),
      topic.entities.length > 0 && entityChips(topic.entities),
      h("section.stack", null, h("h3", null, "A typical post"), quoteCard(topic.example, topic.entities, topic.words)),
      postList({ topic: id }, topic.entities, topic.words),
    ],
  };
}
