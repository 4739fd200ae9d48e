// What the map, the chain and the panel all know of a hop.

import { view } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { on } from "../core/events.js";
import { openPanel } from "../core/navigation.js";

/** A story's hops, each with its ends and its words. A `faint` one has no post that links its ends. */
export function hopsOf(story, words) {
  return story.hops.map((hop, at) => ({
    ...hop,
    ...words.hops[at],
    ends: story.entities.slice(at, at + 2),
    faint: !hop.quote,
    lead: hop.evidence.find(({ kind }) => hop.quote && ["tweet", "repost"].includes(kind)) ?? hop.evidence[0],
  }));
}

export const marksOf = (hop) => `${hop.faint ? ".faint" : ""}${hop.weakest ? ".weakest" : ""}`;
export const keyOf = (hop) => JSON.stringify(hop.ends.map((end) => end.id));

export function hopButton(selector, hop, content, attributes) {
  const open = () => openPanel({ hop: hop.ends.map((end) => end.id) });
  return button(selector, content, open, { "data-hop": keyOf(hop), "aria-expanded": isOpen(keyOf(hop)), ...attributes });
}

export function hopTags(hop) {
  return [
    hop.weakest && h("span.tag.weak", null, "Weakest link"),
    hop.faint && h("span.tag", null, "No post names both"),
    inferredTag(hop.lead),
    hop.coordinated && h("span.tag.warning", null, `Mostly from ${hop.coordinated.accounts} accounts that act together`),
  ];
}

export function inferredTag({ inferred }) {
  const title = "No post gives this place. It is inferred from the author's contacts, words and other posts";
  return inferred && h("span.tag.warning", { title }, "Inferred place");
}

const isOpen = (key) => String(key === JSON.stringify(view().hop));

on("view", () => {
  for (const each of document.querySelectorAll("[data-hop]")) each.ariaExpanded = isOpen(each.dataset.hop);
});
