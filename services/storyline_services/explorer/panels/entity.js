// One entity: its names and namesakes, its posts over time, its topics, its neighbours and its clusters.

import { addTo, askAnew, openScreen, question } from "../core/address.js";
import { button, h, meter } from "../core/dom.js";
import { count } from "../core/format.js";
import { ownChart } from "../core/histogram.js";
import { openPanel, postsOf } from "../core/navigation.js";
import { get } from "../service/api.js";
import { graphButtons } from "../service/exports.js";
import { bareName, entityButton, isSense, portrait } from "../story/entity.js";
import { topicList } from "../story/topics.js";
import { correctingSection, namesSection } from "./correcting.js";
import { labelButton, namesakesSection } from "./namesakes.js";

const MEMBERS_SHOWN = 4;

export async function entityPanel(id, answer) {
  const [found, activity, topics] = await Promise.all([
    get("clusters", { entity: id, limit: 8 }),
    get("activity", { entities: [id], bins: 60 }),
    topicList({ entity: id, limit: 3 }),
  ]);
  if (found.status !== "ok") return refusalPanel(id, found);
  const { entity, aliases, neighbours, clusters } = found;
  const ends = answer?.reply.ends ?? [];
  return {
    title: h("span.portrait", null, portrait(entity)),
    content: [
      actions(entity, ends),
      Object.keys(entity.attributes).length > 0 && section("Attributes", h("div.row", null,
        Object.entries(entity.attributes).map(([name, value]) => h("span.tag", { dir: "auto" }, `${name}: ${value}`)))),
      namesakesSection(found),
      namesSection(entity, aliases),
      activity.by_entity?.[0]?.some(Boolean) && section("Posts over time", ownChart(activity.edges, activity.by_entity[0])),
      topics && section("Topics", topics),
      neighbours.length > 0 && section("Nearest neighbours", neighbourList(neighbours, ends),
        h("p.row.muted", null, "This neighbourhood, for Gephi:", graphButtons(".link", entity))),
      neighbours.length > 0 && section("Clusters, from tight to loose", clusterList(entity, clusters)),
      !isSense(entity) && correctingSection(entity, entity.kind !== "account" && labelButton(".link", "Tell namesakes apart…", entity)),
    ],
  };
}

const section = (title, ...content) => h("section.stack", null, h("h3", null, title), content);

/** The id of a name that has been split leads to its senses. */
function refusalPanel(id, { message, suggestions = [] }) {
  const split = suggestions.length > 0 && suggestions.every(isSense);
  return {
    title: split ? bareName(suggestions[0]) : id,
    content: [
      h("p", null, split ? "Several have this name." : message),
      suggestions.map((entity) => entityButton(".portrait", entity, portrait(entity))),
    ],
  };
}

function actions(entity, ends) {
  const [start] = ends;
  return h("div.row", null,
    button(".small", "Stories from here", () => askAnew(entity.id)),
    start && !isAmong(ends, entity) && button(".small", `Connect to ${start.name}`, () => askAnew(start.id, entity.id)),
    viaButton(entity, ends),
    start && !isStop(ends, entity) && button(".small", "Avoid", () => addTo("avoid", entity.id)),
    button(".small", "Trace", () => openScreen("trace", { entities: [entity.id] })),
    button(".small", "Read posts", () => openPanel(postsOf([entity]))));
}

const isAmong = (ends, entity) => ends.some((end) => end.id === entity.id);
const isStop = (ends, entity) => isAmong(ends, entity) || question().via?.includes(entity.id);

function viaButton(entity, ends) {
  const possible = ends.length === 2 && !isStop(ends, entity);
  return possible && button(".small", "Go via", () => addTo("via", entity.id), { "aria-label": `Go via ${entity.name}` });
}

function neighbourList(neighbours, ends) {
  return h("ul.ranking", null, neighbours.map(({ entity, similarity }) => h("li", null,
    entityButton(".portrait", entity, portrait(entity)),
    meter(similarity / neighbours[0].similarity),
    ends.length === 2 && h("span.action", null, viaButton(entity, ends)))));
}

/** Each layer at which the cluster has doubled, and the top one, with the best known of those who have joined. */
function clusterList(entity, clusters) {
  const seen = new Set([entity.id]);
  const whole = clusters.at(-1).size;
  const growing = [];
  for (const cluster of clusters) {
    const before = growing.at(-1)?.size ?? 1;
    if (cluster.size > before && cluster.size >= Math.min(2 * before, whole)) growing.push(cluster);
  }
  return h("ol.clusters", null, growing.map(({ layer, size, members }) => {
    const joined = members.filter(({ id }) => !seen.has(id));
    members.forEach(({ id }) => seen.add(id));
    return h("li", null,
      h("span.muted", null, `Layer ${layer}`),
      meter(Math.log(size) / Math.log(whole)),
      h("span", null, `${count(size)} entities`),
      joined.length > 0 && h("span.row", null, joined.slice(0, MEMBERS_SHOWN).map((each) => entityButton(".link", each))));
  }));
}
