// Topics, the largest first: each with its words, its posts over time and its main entities.

import { ask, question } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count, days, plural } from "../core/format.js";
import { sparkline } from "../core/histogram.js";
import { icon } from "../core/icons.js";
import { openPanel } from "../core/navigation.js";
import { get } from "../service/api.js";
import { entityButton } from "./entity.js";

const ENTITIES_SHOWN = 3;

export const wordsOf = (topic, most) => topic.words.slice(0, most).join(", ") || `Topic ${topic.id}`;

/** Those of the question's period, `limit` at a time. Null if there are none. */
export async function topicList({ entity, limit }) {
  const { since, until } = question();
  const list = h("ul.topics");
  const more = button(".link", "", load);

  async function load() {
    const offset = list.children.length;
    const found = await get("topics", { entity, since, until, focus: question().focus, avoid: question().avoid, offset, limit });
    if (found.status !== "ok" || offset !== list.children.length) return found;
    list.append(...found.topics.map((topic) => topicRow(topic, entity)));
    const left = found.count - list.children.length;
    fill(more, `More topics (${count(left)} left)`).hidden = left <= 0;
    return found;
  }

  const { count: topics, edges } = await load();
  if (!topics) return null;
  const span = edges.length > 0 && h("small.muted", null, `Each chart covers ${days(edges[0], new Date(edges.at(-1)) - 1)}.`);
  return h("div.stack.agenda", null, list, h("p.spread", null, more, span));
}

/** Opens the topic's panel. */
export function topicButton(topic) {
  return button(".link", [icon("topic"), h("span", null, `Topic: ${wordsOf(topic)}`)], () => openPanel({ on: topic.id }));
}

/** Limits the question to the topic, or takes that limit away. */
export function limitButton(topic, label) {
  const chosen = question().topic === topic.id;
  const toggle = () => ask({ topic: chosen ? undefined : topic.id });
  return button(".small", label, toggle, { "aria-pressed": String(chosen), title: "Tell stories from this topic's posts alone" });
}

function topicRow(topic, about) {
  const others = topic.entities.filter(({ id }) => id !== about).slice(0, ENTITIES_SHOWN);
  return h("li", null,
    button(".words", wordsOf(topic), () => openPanel({ on: topic.id }), { title: "Read its posts" }),
    h("q", { dir: "auto" }, topic.example.text),
    h("p.row", null, h("span.muted", null, plural(topic.posts, "post")), others.map((entity) => entityButton(".link", entity))),
    sparkline(topic.counts),
    limitButton(topic, "Only this"));
}
