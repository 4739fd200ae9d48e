// The first screen: stories worth opening, the most mentioned entities, what the posts cover and the largest topics.

import { askAnew, question } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { get } from "../service/api.js";
import { avatar, entityChips } from "./entity.js";
import { emptyCard, refusalCard } from "./refusals.js";
import { topicList, wordsOf } from "./topics.js";

export async function firstScreen() {
  const { topic } = question();
  const [opening, topics] = await Promise.all([topic === undefined ? overview() : withinTopic(topic), topicList({ limit: 8 })]);
  return [opening, topics && [h("h2.apart", null, "Topics"), h("div.card", null, topics)]];
}

async function overview() {
  const [proposals, top, status] = await Promise.all([get("proposals"), get("suggestions", { limit: 14 }), get("status")]);
  if (proposals.status !== "ok") return refusalCard(proposals);
  if (!proposals.snapshot.posts) return emptyCard("Publish some posts first.");
  return [
    proposals.stories.length > 0 && [h("h1", null, "Stories worth opening"), h("div.proposals", null, proposals.stories.map(proposal))],
    h("h2", null, "Most mentioned"),
    top.entities?.length ? entityChips(top.entities) : h("p.muted", null, "No post names a person, an organisation or an account yet."),
    status.status === "ok" && [h("h2.apart", null, "These posts"), h("div.card.overview", null, facts(status.overview), facts(status.tallies))],
  ];
}

const facts = (lines) => h("dl.facts", null, lines.map(({ label, text }) => [h("dt", null, label), h("dd", null, text.replaceAll("`", ""))]));

async function withinTopic(id) {
  const found = await get("topics", { topic: id });
  if (found.status !== "ok") return refusalCard(found);
  const [topic] = found.topics;
  const lead = (entity) => button(".chip", [avatar(entity), h("span", null, entity.name)], () => askAnew(entity.id));
  return [
    h("h1", null, wordsOf(topic)),
    h("p.muted", null, `Stories now rest on this topic's posts alone. Type two names${topic.entities.length ? ", or start from one of these" : ""}.`),
    h("div.row", null, topic.entities.map(lead)),
  ];
}

function proposal({ entities, hops }) {
  const [start, end] = [entities[0], entities.at(-1)];
  const bridges = entities.slice(1, -1).map(({ kind, name }) => (kind === "issue" ? `“${name}”` : name));
  return button(".card.proposal", [
    h("span.beads", null, entities.map(avatar)),
    h("b", null, `${start.name} and ${end.name}`),
    h("small", null, bridges.length ? `through ${bridges.join(" and ")}` : "linked directly"),
    h("q", { dir: "auto" }, hops.at(-1).quote.text),
  ], () => askAnew(start.id, end.id));
}
