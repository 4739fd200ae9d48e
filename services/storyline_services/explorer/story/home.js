// The first screen: stories worth opening, and the most mentioned entities.

import { askAnew } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { get } from "../service/api.js";
import { avatar, entityButton } from "./entity.js";
import { emptyCard, refusalCard } from "./refusals.js";

export async function firstScreen() {
  const [proposals, top] = await Promise.all([get("proposals"), get("suggestions", { limit: 14 })]);
  if (proposals.status !== "ok") return refusalCard(proposals);
  if (!proposals.snapshot.posts) return emptyCard("Publish some posts first.");
  return [
    proposals.stories.length > 0 && [h("h1", null, "Stories worth opening"), h("div.proposals", null, proposals.stories.map(proposal))],
    h("h2", null, "Most mentioned"),
    h("div.row", null, top.entities?.length
      ? top.entities.map((entity) => entityButton(".chip", entity, [avatar(entity), h("span", null, entity.name)]))
      : h("p.muted", null, "No post names a person, an organisation or an account yet.")),
  ];
}

function proposal({ entities, hops }) {
  const [start, end] = [entities[0], entities.at(-1)];
  const bridges = entities.slice(1, -1).map((entity) => entity.name);
  return button(".card.proposal", [
    h("span.beads", null, entities.map(avatar)),
    h("b", null, `${start.name} and ${end.name}`),
    h("small", null, bridges.length ? `through ${bridges.join(" and ")}` : "linked directly"),
    h("q", { dir: "auto" }, hops.at(-1).quote.text),
  ], () => askAnew(start.id, end.id));
}
