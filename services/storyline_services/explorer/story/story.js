// One story: its chance, its map, and then each hop with the post that shows it.

import { addTo, ask, question } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { icon } from "../core/icons.js";
import { entityButton, portrait } from "./entity.js";
import { hopButton, hopsOf, hopTags, marksOf } from "./hop.js";
import { storyMap } from "./map.js";
import { quoteCard } from "./quote.js";
import { topicButton } from "./topics.js";

/** Unless `open`, only its chain of names shows until the reader unfolds it. */
export function storyCard(reply, words, open) {
  const story = reply.stories[words.story];
  const hops = hopsOf(story, words);
  const stops = new Set([...reply.ends.map((end) => end.id), ...(question().via ?? [])]);
  const isDirect = hops.length === 1 && reply.direct.count > 0; // and so has its posts above it
  return h("details.card.story", { open },
    h("summary", null,
      h("h2", null, words.heading),
      words.notes.map((note) => h(note === story.reason ? "p" : "p.muted", null, note)),
      h("p.outline", null, story.entities.map((entity) => entity.name).join(" → "))),
    storyMap(story.entities, hops),
    h("ol.chain", null, story.entities.map((entity, at) =>
      h("li", null, stop(entity, !stops.has(entity.id), reply), hops[at] && step(hops[at], !isDirect)))),
    h("footer", null, actions(story, reply), hops.every((hop) => hop.similarity) && scores(story, hops)));
}

function stop(entity, avoidable, reply) {
  const isDoubtful = [...reply.ends, ...reply.doubtful].some(({ id, hints }) => id === entity.id && hints.length > 0);
  const avoid = () => addTo("avoid", entity.id);
  return h("div.stop", null,
    entityButton(".portrait", entity, portrait(entity)),
    isDoubtful && entityButton(".tag.warning", entity, "Namesakes?"),
    avoidable && button(".small", "Avoid", avoid, { "aria-label": `Avoid ${entity.name}` }));
}

function step(hop, quoted) {
  const reason = hop.reasons[hop.evidence.indexOf(hop.lead)];
  return h(`div.step${marksOf(hop)}`, null,
    h("p.row", null, hopButton(".relation", hop, hop.relation), hopTags(hop)),
    quoted && hop.quote && quoteCard(hop.quote, hop.ends, hop.subject),
    h("p.why", null,
      hopButton(".link", hop, [icon(hop.lead.kind), h("span", null, `Evidence: ${reason}${hop.reasons[1] ? " and more" : ""}`)]),
      hop.topic && topicButton(hop.topic),
      hop.subject.length > 0 && h("span.muted", null, `Same subject as the post before: ${hop.subject.join(", ")}`)));
}

function actions(story, reply) {
  const { via = [], alternatives, route } = question();
  const hops = story.hops.length;
  if (route === "epsilon") return null;
  return h("div.row", null,
    hops > via.length + 1 && button(".small", "Shorten", () => ask({ max_hops: hops - 1 })),
    hops === 1 && button(".small", "Look past the direct link", () => ask({ indirect: true, max_hops: undefined })),
    !alternatives && reply.ends.length > 1 && button(".small", "See alternatives", () => ask({ alternatives: 3 })));
}

function scores(story, hops) {
  const figure = (value) => Number(value.toPrecision(3));
  const row = (tag, cells) => h("tr", null, cells.map((cell) => h(tag, null, cell)));
  const whole = { MinEdge: story.min_edge, AvgEdge: story.avg_edge, Dispersion: story.dispersion };
  return h("details.scores", null,
    h("summary", null, "The paper's scores"),
    h("ul.figures", null, Object.entries(whole).map(([name, value]) =>
      value !== null && h("li", null, h("b", null, figure(value)), ` ${name}`))),
    h("table", null,
      row("th", ["Hop", "Similarity", "Strength"]),
      hops.map(({ ends, similarity, strength }) =>
        row("td", [`${ends[0].name} → ${ends[1].name}`, figure(similarity), percent(strength)]))),
    h("p.muted", null, "Strength is the share of the hierarchy's links that are no stronger. It is not a confidence."));
}
